"""Kills the server at random moments of uploads, imports and jobs, and checks what is left.

    /usr/bin/python3 tests/bench/crash_drill.py [KILLS]

Nothing that was acknowledged may be lost, no job may be published twice, and every job must end
with the bytes of an undisturbed run. It takes half a minute on an idle machine.
"""

import random
import re
import sys
import tempfile
import threading
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "e2e"))
import pictures  # noqa: E402
from harness import LBP_FILE, Server  # noqa: E402


def keep_busy(server: Server, flags: list, folder: Path, done: threading.Event,
              acknowledged: dict[str, set[str]]) -> None:
    rng = random.Random(1)
    while not done.is_set():
        for i in range(4):
            (folder / f"{i}.pgm").write_bytes(pictures.pgm(rng.randbytes(1 << 20), 1024))
        requests = {"dataset": ["dataset", "upload", "--positives", folder],
                    "model": ["model", "import", "imported", LBP_FILE]}
        if not re.search("queued|running", server.ctl("job", "list", expect=None).stdout):
            requests["job"] = ["train", "trained", *flags, "--detach"]
        for kind, request in requests.items():
            if (result := server.ctl(*request, expect=None)).returncode == 0:
                acknowledged[kind].add(result.stdout.strip())


def drill(server: Server, folder: Path, kills: int) -> None:
    flags = [*pictures.write_training_set(folder, contrast=4, crops=500),
             "--augment", "none", "--stage-negatives", 1000, "--stages", 8]
    server.ctl("train", "calm", *flags)
    acknowledged: dict[str, set[str]] = {"dataset": set(), "model": set(), "job": set()}
    done = threading.Event()
    (folder / "uploads").mkdir()
    client = threading.Thread(target=keep_busy,
                              args=(server, flags, folder / "uploads", done, acknowledged))
    client.start()
    try:
        for _ in range(kills):
            time.sleep(random.uniform(0.05, 1.0))
            server.kill()
            server.start()
    finally:
        done.set()
        client.join()

    for job in server.json("job", "list"):
        server.ctl("job", "watch", job["name"])
    jobs, models = server.json("job", "list"), server.json("model", "list")
    trained = [model for model in models if model["job"]]
    assert acknowledged["job"] <= {job["name"] for job in jobs}
    assert acknowledged["model"] <= {f"{model['name']}@{model['version']}" for model in models}
    assert acknowledged["dataset"] <= {each["name"] for each in server.json("dataset", "list")}
    assert sorted(model["job"] for model in trained) == sorted(job["name"] for job in jobs)
    assert len({model["sha256"] for model in trained}) == 1
    print(f"{kills} kills, {sum(job['attempts'] - 1 for job in jobs)} of them during a job; kept",
          ", ".join(f"{len(names)} {kind}s" for kind, names in acknowledged.items()))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        server = Server(Path(folder))
        try:
            drill(server, Path(folder), int(sys.argv[1]) if len(sys.argv) > 1 else 50)
        finally:
            server.kill()


if __name__ == "__main__":
    main()
