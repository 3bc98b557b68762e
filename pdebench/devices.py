"""JAX's devices, and arrays spread over them."""

from typing import Any

import jax
from jax.sharding import Mesh, NamedSharding, PartitionSpec

from pdebench.compiling import report_span

AXIS = "devices"

# All code that compiles imports this module.
jax.monitoring.register_event_time_span_listener(report_span)


def kind() -> str:
    return jax.devices()[0].device_kind


def mesh() -> Mesh:
    return Mesh(jax.local_devices(), (AXIS,))


def is_one_cpu() -> bool:
    return jax.default_backend() == "cpu" and jax.local_device_count() == 1


def replicated(tree: Any) -> Any:
    """A copy on every device. A program is compiled anew whenever the placing of its inputs changes."""
    return jax.device_put(tree, NamedSharding(mesh(), PartitionSpec()))


def spread(tree: Any, axis: int = 0) -> Any:
    """Each array with an equal share of this axis on every device. One that does not divide stays whole."""
    count = jax.local_device_count()
    if count == 1:
        return tree
    sharding = NamedSharding(mesh(), PartitionSpec(*[None] * axis, AXIS))
    return jax.tree.map(lambda a: a if a.shape[axis] % count else jax.device_put(a, sharding), tree)
