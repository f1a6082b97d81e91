import plistlib
import re
import shutil
import subprocess

import pytest

from observerd.daemon.service import installing, systemd

pytestmark = pytest.mark.usefixtures("in_process")


@pytest.fixture
def calls(world):
    """Stand-ins for systemctl and launchctl, which record their arguments."""
    folder, record = world.root / "bin", world.root / "calls"
    folder.mkdir()
    for name in ("systemctl", "launchctl"):
        (folder / name).write_text(f'#!/bin/sh\necho "$@" >> {record}\n')
        (folder / name).chmod(0o755)
    world.env["PATH"] = f"{folder}:{world.env['PATH']}"
    return record


def verify(world, unit):
    command = ["systemd-analyze", "--user", "verify", "--recursive-errors=no", str(unit)]
    return subprocess.run(
        command, env=world.env | {"XDG_RUNTIME_DIR": str(world.root)}, capture_output=True, text=True
    )


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd-analyze is not installed")
def test_systemd_accepts_the_unit_even_with_an_awkward_home(world):
    unit = world.root / systemd.NAME
    awkward = {"OBSERVERD_HOME": str(world.root / 'my "100%" $home')}
    unit.write_text(world.run("service", "print", "--manager", "systemd", env=awkward).stdout)
    checked = verify(world, unit)
    assert (checked.returncode, systemd.NAME in checked.stderr) == (0, False), checked.stderr

    unit.write_text(unit.read_text().replace("WatchdogSec", "WatchdogSecs"))
    assert verify(world, unit).returncode != 0


def test_the_agent_is_a_plist_whose_command_runs_and_which_holds_no_key(world):
    text = world.run(
        "service", "print", "--manager", "launchd", env={"ANTHROPIC_API_KEY": "hush-hush"}
    ).stdout
    agent = plistlib.loads(text.encode())
    assert "hush-hush" not in text

    env = agent["EnvironmentVariables"] | {"HOME": str(world.home)}
    assert shutil.which("git", path=env["PATH"])
    subprocess.run([*agent["ProgramArguments"], "--once"], cwd=agent["WorkingDirectory"], env=env, check=True)
    assert (world.state / "store.db").exists()


@pytest.mark.parametrize(
    ("manager", "file", "started", "stopped"),
    [
        ("systemd", ".config/systemd/user/observerd.service", "--user restart", "--user disable --now"),
        ("launchd", "Library/LaunchAgents/dev.observerd.daemon.plist", "bootstrap gui/", "bootout gui/"),
    ],
)
def test_install_starts_it_and_uninstall_leaves_the_store(world, calls, manager, file, started, stopped):
    world.run("status")
    world.run("service", "install", "--manager", manager)
    assert (world.home / file).exists()
    assert started in calls.read_text()

    world.run("service", "uninstall", "--manager", manager)
    assert stopped in calls.read_text()
    assert not (world.home / file).exists()
    assert (world.state / "store.db").exists()


def test_without_a_service_manager_install_says_what_was_done_and_what_to_do(world):
    said = world.run(
        "service", "install", "--manager", "systemd", code=2, env={"PATH": str(world.home)}
    ).stderr
    assert "was written, but the service did not start" in said
    assert "observerd run" in said


def test_somebody_elses_unit_is_left_alone(world, calls):
    systemd.file().parent.mkdir(parents=True)
    systemd.file().write_text("[Service]\n")
    for verb in ("install", "uninstall"):
        assert "not written by observerd" in world.run("service", verb, "--manager", "systemd", code=2).stderr
    assert systemd.file().read_text() == "[Service]\n"
    assert not calls.exists()


@pytest.mark.parametrize("manager", ["systemd", "launchd"])
def test_an_edited_file_is_not_replaced_and_uninstall_keeps_a_copy(world, calls, manager):
    file = installing.manager_named(manager).file()
    for proxy in ("http://127.0.0.1:1", "http://127.0.0.1:2"):  # its own file is replaced without ado
        assert not world.run("service", "install", "--manager", manager, env={"ALL_PROXY": proxy}).stderr
    edited = file.read_text().replace("127.0.0.1:2", "127.0.0.1:3")
    assert edited != file.read_text()
    file.write_text(edited)
    calls.unlink()

    assert "has been edited" in world.run("service", "install", "--manager", manager, code=2).stderr
    assert (file.read_text(), calls.exists()) == (edited, False)

    said = world.run("service", "uninstall", "--manager", manager).stderr
    [copy] = world.state.glob("*.bak")
    assert (copy.read_text(), str(copy) in said, file.exists()) == (edited, True, False)


def test_a_file_of_the_first_release_is_copied_before_it_is_replaced(world, calls):
    current = world.run("service", "print", "--manager", "systemd").stdout
    old = re.sub(r", checksum \w+", "", current).replace("Nice=10", "Nice=19")
    systemd.file().parent.mkdir(parents=True)
    systemd.file().write_text(old)

    said = world.run("service", "install", "--manager", "systemd").stderr

    [copy] = world.state.glob("*.bak")
    assert (copy.read_text(), str(copy) in said, systemd.file().read_text()) == (old, True, current)


# As on macOS, the job stays loaded for a while after `bootout`, and `bootstrap` fails until it is gone.
SLOW_LAUNCHD = """#!/bin/sh
cd "$HOME"
case "$1" in
bootout) rm -f running; touch leaving-1 leaving-2 ;;
bootstrap)
    for mark in leaving-1 leaving-2 stuck; do
        if [ -e $mark ]; then rm -f leaving-2; [ $mark = leaving-1 ] && mv leaving-1 leaving-2
            echo "Bootstrap failed: 5: Input/output error" >&2; exit 5; fi
    done
    touch running ;;
esac
"""


def test_installing_again_waits_for_launchd_to_let_the_old_job_go(world, calls, monkeypatch):
    (world.root / "bin/launchctl").write_text(SLOW_LAUNCHD)
    for _ in range(2):
        world.run("service", "install", "--manager", "launchd")
        assert (world.home / "running").exists()

    (world.home / "stuck").touch()
    monkeypatch.setattr(installing, "STOP_SECONDS", 0)
    assert "Input/output error" in world.run("service", "install", "--manager", "launchd", code=2).stderr


@pytest.mark.parametrize("manager", ["systemd", "launchd"])
def test_the_service_keeps_certificates_proxies_and_the_provider_but_no_credential(world, manager):
    kept = {
        "SSL_CERT_FILE": "/etc/firm.pem",
        "NODE_EXTRA_CA_CERTS": "/etc/node.pem",
        "ALL_PROXY": "http://127.0.0.1:3128",
        "CLAUDE_CODE_USE_BEDROCK": "true",
        "AWS_PROFILE": "ada@firm",
        "ANTHROPIC_WORKSPACE_ID": "wrkspc_1",
    }
    keys = (
        "AWS_SECRET_ACCESS_KEY",
        "AWS_BEARER_TOKEN_BEDROCK",
        "ANTHROPIC_AUTH_TOKEN",
        "CLAUDE_CODE_OAUTH_TOKEN",
    )
    text = world.run("service", "print", "--manager", manager, env=kept | dict.fromkeys(keys, "hush")).stdout
    assert all(name in text and value in text for name, value in kept.items())
    assert "hush" not in text

    refused = world.run("service", "print", env={"ALL_PROXY": "http://ada:hush@127.0.0.1:3128"}, code=2)
    assert "hush" not in refused.stdout + refused.stderr
