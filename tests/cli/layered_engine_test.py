"""The layered engine's run files against the independent Python oracle. Prints the worst error."""

import importlib
import os
import sys
from pathlib import Path

import numpy as np

sys.path.append(str(Path(__file__).resolve().parents[1] / "validation"))
from simulated import simulate

LIMIT = 1e-4
BANDS_GHZ = [(3.4, 4.8), (0.395, 0.41), (3.1, 10.6), (0.3, 3.0)]
RANGES_MM = {"skin_dry": (1, 3), "fat": (3, 25), "muscle": (8, 20), "bone_cortical": (0.1, 12)}


def worst_error(oracle, random, band_ghz):
    stack = [(tissue, round(random.uniform(*limits), 2)) for tissue, limits in RANGES_MM.items()]
    organ = str(random.choice(["heart", "lung_inflated", "liver"]))
    depth_mm = round(random.uniform(1, 60), 2)
    layers = ", ".join(f'{{ tissue = "{tissue}", thickness_mm = {mm} }}' for tissue, mm in stack)
    run = simulate(
        os.environ["ENDORANGE"],
        f"""
        body = {{ kind = "layers", layers = [{layers}, {{ tissue = "{organ}" }}] }}
        implant = {{ antenna = "point_dipole", depth_mm = {depth_mm} }}
        receivers = {{ height_mm = [0, 10, 80], offsets_mm = [[0, 0], [60, 0], [-25, 90]] }}
        pulse = {{ center_ghz = {np.mean(band_ghz)}, bandwidth_ghz = {np.ptp(band_ghz)} }}
        solver = {{ engine = "layered" }}
        """,
    )
    band_hz = 1e9 * np.linspace(*band_ghz, 3)
    source = run.spectrum("source/waveform", band_hz)[:, None]
    fields = np.stack([run.spectrum(f"receivers/{name}", band_hz) / source for name in "EH"], axis=2)
    worst = 0.0
    for k, hz in enumerate(band_hz):
        exact_layers = [
            (complex(oracle.permittivity(name, hz)), mm * 1e-3) for name, mm in [*stack, (organ, np.inf)]
        ]
        for got, place_m in zip(fields[:, k], run.datasets["receivers/position_m"], strict=True):
            exact = np.array(oracle.layered_fields(hz, exact_layers, depth_mm * 1e-3, place_m))
            worst = np.max([worst, *(np.linalg.norm(got - exact, axis=1) / np.linalg.norm(exact, axis=1))])
    print(f"{band_ghz} GHz, {depth_mm} mm deep: {worst:.1e}")
    return worst


def main(stacks):
    oracle, random = importlib.import_module("layered_dipole"), np.random.default_rng(1)
    worst = np.max([worst_error(oracle, random, BANDS_GHZ[i % len(BANDS_GHZ)]) for i in range(stacks)])
    print(f"worst relative error of E and H: {worst:.1e}")
    return 0 if worst < LIMIT else 1


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if len(sys.argv) > 1 else len(BANDS_GHZ)))
