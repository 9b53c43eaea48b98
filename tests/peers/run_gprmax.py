"""Times gprMax 4 on one workload and prints one JSON line, as the other peers' runners do."""

import contextlib
import math
import resource
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from unittest import mock

import gprMax
import workloads
from gprMax.solvers import Solver


def pulse(time_s: float) -> float:
    from_centre_s = time_s - 4.5 * workloads.PULSE_SIGMA
    envelope = math.exp(-0.5 * (from_centre_s / workloads.PULSE_SIGMA) ** 2)
    return envelope * math.sin(2 * math.pi * workloads.CENTRE_HZ * from_centre_s)


def metres(*cells: int) -> tuple[float, ...]:
    return tuple(count * workloads.CELL for count in cells)


def scene_of(load: workloads.Workload, steps: int, threads: int) -> gprMax.Scene:
    side = load.size
    parts = [
        gprMax.Discretisation(p1=metres(1, 1, 1)),
        gprMax.Domain(p1=metres(side, side, side)),
        gprMax.TimeStepStabilityFactor(f=workloads.DT * workloads.C0 * math.sqrt(3) / workloads.CELL),
        gprMax.TimeWindow(iterations=steps),
        gprMax.PMLThickness(thickness=workloads.PML_CELLS),
        gprMax.OMPThreads(n=threads),
        gprMax.Waveform(wave_type="user", user_func=pulse, id="pulse"),
        gprMax.HertzianDipole(polarisation="x", p1=metres(*load.source), waveform_id="pulse"),
        gprMax.Rx(p1=metres(*load.probe), id="probe", outputs=["Ex"]),
    ]
    for tissue, low, high in load.layers:
        if low == high:  # The skin, on the smallest grids.
            continue
        parts.append(gprMax.Material(er=tissue.eps_inf, se=tissue.sigma, mr=1, sm=0, id=tissue.name))
        if tissue.deltas:
            poles = {"poles": len(tissue.deltas), "er_delta": tissue.deltas, "tau": workloads.TAUS}
            parts.append(gprMax.AddDebyeDispersion(**poles, material_ids=[tissue.name]))
        corners = {"p1": metres(0, 0, low), "p2": metres(side, side, high)}
        parts.append(gprMax.Box(**corners, material_id=tissue.name, averaging="n"))
    scene = gprMax.Scene()
    for part in parts:
        scene.add(part)
    return scene


def main() -> None:
    load, steps, threads = workloads.parse_args(__doc__)
    step_ends_s: list[float] = []
    solve = Solver.solve

    def timed(iterations: Iterable[int]) -> Iterator[int]:
        for iteration in iterations:
            yield iteration
            step_ends_s.append(time.perf_counter())

    # The first step is the first to touch the fields' memory, so it counts as set-up, as it does for Meep.
    start_s = time.perf_counter()
    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.redirect_stdout(sys.stderr),
        mock.patch.object(Solver, "solve", lambda solver, iterations: solve(solver, timed(iterations))),
    ):
        scenes = [scene_of(load, 1 + steps, threads)]
        gprMax.run(scenes=scenes, outputfile=Path(folder, "model"), hide_progress_bars=True, log_level=40)

    stepping_s, setup_s = step_ends_s[steps] - step_ends_s[0], step_ends_s[0] - start_s
    peak_bytes = 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(workloads.result_line("gprMax", gprMax.__version__, load, steps, stepping_s, setup_s, peak_bytes))


if __name__ == "__main__":
    main()
