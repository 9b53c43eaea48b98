"""Starts programs under mpirun, on this machine only. As a command: mpi_launch.py RANKS PROGRAM WORD..."""

import os
import pwd
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

# Open MPI's settings for more ranks than cores, and for keeping off the network.
ON_THIS_MACHINE = {
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",  # Open MPI 5's name.
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_oob_tcp_if_include": "lo",
}


def start_ranks(ranks: int, program: str | Path, words: list, folder: Path, options=()) -> subprocess.Popen:
    """Runs a copy in the scratch `folder`. mpirun refuses root, so root hands both to the user `nobody`."""
    identity, environment = {}, os.environ | ON_THIS_MACHINE
    copy = folder / Path(program).name
    if not copy.exists():
        shutil.copy(program, copy)
    if os.geteuid() == 0:
        nobody = pwd.getpwnam("nobody")
        for path in [folder, *folder.rglob("*")]:
            os.chown(path, nobody.pw_uid, nobody.pw_gid, follow_symlinks=False)
        identity = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        environment |= {"HOME": str(folder), "TMPDIR": str(folder)}
    mpirun = os.environ.get("ENDORANGE_MPIEXEC", "mpirun")
    arguments = [str(word) for word in (mpirun, *options, "-n", ranks, copy, *words)]
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(arguments, cwd=folder, env=environment, text=True, **pipes, **identity)


def run_ranks(ranks: int, program: str | Path, words: list, options=()) -> subprocess.CompletedProcess:
    with (
        tempfile.TemporaryDirectory() as folder,
        start_ranks(ranks, program, words, Path(folder), options) as job,
    ):
        output = job.communicate()
        return subprocess.CompletedProcess(job.args, job.returncode, *output)


if __name__ == "__main__":
    done = run_ranks(int(sys.argv[1]), sys.argv[2], sys.argv[3:])
    print(done.stdout + done.stderr)
    sys.exit(done.returncode)
