"""Every format gives the same body, and a damaged file a quick message."""

import bz2
import gzip
import struct
import unittest

import h5py
import nibabel as nib
import numpy as np
import sample_bodies as bodies
from PIL import Image
from program import ProgramTest, memory_cap, sets

LABELS, AFFINE = bodies.lopsided_body()
SITE = ["body.organ=liver", "body.way_out=front", "implant.depth_mm=12", "solver.margin_mm=20"]
PATH = [("skin_dry", 0.8), ("fat", 3.2), ("muscle", 4.8), ("liver", 3.2)]
SPACING = "body.spacing_mm=[1.5, 0.8, 2.2]"


class Formats(ProgramTest):
    def setUp(self):
        super().setUp()
        bodies.write_nifti(self.dir / "body.nii", LABELS, AFFINE)
        self.digest = self.placed("body.nii", bodies.MAPPING)["body_digest"]

    def placed(self, file, *more):
        return self.json("phantom", file, *sets(*SITE, *more))

    def assert_same_body(self, file, *more):
        facts = self.placed(file, *more)
        self.assertEqual(bodies.path_in(facts), PATH)
        self.assertEqual(facts["body_digest"], self.digest)
        return facts

    def test_axis_orders_and_flips(self):
        writers = {
            "s.nii.gz": bodies.write_nifti,
            "q.nii": lambda *given: bodies.write_nifti(*given, "qform", nib.Nifti2Image),
            "p.hdr": lambda *given: bodies.write_nifti(*given, "qform", nib.Nifti1Pair),
            "n.nrrd": bodies.write_nrrd,
            "m.mhd": bodies.write_mhd,
        }
        for number, orientation in enumerate(bodies.ORIENTATIONS):
            name = list(writers)[number % len(writers)]
            with self.subTest(name=name, orientation=orientation):
                labels, affine = bodies.stored_as(LABELS, AFFINE, *orientation)
                writers[name](self.dir / name, labels, affine)
                facts = self.assert_same_body(name, bodies.MAPPING)
                self.assertEqual(facts["shape"], list(labels.shape))
                self.assertEqual(facts["axes"], "".join(nib.aff2axcodes(affine)))
                self.assertEqual(bodies.counts_in(facts), bodies.label_counts(LABELS))
                np.testing.assert_allclose(facts["affine_mm"], affine, atol=1e-4)  # single precision

    def test_an_oblique_body_is_the_same_along_its_own_axes(self):
        turn = bodies.turned(31, [1, 2, 3])
        bodies.write_nifti(self.dir / "o.nii", LABELS, turn @ AFFINE, "qform")
        frame = [f"body.way_out={turn[:3, 1].tolist()}", f"body.up={turn[:3, 2].tolist()}"]
        self.assert_same_body("o.nii", bodies.MAPPING, *frame)

    def test_labels_that_the_writer_scaled(self):
        image = nib.Nifti1Image(LABELS.astype(float), AFFINE, nib.Nifti1Header(endianness=">"))
        image.set_data_dtype(">i2")
        nib.save(image, self.dir / "scaled.nii")
        self.assertNotEqual(nib.load(self.dir / "scaled.nii").dataobj.slope, 1)
        self.assert_same_body("scaled.nii", bodies.MAPPING)

    def test_a_header_without_directions_lies_as_in_nibabel(self):
        for name, kind in {"a.img": nib.AnalyzeImage, "n.nii": nib.Nifti1Image}.items():
            image = kind(LABELS.astype("i2"), None)
            image.header.set_zooms([1.5, 0.8, 2.2])
            nib.save(image, self.dir / name)
            np.testing.assert_allclose(
                self.json("phantom", name)["affine_mm"], nib.load(self.dir / name).affine, atol=1e-4
            )

    def test_raw(self):
        (self.dir / "b.bin").write_bytes(b"12345" + LABELS.astype(">u2").tobytes("F"))
        layout = ["body.shape=[23, 30, 17]", "body.value_type=uint16", "body.big_endian=true"]
        self.assert_same_body("b.bin", bodies.MAPPING, SPACING, "body.header_bytes=5", *layout)

    def test_virtual_population(self):
        (self.dir / "Duke.raw").write_bytes((LABELS % 256).astype("u1").tobytes("F"))
        rows = "".join(
            f"{label % 256}\t0.5\t1\t0\tAdult_male/{name}\r\n" for label, name in bodies.NAMES.items()
        )
        sizes = "nx\t23\nny\t30\nnz\t17\n\nSpatial steps [m]\ndx\t0.0015\ndy\t0.0008\ndz\t0.0022\n"
        (self.dir / "Duke.txt").write_text(f"{rows}\nGrid extent (number of cells)\n{sizes}")
        self.assert_same_body("Duke.raw")
        self.assert_same_body("Duke.txt")

    def test_gprmax(self):
        with h5py.File(self.dir / "g.h5", "w") as file:
            positions = np.searchsorted([0, *bodies.NAMES], LABELS) - 1
            file.create_dataset("data", data=positions.astype("i2"), chunks=(5, 7, 9), compression="gzip")
            file.attrs["dx_dy_dz"] = [0.0015, 0.0008, 0.0022]
        names = ["SkinDry", "Fat", "Muscle", "BoneCortical", "Liver"]
        (self.dir / "g_materials.txt").write_text(
            "## Tissues\n\n" + "".join(f"#material: 9 1 1 0 {n}\n" for n in names)
        )
        facts = self.assert_same_body("g.h5")
        self.assertEqual((facts["shape"], facts["spacing_mm"]), ([23, 30, 17], [1.5, 0.8, 2.2]))

        def digest(*lines):
            (self.dir / "own.txt").write_text(
                "".join(f"#material: 9 1 1 0 {n}\n" for n in names[:4]) + "\n".join(lines)
            )
            return self.placed("g.h5", "body.names=own.txt", "body.organ=4")["body_digest"]

        own = [
            "tissues.gel.eps_inf=4",
            "tissues.gel.conductivity_s_per_m=0.5",
            "tissues.gel.terms=[{delta_eps=40, tau_ps=8}]",
        ]
        same = self.placed("g.h5", 'body.mapping={4="gel"}', *own)["body_digest"]
        self.assertEqual(digest("#material: 4 0.5 1 0 gel", "#add_dispersion_debye: 1 40 8e-12 gel"), same)
        self.assertNotEqual(digest("#material: 4 0.5 1 0 gel"), same)

    def test_png_folders(self):
        (self.dir / "stack").mkdir()
        for k in range(LABELS.shape[2]):
            Image.fromarray(LABELS[::-1, ::-1, k].T.copy()).save(self.dir / f"stack/slice-{k + 1}.png")
        self.assert_same_body("stack", bodies.MAPPING, SPACING, "body.axes=LPS")
        self.assert_refused(["phantom", "stack"], "size of its voxels")
        for k in range(LABELS.shape[2]):
            picture = Image.fromarray((LABELS[:, :, k].T % 256).astype("u1"))
            picture.putpalette([shade for index in range(256) for shade in (index, 7, 255 - index)])
            picture.save(self.dir / f"stack/slice-{k + 1}.png")
        self.assert_same_body("stack", bodies.MAPPING.replace("300", "44"), SPACING, "body.axes=RAS")

    def test_overlapping_segments_and_masks_go_to_the_smaller(self):
        nested = [LABELS > 0, LABELS > 1, LABELS > 2, LABELS == bodies.BONE, LABELS == bodies.LIVER]
        names = list(bodies.NAMES.values())
        fields = "".join(
            f"Segment{n}_Name:={name}\nSegment{n}_Layer:={min(n, 3)}\nSegment{n}_LabelValue:={1 + n // 4}\n"
            for n, name in enumerate(names)
        )
        bodies.write_nrrd(
            self.dir / "s.seg.nrrd", np.stack([*nested[:3], nested[3] + 2 * nested[4]], 3), AFFINE, fields
        )
        self.assert_same_body("s.seg.nrrd")
        (self.dir / "masks").mkdir()
        for name, label in zip(names, bodies.NAMES, strict=True):
            bodies.write_nifti(self.dir / f"masks/{name}.nii.gz", (label == LABELS).astype("u1"), AFFINE)
        self.assert_same_body("masks")

    def test_tables_of_names(self):
        forms = {
            "t.ctbl": ("# Color table file\n0 Background 0 0 0 0\n", "{} {} 128 174 128 255\n"),
            "t.csv": ("LabelValue,Name,Color_R,Color_G,Color_B\n", "{},{},1,2,3\n"),
            "id.csv": ("id,name,color\n", "{},{},#ff0000\n"),
            "snap.txt": (
                '# IDX -R- -G- -B- -A-- VIS MSH LABEL\n0 0 0 0 0 0 0 "Clear Label"\n',
                '{} 9 0 0 1 1 1 "{}"\n',
            ),
        }
        for name, (head, row) in forms.items():
            with self.subTest(name):
                (self.dir / name).write_text(
                    head + "".join(row.format(*item) for item in bodies.NAMES.items())
                )
                self.assert_same_body("body.nii", f"body.names={name}")


