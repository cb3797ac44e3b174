"""Runs clang-tidy on the sources named, but not again on one that has passed as it is.

A pass is remembered by the hash of all that clang-tidy would read: its own version, the checks, the
compiler's flags and the preprocessed source with its comments.
"""

import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build/release"
PASSED = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "cascaded-tidy"
# One instruction set stands for all: the kernels' source is the same for each.
ONE_TARGET = "-DHWY_COMPILE_ONLY_STATIC"
TIDY = ["clang-tidy-19", "--quiet", f"--extra-arg={ONE_TARGET}",
        "--extra-arg=-fno-caret-diagnostics", "--extra-arg=-Wno-ignored-gch",
        # GCC checks this one. Clang would blame us for what std::stable_sort calls.
        "--extra-arg=-Wno-deprecated-declarations"]


def fingerprint(command: str, setup: bytes) -> str:
    flags = shlex.split(command)
    output = flags.index("-o")
    del flags[output:output + 2]
    source = subprocess.run([*flags, ONE_TARGET, "-E", "-P", "-C", "-Wno-error"],
                            cwd=BUILD, stdout=subprocess.PIPE, check=True).stdout
    everything = setup + command.encode() + source
    return hashlib.sha256(everything.replace(bytes(ROOT), b"")).hexdigest()


def passes(file: str, commands: dict[str, str], setup: bytes) -> bool:
    command = commands.get(str(ROOT / file))
    if command is None:
        print(f"{file} is not part of the release build", file=sys.stderr)
        return False
    stamp = PASSED / fingerprint(command, setup)
    if stamp.exists():
        return True
    if subprocess.run([*TIDY, "-p", BUILD, file], cwd=ROOT).returncode != 0:
        return False
    stamp.touch()
    return True


def main(files: list[str]) -> int:
    entries = json.loads((BUILD / "compile_commands.json").read_text())
    commands = {entry["file"]: entry["command"] for entry in entries}
    setup = (subprocess.check_output([TIDY[0], "--version"]) + " ".join(TIDY).encode()
             + (ROOT / ".clang-tidy").read_bytes())
    PASSED.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(lambda file: passes(file, commands, setup), files))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
