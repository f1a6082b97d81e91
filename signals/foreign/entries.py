"""The entries of a Mem0 export or a memwatch store, in one shape."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path

from msgspec import Struct

from signals.foreign.detect import json_files
from signals.foreign.documents import REPAIR, Document, read_documents
from signals.foreign.times import AmbiguousDate, moment
from signals.notes.note import MAX_NOTE
from signals.secrets import Secret, find_secrets, redact
from signals.secrets.spans import marked
from signals.text.files import well_formed
from signals.text.spelling import composed
from store.errors import UserError
from store.records import Problem

_LISTS = ("results", "facts", "episodes", "memories", "entries")
_TEXTS = ("memory", "content", "text", "value")
_ENTRY_KEYS = frozenset({*_TEXTS, "id", "createdat", "userid"})
_ERROR_KEYS = frozenset({"error", "message", "detail", "status", "code"})
_DELETED = ("deleted", "isdeleted", "removed", "isremoved", "deletedat", "removedat", "tombstone")
_NO = frozenset({"", "false", "no", "n", "0", "0.0", "none", "null", "nan", "n/a", "na", "-"})

Fields = dict[str, object]


class Entry(Struct, frozen=True, kw_only=True, dict=True):
    id: str  # its own, or else its place, such as "#3"
    file: str
    line: int | None = None
    text: str  # not redacted
    user: str = ""
    agent: str = ""
    role: str = ""  # who said it, where Mem0 kept a message as it was
    created: float | None = None
    affirmed: float | None = None  # when it was last written, updated or confirmed
    confirmations: int = 0
    subject: str = ""
    deleted: bool = False
    from_mem0: bool = False

    @cached_property
    def secrets(self) -> list[Secret]:
        return find_secrets(self.text)

    @property
    def redacted(self) -> str:
        return marked(self.text, self.secrets)


@dataclass
class Export:
    files: list[str] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)
    malformed: list[Problem] = field(default_factory=list)  # one for each file or entry
    doubts: list[Problem] = field(default_factory=list)  # well-formed, but left unread


def read_export(path: Path, table: str | None = None) -> Export:
    """One file, or every `*.json` of a folder. What is malformed is listed, and the rest is read."""
    export = Export()
    for file in json_files(path) if path.is_dir() else [path]:
        export.files.append(str(file))
        try:
            documents = read_documents(file, table)
        except UserError as error:
            export.malformed.append(Problem(str(file), redact(error.message), error.hint))
            continue
        items = (item for document in documents for item in _items(document))
        for place, (name, item) in enumerate(items, 1):
            _admit(export, str(file), name or f"#{place}", item)
    return export


@lru_cache(maxsize=1024)
def _plain(key: object) -> str:
    """`created_at`, `createdAt` and `Created At` are one key."""
    return re.sub(r"[\W_]", "", str(key).lower())


def _fields(record: object) -> Fields:
    return {_plain(key): value for key, value in record.items()} if isinstance(record, dict) else {}


def _items(document: Document) -> Iterator[tuple[str, Document]]:
    """Each would-be entry, with the id that its place in a map gives it."""
    value, line, error = document
    fields = _fields(value)
    lists = [key for key in _LISTS if key in fields]
    if isinstance(value, list):
        yield from (("", Document(item, line)) for item in value)
    elif lists and not any(isinstance(fields.get(key), str) for key in _TEXTS):
        for key in lists:
            if isinstance(fields[key], list | dict):
                yield from _items(Document(fields[key], line))
            else:
                yield "", Document(None, line, f"unusable: `{key}` is not a list")
    elif error or line or not _ENTRY_KEYS.isdisjoint(fields):
        yield "", document
    elif isinstance(value, dict) and not (fields and fields.keys() <= _ERROR_KEYS):
        yield from ((str(key), Document(item)) for key, item in value.items())
    else:
        what = "an error reply" if fields else "a single value"
        yield "", Document(None, line, f"{what}, not a list or map of memories")


def _admit(export: Export, file: str, name: str, item: Document) -> None:
    fields = _fields({"text": item.value} if isinstance(item.value, str) else item.value)
    name = redact(_label(fields, "id", "key") or well_formed(name))
    where = f"{file}{f', line {item.line}' if item.line else ''}: entry {name[:80]}"
    text = next((fields[key] for key in _TEXTS if fields.get(key) not in (None, "")), None)
    text = text.decode("utf-8", "replace") if isinstance(text, bytes) else text
    is_null = item.value is None or any(fields.get(key, "") is None for key in _TEXTS)
    if is_null and text is None and not item.error:
        export.doubts.append(Problem(file, f"{where} is null; it was left out."))
        return
    if cause := item.error or _fault(item.value, text):
        export.malformed.append(Problem(file, f"{where} is {cause}.", REPAIR))
        return
    reader = _FieldReader(fields)
    metadata = reader.metadata()
    created = reader.time("createdat", "timestamp")
    times = filter(None, (created, reader.time("updatedat"), reader.time("lastconfirmedat")))
    export.entries.append(
        Entry(
            id=name,
            file=file,
            line=item.line,
            text=composed(well_formed(str(text))).strip(),
            user=composed(_label(fields, "userid") or _label(metadata, "userid")),
            agent=composed(_label(fields, "agentid") or _label(metadata, "agentid")),
            role=(_label(fields, "role") or _label(metadata, "role")).lower(),
            created=created,
            affirmed=max(times, default=None),
            confirmations=reader.count("confirmedcount", "confirmations"),
            subject=_label(metadata, "subject", "entity"),
            deleted=_is_deleted(metadata) or _is_deleted(fields),
            from_mem0="memory" in fields,
        )
    )
    if reader.faults:
        message = redact(f"{where} has {' and '.join(reader.faults)}; its text was still checked.")
        export.malformed.append(Problem(file, message, REPAIR))
    if reader.ambiguous:
        message = f"{where} has the date {reader.ambiguous}, which has two readings; it was left undated."
        export.doubts.append(Problem(file, message, "Write dates as YYYY-MM-DD."))


def _fault(item: object, text: object) -> str | None:
    if not isinstance(item, dict | str):
        return f"{_kind(item)}, not an object or a string"
    if text is None or (isinstance(text, str) and not text.strip()):
        return f"without text: none of {', '.join(_TEXTS)} has any"
    if not isinstance(text, str):
        return f"unusable: its text is {_kind(text)}, not a string"
    return f"too large: over {MAX_NOTE:,} characters" if len(text) > MAX_NOTE else None


def _kind(value: object) -> str:
    names = {list: "a list", dict: "an object", bool: "true or false"}
    return names.get(type(value), "a number")


def _label(fields: Fields, *keys: str) -> str:
    for key in keys:
        if isinstance(value := fields.get(key), str | int | float) and (label := str(value).strip()):
            return well_formed(label)
    return ""


def _is_deleted(fields: Fields) -> bool:
    marks = (_label(fields, key).lower() for key in _DELETED if key in fields)
    return not _NO.issuperset(marks) or _label(fields, "state", "status").lower() in ("deleted", "removed")


class _FieldReader:
    """Reads the optional fields of an entry, and notes those that make no sense."""

    def __init__(self, fields: Fields) -> None:
        self.fields = fields
        self.faults: list[str] = []
        self.ambiguous = ""

    def _given(self, *keys: str) -> object:
        values = (self.fields[key] for key in keys if self.fields.get(key) is not None)
        return next(
            (v for v in values if isinstance(v, dict | list) or str(v).strip().lower() not in _NO), None
        )

    def _complain(self, what: str, value: object) -> None:
        shown = _kind(value) if isinstance(value, dict | list) else ascii(redact(str(value))[:40])
        self.faults.append(f"{what} that cannot be read ({shown})")

    def metadata(self) -> Fields:
        value = self._given("metadata")
        try:
            parsed = json.loads(value) if isinstance(value, str) else value  # SQLite holds it as text
        except (ValueError, RecursionError):
            parsed = value
        if parsed and not isinstance(parsed, dict):
            self._complain("metadata", value)
        return _fields(parsed)

    def time(self, *keys: str) -> float | None:
        if (value := self._given(*keys)) is None:
            return None
        try:
            return moment(value)
        except AmbiguousDate as error:
            self.ambiguous = str(error)
        except (ValueError, OverflowError):
            self._complain("a date", value)
        return None

    def count(self, *keys: str) -> int:
        if not (value := self._given(*keys)):
            return 0
        if isinstance(value, list):
            return len(value)
        spelt = "" if isinstance(value, dict) else str(value).strip()
        digits = re.sub(r"^\+|[, ](?=\d{3})|[.,]0*$", "", spelt)
        if re.fullmatch(r"[0-9]{1,15}", digits):
            return int(digits)
        self._complain("a count of confirmations", value)
        return 0
