"""Calls Detect with the stubs that protoc generates from proto/. README.md has the command.

    detect_grpc.py 127.0.0.1:50051 haarcascade_frontalface_default photo.jpg
"""

import os
import sys
from pathlib import Path

import grpc
from cascade.v1 import detection_pb2, detection_pb2_grpc


def main(server: str, model: str, image: str) -> None:
    request = detection_pb2.DetectRequest(
        models=[model], image={"encoded": Path(image).read_bytes()})
    token = os.environ.get("CASCADE_TOKEN")
    metadata = [("authorization", f"Bearer {token}")] if token else []

    # Keep the channel for as long as there are images.
    with grpc.insecure_channel(server) as channel:
        stub = detection_pb2_grpc.DetectionServiceStub(channel)
        try:
            response = stub.Detect(request, timeout=30, metadata=metadata)
        except grpc.RpcError as error:
            sys.exit(error.details())

    for found in response.detections:
        box = found.box
        print(f"{box.width}x{box.height} at {box.x},{box.y} scores {found.score:g}")


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(*sys.argv[1:])
