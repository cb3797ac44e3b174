#!/usr/bin/python3
"""Times evaluation, reports and drawing beside plain detection, on a test set and on ten copies.

    tests/bench/evaluate_bench.py SHARED

The set is OpenALPR's plates, with its own LBP cascade. Times are those of the whole command.
"""

import json
import sys
import tempfile
from pathlib import Path

from stopwatch import best_ms, heading, new_server, row


def write_copies(plates: Path, copies: int, folder: Path) -> int:
    """Bytes after its end make each JPEG a file of its own to the store. Gives their number."""
    truth = json.loads((plates / "test.json").read_text())
    lines = []
    for copy in range(copies):
        for name, image in truth["images"].items():
            photo = folder / f"{copy}-{name}"
            photo.write_bytes((plates / "test" / name).read_bytes() + bytes([copy]))
            numbers = " ".join(str(number) for box in image["objects"] for number in box)
            lines.append(f"{photo.name} {len(image['objects'])} {numbers}\n")
    (folder / "info.dat").write_text("".join(lines))
    return len(lines)


def measure(data: Path, copies: int) -> list[object]:
    with tempfile.TemporaryDirectory() as name, new_server() as server:
        photos, out = Path(name, "photos"), Path(name)
        photos.mkdir()
        count = write_copies(data / "plates", copies, photos)
        server.ctl("model", "import", "plates", data / "cascades/openalpr_us.xml")
        detect = ["detect", "plates", photos]
        evaluate = ["evaluate", "plates", "--data", photos / "info.dat"]
        commands = [detect, [*detect, "--draw", out / "drawn"], evaluate, evaluate,
                    [*evaluate, "--report", out / "report.html"]]
        return [count, *(best_ms(lambda: server.ctl(*command), 1) for command in commands)]


def main() -> None:
    heading("photos", "detect, ms", "with --draw", "evaluate, with its upload", "again",
            "with --report")
    for copies in 1, 10:
        row(*measure(Path(sys.argv[1]) / "data", copies))


if __name__ == "__main__":
    main()
