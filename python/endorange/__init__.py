"""How well can a radio implant be ranged inside a human body?

    case = endorange.Case(body={"kind": "torso"}, solver={"cell_mm": 1})
    study = endorange.run(case, "results/torso")
    errors_mm = study.errors["error_mm"]

Each function does what the command of its name does, and returns what that prints with --json.
"""

from . import _load  # noqa: F401

# isort: split
from . import classify
from ._case import Case
from ._core import version as __version__
from ._results import (
    Check,
    Convergence,
    Fit,
    Fits,
    ModelSummary,
    Prediction,
    Predictions,
    Score,
    Status,
    Summary,
    Tissue,
)
from ._stages import (
    check,
    compare,
    converge,
    estimate,
    phantom,
    predict,
    predict_many,
    report,
    run,
    simulate,
    tissue,
    tissues,
    train,
)
from ._statistics import fit, fit_table
from ._study import Run, Runs, Scattering, Study, read_run, read_table
from ._types import Fault, InputError, Progress

__all__ = [
    "Case", "Check", "Convergence", "Fault", "Fit", "Fits", "InputError", "ModelSummary", "Prediction",
    "Predictions", "Progress", "Run", "Runs", "Scattering", "Score", "Status", "Study", "Summary", "Tissue",
    "__version__", "check", "classify", "compare", "converge", "estimate", "fit", "fit_table", "phantom",
    "predict", "predict_many", "read_run", "read_table", "report", "run", "simulate", "tissue", "tissues",
    "train",
]  # fmt: skip
