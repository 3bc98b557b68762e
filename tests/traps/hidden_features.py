"""Problems with known answers, each with a narrow feature at a random place under a random spelling."""

import re
from typing import NamedTuple

import numpy as np

import pdebench

# In s, the distance from the feature's middle in units of its width. Each is even, and has the integral 1.
SPELLINGS = [
    "(s > -0.5)*(s < 0.5)",
    "((s > -0.5) - (s > 0.5))",
    "where(s < -0.5 or s > 0.5, 0, 1)",
    "(not abs(s) > 0.5)",
    "(4*s*s < 1)",
    "(sign(s + 0.5) - sign(s - 0.5))/2",
    "(floor(s + 0.5) = 0)",
    "max(1 - abs(s), 0)",
    "(abs(s - 1) + abs(s + 1) - 2*abs(s))/2*(abs(s) < 2)",
    "clip(1.5 - 2*abs(s), 0, 1)",
    "0.75*max(1 - s^2, 0)",
    "exp(-pi*s^2)",
    "2^(-s^2)*sqrt(log(2)/pi)",
    "0.5/cosh(s)^2",
    "(1 - tanh(s)^2)/2",
    "(tanh(s + 1) - tanh(s - 1))/4",
    "(erf(s + 2) - erf(s - 2))/8",
    "(1/(1 + exp(-4*(s + 0.5))) - 1/(1 + exp(-4*(s - 0.5))))",
    "exp(-2*abs(s))",
    "exp(-2*sqrt(s^2))",
    "1/(1 + s^8)*4*sin(pi/8)/pi",
]
MARGIN = 0.25  # the answer is compared this far from the feature
LINE = {"coordinates": ["x"], "domain": {"shape": "box", "lower": [0], "upper": [1]}}
SQUARE = {"coordinates": ["x", "y"], "domain": {"shape": "box", "lower": [0, 0], "upper": [1, 1]}}


class Drawn(NamedTuple):
    title: str
    problem: dict
    settings: dict
    points: np.ndarray
    right: np.ndarray
    floor: float  # the error of the closed form itself


def _walls(*conditions):
    return [{"where": where, "conditions": [condition]} for where, condition in conditions]


def _heater(pulse, place, width, rng):
    x = np.linspace(0, 1, 41)[np.abs(np.linspace(0, 1, 41) - place) > MARGIN]
    problem = LINE | {"equations": [f"-u_xx = 1 + {pulse('x')}"], "boundary": _walls(("all", "u = 0"))}
    return problem, x[:, None], x * (1 - x) / 2 + np.minimum(x, place) * (1 - np.maximum(x, place)), 0


def _strip(pulse, place, width, rng):
    problem, x, right, floor = _heater(pulse, place, width, rng)
    walls = _walls(("x = 0 or x = 1", "u = 0"), ("rest", "dn(u) = 0"))
    problem |= SQUARE | {"equations": [f"-lap(u) = 1 + {pulse('x')}"], "boundary": walls}
    return problem, np.c_[x, rng.random(len(x))], right, floor


def _barrier(pulse, place, width, rng):
    """The flux is the same everywhere, and the layer adds a resistance of 1."""
    problem, x, _, floor = _heater(pulse, place, width, rng)
    equations = [f"u_x = q*(1 + {pulse('x')})", "q_x = 0"]
    problem |= {"unknowns": ["u", "q"], "equations": equations, "boundary": _walls(("all", "u = x"))}
    return problem, x, (x[:, 0] + (x[:, 0] > place)) / 2, floor


def _insulated(source="0", flux="0", start="0"):
    """So diffusive that whatever heat came in is even by the end."""
    walls = _walls(("x = 0", f"15*dn(u) = {flux}"), ("rest", "dn(u) = 0"))
    keys = {"time": [0, 1], "equations": [f"u_t = 15*u_xx + 1 + {source}"], "boundary": walls}
    times = np.linspace(0.95, 1, 9)
    return LINE | keys | {"initial": [f"u = {start}"]}, np.c_[np.linspace(0, 1, 9), times], times + 1, 0


def _flash(pulse, place, width, rng):
    return _insulated(source=pulse("t"))


