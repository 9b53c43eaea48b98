"""Implants, receivers and antennas by position."""

import csv
import json
import unittest

import h5py
import numpy as np
import skrf
from program import ProgramTest, sets
from sample_bodies import MAPPING, lopsided_body, write_nifti
from scipy.interpolate import CubicSpline

LAYERS = """
[body]
kind = "layers"
layers = [{ tissue = "fat", thickness_mm = 5 }, { tissue = "bone_cortical" }]
[pulse]
center_ghz = 3
bandwidth_ghz = 3
[implant]
antenna = "point_dipole"
"""
SCAN = """
[body]
kind = "voxels"
file = "body.nii"
[pulse]
center_ghz = 1.5
bandwidth_ghz = 1.5
[solver]
cell_mm = 1.5
margin_mm = 10
decay_db = 40
[implant]
antenna = "point_dipole"
"""
WIRES = """
[body]
kind = "layers"
layers = [{ tissue = "fat" }]
[pulse]
center_ghz = 4
bandwidth_ghz = 4
[solver]
margin_mm = 10
decay_db = 40
[implant]
position_mm = [0, 0, -60]
gap_mm = 2
parts = [{ shape = "wire", points_mm = [[1, 0, 0], [7, 0, 0]], radius_mm = 0.25, mirrored = true }]
"""
SMALL = ["solver.cell_mm=1.5", "solver.margin_mm=10", "solver.decay_db=40"]


def spectrum(run, values, frequency_hz):
    return np.exp(-2j * np.pi * frequency_hz * run["time_s"][:]) @ values


