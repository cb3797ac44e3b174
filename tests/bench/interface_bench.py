#!/usr/bin/python3
"""Times one detection through the library, gRPC, HTTP and cascadectl, for each family.

    tests/bench/interface_bench.py SHARED [FAMILY...]

The server has one thread and its default logging. Times include decoding.
"""

import sys
from pathlib import Path

from stopwatch import best_ms, heading, new_server, row
from harness import HAAR_FILE, LBP_FILE, Server, run

PHOTOS = ["640x480-street.jpg", "1920x1080-crowd.jpg", "3458x2282-two-women.jpg"]
FAMILIES = ["haar", "lbp", "hog", "channels", "patches"]


def add_model(server: Server, family: str, data: Path) -> None:
    files = {"haar": HAAR_FILE, "lbp": LBP_FILE,
             "hog": data / "cascades/hogcascade_pedestrians.xml"}
    if family in files:
        server.ctl("model", "import", family, files[family])
        return
    with new_server() as trainer:
        trainer.ctl("train", family, "--data", data / "labelme-cars/train", "--label", "car",
                    "--features", family)
        trainer.ctl("model", "export", family, trainer.data / "model.xml")
        server.ctl("model", "import", family, trainer.data / "model.xml")


def measure(server: Server, family: str, photo: Path) -> None:
    times = run("serve_bench", server.address, server.http, family, photo).stdout
    library, *remote = map(float, times.split())
    count = max(2, int(200 / library))
    one = best_ms(lambda: server.ctl("detect", family, photo, "--json"))
    many = best_ms(lambda: server.ctl("detect", family, *[photo] * (count + 1), "--json"))
    row(family, photo.name.split("-")[0], library,
        *(f"{time / library - 1:+.0%}" for time in (*remote, (many - one) / count)), one)


def main() -> None:
    data = Path(sys.argv[1]) / "data"
    heading("family", "photo", "library ms", "Detect", "StreamDetect", "HTTP",
            "cascadectl, each further photo", "cascadectl, one photo ms")
    with new_server("--threads", "1") as server:
        for family in sys.argv[2:] or FAMILIES:
            add_model(server, family, data)
            for photo in PHOTOS[:2] if family == "patches" else PHOTOS:  # To save a minute.
                measure(server, family, data / "photos" / photo)
    print(f"\ncascadectl --help: {best_ms(lambda: run('cascadectl', '--help'), 30):.1f} ms")


if __name__ == "__main__":
    main()
