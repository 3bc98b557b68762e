"""From a problem file's data to a Problem."""

from dataclasses import replace

import numpy as np

from pdebench.errors import InputError, located
from pdebench.formulas.symbolic import Expr
from pdebench.geometry.build import build_shape
from pdebench.geometry.draws import fixed_draw
from pdebench.geometry.implicit import shape_from_test
from pdebench.geometry.layout import Layout
from pdebench.geometry.shape import Shape
from pdebench.problems.anchors import anchors
from pdebench.problems.jumps import Continuity
from pdebench.problems.keys import ProblemKeys
from pdebench.problems.loci import Span, describe_point, point_locus
from pdebench.problems.parts import PartBuilder
from pdebench.problems.problem import Condition, Measurements, Part, Problem, Side
from pdebench.problems.selection import spatial_test
from pdebench.problems.source import ProblemSource
from pdebench.problems.statements import Statements
from pdebench.schema import validated
from pdebench.tabular import read_table


def build_problem(source: ProblemSource) -> Problem:
    with located(source.label):
        keys = validated(ProblemKeys, source.document)
        statements = Statements(keys)
        time, layout = _time(statements), _layout(statements, source.files)
        exact, data = statements.exact, _measurements(statements, source.files)
        readers = statements.scopes  # a result may be differentiated piece by piece
        statements.guard(
            [Continuity(layout, time, statements.variables, r).require for r in range(len(readers))]
        )
        builder = PartBuilder(statements, layout, time)
        with located("infer"):
            guesses = [statements.shared.number(guess) for guess in keys.infer.values()]
        problem = Problem(
            source=source,
            description=keys.description,
            coordinates=statements.coordinates,
            time=time,
            unknowns=statements.unknowns,
            layout=layout,
            region_names=tuple(statements.regions),
            scopes=readers,
            parts=tuple(part for part in builder.parts(data) if part.conditions),
            exact_solution=exact,
            guesses=dict(zip(statements.inferred, guesses, strict=True)),
            data=data,
            hard=_hard(statements),
            label_boundary=builder.selection.label,
        )
        free = [u for u in range(len(keys.unknowns)) if anchors(problem, u, is_one_enough=True) == []]
        pins = tuple(_pin(problem, statements, unknown) for unknown in free)
        return replace(problem, parts=problem.parts + pins, pins=pins)


def _time(statements: Statements) -> Span:
    if statements.keys.time is None:
        return None
    with located("time"):
        start, end = map(statements.shared.number, statements.keys.time)
        if not start < end:
            raise InputError(f"[{start:g}, {end:g}] must run forward; put the start first")
    return start, end


def _layout(statements: Statements, files: dict[str, bytes]) -> Layout:
    with located("domain"):
        domain = build_shape(statements.keys.domain, statements.shared, files)
    shapes: list[Shape | None] = []
    for (name, region), scope in zip(statements.regions.items(), statements.scopes, strict=True):
        with located(f"regions.{name}.where"):
            if region.where in (None, "rest"):
                shapes.append(None)
            elif isinstance(region.where, dict):
                shapes.append(build_shape(region.where, scope, files))
            else:
                test = spatial_test(region.where, scope)
                shapes.append(shape_from_test(test, scope, domain.lower, domain.upper))
    layout = Layout(domain, shapes)
    for index, (name, region) in enumerate(statements.regions.items()):
        if layout.measure(index) == 0:
            raise InputError(
                f"regions.{name}: the region is empty: '{region.where or 'the rest'}' holds no point of the "
                "domain that an earlier region does not. Correct its 'where', or list it earlier"
            )
    if None not in shapes and (wider := Layout(domain, [*shapes, None])).measure(len(shapes)) > 0:
        point = describe_point(statements.coordinates, wider.interior(len(shapes), 1, fixed_draw).points[0])
        raise InputError(f"regions: none holds the point {point}; end the list with a region without 'where'")
    return layout


def _measurements(statements: Statements, files: dict[str, bytes]) -> Measurements | None:
    name, unknowns = statements.keys.data, statements.unknowns
    if name is None:
        if statements.inferred:
            raise InputError("infer: constants are inferred from readings; add 'data: FILE.csv'")
        return None
    with located(f"data: {name}"):
        table = read_table(files[name], statements.variables, optional=unknowns, missing_ok=unknowns)
        points = np.column_stack([table[variable] for variable in statements.variables])
        values = np.column_stack([table.get(unknown, np.full(len(points), np.nan)) for unknown in unknowns])
        if (count := np.isfinite(values).sum()) <= len(statements.inferred):
            raise InputError(
                f"there are {count} readings of {' or '.join(unknowns)}; give more than there are constants "
                "to infer"
            )
    return Measurements(points, values)


def _hard(statements: Statements) -> dict[tuple[int, int], tuple[Expr, Expr]]:
    found = {}
    for name, keys in statements.keys.hard.items():
        with located(f"hard.{name}"):
            for region in range(len(statements.regions)):
                formulas = statements.known(keys.lift, region), statements.known(keys.distance, region)
                found[region, statements.check_unknown(name)] = formulas
    return found


def _pin(problem: Problem, statements: Statements, unknown: int) -> Part:
    lower, upper = problem.layout.bounds(0)
    candidates = np.r_[[(lower + upper) / 2], problem.layout.interior(0, 1, fixed_draw).points]
    # Not on a corner of the region, where the solution converges most slowly.
    around = candidates[0] + 1e-4 * (upper - lower) * (2 * fixed_draw(16, len(lower)) - 1)
    place = candidates[int((problem.layout.locate(np.r_[candidates[:1], around]) != 0).any())]
    name = problem.unknowns[unknown]
    text = f"{name} = 0 at {describe_point(problem.coordinates, place)}"
    condition = Condition("pin", text, statements.field(unknown, 0))
    return Part(
        f"pin_{name}", "point", (Side(0, 0),), (condition,), point_locus(place, len(place), problem.time)
    )
