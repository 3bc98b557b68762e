import ast
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "pdebench"


def imports():
    """By module, the modules of the package that it imports, also inside functions."""
    found = {}
    for path in PACKAGE.rglob("*.py"):
        nodes = [node for node in ast.walk(ast.parse(path.read_text())) if isinstance(node, ast.ImportFrom)]
        names = [f"pdebench.{n.names[0].name}" if n.module == "pdebench" else n.module for n in nodes]
        parts = path.relative_to(PACKAGE.parent).with_suffix("").parts
        found[".".join(parts).removesuffix(".__init__")] = {n for n in names if n.startswith("pdebench.")}
    return found


@pytest.mark.parametrize("depth", [2, None], ids=["packages", "modules"])
def test_imports_go_one_way(depth):
    graph = {}
    for module, others in imports().items():
        own, *rest = (".".join(name.split(".")[:depth]) for name in (module, *others))
        graph.setdefault(own, set()).update({*rest} - {own})
    order = list(TopologicalSorter(graph).static_order())  # raises on a cycle
    assert order.index("pdebench.errors") < order.index("pdebench.api")
