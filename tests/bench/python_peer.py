"""What users would write instead of cascaded: a Python gRPC server around OpenCV.

    deploy/install-packages test bench
    /usr/bin/python3 tests/bench/python_peer.py 127.0.0.1:50052 &
    cascadectl bench --server 127.0.0.1:50052 lbpcascade_frontalface PHOTO.jpg

It runs one request on each core, outside the interpreter's lock, which is its fastest setting.
"""

import functools
import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import grpc
import numpy

sys.path.insert(0, str(Path(__file__).parents[1] / "e2e"))
from stubs import detection, detection_grpc  # noqa: E402


@functools.cache
def classifier(name: str, thread: int) -> cv2.CascadeClassifier:
    """A classifier cannot be shared, so each thread has its own."""
    files = {file.stem: file for file in Path("/usr/share/opencv4").glob("*cascades/*.xml")}
    return cv2.CascadeClassifier(str(files[name]))


class Peer(detection_grpc.DetectionServiceServicer):
    def Detect(self, request: detection.DetectRequest,
               context: grpc.ServicerContext) -> detection.DetectResponse:
        encoded = numpy.frombuffer(request.image.encoded, numpy.uint8)
        image = cv2.imdecode(encoded, cv2.IMREAD_GRAYSCALE)
        boxes = classifier(request.models[0], threading.get_ident()).detectMultiScale(image, 1.1, 3)
        return detection.DetectResponse(detections=[
            {"box": dict(zip(("x", "y", "width", "height"), map(int, box)))} for box in boxes])


def main() -> None:
    cv2.setNumThreads(1)
    server = grpc.server(ThreadPoolExecutor(len(os.sched_getaffinity(0))))
    detection_grpc.add_DetectionServiceServicer_to_server(Peer(), server)
    server.add_insecure_port(sys.argv[1])
    server.start()
    server.wait_for_termination()


if __name__ == "__main__":
    main()
