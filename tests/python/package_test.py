"""The Python package, against the command and against the files that h5py and csv read."""

import contextlib
import csv
import io
import multiprocessing
import os
import pickle
import re
import shutil
import signal
import subprocess
import sys
import threading
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import h5py
import numpy as np
from manual import blocks
from program import HASTY_CASE, SOURCE_DIR, ProgramTest, sets

import endorange

EXACT = endorange.Case(
    body={"kind": "layers", "layers": [{"tissue": "fat", "thickness_mm": 8}, {"tissue": "muscle"}]},
    implant={"antenna": "point_dipole", "depth_mm": [40, 45, 50]},
    receivers={"height_mm": [5, 10]},
    solver={"engine": "layered"},
    ranging={"estimators": ["clean"], "curves": False},
    noise={"draws": 3},
    report={"resamples": 0, "depth_resamples": 0},
)
VALUES = np.random.default_rng(1).gumbel(size=40)


def fit_on_two_threads():
    return endorange.fit(VALUES, resamples=19, threads=2)


class PackageTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.enterContext(contextlib.chdir(self.dir))
        self.stderr = self.enterContext(contextlib.redirect_stderr(io.StringIO()))


class Cases(PackageTest):
    def test_values_of_python_and_numpy_arrive_unchanged(self):
        odd = 'a "b"\\ é\n.nii'
        case = endorange.Case(
            {"solver.symmetry": np.False_, "ranging.seed": 2**62 + 1},
            body={"kind": "voxels", "file": Path(odd), "mapping": {1: "fat"}},
            implant={"depth_mm": np.array([40.5, 45]), "tilt_deg": np.float32(0.5)},
            receivers={"height_mm": range(1, 3), "offsets_mm": ((0, 0), (1e-3, -2))},
        )
        keys = case.to_dict()
        self.assertEqual(keys["body"]["file"], str(Path(odd).absolute()))
        self.assertEqual(keys["body"]["mapping"], {"1": "fat"})
        self.assertEqual((keys["implant"]["depth_mm"], keys["implant"]["tilt_deg"]), ([40.5, 45], 0.5))
        self.assertEqual(keys["receivers"]["offsets_mm"], [[0, 0], [1e-3, -2]])
        self.assertEqual((keys["solver"]["symmetry"], keys["ranging"]["seed"]), (False, 2**62 + 1))
        self.assertEqual(endorange.Case(keys).text, case.text)

    def test_saving_replaces_only_a_saved_case(self):
        tiny = endorange.Case.load("tiny.toml")
        tiny.save("saved.toml")
        EXACT.save("saved.toml")
        self.assertEqual(Path("saved.toml").read_text(), EXACT.text)
        before = self.snapshot()
        self.assertRaisesRegex(endorange.InputError, "would be lost", EXACT.save, "tiny.toml")
        self.assertTrue(self.snapshot() == before)

    def test_a_run_that_h5py_holds_open_is_reused(self):
        study = endorange.simulate(EXACT, "out")
        with study.runs[0].open() as file:
            inode = os.stat(file.filename).st_ino
            endorange.simulate(EXACT, "out")
            self.assertEqual(study.runs[0].file.stat().st_ino, inode)
        self.assertFalse(Path("out/superseded").exists())

    def test_an_update_keeps_the_rest_and_leaves_the_original(self):
        tiny = endorange.Case.load("tiny.toml")
        finer = tiny.updated({"body.layers[0].tissue": "muscle"}, solver={"cell_mm": 1})
        self.assertEqual(tiny.to_dict()["solver"] | {"cell_mm": 1}, finer.to_dict()["solver"])
        self.assertEqual(tiny.to_dict()["solver"]["cell_mm"], 2)
        finer.save("finer.toml")
        self.assertEqual(
            endorange.Case.load("finer.toml").to_dict()["body"]["layers"], [{"tissue": "muscle"}]
        )

    def test_a_case_outlives_its_file_and_the_working_folder(self):
        tiny = endorange.Case.load("tiny.toml")
        runs = endorange.check(tiny)["runs"]
        tiny.updated(implant={"depth_mm": range(5, 7 + runs)}).save("tiny.toml")
        self.assertEqual(endorange.check(tiny)["runs"], runs)
        self.assertEqual(tiny.updated().text, tiny.text)
        saved = endorange.Case.load("tiny.toml")
        with contextlib.chdir(self.dir.parent):
            self.assertEqual(endorange.check(saved)["runs"], runs + 2)

    def test_bad_input_has_the_commands_message(self):
        changes = {"solver.cel_mm": 1, "receivers.height_mm": -1}
        bad = sets(*(f"{key}={value}" for key, value in changes.items()))
        for words, call in [
            (["check", "tiny.toml", *bad], lambda: endorange.Case.load("tiny.toml", changes)),
            (["run", "absent.toml", "-o", "out"], lambda: endorange.run("absent.toml", "out")),
            (["fit", "tiny.toml", "--column", "x"], lambda: endorange.fit_table("tiny.toml", "x")),
            (["predict", "tiny.toml", "run.h5"], lambda: endorange.predict("tiny.toml", "run.h5")),
        ]:
            with self.assertRaises(ValueError) as caught:
                call()
            self.assertEqual(f"{caught.exception}\n", self.call(*words, status=2).stderr)
            error = pickle.loads(pickle.dumps(caught.exception))
            self.assertIsInstance(error, endorange.InputError)
            self.assertIn(error.faults[-1].remedy, str(error))

    def test_bad_arguments(self):
        for pattern, call in [
            ("pulse.center_ghz: None", lambda: EXACT.updated(pulse={"center_ghz": None})),
            ("threads: 0", lambda: endorange.check(EXACT, threads=0)),
            ("seed: -1", lambda: endorange.fit(VALUES, seed=-1)),
            (r"values\[1\]: nan", lambda: endorange.fit(np.ma.array(VALUES, mask=np.arange(40) == 1))),
            (r"shape is \(4, 10\)", lambda: endorange.fit(VALUES.reshape(4, 10))),
            ("complex", lambda: endorange.fit(VALUES * 1j)),
            ("2 of these, for 40", lambda: endorange.fit(VALUES, groups=["a", "b"])),
            ("no such estimator", lambda: endorange.train(EXACT, "m", estimator="gpu")),
            ("list is empty", lambda: endorange.predict("m", [])),
            ("absent", lambda: endorange.Study("absent")),
        ]:
            with self.subTest(pattern), self.assertRaisesRegex(endorange.InputError, pattern):
                call()
        with self.assertRaisesRegex(TypeError, "'thread'"):
            endorange.check(EXACT, thread=1)


