"""Kills servers at random moments of uploads, imports and jobs, and checks what is left.

    /usr/bin/python3 tests/bench/crash_drill.py [--postgres] [KILLS]

With --postgres there are two replicas and two workers. Between the kills the database crashes, and
workers are paused for longer than their lease. Nothing that was acknowledged may be lost, no job
may be published twice, and every job must end with the bytes of an undisturbed run.
"""

import argparse
import random
import re
import signal
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "e2e"))
import pictures  # noqa: E402
from harness import LBP_FILE, Server  # noqa: E402
from postgres import Postgres  # noqa: E402

LEASE = 1
Acknowledged = dict[str, set[str]]


def keep_busy(replicas: list[Server], flags: list[object], folder: Path,
              done: threading.Event) -> Acknowledged:
    rng = random.Random(1)
    acknowledged: Acknowledged = {"dataset": set(), "model": set(), "job": set()}
    while not done.is_set():
        for i in range(4):
            (folder / f"{i}.pgm").write_bytes(pictures.pgm(rng.randbytes(1 << 20), 1024))
        requests = {"dataset": ["dataset", "upload", "--positives", folder],
                    "model": ["model", "import", "imported", LBP_FILE]}
        jobs = rng.choice(replicas).ctl("job", "list", expect=None)
        if jobs.returncode == 0 and not re.search("queued|running", jobs.stdout):
            requests["job"] = ["train", "trained", *flags, "--detach"]
        for kind, request in requests.items():
            if (result := rng.choice(replicas).ctl(*request, expect=None)).returncode == 0:
                acknowledged[kind].add(result.stdout.strip())
    return acknowledged


def kill(server: Server) -> None:
    server.kill()
    server.start()


def pause(worker: Server) -> None:
    worker.process.send_signal(signal.SIGSTOP)
    time.sleep(2 * LEASE)
    worker.process.send_signal(signal.SIGCONT)


def crash(postgres: Postgres) -> None:
    postgres.crash()
    postgres.start()


def busiest(workers: list[Server]) -> Server:
    return max(workers, key=lambda worker: len(worker.workers()))


def faults(server: Server, acknowledged: Acknowledged) -> list[str]:
    for job in server.json("job", "list"):
        server.ctl("job", "watch", job["name"], expect=None)
    jobs, models = server.json("job", "list"), server.json("model", "list")
    kept = {"job": {job["name"] for job in jobs},
            "model": {f"{model['name']}@{model['version']}" for model in models},
            "dataset": {dataset["name"] for dataset in server.json("dataset", "list")}}
    found = [f"lost {kind} {name}" for kind in kept for name in acknowledged[kind] - kept[kind]]
    [calm] = server.json("model", "show", "calm")
    for job in jobs:
        if [model["sha256"] for model in models if model["job"] == job["name"]] != [calm["sha256"]]:
            found.append(f"job {job['name']} was not published once with the right bytes: {job}")
    print(f"jobs were taken up again {sum(job['attempts'] - 1 for job in jobs)} times;",
          "acknowledged:", ", ".join(f"{len(each)} {kind}s" for kind, each in acknowledged.items()))
    return found


def drill(kills: int, shared: bool) -> list[str]:
    """Gives what went wrong."""
    with ExitStack() as stack:
        def new_folder() -> Path:
            return Path(stack.enter_context(tempfile.TemporaryDirectory()))

        def start(*flags: str) -> Server:
            server = Server(new_folder(), *flags)
            stack.callback(server.kill)
            return server

        blows: dict[str, Callable[[], None]] = {
            "kills of a server": lambda: kill(random.choice(replicas))}
        plan = ["kills of a server"] * kills
        if shared:
            postgres = stack.enter_context(Postgres(durable=True))
            database = ["--database", postgres.new_database(), "--lease", str(LEASE)]
            replicas = [start(*database, "--role", "serve") for _ in range(2)]
            workers = [start(*database, "--role", "train") for _ in range(2)]
            blows |= {"kills of a worker": lambda: kill(busiest(workers)),
                      "pauses of a worker": lambda: pause(busiest(workers)),
                      "crashes of the database": lambda: crash(postgres)}
            plan[::2] = ["kills of a worker"] * len(plan[::2])
            plan += ["pauses of a worker", "crashes of the database"] * max(1, kills // 5)
            random.shuffle(plan)
        else:
            replicas = [start()]

        flags = [*pictures.write_training_set(new_folder(), contrast=4, crops=500),
                 "--augment", "none", "--stage-negatives", 1000, "--stages", 8]
        replicas[0].ctl("train", "calm", *flags)
        done = threading.Event()
        with ThreadPoolExecutor() as pool:
            client = pool.submit(keep_busy, replicas, flags, new_folder(), done)
            try:
                for blow in plan:
                    time.sleep(random.uniform(0.05, 1.0))
                    blows[blow]()
            finally:
                done.set()
        print(", ".join(f"{count} {blow}" for blow, count in sorted(Counter(plan).items())))
        return faults(replicas[0], client.result())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kills", type=int, nargs="?", default=50)
    parser.add_argument("--postgres", action="store_true")
    arguments = parser.parse_args()
    if found := drill(arguments.kills, arguments.postgres):
        sys.exit("\n".join(found))


if __name__ == "__main__":
    main()
