"""Detection's latency at half the server's capacity, alone and beside a training job, in turns.

    /usr/bin/python3 tests/bench/beside_job_bench.py SHARED [ROUNDS [SECONDS]]
"""

import statistics
import sys
import time
from pathlib import Path

from stopwatch import heading, new_server, row

from harness import HAAR, wait_for


def cpu_seconds(pid: int) -> float:
    return sum(map(int, Path(f"/proc/{pid}/stat").read_text().split()[13:15])) / 100


def main(shared: str, rounds: str = "5", seconds: str = "5") -> None:
    data = Path(shared) / "data"
    with new_server() as server:
        def bench(*flags: object) -> dict[str, float]:
            return server.json("bench", HAAR, *data.glob("photos/640x480*.jpg"), *flags)[0]

        rate = bench("--seconds", 2)["requests_per_second"] / 2
        alone, beside, cores = [], [], []
        for _ in range(int(rounds)):
            alone.append(bench("--seconds", seconds, "--rate", rate))
            [job] = server.json("train", "faces", "--positives", data / "faces/positives",
                                "--negatives", data / "backgrounds", "--features", "haar",
                                "--stages", 40, "--stage-negatives", 20_000, "--detach")
            [process] = wait_for(server.workers)
            time.sleep(1)
            before = cpu_seconds(process)
            beside.append(bench("--seconds", seconds, "--rate", rate))
            cores.append((cpu_seconds(process) - before) / float(seconds))
            server.ctl("job", "cancel", job["name"])
            wait_for(lambda: not server.workers())

    heading(f"{rate:.0f} requests a second", "p50 ms", "p90 ms", "p99 ms", "p99 of each round")
    job_cores = f"Beside a job, which gets {statistics.mean(cores):.2f} cores"
    for name, runs in ("Alone", alone), (job_cores, beside):
        medians = [statistics.median(run[f"p{share}_ms"] for run in runs) for share in (50, 90, 99)]
        row(name, *medians, ", ".join(f"{run['p99_ms']:.1f}" for run in runs))


if __name__ == "__main__":
    main(*sys.argv[1:])
