#!/usr/bin/python3
"""Locates implants in AustinMan's heart and small bowel and in a CT, and prints docs/localization.md's table.

The studies stay in FOLDER, so a second call only estimates again. Further arguments go to `endorange run`.
"""

import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from simulated import REPOSITORY

# isort: split
from reference_data import DATA, skip_without

COVERAGE = (0.85, 0.95)


@dataclass
class Row:
    name: str
    case: str
    warp_mm: float
    rmse_mm: float | None = None  # The aims.
    depth_mm: float | None = None
    track_mm: float | None = None


ROWS = [
    Row("heart", "locate_austinman_heart", 0, rmse_mm=1.7, depth_mm=1.2),
    Row("heart_warped", "locate_austinman_heart", 3, rmse_mm=3.4, depth_mm=2.2),
    Row("bowel", "locate_austinman_bowel", 0, rmse_mm=3.4),
    Row("bowel_warped", "locate_austinman_bowel", 3, rmse_mm=6.8, track_mm=3.4),
    Row("ct_bowel_warped", "locate_capsule", 3),
]


def check(program: str, folder: Path, row: Row, options: list[str]) -> bool:
    case = REPOSITORY / "cases" / f"{row.case}.toml"
    words = ["run", str(case), "-o", str(folder / row.name), "--set", f"localization.warp_mm={row.warp_mm}"]
    done = subprocess.run([program, *words, *options, "--json"], check=True, stdout=subprocess.PIPE)
    summary = json.loads(done.stdout)["localization"]
    maps, *others = summary["estimators"]
    figures = [("RMSE", maps["rmse_mm"], row.rmse_mm), ("depth, 90 %", maps["depth"]["p90_mm"], row.depth_mm)]
    figures += [("tracked", score["rmse_mm"], row.track_mm) for score in summary["track"][1:]]
    figures += [(score["estimator"], score["rmse_mm"], None) for score in others]
    print(f"{row.name}: {maps['n']} positions in {summary['test_bodies']} bodies")
    for name, value, aim in figures:
        print(f"  {name:16}{value:6.2f} mm" + ("" if aim is None else f"   aim {aim}"))
    print(f"  coverage {maps['coverage']:.1%}, no answer {maps['refused']:.1%},", end=" ")
    print(f"enough signal {summary['share_with_signal']:.1%}, {summary['fix_ms']} ms a fix")
    return COVERAGE[0] <= maps["coverage"] <= COVERAGE[1] and all(
        aim is None or value <= aim for _, value, aim in figures
    )


def main() -> int:
    program, *rest = sys.argv[1:]
    folder = Path(rest[0]) if rest else REPOSITORY / "build/validation/located"
    skip_without(DATA / "anatomy/austinman/AustinMan-v2_6-2x2x2_pngs.zip", DATA / "anatomy/abdomen_ct")
    passed = [check(program, folder, row, rest[1:]) for row in ROWS]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
