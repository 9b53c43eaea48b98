"""Using an output folder again."""

import resource
import shutil
import signal
import unittest
import zipfile

from PIL import Image
from program import HASTY_CASE, TINY_CASE, ProgramTest, sets

SIMULATE = ["simulate", "tiny.toml", "-o", "out"]
RUN = ["run", "tiny.toml", "-o", "out"]


class Rerun(ProgramTest):
    def reused(self, *words):
        return [run["reused"] for run in self.json(*words)["runs"]]

    def test_only_missing_and_damaged_runs_are_made_again(self):
        self.call(*RUN)
        errors = (self.out / "errors.csv").read_bytes()
        self.assertIn("reusing the estimates", self.call(*RUN).stderr)
        (self.out / "runs/depth_14mm.h5").unlink()
        cut = self.out / "runs/depth_22mm.h5"
        cut.write_bytes(cut.read_bytes()[:-100])
        self.assert_refused(["estimate", "out"], "depth_14mm.h5.*missing", "depth_22mm.h5.*not a whole")
        self.assertEqual(self.reused(*SIMULATE), [True, False, True, False])
        self.call("estimate", "out")
        self.assertEqual((self.out / "errors.csv").read_bytes(), errors)

    def test_a_changed_case_reuses_nothing_and_loses_nothing(self):
        self.call(*RUN)
        self.assert_refused(RUN + sets("pulse.center_ghz=-4"), "center_ghz")
        self.assertEqual(self.reused(*SIMULATE, *sets("pulse.center_ghz=4", "implant.depth_mm=10")), [False])
        self.assertEqual([path.name for path in self.out.glob("runs/*")], ["depth_10mm.h5"])
        for name in "errors.csv", "summary.json", "report.html":
            self.assertFalse((self.out / name).exists())
            self.assertTrue((self.out / "superseded/results" / name).exists())
        self.assertEqual(self.reused(*SIMULATE), [True] * 4)

    def test_a_changed_body_file_reuses_nothing_and_loses_nothing(self):
        def save_body(fat_pixels):
            picture = Image.new("L", (30, 41))
            picture.paste(136, (0, 0, fat_pixels, 41))  # AustinMan's code for fat.
            with zipfile.ZipFile(self.dir / "body.zip", "w") as archive:
                for number in range(1, 82, 2):
                    with archive.open(f"{number:04}.png", "w") as file:
                        picture.save(file, "PNG")

        body = sets("body={kind='voxels', file='body.zip', slice=41, row=20}", "implant.depth_mm=[10, 12]")
        (self.dir / "tiny.toml").write_text(HASTY_CASE)
        save_body(9)
        self.assertEqual(self.reused(*SIMULATE, *body), [False] * 2)
        first = {path: path.read_bytes() for path in self.out.glob("runs/*")}
        save_body(10)
        self.assertEqual(self.reused(*SIMULATE, *body, "--shard", "1/2"), [False])
        self.assertEqual([path.name for path in self.out.glob("runs/*")], ["depth_12mm.h5"])
        save_body(9)
        self.assertEqual(self.reused(*SIMULATE, *body), [True] * 2)
        self.assertEqual({path: path.read_bytes() for path in self.out.glob("runs/*")}, first)

    def test_later_stages_take_their_own_settings_in_a_moved_folder(self):
        self.call(*SIMULATE)
        shutil.move(self.out, self.dir / "moved")
        (self.dir / "tiny.toml").unlink()
        first = self.json("report", "moved")["ranging"]
        second = self.json("estimate", "moved", *sets("noise.draws=6"))["ranging"]
        self.assertEqual(second[0]["n"], 2 * first[0]["n"])
        self.assertEqual(self.json("report", "moved")["ranging"], second)
        self.assertEqual(self.json("report", "moved", *sets("noise.draws=3"))["ranging"], first)
        self.assert_refused(
            ["estimate", "moved", *sets("solver.cell_mm=1")], "solver.cell_mm", "endorange run"
        )

    def test_a_case_inside_its_own_output_folder_is_kept(self):
        self.out.mkdir()
        (self.out / "case.toml").write_text(TINY_CASE)
        own = ["simulate", "out/case.toml", "-o", "out"]
        self.assertEqual(self.reused(*own), [False] * 4)
        self.assertEqual(self.reused(*own), [True] * 4)
        self.assertEqual((self.out / "case.toml").read_text(), TINY_CASE)
        first = self.json("report", "out")["ranging"][0]["n"]
        self.assertIn("filled_case.toml", self.call("estimate", "out", *sets("noise.draws=6")).stderr)
        self.assertEqual(self.json("report", "out")["ranging"][0]["n"], 2 * first)
        self.assertEqual(self.json("run", *own[1:])["ranging"][0]["n"], first)
        self.assertEqual(self.json("report", "out")["ranging"][0]["n"], first)
        self.assertEqual((self.out / "case.toml").read_text(), TINY_CASE)

    def test_a_failed_write_is_status_1_and_leaves_no_run(self):
        def limit_file_size():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

        done = self.call(*SIMULATE, status=1, preexec_fn=limit_file_size)
        self.assertIn("cannot write out/runs/depth_10mm.h5", done.stderr)
        self.assertEqual(list((self.out / "runs").iterdir()), [])


if __name__ == "__main__":
    unittest.main()
