import pytest

from tests.support.assessing import alarms

NAMES = ["create_cart", "add_item", "drop_item", "pay_cart"]
SETS = {
    "tools": ("src/tools.py", "", "@server.tool()\nasync def {}(cart):\n    return helper(cart)\n\n", "`{}`"),
    "enum": ("src/kinds.ts", "export enum Kind {\n", "  {} = 1,\n", "`{}`"),
    "argparse": (
        "src/cli.py",
        "def main():\n",
        '    p = sub.add_parser("{}", help="Does it")\n',
        "`shop {}`",
    ),
    "objects": ("src/tools.ts", "export const tools = [\n", '  {{\n    name: "{}",\n  }},\n', "**{}**"),
}


def listing(entry, names):
    return "".join(f"- {entry.format(name)}: what it does\n" for name in names)


@pytest.mark.parametrize("kind", SETS)
def test_a_list_that_was_whole_names_the_members_added_since(world, db, kind):
    path, head, member, entry = SETS[kind]
    spell = str.upper if kind == "enum" else str
    names, added = list(map(spell, NAMES)), spell("refund_cart")

    def source(members):
        return head + "".join(map(member.format, members))

    repo = world.repo({path: source(names), "CLAUDE.md": listing(entry, names)})
    assert alarms(repo.root, db) == []
    repo.commit({path: source([*names, added])})
    [signal] = alarms(repo.root, db)
    assert (signal.rule, signal.level, signal.line) == ("list-incomplete", "suspect", 1)
    assert signal.message.endswith(f"It now lacks {added}.")

    # The same list, begun when it was already a selection.
    repo.commit({"CLAUDE.md": None})
    repo.commit({"CLAUDE.md": listing(entry, names)})
    repo.commit({path: source([*names, added, spell("close_cart")])})
    assert alarms(repo.root, db) == []


def test_a_folder_is_followed_from_audit_to_audit(world, in_process):
    files = [f"jobs/{name}.py" for name in NAMES]
    repo = world.repo(dict.fromkeys(files, "") | {"CLAUDE.md": listing("`{}`", files)})
    repo.commit({"jobs/__init__.py": "", "jobs/test_pay.py": "", "jobs/data.csv": ""})
    assert repo.alerts() == []
    repo.commit({"jobs/refund.py": "", "jobs/close.py": ""})
    [alert] = repo.alerts()
    assert (alert["subject"], alert["message"].partition("lacks ")[2]) == ("jobs/", "close.py, refund.py.")
    repo.commit({"CLAUDE.md": listing("`{}`", files) + "\nThe refund and close jobs are new.\n"})
    assert repo.alerts() == []
