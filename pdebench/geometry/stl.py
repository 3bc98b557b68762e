"""STL files as solids. What is not one closed solid is refused."""

import io

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from pdebench.errors import InputError
from pdebench.geometry.solid import Solid

MAX_TRIANGLES = 500_000
_HEADER, _RECORD = 84, 50  # bytes of a binary file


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
    edges, edge_of, uses = np.unique(sides @ [len(vertices), 1], return_inverse=True, return_counts=True)
    if len(loose := edges[uses % 2 == 1]):
        place = ", ".join(f"{value:.6g}" for value in vertices[loose[0] // len(vertices)])
        raise InputError(
            f"the surface is open: {len(loose)} edges lack a neighbouring triangle, one at ({place}). "
            "Close the holes in a mesh tool, or export the solid again as a watertight mesh"
        )
    spans = vertices[faces[:, 1:]] - vertices[faces[:, :1]]
    is_kept = np.cross(spans[:, 0], spans[:, 1]).any(axis=1)
    shells = _shells(edge_of.reshape(-1, 3))[is_kept]
    solid = Solid(vertices[faces[is_kept]], has_bodies=bool(shells.max() > 0 or uses.max() > 2))
    if (point := solid.overlap(shells)) is not None:
        place = ", ".join(f"{value:.6g}" for value in point)
        raise InputError(
            f"two of its bodies overlap, for example at ({place}). Merge them in a mesh tool, or export each "
            "to a file of its own and join these with 'union'"
        )
    return solid


def _shells(edges: np.ndarray) -> np.ndarray:
    """By triangle, given its three `edges`, a label of its closed surface."""
    links = coo_array(
        (np.ones(2 * len(edges)), (edges[:, [0, 0]].ravel(), edges[:, 1:].ravel())), (edges.max() + 1,) * 2
    )
    return connected_components(links, directed=False)[1][edges[:, 0]]


def _triangles(data: bytes) -> np.ndarray:
    try:
        from trimesh.exchange.stl import load_stl
    except ImportError:
        raise InputError("reading STL files needs trimesh; install it with: pip install trimesh") from None
    count = int.from_bytes(data[_HEADER - 4 : _HEADER], "little")
    if 0 <= len(data) - (end := _HEADER + _RECORD * count) < _RECORD:
        data = data[:end]
    else:  # text, in which only the solids' names can be other than ASCII
        data = data.decode("ascii", "ignore").lower().replace("\r", "\n").encode()
        count = data.count(b"endfacet")
    if count > MAX_TRIANGLES:
        raise InputError(f"it has {count:,} triangles and the limit is {MAX_TRIANGLES:,}; coarsen it")
    try:
        loaded = load_stl(io.BytesIO(data))
    except ValueError:
        loaded = {"geometry": {}}
    bodies = loaded["geometry"].values() if "geometry" in loaded else [loaded]
    triangles = np.concatenate([np.empty((0, 3, 3)), *(body["vertices"][body["faces"]] for body in bodies)])
    if not count or len(triangles) != count or not np.isfinite(triangles).all():
        raise InputError("this is not a complete STL file; export it again, as binary or ASCII STL")
    return triangles


def _as_typed(vertices: np.ndarray) -> np.ndarray:
    """Binary STL holds 0.1 as 0.100000001, where the test `x = 0.1` would not find it."""
    single = vertices.astype(np.float32)
    return single.astype(str).astype(float) if np.array_equal(single, vertices) else vertices
