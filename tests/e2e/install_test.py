"""cmake --install, used from outside the checkout."""

import subprocess

from harness import BIN, ENVIRONMENT, PORTRAIT, TestCase
from scenes import write_stars


class InstallTest(TestCase):
    def check(self, *command, **options):
        result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                                text=True, env=ENVIRONMENT, **options)
        self.assertEqual(result.returncode, 0, result.stdout)
        return result.stdout

    def test_a_moved_installation_builds_the_examples_which_train_and_detect(self):
        folder = self.new_folder()
        self.check("cmake", "--install", BIN.parent, "--prefix", folder / "first")
        prefix = (folder / "first").rename(folder / "moved")
        for program in (prefix / "bin").iterdir():
            self.assertNotIn(str(BIN.parent), self.check("ldd", program))

        # No installed header or .proto file may need one that was left out.
        headers = "".join(f'#include "{header}"\n' for header in prefix.rglob("*.h"))
        self.check("c++", "-std=c++20", "-I", prefix / "include", "-xc++", "-M", "-", input=headers)
        protos = prefix / "share/cascade/proto"
        self.check("protoc", "-I", protos, "-o", folder / "api", *protos.rglob("*.proto"))

        build = folder / "build"
        self.check("cmake", "-G", "Ninja", "-S", prefix / "share/doc/cascaded/docs/examples",
                   "-B", build, f"-DCMAKE_PREFIX_PATH={prefix}")
        self.check("cmake", "--build", build)

        labels = write_stars(folder)
        server = self.new_server(programs=prefix / "bin")
        self.check(build / "example_train_remote", server.address, "stars", labels)
        self.check(build / "example_train_local", labels, folder / "stars.xml")
        remote = self.check(build / "example_detect_grpc", server.address, "stars", PORTRAIT)
        local = self.check(build / "example_detect_local", folder / "stars.xml", PORTRAIT)
        self.assertEqual(remote, local)
        [found] = server.json("detect", "stars", PORTRAIT)
        self.assertEqual(len(found["detections"]), len(local.splitlines()))
        self.assertGreaterEqual(len(found["detections"]), 2)
