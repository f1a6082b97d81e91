"""What is known about a subject on a line of a note, whichever rule reports it."""

import fcntl
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Literal, get_args

import msgspec

from tools.installed import ToolError
from tools.precision.repositories import Part, read_records
from tools.precision.runs import LEVELS, Alert, Question, Run

Verdict = Literal["right", "arguable", "wrong"]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
LONGEST_REASON = 200


class Label(msgspec.Struct, frozen=True):
    repo: str
    file: str
    line: int
    subject: str
    question: Question
    rule: str
    label: Verdict
    reason: str

    @property
    def key(self) -> tuple[str, str, int, str, str]:
        return self.repo, self.file, self.line, self.question, self.subject


class Labels:
    def __init__(self, labels: Iterable[Label]) -> None:
        self._by_place: dict[tuple[str, str, int, str], list[Label]] = defaultdict(list)
        for label in labels:
            self._by_place[label.repo, label.file, label.line, label.question].append(label)

    def find(self, alert: Alert) -> Label | None:
        """The label of that very subject, else of one worded alike, unless those disagree."""
        on_line = self._by_place[alert.repo, alert.file or "", alert.line_start or 0, alert.question]
        for label in on_line:
            if label.subject == alert.token:
                return label
        alike = [label for label in on_line if _worded_alike(label.subject, alert.token)]
        return alike[0] if len({label.label for label in alike}) == 1 else None


def _worded_alike(one: str, other: str) -> bool:
    """One lacks a folder, owner or runner in front, or a value behind. A folder is not a file within it."""
    short, long = sorted((one, other), key=lambda subject: len(_names(subject)))
    names = _names(short)
    if not names:
        return False
    if _names(long)[-len(names) :] == names:
        return True
    return long.startswith((f"{short} ", f"{short}=", f"{short}@"))


def _names(subject: str) -> list[str]:
    return re.findall(r"[\w*:-]+", subject)


def load_labels(data: Path, part: Part) -> list[Label]:
    path = _file(data, part)
    return read_records(path, Label) if path.exists() else []


def _file(data: Path, part: Part) -> Path:
    return data / f"labels-{part}.jsonl"


def read_answers(lines: Iterable[str], run: Run) -> list[Label]:
    """Lines of `ID[,ID...] VERDICT REASON`. One bad line refuses them all."""
    alerts = {alert.id: alert for level in LEVELS for alert in run.alerts(level)}
    labels = []
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            labels += _answer(line, alerts)
        except ValueError as error:
            raise ToolError(f"Line {number} {error}. Nothing was stored; send all lines again.") from error
    return labels


def _answer(line: str, alerts: dict[str, Alert]) -> list[Label]:
    words = line.strip().split(maxsplit=2)
    if len(words) < 3:
        raise ValueError("is not `ID[,ID...] VERDICT REASON`")
    ids, verdict, reason = words
    if verdict not in VERDICTS:
        raise ValueError(f"says {verdict!r}, which is none of {', '.join(VERDICTS)}")
    if len(reason) > LONGEST_REASON:
        raise ValueError(f"has a reason of more than {LONGEST_REASON} characters")
    labels = []
    for name in ids.split(","):
        if name not in alerts:
            raise ValueError(f"names {name!r}, which is no alert of this run")
        alert = alerts[name]
        place = alert.repo, alert.file or "", alert.line_start or 0
        labels.append(Label(*place, alert.token, alert.question, alert.rule, verdict, reason))
    return labels


def store(new: Sequence[Label], data: Path, part: Part, *, replace: bool = False) -> None:
    """Add labels under a lock, so that labellers who answer at once lose nothing."""
    with (data / "repositories.jsonl").open("rb") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        labels = {label.key: label for label in load_labels(data, part)}
        for label in new:
            old = labels.get(label.key, label)
            if old.label != label.label and not replace:
                raise ToolError(
                    f"{old.repo} {old.file}:{old.line} is already labelled {old.label} ({old.reason}). "
                    "Nothing was stored. Use --replace to overrule it."
                )
            labels[label.key] = label
        draft = _file(data, part).with_suffix(".new")
        draft.write_bytes(msgspec.json.Encoder().encode_lines([labels[key] for key in sorted(labels)]))
        draft.replace(_file(data, part))
