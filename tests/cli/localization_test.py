"""[localization]: field maps, the report, a model, and its fixes of runs that were simulated directly."""

import csv
import json
import shutil
import subprocess
import tempfile
import unittest
from functools import partial
from pathlib import Path

import h5py
import numpy as np
from program import PROGRAM, ProgramTest, sets

CASE = """\
[body]
kind = "layers"
layers = [{ tissue = "fat", thickness_mm = 6 }, { tissue = "muscle" }]

[implant]
antenna = "point_dipole"

[pulse]
center_ghz = 1.2
bandwidth_ghz = 1.2

[receivers]
points_mm = [[-20, -20, 8], [20, -20, 8], [20, 20, 8], [-20, 20, 8], [0, 0, 8]]
directions = [[1, 0, 0], [0, 1, 0], [1, 0, 0], [0, 1, 0], [1, 1, 0]]

[localization]
region_mm = [[-14, -14, -44], [14, 14, -28]]
test_bodies = 2
calibration_bodies = 1
test_positions = 40
track_fixes = 12
warp_mm = 1

[solver]
fineness = 0.45
margin_mm = 16
"""
PLACES = [[6.3, -4.1, -33.0], [-8.2, 7.7, -40.5]]
POSES = sets(f"implant.position_mm={PLACES}", "implant.direction=[3, 1, 1]")


