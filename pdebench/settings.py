"""Everything about a run except its problem."""

from typing import Any, Literal

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
)

from pdebench.schema import Schema, validated

SOLVER_GROUPS = ("network", "optimizer", "sampler")
TARGET = "_target_"
GIVEN = "a Python object"  # as a target, for one that cannot be imported by name


class Choice(BaseModel):
    """One file of a Hydra group. Keys beyond those declared here are the choice's own options."""

    model_config = ConfigDict(extra="allow", frozen=True)

    name: str
    description: str = ""
    methods: list[Literal["collocation", "rbf", "bsde"]]

    @property
    def target(self) -> str | None:
        """The code that a user's own choice names."""
        return str(own[TARGET]) if TARGET in (own := self.model_extra or {}) else None

    @property
    def built_in(self) -> str | None:
        return None if self.target else self.name

    def options[Model: Schema](self, model: type[Model], group: str) -> Model:
        return validated(model, self.model_extra, group)


class TestSet(Schema):
    """Where the result is scored against the exact solution or a reference."""

    __test__ = False

    points: PositiveInt = 10_000
    boundary_points: NonNegativeInt = 0
    grid: PositiveInt | None = None  # nodes per axis over the bounding box; replaces `points`
    against: str | None = None  # auto for the default solver's answer, or a CSV file

    @property
    def table(self) -> str | None:
        return None if self.against == "auto" else self.against


class Settings(Schema):
    network: Choice
    optimizer: Choice
    sampler: Choice
    activation: Literal["tanh", "sigmoid", "silu", "sin", "gelu", "relu"] | None = None
    constraints: Literal["soft", "hard"] = "soft"
    scaling: Literal["auto", "measure", "none"] = "auto"
    weights: dict[str, PositiveFloat] = {}
    test: TestSet = TestSet()
    seed: NonNegativeInt = 0
    tol: PositiveFloat | None = None
    max_seconds: PositiveFloat | None = None
    checkpoint_seconds: NonNegativeFloat = 5
    plots: bool = True
    code_folders: list[str] = Field([], exclude=True)  # where targets are sought, after Python's own path
    objects: dict[str, Any] = Field({}, exclude=True)  # by group, what a Python caller gave for its target

    @property
    def method(self) -> str:
        return self.network.methods[0]

    @property
    def targets(self) -> list[str]:
        return [target for group in SOLVER_GROUPS if (target := getattr(self, group).target)]

    def as_dict(self) -> dict[str, Any]:
        return self.model_dump(mode="json")
