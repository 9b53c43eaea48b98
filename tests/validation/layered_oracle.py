#!/usr/bin/python3
"""Compares a point dipole in chest-like stacks, on the default grid, with the exact fields."""

import argparse
import importlib
import json
import sys

import numpy as np
from simulated import simulate

Stack = list[tuple[str, float | None]]

CHEST: Stack = [
    ("skin_dry", 2),
    ("fat", 8),
    ("muscle", 15),
    ("bone_cortical", 6),
    ("muscle", 5),
    ("heart", None),
]
CHEST_DEPTH_MM = 50
ORGANS = ["heart", "lung_inflated", "liver", "blood", "muscle", "stomach"]
HEIGHTS_MM = [1, 10, 80]
OFFSETS_MM = [[0, 0], [20, 0], [0, 20], [40, 0], [0, 40], [60, 0], [0, 60], [20, 20], [42, 42]]
LIMITS = np.array([5, 3, 3])  # per cent, degrees and picoseconds
# Below 1 GHz a few picoseconds are a tenth of a degree across the band, and the phase's limit is the test.
LOWEST_TIMED_GHZ = 1
# Where two waves cancel, a relative error has no bound on any grid. A trace is in such a null if it is
# somewhere this far below the peak nearby: the strongest component at any receiver of that height that is as
# far from the axis or farther. Its complex error is then taken against that peak, with the amplitude's limit.
NULL_DB = -15


def random_case(random: np.random.Generator) -> tuple[Stack, float]:
    ranges_mm = {"skin_dry": (1, 3), "fat": (3, 25), "muscle": (8, 20), "bone_cortical": (0.01, 12)}
    layers: Stack = [(tissue, round(random.uniform(*limits), 2)) for tissue, limits in ranges_mm.items()]
    return [*layers, (str(random.choice(ORGANS)), None)], round(random.uniform(20, 60), 1)


def case_text(stack: Stack, depth_mm: float, options: argparse.Namespace) -> str:
    low_ghz, high_ghz = options.band_ghz
    layers = ", ".join(
        f'{{ tissue = "{tissue}"' + (f", thickness_mm = {mm} }}" if mm else " }") for tissue, mm in stack
    )
    return f"""
        body = {{ kind = "layers", layers = [{layers}] }}
        implant = {{ antenna = "point_dipole", depth_mm = {depth_mm} }}
        receivers = {{ height_mm = {HEIGHTS_MM}, offsets_mm = {options.offsets_mm} }}
        pulse = {{ center_ghz = {(low_ghz + high_ghz) / 2}, bandwidth_ghz = {high_ghz - low_ghz} }}
        [solver]
        {options.solver}
    """


def exact_fields(stack: Stack, depth_mm: float, position_m: np.ndarray, frequency_hz: float) -> np.ndarray:
    """E and H, each as x, y and z."""
    oracle = importlib.import_module("layered_dipole")
    layers = [
        (complex(oracle.permittivity(name, frequency_hz)), mm * 1e-3 if mm else np.inf) for name, mm in stack
    ]
    return np.array(oracle.layered_fields(frequency_hz, layers, depth_mm * 1e-3, position_m))


def compare(stack: Stack, depth_mm: float, options: argparse.Namespace) -> tuple[np.ndarray, np.ndarray]:
    """By offset, height and field (Ex, Hy): the three errors, that against the peak, and the level in dB."""
    run = simulate(options.program, case_text(stack, depth_mm, options))
    band_hz = 1e9 * np.linspace(*options.band_ghz, 15)
    fields = [run.spectrum("receivers/E", band_hz)[..., 0], run.spectrum("receivers/H", band_hz)[..., 1]]
    simulated = np.stack(fields, axis=-1) / run.spectrum("source/waveform", band_hz)[:, None]
    shape = (len(options.offsets_mm), len(HEIGHTS_MM), len(band_hz), 2)
    places_m = run.datasets["receivers/position_m"]
    vectors = [exact_fields(stack, depth_mm, place_m, hz) for place_m in places_m for hz in band_hz]
    vectors = np.reshape(vectors, (*shape, 3))
    exact = vectors[..., [0, 1], [0, 1]]

    ratio = simulated.reshape(shape) / exact
    phase = np.unwrap(np.angle(ratio), axis=2)
    off_centre = 2 * np.pi * (band_hz - band_hz.mean())[:, None]
    delay_s = (phase * off_centre).sum(axis=2) / (off_centre**2).sum()
    errors = [100 * abs(abs(ratio) - 1).max(axis=2), np.degrees(abs(phase)).max(axis=2), 1e12 * abs(delay_s)]

    distances_mm = np.hypot(*np.transpose(options.offsets_mm))
    strongest = abs(vectors).max(axis=-1)
    around = np.array([strongest[distances_mm > mm - 1].max(axis=0) for mm in distances_mm])
    errors.append(100 * (abs(simulated.reshape(shape) - exact) / around).max(axis=2))
    return np.stack(errors, axis=-1), 20 * np.log10(abs(exact) / around).min(axis=2)


def in_words(errors: np.ndarray) -> str:
    return "{:4.1f} % {:4.1f} deg {:4.1f} ps, {:3.1f} % of the peak nearby".format(
        *errors.reshape(-1, 4).max(axis=0)
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the endorange command")
    parser.add_argument("--stacks", type=int, default=0, help="random stacks, after the standard chest")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--band-ghz", type=float, nargs=2, default=[3.4, 4.8])
    parser.add_argument("--offsets-mm", type=json.loads, default=OFFSETS_MM, help="starting with [0, 0]")
    parser.add_argument("--solver", default="", help="a line for the [solver] table")
    parser.add_argument("--verbose", action="store_true", help="name each trace that misses a limit")
    options = parser.parse_args()

    random = np.random.default_rng(options.seed)
    cases = [(CHEST, CHEST_DEPTH_MM), *(random_case(random) for _ in range(options.stacks))]
    errors, levels_db = map(np.array, zip(*(compare(*case, options) for case in cases), strict=True))
    judged = 3 if options.band_ghz[0] >= LOWEST_TIMED_GHZ else 2
    nulls = levels_db < NULL_DB
    misses = np.where(
        nulls, errors[..., 3] > LIMITS[0], (errors[..., :judged] > LIMITS[:judged]).any(axis=-1)
    )

    print("{:g}-{:g} GHz, ".format(*options.band_ghz) + f"stacks: {len(cases)}")
    print(f"  on axis          {in_words(errors[:, 0])}")
    for name, chosen in [("outside nulls", ~nulls), ("in nulls", nulls)]:
        if chosen.any():
            count = f"{misses[chosen].sum()} of {chosen.sum()} traces miss"
            print(f"  {name:17}{in_words(errors[chosen])}   {count}")
    for index in map(tuple, np.argwhere(misses & options.verbose)):
        case, offset, height, field = index
        print(f"  {cases[case]}\n    {('Ex', 'Hy')[field]} at {options.offsets_mm[offset]},", end=" ")
        print(f"{HEIGHTS_MM[height]} mm up: {in_words(errors[index])}, at {levels_db[index]:.0f} dB")
    return 1 if misses.any() else 0


if __name__ == "__main__":
    sys.exit(main())
