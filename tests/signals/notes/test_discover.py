import json

from signals.git.locate import project_of
from signals.notes import front_matter
from signals.notes.discover import notes_beside, notes_in_checkout
from signals.notes.imports import imports_of
from signals.notes.index import index_lines, wiki_links
from signals.notes.memory import memory_dir, slug


def found_in(root):
    return {str(source.path.relative_to(root)) for source in notes_in_checkout(root)}


def test_tracked_untracked_and_ignored_notes_are_found_but_not_other_peoples(world):
    tracked = [
        "AGENTS.md",
        "web/claude.md",
        ".cursor/rules/a.mdc",
        ".serena/memories/a.md",
        "memory-bank/a.md",
    ]
    tracked += [".github/copilot-instructions.md", "GEMINI.md", ".cursorrules"]
    foreign = ["vendor/x/CLAUDE.md", "tests/fixtures/CLAUDE.md", "README.md"]
    repo = world.repo(dict.fromkeys(tracked + foreign, "x") | {".gitignore": "*.local.md\n.claude/\ntmp/\n"})
    loose = ["CLAUDE.local.md", "web/CLAUDE.local.md", ".claude/agent-memory/a/MEMORY.md", "new/AGENTS.md"]
    repo.write(dict.fromkeys([*loose, "tmp/other/CLAUDE.md", ".claude/worktrees/w/CLAUDE.md"], "x"))

    assert found_in(repo.root) == {*tracked, *loose}


def test_imports_and_links_are_followed_once_and_never_out_of_the_checkout(world):
    (world.root / "outside.md").write_text("secret")
    text = "@docs/a.md @../outside.md @package.json `@docs/c.md`"
    repo = world.repo({"CLAUDE.md": text, "docs/a.md": "@b.md", "docs/b.md": "@a.md", "docs/c.md": ""})
    repo.write({"package.json": "{}"})
    (repo.root / "AGENTS.md").symlink_to("CLAUDE.md")
    (repo.root / "GEMINI.md").symlink_to(world.root / "outside.md")

    assert found_in(repo.root) == {"CLAUDE.md", "docs/a.md", "docs/b.md"}
    assert len(notes_in_checkout(repo.root)) == 3


def test_auto_memory_is_shared_and_user_notes_are_global(world):
    repo = world.repo({"a.py": ""})
    memory = repo.remember({"MEMORY.md": "x"})
    (world.home / ".claude/CLAUDE.md").write_text("x")

    found = {source.path: source.scope for source in notes_beside(project_of(repo.root))}
    assert found == {memory / "MEMORY.md": "shared", world.home / ".claude/CLAUDE.md": "global"}


def test_settings_can_move_or_turn_off_auto_memory_but_not_point_it_at_the_whole_home(world):
    repo = world.repo({"a.py": ""})
    usual = repo.claude_dir / "memory"
    for settings, expected in [
        ({"autoMemoryDirectory": "~/notes"}, world.home / "notes"),
        ({"autoMemoryDirectory": "~/"}, usual),
        ({"autoMemoryEnabled": False}, None),
        ([], usual),
    ]:
        repo.write({".claude/settings.local.json": json.dumps(settings)})
        assert memory_dir(repo.root) == expected


def test_a_slug_counts_utf16_units_and_hashes_what_is_too_long():
    assert slug("/a b/😀") == "-a-b---"
    assert slug("/" + "a" * 300)[:201] == "-" + "a" * 199 + "-"
    assert slug("/" + "a" * 300) != slug("/" + "a" * 301)


def test_imports_index_lines_and_links_skip_code_and_comments(tmp_path):
    text = "@a.md me@x.org\n<!-- @b.md [B](b.md) -->\n```\n@c.md [[c]]\n```\n- [D](d%20e.md) — hook [[f]]\n"

    assert imports_of(tmp_path / "CLAUDE.md", text) == [tmp_path / "a.md"]
    assert [(entry.line, entry.title, entry.target) for entry in index_lines(text)] == [(6, "D", "d e.md")]
    assert [link.name for link in wiki_links(text)] == ["f"]


def test_front_matter_that_is_not_yaml_still_gives_its_plain_fields():
    broken = front_matter.parse("---\nname: a\ndescription: b: c\n---\nbody")

    assert broken.error
    assert broken.fields == {"name": "a", "description": "b: c"}
    assert front_matter.parse("---\nJust a rule.\n---\n").end == 0
