"""Validation of users' mappings against typed models, with messages that say what to fix."""

from collections.abc import Iterator
from typing import Any, get_args

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from pdebench.errors import InputError, suggestion


class Schema(BaseModel):
    """A frozen model that refuses unknown keys."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)


class FileSchema(Schema):
    """For what users type: an optional key with nothing after it is absent, and a number can be text."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _without_empty(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return {} if data is None else data
        optional = {name for name, field in cls.model_fields.items() if not field.is_required()}
        return {key: value for key, value in data.items() if value is not None or key not in optional}


def validated[Model: BaseModel](model: type[Model], data: Any, key: str = "") -> Model:
    """`data` as an instance of `model`; `key` is where the data stand in the user's input."""
    try:
        return model.model_validate(data)
    except ValidationError as failure:
        # A misspelt key also shows up as a missing one, and the misspelling is the better message.
        fault = min(failure.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
    steps = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in fault["loc"])
    place = (key + steps).lstrip(".")
    if fault["type"] == "extra_forbidden":
        hint = suggestion(fault["loc"][-1], _keys_beside(model, fault["loc"]))
        raise InputError(f"unknown key '{place}'. {hint}")
    if fault["type"] == "missing":
        raise InputError(f"the key '{place}' is missing; add it")
    reason = "expected a mapping of keys" if fault["type"] == "model_type" else fault["msg"]
    reason = reason.removeprefix("Value error, ")
    raise InputError(f"{place}: {reason[0].lower()}{reason[1:]}, but got {fault['input']!r:.200}")


def _keys_beside(model: type[BaseModel], path: tuple[int | str, ...]) -> list[str]:
    for step in path[:-1]:
        if isinstance(step, str) and step in model.model_fields:
            model = next(_models_in(model.model_fields[step].annotation), model)
    return list(model.model_fields)


def _models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _models_in(argument)