class SceneTest(ProgramTest):
    def setUp(self):
        super().setUp()
        for name, text in {"layers": LAYERS, "scan": SCAN, "wires": WIRES}.items():
            (self.dir / f"{name}.toml").write_text(text)
        write_nifti(self.dir / "body.nii", *lopsided_body())

    def simulate(self, case, *assignments, command="simulate"):
        self.out = self.dir / f"out{len(list(self.dir.glob('out*')))}"
        more = [MAPPING] if case == "scan" else []
        self.call(command, f"{case}.toml", "-o", self.out, *sets(*more, *assignments))
        runs = [h5py.File(file) for file in sorted(self.out.glob("runs/*.h5"))]
        for run in runs:
            self.addCleanup(run.close)
        return runs

    def assert_alike(self, first, second, share):
        length = min(first.shape[-2], second.shape[-2])
        error = np.abs(first[..., :length, :] - second[..., :length, :]).max()
        self.assertLess(error, share * np.abs(first).max())

    def test_a_scene_by_position_is_the_scene_by_depth_wherever_it_is_moved(self):
        for solver in (["solver.engine=layered"], SMALL):
            with self.subTest(solver):
                short = ["implant.depth_mm=12", "implant.tilt_deg=45", "receivers.height_mm=[2, 9]"]
                (by_depth,) = self.simulate("layers", *solver, *short, "receivers.offsets_mm=[[6, 0]]")
                long = ["implant.position_mm=[30, -7, -12]", "implant.direction=[2, 0, 2]"]
                points = "receivers.points_mm=[[36, -7, 2], [36, -7, 9]]"
                (by_position,) = self.simulate("layers", *solver, *long, points)
                # The grid is the same, so only single precision is left.
                self.assert_alike(by_depth["receivers/E"][:], by_position["receivers/E"][:], 1e-5)
                np.testing.assert_allclose(by_position.attrs["implant_position_m"], [0.03, -0.007, -0.012])
                np.testing.assert_allclose(by_position["receivers/position_m"][1], [0.036, -0.007, 0.009])
                self.assertAlmostEqual(by_position.attrs["depth_m"], 0.012)
                self.assertEqual([run.attrs["format_version"] for run in (by_depth, by_position)], [1, 2])

    def test_a_position_in_a_scan_gives_components_in_the_scans_frame(self):
        common = ["body.way_out=front", "receivers.height_mm=3", "implant.direction=[0, 0, 1]"]
        (by_site,) = self.simulate("scan", *common, "body.implant_mm=[-4, 20, 120]")
        (by_position,) = self.simulate("scan", *common, "implant.position_mm=[-4, 20, 120]")
        left_head_front = np.array([[-1, 0, 0], [0, 0, 1], [0, 1, 0]])
        for field in ("receivers/E", "receivers/H"):
            self.assert_alike(by_site[field][:] @ left_head_front, by_position[field][:], 1e-5)
        np.testing.assert_allclose(by_position["receivers/position_m"][0], [-0.004, 0.0313, 0.12], atol=1e-6)
        np.testing.assert_allclose(by_position.attrs["implant_direction"], [0, 0, 1], atol=1e-12)

    def test_source_and_receiver_may_change_places(self):
        liver, flank = ([-1, 15, 118], [0.6, 0, 0.8]), ([14, 18, 124], [0, 1, 0])
        traces = []
        for (source, along), (receiver, taken) in ((liver, flank), (flank, liver)):
            (run,) = self.simulate(
                "scan",
                f"implant.position_mm={source}",
                f"implant.direction={along}",
                "implant.allow_outside_body=true",
                f"receivers.points_mm=[{receiver}]",
            )
            traces.append((run["receivers/E"][0] @ taken)[:, None])
        # Both are on one grid, but a source is spread over it otherwise than a receiver.
        self.assert_alike(*traces, 1e-2)

    def test_a_turned_antenna_is_simulated_as_a_level_one(self):
        axis = np.array([0.48, 0.6, 0.64])
        across = np.cross([0, 0, 1], axis) / np.hypot(*axis[:2])
        results = []
        for along, aside in ((np.array([1.0, 0, 0]), np.array([0, 1.0, 0])), (axis, across)):
            point = np.array([0, 0, -60]) + 9 * aside
            spans = ", ".join(f"{name}_mm = {value}" for name, value in zip("xyz", point, strict=True))
            (run,) = self.simulate(
                "wires",
                f"implant.direction={along.tolist()}",
                f"receivers.points_mm=[{point.tolist()}]",
                f"fields.monitors=[{{ name = 'spot', {spans} }}]",
            )
            e = run["receivers/E"][0]
            # Each grid has a time step of its own.
            traces = [e @ along / np.linalg.norm(e, axis=1).max(), run["ports/current"][0] / 0.01]
            results.append(
                CubicSpline(run["time_s"][:], np.stack(traces, axis=1))(np.arange(0, 1.5e-9, 1e-11))
            )
            at_receiver, monitored = np.abs(spectrum(run, e, 4e9)), run["fields/spot/4GHz"]
            volts = abs(spectrum(run, run["source/waveform"][:], 4e9)) / monitored.attrs["source_amplitude"]
            at_monitor = np.hypot(monitored["E_real"][0, 0, 0], monitored["E_imag"][0, 0, 0])
            # The monitor is interpolated between fewer cells than the receiver.
            np.testing.assert_allclose(at_monitor * volts, at_receiver, atol=0.03 * at_receiver.max())
        # The grid's axes come in another order, which pads another one and so moves the absorbing layers.
        self.assert_alike(*results, 5e-3)

    def test_implanted_antennas_give_a_touchstone_file_of_all_ports(self):
        self.simulate(
            "wires",
            "receivers.points_mm=[[0, 8, -60], [0, -8, -60]]",
            "receivers.directions=[1, 0, 0]",
            "receiving_antenna={ gap_mm = 2, length_mm = 14, radius_mm = 0.25, resistance_ohm = 75 }",
            "receiving_antenna.both_ways=true",
            command="run",
        )
        s = skrf.Network(str(self.out / "ports/position.s3p"))["3-5ghz"].s
        self.assertLess(np.abs(s - s.transpose(0, 2, 1)).max(), 0.01)  # Each run is cut 40 dB down.
        self.assertLess(np.linalg.svd(s, compute_uv=False).max(), 1)
        self.assertGreater(np.abs(s[:, 1, 0]).min(), 0.03)
        # The outer two are alike, and against 50 ohms all three antennas are the same.
        self.assertLess(np.abs(s[:, 1, 0] - s[:, 2, 0]).max(), 0.01)
        summary = json.loads((self.out / "summary.json").read_text())
        self.assertEqual(len(summary["ports"][0]["receiving_antennas"]), 2)
        self.assertEqual([link["distance_mm"] for link in summary["channel"]["links"]], [8, 8])

    def test_a_link_in_a_lossless_medium_follows_friis(self):
        self.simulate(
            "layers",
            "tissues.glass={ relative_permittivity = 4, conductivity_s_per_m = 0 }",
            "body.layers=[{ tissue = 'glass' }]",
            "pulse={ center_ghz = 4.1, bandwidth_ghz = 1 }",
            "implant.position_mm=[0, 0, -300]",
            "receivers.points_mm=[[0, 40, -300], [0, 40, -300]]",
            "receivers.directions=[[1, 0, 0], [1, 0, 1]]",
            command="run",
        )
        with open(self.out / "channel.csv") as file:
            along, slanted = csv.DictReader(file)
        # The dipole's field at 40 mm, with its near terms, on an antenna of area λ²/4π in the medium.
        k, eta = 2 * np.pi * 4.1e9 * 2 / 299792458, 376.73 / 2
        field = eta * k * 4.36e-5 / (4 * np.pi * 0.04) * abs(1 + 1 / (0.04j * k) - 1 / (0.04 * k) ** 2)
        loss_db = -10 * np.log10(field**2 / (2 * eta) * np.pi / k**2 / 1e-3)
        self.assertAlmostEqual(float(along["link_loss_db"]), loss_db, delta=0.35)  # 4 % of the field.
        self.assertAlmostEqual(float(slanted["link_loss_db"]) - float(along["link_loss_db"]), 3.01, places=2)
        self.assertAlmostEqual(float(along["delay_ns"]), 0.2668, delta=0.01)

    def test_an_array_stays_still_while_positions_are_listed_or_drawn(self):
        array = ["solver.engine=layered", "receivers.patch_center_mm=[5, 0, 20]", "receivers.patch_rows=2"]
        runs = self.simulate(
            "layers", *array, "implant.position_mm=[[0, 0, -10], [8, 3, -20]]", command="run"
        )
        expected = [[x, y, 0.0025] for y in (-0.02, 0.02) for x in (-0.035, 0.005, 0.045)]
        for run in runs:
            np.testing.assert_allclose(run["receivers/position_m"][:], expected, atol=1e-9)
        with open(self.out / "runs.csv") as file:
            rows = [(row["run"], row["depth_mm"]) for row in csv.DictReader(file)]
        self.assertEqual(rows, [("position_mm_0_0_-10.h5", "10"), ("position_mm_8_3_-20.h5", "20")])

        drawn = ["implant.position_mm={ from = [-9, 0, -30], to = [9, 1, -20] }", "population.count=20"]
        self.simulate("layers", *array, *drawn, command="run")
        with h5py.File(self.out / "population/block_0000.h5") as block:
            positions_mm = 1e3 * block["implant_position_m"][:]
        self.assertTrue(np.all((positions_mm >= [-9, 0, -30]) & (positions_mm <= [9, 1, -20])))
        self.assertTrue(np.all(np.ptp(positions_mm, axis=0) > [9, 0.5, 5]))
        self.call("report", self.out)

    def test_a_sweep_of_sites_needs_no_depths(self):
        sites = ["body.implant_mm=[[-4, 20, 120], [0, 22, 118]]", "body.way_out=front"]
        runs = self.simulate("scan", *sites, "receivers.height_mm=3", "solver.decay_db=20")
        np.testing.assert_allclose(sorted(run.attrs["depth_m"] for run in runs), [0.0063, 0.0083])
        (self.dir / "body.nii").unlink()
        self.call("report", self.out)

    def test_receivers_go_on_the_skin_of_any_side(self):
        layout = ["receivers.belt_center_mm=[-4, 18, 120]", "receivers.belt_count=4", "receivers.lift_mm=2"]
        more = [
            "receivers.points_mm=[[-4, 18, 150]]",
            "receivers.on_skin=true",
            "receivers.polarization=normal",
        ]
        facts = self.json(
            "phantom", "scan.toml", *sets(MAPPING, "implant.position_mm=[-4, 18, 120]", *layout, *more)
        )
        normals = [receiver["direction"] for receiver in facts["receivers"]]
        np.testing.assert_allclose(
            normals, [[0, 0, 1], [0, 1, 0], [-1, 0, 0], [0, -1, 0], [1, 0, 0]], atol=0.2
        )
        faces_mm = [135.6, 28.3, 19.55, -8.3, 10.45]
        for receiver, normal, face_mm in zip(facts["receivers"], np.round(normals), faces_mm, strict=True):
            self.assertAlmostEqual(normal @ receiver["position_mm"], face_mm + 2, delta=0.05)

    def test_what_cannot_be_placed_is_refused_and_still_drawn(self):
        outside = sets(MAPPING, "implant.position_mm=[-4, 40, 120]", "receivers.points_mm=[[0, 18, 120]]")
        self.assert_refused(
            ["simulate", "scan.toml", "-o", "out", *outside], r"position_mm.*outside the body"
        )
        facts = self.json("phantom", "scan.toml", "-o", "pictures", *outside)
        self.assertRegex(facts["faults"][0]["problem"], "outside the body")
        self.assertIn("implant positions", (self.dir / "pictures/slices.html").read_text())
        for assignments, pattern in {
            ("implant.depth_mm=9",): r"depth_mm.*position_mm places",
            ("implant.direction=[0, 0, 0]",): "points nowhere",
            ("implant.direction=[0, 1, 0]", "implant.tilt_deg=5"): r"tilt_deg.*no effect",
            ("receivers.points_mm=[[0, 0, 5]]", "receivers.height_mm=3"): r"height_mm.*no effect",
            (
                "receivers.points_mm=[[0, 0, 5]]",
                "receivers.directions=[[1, 0, 0], [0, 1, 0]]",
            ): "2 directions for 1",
            ("receivers.points_mm=[[0, 0, -60]]",): "within 1 mm",
            ("receivers.belt_center_mm=[0, 0, -9]",): "does not close",
            (
                "receivers.points_mm=[[9, 0, -60]]",
                "receiving_antenna.antenna=dipole",
            ): "touches another antenna",
        }.items():
            with self.subTest(assignments):
                self.assert_refused(["check", "wires.toml", *sets(*assignments)], pattern)


if __name__ == "__main__":
    unittest.main()
