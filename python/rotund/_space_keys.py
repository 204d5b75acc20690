"""Between the arguments of a study and the keys of a space file."""

import numbers
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from rotund._checks import flag, optional, real, refuse_type, seed_text, text, whole
from rotund._study_types import Guard, Parameter, Value


def value_of(name: str, value: object) -> Value:
    if isinstance(value, np.generic | np.ndarray) and value.ndim == 0:
        value = value.item()
    if isinstance(value, bool | str):
        return value
    if not isinstance(value, numbers.Real):
        refuse_type(name, "a number, a string or a boolean", value)
    return int(value) if isinstance(value, numbers.Integral) else float(value)


def named_values(argument: str, values: object) -> dict[str, Value]:
    if not isinstance(values, Mapping):
        refuse_type(argument, "a dict from names to values", values)
    return {text("a parameter's name", key): value_of(key, value) for key, value in values.items()}


def _in_order(name: str, items: object) -> list[object]:
    if isinstance(items, str | bytes | set | frozenset | Mapping) or not isinstance(
        items, Iterable
    ):
        refuse_type(name, "a list", items)
    return list(items)


def _values(name: str, values: object) -> list[Value]:
    return [value_of(name, value) for value in _in_order(name, values)]


def _conditions(name: str, when: object) -> dict[str, list[Value]]:
    if not isinstance(when, Mapping):
        refuse_type(name, "a dict from names to lists of values", when)
    return {
        text(name, other): _values(name, [values] if np.isscalar(values) else values)
        for other, values in when.items()
    }


def _step(name: str, step: object) -> Value:
    if isinstance(step, bool):
        refuse_type(name, "a number", step)
    return real(name, step)


def _parameter(name: object, parameter: object) -> dict[str, object]:
    label = f"parameter {text('the name of a parameter', name)}"
    if not isinstance(parameter, Parameter):
        refuse_type(label, "a Parameter", parameter)
    numeric = any(key is not None for key in (parameter.radius, parameter.min, parameter.max))
    return {
        "name": name,
        "value": optional(real if numeric else value_of, f"{label}: value", parameter.value),
        "radius": optional(real, f"{label}: radius", parameter.radius),
        "min": optional(real, f"{label}: min", parameter.min),
        "max": optional(real, f"{label}: max", parameter.max),
        "log": flag(f"{label}: log", parameter.log),
        "step": optional(_step, f"{label}: step", parameter.step) or None,
        "choices": optional(_values, f"{label}: choices", parameter.choices),
        "when": optional(_conditions, f"{label}: when", parameter.when),
    }


def _parameters(argument: str, parameters: object) -> list[dict[str, object]]:
    if not isinstance(parameters, Mapping):
        refuse_type(argument, "a dict from names to Parameter objects", parameters)
    return [_parameter(name, parameter) for name, parameter in parameters.items()]


def _guard(name: str, guard: object) -> dict[str, object]:
    if not isinstance(guard, Guard):
        refuse_type(f"guard {name}", "a Guard", guard)
    return {
        key: optional(real, f"guard {name}: {key}", getattr(guard, key)) for key in ("min", "max")
    }


def _guards(argument: str, guards: object) -> dict[str, object]:
    if not isinstance(guards, Mapping):
        refuse_type(argument, "a dict from names to Guard objects", guards)
    return {text("a guard's name", name): _guard(name, guard) for name, guard in guards.items()}


def _texts(name: str, texts: object) -> list[str]:
    return (
        [texts] if isinstance(texts, str) else [text(name, one) for one in _in_order(name, texts)]
    )


_CHECKS: dict[str, Callable[[str, object], object]] = {
    "learner": text,
    "parameters": _parameters,
    "seed": seed_text,
    "maximize": flag,
    "expire_after": real,
    "aim": text,
    "budget": whole,
    "constraints": _texts,
    "control": real,
    "tolerance": real,
    "guards": _guards,
}


def keys_of(**arguments: object) -> dict[str, object]:
    """Arguments that are None are left out."""
    keys = {name: optional(_CHECKS[name], name, value) for name, value in arguments.items()}
    if (rewards := keys.pop("maximize", None)) is not None:
        keys["goal"] = "maximize" if rewards else "minimize"
    return keys


def parameters_in(keys: dict[str, Any]) -> dict[str, Parameter]:
    parameters = {}
    for entry in keys.get("parameters", []):
        fields = dict(entry)
        if fields.get("choices") == [fields.get("value")]:  # how a fixed value keeps its type
            del fields["choices"]
        name = fields.pop("name")
        parameters[name] = Parameter(**fields)
    return parameters


def arguments_in(keys: dict[str, Any]) -> dict[str, Any]:
    """The arguments of `Study`. Release 0.1 pickled `maximize` among the keys."""
    arguments = keys | {"set": keys.get("set") or None, "parameters": parameters_in(keys)}
    if goal := arguments.pop("goal", None):
        arguments["maximize"] = goal == "maximize"
    if "guards" in keys:
        arguments["guards"] = {name: Guard(**limits) for name, limits in keys["guards"].items()}
    return arguments
