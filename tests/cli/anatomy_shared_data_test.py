"""The volumes of the reference data, against nibabel and the counts that come with them."""

import csv
import unittest

import nibabel as nib
import numpy as np
import sample_bodies as bodies
from program import SOURCE_DIR, ProgramTest, sets
from reference_data import AUSTINMAN, skip_without

DATA = AUSTINMAN.parents[1]
CT, CT_LABELS = DATA / "abdomen_ct/ct.nii.gz", DATA / "abdomen_ct/labels.nii.gz"
ORGANS = DATA / "torso_s0327/labels.nii.gz"


class RealVolumes(ProgramTest):
    def test_nifti_as_nibabel_reads_it(self):
        for file in (CT, CT_LABELS, ORGANS):
            with self.subTest(file):
                image, facts = nib.load(file), self.json("phantom", file)
                self.assertEqual((tuple(facts["shape"]), facts["axes"]), (image.shape, "RAS"))
                np.testing.assert_allclose(facts["spacing_mm"], image.header.get_zooms(), atol=1e-6)
                np.testing.assert_allclose(facts["affine_mm"], image.affine, atol=1e-6)
                self.assertEqual(bodies.counts_in(facts), bodies.label_counts(np.asarray(image.dataobj)))
                problems = [fault["problem"][:48] for fault in facts["faults"]]
                self.assertEqual(
                    problems, [] if file == CT else ["these are organ labels with no body around them:"]
                )

    def test_austinman_has_its_published_counts(self):
        rows = list(csv.DictReader((DATA / "austinman/labels.csv").read_text().splitlines()))
        for mm, shape in {1: [374, 683, 1877], 2: [187, 342, 939]}.items():
            facts = self.json("phantom", DATA / f"austinman/AustinMan-v2_6-{mm}x{mm}x{mm}_pngs.zip")
            counts = [(int(row["label"]), int(row[f"voxels_{mm}mm"])) for row in rows]
            self.assertEqual(bodies.counts_in(facts), [count for count in counts if count[1] > 0])
            self.assertEqual((facts["shape"], facts["spacing_mm"], facts["faults"]), (shape, [mm] * 3, []))

    def test_the_ct_alone_finds_the_lungs_that_the_labels_show(self):
        volumes = {row["tissue"]: row["volume_ml"] for row in self.json("phantom", CT)["tissues"]}
        hu, labels = (np.asarray(nib.load(file).dataobj) for file in (CT, CT_LABELS))
        aerated_ml = 0.027 * np.count_nonzero((hu < -500) & (labels >= 10) & (labels <= 14))
        # The labels stop short of the lungs' rims. Gas in the gut would add 350 %.
        self.assertAlmostEqual(volumes["lung_inflated"] / aerated_ml, 1, delta=0.15)

    def test_the_capsule_is_in_the_small_bowel_at_every_depth(self):
        case = [
            SOURCE_DIR / "cases/capsule_small_bowel.toml",
            *sets(f"body.file={CT}", f"body.organ_labels={CT_LABELS}"),
        ]
        path = self.json("phantom", *case)["path"]
        self.assertEqual([layer["tissue"] for layer in path if layer["depths_mm"]], ["small_intestine"])
        self.assertEqual(self.json("check", *case)["depths"], 11)


if __name__ == "__main__":
    skip_without(CT, CT_LABELS, ORGANS, AUSTINMAN, DATA / "austinman/labels.csv")
    unittest.main()
