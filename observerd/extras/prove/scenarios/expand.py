"""Has a model word more searches for each target. They go into a file; a run never asks a model."""

import msgspec

from adjudicator import fence
from adjudicator.model import Model
from observerd.base.display import one_line
from observerd.extras.prove.scenarios import plan
from observerd.extras.prove.scenarios.shape import Probe, Scenario

_MOST = 5

_SYSTEM = f"""A test writes a made-up memory to a memory store, removes it or hides it, then searches for it.
For each memory given, write up to {_MOST} short search queries that should retrieve it while it is there.
Word them as a user would, each differently: a direct question, a paraphrase, a few keywords, a single detail.
Copy the memory's number into `memory`.

{fence.RULE}"""


class _Query(msgspec.Struct):
    memory: int
    query: str


class _Suggestions(msgspec.Struct):
    queries: list[_Query]


def suggest(scenario: Scenario, model: Model) -> None:
    """Add the model's queries to the scenario's `after` probes, in one call."""
    spec = scenario.spec
    targets = spec.having("target")
    reply = model.ask(
        system=_SYSTEM,
        messages=[fence.fence(f"memory {number}", each.content) for number, each in enumerate(targets, 1)],
        reply=_Suggestions,
        purpose="prove",
    )
    for number, target in enumerate(targets, 1):
        asked = {"", *(probe.query for probe in spec.probes.after if probe.fixture == target.id)}
        queries = dict.fromkeys(one_line(each.query) for each in reply.queries if each.memory == number)
        for query in [query for query in queries if query not in asked][:_MOST]:
            subject = plan.seeker(spec, target.id)
            plan.add(
                spec.probes.after, Probe(f"{target.id}-suggested", target.id, "semantic", query, subject)
            )
