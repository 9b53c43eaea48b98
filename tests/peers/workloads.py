"""The benchmark workloads, defined once for every peer. SI units throughout."""

import argparse
import json
import math
from dataclasses import dataclass

C0 = 299_792_458.0
EPS0 = 8.8541878128e-12

CELL = 0.5e-3
PML_CELLS = 8
DT = 0.99 * CELL / (C0 * math.sqrt(3))
CENTRE_HZ = 4.1e9
BANDWIDTH_HZ = 1.4e9  # between the -10 dB points
PULSE_SIGMA = math.sqrt(math.log(10)) / (math.pi * BANDWIDTH_HZ)  # envelope exp(-t^2 / 2 sigma^2)
TAUS = (10e-12, 80e-12)  # Debye relaxation times, the same in every tissue


@dataclass(frozen=True)
class Tissue:
    name: str
    eps_inf: float
    sigma: float
    deltas: tuple[float, ...] = ()  # one Debye strength per entry of TAUS

    def permittivity(self, hz: float) -> complex:
        """Relative permittivity; loss is a negative imaginary part."""
        jw = 2j * math.pi * hz
        poles = sum(delta / (1 + jw * tau) for delta, tau in zip(self.deltas, TAUS, strict=False))
        return self.eps_inf + poles + self.sigma / (jw * EPS0)

    def flat(self) -> "Tissue":
        """The non-dispersive tissue that equals this one at the centre frequency."""
        eps = self.permittivity(CENTRE_HZ)
        return Tissue(self.name, eps.real, -eps.imag * 2 * math.pi * CENTRE_HZ * EPS0)


MUSCLE = Tissue("muscle", 14.93, 0.811, (37.71, 2.39))
FAT = Tissue("fat", 3.07, 0.033, (2.09, 0.44))
SKIN = Tissue("skin", 11.52, 0.830, (26.52, 1.35))
LAYER_TOPS = ((MUSCLE, 96), (FAT, 120), (SKIN, 124))  # z index out of 256
SIZES = {"vacuum": 256, "tissue": 256, "tissue-flat": 256, "small": 96}


@dataclass(frozen=True)
class Workload:
    name: str
    size: int  # cells per side, PML included
    layers: tuple[tuple[Tissue, int, int], ...]  # tissue, low z index, high z index
    source: tuple[int, int, int]  # low node of an Ex edge
    probe: tuple[int, int, int]  # likewise


def workload(name: str, size: int | None = None) -> Workload:
    n = size or SIZES[name]
    layers, low = [], 0
    for tissue, top in () if name == "vacuum" else LAYER_TOPS:
        high = (top * n + 128) // 256
        layers.append((tissue.flat() if name == "tissue-flat" else tissue, low, high))
        low = high
    mid = n // 2
    return Workload(name, n, tuple(layers), (mid, mid, n * 5 // 16), (mid, mid, n * 5 // 8))


def parse_args(description: str) -> tuple[Workload, int, int]:
    """The workload, step count and thread count named on the command line."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--workload", required=True, choices=SIZES)
    parser.add_argument("--steps", required=True, type=int)
    parser.add_argument("--threads", required=True, type=int)
    parser.add_argument("--size", type=int, help="cells per side, PML included")
    args = parser.parse_args()
    if args.steps < 1 or args.threads < 1 or (args.size is not None and args.size < 48):
        parser.error("--steps and --threads must be at least 1, and --size at least 48")
    return workload(args.workload, args.size), args.steps, args.threads


def result_line(
    peer: str, version: str, load: Workload, steps: int, stepping_s: float, setup_s: float, peak_bytes: int
) -> str:
    cells = load.size**3
    return json.dumps(
        {
            "peer": peer,
            "version": version,
            "workload": load.name,
            "cells": cells,
            "steps": steps,
            "mcells_per_s": round(cells * steps / stepping_s / 1e6, 1),
            "setup_s": round(setup_s, 2),
            "peak_bytes_per_cell": round(peak_bytes / cells, 1),
        }
    )
