"""Nested arrays in a file, without pickle."""

import json
import zipfile
from pathlib import Path
from typing import Any

lazy import numpy as np

from pdebench.errors import InputError
from pdebench.files import replacing


def save_tree(path: Path, tree: dict[str, Any]) -> None:
    """An .npz file: `tree` holds the nesting as JSON, in which {"@array": NAME} points to an array."""
    arrays: dict[str, Any] = {}

    def set_aside(leaf: Any) -> dict[str, str]:
        name = f"array{len(arrays)}"
        arrays[name] = np.asarray(leaf)
        return {"@array": name}

    nesting = np.frombuffer(json.dumps(tree, default=set_aside).encode(), np.uint8)
    with replacing(path) as draft:
        np.savez(draft, tree=nesting, allow_pickle=False, **arrays)


def load_tree(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
            return json.loads(
                arrays["tree"].tobytes(),
                object_hook=lambda node: arrays[node["@array"]] if "@array" in node else node,
            )
    except ValueError, KeyError, EOFError, zipfile.BadZipFile:
        raise InputError(f"'{path}' is damaged; copy it again, or delete it and resume the run") from None
