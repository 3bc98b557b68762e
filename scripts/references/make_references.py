"""Write tests/cases/NAME.expected.csv for the turned parts. It needs NGSolve, and not pdebench."""

import argparse
from collections.abc import Callable
from dataclasses import dataclass

import ngsolve as ng
import numpy as np
import parts

POINTS = 300


@dataclass(frozen=True)
class Part:
    solve: Callable[[int], ng.GridFunction]
    degrees: float  # by which the problem file turns the part's own frame
    unknowns: str
    orders: tuple[int, int] = (10, 12)
    spot: tuple[float, float] | None = None  # in the own frame, in a feature too thin for random points

    @property
    def rotation(self) -> np.ndarray:
        """Rows are the own frame's axes, so `own @ rotation` is in x and y."""
        c, s = np.cos(np.radians(self.degrees)), np.sin(np.radians(self.degrees))
        return np.array([[c, s], [-s, c]])


PARTS = {
    part.solve.__name__: part
    for part in (
        Part(parts.floating_conductor, 23, "V"),
        Part(parts.edge_crack, 31, "u,v", (11, 13)),
        Part(parts.close_fibres, 37, "T", spot=(-0.99875, 1)),
        Part(parts.coated_pipe, 13, "T", spot=(0, 0.050125)),
        Part(parts.rubber_mount, 41, "u,v"),
        Part(parts.floor_slab, 19, "w", (8, 10)),
        Part(parts.seepage_plume, -17, "T", spot=(6.99, 0)),
        Part(parts.fast_cavity, 29, "u,v", (10, 11)),
        Part(parts.glowing_rod, 33, "T"),
        Part(parts.splined_shaft, 0, "phi"),  # its outline is turned already
    )
}


def random_points(part: Part, mesh: ng.Mesh) -> np.ndarray:
    """Uniform, and drawn from a box that does not depend on the mesh."""
    vertices = np.array([vertex.point for vertex in mesh.vertices]) @ part.rotation
    half_width = 2 ** np.ceil(np.log2(1.05 * np.abs(vertices).max()))
    drawn = np.random.default_rng(0).uniform(-half_width, half_width, (200 * POINTS, 2))
    drawn = np.char.mod("%.8g", drawn).astype(float)  # short in the file, and exactly what is evaluated
    own = drawn @ part.rotation.T
    return drawn[mesh(own[:, 0].copy(), own[:, 1].copy())["nr"] >= 0][:POINTS]


def values(part: Part, field: ng.GridFunction, points: np.ndarray) -> np.ndarray:
    own = points @ part.rotation.T
    located = field.space.mesh(own[:, 0].copy(), own[:, 1].copy())
    # The search in a curved element stops early; one Taylor step makes up for the distance left.
    miss = own - ng.CF((ng.x, ng.y))(located)
    slopes = ng.grad(field)(located).reshape(len(points), field.dim, 2)
    found = field(located) + np.einsum("pij,pj->pi", slopes, miss)
    return found @ part.rotation if field.dim == 2 else found


def difference(coarse: np.ndarray, fine: np.ndarray) -> float:
    return float(np.max(np.linalg.norm(coarse - fine, axis=0) / np.linalg.norm(fine - fine.mean(0), axis=0)))


def write(name: str) -> None:
    part = PARTS[name]
    fields = [part.solve(order) for order in part.orders]
    points = random_points(part, fields[1].space.mesh)
    coarse, fine = (values(part, field, points) for field in fields)
    made = (
        f"NGSolve {ng.__version__} by scripts/references; orders {part.orders[0]} and {part.orders[1]}, "
        f"on different meshes, differ by {difference(coarse, fine):.1e}"
    )
    header = f"# {made}\nx,y,{part.unknowns}"
    table = np.hstack([points, fine])
    np.savetxt(parts.CASES / f"{name}.expected.csv", table, "%.14g", ",", header=header, comments="")
    print(f"{name}: {made}", flush=True)
    if part.spot:
        at = (np.array([part.spot]) @ part.rotation).round(9)
        print(f"  spot at {at[0].tolist()}:", *(values(part, field, at).item() for field in fields))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"default: {' '.join(PARTS)}")
    names = parser.parse_args().names or list(PARTS)
    if unknown := set(names) - set(PARTS):
        parser.error(f"there is no {', '.join(unknown)}; choose from {', '.join(PARTS)}")
    ng.SetNumThreads(1)
    ng.SetHeapSize(200_000_000)
    for name in names:
        write(name)


if __name__ == "__main__":
    main()
