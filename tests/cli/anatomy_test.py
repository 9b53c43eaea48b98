"""Labels into tissues, a CT into a body, the implant's place, and users' own tissues."""

import csv
import unittest
import zipfile

import h5py
import nibabel as nib
import numpy as np
import sample_bodies as bodies
from PIL import Image
from program import TINY_CASE, ProgramTest, sets

LABELS, AFFINE = bodies.lopsided_body()
NEAR = "solver.margin_mm=10"


def centred_voxels(voxel_mm, shape):
    """x and y of each voxel, for a volume centred on the origin, and its affine."""
    affine = np.diag([voxel_mm] * 3 + [1.0])
    affine[:3, 3] = -voxel_mm * (np.array(shape) - 1) / 2
    x, y, _ = voxel_mm * np.indices(shape) + affine[:3, 3, None, None, None]
    return x, y, affine


class Mapping(ProgramTest):
    def setUp(self):
        super().setUp()
        bodies.write_nifti(self.dir / "body.nii", LABELS, AFFINE)
        (self.dir / "case.toml").write_text(
            'body = { kind = "voxels", file = "body.nii" }\nimplant.depth_mm = 9'
        )

    def test_the_mapping_is_written_edited_and_kept(self):
        self.assert_refused(["check", "case.toml"], r"label 77 \(84 voxels\)", r"label 300 \(315 voxels\)")
        (self.dir / "body.ctbl").write_text(
            "1 skin 0 0 0 0\n2 =cmd 0 0 0 0\n3 Segment_3 0 0 0 0\n300 liver 0 0 0 0"
        )
        self.call("phantom", "body.nii", "-o", "out")
        self.assertIn("label 77", (self.out / "slices.html").read_text())
        mapping = self.out / "mapping.csv"
        rows = list(csv.DictReader(mapping.read_text().splitlines()))
        self.assertEqual([row["tissue"] for row in rows], ["air", "skin_dry", "", "", "", "liver"])
        self.assertEqual(rows[2]["name"], "'=cmd")
        edited = "My mapping\r\nLabel;Tissue\r\n2;Fat\r\n\r\n3;muscle\r\n77;bone_cortical\r\n"
        mapping.write_bytes(edited.encode("utf-8-sig"))
        facts = self.json("phantom", "case.toml", *sets("body.mapping=out/mapping.csv", NEAR), "-o", "out")
        self.assertEqual(
            bodies.path_in(facts), [("skin_dry", 0.8), ("fat", 3.2), ("muscle", 4.8), ("liver", 0.2)]
        )
        self.assertEqual(mapping.read_bytes(), edited.encode("utf-8-sig"))
        self.assertIn("insulation", (self.out / "slices.html").read_text())
        mapping.write_text("label,tissue\n2,fatt\n2.5,fat\n")
        self.assert_refused(
            ["check", "case.toml", *sets("body.mapping=out/mapping.csv")], r"mapping.csv:3: 2.5"
        )

    def test_a_mapping_takes_no_guesses(self):
        keys = ["tissues.gel={relative_permittivity=20, conductivity_s_per_m=1}"]
        self.assert_refused(
            ["phantom", "body.nii", *sets('body.mapping={3="gell_muscle", 77="gel2"}', *keys)],
            "gell_muscle",
            "gel2",
        )
        facts = self.json("phantom", "body.nii", *sets('body.mapping={2="infiltrated_fat"}'))
        self.assertEqual(facts["labels"][2]["tissue"], "fat_infiltrated")

    def test_a_material_keeps_its_values_unless_it_has_a_tissues_very_name(self):
        names = ["free_space", "phantom_skin", "fat_2", "Muscle"]
        (self.dir / "body_materials.txt").write_text("".join(f"#material: 9 1 1 0 {n}\n" for n in names))
        tissues = [row["tissue"] for row in self.json("phantom", "body.nii")["labels"][:4]]
        self.assertEqual(tissues, ["air", "phantom_skin", "fat_2", "muscle"])

    def test_masks_are_whole_organs_and_outdate_their_mapping(self):
        (self.dir / "masks").mkdir()
        for name, label in {"aorta": bodies.LIVER, "=muscle": bodies.MUSCLE}.items():
            bodies.write_nifti(self.dir / f"masks/{name}.nii", 255 * (label == LABELS).astype("u1"), AFFINE)
        self.call("phantom", "masks", "-o", "out")
        words = ["phantom", "masks", *sets("body.mapping=out/mapping.csv")]
        self.assertEqual([row["tissue"] for row in self.json(*words)["labels"]], ["air", "muscle", "blood"])
        (self.dir / "masks/=muscle.nii").unlink()
        self.assert_refused(words, 'mapping.csv:3: label 1 is .*muscle" here, but "aorta"')
        self.assertEqual([row["tissue"] for row in self.json("phantom", "masks")["labels"]], ["air", "blood"])

    def test_each_mask_has_its_own_slope(self):
        (self.dir / "masks").mkdir()
        for name, label, kind in (
            ("liver", bodies.LIVER, "u1"),
            ("rib", bodies.BONE, "i1"),
            ("fat", bodies.FAT, "f4"),
        ):
            mask = nib.Nifti1Image((label == LABELS).astype(float), AFFINE, dtype=kind)
            nib.save(mask, self.dir / f"masks/{name}.nii.gz")
        self.assertAlmostEqual(nib.load(self.dir / "masks/liver.nii.gz").dataobj.slope, 1 / 255)
        counts = {row["name"]: row["voxels"] for row in self.json("phantom", "masks")["labels"]}
        self.assertEqual((counts["liver"], counts["rib"]), (315, 84))

    def test_a_built_in_table_does_not_override_the_files_own(self):
        def save(names):
            image = nib.Nifti1Image(np.where(LABELS > 3, 7, LABELS), AFFINE)
            table = "".join(f'<Label Key="{key}"><![CDATA[{name}]]></Label>' for key, name in names.items())
            image.header.extensions.append(nib.nifti1.Nifti1Extension(0, table.encode()))
            nib.save(image, self.dir / "body.nii")

        words = ["phantom", "body.nii", *sets("body.names=totalsegmentator")]
        save({1: "spleen", 7: "aorta"})  # As in TotalSegmentator 1.
        self.assert_refused(words, 'label 7 is "aorta" there, but "pancreas"', "remove this key")
        for names in {1: "Spleen", 2: "right kidney", 7: "pancreas"}, {7: "Segment_7"}:
            save(names)
            self.assertEqual(self.json(*words)["labels"][-1]["tissue"], "pancreas")

    def test_unlabelled_voxels_on_the_path_are_gas_only_if_the_mapping_says_so(self):
        bodies.write_nifti(self.dir / "body.nii", np.where(LABELS == bodies.LIVER, 0, LABELS), AFFINE)
        words = ["phantom", "case.toml", *sets(NEAR, "implant.depth_mm=12")]
        self.assert_refused([*words, *sets(bodies.MAPPING)], "8.8 mm below the skin.*unlabelled", '0 = "air"')
        facts = self.json(*words, *sets(bodies.MAPPING.replace("{", '{0="air", ')))
        self.assertEqual(bodies.path_in(facts)[-1], ("internal_air", 3.2))

    def test_a_zip_is_entered_at_austinmans_slice_if_it_has_that_whatever_the_mapping(self):
        picture = np.zeros((400, 30), "u1")
        picture[20:390, 2:28] = 204
        picture[21:389, 3:27] = 136
        Image.fromarray(picture).save(self.dir / "slice.png")
        for first, site in {1420: "slice 1427, row 370", 0: "middle"}.items():
            with zipfile.ZipFile(self.dir / "body.zip", "w") as archive:
                for number in range(first, first + 20):
                    archive.write(self.dir / "slice.png", f"{number}.png")
            for more in [], ['body.mapping={136="muscle"}']:
                done = self.call("phantom", "case.toml", *sets("body.file=body.zip", NEAR, *more))
                self.assertIn(f"body.zip, {site}", done.stdout)

    def test_organs_without_a_body_are_refused(self):
        bodies.write_nifti(self.dir / "body.nii", np.where(LABELS > 3, LABELS, 0), AFFINE)
        self.assert_refused(
            ["check", "case.toml", *sets(bodies.MAPPING)], "no body around them", "organ_labels"
        )


