#!/usr/bin/python3
"""Every path loss that is given for a deep dipole and a pulse of 3.1-10.6 GHz, against the layered engine."""

import argparse
import sys

from simulated import study

CASE = """
    implant = { antenna = "point_dipole", depth_mm = %s }
    receivers = { height_mm = 10 }
    pulse = { center_ghz = 6.85, bandwidth_ghz = 7.5 }
    solver = { engine = "%s" }
    [body]
    kind = "layers"
    layers = [
      { tissue = "skin_dry", thickness_mm = 2 }, { tissue = "fat", thickness_mm = 8 }, { tissue = "muscle" },
    ]
"""
LIMIT_DB = 1


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("--depths-mm", type=float, nargs="+", default=[20, 50, 80, 150])
    options = parser.parse_args()
    passed = True
    for depth_mm in options.depths_mm:
        found, exact = (
            study(options.program, CASE % (depth_mm, engine))[1]["channel"]["runs"][0]
            for engine in ("fdtd", "layered")
        )
        pairs = zip(found["path_loss_by_frequency_db"], exact["path_loss_by_frequency_db"], strict=True)
        given = [(ours, truth) for ours, truth in pairs if ours is not None]
        worst_db = max(abs(ours - truth) for ours, truth in given)
        pulse_db = abs(found["path_loss_db"] - exact["path_loss_db"])
        print(
            f"{depth_mm:3g} mm: the pulse within {pulse_db:.2f} dB; {len(given)} of 29 frequencies given,",
            end=" ",
        )
        print(f"up to {max(given)[0]:.0f} dB, within {worst_db:.2f} dB")
        passed &= max(pulse_db, worst_db) < LIMIT_DB
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
