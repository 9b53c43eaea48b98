#!/usr/bin/python3
"""Compares a point dipole 50 mm deep in chest-like stacks with the exact fields."""

import argparse
import importlib
import sys

import numpy as np
from simulated import DATA, simulate

Stack = list[tuple[str, float | None]]

DEPTH_MM = 50
CHEST: Stack = [
    ("skin_dry", 2),
    ("fat", 8),
    ("muscle", 15),
    ("bone_cortical", 6),
    ("muscle", 5),
    ("heart", None),
]
ORGANS = ["heart", "lung_inflated", "liver", "blood", "muscle", "stomach"]
HEIGHTS_MM = [1, 10, 80]
OFFSETS_MM = [[0, 0], [30, 0], [0, 30], [15, 15]]
LIMITS = np.array([6, 9, 12])  # per cent, degrees and picoseconds, at 0.5 mm cells and 4.8 GHz
# Where two waves cancel, a relative error has no bound on any grid. Such traces are counted apart.
NULL_DB = -20
SKIPPED = 77


def random_stack(random: np.random.Generator) -> Stack:
    ranges_mm = {"skin_dry": (1, 3), "fat": (3, 25), "muscle": (8, 20), "bone_cortical": (0.01, 12)}
    layers: Stack = [(tissue, round(random.uniform(*limits), 2)) for tissue, limits in ranges_mm.items()]
    return [*layers, (str(random.choice(ORGANS)), None)]


def case_text(stack: Stack, options: argparse.Namespace) -> str:
    low_ghz, high_ghz = options.band_ghz
    layers = ", ".join(
        f'{{ tissue = "{tissue}"' + (f", thickness_mm = {mm} }}" if mm else " }") for tissue, mm in stack
    )
    return f"""
        body = {{ kind = "layers", layers = [{layers}] }}
        implant = {{ antenna = "point_dipole", depth_mm = {DEPTH_MM} }}
        receivers = {{ height_mm = {HEIGHTS_MM}, offsets_mm = {OFFSETS_MM} }}
        pulse = {{ center_ghz = {(low_ghz + high_ghz) / 2}, bandwidth_ghz = {high_ghz - low_ghz} }}
        [solver]
        cell_mm = {options.cell_mm}
        {options.solver}
    """


def exact_fields(stack: Stack, position_m: np.ndarray, frequency_hz: float) -> tuple[complex, complex]:
    oracle = importlib.import_module("layered_dipole")
    layers = [
        (complex(oracle.permittivity(name, frequency_hz)), mm * 1e-3 if mm else np.inf) for name, mm in stack
    ]
    e, h = oracle.layered_fields(frequency_hz, layers, DEPTH_MM * 1e-3, position_m)
    return e[0], h[1]


def compare(stack: Stack, options: argparse.Namespace) -> tuple[np.ndarray, np.ndarray]:
    """By offset, height and field (Ex, Hy): the three worst errors, and whether it has a null."""
    run = simulate(options.program, case_text(stack, options))
    band_hz = 1e9 * np.linspace(*options.band_ghz, 15)
    fields = [run.spectrum("receivers/E", band_hz)[..., 0], run.spectrum("receivers/H", band_hz)[..., 1]]
    simulated = np.stack(fields, axis=-1) / run.spectrum("source/waveform", band_hz)[:, None]
    places_m = run.datasets["receivers/position_m"]
    shape = (len(OFFSETS_MM), len(HEIGHTS_MM), len(band_hz), 2)
    exact = np.reshape([exact_fields(stack, place_m, hz) for place_m in places_m for hz in band_hz], shape)
    ratio = simulated.reshape(shape) / exact
    delay_s = np.gradient(np.unwrap(np.angle(ratio), axis=2), 2 * np.pi * band_hz, axis=2)
    kinds = [100 * (abs(ratio) - 1), np.angle(ratio, deg=True), 1e12 * delay_s]
    has_null = (20 * np.log10(abs(exact / exact[0])) < NULL_DB).any(axis=2)
    return np.stack([abs(kind).max(axis=2) for kind in kinds], axis=-1), has_null


def in_words(worst: np.ndarray) -> str:
    return "{:5.2f} % {:5.2f} deg {:5.2f} ps".format(*worst)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the endorange command")
    parser.add_argument("--stacks", type=int, default=0, help="random stacks, after the standard chest")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--cell-mm", type=float, default=0.5)
    parser.add_argument("--band-ghz", type=float, nargs=2, default=[3.4, 4.8])
    parser.add_argument("--solver", default="", help="a further line for the [solver] table")
    options = parser.parse_args()
    if not (DATA / "oracles").is_dir():
        print(f"skipped: no folder {DATA / 'oracles'}; set ENDORANGE_DATA")
        return SKIPPED
    sys.path.append(str(DATA / "oracles"))

    random = np.random.default_rng(options.seed)
    worst = np.zeros(3)
    for stack in [CHEST, *(random_stack(random) for _ in range(options.stacks))]:
        errors, has_null = compare(stack, options)
        on_axis, off_axis = errors[0].max(axis=(0, 1)), errors[1:][~has_null[1:]].max(axis=0)
        print(", ".join(f"{tissue} {mm or 'to the end'}" for tissue, mm in stack))
        print(f"  on axis {in_words(on_axis)} | off axis {in_words(off_axis)}", flush=True)
        if has_null.any():
            in_nulls = errors[has_null].max(axis=0)
            print(f"  {has_null.sum()} of {has_null.size} traces in a null: {in_words(in_nulls)}")
        worst = np.maximum.reduce([worst, on_axis, off_axis])
    print(f"worst   {in_words(worst)}")
    # Errors grow as the square of the cell in wavelengths, and a delay is a phase over a frequency.
    frequency = options.band_ghz[1] / 4.8
    limits = LIMITS * max(1, options.cell_mm / 0.5 * frequency) ** 2 / [1, 1, frequency]
    return 0 if (worst <= limits).all() else 1


if __name__ == "__main__":
    sys.exit(main())
