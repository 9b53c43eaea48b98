#!/usr/bin/python3
"""Times each solver to a right answer on slanted layers: within 5 % and 4° of the exact field, with set-up.

endorange and openEMS solve the scene, each on the coarsest grid that was found to pass. Meep and gprMax have
no graded grid and are not run on it. For them, a few steps are timed on a cube of flat tissue with as many
cells as the scene needs at least, with a mirror, and scaled. So their times are lower bounds.
"""

import argparse
import json
import math
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import peers

sys.path.append(str(peers.RUNNERS))
import slanted  # noqa: E402
import slanted_endorange  # noqa: E402
from workloads import PML_CELLS  # noqa: E402

OUR_KEYS = ("fineness=0.65", "margin_mm=30", "box_scale=0.25", "decay_db=20")  # A fineness of 0.6 fails.
OPENEMS_CELL = (0.65, 1, 0.385)  # 0.7 × 1 × 0.4 fails.
# Meep's cells are cubes, and Yee's scheme lags by 6° on 0.5 mm.
UNIFORM_CELLS = {"Meep": (0.5, 0.5, 0.5), "gprMax": OPENEMS_CELL}
TIMED_STEPS = 20


def verdict(errors: tuple[float, float]) -> str:
    passes = errors[0] <= slanted.MOST_AMPLITUDE_ERROR and errors[1] <= slanted.MOST_PHASE_ERROR_DEG
    return f"{100 * errors[0]:.1f} %, {errors[1]:.1f}°" + ("" if passes else ": outside the limits")


def time_ours(program: Path, threads: int) -> tuple[float, str]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        command = [program, "simulate", slanted_endorange.write_case(folder), "-o", folder / "out"]
        command += [f"--threads={threads}", *(f"--set=solver.{key}" for key in OUR_KEYS)]
        start_s = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True)
        seconds = time.perf_counter() - start_s
        return seconds, verdict(slanted_endorange.errors_of(next(folder.glob("out/runs/*.h5"))))


def time_openems(threads: int) -> tuple[float, str]:
    command = [sys.executable, "-B", peers.RUNNERS / "slanted_openems.py", f"--threads={threads}"]
    line = json.loads(subprocess.check_output([*command, "--cell", *map(str, OPENEMS_CELL)]))
    return line["seconds"], verdict(line["errors"])


def time_uniform(peer: str, threads: int) -> tuple[float, str]:
    cell = UNIFORM_CELLS[peer]
    cells = math.prod((slanted.HIGH - slanted.LOW) / cell + [2 * PML_CELLS, PML_CELLS, 2 * PML_CELLS])
    line = peers.timing(peers.COMMANDS[peer], "tissue-flat", round(cells ** (1 / 3)), TIMED_STEPS, threads)
    if line is None:
        return math.nan, "failed"
    steps = slanted.steps_on(cell)
    seconds = line["setup_s"] + cells * steps / (1e6 * line["mcells_per_s"])
    return seconds, f"a lower bound, from {TIMED_STEPS} of {steps} steps"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=lambda name: Path(name).resolve())
    parser.add_argument("--threads", type=int, default=2)
    options = parser.parse_args()
    results = {"endorange": time_ours(options.program, options.threads)}
    for peer in filter(peers.is_installed, peers.COMMANDS):
        results[peer] = (
            time_uniform(peer, options.threads) if peer in UNIFORM_CELLS else time_openems(options.threads)
        )
    print("| solver | seconds | over endorange's | errors |\n|---|---|---|---|")
    for solver, (seconds, errors) in results.items():
        print(f"| {solver} | {seconds:.1f} | {seconds / results['endorange'][0]:.1f} | {errors} |")


if __name__ == "__main__":
    main()
