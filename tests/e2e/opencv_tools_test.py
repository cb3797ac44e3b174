"""createsamples and traincascade, as a tutorial's script calls them."""

import struct

import pictures
from harness import TestCase, run

SIZE = ["-w", pictures.SIDE, "-h", pictures.SIDE]
MILD = ["-maxxangle", 0.3, "-maxyangle", -0.3, "-maxzangle", 0.1, "-bgthresh", 0]


def read_vec(path):
    """Gives the samples, as OpenCV's trainer reads them."""
    data = path.read_bytes()
    count, area = struct.unpack_from("<ii", data)
    samples = list(struct.iter_unpack(f"<x{area}h", data[12:]))
    assert len(samples) == count
    return samples


class OpenCvToolsTest(TestCase):
    def setUp(self):
        self.folder = self.new_folder()
        pictures.write_training_set(self.folder, contrast=60, crops=1)
        self.logo = self.folder / "crops/0.pgm"
        self.list = self.folder / "bg.txt"
        self.list.write_text("".join(f"backgrounds/{i}.pgm\r\n" for i in range(10)))
        self.vec = self.folder / "samples"

    def create(self, *flags, expect=0):
        return run("cascadectl", "createsamples", *flags, *SIZE, expect=expect)

    def test_one_picture_becomes_a_cascade_that_finds_it(self):
        self.create("-img", self.logo, "-bg", self.list, "-vec", self.vec, "-num", 300, *MILD)
        self.assertEqual(len(set(read_vec(self.vec))), 300)
        server = self.new_server()
        out = self.folder / "out"
        flags = ["traincascade", "-data", out, "-vec", self.vec, "-bg", self.list, *SIZE,
                 "-numPos", 5000, "-numNeg", 400, "-numStages", 12, "-featureType", "LBP",
                 "-precalcValBufSize", 4000, "-numThreads", 8, "-acceptanceRatioBreakValue", -1]
        result = server.ctl(*flags)
        for line in ("===== TRAINING 0-stage =====", "POS count : consumed   300 : 300",
                     "NEG count : acceptanceRatio    400 : 1", "|  N |    HR   |    FA   |"):
            self.assertIn(line, result.stdout.splitlines())
        self.assertIn("the data has 300", result.stderr)

        model = (out / "cascade.xml").read_bytes()
        server.ctl("model", "import", "rings", out / "cascade.xml")
        info = self.folder / "scenes/info.lst"
        self.create("-img", self.logo, "-bg", self.list, "-info", info, "-maxscale", 2, *MILD)
        found = 0
        for line in info.read_text().splitlines():
            name, _, x, _, width, _ = line.split()
            [reply] = server.json("detect", "rings", info.parent / name)
            boxes = [detection["box"] for detection in reply["detections"][:1]]
            found += any(abs(box["x"] + box["width"] / 2 - int(x) - int(width) / 2) < 5
                         for box in boxes)
        self.assertGreaterEqual(found, 7)

        (out / "params.xml").write_text("of another run")
        self.assertIn("not resumed", server.ctl(*flags).stderr)
        self.assertEqual((out / "cascade.xml").read_bytes(), model)

    def test_an_info_file_gives_the_pixels_of_its_boxes(self):
        scene = pictures.write_scene(self.folder / "scene.pgm", 40, 30, contrast=60)
        (self.folder / "info.dat").write_text("scene.pgm 2 40 30 20 20 0 0 40 40\n")
        result = self.create("-info", self.folder / "info.dat", "-vec", self.vec, "-num", 1)
        self.assertIn("only 1 of the 2 objects", result.stderr)
        pixels = scene.read_bytes()[-120 * 90:]
        expected = tuple(pixels[y * 120 + x] for y in range(30, 50) for x in range(40, 60))
        self.assertEqual(read_vec(self.vec), [expected])

    def test_scenes_come_with_an_info_file_that_reads_back(self):
        info = self.folder / "scenes/info.lst"
        self.create("-img", self.logo, "-bg", self.list, "-info", info, "-num", 6, *MILD)
        self.create("-info", info, "-vec", self.vec, "--sheet", self.folder / "sheet.png")
        samples = read_vec(self.vec)
        self.assertEqual(len(samples), 6)
        for sample in samples:
            bar, ring = sample[10 * 20 + 7:10 * 20 + 13], sample[2 * 20 + 7:2 * 20 + 13]
            self.assertLess(sum(bar), sum(ring))
        self.assertTrue((self.folder / "sheet.png").read_bytes().startswith(b"\x89PNG"))

    def test_mistakes_are_named_before_any_server_is_asked(self):
        self.create("-img", self.logo, "-vec", self.vec, "-num", 5)
        base = ["traincascade", "--server", "127.0.0.1:1", "-data", self.folder / "out",
                "-vec", self.vec, "-bg", self.list]
        for flags, status, message in [(["-featureType", "HOG"], 2, "use LBP or Haar"),
                                       (["-baseFormatSave"], 2, "Leave it out"),
                                       (["-numPositives", 5], 2, "unknown flag -numPositives"),
                                       (["-numPos", "-numNeg", 5], 2, "-numPos needs a value"),
                                       (["-minHitRate", 99.5], 2, "hit rate is 99.5"),
                                       ([], 1, "have 400 pixels")]:
            self.assertIn(message, run("cascadectl", *base, *flags, expect=status).stderr)
        self.assertIn("-vec", self.create("-img", self.logo, expect=2).stderr)
