"""Replicas and workers that share nothing but a PostgreSQL database."""

import os
import re
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pictures
from harness import HAAR_FILE, LBP, LBP_FILE, PORTRAIT, TestCase, run, wait_for
from postgres import Postgres
from stubs import connect, portrait


class ClusterTest(TestCase):
    @classmethod
    def setUpClass(cls):
        cls.postgres = cls.enterClassContext(Postgres())

    def setUp(self):
        self.postgres.resume()
        self.postgres.start()
        self.url = self.postgres.new_database()

    def member(self, role, *flags):
        return self.new_server("--database", self.url, "--role", role, *flags)

    def hard_job(self):
        return [*pictures.write_training_set(self.new_folder(), contrast=4, crops=1000),
                "--augment", "none", "--stages", 12, "--stage-negatives", 2000]

    def await_stages(self, replica, job, count):
        wait_for(lambda: len(replica.json("job", "show", job)[0].get("report", {})
                             .get("stages", [])) >= count)

    def test_replicas_start_together_and_each_change_holds_on_all_at_once(self):
        with ThreadPoolExecutor() as pool:
            replicas = list(pool.map(self.member, ["serve"] * 4))
        stubs = [connect(self, replica) for replica in replicas]
        for version, replica in enumerate(replicas, 1):
            replica.ctl("model", "import", "faces", LBP_FILE)
            replica.ctl("model", "alias", "faces", "prod")
            for stub in stubs:
                answer = stub.Detect(portrait("faces@prod", scale_factor=2))
                self.assertEqual(answer.models, [f"faces@{version}"])
        replicas[0].ctl("model", "delete", "faces")
        self.assertIn("no model", replicas[1].ctl("detect", "faces", PORTRAIT, expect=1).stderr)
        self.assertFalse(any(replica.data.exists() for replica in replicas))

    def test_a_worker_trains_what_one_replica_was_given_and_another_serves_it(self):
        first, second = self.member("serve"), self.member("serve")
        folder = self.new_folder()
        flags = [*pictures.write_training_set(folder, contrast=30), "--stages", 3]
        first.ctl("train", "rings", *flags, "--detach")
        self.assertEqual(second.json("job", "show", 1)[0]["state"], "JOB_STATE_QUEUED")
        worker = self.member("train")
        first.ctl("job", "watch", 1)
        second.ctl("detect", "rings@1", folder / "crops/0.pgm")
        alone = self.new_server()
        alone.ctl("train", "rings", *flags)
        self.assertEqual(*(each.json("model", "show", "rings")[0]["sha256"]
                           for each in (alone, second)))
        worker.ctl("health")
        self.assertIn('cascaded_jobs{state="succeeded"} 1', worker.get("/metrics")[1])
        self.assertIn("only runs jobs", worker.ctl("detect", LBP, PORTRAIT, expect=1).stderr)

    def test_detection_goes_on_while_the_database_is_down_or_hangs(self):
        replica = self.member("serve")
        for version, (fail, recover) in enumerate([(self.postgres.crash, self.postgres.start),
                                                   (self.postgres.pause, self.postgres.resume)], 1):
            replica.ctl("model", "import", "faces", LBP_FILE)
            replica.ctl("detect", "faces", PORTRAIT)
            fail()
            replica.ctl("detect", f"faces,faces@{version},{LBP}", PORTRAIT)
            replica.ctl("health")
            wait_for(lambda: "cascaded_database_up 0" in replica.get("/metrics")[1])
            self.assertIn("database", replica.ctl("detect", "other", PORTRAIT, expect=1).stderr)
            recover()
            wait_for(lambda: "cascaded_database_up 1" in replica.get("/metrics")[1])
        replica.ctl("model", "import", "faces", HAAR_FILE)
        self.assertEqual(connect(self, replica).Detect(portrait("faces")).models, ["faces@3"])
        self.postgres.pause()
        self.assertEqual(replica.stop(), 0)
        self.assertNotIn(self.postgres.password, replica.log())

    def test_a_job_outlasts_a_restart_of_the_database_and_is_cancelled_from_afar(self):
        replica, worker = self.member("serve"), self.member("train")
        replica.ctl("train", "rings", *self.hard_job(), "--detach")
        [process] = wait_for(worker.workers)
        self.postgres.crash()
        self.assertNotIn(self.postgres.password, Path(f"/proc/{process}/cmdline").read_text())
        self.assertIn("unavailable", replica.ctl("job", "list", expect=1).stderr)
        self.postgres.start()
        self.await_stages(replica, 1, 1)
        os.kill(*worker.workers(), signal.SIGSTOP)
        self.assertEqual(replica.json("job", "cancel", 1)[0]["result"], "rings@1")
        wait_for(lambda: not worker.workers())

    def test_a_paused_worker_loses_its_job_and_a_stopping_one_hands_it_on(self):
        replica, paused = self.member("serve"), self.member("train", "--lease", "1")
        flags = self.hard_job()
        replica.ctl("train", "calm", *flags)
        replica.ctl("train", "shaken", *flags, "--detach")
        self.await_stages(replica, 2, 1)
        paused.process.send_signal(signal.SIGSTOP)

        stopping = self.member("train", "--lease", "600")
        os.kill(*wait_for(stopping.workers), signal.SIGSTOP)
        paused.process.send_signal(signal.SIGCONT)
        wait_for(lambda: "the lease is lost" in paused.log())
        self.assertEqual(stopping.stop(), 0)
        [job] = replica.json("job", "watch", 2)
        self.assertEqual((job["attempts"], job["result"]), (3, "shaken@1"))
        self.assertEqual(*(replica.json("model", "show", name)[0]["sha256"]
                           for name in ("calm", "shaken")))

    def test_clients_are_made_to_reconnect_and_no_request_fails(self):
        replica = self.member("serve", "--max-connection-age", "0.1")
        stub = connect(self, replica)
        wait_for(lambda: stub.Detect(portrait(scale_factor=2))
                 and len(set(re.findall(r"peer=(\S+)", replica.log()))) > 3)

    def test_a_start_that_cannot_work_says_why_and_never_shows_the_password(self):
        ports = ["--listen", "127.0.0.1:0", "--http", "127.0.0.1:0"]
        for password, cause in [("secret", "authentication"), ("secret@secret", "%40"),
                                ("secret/secret", "%2F"), ("secret%zz", "%25")]:
            url = self.url.replace(self.postgres.password, password)
            said = run("cascaded", *ports, env={"CASCADED_DATABASE": url}, expect=1).stderr
            self.assertIn(cause, said)
            self.assertNotIn("secret", said)
        run("cascaded", *ports, "--database", "", expect=2)
        self.assertIn("--database", run("cascaded", "--role", "train", expect=1).stderr)
        exposed = run("cascaded", "--listen", "0.0.0.0:0", "--database", self.url, expect=1)
        self.assertIn("CASCADED_TOKEN", exposed.stderr)
