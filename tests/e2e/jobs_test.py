"""Training jobs, and what can befall them."""

import os
import signal
import subprocess
from pathlib import Path

import pictures
from harness import BIN, ENVIRONMENT, LBP, PORTRAIT, TestCase, wait_for


def is_gone(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().split()[2] == "Z"
    except OSError:
        return True


class JobsTest(TestCase):
    def setUp(self):
        self.server = self.new_server()
        self.folder = self.new_folder()

    def hard_job(self):
        return [*pictures.write_training_set(self.folder, contrast=4, crops=1500, backgrounds=20),
                "--augment", "none", "--stages", 20, "--stage-negatives", 2000]

    def job(self, name):
        return self.server.json("job", "show", name)[0]

    def pause_after(self, name, stages):
        """Holds the job's process still once it has so many stages, and gives its id."""
        wait_for(lambda: len(self.job(name).get("report", {}).get("stages", [])) >= stages)
        [worker] = wait_for(self.server.workers)
        os.kill(worker, signal.SIGSTOP)
        self.assertEqual(self.job(name)["state"], "JOB_STATE_RUNNING")
        return worker

    def model(self, name):
        return self.server.json("model", "show", name)[0]

    def test_a_trained_model_is_served_and_finds_its_object(self):
        flags = [*pictures.write_training_set(self.folder, contrast=30), "--stages", 8,
                 "--label", "ring"]
        trained = self.server.ctl("train", "rings", *flags)
        self.assertEqual(trained.stdout, "rings@1\n")
        self.assertIn("hit rate", trained.stderr)
        scene = pictures.write_scene(self.folder / "scene.pgm", 70, 30, contrast=30)
        best = self.server.json("detect", "rings", scene, "--min-neighbors", 1)[0]["detections"][0]
        self.assertEqual(best["label"], "ring")
        box = best["box"]
        self.assertAlmostEqual(box["x"] + box["width"] / 2, 80, delta=3)
        self.assertAlmostEqual(box["y"] + box["height"] / 2, 40, delta=3)

        self.assertIn("0 B had to be sent", self.server.ctl("train", "rings", *flags).stderr)
        self.assertEqual(self.model("rings@2")["sha256"], self.model("rings@1")["sha256"])
        [dataset] = self.server.json("dataset", "list")
        self.server.ctl("dataset", "delete", dataset["name"])
        self.server.ctl("job", "delete", 1)
        self.assertEqual([job["result"] for job in self.server.json("job", "list")], ["rings@2"])

    def test_from_adds_to_a_model_s_data_and_keeps_its_options(self):
        flags = pictures.write_training_set(self.folder, contrast=30, crops=20, backgrounds=3)
        self.server.ctl("train", "rings", *flags, "--label", "ring", "--stages", 2, "--seed", 7)
        alarm = pictures.write_scene(self.folder / "alarm.pgm", 10, 10, contrast=-30)
        [job] = self.server.json("train", "rings", "--from", "rings", "--stages", 3, "--negatives",
                                 alarm, "--negatives", self.folder / "backgrounds/0.pgm")
        self.assertEqual(job["result"], "rings@2")
        self.assertEqual(job["options"], self.job(1)["options"] | {"stages": 3})
        files = {each["name"]: each["files"] for each in self.server.json("dataset", "list")}
        self.assertEqual(files, {self.job(1)["dataset"]: "23", job["dataset"]: "24"})

        self.server.ctl("dataset", "delete", self.job(1)["dataset"])
        self.server.ctl("train", "again", "--from", "rings")
        self.assertEqual(self.model("again")["sha256"], self.model("rings")["sha256"])
        self.server.ctl("job", "delete", 2)
        for model, cause in ("rings@1", "dataset,"), ("rings@2", "job,"), (LBP, "not trained"):
            self.assertIn(cause, self.server.ctl("train", "m", "--from", model, expect=1).stderr)

    def test_a_job_outlives_the_server_and_ends_with_the_same_bytes(self):
        flags = self.hard_job()
        self.server.ctl("train", "calm", *flags)
        watcher = self.enterContext(subprocess.Popen(
            [BIN / "cascadectl", "--server", self.server.address, "train", "shaken",
             *map(str, flags)], stdout=subprocess.PIPE, stderr=subprocess.PIPE, env=ENVIRONMENT))
        self.addCleanup(watcher.kill)
        self.assertTrue(any(b"examples" in line for line in watcher.stderr))  # It is watching.
        for stages, end in (1, self.server.kill), (3, self.server.stop):
            worker = self.pause_after(2, stages)
            end()
            wait_for(lambda: is_gone(worker))
            self.server.start()

        self.assertEqual(watcher.communicate(timeout=200)[0], b"shaken@1\n")
        self.assertEqual(self.job(2)["attempts"], 3)
        self.assertEqual(self.model("shaken")["version"], 1)
        self.assertEqual(self.model("shaken")["sha256"], self.model("calm")["sha256"])

    def test_cancelling_keeps_the_finished_stages(self):
        flags = self.hard_job()
        for name in "first", "second":
            self.server.ctl("train", name, *flags, "--detach")
        worker = self.pause_after(1, 2)
        self.assertEqual(self.job(2)["state"], "JOB_STATE_QUEUED")
        self.assertEqual(self.server.json("job", "cancel", 2)[0]["result"], "")

        [cancelled] = self.server.json("job", "cancel", 1)
        wait_for(lambda: is_gone(worker))
        self.assertEqual(self.model("first")["stages"], len(cancelled["report"]["stages"]))
        self.server.ctl("detect", "first", self.folder / "crops/0.pgm")
        self.assertIn("cancelled", self.server.ctl("job", "watch", 1, expect=1).stderr)

    def test_a_job_whose_process_is_killed_fails_alone(self):
        self.server.ctl("train", "doomed", *self.hard_job(), "--detach")
        worker = self.pause_after(1, 1)
        own = os.getpriority(os.PRIO_PROCESS, 0)
        self.assertEqual(os.getpriority(os.PRIO_PROCESS, worker), min(own + 10, 19))
        os.kill(worker, signal.SIGKILL)
        self.assertIn("memory", self.server.ctl("job", "watch", 1, expect=1).stderr)
        self.server.ctl("detect", LBP, PORTRAIT)

    def test_a_job_that_cannot_work_is_refused_before_it_is_queued(self):
        pictures.write_training_set(self.folder, contrast=30, crops=5, backgrounds=0)
        dataset = self.server.ctl("dataset", "upload", "--positives", self.folder / "crops").stdout
        refused = self.server.ctl("train", "m", "--dataset", dataset.strip(), expect=1)
        self.assertRegex(refused.stderr, "background|negative")
        self.assertEqual(self.server.json("job", "list"), [])
