"""Bad input ends with status 2, a place and a remedy, before anything is written."""

import unittest

from program import ProgramTest, sets

RUN = ["run", "tiny.toml", "-o", "out"]
DISCS = sets("implant.antenna=elliptic_disc", "implant.depth_mm=20")


class BadInput(ProgramTest):
    def test_unknown_key(self):
        self.assert_refused(RUN + sets("solver.cel_mm=1"), "--set solver.cel_mm = 1", "did you mean cell_mm")

    def test_unknown_tissue(self):
        self.assert_refused(RUN + sets("body.layers[0].tissue=musle"), r"body.layers\[0\].tissue", "muscle")

    def test_non_physical_material(self):
        gel = sets("tissues.gel.relative_permittivity=0.5", "tissues.gel.conductivity_s_per_m=-1")
        self.assert_refused(RUN + gel, "relative_permittivity = 0.5", "conductivity_s_per_m = -1")

    def test_implant_outside_the_body(self):
        self.assert_refused(RUN + sets("implant.depth_mm=-5"), "outside the body")
        (self.dir / "tiny.toml").write_text('[body]\nkind = "torso"\n[implant]\ndepth_mm = 400\n')
        self.assert_refused(RUN, "tiny.toml:4: implant.depth_mm = 400", "outside the body")

    def test_receiver_inside_the_body(self):
        self.assert_refused(RUN + sets("receivers.height_mm=[1, -2]"), "inside the body")

    def test_port_that_the_grid_would_lose(self):
        self.assert_refused(RUN + DISCS + sets("implant.gap_mm=0.1"), "implant.gap_mm = 0.1", "fix: ")

    def test_metal_that_the_grid_would_lose(self):
        thin = sets("implant.gap_mm=2", "implant.disc_width_mm=0.1")
        self.assert_refused(RUN + DISCS + thin, "implant.disc_width_mm = 0.1", "fix: ")

    def test_grid_larger_than_memory(self):
        self.assert_refused(
            RUN + sets("solver.cell_mm=0.002"), r"(?s)solver.cell_mm.*\d ?[GTP]i?B.*\d ?[MGT]i?B"
        )

    def test_cells_too_coarse_unless_allowed(self):
        muscle = sets("body.layers[0].tissue=muscle")
        self.assert_refused(
            RUN + muscle, "tiny.toml:13: solver.cell_mm = 2", r"fix: .*\d", "allow_coarse_cells"
        )
        allowed = self.json("check", "tiny.toml", *muscle, *sets("solver.allow_coarse_cells=true"))
        self.assertTrue(allowed["coarse_cells"])

    def test_faults_of_the_file_and_of_the_grid_come_together(self):
        faults = sets("body.layers[0].tissue=muscle", "receivers.height_mm=-1", "noise.drawz=1")
        self.assert_refused(RUN + faults, "solver.cell_mm", "receivers.height_mm", "noise.drawz")

    def test_missing_files(self):
        self.assert_refused(["run", "nothing.toml", "-o", "out"], "nothing.toml")
        self.assert_refused(["estimate", "nowhere"], "nowhere")
        self.assert_refused(["report", "."], "no study")
        self.assert_refused(["fit", "nothing.csv", "--column", "x"], "nothing.csv")
        (self.dir / "tiny.toml").write_text('[body]\nkind = "voxels"\nfile = "nothing.zip"\n')
        self.assert_refused(RUN, "nothing.zip")

    def test_output_folder_that_is_a_file(self):
        self.assert_refused(["run", "tiny.toml", "-o", "tiny.toml"], "-o tiny.toml")

    def test_usage(self):
        self.assert_refused([], "simulate")
        self.assert_refused(["simluate", "tiny.toml"], "did you mean simulate")
        self.assert_refused(["run", "tiny.toml"], "--output")
        self.assert_refused([*RUN, "--fast"], "--fast")
        self.assert_refused([*RUN, "--threads", "0"], "--threads")
        self.assert_refused(["bench", "--workload", "brain"], "tissue-flat")
        self.assert_refused(["tissue", "musle"], "muscle")
        self.assert_refused(["tissue", "muscle", "--from-ghz", "9"], "--to-ghz")


if __name__ == "__main__":
    unittest.main()
