"""Tokens, roles and TLS, on both ports."""

import ssl
import stat
import subprocess

import grpc

from harness import LBP, LBP_FILE, PORTRAIT, TestCase, run
from stubs import connect, detection, portrait

TOKENS = {role: f"{role}-0123456789abcdef" for role in ("detect", "train", "admin")}


def reflect(test, server, metadata=None):
    """Asks for the services, for the file of one, and for that of an unknown symbol."""
    channel = grpc.insecure_channel(server.address, [("grpc.enable_http_proxy", 0)])
    method = "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo"
    requests = [b"\x3a\x00", b"\x22\x1bcascade.v1.DetectionService", b"\x22\x01?"]
    return test.enterContext(channel).stream_stream(method)(iter(requests), metadata=metadata)


class TokenTest(TestCase):
    def test_each_role_may_do_its_part_and_no_more(self):
        tokens = self.new_folder() / "tokens"
        tokens.write_text("".join(f"{role} {token}\n" for role, token in TOKENS.items()))
        server = self.new_server("--tokens", tokens)
        commands = {
            "detect": [("detect", LBP, PORTRAIT), ("model", "list"), ("model", "show", LBP),
                       ("model", "export", LBP, tokens.with_name("out.xml"))],
            "train": [("model", "import", "mine", LBP_FILE), ("dataset", "list"), ("job", "list"),
                      ("dataset", "upload", "--positives", PORTRAIT), ("job", "show", 1),
                      ("job", "watch", 1), ("job", "cancel", 1), ("train", "m", "--dataset", "d")],
            "admin": [("model", "alias", "mine", "a"), ("model", "alias", "--delete", "mine@a"),
                      ("model", "delete", "mine"), ("dataset", "delete", "d"),
                      ("job", "delete", 1)]}
        lower = "not-a-token-of-this-server"
        for role, allowed in commands.items():
            for command in allowed:
                with self.subTest(command):
                    self.assertIn("needs a token", server.ctl(*command, expect=1).stderr)
                    self.assertIn("token", server.ctl(*command, "--token", lower, expect=1).stderr)
                    own = server.ctl(*command, expect=None, env={"CASCADE_TOKEN": TOKENS[role]})
                    self.assertNotIn("token", own.stderr)
            lower = TOKENS[role]

        stub = connect(self, server)
        batch = stub.BatchDetect.future(detection.BatchDetectRequest())
        stream = stub.StreamDetect(iter([detection.StreamDetectRequest(frame=portrait())]))
        self.assertEqual({batch.code(), stream.code(), reflect(self, server).code()},
                         {grpc.StatusCode.UNAUTHENTICATED})
        token = [("authorization", f"Bearer {TOKENS['detect']}")]
        services, file, error = reflect(self, server, token)
        self.assertIn(b"grpc.health.v1.Health", services)
        self.assertIn(b"cascade/v1/geometry.proto", file)
        self.assertIn(b"no such file or symbol", error)
        self.assertEqual(server.get("/metrics")[0], 401)
        self.assertEqual(server.get("/metrics", TOKENS["detect"])[0], 200)
        self.assertEqual(server.get("/healthz")[0], 200)
        server.ctl("health")
        self.assertNotRegex(server.log(), "0123456789abcdef|not-a-token")

    def test_beyond_loopback_it_makes_a_token_and_keeps_it(self):
        server = self.new_server(host="0.0.0.0")
        file = server.data / "token"
        token = file.read_text().strip()
        self.assertEqual(stat.S_IMODE(file.stat().st_mode), 0o600)
        self.assertIn(str(file), server.log())
        self.assertNotIn(token, server.log())
        server.stop()
        server.start()
        server.ctl("job", "list", expect=1)
        server.ctl("job", "list", "--token", token)

    def test_a_token_setting_that_went_wrong_never_leaves_it_open(self):
        folder = self.new_folder()
        (folder / "empty").touch()
        flags = ["--listen", "127.0.0.1:0", "--http", "127.0.0.1:0", "--data-dir", folder]
        run("cascaded", *flags, "--tokens", folder / "empty", expect=1)
        run("cascaded", *flags, "--tokens", "", expect=2)
        run("cascaded", *flags, env={"CASCADED_TOKEN": ""}, expect=1)
        run("cascaded", *flags, "--allow-anonymous", env={"CASCADED_TOKEN": "a" * 16}, expect=1)


class TlsTest(TestCase):
    def identity(self, name):
        """A self-signed certificate for 127.0.0.1, and its key."""
        certificate = self.new_folder() / f"{name}.pem"
        key = certificate.with_suffix(".key")
        subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                        "ec_paramgen_curve:P-256", "-nodes", "-subj", f"/CN={name}", "-addext",
                        "subjectAltName=IP:127.0.0.1", "-out", certificate, "-keyout", key],
                       check=True, capture_output=True)
        return certificate, key

    def test_tls(self):
        certificate, key = self.identity("server")
        server = self.new_server("--tls-cert", certificate, "--tls-key", key)
        server.ctl("detect", LBP, PORTRAIT, "--tls-ca", certificate)
        server.ctl("health", expect=1)
        server.ctl("health", "--tls-ca", self.identity("other")[0], expect=1)
        context = ssl.create_default_context(cafile=certificate)
        self.assertEqual(server.get("/metrics", tls=context)[0], 200)
        self.assertRaises(OSError, server.get, "/metrics")

    def test_mutual_tls(self):
        certificate, key = self.identity("server")
        known, stranger = self.identity("known"), self.identity("stranger")
        server = self.new_server("--tls-cert", certificate, "--tls-key", key,
                                 "--tls-client-ca", known[0])
        for client in known, stranger, None:
            flags = ["--tls-cert", client[0], "--tls-key", client[1]] if client else []
            server.ctl("job", "list", "--tls-ca", certificate, *flags, expect=int(client != known))
            context = ssl.create_default_context(cafile=certificate)
            if client:
                context.load_cert_chain(*client)
            if client == known:
                self.assertEqual(server.get("/metrics", tls=context)[0], 200)
            else:
                self.assertRaises(OSError, server.get, "/metrics", tls=context)

    def test_a_key_that_does_not_fit_is_named(self):
        result = run("cascaded", "--tls-cert", self.identity("a")[0], "--tls-key",
                     self.identity("b")[1], "--data-dir", self.new_folder(), expect=1)
        self.assertIn("b.key", result.stderr)
