"""The keys of a `kind: bsde` problem file."""

from typing import Any, Literal

from pydantic import Field, NonNegativeFloat, field_validator

from pdebench.problems.keys import Formulas
from pdebench.schema import FileSchema, Schema

MAX_DIMENSION = 10_000


class Reference(FileSchema):
    """A known u(0, start), for the file's own settings amended by `when`."""

    when: dict[str, Any] = {}
    value: float
    uncertainty: NonNegativeFloat | None = None
    source: str = ""


class Exact(Schema):
    u: Any


class Document(FileSchema):
    """Whatever is typed Any is a formula, which the formula language checks."""

    kind: Literal["bsde"]
    description: str = ""
    dimension: int = Field(ge=1, le=MAX_DIMENSION)
    time: tuple[Any, Any]
    define: Formulas = {}
    start: Any
    drift: Any = 0
    diffusion: Any
    correlation: Any = 0
    driver: Any = 0
    terminal: Any
    reference: list[Reference] = []
    exact: Exact | None = None

    @field_validator("reference", mode="before")
    @classmethod
    def _one_or_many(cls, entries: Any) -> Any:
        if isinstance(entries, int | float):
            return [{"value": entries}]
        return [entries] if isinstance(entries, dict) else entries
