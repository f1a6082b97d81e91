"""One matrix of layouts. The load model must give the listed order, and so must the real agents."""

import json
import re
from typing import NamedTuple

import pytest

from signals.loading.trace import trace
from tests.support import agent_rig
from tests.support.model_server import ToolUse
from tests.support.world import Repo


class Layout(NamedTuple):
    """Each `=word` in a file is a canary. `~/` is the home folder, and `memory/` the auto-memory."""

    agent: str
    files: dict
    sent: str
    start: str = "."
    git: bool = True
    env: tuple = ()  # pairs of a variable and its value


def own(*names):
    return {name: f"={letter}\n" for name, letter in zip(names, "abcdefghijkl", strict=False)}


def filler(count, width=10, fill="x"):
    return f"- {fill * width}\n" * count


def hops(first):
    return {first: "=h0 @./h1.md"} | {f"h{n}.md": f"=h{n} @./h{n + 1}.md" for n in range(1, 8)}


MARKED = (
    "---\nold: =front\n---\n=a\n\n<!-- =block -->\n\n"
    "- x\n<!--\n=between\n-->\n- y <!-- =b -->\n  <!-- =c -->\n\n"
    "```\n<!-- =d -->\n```\n\n<details>\n<!-- =e -->\n</details>\n\n<!-- x --> =f\n\n<!-- =g\n"
)
APPROVED = '{"projects": {"ROOT": {"hasClaudeMdExternalIncludesApproved": true}}}'
BOTH = (
    '{"pluginConfigs": {"agents-md@builtin": {"options": {"instructionFiles": "claude-md-and-agents-md"}}}}'
)
LAYOUTS = {
    "claude-both-files": Layout(
        "claude",
        own("../AGENTS.md", "CLAUDE.md", "CLAUDE.local.md", "AGENTS.md") | {"~/.claude/settings.json": BOTH},
        "a b c d",
    ),
    "claude-both-files-is-no-project-setting": Layout(
        "claude", own("CLAUDE.md", "AGENTS.md") | {".claude/settings.json": BOTH}, "a"
    ),
    "claude-never-agents-md": Layout(
        "claude",
        own("~/.claude/CLAUDE.md", "AGENTS.md")
        | {"~/.claude/settings.json": BOTH.replace("-and-agents-md", "")},
        "a",
    ),
    "claude-memory-off-by-variable": Layout(
        "claude", own("CLAUDE.md", "memory/MEMORY.md"), "a", env=(("CLAUDE_CODE_DISABLE_AUTO_MEMORY", "1"),)
    ),
    "claude-memory-off-by-variable-in-settings": Layout(
        "claude",
        own("CLAUDE.md", "memory/MEMORY.md")
        | {"~/.claude/settings.json": '{"env": {"CLAUDE_CODE_DISABLE_AUTO_MEMORY": "true"}}'},
        "a",
    ),
    "claude-imports-in-sentences": Layout(
        "claude",
        own("a.md", "b.md", "c.md", "d.md", "e.md", "f.md")
        | {"CLAUDE.md": 'See @a.md, **@b.md** and [@c.md](x). Read @d.md. Not (@e.md) or @f.md" here.\n'},
        "a b c d",
    ),
    "claude-rule-with-loose-yaml-waits": Layout(
        "claude", {"CLAUDE.md": "=a", ".claude/rules/r.md": "---\npaths: **/*.py\n---\n=b"}, "a"
    ),
    "claude-rule-with-broken-yaml-always-loads": Layout(
        "claude", {".claude/rules/r.md": '---\npaths: "a/*.py", "b/*.py"\n---\n=a'}, "a"
    ),
    "codex-root-markers": Layout(
        "codex",
        own("../AGENTS.md", "AGENTS.md")
        | {"../.top": "", "~/.codex/config.toml": 'project_root_markers = [".top"]'},
        "a b",
    ),
    "codex-no-root-markers": Layout(
        "codex",
        own("x/AGENTS.md", "AGENTS.md") | {"~/.codex/config.toml": "project_root_markers = []"},
        "a",
        "x",
    ),
    "codex-memories": Layout(
        "codex",
        own("~/.codex/memories/memory_summary.md", "AGENTS.md", "~/.codex/memories/MEMORY.md")
        | {"~/.codex/config.toml": "[features]\nmemories = true\n"},
        "a b",
    ),
    "gemini-moved-home": Layout(
        "gemini",
        own("~/moved/.gemini/GEMINI.md", "~/moved/.gemini/tmp/shop/memory/MEMORY.md", "~/.gemini/GEMINI.md"),
        "a b",
        env=(("GEMINI_CLI_HOME", "~/moved"),),
    ),
    "claude-order": Layout(
        "claude",
        own(
            *(
                "~/.claude/CLAUDE.md",
                "~/.claude/rules/u.md",
                "../CLAUDE.md",
                "../CLAUDE.local.md",
                "CLAUDE.md",
            ),
            *(".claude/CLAUDE.md", ".claude/rules/.old/r.md", "CLAUDE.local.md", "memory/MEMORY.md"),
        ),
        "a b c d e f g h i",
    ),
    "claude-lookalikes": Layout(
        "claude",
        own(
            *("CLAUDE.md", "AGENTS.md", "sub/CLAUDE.md", ".claude/rules/r.txt", ".claude/CLAUDE.local.md"),
            *("~/.claude/AGENTS.md", "MEMORY.md", "GEMINI.md", "memory/topic.md"),
        )
        | {"memory/MEMORY.md": "- [T](topic.md) @topic.md\n"},
        "a",
    ),
    "claude-markings": Layout("claude", {"CLAUDE.md": MARKED}, "a b c d e f g"),
    "claude-markings-crlf": Layout(
        "claude", {"CLAUDE.md": "\ufeff" + MARKED.replace("\n", "\r\n")}, "a b c d e f g"
    ),
    "claude-agents-md": Layout(
        "claude", own("../AGENTS.md", "AGENTS.md", ".claude/AGENTS.md", "AGENTS.override.md"), "a b c"
    ),
    "claude-commented-out": Layout("claude", {"CLAUDE.md": "<!-- =b -->\n", "AGENTS.md": "=a"}, "a"),
    "claude-ancestor-hides-agents-md": Layout("claude", own("../CLAUDE.local.md", "AGENTS.md"), "a"),
    "claude-user-file-does-not": Layout("claude", own("~/.claude/CLAUDE.md", "AGENTS.md"), "a b"),
    "claude-hops": Layout("claude", hops("CLAUDE.md"), "h0 h1 h2 h3 h4"),
    "claude-imports": Layout(
        "claude",
        own("a.md", "b.py", "span.md", "comment.md", "../out.md", "i.png")
        | {"CLAUDE.md": "@a.md#top @b.py `@span.md` @../out.md @i.png @CLAUDE.md\n\n<!-- @comment.md -->\n"},
        "a b",
    ),
    "claude-approved-import": Layout(
        "claude", {"CLAUDE.md": "=a @../out.md", "../out.md": "=b", "~/.claude.json": APPROVED}, "a b"
    ),
    "claude-sub-folder": Layout(
        "claude",
        own("sub/CLAUDE.md", "memory/MEMORY.md", "up.md", "side/CLAUDE.md") | {"CLAUDE.md": "=top @up.md"},
        "top a b",
        start="sub",
    ),
    "claude-scoped-rule": Layout(
        "claude", {".claude/rules/py.md": "---\npaths: ['*.py']\n---\n=b @../../a.md", "a.md": "=a"}, "a"
    ),
    "claude-excludes": Layout(
        "claude",
        own("CLAUDE.md", "memory/MEMORY.md", ".claude/rules/x.md", "CLAUDE.local.md")
        | {
            ".claude/settings.json": json.dumps(
                {"claudeMdExcludes": ["**/x.*", "ROOT/CLAUDE.local.md", "**/MEMORY.md"]}
            )
        },
        "a b",
    ),
    "claude-memory-off": Layout(
        "claude",
        own("CLAUDE.md", "memory/MEMORY.md") | {".claude/settings.json": '{"autoMemoryEnabled": false}'},
        "a",
    ),
    "claude-rebuilt-index": Layout(
        "claude",
        {
            "memory/old/a.md": "---\ndescription: =a\n---\n=body",
            "memory/.b.md": "---\ndescription: =b\n---\n",
        },
        "a",
    ),
    "claude-line-cap": Layout(
        "claude", {"memory/MEMORY.md": "<!--\n\n-->\n\n" + filler(199) + "- =a\n- first cut\n- =b\n"}, "a"
    ),
    "claude-character-cap": Layout(
        "claude", {"memory/MEMORY.md": filler(99, 124, "😀") + "- =a\n" + filler(1, 200) + "- =b\n"}, "a"
    ),
    "claude-outside-git": Layout(
        "claude", own("../CLAUDE.md", "CLAUDE.md", "memory/MEMORY.md"), "a b c", git=False
    ),
    "codex-order": Layout(
        "codex",
        own(
            "~/.codex/AGENTS.md",
            "AGENTS.md",
            "x/AGENTS.override.md",
            "x/AGENTS.md",
            "x/y/AGENTS.md",
            "../AGENTS.md",
            "CLAUDE.md",
        ),
        "a b c",
        start="x",
    ),
    "codex-verbatim": Layout("codex", {"AGENTS.md": "<!-- =a -->\n@b.md\n", "b.md": "=b"}, "a"),
    "codex-empty-overrides": Layout(
        "codex",
        own("~/.codex/AGENTS.md", "AGENTS.md")
        | {"~/.codex/AGENTS.override.md": "", "AGENTS.override.md": ""},
        "a",
    ),
    "codex-combined-cap": Layout(
        "codex",
        {
            "~/.codex/AGENTS.md": filler(4000) + "=a",
            "AGENTS.md": filler(2520),
            "x/AGENTS.md": "=bcdefgh\n",
            "x/y/AGENTS.md": "=z",
        },
        "a bcdef",
        start="x/y",
    ),
    "codex-settings": Layout(
        "codex",
        {
            "CLAUDE.md": "=a =b =c",
            "~/.codex/config.toml": 'project_doc_fallback_filenames = ["CLAUDE.md"]\n'
            "project_doc_max_bytes = 10\n",
        },
        "a b",
    ),
    "codex-untrusted-settings": Layout(
        "codex", {"AGENTS.md": "=a =b", ".codex/config.toml": "project_doc_max_bytes = 5\n"}, "a b"
    ),
    "codex-trusted-settings": Layout(
        "codex",
        {
            "AGENTS.md": "=a =b",
            ".codex/config.toml": "project_doc_max_bytes = 5\n",
            "~/.codex/config.toml": '[projects."ROOT"]\ntrust_level = "trusted"\n',
        },
        "a",
    ),
    "codex-outside-git": Layout("codex", own("x/AGENTS.md", "AGENTS.md"), "a", start="x", git=False),
    "gemini-order": Layout(
        "gemini",
        own(
            "~/.gemini/GEMINI.md",
            "~/.gemini/tmp/x/memory/MEMORY.md",
            "GEMINI.md",
            "x/GEMINI.md",
            "x/y/GEMINI.md",
            "../GEMINI.md",
            "AGENTS.md",
            "CLAUDE.md",
        ),
        "a b c d",
        start="x",
    ),
    "gemini-hops": Layout("gemini", hops("GEMINI.md"), "h0 h1 h2 h3 h4 h5"),
    "gemini-imports": Layout(
        "gemini",
        own("a.md", "span.md", "../out.md") | {"GEMINI.md": "<!-- @./a.md --> `@./span.md` @../out.md"},
        "a",
    ),
    "gemini-file-name": Layout(
        "gemini",
        own("AGENTS.md", "GEMINI.md") | {"~/.gemini/settings.json": '{"context": {"fileName": "AGENTS.md"}}'},
        "a b",
    ),
    "gemini-trusted-settings": Layout(
        "gemini",
        own("AGENTS.md")
        | {
            ".gemini/settings.json": '{"context": {"fileName": ["AGENTS.md"]}}',
            "~/.gemini/trustedFolders.json": '{"ROOT": "TRUST_FOLDER"}',
        },
        "a",
    ),
    "gemini-outside-git": Layout("gemini", own("x/GEMINI.md", "GEMINI.md"), "a", start="x", git=False),
}
matrix = pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)


