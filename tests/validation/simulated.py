"""Runs a case through the endorange command, and gives its traces as spectra."""

import json
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np

REPOSITORY = Path(__file__).resolve().parents[2]
# For the checks that import this: the exact fields, and the place of the data.
sys.path += [str(REPOSITORY / "tests" / folder) for folder in ("oracles", "common")]


@dataclass
class Run:
    datasets: dict[str, np.ndarray]
    attributes: dict[str, object]
    groups: dict[str, dict]  # The attributes of each.

    def spectrum(self, name: str, frequencies_hz: np.ndarray) -> np.ndarray:
        """The dataset with frequency in place of time, as phasors of exp(+jwt)."""
        values = self.datasets[name]
        time_axis = 1 if name.startswith(("receivers/", "ports/")) else 0
        kernel = np.exp(-2j * np.pi * np.outer(self.datasets["time_s"], frequencies_hz))
        return np.moveaxis(np.tensordot(values, kernel, (time_axis, 0)), -1, time_axis)


def simulate(program: str, case: str) -> Run:
    """The one run of `case`, which is the text of a case file."""
    return study(program, case, "simulate")[0]


def study(program: str, case: str, command: str = "run") -> tuple[Run, dict]:
    """With what the command prints as JSON."""
    with tempfile.TemporaryDirectory() as folder:
        case_file, output = Path(folder, "case.toml"), Path(folder, "output")
        case_file.write_text(case)
        done = subprocess.run(
            [program, command, case_file, "-o", output, "--json"], capture_output=True, text=True
        )
        if done.returncode != 0:
            raise RuntimeError(done.stderr)
        (run_file,) = output.glob("runs/*.h5")
        with h5py.File(run_file) as run:
            names: list[str] = []
            run.visit(names.append)
            datasets = {name: run[name][()] for name in names if isinstance(run[name], h5py.Dataset)}
            groups = {name: dict(run[name].attrs) for name in names if name not in datasets}
            return Run(datasets, dict(run.attrs), groups), json.loads(done.stdout)
