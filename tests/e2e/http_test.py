"""The JSON calls of the HTTP port."""

import http.client
import json
import socket
import struct
import subprocess
from concurrent.futures import ThreadPoolExecutor

from harness import FACE, HAAR, LBP, LBP_FILE, PORTRAIT, TestCase, wait_for
from scenes import write_portraits

PHOTO = PORTRAIT.read_bytes()
DETECT = f"/v1/models/{LBP}:detect"


class HttpTest(TestCase):
    def setUp(self):
        self.server = self.new_server()

    def call(self, path, body=None, expect=200, headers=None, method=None):
        status, _, text = self.server.send(path, body, headers, method)
        self.assertEqual(status, expect, text)
        return json.loads(text)

    def curl(self, path, *flags):
        return json.loads(subprocess.run(
            ["curl", "-sS", "--noproxy", "*", "--max-time", "60", *flags, self.server.http + path],
            check=True, capture_output=True).stdout)

    def test_curl_gives_what_the_command_line_gives(self):
        [expected] = self.server.json("detect", HAAR, PORTRAIT)
        del expected["image"]
        self.assertEqual(expected["detections"][0]["box"], FACE)
        for flags in (["--data-binary", f"@{PORTRAIT}"], ["-F", f"photo=@{PORTRAIT}"],
                      ["--data-binary", f"@{PORTRAIT}", "-H", "Transfer-Encoding: chunked"]):
            self.assertEqual(self.curl(f"/v1/models/{HAAR}:detect", *flags), expected)
        self.assertIn("alone", self.curl(DETECT, "-F", f"a=@{PORTRAIT}", "-F", "b=1")["error"])
        self.assertIn("--data-binary", self.curl(DETECT, "-X", "POST")["error"])

    def test_options_are_query_parameters(self):
        [expected] = self.server.json(
            "detect", f"{LBP},{HAAR}", PORTRAIT, "--scale-factor", 1.2, "--min-neighbors", 0,
            "--min-size", "90x90", "--region", "100,50,400,400", "--max-detections", 3)
        status, headers, text = self.server.send(
            f"/v1/models/{LBP},{HAAR}:detect?scale_factor=1.2&min-neighbors=0&minSize=90x90"
            "&region=100,50,400,400&max_detections=3", PHOTO)
        self.assertEqual(json.loads(text)["detections"], expected["detections"])
        self.assertEqual((status, headers["X-Cascade-Models"]), (200, f"{LBP},{HAAR}"))
        for query, cause in [("scale=2", "use scale_factor"), ("min_size=9", "such as 64x48"),
                             ("min_score=nan", "a number"), ("min_score=1&minScore=2", "twice"),
                             ("margin_map_size=5000", "4096"), ("scale_factor=1", "scale factor")]:
            self.assertIn(cause, self.call(f"{DETECT}?{query}", PHOTO, expect=400)["error"])

    def test_errors_have_their_status_and_the_same_message(self):
        junk = self.new_folder() / "junk.jpg"
        junk.write_bytes(bytes(8 << 20))
        for model, status, code in ("none", 404, "NOT_FOUND"), (LBP, 400, "INVALID_ARGUMENT"):
            [expected] = self.server.json("detect", model, junk, expect=1)
            self.assertEqual(self.call(f"/v1/models/{model}:detect", junk.read_bytes(), status),
                             {"error": expected["error"], "code": code})
        self.call("/v1/nothing", junk.read_bytes(), expect=404)
        self.call("/v1/models/%0A%FF", expect=404)
        self.assertEqual(self.call(DETECT, expect=405)["error"], "use POST")
        self.call(f"/v1/models/{LBP}", method="DELETE", expect=405)
        self.call("/v1/jobs", b"{", expect=400)
        self.call("/v1/jobs", junk.read_bytes(), expect=413)
        self.call(DETECT, b"", expect=413, headers={"Content-Length": str(129 << 20)})
        self.assertIn('cascaded_requests_total{code="NOT_FOUND",method="Detect"} 2',
                      self.server.get("/metrics")[1])

    def test_models_are_listed_read_and_downloaded(self):
        self.server.ctl("model", "import", "faces", LBP_FILE)
        self.server.ctl("model", "alias", "faces", "prod")
        first = self.call("/v1/models?page_size=2")
        rest = self.call(f"/v1/models?page_token={first['next_page_token']}")
        self.assertEqual(first["models"] + rest["models"], self.server.json("model", "list"))
        self.assertEqual(self.call("/v1/models/faces@prod"), {"model": first["models"][0]})
        _, headers, xml = self.server.send("/v1/models/faces:export")
        self.assertEqual(xml, LBP_FILE.read_bytes())
        self.assertEqual(headers["Content-Disposition"], 'attachment; filename="faces@1.xml"')

    def test_a_job_is_started_and_leaves_its_figures_with_the_model(self):
        self.server.ctl("dataset", "upload", "--data", write_portraits(self.new_folder()))
        [dataset] = self.call("/v1/datasets")["datasets"]
        request = {"model": LBP, "dataset": dataset["name"], "evaluation": {"label": "dog"}}
        self.call("/v1/jobs", json.dumps(request).encode(), expect=400)
        request["evaluation"] = {"label": "face"}
        name = self.call("/v1/jobs", json.dumps(request).encode())["job"]["name"]
        [job] = self.server.json("job", "watch", name)
        self.assertEqual(self.call("/v1/jobs")["jobs"], [job])
        self.assertEqual(self.call(f"/v1/jobs/{name}"), {"job": job})
        self.assertEqual(self.curl(f"/v1/jobs/{name}:cancel", "-X", "POST"), {"job": job})
        self.assertEqual(self.call(f"/v1/models/{LBP}")["measurement"]["figures"],
                         job["evaluation_report"]["figures"])

    def test_other_sites_pages_are_refused(self):
        port = self.server.http.split(":")[1]
        for headers in ({"Origin": "http://other.example"}, {"Origin": "null"},
                        {"Origin": "http://127.0.0.1:1"}, {"Host": f"other.example:{port}"},
                        {"Host": "127.0.0.1.example", "Origin": "http://127.0.0.1.example"},
                        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "no-cors"}):
            for path, body in ("/", None), ("/v1/models", None), (DETECT, PHOTO):
                self.call(path, body, expect=403, headers=headers)
        for headers in ({"Origin": f"http://{self.server.http}"}, {"Host": f"[::1]:{port}"},
                        {"Host": "localhost", "Origin": "http://localhost"},
                        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "navigate"}):
            self.call("/v1/jobs", headers=headers)

    def test_calls_need_the_roles_of_their_grpc_twins(self):
        tokens = self.new_folder() / "tokens"
        tokens.write_text("detect detect-0123456789abcdef\n")
        self.server = self.new_server("--tokens", tokens)
        token = {"Authorization": "Bearer detect-0123456789abcdef"}
        for path, body, with_token in [
                (DETECT, PHOTO, 200), ("/v1/models", None, 200), (f"/v1/models/{LBP}", None, 200),
                (f"/v1/models/{LBP}:export", None, 200), ("/v1/datasets", None, 403),
                ("/v1/jobs", None, 403), ("/v1/jobs", b"{}", 403), ("/v1/jobs/1", None, 403),
                ("/v1/jobs/1:cancel", b"", 403)]:
            self.call(path, body, expect=401)
            self.assertEqual(self.server.send(path, body, token)[0], with_token, path)
        self.assertEqual(self.server.get("/")[0], 200)

    def test_a_full_queue_says_when_to_try_again(self):
        server = self.new_server("--threads", "1", "--max-queue", "0")
        with ThreadPoolExecutor(8) as pool:
            answers = list(pool.map(lambda _: server.send(f"{DETECT}?scale_factor=1.01", PHOTO),
                                    range(16)))
        self.assertEqual({(status, headers["Retry-After"]) for status, headers, _ in answers},
                         {(200, None), (429, "1")})

    def test_a_scan_stops_when_its_client_closes_or_resets_the_connection(self):
        slow = f"/v1/models/{','.join([HAAR] * 16)}:detect?scale_factor=1.001"
        for count, linger in enumerate([0, 1], start=1):
            connection = http.client.HTTPConnection(self.server.http)
            connection.request("POST", slow, PHOTO)
            connection.sock.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER,
                                       struct.pack("ii", linger, 0))
            wait_for(lambda: '{state="running"} 1' in self.server.get("/metrics")[1])
            connection.close()
            wait_for(lambda: self.server.log().count("method=Detect") == count)
            self.assertEqual(self.server.log().count("code=CANCELLED"), count)
