"""A laboratory's files from Python, against the command."""

import contextlib
import unittest
from pathlib import Path

import numpy as np
from manual import ROOT, blocks
from program import ProgramTest
from tank import SWEEP_GHZ, delay, hardware, write_touchstone

import endorange


class Measurements(ProgramTest):
    def test_the_manuals_lines(self):
        self.enterContext(contextlib.chdir(self.dir))
        for name, depths_mm in ("known.csv", [28, 34, 40, 46, 52]), ("test.csv", [31, 43]):
            rows = ["depth_mm,file"]
            for mm in depths_mm:  # A plane wave in a lossy liquid.
                s21 = hardware(2) * np.exp(-0.025 * mm * SWEEP_GHZ) * delay(0.023 * mm)
                rows.append(f"{mm},{write_touchstone(Path(f'{mm}.s3p'), s21)}")
            Path(name).write_text("\n".join(rows))
        shown = {"endorange": endorange}
        exec(blocks(ROOT / "docs/laboratory.md", "python")[0], shown)
        by_command = self.json("predict", "measured.model", "--list", "test.csv")
        self.assertEqual(shown["score"], by_command["score"])
        self.assertLess(shown["score"]["rmse_mm"], 0.01)
        self.assertTrue(Path("measured/report.html").exists())
        both = ["31.s3p", "43.s3p"]
        self.assertEqual(
            endorange.predict_many("measured.model", both), self.json("predict", "measured.model", *both)
        )
        self.assertAlmostEqual(endorange.predict("measured.model", "43.s3p")["depth_mm"], 43, delta=0.01)
        with self.assertRaisesRegex(endorange.InputError, "call predict_many"):
            endorange.predict("measured.model", both)


if __name__ == "__main__":
    unittest.main()
