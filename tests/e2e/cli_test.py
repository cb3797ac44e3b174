"""cascadectl's commands, their output and their exit statuses."""

import os
import shutil

from harness import FACE, HAAR, HAAR_FILE, LBP, LBP_FILE, PORTRAIT, TestCase, run


class DetectTest(TestCase):
    def setUp(self):
        self.server = self.new_server()
        self.folder = self.new_folder()

    def boxes(self, *flags, model=HAAR):
        [line] = self.server.json("detect", model, PORTRAIT, *flags)
        return [found["box"] for found in line["detections"]]

    def test_json_and_table(self):
        [line] = self.server.json("detect", HAAR, PORTRAIT)
        self.assertEqual(list(line), ["image", "width", "height", "detections"])
        self.assertEqual((line["image"], line["width"], line["height"]), (str(PORTRAIT), 512, 600))
        [found] = line["detections"]
        self.assertEqual(list(found), ["box", "label", "score", "neighbors"])
        self.assertEqual(found["box"], FACE)
        self.assertRegex(self.server.ctl("detect", HAAR, PORTRAIT).stdout, r"155 +104 +224 +224")

    def test_each_option_reaches_the_scan(self):
        windows = self.boxes("--min-neighbors", 0)
        self.assertGreater(len(windows), 20)
        self.assertLess(len(self.boxes("--min-neighbors", 0, "--scale-factor", 1.5)), len(windows))
        self.assertEqual(self.boxes("--min-neighbors", 0, "--max-detections", 2), windows[:2])
        self.assertEqual(self.boxes("--min-size", "400x400"), [])
        self.assertEqual(self.boxes("--max-size", "100x100"), [])
        self.assertEqual(self.boxes("--min-score", 1000), [])
        self.assertEqual(self.boxes("--min-score=-1000"), [FACE])
        self.assertEqual(self.boxes("--region", "0,0,100,100"), [])
        [within] = self.boxes("--region", "100,50,350,350")
        self.assertAlmostEqual(within["x"], FACE["x"], delta=10)
        self.assertCountEqual(self.boxes(model=f"{HAAR},{LBP}"), [FACE, *self.boxes(model=LBP)])

    def test_a_bad_image_fails_alone_and_the_order_is_kept(self):
        names = [f"{i:02}.JPG" for i in range(20)]
        for name in names:
            shutil.copy(PORTRAIT, self.folder / name)
        (self.folder / names[3]).write_bytes(PORTRAIT.read_bytes()[:9000])
        (self.folder / names[7]).write_bytes(b"")
        (self.folder / "notes.txt").write_text("not an image")
        lines = self.server.json("detect", LBP, self.folder, self.folder / "gone.png", expect=1)
        self.assertEqual([os.path.basename(line["image"]) for line in lines], names + ["gone.png"])
        self.assertEqual([i for i, line in enumerate(lines) if "error" in line], [3, 7, 20])

    def test_drawings_overwrite_neither_photos_nor_each_other(self):
        for name in "a", "b":
            (self.folder / name).mkdir()
            shutil.copy(PORTRAIT, self.folder / name / "x.jpg")
        self.server.ctl("detect", HAAR, self.folder / "a", self.folder / "b/x.jpg",
                        "--draw", self.folder / "a")
        self.assertEqual((self.folder / "a/x.jpg").read_bytes(), PORTRAIT.read_bytes())
        self.assertCountEqual(os.listdir(self.folder / "a"),
                              ["x.jpg", "x.boxes.jpg", "x.boxes2.jpg"])
        photos = self.folder / "b"
        for _ in range(2):
            lines = self.server.json("detect", LBP, photos, "--draw", photos / "drawn")
            self.assertEqual(len(lines), 1)

    def test_a_file_name_stays_text(self):
        for name in b"red\x1b[31m.jpg", b"caf\xe9.jpg":
            shutil.copy(PORTRAIT, self.folder / os.fsdecode(name))
        self.assertNotIn("\x1b", self.server.ctl("detect", LBP, self.folder).stdout)
        lines = self.server.json("detect", LBP, self.folder)
        self.assertEqual(lines[1]["image"], f"{self.folder}/red\x1b[31m.jpg")

    def test_failures_name_their_cause(self):
        unknown = self.server.ctl("detect", "cars", PORTRAIT, expect=1)
        self.assertIn('no model "cars"', unknown.stderr)
        self.server.stop()
        self.assertIn(self.server.address, self.server.ctl("model", "list", expect=1).stderr)


class ModelTest(TestCase):
    def test_versions_and_aliases_survive_a_restart(self):
        server, folder = self.new_server(), self.new_folder()
        self.assertEqual(server.ctl("model", "import", "faces", HAAR_FILE).stdout, "faces@1\n")
        server.ctl("model", "alias", "faces", "prod")
        server.ctl("model", "import", "faces", LBP_FILE)
        server.kill()
        server.start()

        listed = [(model["version"], model["features"], model["aliases"])
                  for model in server.json("model", "list") if model["name"] == "faces"]
        self.assertEqual(listed, [(1, "haar", ["prod"]), (2, "lbp", [])])
        self.assertIn("faces@2", server.ctl("model", "show", "faces").stdout)
        self.assertEqual(server.json("detect", "faces@prod", PORTRAIT)[0]["detections"][0]["box"],
                         FACE)
        server.ctl("model", "export", "faces@prod", folder / "out.xml")
        self.assertEqual((folder / "out.xml").read_bytes(), HAAR_FILE.read_bytes())
        server.ctl("model", "alias", "--delete", "faces@prod")
        server.ctl("model", "delete", "faces@1")
        server.ctl("model", "show", "faces@1", expect=1)

    def test_a_bad_model_is_refused_with_its_file(self):
        server, cut = self.new_server(), self.new_folder() / "cut.xml"
        cut.write_bytes(LBP_FILE.read_bytes()[:5000])
        self.assertIn("cut.xml", server.ctl("model", "import", "cut", cut, expect=1).stderr)
        server.ctl("model", "show", "cut", expect=1)


class UsageTest(TestCase):
    def test_wrong_usage_exits_with_2(self):
        for line, cause in [("", "subcommand"), ("frobnicate", "frobnicate"), ("model", "import"),
                            ("detect m", "IMAGE"), ("detect m i --min-size 30", "40x16"),
                            ("detect m i --scale-factor 1", "above 1"), ("train m", "--data"),
                            ("detect m i --bogus", "--bogus"),
                            ("model import ../m f", "cannot name"),
                            ("train m --positives p --features sift", "haar")]:
            with self.subTest(line):
                result = run("cascadectl", *line.split(), expect=2)
                self.assertIn(cause, result.stderr)
                self.assertEqual(result.stdout, "")
        self.assertIn("HOST:PORT", run("cascaded", "--listen", "50051", expect=2).stderr)

    def test_help_needs_no_server(self):
        self.assertIn("--min-neighbors", run("cascadectl", "detect", "--help").stdout)
        self.assertIn("--data-dir", run("cascaded", "--help").stdout)
