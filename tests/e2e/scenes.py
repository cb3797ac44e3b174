"""Labelled copies of the portrait, whose face the stock cascades find."""

import json
import shutil

from harness import FACE, PORTRAIT

MARKUP = "<img src=x onerror=document.title='run'>"


def write_portraits(folder, label="face"):
    """Three faces that are labelled rightly, and one whose label lies elsewhere. Gives the file."""
    boxes = [list(FACE.values())] * 3 + [[-20, 450, 100, 100]]
    names = ["0.jpg", "1.jpg", "2.jpg", f"{MARKUP}.jpg"]
    for name in names:
        shutil.copy(PORTRAIT, folder / name)
    labels = folder / "labels.json"
    labels.write_text(json.dumps({
        "images": [{"id": i, "file_name": name} for i, name in enumerate(names)],
        "annotations": [{"id": i, "image_id": i, "category_id": 1, "bbox": box}
                        for i, box in enumerate(boxes)],
        "categories": [{"id": 1, "name": label}]}))
    return labels


def write_stars(folder):
    """Two stars of the portrait's flag, with the rest of the flag ignored. Gives the file."""
    shutil.copy(PORTRAIT, folder / "portrait.jpg")
    boxes = [([42, 62, 52, 52], 0), ([26, 160, 50, 50], 0),
             ([0, 0, 140, 310], 1), ([140, 0, 100, 45], 1)]
    labels = folder / "stars.json"
    labels.write_text(json.dumps({
        "images": [{"id": 1, "file_name": "portrait.jpg"}],
        "annotations": [{"image_id": 1, "category_id": 1, "bbox": box, "iscrowd": ignored}
                        for box, ignored in boxes],
        "categories": [{"id": 1, "name": "star"}]}))
    return labels
