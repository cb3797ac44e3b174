"""The console and the report, in a real browser."""

import base64
import json
import os
import signal
import subprocess

from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.ui import Select

import pictures
from browser import Browser
from harness import BIN, ENVIRONMENT, FACE, HAAR, LBP, LBP_FILE, PORTRAIT, TestCase, wait_for
from scenes import MARKUP, write_portraits

GIVE_FILE = """
const [kind, encoded] = arguments;
const data = new DataTransfer();
data.items.add(new File([Uint8Array.from(atob(encoded), (c) => c.charCodeAt(0))], `${kind}.jpg`));
const init = {bubbles: true, cancelable: true, dataTransfer: data, clipboardData: data};
document.body.dispatchEvent(new (kind === 'drop' ? DragEvent : ClipboardEvent)(kind, init));
"""


class ConsoleTest(TestCase):
    @classmethod
    def setUpClass(cls):
        cls.page = Browser()
        cls.addClassCleanup(cls.page.quit)

    def setUp(self):
        self.server = self.new_server()
        self.folder = self.new_folder()
        self.page.set_size(1200)

    def tearDown(self):
        self.assertEqual(self.page.faults(), [])
        self.assertNotEqual(self.page.title, "run")
        self.page.get("about:blank")

    def visit(self, view, text):
        self.page.get(f"http://{self.server.http}/#/{view}")
        self.page.await_text(text)

    def pick(self, path):
        self.page.one("input[type=file]").send_keys(str(path))

    def test_boxes_follow_the_slider_and_the_commands_give_the_same(self):
        page = self.page
        photo = self.folder / "-it's $a b.jpg"
        photo.write_bytes(PORTRAIT.read_bytes())
        self.visit("", "Drop or paste a photo")
        self.pick(photo)
        box, frame = page.one(".box").rect, page.one(".frame").rect
        self.assertAlmostEqual((box["x"] - frame["x"]) / frame["width"] * 512, FACE["x"], delta=2)
        self.assertAlmostEqual(box["height"] / frame["height"] * 600, FACE["height"], delta=2)

        page.one("summary").click()
        page.all("details input")[1].send_keys("0", Keys.TAB)
        windows = page.until(lambda: len(page.all(".box")) > 20 and len(page.all(".box")))
        page.one("#threshold").send_keys(Keys.PAGE_UP * 4)
        shown = len(page.all(".box"))
        self.assertTrue(0 < shown < windows)
        env = ENVIRONMENT | {"PATH": f"{BIN}:{os.environ['PATH']}", "no_proxy": "127.0.0.1",
                             "CASCADE_SERVER": self.server.address}
        curl, cascadectl = (command.text for command in page.all(".commands pre"))
        for command in curl, cascadectl + " --json":
            printed = subprocess.run(command, shell=True, cwd=self.folder, env=env, check=True,
                                     capture_output=True).stdout
            self.assertEqual(len(json.loads(printed)["detections"]), shown)
        page.one("#threshold").send_keys(Keys.END)
        page.await_text("Lower the threshold")

        page.one("input[type=checkbox]").send_keys(Keys.SPACE)
        page.until(page.one("canvas").is_displayed)
        red, _, blue, _ = page.execute_script(
            "return [...arguments[0].getContext('2d').getImageData(5, 5, 1, 1).data]",
            page.one("canvas"))
        self.assertGreater(blue, red)

    def test_a_photo_is_dropped_or_pasted_and_a_bad_one_explained(self):
        self.visit(f"detect/{LBP}", "Drop or paste")
        encoded = base64.b64encode(PORTRAIT.read_bytes()).decode()
        for kind in "drop", "paste":
            self.page.execute_script(GIVE_FILE, kind, encoded)
            self.page.await_text(f"@{kind}.jpg")
            self.assertIn(LBP, self.page.one(".found").text)
        self.pick(LBP_FILE)
        self.page.await_text("Choose another photo")
        self.assertEqual(self.page.all(".box"), [])
        self.server.stop()
        self.page.press("Try again")
        self.page.await_text("Check that cascaded is running")

    def test_a_model_is_evaluated_and_downloaded(self):
        page = self.page
        self.visit("models", "There are none yet")
        self.visit("new-job", "cascadectl dataset upload")
        self.visit("jobs", "No jobs yet")
        self.visit("models/none", "no model")
        for _ in range(2):
            self.server.ctl("model", "import", "faces", LBP_FILE)
        self.server.ctl("model", "alias", "faces@1", "prod")
        self.server.ctl("dataset", "upload", "--data", write_portraits(self.folder))
        page.press("Back to Models")
        page.press("faces@1")
        page.await_text("has not been measured")
        self.assertEqual(page.one(".badge.alias").text, "prod")
        page.press("Evaluate")
        page.press("Start job")
        page.await_text("succeeded")
        page.press("faces@1")
        page.await_text("Measured on 4 objects in 4 photos by job 1")
        self.assertTrue(page.all(".chart polyline"))

        page.execute_cdp_cmd("Page.setDownloadBehavior",
                             {"behavior": "allow", "downloadPath": str(self.folder)})
        page.press("Download")
        saved = self.folder / "faces@1.xml"
        wait_for(lambda: saved.exists() and saved.read_bytes() == LBP_FILE.read_bytes(), 60)

    def test_training_is_started_followed_and_cancelled(self):
        page = self.page
        flags = pictures.write_training_set(self.folder, contrast=4, crops=3000, backgrounds=60)
        self.server.ctl("dataset", "upload", *flags[:4])
        self.visit("new-job", "Name of the model")
        Select(page.one("[name=features]")).select_by_visible_text("Haar")
        page.one("[name=window]").send_keys("20x20")
        page.one("[name=name]").send_keys("no good", Keys.ENTER)
        self.assertIn("cannot name a model", page.one("[role=alert]").text)
        page.one("[name=name]").clear()
        page.one("[name=name]").send_keys("rings", Keys.ENTER)
        wait_for(lambda: "windows_scanned" in self.server.get("/v1/jobs/1")[1])
        os.kill(wait_for(self.server.workers)[0], signal.SIGSTOP)
        page.await_text("Rates by stage")
        self.assertTrue(page.all("progress[value]"))
        page.press("Jobs")
        page.await_text("Train rings")
        self.assertIn("running", page.text())
        page.press("1. Train rings")
        page.press("Cancel job")
        page.switch_to.alert.accept()
        page.await_text("The job was cancelled")
        page.press("rings@1")
        page.await_text("Versions")
        self.assertTrue(page.all(".badge.partial"))

    def test_names_stay_text_and_a_narrow_screen_holds_every_view(self):
        page = self.page
        report = self.folder / "report.html"
        self.server.ctl("train", "rings", "--label", MARKUP, "--stages", 3,
                        *pictures.write_training_set(self.folder, contrast=30))
        self.server.ctl("evaluate", HAAR, "rings", "--data", write_portraits(self.folder),
                        "--min-size", "150x150", "--report", report)
        page.set_size(340)
        self.visit("detect/rings", "Drop or paste")
        self.pick(pictures.write_scene(self.folder / f"{MARKUP}.pgm", 70, 30, contrast=30))
        page.await_text(f"{MARKUP}.pgm, which this browser cannot show")
        for view, text in [("detect/rings", "found"), ("models/rings", MARKUP), ("models", LBP),
                           ("jobs", HAAR), ("jobs/1", "Hit rate"), ("jobs/2", "Best F1"),
                           ("new-job", "Dataset"), (f"models/{MARKUP}", "<img src=x")]:
            self.visit(view, text)
            self.assertFalse(page.overflows(), view)
            self.assertEqual(page.all("main img[src=x]"), [])
        page.get(report.as_uri())
        self.assertIn(MARKUP, page.one("body").text)
        self.assertFalse(page.overflows())
        self.assertTrue(page.all(".gallery image"))

    def test_a_token_is_asked_for_by_keyboard_and_never_shown(self):
        token = "console-0123456789abcdef"
        self.server = self.new_server(env={"CASCADED_TOKEN": token})
        self.visit("", "needs a valid access token")
        ActionChains(self.page).send_keys(Keys.TAB * 6, Keys.ENTER, token, Keys.ENTER).perform()
        self.page.await_text("Bearer $CASCADE_TOKEN")
        self.assertNotIn(token, self.page.page_source)
        self.pick(PORTRAIT)
        self.page.one(".box")
