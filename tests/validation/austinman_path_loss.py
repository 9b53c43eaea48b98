#!/usr/bin/python3
"""Path loss in AustinMan's chest from 20 to 80 mm, in several senses, beside the published figures."""

import json
import subprocess
import sys
from typing import Any

import numpy as np
from simulated import REPOSITORY

# isort: split
from reference_data import AUSTINMAN

CASE = [str(REPOSITORY / "cases/austinman_chest.toml"), "--set", f"body.file={AUSTINMAN}"]
FOLDER = REPOSITORY / "build/validation/austinman_path_loss"
DEPTHS_MM = [20, 40, 60, 80]
PUBLISHED_DB = {20: 20, 80: 50}
# Of the rise from 20 to 80 mm, against that of a plane wave plus spreading. Organs are not flat layers.
LIMIT_DB = 10


def ask(*words: object) -> Any:
    command = [sys.argv[1], *map(str, words), "--json"]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def refractive_indices(tissue: str, frequencies_hz: np.ndarray) -> np.ndarray:
    band = ["--from-ghz", frequencies_hz[0] / 1e9, "--to-ghz", frequencies_hz[-1] / 1e9]
    points = ask("tissue", tissue, *band, "--points", len(frequencies_hz))["points"]
    real, conductivity = (
        np.array([each[key] for each in points]) for key in ("permittivity", "conductivity_s_per_m")
    )
    return np.asarray(np.sqrt(real - 1j * conductivity / (2 * np.pi * frequencies_hz * 8.8541878128e-12)))


def plane_wave_losses_db(path: list[dict[str, Any]], low_hz: float, high_hz: float) -> list[float]:
    """Energy that meets the skin over that which passes each depth, for a pulse with this -10 dB band."""
    frequencies_hz = np.linspace(low_hz, high_hz, 101)
    weights = 10 ** -(np.linspace(-1, 1, 101) ** 2)
    indices = {name: refractive_indices(name, frequencies_hz) for name in {layer["tissue"] for layer in path}}
    # From the bottom up, a millimetre at a time, with H in units of E.
    e, h = np.ones(101, complex), indices[path[-1]["tissue"]]
    flux = {}
    for layer in reversed(path):
        n = indices[layer["tissue"]]
        turn = 2 * np.pi * frequencies_hz * n * 1e-3 / 299792458
        for step in reversed(range(round(layer["thickness_mm"]))):
            e, h = e * np.cos(turn) + 1j * h / n * np.sin(turn), h * np.cos(turn) + 1j * e * n * np.sin(turn)
            flux[round(layer["from_mm"]) + step] = (e * h.conj()).real
    incident = abs((e + h) / 2) ** 2
    return [-10 * np.log10(np.average(flux[depth] / incident, weights=weights)) for depth in DEPTHS_MM]


def main() -> int:
    if not AUSTINMAN.exists():
        print(f"skipped: there is no {AUSTINMAN}")
        return 77
    assignments = [
        f"implant.depth_mm={DEPTHS_MM}",
        "receivers.height_mm=[0, 10]",
        'ranging.estimators=["clean"]',
    ]
    channel = ask("run", *CASE, "-o", FOLDER, *(word for each in assignments for word in ("--set", each)))[
        "channel"
    ]
    path = ask("phantom", *CASE, "--set", "implant.depth_mm=120")["path"]
    paper, link, spread = (
        [run[key] for run in channel["runs"]] for key in ("path_loss_db", "link_loss_db", "delay_spread_ns")
    )
    plane = plane_wave_losses_db(path, 3.4e9, 4.8e9)
    rows = {
        "path loss to the skin, dB against 1 m2": paper,
        "link loss to a 0 dBi antenna there, dB": link,
        "plane wave, 3.4-4.8 GHz, dB": plane,
        "plane wave, 1-6 GHz, dB": plane_wave_losses_db(path, 1e9, 6e9),
    }
    print(f"{'depth, mm':40}" + "".join(f"{depth:7}" for depth in DEPTHS_MM) + "   rise")
    for name, losses in rows.items():
        print(f"{name:40}" + "".join(f"{loss:7.1f}" for loss in [*losses, losses[-1] - losses[0]]))
    published = [PUBLISHED_DB.get(depth, "") for depth in DEPTHS_MM] + [PUBLISHED_DB[80] - PUBLISHED_DB[20]]
    print(f"{'Khaleghi et al., 1-6 GHz, about, dB':40}" + "".join(f"{loss:>7}" for loss in published))
    print(f"{'RMS delay spread, ns':40}" + "".join(f"{each:7.2f}" for each in spread))
    fit, line = channel["fit"], channel["fit"]["linear"]
    print(
        f"log-distance: {fit['reference_loss_db']:.1f} dB at 50 mm, exponent {fit['exponent']:.1f},"
        f" shadowing {fit['shadowing_db']:.1f} dB"
    )
    print(f"linear: {line['db_per_mm']:.2f} dB/mm, shadowing {line['shadowing_db']:.1f} dB")
    spreading_db = 20 * np.log10(DEPTHS_MM[-1] / DEPTHS_MM[0])
    return 0 if abs(paper[-1] - paper[0] - (plane[-1] - plane[0] + spreading_db)) < LIMIT_DB else 1


if __name__ == "__main__":
    sys.exit(main())
