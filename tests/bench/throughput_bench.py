#!/usr/bin/python3
"""Requests a second through gRPC and HTTP, beside a Python server around OpenCV.

    tests/bench/throughput_bench.py SHARED

Eight requests are in flight, and the clients share the machine's cores with the server.
"""

import json
import socket
import subprocess
import sys
from pathlib import Path

from stopwatch import best_ms, heading, new_server, row
from harness import ENVIRONMENT, HAAR, LBP, Server, run, wait_for

SECONDS = 2


def through_grpc(address: str, model: str, photo: Path) -> float:
    figures = run("cascadectl", "bench", model, photo, "--seconds", SECONDS, "--parallel", 8,
                  "--server", address, "--json").stdout
    return json.loads(figures)["requests_per_second"]


def through_http(server: Server, model: str, photo: Path, count: int) -> float:
    url = f"http://{server.http}/v1/models/{model}:detect"
    command = ["curl", "--silent", "--fail", "--fail-early", "--noproxy", "*", "--parallel",
               "--parallel-immediate", "--parallel-max", "8", "--data-binary", f"@{photo}"]
    milliseconds = best_ms(
        lambda: subprocess.run(command + [url] * count, check=True, capture_output=True), 1)
    return 1000 * count / milliseconds


def main() -> None:
    photo = Path(sys.argv[1]) / "data/photos/640x480-street.jpg"
    with socket.create_server(("127.0.0.1", 0)) as unused:
        peer_address = f"127.0.0.1:{unused.getsockname()[1]}"
    peer = subprocess.Popen([sys.executable, "-B", Path(__file__).with_name("python_peer.py"),
                             peer_address], env=ENVIRONMENT)
    try:
        wait_for(lambda: run("cascadectl", "detect", LBP, photo, "--server", peer_address,
                             expect=None).returncode == 0, seconds=30)
        heading("cascade", "Python and OpenCV", "gRPC", "HTTP")
        with new_server() as server:
            for model in HAAR, LBP:
                theirs = through_grpc(peer_address, model, photo)
                grpc = through_grpc(server.address, model, photo)
                http = through_http(server, model, photo, int(SECONDS * grpc))
                row(model, theirs, *(f"{rate:.0f}, {rate / theirs:.1f}x" for rate in (grpc, http)))
    finally:
        peer.terminate()
        peer.wait()


if __name__ == "__main__":
    main()
