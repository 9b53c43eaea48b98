"""The manual's commands, cases and links. Studies go through check, and then run made tiny by --set."""

import contextlib
import re
import shlex
import shutil
import subprocess
import unittest

import numpy as np
from manual import PAGES, ROOT, blocks
from program import PROGRAM, ProgramTest, sets

QUICK_RANGING = [
    'ranging={estimators=["clean"], protocols=[], curves=false}',
    "noise.draws=2",
    "report={resamples=0, depth_resamples=0}",
]
EXACT_FIELDS = [
    'body={kind="layers", layers=[{tissue="skin_dry", thickness_mm=2}, {tissue="fat", thickness_mm=8},'
    ' {tissue="muscle"}]}',
    'implant={antenna="point_dipole", depth_mm=[40, 50, 60]}',
    "receivers={height_mm=[5, 10]}",
    'solver={engine="layered"}',
    *QUICK_RANGING,
]
# A case that is not listed here is only checked.
SHRUNK = {
    "chest.toml": EXACT_FIELDS,
    "cases/quickstart.toml": EXACT_FIELDS,
    "cases/layered_chest.toml": EXACT_FIELDS,
    "cases/population_layered.toml": ["population.count=30", *QUICK_RANGING],
    "cases/exposure_chest.toml": [
        'body={kind="layers", layers=[{tissue="fat"}]}',
        "implant={depth_mm=10, gap_mm=2}",
        "receivers={height_mm=4}",
        "solver={cell_mm=2, margin_mm=4, decay_db=20}",
        "fields={}",
    ],
    "cases/obstructed_links.toml": ["population.count=20"],
}
SIMULATING = {"run", "simulate", "train", "submit"}


def commands(page):
    """The words after `endorange`, and any text that is piped to it."""
    for block in blocks(page, "sh"):
        for line in block.replace("\\\n", " ").splitlines():
            words = shlex.split(line, comments=True)
            starts = [i for i, word in enumerate(words) if re.fullmatch(r"(\S*/bin/)?endorange", word)]
            if not starts or (starts[0] > 0 and words[0] not in ("time", "echo", "mpirun")):
                continue
            rest = words[starts[0] + 1 :]
            end = min((rest.index(mark) for mark in "|>" if mark in rest), default=len(rest))
            yield rest[:end], words[1] + "\n" if words[0] == "echo" else ""


class Manual(ProgramTest):
    def write_users_files(self):
        shutil.copytree(ROOT / "cases", self.dir / "cases")
        for name in "case.toml", "CASE":
            shutil.copy(self.dir / "tiny.toml", self.dir / name)
        random = np.random.default_rng(1)
        errors = [f"{'ab'[i % 2]},{random.normal()}" for i in range(24)]
        (self.dir / "my_errors.csv").write_text("\n".join(["method,error_mm", *errors]))
        links = [
            f"{i % 5},{('LOS', 'NLOS')[i % 2]},{random.normal(-80)},{random.normal(-84 - 8 * (i % 2))}"
            for i in range(40)
        ]
        for name in "links.csv", "new_links.csv":
            (self.dir / name).write_text("\n".join(["person,class,tp,fpp", *links]))

    def attempt(self, words, text=""):
        """Returns false if the command could only be parsed, for want of a file that it names."""
        done = subprocess.run([PROGRAM, *words], cwd=self.dir, input=text, capture_output=True, text=True)
        if done.returncode == 0:
            return True
        self.assertEqual(done.returncode, 2, done.stderr)
        self.assertNotRegex(done.stderr, "--help|unknown (key|table)")
        self.assertRegex(done.stderr, "(?i)no such (file|model)|does not exist|no study's folder")
        return False

    def perform(self, words, text):
        words = [re.sub(r"^(population.count|report.resamples)=.*", r"\1=20", word) for word in words]
        if words[0] not in SIMULATING and "--converge" not in words:
            return self.attempt([*words, "--size", "48"] if words[0] == "bench" else words, text)
        command, case, *options = words
        overrides = [value for option, value in zip(words, words[1:], strict=False) if option == "--set"]
        overrides += [few for few in SHRUNK.get(case, []) if few.startswith("population.")]
        if (case, *overrides) not in self.checked and not self.attempt(["check", case, *sets(*overrides)]):
            return False
        self.checked.add((case, *overrides))
        if case not in SHRUNK or "--converge" in words:
            self.assertFalse(self.attempt([command, "absent.toml", *options]))
            return True
        more = ["--print"] if command == "submit" else []
        return self.attempt([command, case, *sets(*SHRUNK[case]), *options, *more])

    def test_commands(self):
        self.write_users_files()
        self.checked = set()
        self.call("run", "cases/quickstart.toml", "-o", "results/quickstart", *sets(*EXACT_FIELDS))
        for name in "DIR", "results/torso", "results/layers":
            shutil.copytree(self.dir / "results/quickstart", self.dir / name)
        for page in sorted(PAGES, key=lambda page: page.name != "tutorial.md"):
            for words, text in commands(page):
                with self.subTest(page=page.name, command=shlex.join(words)):
                    if not self.perform(words, text):
                        self.assertNotEqual(page.name, "tutorial.md")
                        print("only parsed:", shlex.join(words))
            for block in blocks(page, "python"):
                if page.name != "python.md" and "endorange" not in block:
                    with self.subTest(page=page.name, block=block), contextlib.chdir(self.dir):
                        exec(block, {})

    def test_cases(self):
        for page in PAGES:
            for block in blocks(page, "toml"):
                with self.subTest(page=page.name, block=block):
                    (self.dir / "shown.toml").write_text(block)
                    has_body = re.search(r'^kind = "(layers|phantom|torso|voxels)"', block, re.MULTILINE)
                    body = [] if has_body else sets("body.kind=torso")
                    self.attempt(["tissue", "muscle", "--case", "shown.toml", *body])

    def test_links_lead_somewhere(self):
        def anchors(page):
            titles = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
            return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}

        for page in PAGES:
            for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
                with self.subTest(page=page.name, link=f"{path}#{anchor}"):
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    self.assertTrue(not anchor or anchor in anchors(target))


if __name__ == "__main__":
    unittest.main()