class DamagedFiles(ProgramTest):
    def call(self, *words, **options):
        return super().call(*words, preexec_fn=memory_cap(2**29), timeout=20, **options)

    def refused(self, name, content, *patterns):
        (self.dir / name).write_bytes(content)
        self.assert_refused(["phantom", name], name, *patterns)

    def test_nifti(self):
        whole = nib.Nifti1Image(LABELS, AFFINE).to_bytes()

        def with_shape(*shape):
            return whole[:42] + struct.pack("<3h", *shape) + whole[48:]

        self.refused("a.nii", whole[:200], "cut short")
        self.refused("a.nii", whole[:-1], "need 23460 bytes", "only 23459")
        self.refused("a.nii.gz", gzip.compress(whole)[:-20], "cut short")
        self.refused("a.nii.gz", gzip.compress(whole)[:-8] + bytes(8), "damaged")
        self.refused("a.nii.gz", gzip.compress(with_shape(23, 30, 16)), "disagrees")
        self.refused("a.nii.gz", gzip.compress(with_shape(4000, 4000, 200)), "cut short")
        self.refused("a.nii", with_shape(30000, 30000, 30000), "the limit is")
        self.refused("a.nii", with_shape(23, -30, 17), "-30")
        self.refused(
            "a.nii", nib.Nifti1Image(LABELS / 2, AFFINE).to_bytes(), r"\(1, 2, 1\) is 0.5", "nearest"
        )
        self.refused(
            "a.nii", nib.Nifti1Image(np.stack([LABELS] * 2, 3), AFFINE).to_bytes(), "three-dimensional"
        )

    def test_nothing_but_a_line_end_may_follow_the_voxels(self):
        voxels = bytes(range(8)) * 64
        header = "NRRD0004\ntype: uchar\ndimension: 3\nsizes: 8 8 8\nspacings: 1 1 1\nencoding: {}\n\n"
        for encoding, pack in {"raw": bytes, "gzip": gzip.compress, "bzip2": bz2.compress}.items():
            start = header.format(encoding).encode()
            for surplus in 1, 2, 40:
                self.refused("a.nrrd", start + pack(bytes(surplus) + voxels), "disagrees")
            self.refused("a.nrrd", start + pack(voxels)[:-6], "cut short")
            for data in pack(voxels + b"\r\n"), pack(voxels) + b"\n", pack(voxels[:99]) + pack(voxels[99:]):
                (self.dir / "a.nrrd").write_bytes(start + data)
                self.assertEqual(
                    bodies.counts_in(self.json("phantom", "a.nrrd")), [(i, 64) for i in range(8)]
                )

    def test_headers_in_text(self):
        bodies.write_nrrd(self.dir / "n.nrrd", LABELS, AFFINE)
        nrrd = (self.dir / "n.nrrd").read_bytes()
        self.refused("n.nrrd", nrrd.replace(b"23 30 17", b"23 30 18"), "disagrees")
        self.refused("n.nrrd", nrrd.replace(b"23 30 17", b"23 30 99999999999"), "the limit is")
        self.refused("n.nrrd", nrrd.replace(b"endian: big\n", b""), "endian")
        bodies.write_mhd(self.dir / "m.mhd", LABELS, AFFINE)
        header = (self.dir / "m.mhd").read_bytes()
        (self.dir / "m.mhd").write_bytes(header.replace(b"USHORT", b"UCHAR"))
        self.assert_refused(["phantom", "m.mhd"], "m.raw", "disagrees")
        self.refused("m.mhd", header.replace(b"m.raw", b"%n%s 1 2 1"), "not a pattern")

    def test_other_files(self):
        with h5py.File(self.dir / "g.h5", "w") as file:
            file["model/labels"] = LABELS
        self.assert_refused(["phantom", "g.h5"], 'no data set "data"', "/model/labels")
        self.refused("IM0001", bytes(128) + b"DICM" + bytes(9), "dcm2niix")
        self.refused("b.raw", bytes(99), "body.shape")


if __name__ == "__main__":
    unittest.main()
