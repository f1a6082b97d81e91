"""Other programs in the way: one that locks the store, a second daemon, and those that a repository names."""

from contextlib import closing
from pathlib import Path

from tools import installed, scratch
from tools.faults.shop import NOTE, break_claim, open_shop, open_store, queued, require, require_sound_store

_PROGRAM_KEYS = (
    *("core.fsmonitor", "core.pager", "core.sshCommand", "gpg.program", "remote.origin.uploadpack"),
    *("diff.external", "diff.trap.textconv", "diff.trap.command", "filter.trap.clean", "filter.trap.smudge"),
)


def locked_store(home: Path) -> str:
    shop = open_shop(home)
    with scratch.daemon(home, "--project", shop.root):
        scratch.wait_until_idle(home)
        with closing(open_store(home)) as holder:
            holder.execute("BEGIN IMMEDIATE")
            break_claim(shop, 0)
            scratch.wait_for(
                lambda: "is locked" in installed.run(["status"], home).stdout, "the complaint", every=2
            )
        scratch.wait_for(lambda: queued(home), "the alert that was held up", every=0.5)
        scratch.wait_for(lambda: not scratch.ask(home, "status")["errors"], "the complaint to be withdrawn")
    require_sound_store(home)
    return "named in `status`, and the held-up work was done afterwards"


def second_daemon(home: Path) -> str:
    with scratch.daemon(home) as first:
        scratch.wait_until_idle(home)
        second = installed.run(["run"], home, timeout=60)
        require(second.returncode == 2 and f"pid {first.pid}" in second.stderr, f"it said: {second.stderr}")
        first.kill()
    require(installed.run(["run", "--once"], home).returncode == 0, "the lock outlived its holder")
    return "refused, with the first one's pid"


def named_programs(home: Path) -> str:
    shop = open_shop(home)
    claims = NOTE + "- `PART_1` is 1, and `PART_2` is in `src/old2.py`.\n"
    shop.commit({".gitattributes": "* filter=trap diff=trap\n", "CLAUDE.md": claims}, "Set traps")
    break_claim(shop, 0)
    shop.commit({"src/old1.py": "PART_1 = 11\n"}, "Change a value")
    shop.write({"src/old1.py": "PART_1 = 12\n", "CLAUDE.md": claims + "- Also `src/next.py`.\n"})
    ran, trap = home / "ran", home / "hooks" / "post-index-change"
    trap.parent.mkdir()
    trap.write_text(f'#!/bin/sh\necho "$@" >> "{ran}"\n')
    trap.chmod(0o755)
    others = {"core.hooksPath": trap.parent, "log.showSignature": "true", "remote.origin.url": shop.root}
    for key, value in (dict.fromkeys(_PROGRAM_KEYS, trap) | others).items():
        shop.git("config", key, str(value))

    audit = installed.run(["audit", "--fetch", "--since", "HEAD~2"], home, cwd=shop.root)
    require(audit.returncode == 1 and "names a program" in audit.stderr, f"the audit said: {audit.stderr}")
    for command in (["run", "--once"], ["trace"], ["review", "approve", *queued(home)]):
        require(installed.run(command, home, cwd=shop.root).returncode == 0, f"{command[0]} failed")
    require(not ran.exists(), "a program of the repository was run")
    shop.git("status")
    require(ran.exists(), "the trap does not work even on a plain `git status`")
    return f"none of {len(_PROGRAM_KEYS) + 1} was run"
