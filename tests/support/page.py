"""The review page, served from this process."""

import socket
import threading
from contextlib import contextmanager

import uvicorn

from observerd.auditing.project import audit_project
from observerd.base import config
from observerd.observer import proposals
from observerd.web.routes import application
from observerd.web.server import HOST, Guard
from observerd.web.visit import Site
from store import findings


@contextmanager
def serving():
    """Yields the page's address."""
    with socket.create_server((HOST, 0)) as listener:
        port = listener.getsockname()[1]
        app = Guard(application(Site("/token", None, False)), "token", port)
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, lifespan="off", ws="none"))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield f"http://{HOST}:{port}/token/"
        finally:
            server.should_exit = server.force_exit = True
            thread.join()


def learn(desk, text):
    """Store a finding, as the observer would."""
    fields = dict.fromkeys(["id", "quote", "session", "transcript", "turn_id"], "f")
    about = {"project_id": desk.project.id, "kind": "wall", "source": "user", "agent": "claude"}
    findings.add(desk.db, findings.Finding(**fields, **about, text=text, line=1, at=1))
    claim_sets = audit_project(desk.db, desk.project, config.load()).claim_sets
    proposals.propose(desk.db, claim_sets, findings.live(desk.db, desk.project.id))
