"""The solid that a closed STL surface encloses."""

import io

import numpy as np
import shapely
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from pdebench.errors import InputError
from pdebench.geometry.draws import fixed_draw
from pdebench.geometry.primitives import Box
from pdebench.geometry.shape import Chart, Placed, Shape, lengths

MAX_TRIANGLES = 500_000
_OVERLAP_PROBES = 50_000
# Rays run askew, so that they miss the edges of meshes that follow the axes.
_SHEAR = np.array([[1, 0, 0], [0, 1, 0], [0.0137**0.5 / 9, 0.0271**0.5 / 9, 1]])


class Solid(Shape):
    def __init__(self, triangles: np.ndarray):
        self.lower, self.upper = triangles.min(axis=(0, 1)), triangles.max(axis=(0, 1))
        self._origins, self._edges = triangles[:, 0], triangles[:, 1:] - triangles[:, :1]
        self._sheared = self._along_rays(triangles)
        self._shadows = shapely.STRtree(shapely.polygons(self._sheared[:, :, :2]))
        crossed = np.cross(self._edges[:, 0], self._edges[:, 1])
        self._areas = lengths(crossed) / 2
        self._area_before = np.append(0, self._areas.cumsum())
        normals = crossed / lengths(crossed)[:, None]
        # Files often wind some triangles the wrong way, so the outside is found by looking.
        extent = self.upper - self.lower
        step = normals * extent / lengths(normals * extent)[:, None] * extent * 1e-8
        inward = self.contains(np.array([0.31, 0.33, 0.36]) @ triangles + step)
        self._normals = np.where(inward[:, None], -normals, normals) + 0.0
        self.charts = [Chart(self._surface)]

    def _along_rays(self, points: np.ndarray) -> np.ndarray:
        return (points - self.lower) / (self.upper - self.lower) @ _SHEAR

    def contains(self, points: np.ndarray) -> np.ndarray:
        inside = Box(self.lower, self.upper).contains(points)
        for rows in np.array_split(np.flatnonzero(inside), 1 + inside.sum() // 4096):
            inside[rows] = self._crossings(self._along_rays(points[rows])) % 2 == 1
        return inside

    def _crossings(self, points: np.ndarray) -> np.ndarray:
        """How many triangles lie above each point."""
        return np.bincount(self._above(points)[0], minlength=len(points))

    def _above(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Pairs of a point and a triangle above it."""
        rows, triangles = self._shadows.query(shapely.points(points[:, :2]))
        x, y, z = (self._sheared[triangles] - points[rows, None]).T
        barycentric = x[[1, 2, 0]] * y[[2, 0, 1]] - x[[2, 0, 1]] * y[[1, 2, 0]]
        covers = (barycentric > 0).all(axis=0) | (barycentric < 0).all(axis=0)
        above = (barycentric * z).sum(axis=0) * barycentric[0] > 0
        return rows[covers & above], triangles[covers & above]

    def overlap(self, shells: np.ndarray) -> np.ndarray | None:
        """A place where one shell lies partly within another. `shells` labels the triangles."""
        unit = fixed_draw(_OVERLAP_PROBES, 2)
        points, normals, _ = self._surface(unit)
        own = shells[
            np.searchsorted(self._area_before[1:-1], unit[:, 0] * self._area_before[-1], side="right")
        ]
        count, holders = shells.max() + 1, []
        for sign in (-1, 1):  # a face that only touches the other shell has one side outside it
            rows, triangles = self._above(
                self._along_rays(points + sign * 1e-7 * (self.upper - self.lower) * normals)
            )
            pairs, crossings = np.unique(rows * count + shells[triangles], return_counts=True)
            holders.append(pairs[crossings % 2 == 1])
        rows, others = np.divmod(np.intersect1d(holders[0], holders[1]), count)
        _, first, within = np.unique(own[rows] * count + others, return_index=True, return_counts=True)
        beside, shell = np.divmod(np.setxor1d(holders[0], holders[1]), count)
        touching = np.bincount(own[beside[shell != own[beside]]], minlength=count)
        is_partly = within < (np.bincount(own, minlength=count) - touching)[own[rows[first]]]
        return points[rows[first[is_partly][0]]] if is_partly.any() else None

    def _surface(self, unit: np.ndarray) -> Placed:
        area = unit[:, 0] * self._area_before[-1]
        index = np.searchsorted(self._area_before[1:-1], area, side="right")
        depth = np.sqrt(np.minimum((area - self._area_before[index]) / self._areas[index], 1))
        steps = np.stack([depth * (1 - unit[:, 1]), depth * unit[:, 1]], axis=1)
        points = self._origins[index] + np.einsum("ij,ijk->ik", steps, self._edges[index])
        return points, self._normals[index], np.full(len(unit), self._area_before[-1])


def read_solid(data: bytes) -> Solid:
    triangles = _triangles(data)
    extent = np.ptp(triangles, axis=(0, 1))
    if not extent.all():
        raise InputError("the surface is flat and encloses nothing; export a closed solid")
    # Neighbouring triangles each hold their own copy of a shared vertex, not always to the last digit.
    corners = triangles.reshape(-1, 3)
    cells = np.rint((corners - corners.min(axis=0)) / extent * 7_654_321)
    _, first, faces = np.unique(cells, axis=0, return_index=True, return_inverse=True)
    vertices, faces = _as_typed(corners[first]), faces.reshape(-1, 3)
    faces = faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)]
    sides = np.sort(np.stack([faces, np.roll(faces, 1, axis=1)], axis=2).reshape(-1, 2), axis=1)
    edges, uses = np.unique(sides @ [len(vertices), 1], return_counts=True)
    if len(loose := edges[uses % 2 == 1]):
        place = ", ".join(f"{value:.6g}" for value in vertices[loose[0] // len(vertices)])
        raise InputError(
            f"the surface is open: {len(loose)} edges lack a neighbouring triangle, one at ({place}). "
            "Close the holes in a mesh tool, or export the solid again as a watertight mesh"
        )
    spans = vertices[faces[:, 1:]] - vertices[faces[:, :1]]
    kept = faces[np.cross(spans[:, 0], spans[:, 1]).any(axis=1)]
    solid, shells = Solid(vertices[kept]), _shells(sides, len(vertices))[kept[:, 0]]
    if shells.max() > 0 and (point := solid.overlap(shells)) is not None:
        place = ", ".join(f"{value:.6g}" for value in point)
        raise InputError(
            f"two of its bodies overlap, for example at ({place}). Merge them in a mesh tool, or export each "
            "to a file of its own and join these with 'union'"
        )
    return solid


def _shells(sides: np.ndarray, vertices: int) -> np.ndarray:
    """By vertex, a label of its closed surface."""
    return connected_components(coo_array((np.ones(len(sides)), sides.T), (vertices,) * 2), directed=False)[1]


def _triangles(data: bytes) -> np.ndarray:
    try:
        from trimesh.exchange.stl import load_stl
    except ImportError:
        raise InputError("reading STL files needs trimesh; install it with: pip install trimesh") from None
    try:
        loaded = load_stl(io.BytesIO(data))
    except ValueError, ImportError:  # trimesh imports a guesser of encodings for bytes that are not text
        loaded = {"geometry": {}}
    bodies = loaded["geometry"].values() if "geometry" in loaded else [loaded]
    triangles = np.concatenate([np.empty((0, 3, 3)), *(body["vertices"][body["faces"]] for body in bodies)])
    if not len(triangles) or not np.isfinite(triangles).all():
        raise InputError("this is not a complete STL file; export it again, as binary or ASCII STL")
    if len(triangles) > MAX_TRIANGLES:
        raise InputError(f"it has {len(triangles)} triangles and the limit is {MAX_TRIANGLES}; coarsen it")
    return triangles


def _as_typed(vertices: np.ndarray) -> np.ndarray:
    """Binary STL holds 0.1 as 0.100000001, where the test `x = 0.1` would not find it."""
    single = vertices.astype(np.float32)
    return single.astype(str).astype(float) if np.array_equal(single, vertices) else vertices
