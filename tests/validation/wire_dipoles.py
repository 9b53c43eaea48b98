#!/usr/bin/python3
"""Half-wave dipoles in vacuum against the method of moments: resonance, resistance, and S21 between two."""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import skrf
import thin_wires

# A body that is no body. The receiving dipole is 25 mm above the implant.
CASE = """\
[body]
kind = "layers"
layers = [{ tissue = "vacuum" }]

[tissues.vacuum]
relative_permittivity = 1
conductivity_s_per_m = 0

[implant]
depth_mm = 15
parts = [{ shape = "wire", points_mm = [[0.5, 0, 0], [17, 0, 0]], mirrored = true }]

[receivers]
height_mm = 10
"""
RESONANCE_LIMIT = 0.03
# On a resonance's flanks, each per cent by which it is off moves S21 by most of a decibel.
S21_LIMIT_DB = 1
# The two simulations are cut off at different times, 60 dB down.
RECIPROCITY_LIMIT = 2e-3


def run(program: str, *assignments: str) -> tuple[dict, list[skrf.Network]]:
    """The ports' entry in the summary, and the Touchstone files."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "case.toml").write_text(CASE)
        options = [word for assignment in assignments for word in ("--set", assignment)]
        command = [program, "run", Path(folder, "case.toml"), "-o", Path(folder, "out"), "--json", *options]
        summary = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
        return summary["ports"][0], [
            skrf.Network(str(file)) for file in sorted(Path(folder).glob("out/ports/*"))
        ]


def resonance_error(
    port: dict, alone: skrf.Network, radius_mm: float, azimuth_deg: float, tilt_deg: float
) -> float:
    expected_ghz, expected_ohm = thin_wires.resonance(radius_mm)
    found_ghz = float(port["resonance_ghz"])
    s11 = alone.s[:, 0, 0]
    found_ohm = np.interp(found_ghz * 1e9, alone.f, (50 * (1 + s11) / (1 - s11)).real)
    error = found_ghz / expected_ghz - 1
    print(
        f"radius {radius_mm:4.2f} mm, azimuth {azimuth_deg:2.0f}, tilt {tilt_deg:2.0f}:"
        f" {found_ghz:.3f} GHz, {found_ohm:.1f} ohm;"
        f" theory {expected_ghz:.3f} GHz, {expected_ohm:.1f} ohm; {100 * error:+.1f} %"
    )
    return error


def link_agrees(both: skrf.Network) -> bool:
    in_band = abs(both.f - 4.1e9) < 0.701e9
    frequencies_hz, s = both.f[in_band][::10], both.s[in_band][::10]
    expected = [thin_wires.scattering(hz / 1e9, 0.1)[1, 0] for hz in frequencies_hz]
    worst_db = max(abs(20 * np.log10(abs(s[:, 1, 0] / expected))))
    asymmetry = max(abs(s[:, 1, 0] / s[:, 0, 1] - 1))
    print(f"  S21, 3.4-4.8 GHz: within {worst_db:.2f} dB of theory, and {asymmetry:.0e} of S12")
    return bool(worst_db < S21_LIMIT_DB and asymmetry < RECIPROCITY_LIMIT)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("--quick", action="store_true", help="only the thinnest wire")
    options = parser.parse_args()
    port, (alone, both) = run(
        options.program, "receiving_antenna.length_mm=34", "receiving_antenna.both_ways=true"
    )
    error = resonance_error(port, alone, 0.1, 0, 0)
    passed = link_agrees(both) and abs(error) < RESONANCE_LIMIT
    others = [(0.1, 30, 20), (0.25, 0, 0), (0.5, 0, 0), (0.5, 30, 0)]
    for radius_mm, azimuth_deg, tilt_deg in others[: 1 if options.quick else None]:
        port, (alone,) = run(
            options.program,
            f"implant.parts[0].radius_mm={radius_mm}",
            f"implant.azimuth_deg={azimuth_deg}",
            f"implant.tilt_deg={tilt_deg}",
        )
        error = resonance_error(port, alone, radius_mm, azimuth_deg, tilt_deg)
        passed &= abs(error) < RESONANCE_LIMIT
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
