"""cascadectl evaluate, and detect --explain."""

import json
import os
import signal
import struct

import pictures
from harness import FACE, HAAR, HAAR_FILE, LBP, PORTRAIT, TestCase, wait_for
from scenes import MARKUP, write_portraits
from stubs import connect, portrait

LARGE = ["--min-size", "150x150"]


class EvaluateTest(TestCase):
    def setUp(self):
        self.server = self.new_server()
        self.folder = self.new_folder()
        self.labels = write_portraits(self.folder)

    def test_figures_and_mistakes(self):
        [result] = self.server.json("evaluate", HAAR, "--data", self.labels, *LARGE)
        self.assertEqual((result["model"], result["images"], result["objects"]), (HAAR, 4, 4))
        self.assertEqual(result["average_precision"], 0.75 * 0.75)
        self.assertEqual(result["best_f1"]["false_alarms_per_image"], 0.25)
        [miss] = result["misses"]
        self.assertEqual(miss["image"], str(self.folder / f"{MARKUP}.jpg"))
        self.assertEqual(miss["box"], {"x": -20, "y": 450, "width": 100, "height": 100})
        self.assertIn("average precision", self.server.ctl("job", "show", result["job"]).stdout)
        self.assertIn("average precision", self.server.ctl("job", "watch", result["job"]).stdout)

        [strict] = self.server.json("evaluate", LBP, "--data", self.labels, "--min-iou", 1, *LARGE)
        self.assertEqual(strict["average_precision"], 0)

    def test_a_report_compares_models(self):
        report = self.folder / "new/report.html"
        table = self.server.ctl("evaluate", HAAR, LBP, "--data", self.labels, "--match", "centre",
                                "--report", report, *LARGE).stdout
        self.assertRegex(table, rf"model +{HAAR} +{LBP}\n")
        self.assertRegex(table, r"equal-error recall +75.0% +75.0%")
        page = report.read_text()
        self.assertEqual(page.count("<polyline"), 2)
        self.assertEqual(page.count("data:image/jpeg"), 4)
        self.assertNotIn(MARKUP, page)

    def test_what_cannot_be_evaluated_is_refused_before_the_upload(self):
        def error(*arguments, expect=1):
            return self.server.ctl("evaluate", *arguments, expect=expect).stderr

        self.assertIn("no model", error("none", "--data", self.labels))
        self.assertIn("face", error(HAAR, "--data", self.labels, "--label", "dog"))
        self.assertIn("--data", error(HAAR, expect=2))
        self.assertIn("--min-iou", error(HAAR, "--data", self.labels, "--min-iou", 2, expect=2))
        self.assertEqual(self.server.json("dataset", "list"), [])

    def test_a_queued_evaluation_outlasts_its_model_and_a_restart(self):
        self.server.ctl("model", "import", "mine", HAAR_FILE)
        [dataset] = self.server.json("dataset", "upload", "--data", self.labels)
        self.server.ctl("train", "slow", "--detach", "--stages", 20,
                        *pictures.write_training_set(self.folder, contrast=4, crops=1500))
        wait_for(lambda: "windows_scanned" in self.server.get("/v1/jobs/1")[1])
        os.kill(self.server.workers()[0], signal.SIGSTOP)
        request = {"model": "mine", "dataset": dataset["name"], "evaluation": {}}
        for _ in range(2):
            self.assertEqual(self.server.send("/v1/jobs", json.dumps(request).encode())[0], 200)
        self.server.ctl("model", "delete", "mine")
        self.assertEqual(self.server.json("job", "cancel", 3)[0]["result"], "")
        self.server.kill()
        self.server.start()
        self.server.ctl("job", "cancel", 1)
        report = self.server.json("job", "watch", 2)[0]["evaluation_report"]
        self.assertEqual((report["model"], report["figures"]["all"]["correct"]), ("mine@1", 3))


class ExplainTest(TestCase):
    def test_the_margin_map_peaks_on_the_face(self):
        stub = connect(self, self.new_server())
        request = portrait()
        self.assertFalse(stub.Detect(request).margin_maps)
        request.margin_map_size = 150
        [found] = stub.Detect(request).margin_maps
        self.assertEqual((found.width, found.height), (128, 150))
        values = struct.unpack(f"<{128 * 150}f", found.values)
        self.assertGreater(max(values), found.threshold)
        self.assertGreaterEqual(min(values), found.lowest)
        y, x = divmod(values.index(max(values)), 128)
        self.assertAlmostEqual(4 * x, FACE["x"] + FACE["width"] / 2, delta=25)
        self.assertAlmostEqual(4 * y, FACE["y"] + FACE["height"] / 2, delta=25)

    def test_panels_are_written_and_are_no_input_to_the_next_run(self):
        server, folder = self.new_server(), self.new_folder()
        (folder / "a.jpg").write_bytes(PORTRAIT.read_bytes())
        plain = server.json("detect", LBP, folder)
        for _ in range(2):
            self.assertEqual(server.json("detect", LBP, folder, "--explain", folder / "why"), plain)
        [sheet] = (folder / "why").iterdir()
        width, height = struct.unpack(">II", sheet.read_bytes()[16:24])
        self.assertEqual((sheet.name, width // 614, height // 720), ("a.explain.png", 2, 2))
        server.ctl("detect", f"{LBP},{HAAR}", folder, "--explain", folder, expect=2)
