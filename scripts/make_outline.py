"""Write the outline of the `potential` problem: mainland China, from Natural Earth (public domain).

npm pack world-atlas@2.0.2 && tar xzf world-atlas-2.0.2.tgz
python scripts/make_outline.py package/countries-50m.json > conf/problem/data/potential.outline.csv
"""

import json
import sys
from pathlib import Path

import numpy as np
import shapely

VERTICES = 455  # the paper's number of boundary points


def largest_polygon(topology: dict, country: str) -> shapely.Polygon:
    """TopoJSON stores shared arcs as integer steps; the index ~i means arc i backwards."""
    transform = topology["transform"]
    arcs = [np.cumsum(arc, axis=0) * transform["scale"] + transform["translate"] for arc in topology["arcs"]]
    countries = topology["objects"]["countries"]["geometries"]
    parts = next(item["arcs"] for item in countries if item["properties"]["name"] == country)
    shells = [np.vstack([arcs[i] if i >= 0 else arcs[~i][::-1] for i in rings[0]]) for rings in parts]
    return max(map(shapely.Polygon, shells), key=shapely.area)


def simplified(polygon: shapely.Polygon) -> np.ndarray:
    """The vertices at the smallest Douglas-Peucker tolerance that leaves no more than VERTICES."""
    low, high = 0.0, 1.0
    for _ in range(40):
        middle = (low + high) / 2
        too_many = len(polygon.simplify(middle).exterior.coords) - 1 > VERTICES
        low, high = (middle, high) if too_many else (low, middle)
    return shapely.get_coordinates(polygon.simplify(high))[:-1]


def main() -> None:
    vertices = simplified(largest_polygon(json.loads(Path(sys.argv[1]).read_bytes()), "China"))
    # An equirectangular map that is true to scale at the middle latitude.
    vertices[:, 0] *= np.cos(np.radians(vertices[:, 1].min() + np.ptp(vertices[:, 1]) / 2))
    lower, upper = vertices.min(axis=0), vertices.max(axis=0)
    scaled = (2 * vertices - lower - upper) / (upper - lower).max()
    print("# Mainland China, simplified from Natural Earth 4.1.0 (public domain) by scripts/make_outline.py")
    np.savetxt(sys.stdout, scaled, fmt="%.6f", delimiter=",", header="x,y", comments="")


if __name__ == "__main__":
    main()
