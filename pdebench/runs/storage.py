"""Files that are either whole or absent, and nested arrays without pickle."""

import io
import json
import os
import zipfile
from pathlib import Path
from typing import Any

lazy import numpy as np

from pdebench.errors import InputError


def write_atomically(path: Path, content: bytes | str) -> None:
    partial = path.with_name(f".{path.name}.partial")
    with partial.open("wb") as file:
        file.write(content.encode() if isinstance(content, str) else content)
        file.flush()
        os.fsync(file.fileno())
    partial.replace(path)


def save_tree(path: Path, tree: dict[str, Any]) -> None:
    """An .npz file: `tree` holds the nesting as JSON, in which {"@array": NAME} points to an array."""
    arrays: dict[str, Any] = {}

    def set_aside(leaf: Any) -> dict[str, str]:
        name = f"array{len(arrays)}"
        arrays[name] = np.asarray(leaf)
        return {"@array": name}

    nesting = np.frombuffer(json.dumps(tree, default=set_aside).encode(), np.uint8)
    buffer = io.BytesIO()
    np.savez(buffer, tree=nesting, allow_pickle=False, **arrays)
    write_atomically(path, buffer.getvalue())


def load_tree(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
            return json.loads(
                arrays["tree"].tobytes(),
                object_hook=lambda node: arrays[node["@array"]] if "@array" in node else node,
            )
    except ValueError, KeyError, EOFError, zipfile.BadZipFile:
        raise InputError(f"'{path}' is damaged; copy it again, or delete it and resume the run") from None
