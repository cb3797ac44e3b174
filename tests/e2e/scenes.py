"""Labelled photos that need no training: the stock cascades find the portrait's face."""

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
