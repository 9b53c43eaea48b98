#!/usr/bin/python3
"""Turns three antennas at random in uniform muscle, where nothing about them should change."""

import argparse
import sys

import numpy as np
from simulated import study

BODY = """
    body = { kind = "layers", layers = [{ tissue = "muscle" }] }
    receivers = { height_mm = 5 }
    exposure = { frequency_ghz = %(ghz)s, save_volume = false }
    pulse = { center_ghz = %(ghz)s, bandwidth_ghz = 1.4 }
    [implant]
    depth_mm = 35
    roll_deg = %(roll)s
    tilt_deg = %(tilt)s
    azimuth_deg = %(azimuth)s
"""
WIRE = """
    gap_mm = 1
    parts = [
      { shape = "cylinder", from_mm = [-7, 0, 0], to_mm = [7, 0, 0], radius_mm = 0.8, permittivity = 3 },
      { shape = "wire", points_mm = [[0.5, 0, 0], [6, 0, 0]], radius_mm = 0.1, mirrored = true },
    ]
"""
PIFA = """
    port_axis = "z"
    gap_mm = 1.27
    parts = [
      { shape = "box", center_mm = [2, 0, 0.3175], size_mm = [12, 8, 2.905], permittivity = 10.2 },
      { shape = "box", center_mm = [2, 0, -0.635], size_mm = [11, 7, 0] },
      { shape = "box", center_mm = [1.5, 0, 0.635], size_mm = [8, 6, 0] },
      { shape = "box", center_mm = [-2.5, 0, 0], size_mm = [0, 6, 1.27] },
    ]
"""
ANTENNAS = {"wire": (WIRE, 4.1), "pifa": (PIFA, 2.45), "disc": ("", 4.1)}
S11_LIMIT, POWER_LIMIT = 0.03, 0.05


def figures(
    program: str, name: str, roll: float, tilt: float, azimuth: float
) -> tuple[np.ndarray, np.ndarray]:
    """S11 over the band, and the power allowed by each limit on SAR."""
    parts, ghz = ANTENNAS[name]
    run, summary = study(program, BODY % {"ghz": ghz, "roll": roll, "tilt": tilt, "azimuth": azimuth} + parts)
    band_hz = 1e9 * (ghz + np.linspace(-0.7, 0.7, 29))
    ohms = run.spectrum("ports/voltage", band_hz)[0] / run.spectrum("ports/current", band_hz)[0]
    allowed_w = [summary["exposure"][0][cube]["largest_input_w"] for cube in ("cube_1g", "cube_10g")]
    return (ohms - 50) / (ohms + 50), np.array(allowed_w)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("--turns", type=int, default=20)
    parser.add_argument("--antennas", nargs="+", choices=ANTENNAS, default=list(ANTENNAS))
    options = parser.parse_args()
    passed = True
    for name in options.antennas:
        random = np.random.default_rng(len(ANTENNAS[name][0]))
        level_s11, level_w = figures(options.program, name, 0, 0, 0)
        s11_change = power_change = 0.0
        for _ in range(options.turns):
            roll, azimuth = random.uniform(-180, 180, 2)
            s11, allowed_w = figures(
                options.program, name, roll, np.degrees(np.arcsin(random.uniform(-1, 1))), azimuth
            )
            s11_change = max(s11_change, *abs(s11 - level_s11))
            power_change = max(power_change, *abs(allowed_w / level_w - 1))
        print(f"{name}, {options.turns} turns: S11 moves by up to {s11_change:.4f},", end=" ")
        print(f"and the {1e3 * level_w[0]:.1f} mW allowed by up to {100 * power_change:.1f} %")
        passed &= s11_change < S11_LIMIT and power_change < POWER_LIMIT
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
