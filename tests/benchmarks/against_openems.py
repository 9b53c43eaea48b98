#!/usr/bin/python3
"""Times `tissue` on endorange and `tissue-flat` on openEMS, in turns, and prints the ratio of the medians."""

import argparse
import json
import os
import statistics
import subprocess
import sys
from pathlib import Path

DATA = Path(__file__).resolve().parents[2] / os.environ.get("ENDORANGE_DATA", "../shared")


def mcells_per_s(command: list[str], workload: str, steps: int, threads: int) -> float:
    options = ["--workload", workload, "--steps", str(steps), "--threads", str(threads)]
    line = subprocess.run([*command, *options], check=True, stdout=subprocess.PIPE, text=True).stdout
    print(line, end="", flush=True)
    return float(json.loads(line)["mcells_per_s"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the endorange command")
    parser.add_argument("--steps", type=int, default=200)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    peer = DATA / "peers" / "run_openems.py"
    if not peer.is_file():
        print(f"skipped: no file {peer}; set ENDORANGE_DATA")
        return

    ours, theirs = [], []
    for _ in range(options.rounds):
        theirs.append(
            mcells_per_s([sys.executable, "-B", str(peer)], "tissue-flat", options.steps, options.threads)
        )
        ours.append(mcells_per_s([options.program, "bench"], "tissue", options.steps, options.threads))
    print(f"{statistics.median(ours) / statistics.median(theirs):.1f} times openEMS")


if __name__ == "__main__":
    main()
