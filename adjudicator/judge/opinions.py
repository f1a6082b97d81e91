"""Second opinions on accusations."""

from collections.abc import Mapping

from msgspec.structs import replace

from adjudicator import voting
from adjudicator.fence import fence
from adjudicator.judge import brief, rulings
from adjudicator.judge.protocol import LAST_WORD
from adjudicator.judge.rounds import Adjudication
from store.verdicts import Verdict


def weigh(adjudication: Adjudication, verdicts: Mapping[int, Verdict]) -> dict[int, Verdict]:
    """The verdicts, with each accusation put to the vote. Voters see the results, not the accusation."""
    settings, voter = adjudication.model.settings.second_opinion, adjudication.model.second
    accused = {number: adjudication.cases[number] for number in sorted(verdicts) if verdicts[number].accuses}
    if not accused or not settings.wanted:
        return dict(verdicts)
    results = fence("probe results", "\n".join(map(str, adjudication.outputs.values())))
    material = f"{brief.notes(accused, adjudication.batch)}\n{results}"

    def vote(number: int) -> dict[int, Verdict]:
        parts = [material, f"You are reader {number + 1} of {settings.wanted}. {LAST_WORD}"]
        return rulings.verdicts(adjudication, adjudication.ask(parts, 0, voter))

    ballots = voting.collect(vote, settings.wanted)
    weighed = dict(verdicts)
    for number in accused:
        views = [ballot[number] for ballot in ballots if number in ballot]
        weighed[number] = _counted(verdicts[number], views, settings.min_valid, voter.label)
    return weighed


def _counted(verdict: Verdict, views: list[Verdict], min_valid: int, voter: str) -> Verdict:
    dissent = [view for view in views if not view.accuses]
    if len(views) < min_valid:
        remark = f"No second opinion from {voter}: {len(views)} valid votes of the {min_valid} needed."
    else:
        remark = f"Second opinion from {voter}: {len(views) - len(dissent)} of {len(views)} votes agree."
    if dissent:
        remark += f" One disagrees ({dissent[0].outcome}): {dissent[0].reason or 'no reason was given.'}"
    upheld = voting.tally((view.accuses for view in views), min_valid).winner
    return replace(verdict, disputed=verdict.disputed or not upheld, remarks=(*verdict.remarks, remark))
