"""The server under load, under change and on its way down."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import grpc

from harness import HAAR_FILE, LBP, LBP_FILE, PORTRAIT, TestCase, run, wait_for
from stubs import connect, detection, portrait


def endless():
    """A batch that keeps a thread busy for far longer than any of these tests takes."""
    request = portrait(scale_factor=1.01)
    return detection.BatchDetectRequest(models=list(request.models) * 16,
                                        images=[request.image] * 256, options=request.options)


def await_detections(server, state, count):
    line = f'cascaded_detections{{state="{state}"}} {count}\n'
    wait_for(lambda: line in server.get("/metrics")[1], seconds=30)


class ServingTest(TestCase):
    def test_a_full_queue_refuses_and_abandoned_work_is_dropped(self):
        server = self.new_server("--threads", "1", "--max-queue", "1")
        stub = connect(self, server)
        running = stub.BatchDetect.future(endless())
        await_detections(server, "running", 1)
        queued = stub.Detect.future(portrait())
        await_detections(server, "queued", 1)

        refused = stub.Detect.future(portrait()).exception()
        self.assertEqual(refused.code(), grpc.StatusCode.RESOURCE_EXHAUSTED)
        self.assertIn("grpc-retry-pushback-ms", dict(refused.trailing_metadata()))
        running.cancel()
        self.assertTrue(queued.result(30).detections)

        late = stub.BatchDetect.future(endless(), timeout=1).exception()
        self.assertEqual(late.code(), grpc.StatusCode.DEADLINE_EXCEEDED)
        await_detections(server, "running", 0)

    def test_the_command_line_waits_out_a_full_queue(self):
        server = self.new_server("--threads", "1", "--max-queue", "0")
        self.assertEqual(len(server.json("detect", LBP, *[PORTRAIT] * 16)), 16)
        self.assertIn("RESOURCE_EXHAUSTED", server.log())

    def test_no_request_fails_while_versions_change(self):
        server = self.new_server()
        stub = connect(self, server)

        def swap(count):
            for i in range(count):
                server.ctl("model", "import", "faces", LBP_FILE)
                server.ctl("model", "alias", "faces", "prod")
                if count > 1:
                    server.ctl("model", "delete", f"faces@{i + 1}")

        swap(1)
        with ThreadPoolExecutor() as pool:
            swapping = pool.submit(swap, 8)
            while not swapping.done():
                stub.Detect(portrait("faces@prod", scale_factor=2))
            swapping.result()
        self.assertEqual(stub.Detect(portrait("faces@prod")).models, ["faces@9"])

    def test_a_model_folder_is_followed(self):
        folder = self.new_folder()
        shutil.copy(LBP_FILE, folder / "mine.xml")
        server = self.new_server("--models", folder)

        def features():
            return server.json("model", "show", "mine")[0]["features"]

        (folder / "mine.xml").write_text("<broken")
        wait_for(lambda: "bad_model_file" in server.log())
        self.assertEqual(features(), "lbp")
        shutil.copy(HAAR_FILE, folder / "mine.xml")
        wait_for(lambda: features() == "haar")

    def test_sigterm_turns_health_and_finishes_what_is_under_way(self):
        server = self.new_server("--drain-delay", "2", "--threads", "1")
        stub = connect(self, server)
        self.assertEqual(server.ctl("health").stdout, "SERVING\n")
        self.assertEqual(server.get("/healthz")[0], 200)
        blocker = stub.BatchDetect.future(endless())
        await_detections(server, "running", 1)
        waiting = stub.Detect.future(portrait())
        await_detections(server, "queued", 1)

        server.process.terminate()
        wait_for(lambda: server.get("/healthz")[0] == 503)
        server.ctl("health", expect=1)
        wait_for(lambda: "stopping" in server.ctl("job", "list", expect=None).stderr)
        blocker.cancel()
        self.assertTrue(waiting.result(30).detections)
        self.assertEqual(server.process.wait(30), 0)

    def test_metrics_count_requests_and_their_steps(self):
        server = self.new_server()
        server.ctl("detect", LBP, PORTRAIT, PORTRAIT)
        server.ctl("detect", "none", PORTRAIT, expect=1)
        metrics = server.get("/metrics")[1].splitlines()
        for line in ['cascaded_requests_total{code="OK",method="Detect"} 2',
                     'cascaded_requests_total{code="NOT_FOUND",method="Detect"} 1',
                     "cascaded_queue_seconds_count 2", "cascaded_decode_seconds_count 2",
                     "cascaded_scan_seconds_count 2", 'cascaded_jobs{state="queued"} 0']:
            self.assertIn(line, metrics)

    def test_two_servers_share_neither_a_port_nor_a_data_folder(self):
        server, free = self.new_server(), "127.0.0.1:0"
        for listen, http, data, cause in [(server.address, free, self.new_folder(), "--listen"),
                                          (free, server.http, self.new_folder(), "--http"),
                                          (free, free, server.data, "another cascaded")]:
            result = run("cascaded", "--listen", listen, "--http", http, "--data-dir", data,
                         expect=1)
            self.assertIn(cause, result.stderr)
