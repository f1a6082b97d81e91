import json

import pytest

from signals.secrets.files import redact_output
from tests.support.transcripts import Claude

ENV = 'REGION=moonbase\nexport SMTP="two words"\n# OLD=pelican\nCERT="first\nQm9zNw==\n"\nPORT=54321'
VALUES = ["moonbase", "words", "pelican", "first", "Qm9zNw", "54321"]


@pytest.mark.parametrize(
    "command",
    [
        "cat .env",
        "cd api && head -20 config/.env.production",
        "grep -v '^#' .env* | sort",
        "sed -n 1,9p ~/.aws/credentials",
        "git show HEAD:.env",
        "bash -lc 'cat .npmrc'",
        "env",
        "env | grep -i smtp",
        "docker exec api printenv",
    ],
)
def test_every_value_goes_from_the_output_of(command):
    shown = redact_output(command, ENV, is_command=True)
    assert not any(value in shown for value in VALUES)
    assert shown.startswith("REGION=[redacted:secret]\nexport SMTP=[redacted:secret]\n")
    assert shown.count("\n") == ENV.count("\n")


@pytest.mark.parametrize(
    "command",
    ["cat .env.example", "source .env && make", "env CI=1 make", "grep -r credentials src", "ls .env"],
)
def test_other_output_stays(command):
    assert redact_output(command, ENV, is_command=True) == ENV


def test_a_search_loses_only_the_lines_of_such_files():
    found = "api/.env:3:REGION=moonbase\nsrc/app.py:9:REGION = region()"
    assert redact_output("grep -rn REGION .", found, is_command=True) == found.replace(
        "moonbase", "[redacted:secret]"
    )
    assert "moonbase" not in redact_output("REGION", "3:REGION=moonbase", is_command=False)


def test_a_diff_loses_only_the_lines_of_such_files():
    diff = "diff --git a/.env b/.env\n+REGION=moonbase\ndiff --git a/run.sh b/run.sh\n+MODE=fast"
    assert redact_output("git diff", diff, is_command=True) == diff.replace("moonbase", "[redacted:secret]")


def test_a_failure_to_read_stays():
    said = "cat: .env: No such file or directory"
    assert redact_output("cat .env", said, is_command=True) == said


@pytest.mark.usefixtures("in_process")
def test_a_model_is_sent_the_names_alone(world, model):
    repo = world.repo({"app.py": ""})
    Claude(world, repo.root).turn("Why does the app not start?", ("cat .env && false", ENV, 1))
    repo.run("observe", "--backend", "anthropic", "--yes", code=None)
    sent = json.dumps([request.body for request in model.requests])
    assert "REGION=[redacted:secret]" in sent
    assert "moonbase" not in sent
