"""train and predict, on exact fields of small populations."""

import csv
import shutil
import tempfile
import unittest
from pathlib import Path

import h5py
import numpy as np
from program import ProgramTest, sets

BODY = """\
[body]
kind = "layers"
layers = [{ tissue = "fat", thickness_mm = %s }, { tissue = "muscle" }]
[implant]
antenna = "point_dipole"
depth_mm = %s
[receivers]
height_mm = 10
offsets_mm = [[0, 0], [30, 0], [0, 30]]
[solver]
engine = "layered"
[gp]
max_training_rows = 12000
[network]
max_training_rows = 150
[report]
resamples = 0
"""
POPULATION = BODY % ("{ from = 5, to = 15 }", "{ from = 30, to = 50 }") + "[population]\ncount = 300\n"
SWEEP_GHZ = np.linspace(3, 5, 201)


class ModelTest(ProgramTest):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        maker = cls("setUp")
        maker.dir = cls.made = Path(scratch.name)
        (cls.made / "population.toml").write_text(POPULATION)
        (cls.made / "unseen.toml").write_text(BODY % ("[7, 13]", "[12, 33, 38, 41, 46, 80]"))
        maker.call("train", "population.toml", "-o", "gp.model")
        maker.call("simulate", "unseen.toml", "-o", "unseen")
        cls.model = cls.made / "gp.model"

    def run_file(self, depth_mm, fat_mm=7):
        return self.made / f"unseen/runs/layers0_thickness_mm_{fat_mm}_depth_{depth_mm}mm.h5"

    def datasets(self, depth_mm, fat_mm=7):
        with h5py.File(self.run_file(depth_mm, fat_mm)) as run:
            return {
                name: run[name][()]
                for name in ["time_s", "source/waveform", "receivers/position_m", "receivers/E"]
            }

    def written(self, datasets):
        with h5py.File(self.dir / "other.h5", "w") as file:
            file.update(datasets)
        return ["predict", self.model, "other.h5"]

    def assert_near(self, answer, depth_mm, reach_mm=1.5):
        """The constant guess is up to 10 mm off, and this small model's intervals reach about 1 mm."""
        self.assertIsNone(answer["flag"])
        self.assertLess(abs(answer["depth_mm"] - depth_mm), reach_mm)
        self.assertTrue(answer["low_mm"] < answer["depth_mm"] < answer["high_mm"] < answer["low_mm"] + 6)

    def test_unseen_bodies_are_ranged_and_unlike_ones_flagged(self):
        for fat_mm in 7, 13:
            for depth_mm in 33, 41, 46:
                self.assert_near(self.json("predict", self.model, self.run_file(depth_mm, fat_mm)), depth_mm)
        for depth_mm in 12, 80:
            answer = self.json("predict", self.model, self.run_file(depth_mm))
            self.assertEqual(
                answer, {"depth_mm": None, "low_mm": None, "high_mm": None, "flag": "unfamiliar"}
            )
        data = self.datasets(41)
        for noise in 0, 0.01:
            data["receivers/E"] = np.random.default_rng(1).normal(0, noise, data["receivers/E"].shape)
            self.assertEqual(self.json(*self.written(data))["flag"], "no_signal")

    def test_what_is_a_little_unlike_the_training_gets_no_wrong_depth(self):
        (self.dir / "one.toml").write_text(BODY % (10, "[35, 45]"))
        for number, change in enumerate(
            [
                "implant.depth_mm=[22, 26, 54, 58]",
                "body.layers[0].thickness_mm=28",
                "body.layers[0].tissue=fat_infiltrated",
                "implant.tilt_deg=45",
            ]
        ):
            self.call("simulate", "one.toml", "-o", str(number), "--set", change)
            for path in (self.dir / str(number)).glob("runs/*.h5"):
                with self.subTest(change=change, run=path.name):
                    self.assertEqual(self.json("predict", self.model, path)["flag"], "unfamiliar")

    def test_sampling_delay_strength_and_order_do_not_matter(self):
        wanted_mm = self.json("predict", self.model, self.run_file(41))["depth_mm"]
        for step, delay in (1, 0), (3, 5000), (9, 77):
            data = self.datasets(41)
            data["source/waveform"] = 1e3 * np.pad(data["source/waveform"], (delay, 900))[::step]
            data["receivers/E"] = (
                1e3 * np.pad(data["receivers/E"], [(0, 0), (delay, 900), (0, 0)])[::-1, ::step]
            )
            data["receivers/position_m"] = data["receivers/position_m"][::-1]
            data["time_s"] = -3e-9 + step * data["time_s"][1] * np.arange(len(data["source/waveform"]))
            self.assertAlmostEqual(self.json(*self.written(data))["depth_mm"], wanted_mm, delta=0.01)

    def test_input_that_does_not_match_is_refused(self):
        good = self.datasets(41)
        for change, pattern in [
            ({"time_s": good["time_s"] * 0.7}, "its band is .* around 5.86 GHz"),
            ({"time_s": good["time_s"] * 30}, "cannot hold the model's band"),
            ({"time_s": np.arange(len(good["time_s"])) / 10e9}, "10 GS/s cannot hold"),
            ({"time_s": good["time_s"] ** 2}, "do not rise evenly"),
            (
                {"receivers/position_m": good["receivers/position_m"] + [0, 0, 0.005]},
                r"none at \(0, 0, 10\) mm",
            ),
            ({name: good[name][:2] for name in good if "receivers" in name}, "it has 2 receivers"),
            ({"receivers/E": good["receivers/E"] * np.nan}, "not finite"),
        ]:
            self.assert_refused(self.written(good | change), pattern)
        (self.dir / "cut.model").write_bytes(self.model.read_bytes()[:100_000])
        self.assert_refused(["predict", "cut.model", "other.h5"], "not a whole range model")
        with h5py.File(shutil.copy(self.model, self.dir / "later.model"), "r+") as file:
            file.attrs["format_version"] = 99
        self.assert_refused(["predict", "later.model", "other.h5"], "format_version is 99")
        self.assert_refused(["train", "tiny.toml", "-o", "tiny.toml"], "would be lost")

    def s21(self, depth_mm, fat_mm):
        """Through antennas and cables that differ from channel to channel."""
        data = self.datasets(depth_mm, fat_mm)
        kernel = np.exp(-2j * np.pi * np.outer(data["time_s"], 1e9 * SWEEP_GHZ))
        channel = np.arange(1, 4)[:, None]
        hardware = (
            1e-6
            * channel
            * (2 + np.sin(channel * SWEEP_GHZ))
            * np.exp(-2j * np.pi * 7.3 * channel * SWEEP_GHZ)
        )
        return hardware * (data["receivers/E"][..., 0] @ kernel) / (data["source/waveform"] @ kernel)

    def two_port_files(self, depth_mm, fat_mm=7):
        names = [f"{fat_mm}_{depth_mm}_{receiver}.S2P" for receiver in range(3)]
        for name, s21 in zip(names, self.s21(depth_mm, fat_mm), strict=True):
            rows = [
                f"{1e3 * f} -9 0 {20 * np.log10(abs(s)):+} {np.angle(s, deg=True)} -99 0 -9 0 ! x"
                for f, s in zip(SWEEP_GHZ, s21, strict=True)
            ]
            (self.dir / name).write_text("\ufeff! title\r\n# MHz S dB R 50\r\n\r\n" + "\r\n".join(rows))
        return names

    def four_port_file(self, depth_mm):
        rows = [
            f"{f} 0 0 0 0 0 0 0 0" + "".join(f"\n {s.real} {s.imag} 0 0 0 0 0 0" for s in s21)
            for f, s21 in zip(SWEEP_GHZ, self.s21(depth_mm, 7).T, strict=True)
        ]
        head = (
            "[Version] 2.0\n# GHz S RI R 50\n[Number of Ports] 4\n[Reference]\n50 50 50 50\n[Network Data]\n"
        )
        (self.dir / "all.ts").write_text(head + "\n".join(rows) + "\n[End]\n")
        return "all.ts"

    def oscilloscope_file(self, depth_mm, separator=","):
        data = self.datasets(depth_mm)
        channels = [
            0.2 + gain * np.roll(np.pad(e[:, 0], 2000), 700 * gain)[::3]
            for gain, e in enumerate(data["receivers/E"], 1)
        ]
        table = np.column_stack([3e9 * data["time_s"][1] * np.arange(len(channels[0])) - 20, *channels])
        header = "Model MSO\n\n" + separator.join(["Time_ns", "CH1", "CH2", "CH3"])
        np.savetxt(self.dir / f"{depth_mm}.csv", table, delimiter=separator, header=header, comments="")
        return f"{depth_mm}.csv"

    def calibration(self, rows, header="depth_mm,file"):
        (self.dir / "known.csv").write_text("\n".join([header, *(",".join(map(str, row)) for row in rows)]))
        return ["--calibration", "known.csv"]

    def test_a_network_analyser_in_one_phantom(self):
        known = self.calibration(
            [(depth, name) for depth in (33, 38, 46) for name in self.two_port_files(depth)]
        )
        answer = self.json("predict", self.model, *self.two_port_files(41), *known)
        self.assert_near(answer, 41, 0.5)
        self.assertEqual(self.json("predict", self.model, self.four_port_file(41), *known), answer)
        self.assert_refused(["predict", self.model, "all.ts"], "need a calibration")
        self.assert_refused(["predict", self.model, "7_41_0.S2P", *known], "it has 1 channels")
        (self.dir / "bad.s2p").write_text("# GHz S RI\n3 0 0 0,5 0 0 0 0 0\n")
        self.assert_refused(["predict", self.model, "bad.s2p", *known], 'bad.s2p:2: "0,5" is not a number')

    def test_a_calibration_in_a_known_phantom_holds_in_another(self):
        known = self.calibration(
            [(38, name, self.run_file(38)) for name in self.two_port_files(38)], "depth_mm,file,run"
        )
        self.assert_near(self.json("predict", self.model, *self.two_port_files(46, 13), *known), 46)

    def test_an_oscilloscope(self):
        known = self.calibration([(depth, self.oscilloscope_file(depth)) for depth in (33, 46)])
        self.assert_near(self.json("predict", self.model, self.oscilloscope_file(38, ";"), *known), 38, 0.5)

    def test_the_papers_estimators_are_saved_too(self):
        (self.dir / "one.toml").write_text(BODY % (7, "{ from = 30, to = 50, step = 4 }"))
        known = self.calibration([(depth, self.oscilloscope_file(depth)) for depth in (33, 46)])
        for estimator in "clean", "mlp", "cmlp", "elman":
            self.call("train", "one.toml", "-o", "one.model", "--estimator", estimator)
            self.assert_near(self.json("predict", "one.model", self.run_file(41)), 41, 1)
            self.assert_near(self.json("predict", "one.model", self.oscilloscope_file(41), *known), 41, 1)

    def test_held_out_bodies_on_any_number_of_threads(self):
        small = sets(
            "population.count=40",
            "gp.max_training_rows=2000",
            'ranging.estimators=["clean", "gp"]',
            "noise.draws=5",
        )
        summary = self.json("run", self.made / "population.toml", "-o", "out", *small)
        clean, gp = summary["ranging"]
        self.assertEqual((gp["protocol"], gp["n"], len(gp["by_depth"])), ("held_out_bodies", 200, 5))
        self.assertLess(gp["rmse_mm"], min(clean["rmse_mm"], gp["constant_guess"]["rmse_mm"] / 3))
        rows = [
            row
            for row in csv.DictReader((self.out / "errors.csv").read_text().splitlines())
            if row["estimator"] == "gp"
        ]
        self.assertEqual(len({(row["body"], row["fold"]) for row in rows}), 40)
        inside = [
            not row["flag"] and float(row["low_mm"]) <= float(row["depth_mm"]) <= float(row["high_mm"])
            for row in rows
        ]
        self.assertAlmostEqual(gp["coverage"], np.mean(inside))
        for point in summary["curves"]["by_snr"] + summary["curves"]["by_receivers"]:
            self.assertLess(point["cramer_rao_mm"], point["rmse_mm"])
        self.assertTrue((self.out / "figures/accuracy_by_receivers.svg").exists())
        answers = []
        for threads in "1", "2":
            self.call("train", "out", "-o", "again.model", "--threads", threads)
            answers.append(self.json("predict", "again.model", self.run_file(41)))
        self.assertEqual(*answers)


if __name__ == "__main__":
    unittest.main()
