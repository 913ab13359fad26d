"""Reading YAML so that labels and column names stay as they were typed: `no` is a word, and 007 is not 7."""

import copy
import re
from functools import lru_cache
from pathlib import Path
from typing import Any

import yaml

from learners.core.errors import BestkError
from runner.config.text_keys import as_key, holds_text

Parents = tuple[str | int, ...]

# YAML 1.2's numbers. PyYAML follows 1.1, where 1e-3 is text, 010 is 8 and 1:30 is 90.
INTEGER = re.compile(r"[-+]?(0|[1-9][0-9_]*)")
DECIMAL = re.compile(r"[-+]?((0|[1-9][0-9]*)(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?")
CONSTANTS = {
    spelling: value
    for word, value in {"true": True, "false": False, ".inf": float("inf"), "-.inf": -float("inf")}.items()
    for spelling in (word, word.title(), word.upper())
}
NULLS = ("", "~", "null", "Null", "NULL")


def read_yaml(path: Path) -> dict[Any, Any]:
    parents = ("data",) if path.parent.name == "data" else ()  # an option's file holds the keys under its group
    try:
        content = copy.deepcopy(_parse(path.read_bytes(), parents))
    except OSError as error:
        raise BestkError(f"Cannot read {path}: {error.strerror}.") from None
    except (yaml.YAMLError, RecursionError) as error:
        # PyYAML's own message quotes the line, which may hold a password.
        mark = getattr(error, "problem_mark", None)
        place = f", line {mark.line + 1}" if mark else ""
        raise BestkError(f"{path}{place} is not valid YAML: {getattr(error, 'problem', None) or error}.") from None
    if not isinstance(content, dict):
        raise BestkError(f"{path} must hold lines of the form `key: value`.")
    return content


def write_yaml(settings: dict[str, Any]) -> str:
    return yaml.dump(settings, Dumper=_Dumper, sort_keys=False, allow_unicode=True)


class _Dumper(yaml.SafeDumper):
    """Also quotes the text that only YAML 1.2 would take for a number."""

    def ignore_aliases(self, data: Any) -> bool:
        return True


_Dumper.add_implicit_resolver("tag:yaml.org,2002:float", re.compile(f"{DECIMAL.pattern}$"), list("-+.0123456789"))


@lru_cache(maxsize=512)
def _parse(content: bytes, parents: Parents) -> Any:
    node = yaml.compose(content, yaml.SafeLoader)
    return {} if node is None else _value(node, parents, is_text=False)


def _value(node: yaml.Node, parents: Parents, is_text: bool) -> Any:
    if isinstance(node, yaml.SequenceNode):
        return [_value(item, parents, is_text) for item in node.value]
    if isinstance(node, yaml.MappingNode):
        return _mapping(node, parents)
    assert isinstance(node, yaml.ScalarNode)
    text: str = node.value
    if node.style:
        return text
    if text in NULLS:
        return None
    if is_text:
        return text
    if INTEGER.fullmatch(text):
        return int(text.replace("_", ""))
    return float(text) if DECIMAL.fullmatch(text) else CONSTANTS.get(text, text)


def _mapping(node: yaml.MappingNode, parents: Parents) -> dict[Any, Any]:
    inherited: dict[Any, Any] = {}
    own: dict[Any, Any] = {}
    for key_node, value_node in node.value:
        if not isinstance(key_node, yaml.ScalarNode):
            raise yaml.MarkedYAMLError(problem="a key must be plain text", problem_mark=key_node.start_mark)
        key = key_node.value if key_node.style else as_key(key_node.value)
        value = _value(value_node, (*parents, key), is_text=holds_text(parents, key))
        if key in own:
            raise yaml.MarkedYAMLError(problem=f"the key '{key}' is there twice", problem_mark=key_node.start_mark)
        if key == "<<" and isinstance(value, dict):
            inherited = value
        else:
            own[key] = value
    return inherited | own
