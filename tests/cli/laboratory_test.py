"""The manual's tank, from instruments' files to a report, with echoes and faulty channels."""

import csv
import json
import shlex
import shutil
import tempfile
import unittest
from pathlib import Path

import h5py
import numpy as np
from manual import ROOT, blocks
from program import ProgramTest, sets
from tank import delay, hardware, transmissions, write_touchstone, write_waveforms

PAGE = ROOT / "docs/laboratory.md"
KNOWN_MM, TEST_MM = [28, 34, 40, 46, 52], [30, 33, 37, 43, 48, 51]
# One tank within the manual's ranges, and at the middle of none.
TANK = sets(
    "body.layers[0].thickness_mm=3.2",
    "tissues.liquid.permittivity_scale=1.02",
    "tissues.liquid.conductivity_scale=0.95",
)


class LaboratoryTest(ProgramTest):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        maker = cls("setUp")
        maker.dir = cls.made = Path(scratch.name)
        (cls.made / "tank.toml").write_text(blocks(PAGE, "toml")[0])
        (cls.made / "one.toml").write_text(blocks(PAGE, "toml")[0].partition("\n\n")[2])  # No population.
        maker.call(
            "simulate",
            "one.toml",
            "-o",
            "tank",
            *TANK,
            *sets(f"implant.depth_mm={KNOWN_MM + TEST_MM + [62]}"),
        )
        maker.call(
            "simulate", "one.toml", "-o", "study", *TANK, *sets("implant.depth_mm={from=25, to=55, step=3}")
        )
        maker.call("train", "study", "-o", "clean", "--estimator=clean")
        rows = csv.DictReader((cls.made / "tank/runs.csv").read_text().splitlines())
        cls.runs = {round(float(row["depth_mm"])): cls.made / "tank" / row["file"] for row in rows}
        cls.fields = {depth: transmissions(file) for depth, file in cls.runs.items()}

    def s21(self, depth_mm):
        return self.fields[depth_mm] * hardware(3)

    def table(self, name, depths_mm, s21=None, write=write_touchstone):
        ending = ".s4p" if write is write_touchstone else ".csv"
        rows = [f"{mm},{write(self.dir / f'at_{mm}{ending}', (s21 or self.s21)(mm))}\n" for mm in depths_mm]
        (self.dir / name).write_text("depth_mm,file\n" + "".join(rows))
        return name

    def weakest(self):
        return abs(self.fields[52][:, [140]])

    def with_echo(self, depth_mm, after_ns=7.0, strength=0.5):
        """The echo comes along the implant's cable, so depth does not weaken it."""
        return self.s21(depth_mm) + strength * self.weakest() * delay(10 + after_ns)

    def test_the_manuals_example(self):
        random = np.random.default_rng(1)

        def measured(depth_mm):
            noise = random.normal(size=(3, 281, 2)) @ [1, 1j]
            return self.with_echo(depth_mm) + 0.02 * self.weakest() * noise

        shutil.copy(self.made / "tank.toml", self.dir)
        self.table("known.csv", KNOWN_MM, measured)
        self.assertEqual((self.dir / "known.csv").read_text(), blocks(PAGE, "csv")[0])
        self.table("test.csv", TEST_MM, measured)
        for line in "".join(blocks(PAGE, "sh")).splitlines():
            quick = sets("gp.max_training_rows=8000") if "tank.toml" in line else []
            self.call(*shlex.split(line)[1:], *quick)
        # The nearest reference is up to 3 mm off. The small gp's intervals reach about 1 mm.
        for folder, most_mm in ("simulated", 0.5), ("measured", 0.1):
            summary = json.loads((self.dir / folder / "summary.json").read_text())
            errors = [row["depth_mm"] - mm for row, mm in zip(summary["measurements"], TEST_MM, strict=True)]
            self.assertAlmostEqual(summary["score"]["rmse_mm"], np.sqrt(np.mean(np.square(errors))), 3)
            self.assertLess(summary["score"]["rmse_mm"], most_mm)
            self.assertGreater(summary["score"]["coverage"], 0.6)
            self.assertIn("<svg", (self.dir / folder / "report.html").read_text())
            self.assertIn("at_37.s4p", (self.dir / folder / "tables/predictions.csv").read_text())

    def test_many_measurements_are_scored_where_depths_are_known_and_unseen(self):
        known = ["--calibration", self.table("known.csv", KNOWN_MM)]
        self.table("test.csv", [33, 43, 62])
        (self.dir / "test.csv").write_text(
            "File;Depth (mm)\nat_33.s4p;32,5\nat_43.s4p;\nat_40.s4p;40\nat_62.s4p;62\n"
        )
        predict = ["predict", self.made / "clean"]
        listed = self.json(*predict, "--list", "test.csv", *known)
        first, unknown, reference, deep = listed["measurements"]
        self.assertEqual((listed["score"]["n"], listed["flagged"]), (1, 1))
        self.assertAlmostEqual(listed["score"]["bias_mm"], first["depth_mm"] - 32.5, 3)
        self.assertEqual([row["error_mm"] for row in (unknown, reference, deep)], 3 * [None])
        self.assertTrue(reference["is_reference"])
        self.assertIn("deeper than its 25 to 55", deep["reason"])
        named = self.json(*predict, "at_33.s4p", "at_43.s4p", *known)
        self.assertEqual(
            [row["depth_mm"] for row in named["measurements"]], [first["depth_mm"], unknown["depth_mm"]]
        )
        self.assertEqual(self.json(*predict, "at_43.s4p", *known)["depth_mm"], unknown["depth_mm"])
        runs = self.json(*predict, self.runs[33], self.runs[43])
        self.assertEqual([row["true_depth_mm"] for row in runs["measurements"]], [33, 43])
        self.assert_refused([*predict, "at_33.s4p", "--list", "test.csv"], "either files or a table")
        (self.dir / "test.csv").write_text("file,depth_mm\nat_33.s4p,deep\nat_43.s4p,\n")
        self.assert_refused([*predict, "--list", "test.csv", *known], 'test.csv:2: "deep" is no depth')

    def test_a_gate_removes_what_misleads_without_it(self):
        """Leakage 4 ns ahead of the pulse, up to three times as strong, needs a fixed gate."""
        for write in write_touchstone, write_waveforms:
            for after_ns, strength, gate in (3.5, 0.6, ["4"]), (-4, 3, ["8.5", "13.5"]):

                def measured(mm, after_ns=after_ns, strength=strength):
                    return self.with_echo(mm, after_ns, strength)

                self.table("known.csv", KNOWN_MM, measured, write)
                self.table("test.csv", TEST_MM, measured, write)
                outcomes = []
                for options in ["--gate-ns", *gate], []:
                    self.call("train", "known.csv", "-o", "m", "--band-ghz", "3.4", "4.8", *options)
                    outcomes.append(self.json("predict", "m", "--list", "test.csv"))
                gated, plain = outcomes
                with self.subTest(write=write.__name__, gate=gate):
                    self.assertEqual(gated["flagged"], 0)
                    self.assertLess(gated["score"]["rmse_mm"], 0.05)  # 1 ps of delay
                    if strength > 1:
                        self.assertTrue(plain["flagged"] or plain["score"]["rmse_mm"] > 0.5)
        train = ["train", "known.csv", "-o", "m", "--gate-ns"]
        self.assert_refused([*train, "0.5"], "would cut the pulse")
        self.assert_refused([*train, "9", "3"], "a start and a later stop")
        self.assert_refused([*train, "40", "44"], "recorded from 5 to 25 ns")

    def test_a_model_from_measurements_alone(self):
        names = {
            mm: [write_touchstone(self.dir / f"{mm}_{c}.s2p", self.s21(mm)[[c]]) for c in range(3)]
            for mm in (28, 37, 40, 52, 62)
        }
        (self.dir / "known.csv").write_text(
            "depth_mm,file\n" + "".join(f"{mm},{name}\n" for mm in (28, 40, 52) for name in names[mm])
        )
        model = self.json("train", "known.csv", "-o", "m")
        self.assertEqual((model["receivers"], model["runs"], model["band_ghz"]), (3, 3, [2.7, 5.5]))
        answer = self.json("predict", "m", *names[37])
        self.assertTrue(answer["low_mm"] < 37 < answer["high_mm"], answer)
        self.assertAlmostEqual(answer["depth_mm"], 37, delta=0.2)  # A straight line through 24 mm.
        self.assertIn("deeper than its 28 to 52 mm", self.call("predict", "m", *names[62]).stdout)
        self.assert_refused(["predict", "m", *names[37], "--calibration", "known.csv"], "its own calibration")
        self.assert_refused(["train", "known.csv", "-o", "m", "--estimator", "gp"], "of their own")
        self.assert_refused(["train", "known.csv", "-o", names[28][0]], names[28][0])
        self.assert_refused(["train", self.table("two.csv", [28, 52]), "-o", "m"], "from 2 depths")
        with h5py.File(self.dir / "m", "r+") as file:
            file.attrs["format_version"] = 2
        self.assert_refused(["predict", "m", *names[37]], "format_version")

    def test_every_estimator_flags_a_faulty_channel_and_names_it(self):
        self.table("known.csv", KNOWN_MM)
        good = self.s21(43)
        noise = abs(good).mean() * (np.random.default_rng(2).normal(size=(281, 2)) @ [1, 1j])
        faults = [
            (good[[1, 0, 2]], [1, 2], "channels 1 and 2 are swapped"),
            (good[[0, 2, 1]], [2, 3], "channels 2 and 3 are swapped"),
            (good * [[0.5], [1], [1]], [1], r"channel 1 is [56]\.\d dB too weak"),
            (good * [[1], [1], [0]], [3], "channel 3 has no pulse"),
            (good * [[1], [-1], [1]], [2], "channel 2 is inverted"),
            (np.array([good[0], noise, good[2]]), [2], "channel 2 has no pulse"),
            (good * delay(np.array([[0], [0], [0.15]])), [3], "channel 3 is 1[45]. ps too late"),
        ]
        files = [write_touchstone(self.dir / f"{n}.s4p", s21) for n, (s21, _, _) in enumerate(faults)]
        files += [
            write_touchstone(self.dir / name, s21)
            for name, s21 in [("lossy.s4p", good / 2), ("good.s4p", good)]
        ]
        for estimator in "clean", "mlp", "cmlp", "elman", "gp", "measured":
            measured = estimator == "measured"
            rows = {"clean": [], "gp": ["gp.max_training_rows=3000"]}.get(
                estimator, ["network.max_training_rows=100"]
            )
            small = sets(f'ranging.estimators=["{estimator}"]', *rows)
            self.call("train", "-o", "m", *(["known.csv"] if measured else [self.made / "study", *small]))
            known = [] if measured else ["--calibration", "known.csv"]
            *rows, lossy, sound = self.json("predict", "m", *files, *known)["measurements"]
            with self.subTest(estimator):
                for row, (_, channels, reason) in zip(rows, faults, strict=True):
                    self.assertEqual(
                        (row["flag"], row["depth_mm"], row["channels"]), ("unfamiliar", None, channels)
                    )
                    self.assertRegex(row["reason"], reason)
                # 6 dB are 6 mm to an estimator that goes by the level.
                self.assertTrue(lossy["flag"] or abs(lossy["depth_mm"] - 43) < 2, lossy)
                self.assertAlmostEqual(sound["depth_mm"], 43, delta=1)

    def test_faults_in_waveforms_and_in_the_calibration(self):
        predict = ["predict", self.made / "clean", "now.csv", "--calibration"]
        self.table("known.csv", KNOWN_MM, write=write_waveforms)
        write_waveforms(self.dir / "now.csv", self.s21(43), limit=0.6)
        self.assertEqual(self.call(*predict, "known.csv").stdout, "no depth: channel 3 is clipped\n")
        write_waveforms(self.dir / "now.csv", self.s21(43) * delay(0.2))  # The trigger has moved.
        answer = self.json(*predict, "known.csv")
        self.assertRegex(answer["reason"], r"the level suits 4[23]\.\d mm, the delay 5[01]")
        write_waveforms(self.dir / "at_40.csv", self.s21(40)[[1, 0, 2]])
        self.assert_refused([*predict, "known.csv"], "at_40.csv: channels 1 and 2 are swapped")


if __name__ == "__main__":
    unittest.main()
