"""Files that hold less than a whole body: cropped scans, and organ labels alone."""

import unittest

import numpy as np
import sample_bodies as bodies
from program import ProgramTest, sets

VOXEL_MM = 4
AFFINE = np.diag([VOXEL_MM] * 3 + [1.0])
AFFINE[:3, 3] = -160, -112, -40
X, Y, Z = VOXEL_MM * np.indices((81, 57, 21)) + AFFINE[:3, 3, None, None, None]
ALL = np.full(X.shape, True)
AIR, SKIN, FAT, MUSCLE, LUNG, GAS = range(6)
HU = np.array([-1000, 20, -100, 40, -820, -1000], "i2")
NEAR = ["solver.margin_mm=10", "implant.antenna=point_dipole", "receivers.height_mm=5"]


def chest():
    """An elliptic trunk with two lungs, an airway from end to end, and a ball of gas."""
    parts = sum(np.hypot(X / (150 - mm), Y / (100 - mm)) < 1 for mm in (0, 5, 16)).astype("u1")
    parts[np.hypot((np.abs(X) - 80) / 42, Y / 56) < 1] = LUNG
    parts[np.hypot(X, Y + 12) < 10] = parts[np.hypot(np.hypot(X - 12, Y + 52), Z) < 18] = GAS
    return parts


CROPS = {
    "both sides": np.abs(X) <= 100,
    "one side": X >= -60,
    "midline": X >= 0,
    "back": Y >= -12,
    "gas from behind": Y >= -52,
    "edge": (X <= 80) & (Y >= 0),
    "corner": (X <= 16) & (Y >= -52) & (Z >= 0),
    "every face": (np.abs(X) <= 72) & (Y >= -48) & (np.abs(Z) <= 28),
}


class CroppedScans(ProgramTest):
    def read(self, values, kept=ALL, *keys):
        box = tuple(slice(where.min(), where.max() + 1) for where in np.nonzero(kept))
        affine = AFFINE.copy()
        affine[:3, 3] += [VOXEL_MM * part.start for part in box]
        bodies.write_nifti(self.dir / "body.nii", values[box], affine)
        return self.json("phantom", "body.nii", *sets(*NEAR, "body.implant_mm=[8, 20, 12]", *keys))

    @staticmethod
    def voxels(facts, *tissues):
        return round(sum(row["volume_ml"] for row in facts["tissues"] if row["tissue"] in tissues) / 0.064)

    def test_a_ct_keeps_its_cavities_and_its_depths(self):
        parts = chest()
        whole = self.read(HU[parts])
        for name, kept in CROPS.items():
            with self.subTest(name):
                facts = self.read(HU[parts], kept)
                for tissue, part in ("lung_inflated", LUNG), ("internal_air", GAS):
                    self.assertEqual(self.voxels(facts, tissue), np.sum(kept & (parts == part)))
                self.assertAlmostEqual(facts["site_depth_mm"], whole["site_depth_mm"], delta=1)

    def test_a_round_field_of_view_is_a_cut_and_no_skin(self):
        parts = chest()
        facts = self.read(np.where(np.hypot(X, Y - 40) < 76, HU[parts], -3024).astype("i2"))
        self.assertAlmostEqual(facts["site_depth_mm"], self.read(HU[parts])["site_depth_mm"], delta=1)
        masked = self.read(np.where(parts == AIR, -2048, HU[parts]).astype("i2"))
        self.assertEqual(masked["body_digest"], self.read(HU[parts])["body_digest"])

    def test_labels_keep_the_air_that_is_cut_open(self):
        parts = chest()
        labels = np.where(parts >= LUNG, AIR, parts)
        mapping = 'body.mapping={0="air", 1="skin_dry", 2="fat", 3="muscle"}'
        bare = "body.allow_bare_organs=true"  # Over a quarter of this body is air.
        whole = self.read(labels, ALL, mapping, bare)
        for name, kept in CROPS.items():
            with self.subTest(name):
                facts = self.read(labels, kept, mapping, bare)
                self.assertAlmostEqual(facts["site_depth_mm"], whole["site_depth_mm"], delta=1)
                self.assertEqual(self.voxels(facts, "skin_dry"), np.sum(kept & (parts == SKIN)))
                self.assertEqual(bodies.counts_in(facts), bodies.label_counts(labels[kept]))


class Walls(ProgramTest):
    def setUp(self):
        """Hoops of bone, 40 mm in outer radius and 16 mm apart, round a liver. They fill the volume."""
        super().setUp()
        x, y, z = np.indices((81, 81, 55)) - np.array([40, 40, 27])[:, None, None, None]
        hoops = (np.abs(np.hypot(x, y) - 37) < 3.01) & (np.abs((z + 8) % 16 - 8) < 4)
        self.labels = (1 * hoops + 2 * (np.hypot(x, y) < 15)).astype("u1")
        self.affine = np.eye(4)
        self.affine[:3, 3] = -40, -40, -27
        self.keys = [*NEAR, 'body.mapping={1="bone_cortical", 2="liver"}', "body.way_out=front"]

    def path(self, z_mm, *keys):
        facts = self.json(
            "phantom", "organs.nii", *sets(*self.keys, f"body.implant_mm=[0, 0, {z_mm}]", *keys)
        )
        self.assertEqual(facts["shape"], list(self.stored.shape))
        return [layer["tissue"] for layer in facts["path"]], [layer["from_mm"] for layer in facts["path"]]

    def test_the_wall_has_its_stated_layers(self):
        wall = ["body.wall_muscle_mm=12", "body.wall_fat_mm=8"]
        for order, flips in ((0, 1, 2), (1, 1, 1)), ((2, 0, 1), (1, -1, -1)):
            self.stored, affine = bodies.stored_as(self.labels, self.affine, order, flips)
            bodies.write_nifti(self.dir / "organs.nii", self.stored, affine)
            tissues, from_mm = self.path(0, *wall)
            self.assertEqual(
                tissues, ["skin_dry", "fat", "muscle", "bone_cortical", "muscle", "fat", "liver"]
            )
            # Each interface is good to a voxel.
            np.testing.assert_allclose(from_mm, [0, 2, 10, 22, 29, 32, 48], atol=1)
            tissues, from_mm = self.path(8, *wall, "body.skin_mm=3")
            self.assertEqual(tissues, ["skin_dry", "fat", "muscle", "fat", "liver"])
            np.testing.assert_allclose(from_mm, [0, 3, 11, 33, 49], atol=1)

    def test_a_wall_is_offered_and_needs_both_thicknesses(self):
        bodies.write_nifti(self.dir / "organs.nii", self.labels, self.affine)
        (self.dir / "case.toml").write_text('body = { kind = "voxels", file = "organs.nii" }')
        self.assert_refused(["check", "case.toml", *sets(*self.keys)], "no body around", "wall_muscle_mm")
        self.assert_refused(["check", "case.toml", *sets(*self.keys, "body.wall_fat_mm=5")], "both")


if __name__ == "__main__":
    unittest.main()
