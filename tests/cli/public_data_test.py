"""The cases that need other people's data."""

import os
import re
import shutil
import unittest

from program import SOURCE_DIR, ProgramTest

CASES = [case for case in sorted(SOURCE_DIR.glob("cases/*.toml")) if re.search(r'= "\.\./', case.read_text())]


class PublicData(ProgramTest):
    def setUp(self):
        super().setUp()
        shutil.copytree(SOURCE_DIR / "cases", self.dir / "cases")

    def refusal(self, case, folder):
        return self.call(
            "check", f"cases/{case}", status=2, env=os.environ | {"ENDORANGE_DATA": folder}
        ).stderr

    def test_a_case_says_where_to_get_its_file(self):
        self.assertGreaterEqual(len(CASES), 2)
        for case in CASES:
            with self.subTest(case.name):
                self.assertRegex(
                    self.refusal(case.name, "empty"), r"(?s)body\.file.*no such file.*get .*https://"
                )

    def test_the_file_is_found_in_the_data_folder(self):
        file = self.dir / "elsewhere/data/anatomy/austinman/AustinMan-v2_6-1x1x1_pngs.zip"
        file.parent.mkdir(parents=True)
        file.write_text("no zip")
        for folder in "elsewhere", "elsewhere/data":
            messages = self.refusal("austinman_chest.toml", folder)
            self.assertIn(str(file.resolve()), messages)
            self.assertNotIn("no such file", messages)


if __name__ == "__main__":
    unittest.main()
