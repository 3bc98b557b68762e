import numpy as np
import skfem
from skfem.models import laplace, unit_load

import pdebench

FRAME = {
    "coordinates": ["x", "y"],
    "domain": {
        "shape": "polygon",
        "vertices": [[0, 0], [4, 0], [4, 3], [0, 3]],
        "holes": [[[1, 1], [2, 1], [2, 2], [1, 2]]],
    },
    "equations": ["-lap(u) = 1"],
    "boundary": [{"where": "all", "conditions": ["u = 0"]}],
}


def graded(end):
    """Nodes that crowd towards every whole number, and so towards the singular corners."""
    unit = np.linspace(0, 1, 17)[:-1]
    return np.append(np.add.outer(np.arange(end), unit**3 / (unit**3 + (1 - unit) ** 3)), end)


def test_a_polygon_with_a_hole_agrees_with_scikit_fem():
    mesh = skfem.MeshQuad.init_tensor(graded(4), graded(3))
    mesh = mesh.remove_elements(lambda centres: (abs(centres - 1.5) < 0.5).all(axis=0))
    basis = skfem.Basis(mesh, skfem.ElementQuad2())
    nodal = skfem.solve(
        *skfem.condense(laplace.assemble(basis), unit_load.assemble(basis), D=basis.get_dofs())
    )
    result = pdebench.solve(FRAME, tol=1e-5, plots=False)
    assert result.usable
    points, weights = basis.global_coordinates().reshape(2, -1).T, basis.dx.ravel()
    reference = np.ravel(basis.interpolate(nodal))
    difference = result.solution.evaluate(points).ravel() - reference
    assert np.sqrt(weights @ difference**2) < 1e-3 * np.sqrt(weights @ reference**2)
