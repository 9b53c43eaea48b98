"""The error that `check` expects, where the results state it, and what --converge measures."""

import json
import math
import unittest

import h5py
import numpy as np
from program import ProgramTest, sets

DISC_CASE = """\
body = { kind = "layers", layers = [{ tissue = "fat" }] }
implant = { depth_mm = 9, gap_mm = 2 }
receivers = { height_mm = 5 }
solver = { cell_mm = 1.5, margin_mm = 12, decay_db = 40 }
exposure = { frequency_ghz = 4.1, save_volume = false }
report.resamples = 0
"""
BALL_CASE = """
implant = { antenna = "point_dipole", depth_mm = 10, direction = [0, 1, 0] }
[body]
kind = "phantom"
shape = "sphere"
size_mm = 80
layers = [{ tissue = "fat", thickness_mm = 10 }, { tissue = "muscle" }]
"""
REFINED = sets("solver.fineness=1.5", "solver.box_scale=1.2", "solver.decay_db=50")


class ExpectedError(ProgramTest):
    def setUp(self):
        super().setUp()
        (self.dir / "disc.toml").write_text(DISC_CASE)

    def reflection(self, folder):
        with h5py.File(next(self.dir.glob(f"{folder}/runs/*.h5"))) as run:
            kernel = np.exp(-2j * np.pi * np.outer(run["time_s"][:], np.linspace(3.4e9, 4.8e9, 29)))
            ohms = (run["ports/voltage"][0] @ kernel) / (run["ports/current"][0] @ kernel)
        return (ohms - 50) / (ohms + 50)

    def test_the_report_states_what_check_expects_and_converge_compares_s11_and_sar(self):
        expected = self.json("check", "disc.toml")["expected_error"]
        own = self.json("run", "disc.toml", "-o", "out")
        for name, value in expected.items():
            self.assertAlmostEqual(own["expected_error"][name], value, delta=1e-4 * value)
        self.assertIn(
            f"up to about {math.ceil(100 * expected['amplitude'])} %", (self.out / "report.html").read_text()
        )

        finer = self.json("run", "disc.toml", "-o", "finer", *REFINED)
        self.assertLess(finer["expected_error"]["amplitude"], expected["amplitude"])
        change = self.json("check", "disc.toml", "--converge")["largest_change"]
        s11 = abs(self.reflection("finer") - self.reflection("out")).max()
        self.assertAlmostEqual(change["s11"], s11, delta=0.01 * s11)
        sar = max(
            abs(
                own["exposure"][0][cube]["largest_input_w"] / finer["exposure"][0][cube]["largest_input_w"]
                - 1
            )
            for cube in ("cube_1g", "cube_10g")
        )
        self.assertAlmostEqual(change["sar_percent"], 100 * sar, delta=0.01)

    def test_the_order_of_the_receivers_does_not_matter(self):
        (self.dir / "ball.toml").write_text(BALL_CASE)
        points = [[0, 0, 5], [45, 0, -40]]
        first, second = (
            self.json("check", "ball.toml", *sets(f"receivers.points_mm={each}"))["expected_error"]
            for each in (points, points[::-1])
        )
        self.assertEqual(first, second)

    def test_exact_fields_state_no_error(self):
        exact = sets("solver={ engine = 'layered' }", "implant.depth_mm=10")
        self.call("run", "tiny.toml", "-o", "out", *exact)
        self.assertIsNone(json.loads((self.out / "summary.json").read_text())["expected_error"])


if __name__ == "__main__":
    unittest.main()
