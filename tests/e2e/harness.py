"""Runs the real programs, each server on free loopback ports with a data folder of its own."""

import json
import os
import re
import subprocess
import tempfile
import time
import unittest
import urllib.error
import urllib.request
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("CASCADE_BIN", ROOT / "build/release/bin"))
PORTRAIT = Path("/usr/share/matplotlib/mpl-data/sample_data/grace_hopper.jpg")
HAAR = "haarcascade_frontalface_default"
LBP = "lbpcascade_frontalface"
HAAR_FILE = Path(f"/usr/share/opencv4/haarcascades/{HAAR}.xml")
LBP_FILE = Path(f"/usr/share/opencv4/lbpcascades/{LBP}.xml")
# What OpenCV 4.6 finds in the portrait with HAAR.
FACE = {"x": 155, "y": 104, "width": 224, "height": 224}
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("CASCADE")}


def wait_for(condition, seconds=120):
    """Gives the condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {seconds} s in vain")
        time.sleep(0.01)
    return value


def children(pid):
    pids = []
    for listing in Path(f"/proc/{pid}/task").glob("*/children"):
        try:
            pids += map(int, listing.read_text().split())
        except OSError:
            pass  # That thread has ended.
    return pids


def run(program, *arguments, expect=0, env=None, timeout=240):
    result = subprocess.run([BIN / program, *map(str, arguments)], capture_output=True, text=True,
                            env=ENVIRONMENT | (env or {}), timeout=timeout)
    if expect is not None and result.returncode != expect:
        raise AssertionError(f"{arguments} exited with {result.returncode}: {result.stderr}")
    return result


class Server:
    def __init__(self, folder, *flags, host="127.0.0.1", env=None, programs=BIN):
        self.programs = programs
        self.data = folder / "data"
        self.log_file = folder / "log"
        self.host, self.flags, self.env = host, flags, ENVIRONMENT | (env or {})
        self.port = 0
        self.start()

    def start(self):
        """Also after a stop, with the same port and data."""
        with self.log_file.open("w") as log:
            self.process = subprocess.Popen(
                [self.programs / "cascaded", "--listen", f"{self.host}:{self.port}",
                 "--http", "127.0.0.1:0", "--data-dir", self.data, *self.flags],
                stderr=log, env=self.env)
        ready = re.compile(r"event=ready grpc=\S+:(\d+) http=(\S+) ")
        wait_for(lambda: ready.search(self.log()) or self.process.poll() is not None)
        if self.process.poll() is not None:
            raise AssertionError(self.log())
        self.port, self.http = ready.search(self.log()).groups()
        self.address = f"127.0.0.1:{self.port}"

    def stop(self):
        self.process.terminate()
        return self.process.wait(30)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def log(self):
        return self.log_file.read_text()

    def workers(self):
        return children(self.process.pid)

    def ctl(self, *arguments, env=None, **options):
        return run(self.programs / "cascadectl", *arguments,
                   env={"CASCADE_SERVER": self.address} | (env or {}), **options)

    def json(self, *arguments, **options):
        lines = self.ctl(*arguments, "--json", **options).stdout.splitlines()
        return [json.loads(line) for line in lines]

    def get(self, path, token=None, tls=None):
        """Gives the status and the text of an answer on the HTTP port."""
        status, _, body = self.send(path, headers=token and {"Authorization": f"Bearer {token}"},
                                    tls=tls)
        return status, body.decode()

    def send(self, path, body=None, headers=None, method=None, tls=None):
        """Gives the status, the headers and the bytes. With a body it is a POST."""
        request = urllib.request.Request(f"{'https' if tls else 'http'}://{self.http}{path}",
                                         body, headers or {}, method=method)
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}),
                                             urllib.request.HTTPSHandler(context=tls))
        try:
            response = opener.open(request, timeout=30)
        except urllib.error.HTTPError as error:
            response = error
        with response:
            return response.status, response.headers, response.read()


class TestCase(unittest.TestCase):
    def new_folder(self):
        return Path(self.enterContext(tempfile.TemporaryDirectory()))

    def new_server(self, *flags, **options):
        server = Server(self.new_folder(), *flags, **options)
        self.addCleanup(lambda: self.assertNotIn("ThreadSanitizer", server.log()))
        self.addCleanup(server.kill)
        return server
