"""Tables as probes and loggers save them, and a key that no person would type."""

import math
import unittest

from program import ProgramTest

EPS0 = 8.8541878128e-12


def debye(frequency_hz):
    return 5 + 15.5 / (1 + 2j * math.pi * frequency_hz * 3.6e-12)


class Tables(ProgramTest):
    def probe(self, first_row=None, header="frequency,e',e''", sign=1):
        rows = [
            f"{n * 2e8:.0f},{debye(n * 2e8).real:.4f},{-sign * debye(n * 2e8).imag:.4f}" for n in range(1, 26)
        ]
        (self.dir / "probe.csv").write_text("\n".join([header, first_row or rows[0], *rows[1:]]))
        return ["tissue", "probe.csv", "--from-ghz", "4.1", "--to-ghz", "4.2", "--points", "2"]

    def test_a_probes_table_gives_its_material(self):
        for changes in (
            {"header": 'frequency,e\',"e"""'},
            {"first_row": "200000000,20.4997,-0.0030"},
            {"first_row": "200000000,20.5,-7"},
            {"first_row": "200000000,-3,0.1"},
            {"first_row": "200000000,160,40"},
        ):
            with self.subTest(changes):
                point = self.json(*self.probe(**changes))["points"][0]
                # One row of 25 is off by 0.07, which is 5 % of the loss factor at 4.1 GHz.
                self.assertAlmostEqual(point["permittivity"], debye(4.1e9).real, delta=0.02)
                conductivity = -debye(4.1e9).imag * 2 * math.pi * 4.1e9 * EPS0
                self.assertAlmostEqual(point["conductivity_s_per_m"] / conductivity, 1, delta=0.02)

    def test_a_loss_of_the_other_sign_is_not_taken_for_noise(self):
        self.assert_refused(self.probe(sign=-1), "positive number")

    def test_fit_skips_a_loggers_footer(self):
        rows = "".join(f"{n},5,{10 + n * 7 % 11 / 100}\n" for n in range(30))
        (self.dir / "clean.csv").write_text("n,channel,Distance\n" + rows)
        (self.dir / "log.csv").write_text(
            f"n,channel,Distance\n{rows}Distance Mean,10.05\nDistance Std,0.03\n"
        )
        fit = ["--column", "Distance", "--resamples", "0"]
        self.assertEqual(self.json("fit", "log.csv", *fit), self.json("fit", "clean.csv", *fit))
        self.assertIn("log.csv:32: skipped 2 lines of footer", self.call("fit", "log.csv", *fit).stderr)

    def test_a_key_of_100_kb_is_refused(self):
        key = "a" + ".a" * 50_000
        for text in f"{key} = 1", f"[{key}]", f"x = {{ {key} = 1 }}", '"a,".' * 20_000 + "a = 1":
            (self.dir / "deep.toml").write_text(f"# {'.' * 40}\n{text}\n")
            self.assert_refused(["check", "deep.toml"], "deep.toml:2: a key has more")
        for assignment in f"{key}=1", f"body={{ {key} = 1 }}":
            self.assert_refused(["check", "tiny.toml", "--set", assignment], "a key has more")


if __name__ == "__main__":
    unittest.main()
