"""`submit`, with a stand-in for sbatch. tests/cluster/real_slurm.py uses the real one."""

import os
import re
import subprocess
import unittest
from unittest import mock

from program import ProgramTest, sets

# Every character that a shell or sbatch could take for something else.
ODD = "o ut'\"$(touch made)`touch made`;%j\n#SBATCH --x"


class Submit(ProgramTest):
    def setUp(self):
        super().setUp()
        (self.dir / "bin").mkdir()
        self.stand_in_for_sbatch("exit 1")
        path = mock.patch.dict(os.environ, PATH=f"{self.dir / 'bin'}:{os.environ['PATH']}")
        path.start()
        self.addCleanup(path.stop)

    def stand_in_for_sbatch(self, script):
        (self.dir / "bin/sbatch").write_text("#!/bin/sh\n" + script)
        (self.dir / "bin/sbatch").chmod(0o755)

    def run_job(self, script, task=0):
        env = os.environ | {"SLURM_ARRAY_TASK_ID": str(task)}
        done = subprocess.run(["bash", "-c", script], cwd=self.dir, env=env, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stderr)

    def test_printed_scripts_do_the_study_and_keep_text_as_text(self):
        words = ["tiny.toml", *sets("implant.depth_mm=[10, 14, 18]")]
        before = self.snapshot()
        jobs = self.json("submit", *words, "-o", ODD, "--jobs", "2", "--print", "--sbatch=--comment=a b")
        self.assertTrue(self.snapshot() == before, "files have changed")
        directives = jobs["simulate_script"].split("\n\n")[0].splitlines()
        for directive in "--array=0-1", f"--time={jobs['minutes']}", '"--comment=a b"':
            self.assertIn(f"#SBATCH {directive}", directives)
        self.assertNotIn("#SBATCH --x", directives)
        self.assertGreater(jobs["memory_mb"] * 1e6, self.json("check", *words)["memory_bytes"])
        for task in range(2):
            self.run_job(jobs["simulate_script"], task)
        self.run_job(jobs["report_script"])
        status = self.json("status", ODD)
        self.assertEqual((status["done"], status["report"]), (3, True))
        self.assertEqual(list(self.dir.rglob("made")), [])

    def test_the_report_waits_for_the_array_and_the_jobs_need_no_case_file(self):
        self.stand_in_for_sbatch('echo "$@" >>calls; echo "7$(wc -l <calls);cluster"')
        done = self.call("submit", "tiny.toml", "-o", "out")
        self.assertRegex(done.stdout, "(?s)job 71: an array of 4.*job 72")
        calls = (self.out / "jobs/calls").read_text().splitlines()
        self.assertEqual(calls, ["--parsable simulate.sh", "--parsable --dependency=afterok:71 report.sh"])
        (self.dir / "tiny.toml").unlink()
        self.run_job((self.out / "jobs/simulate.sh").read_text(), 2)
        self.assertEqual([path.name for path in self.out.glob("runs/*")], ["depth_18mm.h5"])

    def directives(self, *words, **variables):
        """Of the array and of the report."""
        with mock.patch.dict(os.environ, variables):
            jobs = self.json("submit", "tiny.toml", "-o", "out", "--print", *words)
        scripts = jobs["simulate_script"], jobs["report_script"]
        return [re.findall("^#SBATCH (.*)", script, re.MULTILINE) for script in scripts]

    def test_other_resources_leave_the_gpus_to_the_array_alone(self):
        def requests(*words, **variables):
            jobs = self.directives("--device", "emulated", *words, **variables)
            return [[option for option in job if re.search("gres|gpu", option)] for job in jobs]

        scratch = [["--gres=tmp:9G,gpu:1"], ["--gres=tmp:9G"]]
        self.assertEqual(requests("--sbatch=--gres=tmp:9G"), scratch)
        self.assertEqual(requests(SBATCH_GRES="tmp:9G"), scratch)
        self.assertEqual(
            requests("--sbatch=--gres=gpu:a100:2,tmp:9G"), [["--gres=gpu:a100:2,tmp:9G"], scratch[1]]
        )
        own = ["--gpus-per-node=2", "--mem-per-gpu=9G", "--gpu-bind=closest"]
        self.assertEqual(requests(*(f"--sbatch={option}" for option in own)), [own, []])

    def test_the_report_is_one_job_with_options_of_its_own(self):
        words = [
            "--sbatch=--array=1-3%2",
            "--sbatch=--nodes=2",
            "--sbatch=--qos=a",
            "--report-sbatch=--qos=b",
        ]
        array, report = self.directives(*words)
        self.assertEqual(array[-3:], ["--array=1-3%2", "--nodes=2", "--qos=a"])
        self.assertEqual(report[-2:], ["--qos=a", "--qos=b"])
        self.assertNotRegex(" ".join(report), "array|nodes")

    def test_the_user_s_array_makes_every_run(self):
        jobs = self.json("submit", "tiny.toml", "-o", "out", "--print", "--sbatch=--array=1-2%1")
        for task in 1, 2:
            self.run_job(jobs["simulate_script"], task)
        self.assertEqual(self.json("status", "out")["done"], 4)

    def test_memory_is_asked_for_in_one_way(self):
        for words, expected in ([], "--mem=3G"), (["--sbatch=--mem-per-cpu=1G"], "--mem-per-cpu=1G"):
            for job in self.directives(*words, SBATCH_MEM_PER_NODE="3G"):
                self.assertEqual([option for option in job if option.startswith("--mem")], [expected])

    def test_options_override_exported_variables_and_an_outer_job_is_forgotten(self):
        self.stand_in_for_sbatch('echo "$@" >>calls; env >variables; echo 7')
        kept = {"SBATCH_ACCOUNT": "old", "SLURM_CONF": "here", "SLURM_MPI_TYPE": "pmi2"}
        withheld = {
            "SLURM_JOB_ID": "3",
            "SLURM_MEM_PER_NODE": "9",
            "SBATCH_ARRAY_INX": "5",
            "SBATCH_GPUS": "1",
        }
        self.call(
            "submit", "tiny.toml", "-o", "out", "--sbatch=--account=lab", env=os.environ | kept | withheld
        )
        self.assertEqual((self.out / "jobs/calls").read_text().count("--account=lab"), 2)
        seen = set(re.findall(r"^\w+", (self.out / "jobs/variables").read_text(), re.MULTILINE))
        self.assertEqual(seen & {*kept, *withheld}, set(kept))

    @unittest.skipUnless("ENDORANGE_MPIEXEC" in os.environ, "built without MPI")
    def test_ranks_are_started_in_the_first_way_that_joins_them(self):
        script = self.json("submit", "tiny.toml", "-o", "out", "--print", "--ranks", "2")["simulate_script"]
        # Tasks that are not one world each print the version.
        launcher = """#!/bin/sh
            case "$*" in
                *$JOINING*--version) echo endorange 1 ;;
                *--version) echo endorange 1; echo endorange 1 ;;
                *) echo "${0##*/} $*" >launched ;;
            esac"""
        for name in "srun", "mpirun":
            (self.dir / "bin" / name).write_text(launcher)
            (self.dir / "bin" / name).chmod(0o755)
        ways = {
            "export": "srun (?!.*--mpi)",
            "pmix": "srun .*=pmix",
            "pmi2": "srun .*=pmi2",
            "nothing": "mpirun",
        }
        for joining, launch in ways.items():
            with mock.patch.dict(os.environ, JOINING=joining):
                self.run_job(script)
            self.assertRegex((self.dir / "launched").read_text(), f"^{launch}.* --ranks-share grid")

    def test_a_grid_too_large_for_this_machine_can_be_submitted(self):
        jobs = self.json("submit", "tiny.toml", "-o", "out", "--print", *sets("solver.cell_mm=0.015"))
        self.assertGreater(jobs["memory_mb"], 100_000)

    def test_refusals(self):
        submit = ["submit", "tiny.toml", "-o", "out"]
        self.assert_refused(["submit", "tiny.toml", "-o", "100%j"], "100%j.*patterns")
        self.assert_refused([*submit, "--sbatch=--account=a\ntouch made"], "--sbatch")
        self.assert_refused([*submit, "--report-sbatch=-p"], "--report-sbatch -p")
        for indices in "2-5", "0,3", "0-8:2":
            self.assert_refused([*submit, f"--sbatch=--array={indices}"], "would leave runs out")
        self.assert_refused([*submit, "--sbatch=--array=0-2", "--jobs", "2"], "asks for 3 jobs")
        self.assert_refused([*submit, *sets("noise.drawz=1")], "drawz")
        self.assert_refused(["status", "out"], "no study")
        self.stand_in_for_sbatch("echo no such partition >&2; exit 1")
        done = self.call(*submit, status=1)
        self.assertRegex(done.stderr, "(?s)no such partition.*sbatch did not accept")


if __name__ == "__main__":
    unittest.main()
