"""Seeded pictures of a bright ring with a dark bar across it, on noise."""

import random

SIDE = 20


def noise(rng, width, height):
    return bytearray(64 + byte // 2 for byte in rng.randbytes(width * height))


def stamp(pixels, width, left, top, contrast):
    for y in range(SIDE):
        for x in range(SIDE):
            radius = ((x - 9.5) ** 2 + (y - 9.5) ** 2) ** 0.5
            sign = 1 if 6 < radius < 9 else -1 if radius <= 6 and 8 <= y < 12 else 0
            pixels[(top + y) * width + left + x] += sign * contrast


def pgm(pixels, width):
    return b"P5 %d %d 255\n" % (width, len(pixels) // width) + pixels


def write_training_set(folder, contrast, crops=100, backgrounds=10):
    """Gives the flags that train on it. A low contrast makes a job that takes many stages."""
    rng = random.Random(1)
    for name in "crops", "backgrounds":
        (folder / name).mkdir()
    for i in range(crops):
        pixels = noise(rng, SIDE, SIDE)
        stamp(pixels, SIDE, 0, 0, contrast)
        (folder / f"crops/{i}.pgm").write_bytes(pgm(pixels, SIDE))
    for i in range(backgrounds):
        (folder / f"backgrounds/{i}.pgm").write_bytes(pgm(noise(rng, 320, 240), 320))
    return ["--positives", folder / "crops", "--negatives", folder / "backgrounds",
            "--features", "lbp", "--window", f"{SIDE}x{SIDE}"]


def write_scene(path, left, top, contrast):
    pixels = noise(random.Random(2), 120, 90)
    stamp(pixels, 120, left, top, contrast)
    path.write_bytes(pgm(pixels, 120))
    return path
