import gzip
import json
import random
import sqlite3
import unicodedata
from contextlib import closing

import pytest

from signals.foreign.checks import check_entries
from signals.foreign.detect import is_export
from signals.foreign.entries import read_export
from signals.foreign.times import AmbiguousDate, moment

TWO = [{"id": "a", "content": "Thé one"}, {"id": "b", "content": "Two"}]
SHAPES = {
    "list": json.dumps(TWO),
    "mem0": json.dumps({"results": [{"id": "a", "memory": "Thé one"}, {"id": "b", "memory": "Two"}]}),
    "merged lists": json.dumps({"version": 2, "facts": TWO[:1], "episodes": TWO[1:]}),
    "map": json.dumps({"a": "Thé one", "b": {"value": "Two"}}),
    "lines": '{"key": "a", "text": "Thé one"}\n\n{" ID ": "b", "Content": "Two"}\n',
    "yaml": "entries:\n  - {id: a, content: Thé one}\n  - id: b\n    content: Two\n",
    "yaml documents": "id: a\ntext: Thé one\n---\n- id: b\n  text: Two\n---\n",
}


def read(tmp_path, content, name="store.dat"):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_export(tmp_path / name)


def test_accents_spelt_as_two_characters_make_no_other_value_or_owner(tmp_path):
    entry = json.dumps({"memory": "Lives in Zürich", "user_id": "zoé"}, ensure_ascii=False)
    export = read(tmp_path, f"[{entry}, {unicodedata.normalize('NFD', entry)}]")
    assert [signal.rule for _, signal in check_entries(export.entries, now=2e9)] == ["near-duplicate"]


def pairs(export):
    return [(entry.id, entry.text) for entry in export.entries]


def database(path, table="memories"):
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("PRAGMA journal_mode = WAL")
        db.execute(f"CREATE TABLE [{table}] (ID, Content, confirmations, metadata)")
        db.execute(f"""INSERT INTO [{table}] VALUES (7, 'Seven', 3, '{{"subject": "x"}}')""")
    return path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", SHAPES.values(), ids=SHAPES)
def test_every_shape_reads_alike_whatever_its_name_and_encoding(tmp_path, text, encoding):
    export = read(tmp_path, text.replace("\n", "\r\n").encode(encoding))
    assert (pairs(export), export.malformed) == ([("a", "Thé one"), ("b", "Two")], [])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('[{"id": "a", "content": "x"},\n{"id": "b", "con', "not valid JSON"),
        ("facts: [a\nb: c: d", "nor valid YAML"),
        ("Just some prose.", "a single value"),
        ('{"error": "unauthorized"}', "an error reply"),
        ('{"results": null}', "`results` is not a list"),
        ('{"id": "a", "created_at": 5}', "without text"),
        ("[" * 201 + "]" * 201, "nested more than 200"),
        ("[" * 100_000, "nested more than 200"),
        ("a: " + "[" * 100_000, "nest"),
        ("&a {facts: *a}", "nested more than 200"),
        ("a: " + "1:" * 200 + "1.5", "nor valid YAML"),
        ("a: !!python/object/apply:os.getpid []", "nor valid YAML"),
        (gzip.compress(b"[]", mtime=0), "neither text nor"),
        (b"SQLite format 3\0" + b"x" * 200, "cannot be read as an SQLite"),
    ],
    ids=lambda value: repr(value[:24]),
)
def test_a_malformed_file_is_named_with_its_cause(tmp_path, content, cause):
    export = read(tmp_path, content)
    [problem] = export.malformed
    assert export.entries == []
    assert "store.dat" in problem.message
    assert cause in problem.message


def test_a_malformed_entry_costs_only_itself(tmp_path):
    lines = [
        '{"id": "a", "te',
        '"bare"',
        '{"id": "c", "text": 5}',
        "null",
        '{"id": "e", "text": "x", "timestamp": "soon"}',
        '{"text": "\\ud800"}',
    ]
    export = read(tmp_path, "\n".join(lines))
    assert pairs(export) == [("#2", "bare"), ("e", "x"), ("#6", "\ufffd")]
    assert [problem.message.partition("line ")[2][0] for problem in export.malformed] == ["1", "3", "5"]
    assert ["line 4" in problem.message for problem in export.doubts] == [True]


def test_yaml_that_multiplies_itself_or_has_an_impossible_date_is_read(tmp_path):
    merges = "".join(f"m{n}: &m{n} {{<<: [*m{n - 1}, *m{n - 1}, *m{n - 1}]}}\n" for n in range(1, 40))
    export = read(tmp_path, "m0: &m0 {text: x, created_at: 2024-13-45}\n" + merges)
    assert len(export.entries) == len(export.malformed) == 40


def test_sqlite_is_read_without_leaving_a_trace(tmp_path):
    path = database(tmp_path / "a?b#.bin", table='odd "name"')
    before = path.read_bytes()
    [entry] = read_export(path, 'ODD "name"').entries
    assert (entry.id, entry.confirmations, entry.subject) == ("7", 3, "x")
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], before)


def test_a_table_name_is_never_sql(tmp_path):
    path = database(tmp_path / "s.db")
    [problem] = read_export(path, "memories; DROP TABLE memories").malformed
    assert "has no table" in problem.message
    assert len(read_export(path).entries) == 1


@pytest.mark.parametrize(
    "spelling",
    [
        *("2024-03-15T14:30:00Z", "2024-03-15 07:30:00.000-07:00", "2024/03/15 14:30", "15.03.2024 14:30"),
        *(
            "3/15/24 2:30 PM",
            "March 15th, 2024 14:30",
            "Fri, 15 Mar 2024 14:30:00 GMT",
            "15-Mar-2024 14:30:00",
        ),
        *(1710513000, 1710513000000, "1710513000.0"),
    ],
)
def test_spellings_of_one_moment(spelling):
    assert moment(spelling) == 1710513000


def test_a_date_with_two_readings_is_not_guessed():
    with pytest.raises(AmbiguousDate):
        moment("01/02/2024")


@pytest.mark.parametrize("seed", range(10))
def test_damaged_files_never_crash_the_reader(tmp_path, seed):
    chance = random.Random(seed)
    values = [None, True, -1, 1e400, 10**30, "", "x", "9" * 400, "1e99", "0001-01-01", [], [[]], {"a": {}}]
    keys = ["id", "memory", "created_at", "confirmations", "metadata", "user_id", "deleted", "results"]
    for text in SHAPES.values():
        data = bytearray(text.encode())
        data[chance.randrange(len(data))] = chance.randrange(256)
        export = read(tmp_path, bytes(data))
        assert export.entries or export.malformed
    odd = [{"text": "x"} | {key: chance.choice(values) for key in chance.sample(keys, 3)} for _ in range(50)]
    export = read(tmp_path, json.dumps(odd))
    assert len(export.entries) + len(export.malformed) >= 50


def test_a_project_is_not_an_export(world):
    repo = world.repo(
        {"CLAUDE.md": "x", "web/package.json": '{"memory": "512Mi"}', "dump/1.json": SHAPES["mem0"]}
    )
    assert [is_export(repo.root / name) for name in (".", "CLAUDE.md", "web", "absent")] == [False] * 4
    repo.write({"notes.txt": "[Draft] Use tabs.", "store.txt": SHAPES["list"]})
    assert [is_export(repo.root / name) for name in ("dump", "dump/1.json", "store.txt", "notes.txt")] == [
        True,
        True,
        True,
        False,
    ]
