"""cascadectl dataset inspect, which needs no server."""

import json
import shutil

from harness import PORTRAIT, TestCase, run


class InspectTest(TestCase):
    def setUp(self):
        self.folder = self.new_folder()
        for name in "a.jpg", "b.jpg":
            shutil.copy(PORTRAIT, self.folder / name)
        (self.folder / "boxes.csv").write_text(
            "filename,class,xmin,ymin,xmax,ymax\n"
            "a.jpg,face,150,100,350,350\na.jpg,face,0,0,40,20\na.jpg,face,0,0,60,60\n"
            "b.jpg,hat,150,20,380,170\n")

    def inspect(self, *flags, expect=0):
        return run("cascadectl", "dataset", "inspect", self.folder, *flags, expect=expect)

    def test_counts_and_sizes(self):
        summary = json.loads(self.inspect("--label", "face", "--json").stdout)
        counts = [summary[key] for key in ("images", "objects", "ignored", "backgrounds")]
        self.assertEqual(counts, [2, 3, 0, 1])
        self.assertEqual(summary["labels"], {"face": 3, "hat": 1})
        self.assertEqual(summary["object_width"]["median"], 60)
        self.assertEqual(summary["object_aspect"]["min"], 0.8)
        self.assertRegex(self.inspect("--label", "face").stdout, r"Objects +3 face")

    def test_problems_are_listed_together(self):
        (self.folder / "b.jpg").write_bytes(PORTRAIT.read_bytes()[:9000])
        message = self.inspect(expect=1).stderr
        self.assertIn('"face" (3), "hat" (1)', message)
        self.assertRegex(message, r"b\.jpg: .*cut off")

    def test_draws_to_a_file_or_a_folder_but_never_over_the_data(self):
        out = self.new_folder()
        self.inspect("--label", "face", "--draw", out / "sheet.png")
        self.assertEqual((out / "sheet.png").read_bytes()[:4], b"\x89PNG")
        self.inspect("--label", "face", "--draw", out / "new")
        self.assertEqual((out / "new/contact-sheet.jpg").read_bytes()[:2], b"\xff\xd8")
        self.inspect("--label", "face", "--draw", self.folder / "a.jpg", expect=1)
        self.assertEqual((self.folder / "a.jpg").read_bytes(), PORTRAIT.read_bytes())