class Located(ProgramTest):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        home = Path(scratch.name)
        cls.case, cls.study, cls.model = home / "case.toml", home / "study", home / "heart.model"
        cls.case.write_text(CASE)

        def call(*words):
            done = subprocess.run([PROGRAM, *words, *POSES, "--json"], capture_output=True, text=True)
            assert done.returncode == 0, done.stderr
            return json.loads(done.stdout)

        cls.runs = [run["file"] for run in call("simulate", cls.case, "-o", cls.study)["runs"]]
        cls.trained = call("train", cls.case, "-o", cls.model, "--runs", cls.study)
        cls.after_training = {file.name: file.stat().st_mtime_ns for file in cls.study.glob("runs/*")}
        cls.summary = call("run", cls.case, "-o", cls.study)["localization"]

    def recorded(self, change=lambda datasets: None):
        """The first run, with nothing but what predict may read."""
        with h5py.File(self.runs[0]) as run:
            names = ("time_s", "source/waveform", "receivers/position_m", "receivers/E")
            datasets = {name: run[name][()] for name in names}
        change(datasets)
        with h5py.File(self.dir / "recorded.h5", "w") as file:
            for name, values in datasets.items():
                file[name] = values
        return ["predict", self.model, "recorded.h5"]

    def assert_holds_the_truth(self, fix, place=PLACES[0]):
        self.assertIsNone(fix["flag"])
        self.assertLess(np.linalg.norm(np.subtract(fix["position_mm"], place)), fix["radius_mm"])
        self.assertLess(fix["radius_mm"], 8)

    def test_each_command_simulates_what_it_needs_and_reuses_the_rest(self):
        self.assertEqual(len(self.runs), 2)
        self.assertEqual((self.trained["runs"], len(self.after_training)), (10, 12))
        now = {file.name: file.stat().st_mtime_ns for file in self.study.glob("runs/*")}
        self.assertEqual(len(now), 17)
        self.assertLessEqual(self.after_training.items(), now.items())

    def test_the_report_scores_other_bodies_beside_the_baselines(self):
        scores = {score["estimator"]: score for score in self.summary["estimators"]}
        self.assertEqual(list(scores), ["maps", "multilateration", "signal_strength", "constant_guess"])
        self.assertLess(scores["maps"]["rmse_mm"], scores["constant_guess"]["rmse_mm"] / 2)
        with (self.study / "errors.csv").open() as file:
            rows = [
                row for row in csv.DictReader(file) if (row["estimator"], row["set"]) == ("maps", "scattered")
            ]
        errors = [
            np.linalg.norm([float(row[f"estimate_{a}_mm"]) - float(row[f"{a}_mm"]) for a in "xyz"])
            for row in rows
        ]
        self.assertEqual(len(errors), 80)
        self.assertAlmostEqual(np.sqrt(np.mean(np.square(errors))), scores["maps"]["rmse_mm"], places=3)
        by_energy = self.summary["by_energy"]
        self.assertGreater(by_energy[0]["rmse_mm"], by_energy[-1]["rmse_mm"])
        for direct, place in zip(self.summary["direct"], PLACES, strict=True):
            self.assert_holds_the_truth(direct, place)
        self.assertIn("Where it works", (self.study / "report.html").read_text())

    def test_a_fix_needs_neither_gain_nor_order_nor_start(self):
        plain = self.json(*self.recorded())
        self.assert_holds_the_truth(plain)
        self.assertLess(plain["low_mm"], 33)
        self.assertGreater(plain["high_mm"], 33)

        def change(datasets):
            fields = np.pad(datasets["receivers/E"], [(0, 0), (900, 700), (0, 0)])
            datasets["receivers/E"] = -1e-4 * fields[::-1]
            datasets["receivers/position_m"] = datasets["receivers/position_m"][::-1] + 0.002
            datasets["source/waveform"] = np.pad(datasets["source/waveform"], (900, 700))
            datasets["time_s"] = np.arange(fields.shape[1]) * datasets["time_s"][1] - 1e-8

        np.testing.assert_allclose(
            self.json(*self.recorded(change))["position_mm"], plain["position_mm"], atol=0.1
        )

    def test_a_delay_is_noticed_with_a_common_clock_and_does_not_matter_without(self):
        def delay(datasets, samples=333):
            datasets["receivers/E"] = np.pad(datasets["receivers/E"], [(0, 0), (samples, 0), (0, 0)])
            datasets["source/waveform"] = np.pad(datasets["source/waveform"], (0, samples))
            datasets["time_s"] = np.arange(len(datasets["source/waveform"])) * datasets["time_s"][1]

        # The maps' frequencies are 0.3 GHz apart. To them these delays look like 0.25 ns more or less.
        with h5py.File(self.runs[0]) as run:
            aliases = [round(ns * 1e-9 / run["time_s"][1]) for ns in (3.08, 3.58, 6.42, 6.92)]
        for samples in (333, *aliases):
            with self.subTest(samples=samples):
                slipped = self.json(*self.recorded(partial(delay, samples=samples)))
                error_mm = np.linalg.norm(np.subtract(slipped["position_mm"], PLACES[0]))
                self.assertLess(error_mm, slipped["radius_mm"])
        self.model = self.dir / "free.model"
        self.call("train", self.study, "-o", self.model, *sets("localization.common_clock=false"))
        plain, late = self.json(*self.recorded()), self.json(*self.recorded(delay))
        np.testing.assert_allclose(late["position_mm"], plain["position_mm"], atol=0.1)
        self.assertLess(np.linalg.norm(np.subtract(late["position_mm"], PLACES[0])), late["radius_mm"])

    def test_it_gives_the_reason_for_no_answer(self):
        def noise(datasets):
            datasets["receivers/E"] = np.random.default_rng(1).normal(size=datasets["receivers/E"].shape)

        def echoes(datasets):
            fields = datasets["receivers/E"]
            for number, field in enumerate(fields):
                field += np.roll(field, 15 + 9 * number, axis=0)

        for change, flag in (noise, "no_signal"), (echoes, "unfamiliar"):
            fix = self.json(*self.recorded(change))
            self.assertEqual((fix["flag"], fix["position_mm"], fix["radius_mm"]), (flag, None, None))

    def test_a_track_is_smoothed(self):
        files = [self.runs[0]] * 4 + [self.runs[1]] + [self.runs[0]] * 4
        single = self.json("predict", self.model, *files)["measurements"]
        tracked = self.json("predict", self.model, *files, "--track")["measurements"]
        self.assert_holds_the_truth(single[4], PLACES[1])
        self.assert_holds_the_truth(tracked[4], PLACES[0])

    def test_other_receivers_bands_and_damage_are_refused(self):
        def move(datasets):
            datasets["receivers/position_m"][2, 0] += 0.03

        def slow_down(datasets):
            datasets["time_s"] *= 3

        self.assert_refused(self.recorded(move), r"none within 15 mm of \[20.0, 20.0, 8.0\]")
        self.assert_refused(self.recorded(slow_down), "does not fill the model's band")
        damaged = Path(shutil.copy(self.model, self.dir))
        content = bytearray(damaged.read_bytes())
        content[len(content) // 2] ^= 1
        damaged.write_bytes(content)
        self.assert_refused(["predict", damaged, self.runs[0]], "not a whole model")


class Receivers(ProgramTest):
    def test_one_may_lie_in_the_middle_of_the_region(self):
        (self.dir / "case.toml").write_text(CASE)
        points = "receivers.points_mm=[[-20, -20, 8], [20, -20, 8], [20, 20, 8], [-20, 20, 8], [0, 0, -36]]"
        done = subprocess.run(
            [PROGRAM, "check", "case.toml", *sets(points)], cwd=self.dir, capture_output=True, text=True
        )
        self.assertEqual(done.returncode, 0, done.stderr)


class BadCases(ProgramTest):
    def test_each_is_refused_before_any_work(self):
        (self.dir / "case.toml").write_text(CASE)
        for keys, message in [
            (["localization.region_mm=[[0, 0, 10], [9, 9, 20]]"], "region_mm.*\n?.*no tissue"),
            (["localization.region_mm=[[0, 0, -700], [700, 700, 0]]"], "the maps would take"),
            (["localization.region_mm=[[0, 0, -30], [0, 0, -30]]"], "only one of the maps' points"),
            (["localization.region_mm=[1, 2, 3]"], "not a list of two points"),
            (["localization.organ=heart"], "localization.organ.*\n?.*no organs"),
            (["localization.spacing_mm=20"], "cannot hold waves"),
            (["localization={warp_mm=2}"], "need a place for the implant"),
            (["localization.warp_mm=14"], "would fold"),
            (["receivers={height_mm=5}"], "receivers that stay in place"),
            (["pulse.center_ghz=[1.2, 1.5]"], "one body, pulse and set of receivers"),
            (["implant.tilt_deg=5"], "every place and direction"),
            (["ranging.estimators=[gp]"], "ranges no depths"),
        ]:
            with self.subTest(keys=keys):
                self.assert_refused(["run", "case.toml", "-o", "out", *sets(*keys)], message)


if __name__ == "__main__":
    unittest.main()
