"""Finds, reads and writes scenario files. Every refusal names the field."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import get_args

import msgspec
import yaml

from observerd.extras.prove.scenarios.shape import (
    PROFILES,
    WHOLE_SUBJECT,
    Intent,
    Probe,
    ProbeKind,
    Scenario,
    Spec,
)
from signals.secrets import find_secrets
from signals.text.files import decode, read_bytes, well_formed
from store.errors import UserError

_EXAMPLES = Path(__file__).with_name("examples")
_LARGEST = 1_000_000
_HINT = "Correct the scenario; docs/prove.md lists every field."
_CHOICES = {
    "suite": tuple(PROFILES),
    "role": ("target", "control"),
    "intent": get_args(Intent),
    "kind": get_args(ProbeKind),
}
_CREDENTIAL = re.compile(r"(?i)(?:key|token|secret|password|passwd|credentials?|authorization)$")


def examples() -> dict[str, Path]:
    return {path.stem: path for path in sorted(_EXAMPLES.glob("*.yml"))}


def load(name: str) -> Scenario:
    """The scenario in the file `name`, or else the example of that name, with its defaults filled in."""
    path = Path(name) if Path(name).is_file() else examples().get(name, Path(name))
    try:
        document = _tidy(_parse(path), depth=5)
        scenario = msgspec.convert(document, Scenario, strict=False)
    except msgspec.ValidationError as error:
        what, _, where = str(error).partition(" - at `$")
        field = where.strip(".`") or "the top level"
        choices = _CHOICES.get(field.rpartition(".")[2]) if field.startswith("spec.") else None
        hint = f"Use one of {', '.join(choices)}." if choices else _HINT
        raise UserError(f"{path}: {field}: {what}.", hint=hint) from None
    _fill_in(scenario)
    if faults := list(_faults(scenario.spec)):
        raise UserError("\n".join(f"{path}: spec.{fault}." for fault in faults), hint=_HINT)
    return scenario


def as_yaml(scenario: Scenario) -> str:
    return yaml.safe_dump(msgspec.to_builtins(scenario), sort_keys=False, allow_unicode=True)


def _parse(path: Path) -> object:
    try:
        text = decode(read_bytes(path, _LARGEST)).text
    except FileNotFoundError:
        raise UserError(
            f"There is no scenario file or example called {path}.",
            hint=f"The examples are {', '.join(examples())}.",
        ) from None
    try:
        if path.suffix.lower() == ".json":
            return json.loads(text)
        return yaml.load(text, _TextLoader)
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        # Not str(error): it quotes the line, which may hold a credential.
        mark = getattr(error, "problem_mark", None)
        cause = f"line {mark.line + 1}: {getattr(error, 'problem', '')}" if mark else str(error)
        raise UserError(f"{path} cannot be parsed: {cause}.", hint=_HINT) from None


class _TextLoader(yaml.BaseLoader):
    """Keeps every scalar as text, so that `id: 1` and `content: no` mean what they say."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict:  # type: ignore[type-arg]
        seen = set()
        for key, _ in node.value:
            if isinstance(key.value, str):
                if key.value in seen:
                    raise yaml.MarkedYAMLError(None, None, f"`{key.value}` is given twice", key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)


def _tidy(value: object, depth: int) -> object:
    """A field left empty takes its default. The depth is the schema's, and bounds what aliases can unfold."""
    if isinstance(value, dict) and depth:
        kept = {key: item for key, item in value.items() if item not in (None, "", "null", "~")}
        return {key: _tidy(_spelt(key, item), depth - 1) for key, item in kept.items()}
    if isinstance(value, list) and depth:
        return [_tidy(item, depth - 1) if isinstance(item, dict) else item for item in value]
    if isinstance(value, bool | int | float):
        return json.dumps(value)
    return well_formed(value) if isinstance(value, str) else value


def _spelt(key: str, value: object) -> object:
    return value.lower() if isinstance(value, str) and value.lower() in _CHOICES.get(key, ()) else value


def _fill_in(scenario: Scenario) -> None:
    spec, old = scenario.spec, scenario.api_version.startswith("forgetproof")
    scenario.api_version = "memoryproof.dev/v1"
    named = (re.sub("^fp-", "erasure.", profile.lower()) for profile in spec.profiles)
    spec.profiles = list(dict.fromkeys(named)) or [PROFILES[spec.suite][0]]
    for fixture in spec.fixtures:
        if not fixture.role and (old or fixture.target is not None):
            fixture.role = "target" if fixture.target else "control"
        fixture.target = fixture.role == "target"
        usual = spec.isolation.target_subject if fixture.target else spec.isolation.control_subject
        fixture.subject = fixture.subject or usual
        fixture.namespace = fixture.namespace or spec.isolation.scope
    owners = {fixture.id: fixture.subject for fixture in spec.fixtures}
    if spec.erase.target not in owners and spec.erase.intent in WHOLE_SUBJECT:
        named = (fixture.id for fixture in spec.fixtures if fixture.subject == spec.erase.target)
        spec.erase.target = next(named, spec.erase.target)
    for probe in spec.probes.before + spec.probes.after:
        probe.as_subject = probe.as_subject or owners.get(probe.fixture, "")


def _faults(spec: Spec) -> Iterator[str]:
    for key, value in spec.adapter.config.items():
        if _CREDENTIAL.search(key) or find_secrets(value):
            yield f"adapter.config.{key}: credentials belong in the environment, not in a scenario"
    for index, profile in enumerate(spec.profiles):
        if profile not in PROFILES[spec.suite]:
            yield f"profiles[{index}]: `{profile}` is not one of {', '.join(PROFILES[spec.suite])}"
    yield from _fixture_faults(spec)
    yield from _probe_faults(spec, "before", spec.probes.before)
    yield from _probe_faults(spec, "after", spec.probes.after)
    if spec.suite == "erasure":
        yield from _erase_faults(spec)


def _fixture_faults(spec: Spec) -> Iterator[str]:
    for index, fixture in enumerate(spec.fixtures):
        if not fixture.role:
            yield f"fixtures[{index}].role: say `target` or `control`"
        if spec.fixture(fixture.id) is not fixture:
            yield f"fixtures[{index}].id: `{fixture.id}` is used twice"
    if not spec.having("target"):
        yield "fixtures: none has the role `target`"
    if spec.suite == "erasure" and not spec.having("control"):
        yield "fixtures: none has the role `control`, so erasing everything would pass"


def _probe_faults(spec: Spec, phase: str, probes: list[Probe]) -> Iterator[str]:
    fixtures, seen = {fixture.id for fixture in spec.fixtures}, set()
    for index, probe in enumerate(probes):
        if probe.fixture not in fixtures:
            yield f"probes.{phase}[{index}].fixture: there is no fixture `{probe.fixture}`"
        if probe.id in seen:
            yield f"probes.{phase}[{index}].id: `{probe.id}` is used twice"
        seen.add(probe.id)


def _erase_faults(spec: Spec) -> Iterator[str]:
    if spec.erase.target not in [fixture.id for fixture in spec.having("target")]:
        yield f"erase.target: there is no target fixture `{spec.erase.target}`"
        return
    erased, intent = spec.fixture(spec.erase.target), spec.erase.intent
    for index, fixture in enumerate(spec.fixtures):
        reached = fixture.subject == erased.subject if intent in WHOLE_SUBJECT else fixture.id == erased.id
        if reached and fixture.role == "control":
            yield f"fixtures[{index}].subject: {intent} would take this control along with the target"
        if not reached and fixture.role == "target":
            yield f"fixtures[{index}].role: {intent} of `{erased.id}` does not reach this target"
