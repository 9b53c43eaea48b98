"""A case: a file or nothing, and changes on top, as with --set."""

import json
import os
import tomllib
from collections.abc import Iterable, Mapping
from numbers import Integral, Real
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from . import _core
from ._types import PathLike, refusal

Changes: TypeAlias = Mapping[str, object]


def _toml(path: str, value: object) -> str:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    if isinstance(value, bool | str):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, Real):
        return repr(int(value) if isinstance(value, Integral) else float(value))
    if isinstance(value, Mapping):
        items = (f"{_toml(path, str(key))} = {_toml(path, item)}" for key, item in value.items())
        return "{ " + ", ".join(items) + " }"
    if isinstance(value, Iterable) and not isinstance(value, bytes):
        return "[" + ", ".join(_toml(path, item) for item in value) + "]"
    raise refusal(path, f"{value!r} has no place in a case", "give numbers, strings, paths, lists or dicts")


def overrides(changes: Changes | None) -> list[str]:
    """As --set takes them. A whole table's keys are set one by one, so that its others stay."""
    assignments = []
    for path, value in (changes or {}).items():
        if isinstance(value, Mapping) and "." not in path:
            assignments += overrides({f"{path}.{key}": item for key, item in value.items()})
        else:
            assignments.append(f"{path}={_toml(path, value)}")
    return assignments


class Case:
    """A study's settings, validated when it is made. It never changes.

        Case(body={"kind": "torso"}, implant={"depth_mm": [40, 50, 60]})
        Case.load("chest.toml").updated({"solver.cell_mm": 1})

    Keys are those of a case file, by table or by their whole paths.
    """

    def __init__(self, changes: Changes | None = None, /, **tables: Changes) -> None:
        self._read(None, overrides(changes) + overrides(tables))

    @staticmethod
    def load(file: PathLike, changes: Changes | None = None, /, **tables: Changes) -> "Case":
        return Case.__new__(Case)._read(os.fspath(file), overrides(changes) + overrides(tables))

    def updated(self, changes: Changes | None = None, /, **tables: Changes) -> "Case":
        file, assignments = self._source()
        return Case.__new__(Case)._read(file, assignments + overrides(changes) + overrides(tables))

    def _read(self, file: str | None, assignments: list[str]) -> "Case":
        self._file, self._overrides = file, assignments
        self._text = _core.case_text(case=file, overrides=assignments)
        self._read_in = self._surroundings()
        return self

    def _surroundings(self) -> tuple[Path, bytes | None]:
        file = Path(self._file or "")
        return Path.cwd(), file.read_bytes() if file.is_file() else None

    def _source(self) -> tuple[str | None, list[str]]:
        """The file, so that faults name its lines, for as long as it means what it meant."""
        if self._surroundings() == self._read_in:
            return self._file, self._overrides
        return None, overrides(self.to_dict())

    @property
    def text(self) -> str:
        """As a case file, with every default filled in."""
        return self._text

    def to_dict(self) -> dict[str, Any]:
        """The same, by table."""
        return tomllib.loads(self._text)

    def save(self, file: PathLike) -> None:
        """Replaces the file that it was loaded from, or an unedited case saved before, and no other."""
        if self._file and Path(file).resolve() == (self._read_in[0] / self._file).resolve():
            Path(file).write_text(self._text, encoding="utf-8")
        else:
            _core.save_case(file=file, text=self._text)

    def __repr__(self) -> str:
        return f"<Case {', '.join(filter(None, [self._file, *self._overrides]))}>"


def case_keywords(case: Case | PathLike | None) -> dict[str, object]:
    """For the extension."""
    file, assignments = case._source() if isinstance(case, Case) else (case, [])
    return {"case": file, "overrides": assignments}
