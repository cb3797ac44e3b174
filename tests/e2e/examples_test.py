"""The programs of docs/examples."""

import shutil
import subprocess
import sys

from harness import BIN, ENVIRONMENT, HAAR, HAAR_FILE, PORTRAIT, ROOT, TestCase

TOKEN = "example-0123456789abcdef"


class ExamplesTest(TestCase):
    def test_each_prints_the_boxes_of_the_command_line(self):
        server = self.new_server(env={"CASCADED_TOKEN": TOKEN})
        [found] = server.json("detect", HAAR, PORTRAIT, "--token", TOKEN)
        expected = ["{width}x{height} at {x},{y}".format(**one["box"])
                    for one in found["detections"]]
        self.assertTrue(expected)
        stubs = self.new_folder()
        subprocess.run(
            ["protoc", "-I", ROOT / "proto", f"--python_out={stubs}", f"--grpc_python_out={stubs}",
             f"--plugin=protoc-gen-grpc_python={shutil.which('grpc_python_plugin')}",
             *ROOT.glob("proto/cascade/v1/*.proto")], check=True)
        env = ENVIRONMENT | {"PYTHONPATH": str(stubs), "CASCADE_TOKEN": TOKEN,
                             "no_grpc_proxy": "127.0.0.1"}

        def run(*command):
            return subprocess.run([*command, PORTRAIT], capture_output=True, text=True, env=env,
                                  timeout=120)

        for *program, model in (
                [BIN / "example_detect_local", HAAR_FILE],
                [BIN / "example_detect_grpc", server.address, HAAR],
                [sys.executable, ROOT / "docs/examples/detect_grpc.py", server.address, HAAR]):
            with self.subTest(program):
                lines = run(*program, model).stdout.splitlines()
                self.assertEqual([line.split(" scores ")[0] for line in lines], expected)
                self.assertEqual(run(*program, stubs / "none").returncode, 1)
