import random

import pytest

from signals.loading.caps import cut_codex, cut_index
from signals.loading.trace import trace
from signals.loading.visible import visible_lines

pytestmark = pytest.mark.usefixtures("in_process")


def reasons(items, root):
    return {str(item["file"]).removeprefix(f"{root}/"): item["reason"] for item in items}


def test_the_command_lists_sizes_cuts_and_what_does_not_load(world):
    repo = world.repo(
        {"CLAUDE.md": "Use tabs.\n", "AGENTS.md": "x", "api/CLAUDE.md": "y", "claude.md.bak": "z"}
    )
    memory = repo.remember({"MEMORY.md": "".join(f"- entry {n}\n" for n in range(1, 203)), "topic.md": "t"})

    found = repo.json("trace")

    assert [(item["file"], item["truncated"]) for item in found["loaded"]] == [
        (str(repo.root / "CLAUDE.md"), False),
        (str(memory / "MEMORY.md"), True),
    ]
    assert (found["loaded"][0]["bytes"], found["loaded"][1]["lines"]) == (9, 200)
    assert found["loaded"][1]["lost"] == [
        {"line": 201, "text": "- entry 201"},
        {"line": 202, "text": "- entry 202"},
    ]
    assert set(reasons(found["on_demand"], repo.root)) == {"api/CLAUDE.md", str(memory / "topic.md")}
    assert set(reasons(found["not_loaded"], repo.root)) == {"AGENTS.md", "claude.md.bak"}
    text = repo.run("trace").stdout
    assert "cut off at line 201" in text
    assert "only where no CLAUDE.md" in text


def test_a_missing_folder_is_an_error(world):
    assert "nowhere does not exist" in world.run("trace", "nowhere", code=2).stderr


def test_edits_are_previewed_without_being_made(world):
    repo = world.repo({"CLAUDE.md": "Old.\n", "AGENTS.md": "Other.\n"})
    after = trace(repo.root, "claude", edits={repo.root / "CLAUDE.md": "<!-- gone -->\n"})
    assert [loaded.file.name for loaded in after.loaded] == ["AGENTS.md"]
    assert [loaded.text for loaded in trace(repo.root, "claude").loaded] == ["Old."]


def test_bad_files_are_named_and_the_rest_is_traced(world):
    repo = world.repo({"AGENTS.md": b"\0" * 9, "x/AGENTS.md": "Fine.".encode("utf-16")})
    repo.write({f"{world.home}/.codex/config.toml": "= broken"})
    found = trace(repo.root / "x", "codex")
    assert [(loaded.text, loaded.garbled) for loaded in found.loaded] == [("Fine.", True)]
    assert [problem.source.rpartition("/")[2] for problem in found.problems] == ["config.toml", "AGENTS.md"]


def test_links_in_a_circle_end(world):
    repo = world.repo({".claude/rules/a.md": "Rule."})
    (repo.root / ".claude/rules/again").symlink_to(".")
    assert len(trace(repo.root, "claude").loaded) == 1


@pytest.mark.parametrize(("lines", "width", "lost"), [(200, 5, 0), (201, 5, 1), (100, 249, 0), (100, 250, 1)])
def test_the_index_is_cut_just_past_its_caps(lines, width, lost):
    assert len(cut_index(("é" * width + "\n") * lines).lost) == lost


@pytest.mark.parametrize("seed", range(20))
def test_every_line_is_either_sent_or_lost_under_its_own_number(seed):
    chance = random.Random(seed)
    shapes = ["- item {}\n", "text {} é\r\n", "\n", "<!-- c -->\n", "{}" + "😀" * 300 + "\n"]
    lines = [chance.choice(shapes).format(f"<{n}>") for n in range(1, 400)]
    text = "".join(lines)
    assert all(line.text == lines[line.number - 1] for line in visible_lines(text))
    for cut in (cut_index(text), cut_codex(text, chance.randrange(32_768))):
        lost = {line.number for line in cut.lost}
        for number, line in enumerate(lines, 1):
            assert f"<{number}>" not in line or (line.strip() in cut.text) != (number in lost)
