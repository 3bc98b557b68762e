"""The keys of a PDE problem file and the form of their values. Imports nothing heavy."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from pdebench.schema import FileSchema, Schema

MAX_ENTRIES = 2000


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str | int | float) else value


Texts = Annotated[list[str], BeforeValidator(_listed), Field(max_length=200)]
Formulas = Annotated[dict[str, Any], Field(max_length=MAX_ENTRIES)]


class RegionKeys(FileSchema):
    where: Any = None
    define: Formulas = {}
    equations: Texts | None = None
    initial: Texts | None = None
    exact: Formulas = {}


class InterfaceKeys(FileSchema):
    between: tuple[str, str] | None = None
    conditions: Texts


class BoundaryKeys(Schema):
    where: str
    conditions: Texts


class PointKeys(Schema):
    at: Annotated[list[Any], BeforeValidator(_listed)]
    conditions: Texts


class HardKeys(Schema):
    lift: Any
    distance: Any


class ProblemKeys(FileSchema):
    kind: Literal["pde"] = "pde"
    description: str = ""
    coordinates: Annotated[Texts, Field(min_length=1)]
    unknowns: Annotated[Texts, Field(min_length=1, max_length=30)] = ["u"]
    time: tuple[Any, Any] | None = None
    define: Formulas = {}
    domain: dict[str, Any]
    regions: Annotated[dict[str, RegionKeys], Field(max_length=100)] = {}
    equations: Texts | None = None
    interfaces: Annotated[list[InterfaceKeys], Field(max_length=500)] = []
    boundary: Annotated[list[BoundaryKeys], Field(max_length=200)] = []
    initial: Texts | None = None
    periodic: Texts = []
    points: Annotated[list[PointKeys], Field(max_length=200)] = []
    exact: Formulas = {}
    infer: Formulas = {}
    data: str | None = None
    hard: dict[str, HardKeys] = {}
