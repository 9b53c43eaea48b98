"""The inputs of every_command.py. Both sizes have files of the same names."""

import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import h5py
import nibabel as nib
import numpy as np

sys.path.append(str(Path(__file__).resolve().parents[1] / "common"))
import stl  # noqa: E402


@dataclass(frozen=True)
class Size:
    depths: int
    heights: int
    bodies: int
    samples: int
    frequencies: int
    tissue_rows: int
    volume: tuple[int, int, int]
    rows: int
    cell_mm: float  # Ten times the work at 0.56 of the size.
    positions: int
    rings: int  # Of a sphere of about 4 rings² triangles.
    pulse_samples: int


SMALL = Size(4, 8, 20, 2000, 101, 11, (64, 48, 40), 200, 1, 20, 16, 200)
# Usual are the paper's 11 depths, 1,000 bodies, a 100,000-sample record, an analyser's 1,601 points, a
# probe's 201, a trunk in 20 million voxels, a campaign of 30,000 links, a surface of 25,000 triangles, and a
# pulse of 2,000 samples.
LARGE = Size(110, 80, 10_000, 1_000_000, 16_010, 2010, (640, 480, 650), 300_000, 0.56, 200, 250, 20_000)

GRID_CASE = """\
body = {{ kind = "layers", layers = [{{ tissue = "skin_dry", thickness_mm = 2 }}, {{ tissue = "fat" }}] }}
implant = {{ antenna = "point_dipole", depth_mm = {depths} }}
receivers = {{ height_mm = {heights} }}
solver = {{ cell_mm = 2, margin_mm = 6, decay_db = 30, allow_coarse_cells = true }}
ranging = {{ estimators = ["clean"] }}
report = {{ depth_resamples = 19 }}
"""
EXACT_CASE = """\
body = {{ kind = "layers", layers = [{{ tissue = "fat", thickness_mm = {fat} }}, {{ tissue = "muscle" }}] }}
implant = {{ antenna = "point_dipole", depth_mm = {depths} }}
receivers = {{ height_mm = 10 }}
solver = {{ engine = "layered" }}
ranging = {{ estimators = ["clean"] }}
"""
VOXEL_CASE = """\
body = { kind = "voxels", file = "body.nii.gz", organ = "liver", mapping = { 1 = "skin_dry", 2 = "fat" } }
implant = { antenna = "point_dipole" }
"""
WIRE_CASE = """\
body = {{ kind = "phantom", shape = "sphere", size_mm = 40, layers = [{{ tissue = "fat" }}] }}
solver = {{ cell_mm = {cell_mm}, decay_db = 30 }}
radiation = {{ frequency_ghz = 4.1 }}
receivers = {{ height_mm = [10, 1000] }}
[implant]
depth_mm = 20
gap_mm = 2
parts = [{{ shape = "wire", points_mm = [[1, 0, 0], [7, 0, 0]], radius_mm = 0.1, mirrored = true }}]
"""
SURFACE_CASE = """\
body = {{ kind = "mesh", surfaces = [{{ file = "ball.stl", tissue = "fat" }}] }}
implant = {{ antenna = "point_dipole", position_mm = [3, 2, 0] }}
receivers = {{ points_mm = [[0, 0, 30]] }}
solver = {{ cell_mm = {cell_mm}, margin_mm = 15, decay_db = 30 }}
"""
WAVE_CASE = """\
body = {{ kind = "phantom", shape = "sphere", size_mm = 40, layers = [{{ tissue = "fat" }}] }}
implant = {{ antenna = "point_dipole", depth_mm = 20 }}
plane_wave = {{ direction = [0, 0.6, -0.8], polarization = [1, 0, 0], frequency_ghz = 4.1 }}
solver = {{ cell_mm = {cell_mm}, decay_db = 30 }}
"""
MAPS_CASE = """\
body = {{ kind = "layers", layers = [{{ tissue = "fat" }}] }}
implant = {{ antenna = "point_dipole" }}
receivers.points_mm = [[-9, 0, 6], [9, 0, 6], [0, 9, 6]]
receivers.directions = [[1, 0, 0], [0, 1, 0], [1, 1, 0]]
solver = {{ cell_mm = {cell_mm}, margin_mm = 8, decay_db = 35 }}
localization = {{ region_mm = [[-8, -8, -32], [8, 8, -20]], test_bodies = 2, test_positions = {positions} }}
"""


