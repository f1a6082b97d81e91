"""Loads YAML that may be broken or hostile."""

from typing import TYPE_CHECKING, Any

import yaml

from signals.text.files import MAX_DEPTH

if TYPE_CHECKING or not yaml.__with_libyaml__:
    from yaml import SafeLoader
else:
    from yaml import CSafeLoader as SafeLoader

_MAX_DIGITS = 100


class _Loader(SafeLoader):
    def flatten_mapping(self, node: yaml.MappingNode) -> None:
        """Drop repeated keys at once: merges of merges would otherwise grow without bound."""
        super().flatten_mapping(node)
        node.value = list({id(key): (key, value) for key, value in node.value}.values())


def _integer(loader: _Loader, node: yaml.ScalarNode) -> object:
    """A huge one stays text: it is slow to build, and Python refuses to print it."""
    return node.value if len(node.value) > _MAX_DIGITS else loader.construct_yaml_int(node)


_Loader.add_constructor("tag:yaml.org,2002:int", _integer)
# One impossible date must not cost the whole file.
_Loader.add_constructor("tag:yaml.org,2002:timestamp", lambda _, node: node.value)


def load_all(text: str) -> list[Any]:
    """Raises ValueError, with the line and none of the text."""
    try:
        depth = 0  # measured first, because the C library overflows its stack
        for event in yaml.parse(text, _Loader):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_DEPTH:
                raise ValueError(f"it is nested more than {MAX_DEPTH} deep")
        return list(yaml.load_all(text, _Loader))
    except yaml.MarkedYAMLError as error:
        where = f" at line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise ValueError(f"{error.problem}{where}") from error
    except (yaml.YAMLError, RecursionError, LookupError, OverflowError) as error:
        raise ValueError(getattr(error, "reason", "a value in it cannot be built")) from error
