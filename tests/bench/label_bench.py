#!/usr/bin/python3
"""Times `cascadectl dataset inspect` on each label format, at a usual size and at ten times that.

    tests/bench/label_bench.py [FORMAT...]

Each image has three boxes, and is so small that the time is that of labels and files.
"""

import json
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from stopwatch import best_ms, heading, row
from harness import run
from pictures import pgm

SIDE = 40
BOXES = [(2, 2, 12, 12), (14, 14, 26, 24), (20, 26, 38, 38)]  # Left, top, right, bottom.
SIZES = [2_000, 20_000]


def xywh(box: tuple[int, ...]) -> list[int]:
    return [box[0], box[1], box[2] - box[0], box[3] - box[1]]


def one_file(name: str, text: Callable[[list[str]], str]) -> Callable[[Path, list[str]], Path]:
    def write(folder: Path, images: list[str]) -> Path:
        (folder / name).write_text(text(images))
        return folder / name
    return write


def file_each(suffix: str, text: Callable[[str], str]) -> Callable[[Path, list[str]], Path]:
    def write(folder: Path, images: list[str]) -> Path:
        for image in images:
            (folder / image).with_suffix(suffix).write_text(text(image))
        return folder
    return write


def info(images: list[str]) -> str:
    boxes = " ".join(str(number) for box in BOXES for number in xywh(box))
    return "".join(f"{image} {len(BOXES)} {boxes}\n" for image in images)


def table(images: list[str]) -> str:
    return "filename,class,xmin,ymin,xmax,ymax\n" + "".join(
        f"{image},car,{','.join(map(str, box))}\n" for image in images for box in BOXES)


def coco(images: list[str]) -> str:
    return json.dumps({
        "images": [{"id": i, "file_name": image} for i, image in enumerate(images)],
        "annotations": [{"image_id": i, "category_id": 1, "bbox": xywh(box)}
                        for i in range(len(images)) for box in BOXES],
        "categories": [{"id": 1, "name": "car"}]})


def dlib(images: list[str]) -> str:
    boxes = "".join("<box left='{}' top='{}' width='{}' height='{}'/>\n".format(*xywh(box))
                    for box in BOXES)
    return "<dataset><images>{}</images></dataset>".format(
        "".join(f"<image file='{image}'>{boxes}</image>\n" for image in images))


def voc(image: str) -> str:
    return f"<annotation><filename>{image}</filename>" + "".join(
        "<object><name>car</name><bndbox><xmin>{}</xmin><ymin>{}</ymin><xmax>{}</xmax>"
        "<ymax>{}</ymax></bndbox></object>".format(*box) for box in BOXES) + "</annotation>"


def labelme_xml(image: str) -> str:
    def polygon(left: int, top: int, right: int, bottom: int) -> str:
        corners = [(left, top), (right, top), (right, bottom), (left, bottom)]
        return "".join(f"<pt><x>{x}</x><y>{y}</y></pt>" for x, y in corners)

    return f"<annotation><filename>{image}</filename>" + "".join(
        f"<object><name>car</name><polygon>{polygon(*box)}</polygon></object>"
        for box in BOXES) + "</annotation>"


def labelme_json(image: str) -> str:
    return json.dumps({"imagePath": image, "shapes": [
        {"label": "car", "shape_type": "rectangle", "points": [box[:2], box[2:]]}
        for box in BOXES]})


def yolo(_: str) -> str:
    return "".join(f"0 {(x + w / 2) / SIDE} {(y + h / 2) / SIDE} {w / SIDE} {h / SIDE}\n"
                   for x, y, w, h in map(xywh, BOXES))


FORMATS = {
    "info.dat": one_file("info.dat", info),
    "CSV": one_file("labels.csv", table),
    "COCO": one_file("labels.json", coco),
    "dlib": one_file("labels.xml", dlib),
    "VOC": file_each(".xml", voc),
    "LabelMe-XML": file_each(".xml", labelme_xml),
    "labelme-JSON": file_each(".json", labelme_json),
    "YOLO": file_each(".txt", yolo),
}


def measure(name: str, count: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        images = [f"{i}.pgm" for i in range(count)]
        for image in images:
            Path(folder, image).write_bytes(pgm(bytes(SIDE * SIDE), SIDE))
        labels = FORMATS[name](Path(folder), images)

        def inspect() -> None:
            found = json.loads(run("cascadectl", "dataset", "inspect", labels, "--json").stdout)
            assert (found["images"], found["objects"]) == (count, count * len(BOXES)), found

        return best_ms(inspect, 2)


def main() -> None:
    heading("format", *(f"{count:,} images, ms" for count in SIZES))
    for name in sys.argv[1:] or FORMATS:
        row(name, *(measure(name, count) for count in SIZES))


if __name__ == "__main__":
    main()
