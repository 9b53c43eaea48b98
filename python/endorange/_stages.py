"""The commands that start from a case or a study. A case may also be given as the path of its file."""

import os
from collections.abc import Sequence
from typing import Unpack

from . import _core
from ._case import Case, Changes, case_keywords, overrides
from ._results import Check, Convergence, Json, ModelSummary, Prediction, Predictions, Tissue
from ._study import Run, Study, run_file
from ._types import PathLike, WorkOptions


class DeviceOptions(WorkOptions, total=False):
    device: str
    """By default "cpu"; or "cuda" for all GPUs of the machine, or "cuda:N" for one."""


class SimulationOptions(DeviceOptions, total=False):
    checkpoint_interval_s: float


def check(case: Case | PathLike, **options: Unpack[DeviceOptions]) -> Check:
    """Validates a case in full, and gives its grid, accuracy, memory and the time to expect."""
    return _core.check(**case_keywords(case), **options)


def converge(
    case: Case | PathLike, *, depth_mm: float | None = None, **options: Unpack[DeviceOptions]
) -> Convergence:
    """Simulates one depth, by default the middle one, and again finer and wider. Gives what changes."""
    return _core.converge(**case_keywords(case), depth_mm=depth_mm, **options)


def run(case: Case | PathLike, folder: PathLike, **options: Unpack[SimulationOptions]) -> Study:
    """The whole study: simulate, estimate, fit, report. Called again, it goes on where it stopped."""
    _core.run(**case_keywords(case), folder=folder, **options)
    return Study(folder)


def simulate(case: Case | PathLike, folder: PathLike, **options: Unpack[SimulationOptions]) -> Study:
    """The fields only."""
    _core.simulate(**case_keywords(case), folder=folder, **options)
    return Study(folder)


def estimate(study: PathLike, changes: Changes | None = None, **options: Unpack[WorkOptions]) -> Study:
    """Estimates anew from the stored fields, with `changes` to the ranging keys, and reports."""
    _core.estimate(folder=study, overrides=overrides(changes), **options)
    return Study(study)


def report(study: PathLike, changes: Changes | None = None, **options: Unpack[WorkOptions]) -> Study:
    """Writes the report anew. It estimates first only if the estimates are missing or stale."""
    _core.report(folder=study, overrides=overrides(changes), **options)
    return Study(study)


def compare(studies: Sequence[PathLike], folder: PathLike, **options: Unpack[WorkOptions]) -> Json:
    """Writes one report on finished studies into `folder`, and gives its summary."""
    return _core.compare(studies=studies, folder=folder, **options)


def train(
    source: Case | PathLike,
    model: PathLike,
    *,
    estimator: str | None = None,
    runs: PathLike | None = None,
    band_ghz: Sequence[float] | None = None,
    gate_ns: float | Sequence[float] | None = None,
    channels: int | None = None,
    **options: Unpack[SimulationOptions],
) -> ModelSummary:
    """Trains an estimator on a case, a finished study or a table of measured files, and saves it as `model`.

    `estimator` is by default the case's, if it lists only one, or else "gp". `runs` is a folder in which a
    case's fields are kept and reused. `band_ghz`, `gate_ns` and `channels` are for measured files.
    """
    return _core.train(
        **case_keywords(source),
        model=model,
        estimator=estimator,
        folder=runs,
        band_ghz=band_ghz,
        gate_ns=gate_ns,
        channels=channels,
        **options,
    )


def predict(
    model: PathLike,
    measurement: Run | PathLike | Sequence[PathLike],
    *,
    calibration: PathLike | None = None,
    gate_ns: float | Sequence[float] | None = None,
    **options: Unpack[WorkOptions],
) -> Prediction:
    """The implant's depth and its 90 % interval, from a run file or from a laboratory's files.

    A model of a case with [localization] takes a run file, and adds the position and its 90 % radius.
    """
    if isinstance(measurement, Run):
        measurement = run_file(measurement)
    return _core.predict(model=model, files=measurement, calibration=calibration, gate_ns=gate_ns, **options)


def predict_many(
    model: PathLike,
    measurements: PathLike | Sequence[Run | PathLike],
    *,
    calibration: PathLike | None = None,
    gate_ns: float | Sequence[float] | None = None,
    folder: PathLike | None = None,
    track: bool = False,
    **options: Unpack[WorkOptions],
) -> Predictions:
    """The same for a table or a list of files, scored where depths are known. `folder` gets a report.

    With a model of position, `track` smooths the fixes as a sequence.
    """
    given: dict[str, object]
    if isinstance(measurements, str | os.PathLike):
        given = {"table": measurements}
    else:
        given = {"files": [run_file(each) if isinstance(each, Run) else each for each in measurements]}
    return _core.predict_many(
        model=model, calibration=calibration, gate_ns=gate_ns, folder=folder, track=track, **given, **options
    )


def phantom(
    source: Case | PathLike,
    changes: Changes | None = None,
    *,
    folder: PathLike | None = None,
    **options: Unpack[WorkOptions],
) -> Json:
    """Describes a body's file, or the body and the implant's path in a case. `folder` gets previews."""
    if isinstance(source, Case):
        return _core.phantom(**case_keywords(source.updated(changes)), folder=folder, **options)
    return _core.phantom(case=source, overrides=overrides(changes), folder=folder, **options)


def tissue(
    name: PathLike,
    *,
    from_ghz: float | None = None,
    to_ghz: float | None = None,
    points: int | None = None,
    case: Case | PathLike | None = None,
) -> Tissue:
    """Permittivity, conductivity and Debye fit of a built-in tissue, one of `case`, or a measured table."""
    return _core.tissue(
        name=os.fspath(name), from_ghz=from_ghz, to_ghz=to_ghz, points=points, **case_keywords(case)
    )


def tissues() -> list[str]:
    """The names of the built-in tissues."""
    return _core.tissues()["tissues"]
