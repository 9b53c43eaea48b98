"""Every command replaces or moves only what endorange wrote, and never an input."""

import os
import shutil
import subprocess
import unittest

import h5py
from program import HASTY_CASE, PROGRAM, ProgramTest, sets

CASE = """\
body = { kind = "layers", layers = [{ tissue = "fat", thickness_mm = 8 }, { tissue = "muscle" }] }
implant = { antenna = "point_dipole", depth_mm = [40, 45] }
receivers.height_mm = [5, 10]
solver.engine = "layered"
ranging = { estimators = ["clean"], curves = false }
noise.draws = 2
report = { resamples = 0, depth_resamples = 0 }
"""
TABLE = "e,class,tp,fpp,total_power_dbm,first_path_power_dbm\n" + "".join(
    f"{1 + i * 7 % 11},{'NLOS' if i % 2 else 'LOS'},{i % 5},{i % 7 + 6 * (i % 2)},-80,-8{i % 9}\n"
    for i in range(24)
)
LINKS = ["links.csv", "--label", "class", "--nlos", "NLOS", "--features", "tp,fpp", "--model", "nb"]
FIT = ["--column", "e", "--resamples", "0", "--family", "normal"]
RUN = ["run", "my.toml", "-o", "out"]


class UsersFiles(ProgramTest):
    def setUp(self):
        super().setUp()
        self.put({"my.toml": CASE, "links.csv": TABLE, "bin/sbatch": "#!/bin/sh\necho 7\n"})
        (self.dir / "bin/sbatch").chmod(0o755)
        self.env = os.environ | {"PATH": f"{self.dir / 'bin'}:{os.environ['PATH']}"}

    def put(self, files):
        for name, text in files.items():
            (self.dir / name).parent.mkdir(parents=True, exist_ok=True)
            (self.dir / name).write_text(text)
        return files

    def assert_there(self, files):
        self.assertEqual({name: (self.dir / name).read_text() for name in files}, files)

    def names_in(self, folder):
        top = self.dir / folder
        return [str(path.relative_to(top)) for path in top.rglob("[!.]*") if path.is_file()]

    def test_every_writing_command_leaves_files_that_have_the_names_of_its_own(self):
        self.call("run", "my.toml", "-o", "a")
        shutil.copytree(self.dir / "a", self.dir / "b")
        self.call("classify", "train", *LINKS, "-o", "nb.json")
        for words in (
            ["run", "my.toml", "-o", "out"],
            ["simulate", "my.toml", "-o", "out"],
            ["submit", "my.toml", "-o", "out"],
            ["report", "a", "b", "-o", "out"],
            ["fit", "links.csv", *FIT, "-o", "out"],
            ["phantom", "my.toml", "-o", "out"],
            ["init", "out/case.toml"],
            ["train", "a", "-o", "out/model"],
            ["classify", "evaluate", *LINKS, "-o", "out"],
            ["classify", "experiment", "ratios", *LINKS, "--ratios", "1", "-o", "out"],
            ["classify", "train", *LINKS, "-o", "out/nb.json"],
            ["classify", "export", "nb.json", "-o", "out/nb.h"],
            ["classify", "features", "links.csv", "-o", "out/features.csv"],
            ["classify", "links", "a", "-o", "out/links.csv"],
        ):
            with self.subTest(words):
                shutil.rmtree(self.out, ignore_errors=True)
                self.out.mkdir()
                self.call(*words, env=self.env)
                names = [*self.names_in("out"), "runs/measured.h5", "figures/mine.png", "tables/mapping.csv"]
                shutil.rmtree(self.out)
                mine = self.put({f"out/{name}": f"my own {name}\n" for name in names})
                # Each refusal names files. Without those, the command does its work around the others.
                while True:
                    before = self.snapshot()
                    done = subprocess.run(
                        [PROGRAM, *words], cwd=self.dir, env=self.env, capture_output=True, text=True
                    )
                    self.assert_there(mine)
                    if done.returncode == 0:
                        break
                    self.assertEqual(done.returncode, 2, done.stderr)
                    self.assertTrue(self.snapshot() == before, "a refusal has changed files")
                    named = [name for name in mine if f"{name}:" in done.stderr]
                    self.assertTrue(named, done.stderr)
                    for name in named:
                        del mine[name]
                        (self.dir / name).unlink()

    def test_edited_and_added_files_stay_through_later_stages_and_other_cases(self):
        mine = self.put({"out/tables/mapping.csv": "label,tissue\n"})
        self.call(*RUN)
        script = next(self.out.glob("figures/*.gp")).relative_to(self.dir)
        table = next(self.out.glob("tables/*.csv")).relative_to(self.dir)
        mine |= self.put({table: "edited", script: "edited", "out/figures/mine.svg": "new"})
        self.assertIn(f"{table.stem}-2.csv", self.call("report", "out").stderr)
        self.assert_there(mine)
        self.call("estimate", "out", *sets("noise.draws=3"))
        self.assert_there(mine)
        self.assertEqual(len(list(self.out.glob(f"tables/{table.stem}-*.csv"))), 1)
        self.call("simulate", *RUN[1:], *sets("implant.depth_mm=42"))
        self.assertEqual(set(self.names_in("out/tables")), {"mapping.csv", table.name})
        self.assert_there(mine)

    def test_an_edited_page_stops_the_work_before_it_starts(self):
        self.call(*RUN)
        self.put({"out/report.html": "edited"})
        for words in RUN + sets("implant.depth_mm=42"), ["estimate", "out"], ["report", "out"]:
            self.assert_refused(words, "report.html: this was changed")

    def test_an_input_stays_even_if_endorange_wrote_it(self):
        for group in "class", "tp":
            self.call("fit", "links.csv", *FIT, "--group", group, "-o", "out")
        self.assertFalse([name for name in self.names_in("out") if "-2." in name or "superseded" in name])
        table = {"out/tables/scores.csv": (self.out / "tables/scores.csv").read_text()}
        self.call("fit", *table, "--column", "RMSE", "--resamples", "0", "-o", "out")
        self.assert_there(table)

    def test_a_folder_without_a_list_is_recognised(self):
        self.call(*RUN)
        (self.out / ".endorange-files").unlink()
        mine = self.put({"out/tables/mine.csv": "new"})
        edited = min(self.out.glob("tables/*.csv"))
        mine |= self.put({edited: edited.read_text() + "one more row\n"})
        self.call(*RUN, *sets("noise.draws=3"))
        self.assert_there(mine)
        self.assertEqual(
            [name for name in self.names_in("out") if "-2." in name], [f"tables/{edited.stem}-2.csv"]
        )

    def test_simulate_alone_leaves_the_ports_and_the_channel(self):
        self.put({"tiny.toml": HASTY_CASE})
        wire = sets("implant.antenna=elliptic_disc", "implant.gap_mm=2", "implant.depth_mm=[10, 12]")
        self.call("simulate", "tiny.toml", "-o", "out", "--shard", "0/2", *wire)
        self.call("simulate", "tiny.toml", "-o", "out", "--shard", "1/2", *wire)
        self.assertEqual(sorted(self.names_in("out/ports")), ["depth_10mm.s1p", "depth_12mm.s1p"])
        self.assertTrue((self.out / "channel.csv").exists())

    def test_a_run_that_is_not_damaged_is_not_set_aside(self):
        simulate = ["simulate", *RUN[1:]]
        self.call(*simulate)
        file = self.out / "runs/depth_40mm.h5"
        with h5py.File(file, "r+") as run:
            run.flush()
            locking = os.environ | {"HDF5_USE_FILE_LOCKING": "TRUE"}
            self.assertIn("cannot read", self.call(*simulate, status=1, env=locking).stderr)
            run.attrs["format_version"] = 99
        self.assert_refused(simulate, "format_version is 99")
        if os.getuid() != 0:
            file.chmod(0)
            self.assertIn("Permission denied", self.call(*simulate, status=1).stderr)
        self.assertTrue(file.exists())
        self.assertFalse((self.out / "superseded").exists())


if __name__ == "__main__":
    unittest.main()
