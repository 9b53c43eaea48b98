#!/usr/bin/python3
"""A plane of fields through a dipole in muscle, all that is simulated, against the closed form."""

import importlib
import sys

import numpy as np
from simulated import simulate

DEPTH_M = 0.06
CASE = f"""
    body = {{ kind = "layers", layers = [{{ tissue = "muscle" }}] }}
    implant = {{ antenna = "point_dipole", depth_mm = {1e3 * DEPTH_M} }}
    receivers = {{ height_mm = 1 }}
    fields = {{ monitors = [{{ name = "cut", plane = "yz", frequency_ghz = [3.4, 4.8] }}] }}
"""
LIMIT = 0.04
# A point source is spread over three cells to each side. Above the middle of the way, the skin's echo counts.
NEAREST_M, HIGHEST_M = 5e-3, -DEPTH_M / 2


def main() -> int:
    oracle = importlib.import_module("layered_dipole")
    cut = {
        name.removeprefix("fields/cut/"): values
        for name, values in simulate(sys.argv[1], CASE).datasets.items()
    }
    y_m, z_m = np.meshgrid(*((cut[name][1:] + cut[name][:-1]) / 2 for name in ("y_m", "z_m")))
    distance_m = np.hypot(y_m, z_m + DEPTH_M)
    judged = (distance_m > NEAREST_M) & (z_m < HIGHEST_M)
    worst = 0.0
    for ghz in (3.4, 4.8):
        k0 = 2 * np.pi * ghz * 1e9 / 299792458
        jkr = 1j * k0 * np.sqrt(complex(oracle.permittivity("muscle", ghz * 1e9))) * distance_m
        exact = (
            -1j * k0 * 376.730313668 * np.exp(-jkr) / (4 * np.pi * distance_m) * (1 + 1 / jkr + 1 / jkr**2)
        )
        ex = (cut[f"{ghz}GHz/E_real"] + 1j * cut[f"{ghz}GHz/E_imag"])[:, :, 0, 0]
        error = abs(ex / exact - 1)[judged].max()
        farthest_mm = 1e3 * distance_m[judged].max()
        print(f"{ghz} GHz: {judged.sum()} cells up to {farthest_mm:.0f} mm away, within {100 * error:.1f} %")
        worst = max(worst, error)
    return 0 if worst < LIMIT else 1


if __name__ == "__main__":
    sys.exit(main())
