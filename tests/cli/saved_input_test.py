"""Files as people and instruments save them give the clean result, or a message that names the cause."""

import unicodedata
import unittest

import h5py
import numpy as np
import sample_bodies as bodies
from program import TINY_CASE, ProgramTest, memory_cap, sets

SWEEP_GHZ = np.linspace(3, 5, 81)
LOG = (
    "created by DecaRanging\n"
    "RX OK WInd(0735), HLP(0002.5), PSC(0100), RSL(-078.5), FSL(-081.75)\nAccum Len 12\n"
    + "".join(f"{100 * n % 7}, {n}\n" for n in range(12))
)
LABORATORY_CASE = """\
body = { kind = "layers", layers = [{ tissue = "muscle" }] }
implant = { antenna = "point_dipole", depth_mm = [30, 34, 38, 42, 46] }
receivers = { height_mm = 10 }
solver = { engine = "layered" }
ranging = { estimators = ["clean"] }
"""


class SavedInputTest(ProgramTest):
    def write(self, name, text, encoding="utf-8"):
        (self.dir / name).parent.mkdir(exist_ok=True)
        (self.dir / name).write_bytes(text.encode(encoding))
        return name

    def test_a_case_in_utf_16(self):
        self.write("wide.toml", TINY_CASE, "utf-16")
        self.assert_refused(["check", "wide.toml"], "wide.toml.*UTF-16")

    def test_spellings_of_a_group_are_fitted_together(self):
        names = ["Zoé B", "ZOÉ\u00a0B", unicodedata.normalize("NFD", "zoé b."), "other"]
        self.write("t.csv", "Error (mm),who\n" + "".join(f"{n * n},{names[n % 4]}\n" for n in range(24)))
        fits = self.json("fit", "t.csv", "--column", "error_mm", "--group", "who", "--resamples", "0")
        self.assertEqual(
            [(each["group"], each["n"]) for each in fits["groups"]], [("Zoé B", 18), ("other", 6)]
        )

    def test_logs_and_their_table_from_other_systems(self):
        def features(log, name, table):
            self.write(f"logs/{name}", log)
            self.call(
                "classify", "features", "logs", "--file-table", self.write("t.csv", table), "-o", "f.csv"
            )
            (self.dir / "logs" / name).unlink()
            return (self.dir / "f.csv").read_text().splitlines()[1].split(",")[:-2]

        clean = features(LOG, "café.log", "file,label\ncafé,LOS\n")
        self.assertEqual((clean[0], clean[-1]), ("-78.5", "LOS"))
        on_a_mac = unicodedata.normalize("NFD", "café.log")
        for end in "\r", "\r\r\n", "\n \n":
            self.assertEqual(
                features(LOG.replace("\n", end), on_a_mac, "label;file\nLOS;.\\Café.log\n"), clean
            )

    def test_a_log_without_accumulators_gives_its_powers(self):
        frame = LOG.splitlines()[1] + "\n"
        for title in "created by DecaRanging\n", "":
            self.write("1.log", title + frame + "txdly 4045\n" + 2 * frame + "Anchor ToF: 9 ns Dist: 2.5 m\n")
            self.assertEqual(self.call("classify", "features", "1.log", "-o", "f.csv").stderr, "")
            header, *rows = (self.dir / "f.csv").read_text().splitlines()
            self.assertIn("power_difference_db,first_path_index,preamble_count,range_m", header)
            self.assertEqual(
                [row.split(",")[:6] for row in rows], 3 * [["-78.5", "-81.75", "3.25", "2.5", "100", "2.5"]]
            )
            (self.dir / "f.csv").unlink()

    def test_a_detached_header_with_a_blank_line(self):
        labels, _ = bodies.lopsided_body()
        (self.dir / "b.raw").write_bytes(labels.astype("<u2").tobytes("F"))
        header = "NRRD0004\ntype: ushort\ndimension: 3\nsizes: 23 30 17\nendian: little\nencoding: raw\n"
        self.write("b.nhdr", header + "data file: b.raw\n\nspacings: 1.5 0.8 2.2\n")
        self.assertEqual(self.json("phantom", "b.nhdr")["spacing_mm"], [1.5, 0.8, 2.2])

    def laboratory(self):
        """Trains a model, and returns each depth's times, source and field."""
        self.call("train", self.write("lab.toml", LABORATORY_CASE), "-o", "m", "--runs", "lab")
        records = {}
        for depth in 30, 38, 46:
            with h5py.File(self.dir / f"lab/runs/depth_{depth}mm.h5") as run:
                records[depth] = run["time_s"][()], run["source/waveform"][()], run["receivers/E"][0, :, 0]
        return records

    def test_touchstone_files(self):
        lines = {}
        for depth, (time_s, source, field) in self.laboratory().items():
            kernel = np.exp(-2j * np.pi * np.outer(time_s, 1e9 * SWEEP_GHZ))
            s21 = 1e-6 * (field @ kernel) / (source @ kernel)
            lines[depth] = [f"{f} 0 0 {s.real} {s.imag} 0 0 0 0" for f, s in zip(SWEEP_GHZ, s21, strict=True)]
            self.write(f"data/{depth}.s2p", "\n".join(["# GHz S RI", *lines[depth]]))
        self.write("known.csv", "File;Depth (mm)\ndata\\30.s2p;30\ndata\\46.s2p;46\n")

        def predict(rows, end="\n"):
            return [
                "predict",
                "m",
                self.write("now.s2p", end.join(["# GHz S RI", *rows])),
                "--calibration",
                "known.csv",
            ]

        rows = lines[38]
        clean = self.json(*predict(rows))
        self.assertAlmostEqual(clean["depth_mm"], 38, delta=0.5)
        self.assertEqual(self.json(*predict(rows, "\r")), clean)
        self.assertEqual(self.json(*predict(rows[:75] + rows[74:])), clean)
        self.assertEqual(self.json(*predict([*rows, "3 0.7 0.64 69 0.38"])), clean)
        self.assert_refused(predict(rows[:75] + rows[70:]), "now.s2p:77: the frequencies do not rise")
        self.assert_refused(predict([*rows[:78], rows[78][:-2], *rows[79:]]), "now.s2p:81: .* 8 values")
        self.assert_refused(predict(["[Number of Frequencies] 90", "[Network Data]", *rows]), "81 of the 90")
        self.write("known.csv", "file,depth_mm\ndata/30.s2p,30\ngone.s2p,46\n")
        self.assert_refused(predict(rows), 'known.csv:3: there is no file "gone.s2p"')

    def test_oscilloscope_headers(self):
        records = self.laboratory()

        def table(depth, header, per_second=1):
            time_s, _, field = records[depth]
            rows = (f"{t * per_second},{e}\n" for t, e in zip(time_s, field, strict=True))
            return self.write(f"{depth}.csv", header + "\n" + "".join(rows))

        self.write(
            "known.csv", f"depth_mm,file\n30,{table(30, 'time_s,ch1')}\n46,{table(46, 'time_s,ch1')}\n"
        )
        for header, per_second in [
            ("Model,MSO\nSample Interval,1e-11\n\nTIME,CH3", 1),
            ("Time (ns),Channel 1 (V)", 1e9),
            ("Time [s],C2", 1),
        ]:
            answer = self.json("predict", "m", table(38, header, per_second), "--calibration", "known.csv")
            self.assertAlmostEqual(answer["depth_mm"], 38, delta=0.5)

    def test_files_past_their_limits_are_refused_within_little_memory(self):
        def huge(name, size):
            with open(self.dir / name, "wb") as file:
                file.truncate(size + 1)
            return name

        self.laboratory()
        bodies.write_nifti(self.dir / "b.nii", *bodies.lopsided_body())
        self.write("b.mhd", "NDims = 3\nDimSize = 2000 2000 2000\nElementDataFile = b.raw\n")
        with h5py.File(self.dir / "run.h5", "w") as file:
            file.create_dataset("time_s", (10**9 + 1,), "f8", chunks=True)
        table, known = huge("t.csv", 10**9), ["--calibration", "t.csv"]
        for words, limit in [
            (["check", huge("c.toml", 2**20)], 2**20),
            (["check", "tiny.toml", *sets("implant.depth_mm={from=1,to=900,step=1e-9}")], 1000),
            (["fit", table, "--column", "x"], 10**9),
            (["classify", "features", table, "-o", "f.csv"], 10**9),
            (["classify", "predict", huge("c.json", 2 * 10**9), table], 2 * 10**9),
            (["tissue", table], 16 * 10**6),
            (["phantom", "b.nii", *sets("body.names=t.csv")], 16 * 10**6),
            (["phantom", "b.nii", *sets("body.mapping=t.csv")], 10**9),
            (["phantom", "b.mhd"], 16384),
            (["predict", "m", huge("s.s2p", 2 * 10**8), *known], 2 * 10**8),
            (["predict", "m", table, *known], 10**9),
            (["predict", "m", "run.h5"], 10**9),
        ]:
            with self.subTest(words):
                done = self.call(*words, status=2, preexec_fn=memory_cap(10**8))
                self.assertIn(f"the limit is {limit}", done.stderr)


if __name__ == "__main__":
    unittest.main()
