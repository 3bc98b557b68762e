"""YAML as plain data: no tags, no interpolation, and scalars typed as a mathematician expects.

Only true, false, null and decimal numbers are anything but text, so `y`, `no` and `on` can be names
and `1e-3` is a number.
"""

import re
from typing import Any

import yaml

from pdebench.errors import InputError

MAX_DEPTH = 40
MAX_VALUES = 200_000  # with every alias written out

_LOADER = yaml.CBaseLoader if yaml.__with_libyaml__ else yaml.BaseLoader
_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}
_INTEGER = re.compile(r"[-+]?[0-9]{1,100}|[-+]?[0-9]{1,3}(_[0-9]{3}){1,30}")
_REAL = re.compile(r"[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?")
_SYNTAX_HINT = (
    "Use plain spaces, not tabs or no-break spaces, and put quotes around a formula that holds [ ] or ': '."
)


def parse_yaml(text: str | bytes, max_values: float = MAX_VALUES) -> Any:
    try:
        _check_events(text, max_values)
        root = yaml.compose(text, _LOADER)
    except yaml.MarkedYAMLError as error:
        line = _quoted_line(text, error.problem_mark.line) if error.problem_mark else ""
        reason = ", ".join(part for part in (error.context, error.problem) if part)
        raise InputError(f"{line}not valid YAML ({reason}). {_SYNTAX_HINT}") from None
    except yaml.YAMLError, UnicodeError:
        raise InputError("it holds bytes that are not UTF-8 text; save it as UTF-8") from None
    return None if root is None else _Builder(max_values).build(root, depth=0)


def dump_yaml(data: Any) -> str:
    """Text that `parse_yaml` reads back as `data`."""

    class Dumper(yaml.SafeDumper):
        def ignore_aliases(self, data: Any) -> bool:
            return True

    def represent_text(dumper: Dumper, text: str) -> yaml.ScalarNode:
        is_safe_bare = _typed(text) == text and text.isprintable()
        return dumper.represent_scalar("tag:yaml.org,2002:str", text, None if is_safe_bare else '"')

    Dumper.add_representer(str, represent_text)
    return yaml.dump(data, Dumper=Dumper, sort_keys=False, allow_unicode=True, width=110)


def _quoted_line(text: str | bytes, index: int) -> str:
    """Quoted as Python does, which shows tabs and no-break spaces."""
    lines = (text.decode(errors="replace") if isinstance(text, bytes) else text).splitlines()
    return f"line {index + 1}, {lines[index]!r:.100}: " if index < len(lines) else "at the end: "


def _check_events(text: str | bytes, max_values: float) -> None:
    """The composer recurses in C, so depth and length are checked on the flat stream first."""
    depth = 0
    for count, event in enumerate(yaml.parse(text, _LOADER)):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        _check_size(depth, count / 2, max_values)
        if tag := getattr(event, "tag", None):
            raise _fault(event, f"YAML tags such as {tag} are not read; remove it")


def _check_size(depth: int, count: float, max_values: float) -> None:
    if depth > MAX_DEPTH:
        raise InputError(f"it nests more than {MAX_DEPTH} levels deep, aliases included; flatten it")
    if count > max_values:
        raise InputError(
            f"it holds more than {max_values:,} values once aliases are written out; "
            "use fewer aliases, and keep long lists of vertices in a CSV file"
        )


def _fault(where: Any, message: str) -> InputError:
    return InputError(f"line {where.start_mark.line + 1}: {message}")


def _typed(text: str) -> Any:
    if _INTEGER.fullmatch(text):
        return int(text)
    return float(text) if _REAL.fullmatch(text) else _WORDS.get(text.lower(), text)


def _is_bare(node: yaml.Node) -> bool:
    return isinstance(node, yaml.ScalarNode) and not node.style


def _is_unclosed(value: Any) -> bool:
    return isinstance(value, str) and value.count("(") > value.count(")")


class _Builder:
    """Nodes to data. Between [ ] or { }, YAML cuts `atan2(y, x)` at its comma; the pieces are rejoined."""

    def __init__(self, max_values: float) -> None:
        self.max_values = max_values
        self.count = 0

    def build(self, node: yaml.Node, depth: int) -> Any:
        # Long text counts by its length, since an alias repeats it for free.
        self.count += 1 + (len(node.value) // 100 if isinstance(node, yaml.ScalarNode) else 0)
        _check_size(depth, self.count, self.max_values)
        if isinstance(node, yaml.SequenceNode):
            return self._sequence(node, depth + 1)
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, depth + 1)
        return _typed(node.value) if _is_bare(node) else node.value

    def _sequence(self, node: yaml.SequenceNode, depth: int) -> list[Any]:
        items: list[Any] = []
        is_cut = False
        for child in node.value:
            value = self.build(child, depth)
            if is_cut and _is_bare(child):
                items[-1] += f", {child.value}"
            else:
                items.append(value)
            is_cut = bool(node.flow_style) and _is_bare(child) and _is_unclosed(items[-1])
        return items

    def _mapping(self, node: yaml.MappingNode, depth: int) -> dict[str, Any]:
        entries: dict[str, Any] = {}
        inherited: dict[str, Any] = {}
        cut_key = None
        for key, child in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise _fault(key, "a key must be a name; put quotes around a formula that holds [ ] or { }")
            value = self.build(child, depth)
            if cut_key is not None and value is None:
                entries[cut_key] += f", {key.value}"
                cut_key = cut_key if _is_unclosed(entries[cut_key]) else None
            elif key.value == "<<" and _is_bare(key):
                for base in value if isinstance(value, list) else [value]:
                    if not isinstance(base, dict):
                        raise _fault(key, "'<<' merges mappings only")
                    inherited = base | inherited
            elif key.value in entries:
                raise _fault(key, f"the key '{key.value}' appears twice; keep one")
            else:
                entries[key.value] = value
                is_cut = node.flow_style and _is_bare(child) and _is_unclosed(value)
                cut_key = key.value if is_cut else None
        return inherited | entries
