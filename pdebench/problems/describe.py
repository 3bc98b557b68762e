"""A problem echoed as it was understood."""

from pdebench.geometry.draws import fixed_draw
from pdebench.problems.problem import Problem


def describe(problem: Problem) -> str:
    lower, upper = problem.bounds()
    spans = (
        f"{name} in [{a:.6g}, {b:.6g}]" for name, a, b in zip(problem.variables, lower, upper, strict=True)
    )
    linear = all(condition.is_linear for part in problem.parts for condition in part.conditions)
    lines = [problem.description] if problem.description else []
    lines.append(
        f"{'Linear' if linear else 'Nonlinear'} in {', '.join(problem.unknowns)}; {', '.join(spans)}"
    )
    lines += [f"Inferred: {name}, starting from {guess:g}" for name, guess in problem.guesses.items()]
    for part in problem.parts:
        cloud = part.sample(256, fixed_draw)
        size = f"{len(cloud)} readings" if part.kind == "data" else f"measure {cloud.weights.sum():.4g}"
        lines.append(part.name if part.kind == "point" else f"{part.name} ({size})")
        lines += [f"    {text}" for text in dict.fromkeys(condition.text for condition in part.conditions)]
    return "\n".join(lines)
