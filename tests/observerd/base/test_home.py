import pytest

from tests.support.reviewing import rotten

pytestmark = pytest.mark.usefixtures("in_process")


@pytest.mark.parametrize("loss", ["empty", "missing"])
def test_a_lost_store_is_not_replaced_while_the_archive_holds_decisions(world, loss):
    repo = rotten(world, {"CLAUDE.md": "- Be kind.\n- Deploy with `scripts/deploy.sh`.\n"})
    repo.run("review", "approve", repo.alerts()[0]["id"])
    store = world.state / "store.db"
    store.unlink()
    if loss == "empty":
        store.touch()
    for command in (["audit"], ["status"], ["run", "--once"]):
        said = repo.run(*command, code=2).stderr
        assert f"{store} is {loss}" in said
        assert str(world.state / "archive") in said
    (world.state / "archive").rename(world.home / "old-archive")
    repo.run("audit")
