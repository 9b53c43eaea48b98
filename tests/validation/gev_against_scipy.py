#!/usr/bin/python3
"""Fits GEV samples of 80 with endorange and with SciPy, and measures the size and power of the test."""

import argparse
import json
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
from scipy import signal, stats

SIZE = 80


def gev_fits(program: str, samples: list[np.ndarray], resamples: int) -> list[dict]:
    fits = []
    with tempfile.TemporaryDirectory() as scratch:
        table = Path(scratch) / "samples.csv"
        for first in range(0, len(samples), 200):
            rows = [
                f"{i},{x:.17e}\n" for i, sample in enumerate(samples[first : first + 200]) for x in sample
            ]
            table.write_text("sample,x\n" + "".join(rows))
            options = ["--column", "x", "--group", "sample", "--family", "gev", "--resamples", str(resamples)]
            done = subprocess.run(
                [program, "fit", table, *options, "--seed", str(first), "--json"],
                check=True,
                stdout=subprocess.PIPE,
            )
            fits += [group["fits"][0] for group in json.loads(done.stdout)["groups"]]
    return fits


def rejected_percent(fits: list[dict]) -> float:
    return 100 * sum(fit["p_value"] is not None and fit["p_value"] <= 0.05 for fit in fits) / len(fits)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the endorange command")
    parser.add_argument("--samples", type=int, default=2000)
    parser.add_argument("--resamples", type=int, default=99)
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    random = np.random.default_rng(1)

    truths = []
    for _ in range(options.samples):
        scale = 10 ** random.uniform(-12, 6)
        truths.append((-random.uniform(-0.6, 1), scale * random.uniform(-1e4, 1e4), scale))
    samples = [stats.genextreme.rvs(*truth, size=SIZE, random_state=random) for truth in truths]
    fits = gev_fits(options.program, samples, options.resamples)
    below_truth = below_scipy = 0
    for truth, sample, fit in zip(truths, samples, fits, strict=True):
        own = fit["parameters"]
        # SciPy scores all three. The allowance is for rounding at 10,000 scales from zero.
        ours = stats.genextreme.nnlf((-own["shape"], own["location"], own["scale"]), sample) - 1e-6
        theirs = stats.genextreme.fit(sample, truth[0], loc=truth[1], scale=truth[2])
        below_truth += ours > stats.genextreme.nnlf(truth, sample)
        below_scipy += theirs[0] < 1 and ours > stats.genextreme.nnlf(theirs, sample)
    size = rejected_percent(fits)

    others = options.samples // 2
    half_normal = list(np.abs(random.normal(size=(others, SIZE))))
    power = rejected_percent(gev_fits(options.program, half_normal, options.resamples))
    chains = signal.lfilter([0.19**0.5], [1, -0.9], random.normal(size=(others, 3 * SIZE)))[:, -SIZE:]
    correlated = gev_fits(
        options.program, list(stats.genextreme.ppf(stats.norm.cdf(chains), -0.2)), options.resamples
    )

    print(
        f"of {options.samples} fits, less likely than the truth: {below_truth}; than SciPy's: {below_scipy}"
    )
    print(f"rejected: {size:.1f} % of them, and {power:.1f} % of {others} half-normal samples")
    untested = sum(fit["p_value"] is None for fit in correlated)
    print(f"{others} correlated samples: {untested} untested, {rejected_percent(correlated):.1f} % rejected")
    passed = not below_truth and not below_scipy and abs(size - 5) <= 1.5 and power >= 40
    sys.exit(0 if passed and rejected_percent(correlated) <= 8 else 1)


if __name__ == "__main__":
    main()
