"""A data folder of schema version 1 opens whole.

The first release wrote it, and was killed when its third job had finished a stage.
"""

import hashlib
import tarfile
from pathlib import Path

from harness import Server, TestCase

RINGS = "040b118624816951edf7b52a049f40124f4e60d7ed0f1b2def4838b54e7a8f57"


class UpgradeTest(TestCase):
    def test_models_datasets_jobs_and_checkpoints_are_all_there(self):
        folder = self.new_folder()
        with tarfile.open(Path(__file__).with_name("data_folder_v1.tar.xz")) as archive:
            archive.extractall(folder / "data")
        server = Server(folder)
        self.addCleanup(server.kill)

        for name in "rings@prod", "copy@1":
            server.ctl("model", "export", name, folder / "out.xml")
            self.assertEqual(hashlib.sha256((folder / "out.xml").read_bytes()).hexdigest(), RINGS)
        self.assertIn(b'"job":"2"', server.send("/v1/models/rings")[2])  # Its measurement.
        self.assertEqual({each["name"]: each["files"] for each in server.json("dataset", "list")},
                         {"19e7d92bc82420d2": "1", "fe916208722240a3": "32"})

        [resumed] = server.json("job", "watch", 3)
        self.assertEqual((resumed["attempts"], resumed["result"]), (2, "resumed@1"))
        self.assertEqual([job["state"] for job in server.json("job", "list")],
                         ["JOB_STATE_SUCCEEDED"] * 3)
        [job] = server.json("train", "rings", "--from", "rings")
        self.assertEqual((job["name"], job["result"]), ("4", "rings@2"))
