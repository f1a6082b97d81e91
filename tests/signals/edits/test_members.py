import random
import re

from signals.edits import members
from signals.edits.masking import Dead


def test_a_removal_takes_the_dead_name_and_changes_no_other():
    rng, removed = random.Random(1), 0
    joints = [", ", ", ", " and ", ", and ", "、", "; ", ". ", " (", ") ", "**", "\n", " see ", ": ", " | "]
    for _ in range(1500):
        names = [f"n{number}.py" for number in range(4)]
        text = "Core: " + "".join(f"`{name}`{rng.choice(joints)}" for name in names).rstrip()
        dead = rng.choice(names)
        if rest := members.without(text, Dead(dead, "path"), ()):
            removed += 1
            assert re.findall(r"`([^`]*)`", rest) == [name for name in names if name != dead], text
            assert set(re.findall(r"\w+", rest)) <= set(re.findall(r"\w+", text)), text
            assert rest.count("(") - rest.count(")") == text.count("(") - text.count(")"), text
            assert rest.count("|") == text.count("|"), text
    assert removed > 100
