#!/usr/bin/python3
"""Times every command and Python call, on a small input and on one ten times the usual size.

Each runs on one thread. Its processor time is taken, which depends little on what else the machine does.
The table is that of every_command.md.
"""

import argparse
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from timed_inputs import LARGE, SMALL, describe, write_inputs

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tests/validation"))
from marked_blocks import rewrite_block  # noqa: E402

LABELS = "--label label --nlos NLOS"
PYTHON_LABELS = "label='label', nlos='NLOS'"
# For each kind of input: a title, the command's words, and the same in Python. Later jobs read what earlier
# commands wrote; Python writes elsewhere.
JOBS = {
    "no input": [
        ("--version", "--version", "e.__version__"),
        ("init", "init new.toml", None),
        ("keys", "keys", None),
        ("tissue NAME", "tissue muscle", "e.tissue('muscle')"),
    ],
    "study": [
        ("check", "check grid.toml", "e.check('grid.toml')"),
        ("check --converge", "check grid.toml --converge", "e.converge('grid.toml')"),
        ("submit --print", "submit grid.toml -o jobs --print", None),
        ("simulate", "simulate grid.toml -o grid", "e.simulate('grid.toml', 'py_grid')"),
        ("simulate, again", "simulate grid.toml -o grid", "e.simulate('grid.toml', 'py_grid')"),
        ("status", "status grid", "e.Study('grid').status()"),
        ("estimate", "estimate grid", "e.estimate('py_grid')"),
        ("report", "report grid", "e.report('grid')"),
        ("report A B", "report grid grid -o both", "e.compare(['grid', 'py_grid'], 'py_both')"),
        ("estimate, mlp", "estimate grid --set ranging.estimators=[mlp]", None),
        ("runs and errors as arrays", None, "s = e.Study('grid'); s.errors; [run.name for run in s.runs]"),
        ("train, cmlp", "train grid -o net --estimator cmlp", "e.train('grid', 'py_net', estimator='cmlp')"),
        ("classify links", "classify links grid -o out.csv", "e.classify.links('grid', 'out.csv')"),
    ],
    "scene": [
        ("run, wire and far field", "run wire.toml -o wire", "e.run('wire.toml', 'py_wire')"),
        ("run, localization", "run maps.toml -o maps", "e.run('maps.toml', 'py_maps')"),
        ("run, plane wave", "run wave.toml -o wave", "e.run('wave.toml', 'py_wave')"),
    ],
    "surface": [
        ("check", "check ball.toml", "e.check('ball.toml')"),
        ("simulate", "simulate ball.toml -o ball", "e.simulate('ball.toml', 'py_ball')"),
    ],
    "pulse": [("run, sampled waveform", "run pulse.toml -o pulse", "e.run('pulse.toml', 'py_pulse')")],
    "population": [
        ("check", "check bodies.toml", "e.check('bodies.toml')"),
        ("run", "run bodies.toml -o bodies", "e.run('bodies.toml', 'py_bodies')"),
        ("train, gp", "train bodies -o gp --estimator gp --set gp.max_training_rows=5000", None),
    ],
    "recording": [
        ("predict, run file", "predict lab.model run.h5", "e.predict('lab.model', 'run.h5')"),
        (
            "predict, oscilloscope",
            "predict lab.model 41.csv --calibration scope.csv",
            "e.predict('lab.model', '41.csv', calibration='scope.csv')",
        ),
    ],
    "sweep": [
        (
            "predict, Touchstone",
            "predict lab.model 41.s2p --calibration analyser.csv",
            "e.predict('lab.model', '41.s2p', calibration='analyser.csv')",
        ),
    ],
    "tissue": [("tissue FILE", "tissue probe.csv", "e.tissue('probe.csv')")],
    "volume": [
        ("phantom", "phantom body.nii.gz", "e.phantom('body.nii.gz')"),
        ("phantom -o", "phantom body.toml -o views", "e.phantom('body.toml', folder='py_views')"),
    ],
    "table": [
        ("fit", "fit links.csv --column error", "e.fit_table('links.csv', 'error')"),
        ("fit --group -o", "fit links.csv --column error --group person -o fits --resamples 99", None),
        ("fit of an array", None, "e.fit(e.read_table('links.csv')['error'])"),
        (
            "classify features",
            "classify features links.csv -o f.csv",
            "e.classify.features('links.csv', 'f.csv')",
        ),
        (
            "classify evaluate, ftwnb",
            f"classify evaluate links.csv {LABELS} --model ftwnb -o scores",
            f"e.classify.evaluate('links.csv', {PYTHON_LABELS}, model='ftwnb', output='py_scores')",
        ),
        (
            "classify experiment ratios",
            f"classify experiment ratios links.csv {LABELS} --model ftwnb",
            f"e.classify.experiment('ratios', 'links.csv', {PYTHON_LABELS}, model='ftwnb')",
        ),
        (
            "classify train, dfnn",
            f"classify train links.csv {LABELS} --epochs 10 -o dfnn.json",
            f"e.classify.train('links.csv', 'py.json', {PYTHON_LABELS}, epochs=10)",
        ),
        (
            "classify predict",
            "classify predict dfnn.json links.csv",
            "e.classify.predict('dfnn.json', 'links.csv')",
        ),
        (
            "classify export",
            "classify export dfnn.json -o nlos.h",
            "e.classify.export('dfnn.json', 'nlos.h')",
        ),
    ],
}