def build(world, layout):
    repo = world.repo(name="work/shop") if layout.git else Repo(world, world.root / "work" / "shop")
    for name, text in layout.files.items():
        place = name.replace("~", str(world.home))
        place = f"{repo.claude_dir}/{name}" if name.startswith("memory/") else place
        repo.write({place: re.sub(r"=(?=[a-z])", "ZQ_", text).replace("ROOT", str(repo.root))})
    return repo.root / layout.start


def variables(world, layout, monkeypatch):
    chosen = {name: value.replace("~", str(world.home)) for name, value in layout.env}
    for name, value in chosen.items():
        monkeypatch.setenv(name, value)
    return chosen


def canaries(text):
    return " ".join(re.findall(r"ZQ_([a-z0-9]+)", text))


def traced(folder, agent):
    return canaries(" ".join(loaded.text for loaded in trace(folder, agent).loaded))


@matrix
def test_the_model_loads_what_is_listed(world, layout, monkeypatch):
    variables(world, layout, monkeypatch)
    assert traced(build(world, layout), layout.agent) == layout.sent


@pytest.mark.optin
@matrix
def test_the_real_agent_sends_what_the_model_loads(world, layout, monkeypatch):
    folder, env = build(world, layout), variables(world, layout, monkeypatch)
    expected = traced(folder, layout.agent)
    request = agent_rig.ask(world, layout.agent, folder, env=env).requests[-1]
    assert canaries(f"{request.system} {request.text}") == expected


