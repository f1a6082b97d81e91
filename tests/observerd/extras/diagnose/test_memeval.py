import json
import os
import random

import pytest

from observerd.extras.diagnose.memeval import load
from tests.support.memeval import FACT, OTHER, record, save


def test_a_record_that_lacks_a_field_is_named_and_the_others_keep_their_ids(world):
    lacking = record()
    del lacking["qa_answer"]
    records, [problem] = load([str(save(world.root / "a.json", record(), lacking, record()))])
    assert [item.id for item in records] == ["7_0", "7_2"]
    assert all(part in problem.message for part in ("a.json", "7_1", "qa_answer"))


def test_files_folders_and_globs_give_each_file_once(world):
    first = save(world.root / "runs" / "a[1].json", record())
    save(world.root / "runs" / "deep" / "b.JSON", record())
    records, problems = load([str(first), str(world.root / "runs"), str(world.root / "runs" / "*.json")])
    assert [os.path.basename(item.file) for item in records] == ["a[1].json", "b.JSON"]
    assert len({item.key for item in records}) == 2
    assert problems == []


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_any_usual_encoding_reads_the_same(world, encoding):
    path = world.root / "a.json"
    text = json.dumps({"7": [record(qa_answer="Crème")]}, ensure_ascii=False, indent=1)
    path.write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert load([str(path)])[0][0].chain.expected == "Crème"


@pytest.mark.parametrize(
    ("content", "cause"),
    [('{"7": [', "not valid JSON"), ("[]", "no MemEval records"), ("[" * 100_000, "nested too deeply")],
    ids=["cut", "list", "deep"],
)
def test_an_unusable_file_is_named_and_the_others_load(world, content, cause):
    (world.root / "bad.json").write_text(content)
    records, [problem] = load([str(world.root / "bad.json"), str(save(world.root / "a.json", record()))])
    assert len(records) == 1
    assert "bad.json" in problem.message
    assert cause in problem.message


def test_a_mem_entries_and_numeric_answers_become_text(world):
    rich = {"content": FACT, "context": "Pets", "keywords": ["tortoise"], "tags": []}
    [item], _ = load([str(save(world.root / "a.json", record(extracted=rich, qa_answer=2021)))])
    assert [quote.text for quote in item.chain.extracted] == [f"{FACT} (context: Pets)"]
    assert (item.chain.expected, item.chain.updated) == ("2021", ())


def test_what_was_retrieved_may_be_bare_text_or_dated_by_a_number(world):
    hits = [FACT, {"memory": OTHER, "timestamp": 1700000000}]
    [item], _ = load([str(save(world.root / "a.json", record(speaker_1_memories=hits)))])
    assert [(quote.text, quote.when) for quote in item.chain.retrieved] == [(FACT, ""), (OTHER, "1700000000")]


def test_what_one_speaker_lost_and_the_other_kept_is_no_update(world):
    lost = record(update=("UPDATE", OTHER))
    [alone, both], _ = load([str(save(world.root / "a.json", lost, lost | {"person2": record()["person1"]}))])
    assert [(quote.before, quote.text) for quote in alone.chain.updated] == [(FACT, OTHER)]
    assert both.chain.updated == ()


def test_whatever_is_done_to_a_record_it_is_either_loaded_or_named(world):
    rng = random.Random(4)

    def damage(value):
        if rng.random() < 0.04:
            return rng.choice([None, 3, "", "\ud800", [], {}, [[]], True, 1e400])
        if isinstance(value, dict):
            return {key: damage(item) for key, item in value.items() if rng.random() > 0.03}
        return [damage(item) for item in value] if isinstance(value, list) else value

    records, problems = load([str(save(world.root / "a.json", *(damage(record()) for _ in range(400))))])
    assert len({item.key for item in records}) + len(problems) == 400
    assert len(records) > 50
    assert len(problems) > 50


@pytest.mark.optin
def test_every_labelled_public_record_loads():
    if not (clone := os.environ.get("OBSERVERD_TEST_MEMEVAL")):
        pytest.skip("set OBSERVERD_TEST_MEMEVAL to a clone of RNAcc123/MemEval")
    records, problems = load([f"{clone}/data/input/mem0_mem/gpt4omini/mem0_dataset_part1.json"])
    with open(f"{clone}/data/input/human_annotation/human_dataset_part1.json") as labels:
        assert {item.id for item in records} == set(json.load(labels))
    assert (len(records), problems) == (304, [])
