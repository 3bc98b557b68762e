from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from pdebench.runs.storage import load_tree, save_tree
from pdebench.training.states import from_tree, to_tree


class Pair(NamedTuple):
    count: int
    shares: tuple[float, ...]


@dataclass(frozen=True)
class Described:
    width: int

    def describe(self):
        return {"kind": "described", "units": self.width}


@dataclass(frozen=True)
class Node:
    values: np.ndarray
    pairs: dict[int, Pair]
    edge: tuple[str, Described]
    children: list[Node] = field(default_factory=list)
    parent: Node | None = None
    is_done: bool = False


def build(description):
    return Described(description["units"])


def test_a_state_comes_back_from_its_file_with_its_types(tmp_path):
    leaf = Node(np.arange(3, dtype=np.int32), {}, ("a", Described(1)), is_done=np.True_)
    root = Node(np.eye(2) / 3, {7: Pair(np.int64(2), (0.1, np.inf))}, ("b", Described(2)), [leaf], leaf)
    save_tree(tmp_path / "state.npz", to_tree(root))
    read = from_tree(Node, load_tree(tmp_path / "state.npz"), build)
    assert read.pairs == root.pairs and read.pairs[7].count == 2 and read.edge == root.edge
    np.testing.assert_array_equal(read.values, root.values, strict=True)
    for own in (read.parent, *read.children):
        assert own.is_done is True and own.parent is None
        np.testing.assert_array_equal(own.values, leaf.values, strict=True)


def test_a_member_that_was_not_stored_takes_its_default():
    tree = to_tree(Node(np.ones(1), {}, ("a", Described(1)), is_done=True))
    del tree["is_done"]
    assert from_tree(Node, tree, build).is_done is False