def describe(kind, size):
    return {
        "study": f"{size.depths} depths × {size.heights} receivers",
        "scene": f"cells of {size.cell_mm} mm, {size.positions} positions",
        "surface": f"{4 * size.rings**2:,} triangles, cells of {size.cell_mm} mm",
        "pulse": f"{size.pulse_samples:,} samples, {size.depths} depths",
        "population": f"{size.bodies:,} bodies",
        "recording": f"{size.samples:,} samples",
        "sweep": f"{size.frequencies:,} frequencies",
        "tissue": f"{size.tissue_rows:,} rows",
        "volume": " × ".join(map(str, size.volume)),
        "table": f"{size.rows:,} rows",
    }.get(kind, "")


def write_table(file, columns, formats="%.9g"):
    table = np.column_stack(list(columns.values()))
    np.savetxt(file, table, formats, header=",".join(columns), delimiter=",", comments="")


def write_laboratory(program, folder, size):
    (folder / "lab.toml").write_text(EXACT_CASE.format(fat=7, depths=[30, 34, 38, 41, 46, 50]))
    subprocess.run(
        [program, "train", "lab.toml", "-o", "lab.model", "--runs", "lab"],
        cwd=folder,
        check=True,
        capture_output=True,
    )
    sweep_hz = np.linspace(3e9, 5e9, size.frequencies)
    for depth in 34, 46, 41:
        with h5py.File(folder / f"lab/runs/depth_{depth}mm.h5") as run:
            names = "time_s", "source/waveform", "receivers/E", "receivers/H", "receivers/position_m"
            time_s, source, e, h, position_m = (run[name][()] for name in names)
        kernel = np.exp(-2j * np.pi * np.outer(time_s[::4], sweep_hz))
        s21, zero = 1e-6 * (e[0, ::4, 0] @ kernel) / (source[::4] @ kernel), 0 * sweep_hz
        values = np.column_stack([sweep_hz, zero, zero, s21.real, s21.imag, *[zero] * 4])
        np.savetxt(folder / f"{depth}.s2p", values, "%.9e", header="Hz S RI R 50")
        more = max(size.samples - len(time_s), 0)
        long_s = time_s[1] * np.arange(len(time_s) + more)
        noise = np.random.default_rng(depth).normal(0, 1e-3 * e.max(), len(long_s))
        write_table(folder / f"{depth}.csv", {"time_s": long_s, "ch1": np.pad(e[0, :, 0], (0, more)) + noise})
    with h5py.File(folder / "run.h5", "w") as run:
        run.update({"time_s": long_s, "source/waveform": np.pad(source, (0, more))})
        run["receivers/position_m"] = position_m
        for name, field in ("E", e), ("H", h):
            run[f"receivers/{name}"] = np.pad(field, [(0, 0), (0, more), (0, 0)])
    for name, ending in ("scope", "csv"), ("analyser", "s2p"):
        (folder / f"{name}.csv").write_text(f"depth_mm,file\n34,34.{ending}\n46,46.{ending}\n")


def write_probe_table(folder, size):
    hz = np.linspace(0.5e9, 10e9, size.tissue_rows)
    eps = 4 + 48 / (1 + (2j * np.pi * hz * 8e-12) ** 0.92) + 0.7 / (2j * np.pi * hz * 8.854e-12)
    eps *= np.random.default_rng(1).normal(1, 0.005, len(hz))
    write_table(
        folder / "probe.csv", {"frequency_hz": hz, "permittivity": eps.real, "loss_factor": -eps.imag}
    )


