"""Short runs of the drills in tests/bench."""

import sys

from harness import PORTRAIT, ROOT, TestCase

sys.path.insert(0, str(ROOT / "tests/bench"))
import crash_drill  # noqa: E402
import soak  # noqa: E402


class DrillsTest(TestCase):
    def test_overload_and_swaps_cause_nothing_but_refusals(self):
        server = self.new_server("--max-queue", "4")
        soak.soak(server, 2, [PORTRAIT], parts=1)
        counts = soak.codes(server)
        self.assertIn(("DeleteModel", "OK"), counts)
        self.assertEqual({code for _, code in counts}, {"OK", "RESOURCE_EXHAUSTED"})

    def test_kills_of_a_lone_server_lose_nothing(self):
        self.assertEqual(crash_drill.drill(kills=3, shared=False), [])

    def test_kills_and_pauses_around_a_shared_database_lose_nothing(self):
        self.assertEqual(crash_drill.drill(kills=4, shared=True), [])
