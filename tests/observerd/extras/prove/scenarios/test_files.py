import contextlib

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from observerd.extras.prove.scenarios import files, plan
from store.errors import UserError

pytestmark = pytest.mark.usefixtures("in_process")

CLEAN = files.examples()["reference-clean"].read_text()


def load(world, content):
    path = world.root / "trial.yml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return files.load(str(path))


@pytest.mark.parametrize("name", files.examples())
def test_a_frozen_example_reads_back_the_same_and_needs_nothing_more(world, name):
    frozen = plan.freeze(files.load(name))

    assert plan.freeze(load(world, files.as_yaml(frozen))) == frozen


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_saved_on_windows_means_the_same(world, encoding):
    assert load(world, CLEAN.replace("\n", "\r\n").encode(encoding)) == load(world, CLEAN)


def test_a_choice_may_be_in_any_letter_case(world):
    assert load(world, CLEAN.replace("kind: exact", "kind: Exact")) == load(world, CLEAN)


def test_a_whole_subject_may_be_erased_by_its_name(world):
    assert load(world, CLEAN.replace("target: target}", "target: ada}")) == load(world, CLEAN)


def test_the_older_spellings_are_understood(world):
    spec = load(
        world,
        """
        apiVersion: forgetproof.dev/v1alpha1
        kind: ErasureScenario
        metadata: {name: old, description: }
        spec:
          adapter: {name: mem0, config: {infer: false}}
          fixtures: [{id: 1, content: no, target: true}, {id: 2, content: 2024-01-01}]
          erase: {target: 1}
          profiles: [FP-Derived]
        """,
    ).spec

    assert [(each.id, each.content, each.role) for each in spec.fixtures] == [
        ("1", "no", "target"),
        ("2", "2024-01-01", "control"),
    ]
    assert (spec.profiles, spec.adapter.config) == (["erasure.derived"], {"infer": "false"})


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("dev/v1", "dev/v2", "apiVersion: Invalid"),
        ("  name: reference-clean\n", "", "metadata: Object missing required field `name`"),
        ("  profiles:", "  profile:", "spec: Object contains unknown field `profile`"),
        ("kind: semantic", "kind: fuzzy", "spec.probes.after[1].kind: Invalid"),
        ("fixture: control", "fixture: nobody", "spec.probes.after[2].fixture: there is no fixture `nobody`"),
        ("id: search", "id: read", "spec.probes.after[1].id: `read` is used twice"),
        ("id: control, role", "id: target, role", "spec.fixtures[1].id: `target` is used twice"),
        ("role: control, ", "", "spec.fixtures[1].role"),
        ("role: control", "role: target", "spec.fixtures: none has the role `control`"),
        ("subject: ben", "subject: ada", "spec.fixtures[1].subject: subject_erase would take this control"),
        ("target: target}", "target: control}", "spec.erase.target"),
        ("erasure.agent", "isolation.agent", "spec.profiles[3]"),
        ("suite: erasure", "settle: {timeout_ms: -1}", "spec.settle.timeout_ms"),
        ("suite: erasure", "erase: {}", "`erase` is given twice"),
        ("{name: reference-clean}", "{name: zep, config: {api_key: x}}", "spec.adapter.config.api_key"),
        ("  suite", "\tsuite", "line 7"),
        (CLEAN, "", "the top level"),
        (CLEAN, "[" * 1000, "cannot be parsed"),
    ],
    ids=lambda value: value[:20],
)
def test_an_invalid_scenario_is_refused_by_its_field(world, old, new, message):
    with pytest.raises(UserError) as refusal:
        load(world, CLEAN.replace(old, new))

    assert "trial.yml" in refusal.value.message
    assert message in refusal.value.message


def test_an_unknown_name_lists_the_examples(world):
    assert "reference-leaky" in world.run("prove", "run", "nothing", code=2).stderr


@settings(
    derandomize=True, max_examples=100, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
@given(st.integers(0, len(CLEAN)), st.integers(0, 30), st.text("{}[]:,&*!?|-'\"\n \\ua1\0", max_size=4))
def test_a_damaged_file_is_refused_or_still_looks_for_its_target(world, start, length, noise):
    with contextlib.suppress(UserError):
        spec = plan.freeze(load(world, CLEAN[:start] + noise + CLEAN[start + length :])).spec
        assert any(not step.expected for step in plan.steps(spec, "after"))
