import json
import random

from observerd.integrations import json_edits


def random_value(chance, depth=0):
    kind = chance.randrange(5 if depth < 3 else 3)
    if kind < 3:
        return chance.choice([1, None, True, "", "a // b", '/* "}', "\\", "é]", "hooks"])
    if kind == 3:
        return [random_value(chance, depth + 1) for _ in range(chance.randrange(3))]
    return {f"k{number}": random_value(chance, depth + 1) for number in range(chance.randrange(3))}


def test_an_item_is_appended_and_all_other_text_stays():
    chance = random.Random(7)
    for _ in range(1_000):
        settings = {f"s{number}": random_value(chance) for number in range(chance.randrange(3))}
        settings |= chance.choice(
            [
                {},
                {"hooks": {}},
                {"hooks": {"Stop": []}},
                {"hooks": {"Start": []}},
                {"hooks": {"Start": [{}, 2]}},
            ]
        )
        settings |= chance.choice([{}, {"last": {"hooks": {"Start": []}}}])
        text = json.dumps(settings, indent=chance.choice([None, 2, 4, "\t"]), ensure_ascii=False)
        text = text.replace("\n", chance.choice(["\n", "\r\n", ' // a "note" {\n', " /* ] */\n"]))
        text = chance.choice(["", "\ufeff", "// {\n"]) + text

        after, added = json_edits.append(text, ["hooks", "Start"], {"ours": 1})

        settings.setdefault("hooks", {}).setdefault("Start", []).append({"ours": 1})
        assert json_edits.parse(after) == settings
        assert after.replace(added, "") == text