class Results(PackageTest):
    def test_a_study_is_the_commands(self):
        study = endorange.run(EXACT, "out")
        self.assertIn("the report is out/report.html", self.stderr.getvalue())
        EXACT.save("exact.toml")
        self.assertEqual(study.summary, self.json("run", "exact.toml", "-o", "other"))
        rows = list(csv.DictReader(Path("other/errors.csv").read_text().splitlines()))
        self.assertEqual(list(study.errors), list(rows[0]))
        for name, kind in ("error_mm", float), ("depth_mm", float), ("receiver", int), ("run", str):
            self.assertEqual(study.errors[name].tolist(), [kind(row[name]) for row in rows])
            self.assertIs(type(study.errors[name].tolist()[0]), kind)
        self.assertEqual(study.channel["receiver"].tolist(), [0, 1] * 3)
        for file in self.out.glob("tables/*.csv"):
            header, *rows = csv.reader(file.read_text().splitlines())
            table = study.table(file.stem)
            self.assertEqual(
                [(name, len(table[name])) for name in table], [(name, len(rows)) for name in header]
            )

        self.assertEqual(endorange.train(study, "m"), self.json("train", "out", "-o", "m"))
        answer = endorange.predict("m", study.runs[1])
        self.assertEqual(answer, self.json("predict", "m", "out/runs/depth_45mm.h5"))
        self.assertAlmostEqual(answer["depth_mm"], 45, delta=1)
        self.assertEqual(study.status(), self.json("status", "out"))
        self.assertEqual(endorange.phantom(EXACT), self.json("phantom", "exact.toml"))
        self.assertEqual(endorange.check(EXACT)["runs"], 3)
        self.assertEqual(endorange.tissue("fat", to_ghz=6), self.json("tissue", "fat", "--to-ghz", "6"))

    def test_a_study_never_gives_the_results_that_replaced_it(self):
        before = endorange.run(EXACT, "out")
        summary = endorange.Study("out").summary
        after = endorange.estimate(before, {"noise.jitter_ps": 200})
        self.assertEqual(before.summary, summary)
        self.assertNotEqual(after.summary, summary)
        self.assertEqual(before.runs[0].depth_m, after.runs[0].depth_m)
        with self.assertRaisesRegex(endorange.InputError, "replaced"):
            len(before.errors)
        endorange.simulate(EXACT.updated({"body.layers[0].thickness_mm": 4}), "out")
        with self.assertRaisesRegex(endorange.InputError, "replaced"):
            before.runs[0]

    def test_a_runs_arrays_are_its_files(self):
        Path("hasty.toml").write_text(HASTY_CASE)
        port = {"antenna": "elliptic_disc", "gap_mm": 2, "depth_mm": 10}
        study = endorange.simulate(endorange.Case.load("hasty.toml", implant=port), "out")
        for run in study.runs[0], endorange.read_run("out/runs/depth_10mm.h5"):
            with h5py.File(run.file) as file:
                for dataset, array in {
                    "time_s": run.time_s,
                    "source/waveform": run.source,
                    "ports/voltage": run.port_voltage_v,
                    "ports/current": run.port_current_a,
                    "receivers/position_m": run.position_m,
                    "receivers/height_m": run.height_m,
                    "receivers/E": run.e_v_per_m,
                    "receivers/H": run.h_a_per_m,
                    "receivers/poynting": run.poynting_w_per_m2,
                }.items():
                    np.testing.assert_array_equal(array, file[dataset][()], strict=True)
        with self.assertRaisesRegex(endorange.InputError, "no errors.csv yet"):
            len(study.errors)

    def test_s_parameters_fields_and_sar(self):
        Path("hasty.toml").write_text(HASTY_CASE)
        case = endorange.Case.load(
            "hasty.toml",
            implant={"antenna": "elliptic_disc", "gap_mm": 2, "depth_mm": 10},
            receiving_antenna={"height_mm": 4, "gap_mm": 2, "radius_mm": 0.4, "length_mm": 16},
            exposure={"frequency_ghz": 3},
            fields={"monitors": [{"name": "cut", "plane": "xz", "frequency_ghz": [2.5, 3.5]}]},
        )
        study = endorange.run(case, "out")
        run = study.runs[0]
        sweep = run.scattering()
        touchstone = np.loadtxt(min(self.out.glob("ports/*.s2p")), comments=["!", "#"])
        pairs = touchstone[:, 1::2] + 1j * touchstone[:, 2::2]  # S11, S21, S12, S22, to at least six digits.
        np.testing.assert_allclose(sweep.s.transpose(0, 2, 1).reshape(-1, 4), pairs, rtol=1e-5)
        np.testing.assert_allclose(
            sweep.frequency_hz / sweep.frequency_hz[0], touchstone[:, 0] / touchstone[0, 0]
        )

        cut = run.fields("cut", 1)
        with run.open() as file:
            np.testing.assert_array_equal(cut["E"].imag, file["fields/cut/3.5GHz/E_imag"])
        self.assertEqual(cut["H"].shape, (len(cut["z_m"]) - 1, 1, len(cut["x_m"]) - 1, 3))
        self.assertLessEqual({"air", "fat"}, set(cut["tissue_names"][cut["tissue"]].flat))
        peak = study.summary["exposure"][0]["local"]["w_per_kg"]
        self.assertAlmostEqual(run.fields("exposure", "3GHz")["sar"].max() / peak, 1, places=5)
        with self.assertRaisesRegex(endorange.InputError, "one of .*2.5GHz"):
            run.fields("cut", "3GHz")
        with self.assertRaisesRegex(endorange.InputError, "no port"):
            endorange.simulate(EXACT, "exact").runs[0].scattering()

    def test_runs_of_groups_and_populations_follow_their_table(self):
        swept = EXACT.updated(pulse={"center_ghz": [3, 4]}, implant={"tilt_deg": [0, 20]})
        drawn = EXACT.updated(population={"count": 5}, implant={"depth_mm": {"from": 40, "to": 60}})
        for name, case, count in ("swept", swept, 12), ("drawn", drawn, 5):
            runs = endorange.simulate(case, name).runs
            self.assertEqual(len(runs), count)
            np.testing.assert_allclose([1e3 * run.depth_m for run in runs], runs.table["depth_mm"])
            self.assertEqual([run.name for run in runs[-2:]], runs.table["run"][-2:].tolist())
            self.assertEqual(runs[0].file is None, name == "drawn")

    def test_arrays_are_fitted_as_a_table_is(self):
        groups = np.arange(40) % 2
        np.savetxt("x.csv", np.column_stack([VALUES, groups]), "%.17g", ",", header="x,groups", comments="")
        options = {"absolute": True, "families": ["gev", "gamma"], "resamples": 19, "seed": 3}
        words = ["--absolute", "--family", "gev,gamma", "--resamples", "19", "--seed", "3"]
        expected = self.json("fit", "x.csv", "--column", "x", "--group", "groups", *words)
        self.assertEqual(endorange.fit(VALUES, groups=groups, **options), expected)
        self.assertEqual(endorange.fit_table("x.csv", "x", group="groups", **options), expected)

    def test_columns_are_classified_as_a_table_is(self):
        nlos = np.arange(40) % 2
        columns = {"tp": VALUES[::-1], "fpp": VALUES - 3 * nlos, "nlos": nlos}
        np.savetxt(
            "l.csv", np.column_stack([*columns.values()]), "%.17g", ",", header="tp,fpp,nlos", comments=""
        )
        options = {"label": "nlos", "nlos": 1, "features": ["tp", "fpp"], "model": "knn", "neighbours": 3}
        words = ["l.csv", "--label", "nlos", "--nlos", "1", "--features", "tp,fpp", "--model", "knn"]
        expected = self.json("classify", "evaluate", *words, "--neighbours", "3", "--folds", "4")
        for links in columns, "l.csv", [Path("l.csv")]:
            scores = endorange.classify.evaluate(links, folds=4, **options)
            self.assertEqual((scores["confusion"], scores["roc"]), (expected["confusion"], expected["roc"]))
        endorange.classify.train(columns, "m.json", **options)
        predictions = endorange.classify.predict("m.json", "l.csv")
        self.assertEqual(predictions, self.json("classify", "predict", "m.json", "l.csv"))
        self.assertEqual(predictions, endorange.classify.predict("m.json", columns))
        scores = endorange.classify.scores("m.json", np.array([columns["tp"], columns["fpp"]]).T)
        self.assertEqual(scores.tolist(), [row["score"] for row in predictions["predictions"]])
        with self.assertRaisesRegex(endorange.InputError, "give tp, fpp"):
            endorange.classify.scores("m.json", [[1, 2, 3]])


