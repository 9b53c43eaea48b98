#!/usr/bin/python3
"""Times a GEV test of 80 values against scipy.stats.goodness_of_fit, and the fits to a million values."""

import argparse
import resource
import statistics
import subprocess
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
from scipy import stats


def fit_cpu_s(program: str, values: np.ndarray, *options: str) -> float:
    """Of the whole command on one thread, with its start and the reading of the table."""
    with tempfile.TemporaryDirectory() as scratch:
        table = Path(scratch) / "values.csv"
        np.savetxt(table, values, header="x", comments="")
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        command = [program, "fit", table, "--column", "x", "--threads", "1", *options]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the endorange command")
    program = parser.parse_args().program
    warnings.simplefilter("ignore")
    gev = stats.genextreme(-0.1, loc=3, scale=1)

    sample = gev.rvs(80, random_state=1)
    ours_s = statistics.median(fit_cpu_s(program, sample, "--family", "gev") for _ in range(5))
    start_s = time.process_time()
    stats.goodness_of_fit(stats.genextreme, sample, statistic="ad", n_mc_samples=999, random_state=1)
    scipy_s = time.process_time() - start_s
    print(f"80 values, 999 resamples: {ours_s:.3f} s, SciPy {scipy_s:.1f} s, ratio {scipy_s / ours_s:.0f}")

    million = gev.rvs(1_000_000, random_state=2)
    print(f"a million values, GEV: {fit_cpu_s(program, million, '--family', 'gev'):.1f} s")
    print(f"a million values, nine families: {fit_cpu_s(program, million):.1f} s")


if __name__ == "__main__":
    main()