class Placing(ProgramTest):
    def placed(self, *keys):
        return self.json("phantom", "body.nii", *sets(NEAR, *keys))

    def write_cylinder(self, voxel_mm=2):
        """Of radius 50 mm, with 4 mm of skin and 10 of fat, and a liver around (15, 20)."""
        x, y, affine = centred_voxels(voxel_mm, (112 // voxel_mm, 112 // voxel_mm, 21))
        labels = np.digitize(np.hypot(x, y), [50, 46, 36]).astype("u2")
        labels[np.hypot(x - 15, y - 20) < 8] = bodies.LIVER
        bodies.write_nifti(self.dir / "body.nii", labels, affine)

    def test_point_organ_and_skin_agree_on_the_radial_way(self):
        self.write_cylinder()
        for site in ("body.implant_mm=[15, 20, 0]", "body.organ=liver", "body.skin_point_mm=[30, 40, 0]"):
            with self.subTest(site):
                facts = self.placed(bodies.MAPPING, site, "implant.depth_mm=25")
                # Voxels of 2 mm put each interface within 1 mm, and so the direction within 3 degrees.
                radial = np.array([*facts["skin_point_mm"][:2], 0])
                np.testing.assert_allclose(radial, [30, 40, 0], atol=3)
                self.assertGreater(
                    np.dot(facts["way_out"], radial / np.linalg.norm(radial)), np.cos(np.radians(3))
                )
                self.assertEqual(
                    [name for name, _ in bodies.path_in(facts)], ["skin_dry", "fat", "muscle", "liver"]
                )
                np.testing.assert_allclose(
                    [layer["from_mm"] for layer in facts["path"]], [0, 4, 14, 17], atol=1.5
                )

    def test_a_point_gives_the_depth(self):
        self.write_cylinder()
        facts = self.placed(bodies.MAPPING, "body.implant_mm=[1, 20.5, 0]", "body.way_out=front")
        self.assertEqual((facts["skin_point_mm"], facts["path"][-1]["depths_mm"]), ([1, 50, 0], [29.5]))

    def test_sites_that_miss_are_refused(self):
        self.write_cylinder()
        for key, words in {
            "body.implant_mm=[50, 50, 0]": "outside the body",
            "body.skin_point_mm=[0, 200, 0]": "no skin",
            "body.organ=spleen": "give one of fat, liver",
            "body.slice=3": "for PNG slices",
        }.items():
            self.assert_refused(["phantom", "body.nii", *sets(bodies.MAPPING, key)], words)

    def test_organ_labels_stay_on_a_ct_whose_header_is_corrected(self):
        x, y, affine = centred_voxels(3, (40, 40, 12))
        hu = np.where(np.hypot(x, y) < 50, 45, -1000).astype("<i2")
        organ = (np.hypot(x - 15, y - 20) < 8).astype("u1")
        bodies.write_nifti(self.dir / "body.nii", hu, affine)
        bodies.write_nifti(self.dir / "same.nii", organ, affine)
        bodies.write_nifti(self.dir / "turned.nii", *bodies.stored_as(organ, affine, (1, 0, 2), (-1, -1, 1)))
        (self.dir / "ct.raw").write_bytes(hu.tobytes("F"))
        (self.dir / "organ.raw").write_bytes(organ.tobytes("F"))
        keys = [NEAR, "body.axes=LPS", "body.spacing_mm=2.5", 'body.mapping={1="liver"}', "body.organ=liver"]
        raw = ["body.shape=[40, 40, 12]", "body.value_type=int16"]
        for ct, labels in [("body.nii", "same.nii"), ("body.nii", "turned.nii"), ("ct.raw", "organ.raw")]:
            more = [f"body.organ_labels={labels}", *(raw if ct == "ct.raw" else [])]
            facts = self.json("phantom", ct, *sets(*keys, *more))
            point = np.array(facts["skin_point_mm"]) - facts["site_depth_mm"] * np.array(facts["way_out"])
            # The organ's middle is at voxel (24.5, 26.2), and the implant in the nearest one.
            np.testing.assert_allclose(point[:2] / -2.5, [24.5, 26.2], atol=0.6, err_msg=labels)

    def test_a_ct_becomes_a_body_without_its_table(self):
        x, y, affine = centred_voxels(2, (64, 76, 24))
        edge = np.clip((50 - np.hypot(x, y)) / 2 + 0.5, 0, 1)  # blurred over a voxel
        hu = -1000 + edge * np.where(np.hypot(x, y) < 38, 1045, 900)
        for centre, radius, value in [((0, 26), 5, 900), ((0, 6), 11, -800), ((0, -20), 11, -1000)]:
            hu[np.hypot(x - centre[0], y - centre[1]) < radius] = value
        hu[(y < -50) & (y > -54)] = hu[y < -60] = 250  # a thin table that touches, and a thick one
        hu += np.random.default_rng(1).normal(0, 12, hu.shape)
        bodies.write_nifti(self.dir / "body.nii", hu.astype("f4"), affine)
        facts = self.placed(
            "body.skin_point_mm=[0, 50, 0]", "body.way_out=front", "body.skin_mm=1.6", "implant.depth_mm=85"
        )
        path = bodies.path_in(facts)
        names = [
            "skin_dry",
            "fat",
            "muscle",
            "bone_cortical",
            "muscle",
            "lung_inflated",
            "muscle",
            "internal_air",
            "muscle",
        ]
        self.assertEqual([name for name, _ in path], names)
        self.assertEqual(path[0][1], 1.6)
        np.testing.assert_allclose(
            [layer["from_mm"] for layer in facts["path"]], [0, 1.6, 12, 19, 29, 33, 55, 59, 81], atol=1.5
        )
        # The tables are a quarter of the body's volume; a sliver stays where one touches.
        self.assertAlmostEqual(
            sum(row["volume_ml"] for row in facts["tissues"]) / (np.pi * 25 * 4.8), 1, delta=0.03
        )


class Traces(ProgramTest):
    def traces(self, *keys):
        folder = f"out{len(list(self.dir.glob('out*')))}"
        self.call(
            "simulate",
            "tiny.toml",
            "-o",
            folder,
            *sets("implant.depth_mm=10", "solver.allow_coarse_cells=true", *keys),
        )
        (file,) = (self.dir / folder).glob("runs/*.h5")
        with h5py.File(file) as run:
            return run["receivers/E"][()]

    def test_a_block_as_layers_and_as_voxels_gives_the_same_traces(self):
        layers = '[{tissue="skin_dry", thickness_mm=1.5}, {tissue="fat", thickness_mm=6}, {tissue="muscle"}]'
        expected = self.traces(f'body={{kind="layers", layers={layers}}}')
        block = np.broadcast_to(np.array([3] * 9 + [2] * 4 + [1] + [0] * 2, "u1"), (5, 6, 16))
        bodies.write_nifti(self.dir / "block.nii", block, np.diag([2, 3, 1.5, 1]))
        found = self.traces('body={kind="voxels", file="block.nii"}', bodies.MAPPING)
        # The same media on the same grid differ only by rounding in single precision.
        np.testing.assert_allclose(found, expected, atol=1e-5 * np.abs(expected).max())


class OwnTissues(ProgramTest):
    def setUp(self):
        super().setUp()
        self.ghz = np.linspace(2, 6, 41)
        self.eps = self.water(self.ghz) * (1 + np.random.default_rng(2).normal(0, 0.01, 41))
        rows = "".join(
            f"{1000 * f:g}\t{eps.real}\t{-eps.imag}\n" for f, eps in zip(self.ghz, self.eps, strict=True)
        )
        (self.dir / "gel.csv").write_text("Probe export\nFrequency (MHz)\te'\te''\n" + rows)

    @staticmethod
    def water(ghz):
        omega = 2e9 * np.pi * np.asarray(ghz)
        return 5 + 60 / (1 + (1j * omega * 12e-12) ** 0.9) + 0.8 / (1j * omega * 8.8541878128e-12)

    def spectrum(self, *words):
        found = self.json("tissue", *words)
        hz, real, sigma = (
            np.array([point[key] for point in found["points"]])
            for key in ("frequency_hz", "permittivity", "conductivity_s_per_m")
        )
        return hz / 1e9, real - 1j * sigma / (2 * np.pi * hz * 8.8541878128e-12), found["table_fit"]

    def test_cole_cole_terms_and_scales(self):
        gel = (
            "tissues.gel={eps_inf=5, conductivity_s_per_m=0.8, terms=[{delta_eps=60, tau_ps=12, alpha=0.1}]}"
        )
        ghz, eps, _ = self.spectrum("gel", "--case", "tiny.toml", *sets(gel))
        np.testing.assert_allclose(eps, self.water(ghz), rtol=1e-12)
        scales = sets(
            "tissues.muscle.permittivity_scale=1.1",
            "body.permittivity_scale=0.5",
            "body.conductivity_scale=2",
        )
        for name, scale in {"muscle": 0.55, "liver": 0.5}.items():
            plain, scaled = self.spectrum(name)[1], self.spectrum(name, "--case", "tiny.toml", *scales)[1]
            np.testing.assert_allclose(scaled, scale * plain.real + 2j * plain.imag, rtol=1e-12)

    def test_a_noisy_table_is_fitted_with_its_error(self):
        ghz, eps, fit = self.spectrum("gel.csv")
        np.testing.assert_allclose(eps, self.water(ghz), rtol=0.005)  # 1 % of noise, averaged over 41 rows
        noise = np.sqrt(np.mean(np.abs(self.eps / self.water(self.ghz) - 1) ** 2))
        self.assertAlmostEqual(fit["rms_relative_error"] / noise, 1, delta=0.1)

    def test_a_table_must_cover_the_pulse_and_is_kept_with_the_study(self):
        (self.dir / "tiny.toml").write_text(TINY_CASE + '[tissues.fat]\ntable = "gel.csv"\n')
        self.assert_refused(["check", "tiny.toml", *sets("pulse.center_ghz=6")], "covers 2 to 6 GHz")
        keys = sets("implant.depth_mm=10", "solver.allow_coarse_cells=true")
        self.call("simulate", "tiny.toml", "-o", "out", *keys)
        digest = self.json("phantom", "tiny.toml", *keys)["body_digest"]
        (self.dir / "gel.csv").unlink()
        self.assertEqual(self.json("phantom", "out/case.toml")["body_digest"], digest)


if __name__ == "__main__":
    unittest.main()
