"""What the program makes of the way in which a launcher has started it."""

import os
import re
import unittest
from unittest import mock

from mpi_launch import run_ranks
from program import PROGRAM, ProgramTest, sets

# As srun sets them when it offers no MPI interface.
FIRST_OF_TWO_TASKS = {"SLURM_STEP_NUM_TASKS": "2", "SLURM_PROCID": "0", "SLURM_GTIDS": "0,1"}
SIMULATE = ["simulate", "tiny.toml", "-o", "out", *sets("implant.depth_mm=10")]


class SeparateTasks(ProgramTest):
    def test_they_cannot_divide_a_grid(self):
        with mock.patch.dict(os.environ, FIRST_OF_TWO_TASKS):
            self.assert_refused(
                [*SIMULATE, "--ranks-share", "grid"], "2 tasks are not one MPI world", "--mpi=pmix|_MPI=ON"
            )

    def test_the_first_says_that_they_only_share_out_runs(self):
        done = self.call(*SIMULATE, env=os.environ | FIRST_OF_TWO_TASKS)
        self.assertIn("divide no grid", done.stderr)
        self.assertNotIn("MPI", self.call(*SIMULATE).stderr)

    def test_they_divide_the_memory(self):
        def available_gb(variables):
            done = self.call("bench", "--size", "9000", status=2, env=os.environ | variables)
            return float(re.search(r"([\d.]+) GB is available", done.stderr)[1])

        self.assertAlmostEqual(available_gb(FIRST_OF_TWO_TASKS), available_gb({}) / 2, delta=0.1)


@unittest.skipUnless("ENDORANGE_MPIEXEC" in os.environ, "built without MPI")
@unittest.skipIf(len(os.sched_getaffinity(0)) < 2, "there is one CPU")
class Binding(unittest.TestCase):
    def messages(self, binding, *words):
        with mock.patch.dict(os.environ):
            del os.environ["OMP_NUM_THREADS"]
            done = run_ranks(1, PROGRAM, ["tissue", "fat", *words], ["--bind-to", binding])
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stderr

    def test_idle_cores_are_noticed(self):
        self.assertRegex(self.messages("hwthread"), "bound each rank to 1 of .* --bind-to none")
        self.assertNotIn("bound", self.messages("hwthread", "--threads", "1"))
        self.assertNotIn("bound", self.messages("none"))


if __name__ == "__main__":
    unittest.main()
