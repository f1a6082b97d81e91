from tools.replay.__main__ import UNCHANGED, replay


def test_the_replay_tells_commits_that_cost_calls_from_those_that_must_not(world):
    repo = world.repo({"CLAUDE.md": "- `RETRIES` is three.\n", "jobs.py": "RETRIES = 3\n"})
    repo.commit({"jobs.py": "import os\nRETRIES = 3\n"})
    repo.commit({"jobs.py": "import os\nRETRIES = 5\n"})

    steps = [(step.cause, step.calls) for step in replay(repo.root, 50, world.home)]

    assert steps == [("first audit", 2), (UNCHANGED, 0), ("touched a probed line or file", 1)]
