#!/usr/bin/python3
"""Trains on each labelled set with default flags, and scores the models on its test photos.

    tests/bench/accuracy_bench.py SHARED [--jobs NAME...] [--seeds N]

SHARED is the folder with data/ and tools/. Each run has a new server with an empty store. CPU time
and memory are those of the client, the server and the job's process together.
"""

import argparse
import json
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

from train_bench import BIN, Server, train_on_new_server


@dataclass
class Job:
    flags: str  # Paths are within the data folder.
    photos: str
    truth: str


CARS = "--data labelme-cars/train --label car"
JOBS = {
    "uiuc-cars": Job("--positives uiuc-cars/positives --negatives uiuc-cars/negatives "
                     "--negatives backgrounds", "uiuc-cars/test", "uiuc-cars/test.json"),
    "faces": Job("--positives faces/positives --negatives backgrounds",
                 "faces/test", "faces/test.json"),
    "stop-signs": Job("--data stop-signs/data.yaml --label Sign",
                      "stop-signs/valid/images", "stop-signs/valid.json"),
    "plates": Job("--data plates/train", "plates/test", "plates/test.json"),
    "labelme-cars": Job(CARS, "labelme-cars/test-photos", "labelme-cars/test-photos.json"),
    "patches": Job(f"{CARS} --features patches",
                   "labelme-cars/test-photos", "labelme-cars/test-photos.json"),
    "paper": Job(f"{CARS} --features patches --recipe paper",
                 "labelme-cars/test-crops", "labelme-cars/test-crops.json"),
}


def measure(shared: Path, job: Job, seed: int, out: Path) -> dict[str, float]:
    data = shared / "data"
    cost = train_on_new_server(
        out, [BIN / "cascadectl", "train", "model", *job.flags.split(), "--seed", str(seed)], data)
    server = Server(out)

    def score(*flags: str) -> dict:
        found = server.ctl("detect", "model", data / job.photos, "--json", *flags).stdout
        return json.loads(subprocess.run(
            [shared / "tools/score.py", data / job.truth, "/dev/stdin"],
            input=found, stdout=subprocess.PIPE, text=True, check=True).stdout)

    try:
        curve, plain = score("--min-score=-1000"), score()
    finally:
        server.stop()
    return {"AP": curve["average_precision"],
            "equal-error recall": curve["equal_error_recall"],
            "recall at 10 false": curve["recall_at_false"]["10"],
            "precision at 83.72%": curve["precision_at_recall_0.8372"],
            "default precision": plain["correct"] / max(plain["correct"] + plain["false"], 1),
            "default recall": plain["correct"] / plain["objects"],
            "wall s": cost.wall, "CPU s": cost.cpu, "MB": cost.megabytes}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--jobs", nargs="+", choices=JOBS, default=JOBS)
    parser.add_argument("--seeds", type=int, default=3)
    flags = parser.parse_args()
    for name in flags.jobs:
        runs = []
        for seed in range(1, flags.seeds + 1):
            with tempfile.TemporaryDirectory() as out:
                runs.append(measure(flags.shared.resolve(), JOBS[name], seed, Path(out)))
        means = ", ".join(f"{key} {mean(run[key] for run in runs):.3f}" for key in runs[0])
        print(f"{name}: {means}; AP by seed {[run['AP'] for run in runs]}", flush=True)


if __name__ == "__main__":
    main()
