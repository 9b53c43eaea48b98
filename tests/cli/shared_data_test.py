"""The cases that need a body from the reference data."""

import unittest

from program import SOURCE_DIR, ProgramTest, sets
from reference_data import AUSTINMAN, skip_without

CASE = SOURCE_DIR / "cases/austinman_chest.toml"


class AustinMan(ProgramTest):
    def test_the_case_passes_check(self):
        plan = self.json("check", CASE, *sets(f"body.file={AUSTINMAN}"))
        self.assertEqual((plan["depths"], plan["receivers"], plan["coarse_cells"]), (11, 80, False))

    def test_the_later_stages_need_no_body_file(self):
        (self.dir / "body.zip").symlink_to(AUSTINMAN)
        small = sets(
            "body.file=body.zip",
            "implant.antenna=point_dipole",
            "implant.depth_mm=20",
            "receivers.height_mm=5",
            "solver={cell_mm = 2, allow_coarse_cells = true, margin_mm = 12}",
        )
        self.call("simulate", CASE, "-o", "out", *small)
        (self.dir / "body.zip").unlink()
        self.call("estimate", "out")
        self.assertIn("1427", (self.out / "report.html").read_text())


if __name__ == "__main__":
    skip_without(AUSTINMAN)
    unittest.main()
