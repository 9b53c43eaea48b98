"""The three measured DW1000 sets of the reference data, as tables with a row split and a group split."""

import csv
import json
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "common"))
import reference_data

DATA = reference_data.DATA / "uwb"
BIELEFELD = DATA / "bielefeld/uwbTestDataSetDiffScenarios_imbalanced.txt"

Row = dict[str, str]


@dataclass
class LinkSet:
    """A table whose column `nlos` is 0 or 1, and whose columns `by_row` and `by_group` number three folds."""

    program: str
    table: Path
    features: list[str]
    powers: list[str]

    def options(self, two_inputs: bool) -> list[str]:
        features = ",".join(self.powers if two_inputs else self.features)
        return ["--label", "nlos", "--nlos", "1", "--features", features]

    def evaluate(self, split: str, two_inputs: bool, *more: str, experiment: str = "") -> dict:
        command = [self.program, "classify", *(["experiment", experiment] if experiment else ["evaluate"])]
        options = [*self.options(two_inputs), *more, "--fold-column", split, "--threads", "1", "--json"]
        return json.loads(subprocess.check_output([*command, self.table, *options]))


def read_rows(table: Path) -> list[Row]:
    with table.open(newline="") as file:
        return list(csv.DictReader(file))


def feature_rows(program: str, table: Path, *source: str | Path) -> list[Row]:
    subprocess.run([program, "classify", "features", *source, "-o", table], check=True, capture_output=True)
    return read_rows(table)


def write_folds(
    table: Path, rows: list[Row], is_nlos: Callable[[Row], bool], fold: Callable[[Row], int]
) -> None:
    with table.open("w", newline="") as file:
        writer = csv.DictWriter(file, [*rows[0], "nlos", "by_row", "by_group"])
        writer.writeheader()
        for i, row in enumerate(rows):
            writer.writerow({**row, "nlos": int(is_nlos(row)), "by_row": i % 3, "by_group": fold(row)})


def bielefeld(program: str, scratch: Path) -> LinkSet:
    table = scratch / "bielefeld.csv"
    rows = [row for row in read_rows(BIELEFELD) if row["Label"] != "3"]
    write_folds(table, rows, lambda row: row["Label"] == "2", lambda row: int(float(row["Dist"])) % 3)
    return LinkSet(program, table, list(rows[0])[:12], ["RSS_FP", "RSS_CIR"])


def hanyang(program: str, scratch: Path) -> LinkSet:
    table = scratch / "hanyang.csv"
    rows = feature_rows(program, table, DATA / "hanyang")
    for row in rows:
        row["logged_difference"] = f"{float(row['RSSI(dBm)']) - float(row['RSSI_fp(dBm)']):.2f}"
    write_folds(
        table, rows, lambda row: row["folder_1"] == "NLOS", lambda row: int(row["file_name"][:-1]) // 2 % 3
    )
    powers = ["RSSI(dBm)", "RSSI_fp(dBm)"]
    registers = ["FirstPathAmp1", "FirstPathAmp2", "FirstPathAmp3", "Max Growth CIR", "Rx Preamble Count"]
    features = [*powers, "logged_difference", "Distance", *registers, "Standard Noise", "maxNoise"]
    return LinkSet(program, table, features, powers)


def warsaw(program: str, scratch: Path) -> LinkSet:
    table = scratch / "warsaw.csv"
    rows = feature_rows(program, table, DATA / "warsaw", "--file-table", DATA / "warsaw/labels.csv")
    folds = {log: fold for fold, logs in enumerate([(1, 3, 6), (4, 14, 37), (34, 40, 51)]) for log in logs}
    write_folds(table, rows, lambda row: row["label"] != "LOS", lambda row: folds[int(row["file_name"])])
    features = list(rows[0])[:9]
    return LinkSet(program, table, features, features[:2])
