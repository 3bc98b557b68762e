"""Hard constraints: u = lift + distance * network meets the Dirichlet conditions whatever the network."""

from pdebench.constraints.ansatz import hard_ansatz
from pdebench.constraints.storage import Ansatz, pack, unpack

__all__ = ["Ansatz", "hard_ansatz", "pack", "unpack"]
