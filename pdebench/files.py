"""Files that are either whole or as they were, and that never take the place of a user's."""

import hashlib
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(path: Path, follows_link: bool = False) -> Iterator[Path]:
    """A file to write, with the same ending. It becomes `path` if nothing goes wrong.

    Follow a link only where the user has named it: one in a run's folder may lead to any file.
    """
    target = path.resolve() if follows_link else path
    draft = target.with_name(f".{uuid.uuid4().hex}.partial{path.suffix}")
    try:
        yield draft
        with draft.open("ab") as file:
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(path)) from error
    finally:
        draft.unlink(missing_ok=True)


def write_atomically(path: Path, content: bytes | str) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)


class SharedFolder:
    """It holds the user's files too. Ours are known by their hashes, so an edited one is theirs."""

    def __init__(self, path: Path) -> None:
        self.path, self.ledger = path, path / ".pdebench-files"
        self.moved: dict[Path, Path] = {}  # where ours went, by the user's file that was in the way

    def write(self, name: str, content: bytes | str) -> Path:
        path = wanted = self.path / name
        data = content.encode() if isinstance(content, str) else content
        path.parent.mkdir(parents=True, exist_ok=True)
        self.adopt(data)
        known = self.ledger.read_bytes()
        while path.exists() and not (path.is_file() and _digest(path.read_bytes()) in known):
            path = self.moved[wanted] = path.with_suffix(f".pdebench{path.suffix}")
        write_atomically(path, data)
        return path

    def adopt(self, *contents: bytes) -> None:
        known = self.ledger.read_bytes().split() if self.ledger.exists() else []
        write_atomically(self.ledger, b"\n".join(dict.fromkeys([*known, *map(_digest, contents)])))


def _digest(content: bytes) -> bytes:
    return hashlib.sha256(content).hexdigest().encode()
