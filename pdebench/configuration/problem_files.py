"""From a built-in name, a path or a dict to a ProblemSource."""

import stat
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from pdebench.configuration.catalog import files_in, read_conf
from pdebench.configuration.overrides import Overrides, overridden, plain
from pdebench.errors import InputError, located, suggestion
from pdebench.problems.source import ProblemSource
from pdebench.yaml_text import parse_yaml

MAX_PROBLEM_BYTES = 1_000_000
MAX_DATA_BYTES = 200_000_000
_parsed = lru_cache(maxsize=16)(parse_yaml)  # every composition looks at the file; none changes the result

ProblemSpec = str | PathLike[str] | Mapping[str, Any] | ProblemSource


def load_source(
    problem: ProblemSpec, overrides: Overrides | None = None, folders: Sequence[Path] = ()
) -> ProblemSource:
    """The keys of `overrides` start with `problem.`. `folders` hold a user's own groups."""
    source, folder = as_written(problem, folders)
    with located(source.label):
        document = overridden({"problem": source.document}, overrides or {})["problem"]
        if (kind := ProblemSource(source.label, document).kind) not in (kinds := list(read_conf("methods"))):
            raise InputError(f"kind: '{kind}' is not a kind of problem. {suggestion(kind, kinds)}")
        files = {}
        for key, name in _named_files(document):
            with located(key):
                # A problem written on Windows has backslashes in its paths.
                path = folder / name.replace("\\", "/")
                files[name] = source.files[name] if name in source.files else read_file(path, MAX_DATA_BYTES)
    original = source.original or source.document
    return ProblemSource(source.label, document, files, None if document == original else original)


def as_written(problem: ProblemSpec, folders: Sequence[Path] = ()) -> tuple[ProblemSource, Path]:
    """The problem without its data files, and the folder that its paths are relative to."""
    if isinstance(problem, ProblemSource):
        return problem, Path()
    if isinstance(problem, Mapping):
        return ProblemSource("problem", plain(problem)), Path()
    label = fspath(problem) if isinstance(problem, PathLike) else str(problem)
    if label.lower().endswith((".yaml", ".yml")):
        path = Path(label).expanduser()
    elif label in (named := files_in("problem", folders)):
        path = named[label]
        # Only the built-in problem of this name has a paper's settings and figures.
        label = label if path == files_in("problem").get(label) else str(path)
    else:
        raise InputError(
            f"problem={label}: there is no such built-in problem, and a file's name must end in "
            f".yaml or .yml. {suggestion(label, named)}"
        )
    text = read_file(path, MAX_PROBLEM_BYTES)
    with located(label):
        document = _parsed(text)
        if not isinstance(document, dict):
            raise InputError(f"expected keys such as 'domain:' and 'equations:', but got {document!r:.80}")
    return ProblemSource(label, document), path.parent


def read_file(path: Path, limit: int) -> bytes:
    try:
        status = path.stat()
        # Devices, pipes and the files of /proc have no size, and are no data of the problem's.
        if not stat.S_ISREG(status.st_mode) or status.st_size == 0:
            raise InputError(f"'{path}' is empty or is not an ordinary file")
        if status.st_size > limit:
            raise InputError(f"'{path}' has {status.st_size:,} bytes; shorten it to the limit of {limit:,}")
        return path.read_bytes()
    except InputError:
        raise
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read '{path}': {getattr(error, 'strerror', error)}") from None


def _named_files(document: dict[str, Any]) -> Iterator[tuple[str, str]]:
    if isinstance(document.get("data"), str):
        yield "data", document["data"]
    for key, value in document.items():
        yield from _shape_files(value, key)


def _shape_files(node: Any, key: str) -> Iterator[tuple[str, str]]:
    if isinstance(node, dict):
        if "shape" in node and isinstance(node.get("file"), str):
            yield f"{key}.file", node["file"]
        for name, child in node.items():
            yield from _shape_files(child, f"{key}.{name}")
    elif isinstance(node, list):
        for index, child in enumerate(node):
            yield from _shape_files(child, f"{key}[{index}]")
