#!/usr/bin/python3
"""Time Meep on one workload and print one JSON line."""

import atexit
import contextlib
import math
import os
import resource
import subprocess
import sys
import time

import workloads as wl

os.environ["OMP_NUM_THREADS"] = "1"  # --threads counts MPI ranks
STARTUP_ENV = dict(os.environ)  # importing an MPI build of Meep changes the environment
IS_RANK = "RUN_MEEP_RANK" in os.environ

with contextlib.redirect_stdout(sys.stderr):  # an MPI build prints a banner
    import meep as mp

TIME_UNIT = wl.CELL / wl.C0  # Meep's unit of length is one cell here
RESONANCE_HZ = 80e9  # of the overdamped Lorentzians that stand in for Debye poles


def medium(tissue: wl.Tissue) -> mp.Medium:
    """Meep's conductivity multiplies the whole permittivity, so solve for equivalent strengths."""
    rate, strengths = 0.0, list(tissue.deltas)
    for _ in range(50):
        rate = tissue.sigma / wl.EPS0 / (tissue.eps_inf + sum(strengths))
        strengths = [delta / (1 - rate * tau) for delta, tau in zip(tissue.deltas, wl.TAUS, strict=False)]
    poles = [
        mp.LorentzianSusceptibility(
            frequency=RESONANCE_HZ * TIME_UNIT,
            sigma=strength,
            gamma=2 * math.pi * RESONANCE_HZ**2 * tau * TIME_UNIT,
        )
        for strength, tau in zip(strengths, wl.TAUS, strict=False)
    ]
    return mp.Medium(epsilon=tissue.eps_inf, D_conductivity=rate * TIME_UNIT, E_susceptibilities=poles)


def x_edge(load: wl.Workload, node: tuple[int, int, int]) -> mp.Vector3:
    half = load.size / 2
    return mp.Vector3(node[0] + 0.5 - half, node[1] - half, node[2] - half)


def model(load: wl.Workload) -> mp.Simulation:
    n = load.size
    pulse = mp.GaussianSource(wl.CENTRE_HZ * TIME_UNIT, width=wl.PULSE_SIGMA / TIME_UNIT)
    return mp.Simulation(
        cell_size=mp.Vector3(n, n, n),
        resolution=1,
        Courant=wl.DT / TIME_UNIT,
        boundary_layers=[mp.PML(wl.PML_CELLS)],
        eps_averaging=False,
        geometry=[
            mp.Block(
                mp.Vector3(mp.inf, mp.inf, high - low),
                material=medium(tissue),
                center=mp.Vector3(z=(low + high - n) / 2),
            )
            for tissue, low, high in load.layers
        ],
        sources=[mp.Source(pulse, mp.Ex, center=x_edge(load, load.source))],
    )


def main() -> None:
    load, steps, ranks = wl.parse_args(__doc__)
    atexit.unregister(mp.report_elapsed_time)
    if ranks > 1 and not mp.with_mpi():
        print("This Meep is a serial build: running on one core.", file=sys.stderr)
    elif ranks > 1 and not IS_RANK:
        command = ["mpirun", "-np", str(ranks), sys.executable, *sys.argv]
        sys.exit(subprocess.call(command, env=STARTUP_ENV | {"RUN_MEEP_RANK": "1"}))

    mp.verbosity(0)
    start = time.perf_counter()
    simulation = model(load)
    simulation.init_sim()
    simulation.fields.step()  # the first step allocates the PML and pole arrays
    mp.all_wait()
    ready = time.perf_counter()
    probe = x_edge(load, load.probe)
    for _ in range(steps):
        simulation.fields.step()
        simulation.get_field_point(mp.Ex, probe)
    mp.all_wait()
    stepping_s = time.perf_counter() - ready

    peak = int(mp.sum_to_all(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024.0))
    if mp.am_master():
        version = f"{mp.__version__} ({mp.count_processors()} rank)"
        print(wl.result_line("Meep", version, load, steps, stepping_s, ready - start, peak))


if __name__ == "__main__":
    main()
