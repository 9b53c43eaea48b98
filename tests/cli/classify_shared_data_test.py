"""`endorange classify` on the measured sets of the reference data."""

import statistics
import sys
import unittest
from collections import Counter
from pathlib import Path

from program import PROGRAM, ProgramTest
from reference_data import skip_without

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "validation"))
from measured_links import BIELEFELD, DATA, bielefeld, feature_rows, read_rows, warsaw


def gaps(rows, first, second):
    return [float(row[first]) - float(row[second]) for row in rows]


class MeasuredLinks(ProgramTest):
    def test_bielefeld_reaches_its_baselines(self):
        links = bielefeld(PROGRAM, self.dir)
        for model, two_inputs, baseline in ("dfnn", True, 0.916), ("forest", False, 0.955):
            self.assertGreater(
                links.evaluate("by_row", two_inputs, "--model", model)["accuracy"], baseline - 0.01
            )

    def test_binned_bayes_gives_the_figures_of_a_separate_implementation(self):
        links = bielefeld(PROGRAM, self.dir)
        results = links.evaluate("by_row", False, "--model", "ftwnb,wnb,nb", experiment="ratios")["results"]
        # Nothing in these models is random, so they must agree to the digit that is known.
        expected = [96.8, 97.1, 96.8, 93.3, 93.8, 93.6, 91.1, 91.2, 91.2]
        self.assertEqual([round(100 * result["accuracy"], 1) for result in results], expected)
        self.assertEqual(round(links.evaluate("by_row", False, "--model", "ftwnb")["accuracy"], 3), 0.913)

    def test_the_registers_give_the_powers_that_bielefeld_lists(self):
        rows = feature_rows(PROGRAM, self.dir / "features.csv", BIELEFELD)
        self.assertEqual(len(rows), 36638)
        for ours, theirs in ("total_power_dbm", "RSS_FP"), ("first_path_power_dbm", "RSS_CIR"):
            self.assertLess(max(map(abs, gaps(rows, ours, theirs))), 1e-9)

    def test_hanyang_is_read_as_it_was_saved(self):
        options = ["--label", "folder_1", "--nlos", "NLOS", "--model", "gnb"]
        result = self.json("classify", "evaluate", DATA / "hanyang", *options)
        self.assertEqual((result["los_rows"], result["nlos_rows"], result["by_group"]), (10567, 10012, True))
        skipped = {kind["reason"]: kind.get("lines", kind.get("files")) for kind in result["skipped"]}
        self.assertEqual(
            (skipped["of footer"], skipped["with NUL bytes"], skipped["without rows"]), (1374, 1, 6)
        )

    def test_warsaws_impulse_responses_give_the_powers_that_its_radio_logged(self):
        rows = read_rows(warsaw(PROGRAM, self.dir).table)
        frames = Counter(row["file_name"] for row in rows)
        self.assertEqual(list(frames.values()), [252, 278, 228, 108, 223, 225, 258, 212, 232])
        # The radio interpolates the first path, and is known to be up to 1.1 dB from the plain samples.
        self.assertLess(max(map(abs, gaps(rows, "cir_first_path_power_dbm", "first_path_power_dbm"))), 1.15)
        self.assertLess(abs(statistics.median(gaps(rows, "cir_total_power_dbm", "total_power_dbm"))), 1.15)


if __name__ == "__main__":
    skip_without(BIELEFELD, DATA / "hanyang", DATA / "warsaw")
    unittest.main()
