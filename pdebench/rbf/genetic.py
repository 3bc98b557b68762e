"""An adaptive genetic algorithm with real coding, on the unit cube.

The rates are full for an individual that is no fitter than the mean, and fall towards the best, since
uniform crossover and mutation are destructive. They never reach zero, or copies of the best would stall it.
"""

from collections.abc import Callable

import numpy as np

_CROSSOVER = 0.9  # the chance for a pair
_MUTATED_GENES = 1.0  # expected in an individual
_LEAST_RATE = 0.5  # as a share of the full one
_PATIENCE, _GAIN = 25, 0.99  # stop when this many generations leave the score above this share


def minimise(
    scores_of: Callable[[np.ndarray], np.ndarray],
    genes: int,
    population: int,
    generations: int,
    rng: np.random.Generator,
) -> np.ndarray:
    """The best individual. `scores_of` maps [individuals, genes] to positive scores; fitness is 1 / score."""
    # Individuals with equal genes are good guesses, and spread each gene over its whole range.
    people = (np.arange(population)[:, None] + rng.random((population, genes))) / population
    record = []
    while True:
        scores = np.minimum(scores_of(people), 1e300)
        best = people[np.argmin(scores)]
        record.append(scores.min())
        if len(record) > generations or (
            len(record) > _PATIENCE and record[-1] > _GAIN * record[-1 - _PATIENCE]
        ):
            return best
        people = _offspring(people, scores.min() / scores, rng)
        people[0] = best


def _offspring(people: np.ndarray, fitness: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    count, genes = people.shape
    unrest = np.clip((1 - fitness) / max(1 - fitness.mean(), 1e-12), _LEAST_RATE, 1)
    # Survival goes by rank, as scores may differ by percents or by many orders of magnitude.
    chances = (1.0 + np.argsort(np.argsort(fitness))) ** 4
    first, second = rng.choice(count, (2, count), p=chances / chances.sum())
    crosses = rng.random(count) < _CROSSOVER * np.minimum(unrest[first], unrest[second])
    children = np.where(crosses[:, None] & (rng.random((count, genes)) < 0.5), people[second], people[first])
    mutates = rng.random((count, genes)) < (min(_MUTATED_GENES / genes, 0.5) * unrest[first])[:, None]
    return np.where(mutates, rng.random((count, genes)), children)
