"""Reads MemEval's records of Mem0 and A-Mem runs, each as the chain of one fact."""

import glob
import json
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from adjudicator.diagnosis.chain import Chain, Quote
from signals.secrets import redact
from signals.text.files import decode, read_bytes, well_formed
from store.errors import UserError
from store.ids import digest
from store.records import Problem

MAX_FILE = 1024**3
_SHAPE = 'A MemEval file is {"<conversation>": [record, ...]}; see docs/diagnose.md.'

_Plain = str | int | float


class Record(Struct, frozen=True):
    id: str
    file: str
    chain: Chain

    @property
    def key(self) -> str:
        """Tells apart equal ids of different files, and a record from its edited self."""
        return digest(self.file, self.id, msgspec.json.encode(self.chain))


class _RichMemory(Struct):
    content: str = ""
    context: str = ""


class _Event(Struct):
    memory: str | _RichMemory | None = None
    id: str | int | None = None
    event: str = "ADD"


class _Message(Struct):
    evidence_sentence: str = ""  # absent where the memory system reported an error instead
    time_stamp: _Plain | None = None
    initial_results: list[_Event] | None = None
    update_chain: list[_Event] | None = None


class _Person(Struct):
    memories: list[_Message]


class _Hit(Struct):
    memory: str | _RichMemory
    timestamp: _Plain | None = None


class _Raw(Struct):
    qa_question: str
    qa_answer: _Plain
    qa_response: _Plain
    person1: _Person
    person2: _Person
    speaker_1_memories: list[_Hit | str]
    speaker_2_memories: list[_Hit | str]


def load(patterns: Sequence[str]) -> tuple[list[Record], list[Problem]]:
    """The usable records of these files, folders and globs, and what had to be skipped."""
    records: list[Record] = []
    problems: list[Problem] = []
    files: dict[Path, None] = {}
    for pattern in patterns:
        found = _expand(pattern)
        files |= dict.fromkeys(found)
        if not found:
            problems.append(Problem(pattern, f"{pattern} matches no JSON file.", "Check the path."))
    for path in files:
        try:
            records += _records(path, problems)
        except FileNotFoundError:
            problems.append(Problem(str(path), f"{path} does not exist.", "Check the path."))
        except UserError as error:
            problems.append(Problem(str(path), error.message, error.hint))
    return records, problems


def _expand(pattern: str) -> list[Path]:
    names = [pattern] if os.path.lexists(pattern) else glob.glob(os.path.expanduser(pattern), recursive=True)
    found: list[Path] = []
    for path in map(Path, sorted(names)):
        if path.is_dir():
            found += sorted(file for file in path.rglob("*") if file.suffix.lower() == ".json")
        else:
            found.append(path)
    return [Path(os.path.realpath(path)) for path in found]


def read_json(path: Path, hint: str) -> Any:
    try:
        return json.loads(decode(read_bytes(path, MAX_FILE)).text)
    except ValueError as error:
        raise UserError(f"{path} is not valid JSON: {error}.", hint=hint) from error
    except RecursionError as error:
        raise UserError(f"{path} is nested too deeply.", hint=hint) from error


def _records(path: Path, problems: list[Problem]) -> Iterator[Record]:
    conversations = read_json(path, _SHAPE)
    if not isinstance(conversations, dict) or not any(isinstance(v, list) for v in conversations.values()):
        raise UserError(f"{path} holds no MemEval records.", hint=_SHAPE)
    for name, items in conversations.items():
        conversation = well_formed(name)
        if not isinstance(items, list):
            message = f"{path}: skipped {conversation}, which is not a list."
            problems.append(Problem(str(path), message, _SHAPE))
            continue
        for index, item in enumerate(items):
            record_id = f"{conversation}_{index}"
            try:
                yield Record(record_id, well_formed(str(path)), _chain(msgspec.convert(item, _Raw)))
            except (msgspec.ValidationError, UnicodeError) as error:
                message = f"{path}: skipped record {record_id}: {str(error).replace('`$.', '`')}."
                hint = "Complete that record; docs/diagnose.md lists the fields."
                problems.append(Problem(str(path), message, hint))


def _chain(raw: _Raw) -> Chain:
    messages = [message for person in (raw.person1, raw.person2) for message in person.memories]
    entries = [entry for message in messages for entry in _entries(message)]
    # A text that one speaker's memory lost and the other's kept was not lost.
    kept = {quote.text for quote, last in entries if last == quote.text}
    hits = [
        Quote(_text(hit.memory), _text(hit.timestamp), remark=f"rank {rank}")
        for ranking in (raw.speaker_1_memories, raw.speaker_2_memories)
        for rank, hit in enumerate((_Hit(hit) if isinstance(hit, str) else hit for hit in ranking), 1)
    ]
    return Chain(
        question=_text(raw.qa_question),
        expected=_text(raw.qa_answer),
        response=_text(raw.qa_response),
        said=_distinct([Quote(_text(m.evidence_sentence), _text(m.time_stamp)) for m in messages]),
        extracted=_distinct([quote for quote, _ in entries]),
        updated=_distinct([Quote(last, before=q.text) for q, last in entries if q.text not in kept]),
        retrieved=_distinct(hits),
    )


def _entries(message: _Message) -> Iterator[tuple[Quote, str]]:
    """Each entry that the message produced, with its last text: none if it was deleted."""
    last = {
        event.id: "" if event.event.upper() == "DELETE" else _text(event.memory)
        for event in message.update_chain or ()
    }
    for event in message.initial_results or ():
        quote = Quote(_text(event.memory), _text(message.time_stamp))
        deleted = event.event.upper() == "DELETE"
        yield quote, "" if deleted else last.get(event.id, quote.text)


def _text(value: _Plain | _RichMemory | None) -> str:
    if isinstance(value, _RichMemory):
        value = f"{value.content} (context: {value.context})" if value.context else value.content
    return redact(well_formed("" if value is None else str(value))).strip()


def _distinct(quotes: list[Quote]) -> tuple[Quote, ...]:
    first: dict[tuple[str, str, str], Quote] = {}
    for quote in quotes:
        if quote.text or quote.before:
            first.setdefault((quote.text, quote.when, quote.before), quote)
    return tuple(first.values())
