"""What training needs of one network."""

from collections.abc import Hashable
from typing import Any, Protocol

import numpy as np


class Network(Hashable, Protocol):
    """It knows nothing of the problem. Compiled programs are kept by its hash."""

    @property
    def size(self) -> int: ...

    def weights(self, parameters: Any) -> Any:
        """A tree of arrays, whose leaves are these parameters in order."""
        ...

    def apply(self, weights: Any, point: Any) -> Any:
        """From one point's inputs to a vector."""
        ...

    def drawn(self, rng: np.random.Generator) -> tuple[Network, np.ndarray]:
        """With random parameters. A network that holds random constants is itself drawn anew."""
        ...

    def describe(self) -> dict[str, Any]: ...
