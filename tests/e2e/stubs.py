"""Python stubs, generated from nothing but the .proto files as a user would."""

import importlib
import shutil
import subprocess
import sys
import tempfile

import grpc

from harness import HAAR, PORTRAIT, ROOT

with tempfile.TemporaryDirectory() as folder:
    subprocess.run(
        ["protoc", "-I", ROOT / "proto", f"--python_out={folder}", f"--grpc_out={folder}",
         f"--plugin=protoc-gen-grpc={shutil.which('grpc_python_plugin')}",
         *ROOT.glob("proto/cascade/v1/*.proto")], check=True)
    sys.path.insert(0, folder)
    detection = importlib.import_module("cascade.v1.detection_pb2")
    detection_grpc = importlib.import_module("cascade.v1.detection_pb2_grpc")
    sys.path.remove(folder)


def connect(test, server):
    channel = grpc.insecure_channel(server.address, [("grpc.enable_http_proxy", 0)])
    return detection_grpc.DetectionServiceStub(test.enterContext(channel))


def portrait(model=HAAR, **options):
    return detection.DetectRequest(models=[model], image={"encoded": PORTRAIT.read_bytes()},
                                   options=options)
