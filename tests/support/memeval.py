"""Builds records in MemEval's format, and scripts a model's replies about them."""

import json

FACT = "Noor keeps a tortoise named Biscuit."
OTHER = "Noor took up the cello."
STAGES = ("extraction", "update", "retrieval", "reasoning")
WRONG = {"reason": "Another name.", "agrees": False}
RIGHT = {"reason": "The same name.", "agrees": True}


def record(*, extracted=FACT, update=None, retrieved=(FACT,), response="Pickle", **fields):
    """By default every stage of memory works, and the response is wrong. `update` is (event, text)."""
    added = {"id": "m1", "event": "ADD", "memory": extracted}
    later = [{"id": "m1", "event": update[0], "memory": update[1]}] if update else []
    message = {
        "evidence_sentence": "Noor: My tortoise Biscuit ate a whole lettuce.",
        "time_stamp": "2 May, 2021",
        "initial_results": [added],
        "update_chain": [added, *later],
    }
    return {
        "qa_question": "What is the name of Noor's tortoise?",
        "qa_answer": "Biscuit",
        "qa_response": response,
        "person1": {"name": "Noor", "memories": [message]},
        "person2": {"name": "Tam", "memories": [{"error": "nothing was stored"}]},
        "speaker_1_memories": [
            {"memory": text, "timestamp": "2 May, 2021", "score": 0.5} for text in retrieved
        ],
        "speaker_2_memories": [],
    } | fields


def save(path, *records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({"7": list(records)}))
    return path


def checks(label, cites=()):
    """The reply that passes each stage before that of `label`."""
    *passed, failed = STAGES[: int(label[0])]
    good = [{"stage": stage, "cites": [], "reason": "It is there.", "outcome": "pass"} for stage in passed]
    return {
        "checks": [*good, {"stage": failed, "cites": list(cites), "reason": "Lost here.", "outcome": label}]
    }


def always(label, cites=()):
    return lambda request: WRONG if "agrees" in request.fields else checks(label, cites)