@pytest.mark.optin
def test_a_worktree_inside_its_checkout_is_not_sent_the_outer_copy(world):
    repo = world.repo({"CLAUDE.md": "ZQ_outer"})
    repo.git("worktree", "add", ".claude/worktrees/w")
    repo.write({"CLAUDE.local.md": "ZQ_local", ".claude/worktrees/w/CLAUDE.md": "ZQ_inner"})
    folder = repo.root / ".claude/worktrees/w"
    assert (
        canaries(agent_rig.ask(world, "claude", folder).requests[-1].text)
        == traced(folder, "claude")
        == "local inner"
    )


@pytest.mark.optin
def test_claude_sends_the_on_demand_notes_once_their_folder_is_read(world):
    files = {"CLAUDE.md": "top", "sub/a.py": "", "sub/CLAUDE.md": "ZQ_nested", "sub/AGENTS.md": "ZQ_other"}
    repo = world.repo(files | {".claude/rules/py.md": "---\npaths: ['sub/*.py']\n---\nZQ_rule"})
    waiting = {canaries(item.file.read_text()) for item in trace(repo.root, "claude").on_demand}
    read = ToolUse("Read", {"file_path": str(repo.root / "sub/a.py")})
    ran = agent_rig.ask(
        world,
        "claude",
        repo.root,
        respond=lambda r: "ok" if "tool_result" in json.dumps(r.body["messages"]) else read,
    )
    assert not canaries(ran.requests[0].text)
    assert set(canaries(ran.requests[-1].text).split()) == waiting == {"nested", "rule"}
