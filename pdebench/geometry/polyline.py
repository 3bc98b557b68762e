"""A chain of straight segments in the plane as a chart."""

import numpy as np

from pdebench.geometry.shape import Chart, Placed, lengths, turned_right


def polyline(vertices: np.ndarray) -> Chart:
    """Parametrised by length, with the inside on its left. Neighbouring vertices must differ."""
    edges = np.diff(vertices, axis=0)
    spans = lengths(edges)
    normals = turned_right(edges) / spans[:, None]
    travelled = np.append(0, spans.cumsum())
    total = travelled[-1]

    def place(unit: np.ndarray) -> Placed:
        distance = unit[:, 0] * total
        edge = np.searchsorted(travelled[1:-1], distance, side="right")
        along = (distance - travelled[edge]) / spans[edge]
        return vertices[edge] + along[:, None] * edges[edge], normals[edge], np.full(len(unit), total)

    return Chart(place, kinks=travelled[1:-1] / total)
