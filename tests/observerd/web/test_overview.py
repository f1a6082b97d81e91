from datetime import datetime

from observerd.web.overview import rot_by_day
from store.alerts import AlertEvent
from store.decisions import Decision, Proposal


def noon(day):
    return datetime(2026, 3, day, 12).timestamp()  # noqa: DTZ001 (the plot's days are local)


def test_rot_counts_the_stale_alerts_that_were_open_each_evening():
    events = [
        AlertEvent("a", "p", "stale", "raised", noon(1)),
        AlertEvent("b", "p", "stale", "raised", noon(3)),
        AlertEvent("c", "p", "suspect", "raised", noon(3)),
        AlertEvent("a", "p", "stale", "withdrawn", noon(4)),
    ]
    about = (Proposal(id="b", project_id="p", action="supersede"),)
    history = [
        Decision(id=kind, project_id="p", kind=kind, at=noon(day), proposals=about)
        for kind, day in (("reject", 5), ("undo", 6))
    ]
    assert rot_by_day(events, history, [f"2026-03-0{day}" for day in range(2, 7)]) == [1, 2, 1, 0, 1]
