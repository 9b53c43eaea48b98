"""What each command prints and stores."""

import csv
import json
import unittest

import h5py
import numpy as np
from program import SOURCE_DIR, ProgramTest, sets

# Their depths and receivers. The other sweeps have the ranging paper's.
DESIGNERS_CASES = {"capsule_antenna.toml": (4, 20), "exposure_chest.toml": (3, 15)}


class Commands(ProgramTest):
    def test_version(self):
        self.assertRegex(self.call("--version").stdout, r"^endorange \d+\.\d+\.\d+\n$")

    def test_check_foretells_the_run_file(self):
        port = sets("implant.antenna=elliptic_disc", "implant.gap_mm=2", "implant.depth_mm=10")
        plan = self.json("check", "tiny.toml", *port)
        self.assertGreater(plan["expected_s"], 0)
        self.assertFalse(self.out.exists())
        (made,) = self.json("simulate", "tiny.toml", "-o", "out", *port)["runs"]
        with h5py.File(self.dir / made["file"]) as run:
            self.assertEqual(run.attrs["format_version"], 1)
            self.assertEqual(run.attrs["depth_m"], 0.01)
            self.assertEqual(run.attrs["cells"], plan["cells"])
            self.assertEqual(run.attrs["cells"], np.prod(run.attrs["grid_shape"]))
            self.assertEqual(run.attrs["case"], (self.out / "case.toml").read_text())
            time_s, e, h = run["time_s"][:], run["receivers/E"][:], run["receivers/H"][:]
            np.testing.assert_allclose(np.diff(time_s), time_s[1])
            self.assertEqual(run["source/waveform"].shape, time_s.shape)
            self.assertEqual(run["ports/current"].shape, (1, len(time_s)))
            self.assertEqual(e.shape, (8, len(time_s), 3))
            np.testing.assert_allclose(
                run["receivers/position_m"][:], [[0, 0, n * 2e-3] for n in range(1, 9)]
            )
            expected = np.linalg.norm(np.cross(e.astype(float), h.astype(float)), axis=2)
            self.assertGreater(expected.max(), 0)
            # A few roundings of float32.
            np.testing.assert_allclose(run["receivers/poynting"][:], expected, atol=1e-6 * expected.max())

    def test_run_gives_scores_that_follow_from_its_errors(self):
        done = self.call("run", "tiny.toml", "-o", "out", "--json")
        progress = r"depth 14 mm \(2 of 4\), step \d+, \d+ dB down, \d+ Mcells/s, \d+ .* left"
        self.assertRegex(done.stderr, progress)
        self.assertNotIn("\x1b", done.stderr)
        summary = json.loads(done.stdout)
        self.assertEqual(summary, json.loads((self.out / "summary.json").read_text()))
        self.assertIn("<svg", (self.out / "report.html").read_text())
        rows = list(csv.DictReader((self.out / "errors.csv").read_text().splitlines()))
        self.assertLessEqual({row["run"] for row in rows}, {path.name for path in self.out.glob("runs/*.h5")})
        scores = {score["protocol"]: score for score in summary["ranging"] if score["estimator"] == "clean"}
        self.assertEqual(set(scores), {"random_split", "held_out_depths"})
        for protocol, score in scores.items():
            errors = np.array([float(row["error_mm"]) for row in rows if row["protocol"] == protocol])
            self.assertEqual(score["n"], len(errors))
            self.assertAlmostEqual(score["rmse_mm"], np.sqrt(np.mean(errors**2)), places=4)

        fit = self.json("fit", "out/errors.csv", "--column", "error_mm", "--absolute", "--resamples", "19")
        self.assertEqual(fit["n"], len(rows))
        self.assertLessEqual(
            {"family", "parameters", "log_likelihood", "a2", "p_value", "aic"}, set(fit["fits"][0])
        )

    def test_one_depth_runs_through_with_nothing_to_score(self):
        one = sets("implant.depth_mm=10")
        self.assertTrue(self.json("check", "tiny.toml", *one)["skipped"])
        self.call("run", "tiny.toml", "-o", "out", *one)
        self.assertTrue((self.out / "report.html").exists())

    def test_results_do_not_depend_on_the_thread_count(self):
        self.call("--threads", "1", "run", "tiny.toml", "-o", "one")
        self.call("run", "tiny.toml", "-o", "two", "--threads", "2")
        self.assertEqual(
            (self.dir / "one/errors.csv").read_bytes(), (self.dir / "two/errors.csv").read_bytes()
        )

    def test_tissue(self):
        self.assertEqual(len(self.json("tissue")["tissues"]), 58)
        point = self.json("tissue", "Muscle", "--from-ghz", "2.45", "--to-ghz", "5")["points"][0]
        self.assertEqual(point["frequency_hz"], 2.45e9)
        # The widely quoted values of the Gabriel model, to their last digit.
        self.assertAlmostEqual(point["permittivity"], 52.7, delta=0.05)
        self.assertAlmostEqual(point["conductivity_s_per_m"], 1.74, delta=0.005)

    def test_bench_prints_json_unasked(self):
        done = self.call("bench", "--workload", "tissue", "--steps", "8", "--threads", "1", "--size", "48")
        line = json.loads(done.stdout)
        self.assertEqual(
            [line[key] for key in ("peer", "workload", "cells", "steps")], ["endorange", "tissue", 48**3, 8]
        )
        self.assertLessEqual({"version", "mcells_per_s", "setup_s", "peak_bytes_per_cell"}, set(line))

    def test_the_cases_that_need_no_data_pass_check(self):
        cases = [case for case in SOURCE_DIR.glob("cases/*.toml") if '"voxels"' not in case.read_text()]
        self.assertGreaterEqual(len(cases), 4)
        for case in cases:
            with self.subTest(case.name):
                plan = self.json("check", case)
                self.assertGreater(plan["expected_s"], 0)
                if case.name in DESIGNERS_CASES:
                    self.assertEqual((plan["depths"], plan["receivers"]), DESIGNERS_CASES[case.name])
                elif case.name == "locate_heart.toml":
                    self.assertEqual((plan["receivers"], plan["skipped"]), (9, []))
                elif plan["bodies"] == 1 and plan["depths"] > 1:
                    self.assertEqual((plan["depths"], plan["receivers"], plan["skipped"]), (11, 80, []))
                self.assertEqual(plan["coarse_cells"], "allow_coarse_cells = true" in case.read_text())


if __name__ == "__main__":
    unittest.main()
