"""A PostgreSQL server of the tests' own, from Debian's package, on a free loopback port.

    postgres.py COMMAND...    runs COMMAND with its URL in CASCADE_TEST_POSTGRES
"""

import itertools
import os
import pwd
import secrets
import signal
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import children, wait_for

PROGRAMS = Path("/usr/lib/postgresql/15/bin")


class Postgres:
    """A context manager. With durable=False a power cut would damage it, but a kill does not."""

    def __init__(self, durable=False):
        self.password = secrets.token_hex(8)
        self.durable = durable
        self.names = (f"test{number}" for number in itertools.count())
        self.process = None
        self.paused = []

    def __enter__(self):
        self.temporary = tempfile.TemporaryDirectory()
        self.folder = Path(self.temporary.name)
        self.account = {"cwd": "/"}
        (self.folder / "password").write_text(self.password)
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            nobody = pwd.getpwnam("nobody")
            self.account |= {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            for path in self.folder, self.folder / "password":
                os.chown(path, nobody.pw_uid, nobody.pw_gid)
        # Its locale does not sort by bytes, like most users'.
        subprocess.run([PROGRAMS / "initdb", self.folder / "data", "--no-sync", "--encoding=UTF8",
                        "--locale=C", "--locale-provider=icu", "--icu-locale=en-US",
                        "--username=cascaded", "--auth=scram-sha-256",
                        f"--pwfile={self.folder}/password"],
                       check=True, stdout=subprocess.DEVNULL, **self.account)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.start()
        return self

    def __exit__(self, *error):
        self.crash()
        self.temporary.cleanup()

    def url(self, name="postgres"):
        return f"postgresql://cascaded:{self.password}@127.0.0.1:{self.port}/{name}"

    def sql(self, statement, url=None):
        return subprocess.run([PROGRAMS / "psql", "-XqAt", "-c", statement, url or self.url()],
                              check=True, stdout=subprocess.PIPE, text=True).stdout.strip()

    def new_database(self):
        name = next(self.names)
        self.sql(f"CREATE DATABASE {name}")
        return self.url(name)

    def start(self):
        """Also after a crash, with the same port and data."""
        if self.process:
            return
        log = self.folder / "log"
        with log.open("w") as output:
            self.process = subprocess.Popen(
                [PROGRAMS / "postgres", "-D", self.folder / "data", "-h", "127.0.0.1", "-k", "",
                 "-p", str(self.port), "-c", f"fsync={self.durable}"],
                stderr=output, **self.account)
        wait_for(lambda: "ready to accept" in log.read_text() or self.process.poll() is not None)
        if self.process.poll() is not None:
            raise AssertionError(log.read_text())

    def crash(self):
        """Ends it without a checkpoint, so that the next start recovers from its log."""
        if self.process:
            self.resume()
            self.process.send_signal(signal.SIGQUIT)
            self.process.wait()
            self.process = None

    def pause(self):
        """Its connections stay open, and get no answer."""
        self.process.send_signal(signal.SIGSTOP)
        wait_for(lambda: Path(f"/proc/{self.process.pid}/stat").read_text().split()[2] == "T")
        self.paused = [*children(self.process.pid), self.process.pid]
        for pid in self.paused:
            os.kill(pid, signal.SIGSTOP)

    def resume(self):
        while self.paused:
            os.kill(self.paused.pop(0), signal.SIGCONT)


if __name__ == "__main__":
    with Postgres() as postgres:
        sys.exit(subprocess.call(sys.argv[1:],
                                 env=os.environ | {"CASCADE_TEST_POSTGRES": postgres.url()}))
