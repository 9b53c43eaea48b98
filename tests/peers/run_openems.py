#!/usr/bin/python3
"""Time openEMS on one workload and print one JSON line."""

# Writes openEMS's XML input directly: the 0.0.35 Python binding has no Debye material.

import math
import re
import resource
import subprocess
import sys
import tempfile
import time
import xml.etree.ElementTree as ET
from collections.abc import Sequence
from pathlib import Path

import workloads as wl


def add(parent: ET.Element, tag: str, **attributes: object) -> ET.Element:
    return ET.SubElement(parent, tag, {key: str(value) for key, value in attributes.items()})


def add_box(owner: ET.Element, low: Sequence[int], high: Sequence[int]) -> None:
    box = add(add(owner, "Primitives"), "Box", Priority=0)
    for tag, (x, y, z) in (("P1", low), ("P2", high)):
        add(box, tag, X=x, Y=y, Z=z)


def add_x_edge(owner: ET.Element, node: tuple[int, int, int]) -> None:
    add_box(owner, node, (node[0] + 1, node[1], node[2]))


def model(load: wl.Workload, steps: int) -> ET.Element:
    root = ET.Element("openEMS")
    fdtd = add(
        root,
        "FDTD",
        NumberOfTimesteps=steps,
        endCriteria=1e-300,
        TimeStep=wl.DT,
        TimeStepMethod=1,
        f_max=wl.CENTRE_HZ + wl.BANDWIDTH_HZ,
        CellConstantMaterial=1,
    )
    cutoff = 3 / (2 * math.pi * math.sqrt(2) * wl.PULSE_SIGMA)
    add(fdtd, "Excitation", Type=0, f0=wl.CENTRE_HZ, fc=cutoff)
    faces = ("xmin", "xmax", "ymin", "ymax", "zmin", "zmax")
    add(fdtd, "BoundaryCond", **dict.fromkeys(faces, f"PML_{wl.PML_CELLS}"))

    structure = add(root, "ContinuousStructure", CoordSystem=0)
    grid = add(structure, "RectilinearGrid", DeltaUnit=wl.CELL, CoordSystem=0)
    for axis in "XYZ":  # openEMS updates, and counts, one cell per mesh line
        add(grid, f"{axis}Lines").text = ",".join(map(str, range(load.size)))

    properties = add(structure, "Properties")
    for tissue, low, high in load.layers:
        values = {"Epsilon": tissue.eps_inf, "Kappa": tissue.sigma}
        for pole, (delta, tau) in enumerate(zip(tissue.deltas, wl.TAUS, strict=False), start=1):
            values |= {f"EpsilonDelta_{pole}": delta, f"EpsilonRelaxTime_{pole}": tau}
        material = add(properties, "DebyeMaterial" if tissue.deltas else "Material", Name=tissue.name)
        add(material, "Property", **values)
        add_box(material, (0, 0, low), (load.size, load.size, high))
    add_x_edge(add(properties, "Excitation", Name="source", Type=0, Excite="1,0,0"), load.source)
    add_x_edge(add(properties, "ProbeBox", Name="probe", Type=0, Weight=1), load.probe)
    return root


def main() -> None:
    load, steps, threads = wl.parse_args(__doc__)
    command = ["openEMS", "model.xml", "--engine=multithreaded", f"--numThreads={threads}"]
    log, setup_s = "", 0.0
    with tempfile.TemporaryDirectory() as folder:
        ET.ElementTree(model(load, steps)).write(Path(folder) / "model.xml")
        start = time.perf_counter()
        with subprocess.Popen(
            command, cwd=folder, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        ) as solver:
            for line in solver.stdout or ():
                log += line
                if line.startswith("Running FDTD engine"):
                    setup_s = time.perf_counter() - start

    version = re.search(r"openEMS.*version v?(\S+)", log)
    timer = re.search(rf"Time for {steps} iterations with \S+ cells : (\S+) sec", log)
    if solver.returncode or not version or not timer:
        sys.exit(f"{log}\nopenEMS did not complete {steps} steps")
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024
    print(wl.result_line("openEMS", version[1], load, steps, float(timer[1]), setup_s, peak))


if __name__ == "__main__":
    main()
