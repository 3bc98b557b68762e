"""Patches fill their regions exactly, however they are refined, and their rules integrate polynomials."""

import numpy as np
import pytest
from random_parts import random_part

import pdebench
from pdebench.assembly.equations import Equations
from pdebench.patches.plane import PlaneTiler
from pdebench.patches.tiling import Refinement
from pdebench.problems.build import build_problem
from pdebench.solvers.hp.start import first_patches

# Seeds, and the digits to which a turned part is typed. In some of the latter, edges cross by rounding.
PARTS = [(seed, None) for seed in (1, 2, 4, 6, 7, 9, 129, 168, 222, 249)] + [(3, 16), (2, 8), (5, 8), (8, 5)]


def shuffled(tiler, rng):
    tiling = tiler.first([[], []])
    for _ in range(2):
        rings = tiling.is_tip * rng.integers(4, size=len(tiling))
        cuts = np.where(rng.random((len(tiling), 2)) < 0.3, rng.uniform(-0.5, 0.5, (len(tiling), 2)), np.nan)
        tiling, _ = tiler.refined(tiling, Refinement(rings, cuts))
    return tiling


def tiler_of(domain):
    keys = {"equations": ["lap(u) = 0"], "boundary": [{"where": "all", "conditions": ["u = 0"]}]}
    return PlaneTiler(
        build_problem(pdebench.load_problem({"coordinates": ["x", "y"], "domain": domain} | keys))
    )


def integral(tiler, tiling, function, count=12):
    rules = tiler.rules(tiling, np.arange(len(tiling)), count)
    return sum((function(*np.moveaxis(rule.points, -1, 0)) * rule.weights).sum() for rule in rules)


@pytest.mark.parametrize(("seed", "digits"), PARTS)
def test_the_divergence_theorem_holds_on_every_patch(seed, digits):
    _, problem = random_part(seed, digits)
    tiler, _ = first_patches(Equations(problem))
    tiling = shuffled(tiler, np.random.default_rng(seed))
    inside, outflow = np.zeros(len(tiling)), np.zeros(len(tiling) + 1)
    for rule in tiler.rules(tiling, np.arange(len(tiling)), 24):
        x, y = np.moveaxis(rule.points, -1, 0)
        inside[rule.members] = ((2 * x * y**2 + x) * rule.weights).sum(axis=1)
        assert rule.weights.min() >= 0
    seams = tiler.seams(tiling)
    for _, rule in tiler.seam_rules(seams, np.arange(len(seams.lengths)), 24):
        x, y = np.moveaxis(rule.points, -1, 0)
        flux = ((x**2 * y**2 * rule.normals[..., 0] + x * y * rule.normals[..., 1]) * rule.weights).sum(
            axis=1
        )
        np.add.at(outflow, seams.patches[rule.members], np.c_[flux, -flux])
    np.testing.assert_allclose(inside, outflow[:-1], atol=1e-7)


@pytest.mark.parametrize(("seed", "digits"), PARTS)
def test_patches_lie_in_their_regions_and_fill_them(seed, digits):
    _, problem = random_part(seed, digits)
    tiler, _ = first_patches(Equations(problem))
    tiling, areas, astray = shuffled(tiler, np.random.default_rng(seed)), np.zeros(2), 0
    for rule in tiler.rules(tiling, np.arange(len(tiling)), 12):
        regions = tiling.regions[rule.members]
        np.add.at(areas, regions, rule.weights.sum(axis=1))
        holders = problem.layout.partition.holder(rule.points.reshape(-1, 2)).reshape(rule.weights.shape)
        astray += rule.weights[holders != regions[:, None]].sum()
    np.testing.assert_allclose(areas, [problem.layout.measure(region) for region in (0, 1)], atol=1e-5)
    assert astray < 1e-7


@pytest.mark.parametrize(
    "domain",
    [
        {"shape": "ellipsoid", "center": [0, 0], "semi_axes": [2, 1]},
        {
            "shape": "level_set",
            "formula": "(x + y)^2/8 + (x - y)^2/2 - 1",
            "lower": [-3, -3],
            "upper": [3, 3],
        },
    ],
    ids=["shape", "level set"],
)
def test_an_ellipse_has_its_polar_moment_to_rounding(domain):
    tiler = tiler_of(domain)
    moment = integral(tiler, shuffled(tiler, np.random.default_rng(0)), lambda x, y: x**2 + y**2, 30)
    assert moment == pytest.approx(np.pi * 2 * (4 + 1) / 4, rel=1e-11)


def test_a_smooth_outline_of_many_vertices_needs_few_patches():
    angles = np.linspace(0, 2 * np.pi, 3000, endpoint=False)
    tiler = tiler_of({"shape": "polygon", "vertices": np.c_[np.cos(angles), np.sin(angles)].tolist()})
    tiling = tiler.first([[], []])
    assert len(tiling) < 40
    assert integral(tiler, tiling, lambda x, y: 1) == pytest.approx(1500 * np.sin(angles[1]), rel=1e-13)


def test_no_patch_spans_a_slit():
    plate = {"shape": "box", "lower": [0, 0], "upper": [1, 1]}
    slit = {"shape": "box", "lower": [0.4, -1], "upper": [0.4 + 1e-8, 0.7]}
    tiler = tiler_of({"shape": "difference", "of": [plate, slit]})
    seams = tiler.seams(shuffled(tiler, np.random.default_rng(1)))
    assert seams.lengths[seams.patches[:, 1] < 0].sum() == pytest.approx(4 + 2 * 0.7, rel=1e-12)