def _flash_on_a_wall(pulse, place, width, rng):
    return _insulated(flux=pulse("t"))


def _hot_start(pulse, place, width, rng):
    return _insulated(start=pulse("x"))


def _fourier(place, points, weights):
    """Σ weights(k) cos(k place) cos(k x), with k = nπ and n > 0."""
    k = np.pi * np.arange(1, 400)[:, None]
    return 2 * (weights(k) * np.cos(k * place) * np.cos(k * points[:, 0])).sum(axis=0)


def _heater_on_an_edge(pulse, place, width, rng):
    walls = _walls(("y = 0", "u = 0"), ("y = 1", f"dn(u) = 1 + {pulse('x')}"), ("rest", "dn(u) = 0"))
    points = rng.random((20, 2)) * [1, 1 - MARGIN]
    y = points[:, 1]
    right = 2 * y + _fourier(
        place, points, lambda k: (np.exp(k * (y - 1)) - np.exp(-k * (y + 1))) / (1 + np.exp(-2 * k)) / k
    )
    return SQUARE | {"equations": ["lap(u) = 0"], "boundary": walls}, points, right, 10 * width**2


def _spot(pulse, place, width, rng, variables=("x", "(1 - y)")):
    """At (place, 1 - place), and seen from below."""
    walls = _walls(("y = 0", "u = 0"), ("rest", "dn(u) = 0"))
    height, points = 1 - place, rng.random((20, 2)) * [1, 0.1]
    y = points[:, 1]

    def green(k):
        return (
            (np.exp(k * (y - height)) - np.exp(-k * (y + height)))
            * (1 + np.exp(2 * k * (height - 1)))
            / (2 * k * (1 + np.exp(-2 * k)))
        )

    problem = SQUARE | {"equations": [f"-lap(u) = 1 + {'*'.join(map(pulse, variables))}"], "boundary": walls}
    return problem, points, y * (2 - y / 2) + _fourier(place, points, green), 10 * width**2


def _turned_spot(pulse, place, width, rng):
    angle, x, y = round(rng.uniform(0.1, 1.4), 3), f"(x - {place})", f"(1 - y - {place})"
    across = (
        f"({place} + cos({angle})*{x} + sin({angle})*{y})",
        f"({place} + cos({angle})*{y} - sin({angle})*{x})",
    )
    return _spot(pulse, place, width, rng, across)


SITES = [
    _heater,
    _barrier,
    _strip,
    _flash,
    _flash_on_a_wall,
    _hot_start,
    _heater_on_an_edge,
    _spot,
    _turned_spot,
]


def drawn(seed):
    rng = np.random.default_rng([13, seed])
    site, spelling = SITES[seed % len(SITES)], SPELLINGS[rng.integers(len(SPELLINGS))]
    place, width = round(rng.uniform(0.3, 0.7), 6), float(f"{10 ** rng.uniform(-7, -2):.3g}")
    distance = rng.choice(["((X - A)/W)", "(X/W - A/W)", "((A - X)*(1/W))"])
    distance = distance.replace("A", repr(place)).replace("W", repr(width))

    def pulse(variable):
        return "{}/{}".format(re.sub(r"\bs\b", distance.replace("X", variable), spelling), width)

    problem, points, right, floor = site(pulse, place, width, rng)
    settings = {"tol": float(rng.choice([1e-2, 1e-4, 1e-6])), "network.patches.gigaflops": 200}
    title = f"{site.__name__[1:]}, {spelling}, width {width}, tol {settings['tol']}"
    return Drawn(title, problem, settings, points, right, floor + 1e-12)


def verdict(seed):
    """right, told or SILENT, and the figures."""
    own = drawn(seed)
    result = pdebench.solve(own.problem, own.settings)
    error = np.linalg.norm(result.solution.evaluate(own.points)[:, 0] - own.right) / np.linalg.norm(own.right)
    is_right = error < max(10 * (result.estimated_error or 0), own.floor)
    said = f"{own.title}: error {error:.1e}, estimated {result.estimated_error or np.inf:.1e}"
    return "told" if not result.usable else "right" if is_right else "SILENT", said