class Control(PackageTest):
    def test_ctrl_c_saves_a_simulation_and_the_same_call_goes_on(self):
        case = endorange.Case.load("tiny.toml", {"implant.depth_mm": 10, "solver.margin_mm": 50})
        case = case.updated(solver={"cell_mm": 1, "symmetry": False, "graded": False})  # Many reports long.

        def press(progress):
            self.assertIs(threading.current_thread(), threading.main_thread())
            if progress.fraction > 0:
                os.kill(os.getpid(), signal.SIGINT)

        with self.assertRaises(KeyboardInterrupt):
            endorange.simulate(case, "out", progress=press)
        self.assertEqual(endorange.Study("out").status()["failed"], 0)
        with self.assertLogs("endorange", "INFO") as logs:
            resumed = endorange.simulate(case, "out", progress=False).runs[0]
        self.assertRegex(logs.output[0], "step [1-9]")
        self.assertEqual(self.stderr.getvalue(), "")
        whole = endorange.simulate(case, "whole").runs[0]
        np.testing.assert_array_equal(resumed.e_v_per_m, whole.e_v_per_m)

    def test_a_device_is_chosen_and_each_of_its_threads_stops(self):
        with self.assertRaisesRegex(endorange.InputError, "cuda"):
            endorange.simulate("tiny.toml", "out", device="abacus")
        slow = endorange.Case.load("tiny.toml", {"solver.margin_mm": 30})
        with self.assertRaises(ZeroDivisionError):
            endorange.simulate(slow, "out", device="emulated", progress=lambda progress: 1 / 0)
        self.assertEqual(endorange.Study("out").status()["waiting"], 4)

    def test_ctrl_c_stops_work_that_reports_no_progress(self):
        """Each would take many minutes. The timer's thread runs only if the GIL is free."""
        links = {"tp": np.tile(VALUES, 50), "fpp": np.repeat(VALUES, 50), "nlos": np.arange(2000) % 2}
        options = {"label": "nlos", "nlos": 1, "features": ["tp", "fpp"], "epochs": 10**6}
        for call in [
            lambda: endorange.fit(np.abs(VALUES), resamples=10**6, threads=2),
            lambda: endorange.classify.train(links, "m.json", **options),
        ]:
            with self.assertRaises(KeyboardInterrupt):
                threading.Timer(0.1, os.kill, [os.getpid(), signal.SIGINT]).start()
                call()
        self.assertFalse(Path("m.json").exists())

    def test_threads_share_a_folder_and_leave_the_signals_as_they_were(self):
        received = []
        self.addCleanup(
            signal.signal, signal.SIGUSR1, signal.signal(signal.SIGUSR1, lambda *_: received.append(1))
        )
        with ThreadPoolExecutor(3) as pool:
            studies = list(pool.map(lambda folder: endorange.simulate(EXACT, folder), ["a", "a", "b"]))
        self.assertEqual([study.status()["done"] for study in studies], [3, 3, 3])
        signal.raise_signal(signal.SIGUSR1)
        self.assertEqual(received, [1])

    def test_a_forked_process_can_use_threads_too(self):
        expected = fit_on_two_threads()
        with multiprocessing.get_context("fork").Pool(1) as pool:
            self.assertEqual(pool.apply_async(fit_on_two_threads).get(60), expected)