def write_body(folder, size):
    """A trunk 320 mm wide, of nested ellipses that ripple from slice to slice, with a liver."""
    x, y = np.meshgrid(*(np.linspace(-1.05, 1.05, n) for n in size.volume[:2]), indexing="ij")
    radius, off_centre = np.hypot(x, y), np.hypot(x - 0.3, y - 0.3)
    labels = np.empty(size.volume, np.uint8, order="F")
    for k, z in enumerate(np.linspace(-1, 1, size.volume[2])):
        layer = np.digitize(-radius * (1 + 0.02 * np.sin(9 * z)), [-1, -0.95, -0.85])
        labels[..., k] = np.where(off_centre**2 + z * z < 0.09, 4, layer)
    affine = np.diag([*np.divide([336, 252, 330], size.volume), 1])
    nib.save(nib.Nifti1Image(labels, affine), folder / "body.nii.gz")
    (folder / "body.csv").write_text("label,name\n1,skin\n2,fat\n3,muscle\n4,liver\n")
    (folder / "body.toml").write_text(VOXEL_CASE)


def write_links(folder, size):
    random = np.random.default_rng(2)
    nlos = random.random(size.rows) < 0.4
    columns = {f"FP_AMP{n}": random.lognormal(9 - 0.8 * nlos, 0.4).round() for n in (1, 2, 3)}
    columns |= {
        "CIR_PWR": random.lognormal(9, 0.3, size.rows).round(),
        "RXPACC": random.integers(200, 250, size.rows),
        "error": random.gumbel(3, 0.5, size.rows).round(6).astype(object),
        "person": np.array(list("ABCDE"), object)[random.integers(5, size=size.rows)],
        "label": np.where(nlos, "NLOS", "LOS").astype(object),
    }
    write_table(folder / "links.csv", columns, "%s")


def write_scenes(folder, size):
    (folder / "wire.toml").write_text(WIRE_CASE.format(cell_mm=size.cell_mm))
    (folder / "maps.toml").write_text(MAPS_CASE.format(cell_mm=3 * size.cell_mm, positions=size.positions))
    (folder / "wave.toml").write_text(WAVE_CASE.format(cell_mm=size.cell_mm))
    (folder / "ball.stl").write_bytes(stl.binary(stl.sphere(20, size.rings)))
    (folder / "ball.toml").write_text(SURFACE_CASE.format(cell_mm=size.cell_mm))


def write_pulse(folder, size):
    time_ns = np.linspace(-2, 2, size.pulse_samples)
    amplitude = np.exp(-((time_ns / 0.5) ** 2)) * np.sin(2 * np.pi * 4.1 * time_ns)
    write_table(folder / "pulse.csv", {"time_ns": time_ns, "amplitude": amplitude})
    case = EXACT_CASE.format(fat=7, depths=np.linspace(30, 50, size.depths).round(2).tolist())
    (folder / "pulse.toml").write_text(case + 'waveform = { shape = "sampled", samples = "pulse.csv" }\n')


def write_inputs(program, folder, size):
    folder.mkdir(parents=True)
    depths_mm = np.linspace(10, 30, size.depths).round(2).tolist()
    heights_mm = np.linspace(1, 20, size.heights).round(2).tolist()
    (folder / "grid.toml").write_text(GRID_CASE.format(depths=depths_mm, heights=heights_mm))
    drawn = EXACT_CASE.format(fat="{ from = 3, to = 20 }", depths="{ from = 30, to = 50 }")
    (folder / "bodies.toml").write_text(f"{drawn}population = {{ count = {size.bodies} }}\n")
    write_laboratory(program, folder, size)
    for write in write_scenes, write_pulse, write_probe_table, write_body, write_links:
        write(folder, size)
