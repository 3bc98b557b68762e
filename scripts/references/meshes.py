"""Outlines and graded meshes for the reference solutions, in each part's own (unturned) frame."""

from collections.abc import Iterable, Sequence

import ngsolve as ng
from netgen import occ

Point = tuple[float, float]
Shape = occ.TopoDS_Shape


def polygon(corners: Sequence[Point], sides: Sequence[str] | str) -> Shape:
    """Anticlockwise. Side i starts at corner i."""
    names = [sides] * len(corners) if isinstance(sides, str) else sides
    vertices = [occ.Pnt(a, b, 0) for a, b in corners]
    edges = [
        occ.Segment(start, end) for start, end in zip(vertices, vertices[1:] + vertices[:1], strict=True)
    ]
    face = occ.Face(occ.Wire(edges))
    for (a, b), (c, d), name in zip(corners, [*corners[1:], corners[0]], names, strict=True):
        face.edges.Nearest(occ.Pnt((a + c) / 2, (b + d) / 2, 0)).name = name
    face.vertices.hpref = 1
    return face


def rectangle(lower: Point, upper: Point) -> Shape:
    (a, b), (c, d) = lower, upper
    return polygon([(a, b), (c, b), (c, d), (a, d)], ["bottom", "right", "top", "left"])


def circle(center: Point, radius: float, name: str, spacing: float) -> Shape:
    face = occ.WorkPlane().Circle(*center, radius).Face()
    face.edges.name = name
    face.edges.maxh = spacing
    return face


def glued(**materials: Shape) -> Shape:
    for name, shape in materials.items():
        shape.faces.name = name
    return occ.Glue(list(materials.values()))


def triangulated(shape: Shape, size: float) -> ng.Mesh:
    return ng.Mesh(occ.OCCGeometry(shape, dim=2).GenerateMesh(maxh=size))


def graded(shape: Shape, size: float, order: int, layers: int) -> ng.Mesh:
    """Geometric layers at the polygons' corners, which restore exponential convergence in the order."""
    mesh = triangulated(shape, size)
    if layers:
        mesh.RefineHP(layers, 0.3)
    mesh.Curve(order)
    return mesh


def bisected(shape: Shape, size: float, rounds: Iterable[tuple[Point, int]]) -> ng.Mesh:
    """Triangles only, refined the given number of times at each point. The edges must be straight."""
    mesh = triangulated(shape, size)
    # Projecting new vertices onto the outline would be less exact than taking midpoints.
    mesh.ngmesh.SetGeometry(None)
    wanted = {
        vertex.nr: count
        for (a, b), count in rounds
        for vertex in mesh.vertices
        if abs(vertex.point[0] - a) + abs(vertex.point[1] - b) < 1e-9 * size
    }
    for done in range(max(wanted.values())):
        for element in mesh.Elements():
            mesh.SetRefinementFlag(element, any(wanted.get(v.nr, 0) > done for v in element.vertices))
        mesh.Refine()
    # A copy drops the coarser levels, whose edges would stay as unused degrees of freedom.
    return ng.Mesh(mesh.ngmesh.Copy())
