#!/usr/bin/python3
"""Times the four reference training jobs and scores their models, beside opencv_traincascade.

    tests/bench/train_bench.py SHARED [--peer opencv_traincascade] [--peer-runs DIR]

SHARED is the folder with data/ and tools/. Each of our runs has a new server with an empty store,
and its time includes the upload. CPU time and memory are those of the client, the server and the
job's process together. Both trainers' models are scored and timed by our detector.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import mean
from typing import Any, Optional

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))
from harness import BIN, ENVIRONMENT, Server  # noqa: E402

JOBS = ["cars-lbp", "cars-haar", "faces-lbp", "faces-haar"]


@dataclass
class Cost:
    wall: float
    cpu: float
    megabytes: float


def reap(process: subprocess.Popen) -> tuple[float, float]:
    """Gives the CPU seconds of a process and its children, and the peak megabytes of any one."""
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6


def run_command(command: list, out: Path, **options: Any) -> Cost:
    out.mkdir(parents=True, exist_ok=True)
    start = time.monotonic()
    with (out / "client.log").open("w") as log:
        process = subprocess.Popen(command, stdout=log, stderr=log, **options)
        cpu, megabytes = reap(process)
    if process.returncode != 0:
        sys.exit(f"{command} failed: {(out / 'client.log').read_text()[-1000:]}")
    return Cost(time.monotonic() - start, cpu, megabytes)


def train_on_new_server(out: Path, command: list, cwd: Optional[Path] = None) -> Cost:
    """Runs a client's command against a server whose data stays in `out`."""
    out.mkdir(exist_ok=True)
    server = Server(out)
    try:
        client = run_command(command, out, cwd=cwd,
                             env=ENVIRONMENT | {"CASCADE_SERVER": server.address})
        status = Path(f"/proc/{server.process.pid}/status").read_text()
    finally:
        server.process.terminate()
        cpu, worker_megabytes = reap(server.process)
    server_megabytes = int(re.findall(r"VmHWM:\s+(\d+)", status)[0]) * 1024 / 1e6
    return Cost(client.wall, client.cpu + cpu,
                client.megabytes + server_megabytes + worker_megabytes)


def train_ours(shared: Path, job: str, out: Path, seed: int) -> Cost:
    return train_on_new_server(out, [shared / "tools/reference-job", job, out,
                                     BIN / "cascadectl", "traincascade", "--seed", str(seed)])


def train_peer(shared: Path, job: str, out: Path, trainer: Optional[str]) -> Optional[Cost]:
    record = out / "cost.json"
    if trainer and not record.exists():
        cost = run_command([shared / "tools/reference-job", job, out, trainer], out)
        record.write_text(json.dumps(asdict(cost)))
    return Cost(**json.loads(record.read_text())) if record.exists() else None


def judge(shared: Path, job: str, model: Path, server: Server) -> dict[str, float]:
    photos = shared / "data" / ("uiuc-cars" if job.startswith("cars") else "faces") / "test"
    server.ctl("model", "import", "judged", model)
    seconds = []
    for _ in range(3):
        start = time.monotonic()
        found = server.ctl("detect", "judged", photos, "--min-neighbors", 1, "--json").stdout
        seconds.append(time.monotonic() - start)
    scores = subprocess.run([shared / "tools/score.py", photos.with_suffix(".json"), "/dev/stdin"],
                            input=found, stdout=subprocess.PIPE, text=True, check=True).stdout
    return {"ap": json.loads(scores)["average_precision"], "detect_ms": 1000 * min(seconds),
            "stages": model.read_text().count("<stageThreshold>")}


def print_row(job: str, trainer: str, runs: list[dict[str, float]], peer: Optional[Cost]) -> None:
    row = {key: mean(run[key] for run in runs) for key in runs[0]}
    speed = f"{peer.wall / row['wall']:.0f}x" if peer else ""
    each = " ".join(f"{run['ap']:.3f}" for run in runs)
    print(f"| {job} | {trainer} | {row['wall']:.2f} | {speed} | {row['cpu']:.1f} "
          f"| {row['megabytes']:.0f} | {row['stages']:.1f} | {row['ap']:.3f} ({each}) "
          f"| {row['detect_ms']:.0f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--peer", help="OpenCV's trainer, which takes about 35 minutes")
    parser.add_argument("--peer-runs", type=Path, help="keeps the peer's runs, and reuses them")
    parser.add_argument("--jobs", nargs="+", choices=JOBS, default=JOBS)
    parser.add_argument("--seeds", type=int, default=3)
    flags = parser.parse_args()
    shared = flags.shared.resolve()

    print("| job | trainer | wall s | speed | CPU s | MB | stages | AP (each seed) | detect ms |")
    print("|---" * 9 + "|")
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        detector = Server(scratch, "--threads", "1")
        try:
            for job in flags.jobs:
                out = (flags.peer_runs or scratch) / job
                if peer := train_peer(shared, job, out, flags.peer):
                    figures = judge(shared, job, out / "cascade.xml", detector)
                    print_row(job, "OpenCV", [asdict(peer) | figures], peer)
                runs = []
                for seed in range(1, flags.seeds + 1):
                    out = scratch / f"{job}-{seed}"
                    cost = train_ours(shared, job, out, seed)
                    runs.append(asdict(cost) | judge(shared, job, out / "cascade.xml", detector))
                print_row(job, "cascaded", runs, peer)
        finally:
            detector.stop()


if __name__ == "__main__":
    main()
