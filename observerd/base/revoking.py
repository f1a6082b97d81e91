"""Takes back a project's consent to a model."""

from pathlib import Path

from observerd.base import config_edits, identity
from observerd.base.opening import open_store
from signals.git.locate import project_of


def revoke_consent(folder: Path) -> str:
    """Returns the project's root."""
    root = project_of(folder).root
    config_edits.revoke(root)  # first, so that no trouble with the store can keep consent in force
    with open_store() as db:  # the settings may still name the place that it has moved from
        identity.drop_held_consent(db, root)
        root = identity.project_of(db, folder).root
    config_edits.revoke(root)
    return root
