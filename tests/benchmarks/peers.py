"""Finds, installs and runs the solvers that endorange is timed against."""

import json
import os
import pwd
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]
RUNNERS = REPOSITORY / "tests/peers"
# run_gprmax.py times the steps from inside gprMax, so it is tied to a release.
GPRMAX_RELEASE = "gprMax==4.0.2"
GPRMAX_PYTHON = REPOSITORY / "build/gprmax/bin/python"
COMMANDS = {
    "openEMS": [sys.executable, "-B", RUNNERS / "run_openems.py"],
    "Meep": [sys.executable, "-B", RUNNERS / "run_meep.py"],
    "gprMax": [GPRMAX_PYTHON, "-B", RUNNERS / "run_gprmax.py"],
}


def python_runs(python: str | Path, code: str) -> bool:
    return Path(python).exists() and subprocess.run([python, "-c", code], capture_output=True).returncode == 0


def is_installed(peer: str) -> bool:
    if peer == "openEMS":
        return shutil.which("openEMS") is not None
    if peer == "Meep":  # A serial build would run on one core, and flatter us.
        return python_runs(sys.executable, "import meep; assert meep.with_mpi()")
    return python_runs(GPRMAX_PYTHON, "import importlib.metadata as m; m.version('gprMax')")


def install(peers: list[str]) -> None:
    """A failure prints its own message, and leaves that peer missing."""
    subprocess.run([REPOSITORY / "scripts/install-packages", "peers"], stdout=sys.stderr)
    if "gprMax" in peers and subprocess.call([sys.executable, "-m", "venv", GPRMAX_PYTHON.parents[1]]) == 0:
        subprocess.run([GPRMAX_PYTHON, "-m", "pip", "install", "--quiet", GPRMAX_RELEASE], stdout=sys.stderr)


def run_in_scratch_folder(arguments: list, uses_mpirun: bool) -> subprocess.CompletedProcess:
    """mpirun refuses to run as root, so root hands such a job to the user `nobody`."""
    with tempfile.TemporaryDirectory() as folder:
        identity, environment = {}, dict(os.environ)
        if uses_mpirun and os.geteuid() == 0:
            nobody = pwd.getpwnam("nobody")
            os.chown(folder, nobody.pw_uid, nobody.pw_gid)
            identity = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            environment |= {"HOME": folder, "TMPDIR": folder}
        return subprocess.run(
            arguments, capture_output=True, text=True, cwd=folder, env=environment, **identity
        )


def timing(command: list, workload: str, size: int, steps: int, threads: int) -> dict | None:
    """The JSON line of a runner or of `endorange bench`, which is also logged. None if it fails."""
    options = {"--workload": workload, "--size": size, "--steps": steps, "--threads": threads}
    arguments = [*command, *(str(word) for option in options.items() for word in option)]
    done = run_in_scratch_folder(arguments, uses_mpirun=command == COMMANDS["Meep"])
    lines = [line for line in done.stdout.splitlines() if line.startswith("{")]
    if done.returncode != 0 or not lines:
        print("failed:", *arguments, f"\n{done.stdout}{done.stderr}", file=sys.stderr)
        return None
    print(lines[-1], file=sys.stderr)
    return json.loads(lines[-1])
