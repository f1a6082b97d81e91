"""One model's diagnosis of one chain."""

import json

from adjudicator import estimate
from adjudicator.diagnosis import prompts
from adjudicator.diagnosis.chain import STAGES, Chain, Check, Diagnosis, Quote, stage_of
from adjudicator.errors import BadReply
from adjudicator.estimate import Estimate
from adjudicator.model import Model
from adjudicator.replies import schema_of

MAX_REPLY = 4_000  # tokens, thinking included


def diagnose(
    model: Model, chain: Chain, *, preface: str = "", project_id: str | None = None, is_wrong: bool = False
) -> Diagnosis:
    """Grade the response, unless it `is_wrong`; show the evidence only for a wrong one.

    Raises what `Model.ask` raises.
    """
    if is_verbatim(chain):
        return Diagnosis("The response is the expected answer.")
    if chain.response is not None and not is_wrong:
        grade = model.ask(
            system=prompts.CONSISTENCY,
            messages=[prompts.case(chain), preface],
            reply=prompts.Grade,
            purpose="diagnose",
            project_id=project_id,
            max_tokens=MAX_REPLY,
        )
        if grade.agrees:
            return Diagnosis(grade.reason)
    evidence = prompts.evidence(chain)
    if (size := estimate.tokens(evidence)) > model.settings.max_input_tokens:
        raise BadReply(f"The evidence is {size:,} tokens, over `model.max_input_tokens`; it was not sent.")
    reply = model.ask(
        system=prompts.STAGES,
        messages=[prompts.case(chain), evidence, preface],
        reply=prompts.StageChecks,
        purpose="diagnose",
        project_id=project_id,
        max_tokens=MAX_REPLY,
    )
    return _up_to_the_failure(reply, chain)


def is_verbatim(chain: Chain) -> bool:
    """Whether the response is so plainly right that no call is needed."""
    if chain.response is None or not chain.expected:
        return False
    return chain.response.casefold().rstrip(".").split() == chain.expected.casefold().rstrip(".").split()


def most(model: Model, chain: Chain) -> Estimate:
    """What one diagnosis costs if it takes both calls, and each reply is as long as it may be."""
    if is_verbatim(chain):
        return Estimate()
    case = prompts.case(chain)
    sizes = [estimate.tokens(prompts.STAGES, _schema(prompts.StageChecks), case, prompts.evidence(chain))]
    if chain.response is not None:
        sizes.append(estimate.tokens(prompts.CONSISTENCY, _schema(prompts.Grade), case))
    output = len(sizes) * min(MAX_REPLY, model.settings.max_output_tokens)
    return estimate.cost(model.settings, len(sizes), sum(sizes), output)


def _schema(reply: type) -> str:
    return json.dumps(schema_of(reply))


def _up_to_the_failure(reply: prompts.StageChecks, chain: Chain) -> Diagnosis:
    shown: dict[str, Quote] = {n: q for section in chain.sections().values() for n, q in section.items()}
    checks = []
    for stage, check in zip(STAGES, reply.checks, strict=False):
        label = None if check.outcome == "pass" else check.outcome
        if check.stage != stage or (label and stage_of(label) != stage):
            raise BadReply("The model did not check the stages in order, each with its own labels.")
        if unknown := [name for name in check.cites if name not in shown]:
            raise BadReply(f"The model cited {unknown[0][:20]!r}, which it was not shown.")
        quotes = tuple(shown[name] for name in dict.fromkeys(check.cites))
        checks.append(Check(stage, label, check.reason, quotes))
        if label:
            return Diagnosis(check.reason, tuple(checks))
    raise BadReply("The model named no stage that failed.")
