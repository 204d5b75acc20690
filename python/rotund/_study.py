"""Asking and telling."""

import copyreg
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from rotund import _core
from rotund._catalogue import listing
from rotund._checks import (
    FilePath,
    file_path,
    flag,
    optional,
    real,
    refuse_type,
    seed_text,
    text,
    whole,
)
from rotund._errors import FileError
from rotund._extras import require
from rotund._sets import ActionSet, native_set, spec_of
from rotund._study_types import Parameter, Status, Trend

if TYPE_CHECKING:
    import pandas as pd


@listing("learners")
class Study(_core.Study):
    """Asks for actions and learns from their losses, in any order and after any delay.

    A refused call raises and changes nothing. Threads may share a study, and processes its file.
    Pickling or copying a study in memory makes an independent twin; a durable one gives another
    handle to the same file.

    Parameters
    ----------
    set
        A spec such as "lp:n=10,p=2", or a set object. With `parameters`, "lp:p=2" by default.
    learner
        A spec. "auto" also accepts whichever learner a file has.
    parameters
        Named settings, around whose values the set is centred.
    seed
        By default 0.
    maximize
        Told values are rewards.
    expire_after
        Seconds after which an open ask is given up. By default, never.
    path
        Makes the study durable: a call returns once its change is on disk. An existing file is
        resumed, and the other arguments may then be left out, except for a custom set.
    """

    def __init__(
        self,
        set: str | ActionSet | None = None,
        learner: str = "auto",
        *,
        parameters: Mapping[str, Parameter] | None = None,
        seed: int | None = None,
        maximize: bool | None = None,
        expire_after: float | None = None,
        path: FilePath | None = None,
    ) -> None:
        file = optional(file_path, "path", path)
        rewards = optional(flag, "maximize", maximize)
        keys = {
            "learner": text("learner", learner),
            "parameters": optional(_parameter_keys, "parameters", parameters),
            "seed": optional(seed_text, "seed", seed),
            "goal": None if rewards is None else "maximize" if rewards else "minimize",
            "expire_after": optional(real, "expire_after", expire_after),
        }
        super().__init__(keys, None if set is None else native_set(set), file)
        self._custom = None if set is None or spec_of(set) is not None else set
        self._path = None if file is None else Path(file).absolute()

    @classmethod
    def from_space(cls, space: FilePath, *, path: FilePath | None = None) -> Self:
        """Make a study from a TOML file of parameters, as `rotund new --space` does."""
        return cls(**_arguments(_core.read_space(file_path("space", space))), path=path)

    @property
    def set(self) -> str | ActionSet:
        """The set's spec with every key spelt out, or the custom set."""
        return str(self._options()["set"]) if self._custom is None else self._custom

    @property
    def learner(self) -> str:
        """The learner's spec, with its tuning spelt out."""
        return str(self._options()["learner"])

    @property
    def parameters(self) -> dict[str, Parameter]:
        """The named parameters, in the order of an action's coordinates."""
        return _parameters(self._options())

    @property
    def maximize(self) -> bool:
        """Whether told values are rewards."""
        return bool(self._options()["goal"] == "maximize")

    @property
    def path(self) -> Path | None:
        """A durable study's file."""
        return self._path

    def status(self) -> Status:
        """Return the recommendation, the counts, and whether the metric has improved."""
        fields = self._status()
        fields["trend"] = fields["trend"] and Trend(**fields["trend"])
        return Status(**fields)

    def to_frame(self) -> "pd.DataFrame":
        """Return a durable study's asks and losses, one row an ask."""
        require("pandas", "frames")
        import pandas as pd

        history = self._history()
        own = {
            "state": np.array(history["state"], dtype=object),
            "loss": history["loss"],
            "explore": history["explore"] != 0,
            "asked_at": pd.to_datetime(history["asked_at"].astype(np.int64), unit="s", utc=True),
        }
        settings = history["actions"].reshape(-1, self.dimension)
        named = pd.DataFrame(settings, columns=history["names"][-self.dimension :])
        frame = pd.concat([pd.DataFrame(own), named], axis=1)
        return frame.set_axis(pd.Index(history["id"].astype(np.int64), name="id"))

    def export_csv(self, path: FilePath) -> None:
        """Write a durable study's asks and losses, as `rotund export` does."""
        self._export_csv(file_path("path", path))

    def write_report(self, path: FilePath) -> None:
        """Write a self-contained HTML page on a durable study."""
        self._write_report(file_path("path", path))

    def backup(self, path: FilePath) -> None:
        """Copy a durable study, even one that others are using, to a new file."""
        self._backup(file_path("path", path))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        place = "in memory" if self._path is None else f"at {self._path}"
        state = ", closed" if self.closed else ""
        return f"<{type(self).__name__} of {self.learner}, n={self.dimension}, {place}{state}>"

    def __reduce__(self) -> tuple[object, ...]:
        stored = self._save() if self._path is None else self._options()
        # The default reduction of protocols 0 and 1 cannot make a subclass of a native type.
        return copyreg.__newobj__, (type(self),), (stored, vars(self))  # type: ignore[attr-defined]

    def __setstate__(self, state: tuple[bytes | dict[str, Any], dict[str, Any]]) -> None:
        stored, attributes = state
        custom, path = attributes["_custom"], attributes["_path"]
        if isinstance(stored, bytes):
            super().__init__(stored, "" if custom is None else native_set(custom))
        elif not path.exists():
            missing = FileError(f"the study {path} has been moved or removed")
            missing.code = "not_found"
            raise missing
        else:
            arguments = _arguments(stored)
            if custom is not None:
                arguments["set"] = custom
            Study.__init__(self, **arguments, path=path)
        vars(self).update(attributes)


def _parameter_keys(argument: str, parameters: object) -> list[dict[str, object]]:
    if not isinstance(parameters, Mapping):
        refuse_type(argument, "a dict from names to Parameter objects", parameters)
    fields: list[dict[str, object]] = []
    for name, parameter in parameters.items():
        label = f"parameter {text('the name of a parameter', name)}"
        if not isinstance(parameter, Parameter):
            refuse_type(label, "a Parameter(value, radius)", parameter)
        fields.append(
            {
                "name": name,
                "value": real(f"{label}: value", parameter.value),
                "radius": real(f"{label}: radius", parameter.radius),
                "min": optional(real, f"{label}: min", parameter.min),
                "max": optional(real, f"{label}: max", parameter.max),
                "log": flag(f"{label}: log", parameter.log),
                "step": optional(whole, f"{label}: step", parameter.step) or None,
            }
        )
    return fields


def _parameters(options: dict[str, Any]) -> dict[str, Parameter]:
    return {
        keys["name"]: Parameter(**{key: value for key, value in keys.items() if key != "name"})
        for keys in options.get("parameters", [])
    }


def _arguments(options: dict[str, Any]) -> dict[str, Any]:
    """The arguments of `Study` for the keys of a space file. Release 0.1 pickled `maximize`."""
    arguments = options | {"set": options.get("set") or None, "parameters": _parameters(options)}
    if goal := arguments.pop("goal", None):
        arguments["maximize"] = goal == "maximize"
    return arguments