class Distribution(PackageTest):
    def python(self, *words, **options):
        return subprocess.run([sys.executable, "-B", *words], capture_output=True, text=True, **options)

    def test_the_wheels_command(self):
        self.assertEqual(
            self.python("-m", "_endorange_program", "--version").stdout,
            f"endorange {endorange.__version__}\n",
        )
        self.assertEqual(self.python("-m", "_endorange_program", "check", "absent.toml").returncode, 2)

    def test_a_missing_library_is_explained(self):
        built = Path(endorange.__file__).parent
        shutil.copytree(built, "endorange")
        shutil.copy(built.parent / "_endorange_program.py", ".")
        for binary in [*Path("endorange").glob("_core*.so"), Path("endorange/bin/endorange")]:
            binary.write_bytes(binary.read_bytes().replace(b"libnlopt.so", b"libabsnt.so"))
        for words in ["-c", "import endorange"], ["-m", "_endorange_program", "--version"]:
            self.assertRegex(
                self.python(*words).stderr, r"lacks: libabsnt.so.*\n.*apt-get install .*libnlopt-dev"
            )

    def test_the_stub_names_what_the_extension_has(self):
        stub = (SOURCE_DIR / "python/endorange/_core.pyi").read_text()
        names = {name for name in dir(endorange._core) if not name.startswith("_")}
        self.assertEqual(set(re.findall(r"^(?:def )?(\w+)[(:]", stub, re.MULTILINE)), names)

    def test_the_example(self):
        done = self.python(SOURCE_DIR / "python/examples/unseen_body.py", "out")
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertNotIn("no answer", done.stdout)
        # Always answering 50 mm would be 10 mm off.
        self.assertLess(float(re.search(r"largest error is (\S+) mm", done.stdout)[1]), 2)

    def test_the_manuals_page(self):
        Path("cases").symlink_to(SOURCE_DIR / "cases")
        code = blocks(SOURCE_DIR / "docs/python.md", "python")
        with contextlib.redirect_stdout(io.StringIO()) as stdout:
            exec("\n".join(code), {})
        self.assertIn("[ True]", stdout.getvalue())


if __name__ == "__main__":
    unittest.main()
