#!/usr/bin/python3
"""Runs the long validations, prints what they find, and can fill in results.md with it."""

import argparse
import re
import subprocess
import sys
import time
from pathlib import Path

from marked_blocks import add_missing_block, rewrite_block

HERE = Path(__file__).resolve().parent
PAGE = HERE / "results.md"
SKIPPED = 77
# Checks that need a body or a grid that no case can describe are in the test programs.
TEST_SUITES = {
    "lossy_sphere": ("phantoms_tests", "lossy_sphere/in_full"),
    "muscle_paths": ("simulation_tests", "muscle_paths/in_full"),
    "power_balance": ("phantoms_tests", "power_balance"),
    "random_scenes": ("simulation_tests", "random_scenes/in_full"),
    "slanted_layers": ("simulation_tests", "slanted_layers/in_full"),
    "torso_reciprocity": ("phantoms_tests", "torso_reciprocity"),
}
ON_OTHER_PAGES = {
    "classifier_baselines",
    "point_links",
    "sar_dipoles",
    "antennas_in_spheres",
    "pifa_against_openems",
    "gev_against_scipy",
    "located_implants",
    "turned_antennas",
    "turned_receivers",
    "unseen_bodies",
    "wire_dipoles",
    "wires_against_nec",
}
# A script runs once with each list of arguments, and without any if it is not here.
SCRIPT_RUNS = {
    "layered_oracle": [
        ["--stacks", "5", "--seed", "2"],
        ["--stacks", "2", "--seed", "3", "--band-ghz", "0.352", "0.452"],
        ["--stacks", "1", "--seed", "4", "--band-ghz", "6.25", "6.75"],
    ],
    "unseen_bodies": [
        [kind, str(HERE.parents[1] / "build/validation" / kind)] for kind in ("layered", "anatomy", "torsos")
    ],
}


def scripts() -> dict[str, Path]:
    """Each program in this folder takes the endorange command, and returns 0, 1 or SKIPPED."""
    paths = sorted(set(HERE.glob("*.py")) - {HERE / "run_all.py"})
    return {path.stem: path for path in paths if path.read_bytes().startswith(b"#!")}


def commands(name: str, program: Path) -> list[list]:
    if name in TEST_SUITES:
        quiet = ["--log_level=message", "--report_level=no", "--color_output=no"]
        tests, suite = TEST_SUITES[name]
        return [[program.with_name(tests), f"--run_test={suite}", *quiet]]
    script = [sys.executable, "-B", "-u", scripts()[name], program]
    return [[*script, *arguments] for arguments in SCRIPT_RUNS.get(name, [[]])]


def run_check(name: str, program: Path) -> tuple[str, str]:
    """Its verdict and its output, which is printed as it comes."""
    statuses, output = set(), ""
    for command in commands(name, program):
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as check:
            for line in check.stdout or ():
                if not re.match(r"Running \d+ test case", line):
                    print(line, end="", flush=True)
                    output += line
        statuses.add(check.returncode)
    return "FAILED" if statuses - {0, SKIPPED} else "skipped" if SKIPPED in statuses else "passed", output


def main() -> int:
    known = sorted([*scripts(), *TEST_SUITES])
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the endorange command, with the tests beside it")
    parser.add_argument("checks", nargs="*", help=f"by default all: {', '.join(known)}")
    parser.add_argument(
        "--write", nargs="?", type=Path, const=PAGE, metavar="PAGE", help=f"fill in {PAGE.name}"
    )
    options = parser.parse_args()
    names, program = options.checks or known, options.program.absolute()
    if unknown := [name for name in names if name not in known]:
        parser.error(f"there is no check {', '.join(unknown)}; use {', '.join(known)}")
    for needed in [program, *(commands(name, program)[0][0] for name in names)]:
        if not Path(needed).is_file():
            parser.error(f"there is no program {needed}; scripts/test builds it in build/test/bin")
    written = [name for name in names if options.write and name not in ON_OTHER_PAGES]
    for name in written:
        add_missing_block(options.write, name)

    verdicts = {}
    for name in names:
        print(f"== {name}", flush=True)
        start_s = time.monotonic()
        verdicts[name], output = run_check(name, program)
        print(f"{verdicts[name]}, in {time.monotonic() - start_s:.0f} s\n")
        if name in written and verdicts[name] != "skipped":
            rewrite_block(options.write, name, f"```text\n{output}{verdicts[name]}\n```")
    for name, verdict in verdicts.items():
        print(f"{verdict:8}{name}")
    return 1 if "FAILED" in verdicts.values() else 0


if __name__ == "__main__":
    sys.exit(main())