def cost(words, folder, environment):
    """Processor seconds and peak megabytes, with those of child processes such as gnuplot."""
    # GNU time, since the peak of a child of this process would start at the size of this process.
    timed = ["/usr/bin/time", "--format", "%U %S %M", *words]
    done = subprocess.run(
        timed, cwd=folder, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    )
    messages = done.stderr.decode()
    if done.returncode != 0:
        sys.exit(f"{shlex.join(map(str, words))} failed:\n{messages[-2000:]}")
    user_s, system_s, peak_kib = map(float, messages.split()[-3:])
    seconds = user_s + system_s
    return f"{seconds:.{2 if seconds < 10 else 0}f} / {peak_kib * 1024 / 1e6:.0f}"


def lines_of_kind(kind, options, folders):
    threads = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    environment = os.environ | threads | {"PYTHONPATH": str(options.python)}
    lines = []
    for title, words, call in JOBS[kind]:
        if not re.search(options.only, f"{kind} {title}"):
            continue
        command = words and [options.program, *shlex.split(words)]
        python = options.python and call and [sys.executable, "-c", f"import endorange as e; {call}"]
        used = folders[:1] if kind == "no input" else folders
        cells = [
            cost(each, folder, environment) if each and folder in used else ""
            for each in (command, python)
            for folder in folders
        ]
        lines.append(f"| {title} | {' | '.join(cells)} |")
        print(lines[-1], file=sys.stderr)
    return lines and [f"| **{kind}** | {describe(kind, SMALL)} | {describe(kind, LARGE)} | | |", *lines]


def table(options, work):
    folders = [work / "small", work / "large"]
    for folder, size in zip(folders, (SMALL, LARGE), strict=True):
        if not folder.exists():
            write_inputs(options.program, folder, size)
    lines = [
        "| seconds / megabytes | command, small | command, large | Python, small | Python, large |",
        "|---" * 5 + "|",
    ]
    with ThreadPoolExecutor(options.jobs) as pool:
        for part in pool.map(lambda kind: lines_of_kind(kind, options, folders), JOBS):
            lines += part
    return "\n".join(lines)


def absolute(path):
    return Path(path).resolve()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=absolute)
    parser.add_argument(
        "--python", type=absolute, help="the folder that holds the package, such as build/test/python"
    )
    parser.add_argument("--only", default="", help="a pattern for the jobs, such as 'table fit'")
    parser.add_argument("--work", type=Path, help="keeps the inputs and outputs there")
    parser.add_argument("--jobs", type=int, default=1, help="kinds of input to time at once")
    parser.add_argument("--write", action="store_true", help="fills in every_command.md")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        text = table(options, options.work or Path(scratch))
    print(text)
    if options.write:
        rewrite_block(Path(__file__).with_suffix(".md"), "commands", text)


if __name__ == "__main__":
    main()
