"""The detection API, called from Python."""

import random

import grpc

import pictures
from harness import FACE, HAAR, LBP, PORTRAIT, TestCase
from stubs import connect, detection, portrait

Code = grpc.StatusCode


class ApiTest(TestCase):
    def setUp(self):
        self.server = self.new_server()
        self.stub = connect(self, self.server)

    def test_detect(self):
        request = portrait()
        request.models.append(LBP)
        reply = self.stub.Detect(request)
        self.assertEqual(reply.models, [HAAR, LBP])
        scores = [found.score for found in reply.detections]
        self.assertEqual(scores, sorted(scores, reverse=True))
        [box] = [found.box for found in reply.detections if found.model_index == 0]
        self.assertEqual({side: getattr(box, side) for side in FACE}, FACE)

    def test_raw_pixels_give_what_their_file_gives(self):
        grey = bytes(pictures.noise(random.Random(1), 400, 300))
        rows = [grey[start:start + 400] for start in range(0, len(grey), 400)]
        padded = b"pad".join(rows)
        colour = bytes(value for value in grey for _ in range(3))

        def detect(**image):
            return self.stub.Detect(detection.DetectRequest(
                models=["haarcascade_smile"], image=image, options={"min_neighbors": 0}))

        expected = detect(encoded=pictures.pgm(grey, 400))
        self.assertTrue(expected.detections)
        for layout in [{"format": "PIXEL_FORMAT_GREY", "pixels": padded, "stride": 403},
                       {"format": "PIXEL_FORMAT_BGR", "pixels": colour}]:
            self.assertEqual(detect(raw={"width": 400, "height": 300} | layout), expected)

    def test_a_photo_of_20_mb(self):
        request = portrait()
        request.image.encoded += bytes(20_000_000)
        self.assertEqual(self.stub.Detect(request), self.stub.Detect(portrait()))

    def test_a_bad_request_is_told_its_cause_and_the_server_goes_on(self):
        def with_image(**image):
            return detection.DetectRequest(models=[LBP], image=image)

        short = {"width": 100, "height": 100, "format": "PIXEL_FORMAT_RGB", "pixels": b"few"}
        for request, code, cause in [
                (detection.DetectRequest(), Code.INVALID_ARGUMENT, "models"),
                (with_image(), Code.INVALID_ARGUMENT, "no image"),
                (with_image(encoded=b"<html>"), Code.INVALID_ARGUMENT, "(?i)html|image"),
                (with_image(raw=short), Code.INVALID_ARGUMENT, "bytes"),
                (with_image(raw=short | {"format": 9}), Code.INVALID_ARGUMENT, "format"),
                (portrait(scale_factor=float("nan")), Code.INVALID_ARGUMENT, "scale"),
                (portrait(scale_factor=1.0001), Code.INVALID_ARGUMENT, "scale"),
                (portrait(min_neighbors=-1), Code.INVALID_ARGUMENT, "neighbo"),
                (portrait(str(PORTRAIT)), Code.NOT_FOUND, "no model"),
                (portrait("é" * 100_000), Code.NOT_FOUND, "no model")]:
            with self.subTest(cause), self.assertRaises(grpc.RpcError) as caught:
                self.stub.Detect(request)
            self.assertEqual(caught.exception.code(), code)
            self.assertRegex(caught.exception.details(), cause)
        self.assertTrue(self.stub.Detect(portrait()).detections)

    def test_a_bad_image_fails_alone_in_a_batch(self):
        good = portrait().image
        reply = self.stub.BatchDetect(
            detection.BatchDetectRequest(models=[HAAR], images=[good, {"encoded": b"bad"}, good]))
        alone = self.stub.Detect(portrait())
        self.assertEqual([each.response == alone for each in reply.results], [True, False, True])
        self.assertEqual(reply.results[1].error.code, Code.INVALID_ARGUMENT.value[0])
        with self.assertRaisesRegex(grpc.RpcError, "at most 256"):
            self.stub.BatchDetect(detection.BatchDetectRequest(models=[HAAR], images=[{}] * 257))

    def test_a_stream_accounts_for_every_frame(self):
        slow = portrait(scale_factor=1.02)
        for newest_only in False, True:
            replies = list(self.stub.StreamDetect(
                detection.StreamDetectRequest(frame_id=i, frame=slow, newest_only=newest_only)
                for i in range(1, 21)))
            previous = 0
            for reply in replies:
                self.assertEqual(reply.frame_id, previous + reply.skipped_frames + 1)
                self.assertTrue(reply.result.response.detections)
                previous = reply.frame_id
            self.assertEqual(previous, 20)
            self.assertEqual(len(replies) < 20, newest_only)

    def test_a_request_id_is_given_back_and_logged(self):
        _, call = self.stub.Detect.with_call(portrait(), metadata=[("x-request-id", "mine-1")])
        self.assertIn(("x-request-id", "mine-1"), call.trailing_metadata())
        self.assertIn("id=mine-1 method=Detect code=OK", self.server.log())
