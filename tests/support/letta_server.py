"""Starts a real Letta server on PostgreSQL, with a loopback stand-in for its models."""

import contextlib
import json
import os
import shutil
import socket
import subprocess
import tempfile
import urllib.request
from pathlib import Path

from tests.support.json_server import JsonServer, route
from tests.support.world import wait_for

_SERVE = """
import os, sys, nltk, sqlalchemy
nltk.download = lambda *args, **options: True  # it would fetch a tokeniser at start
import letta.orm
from letta.orm import Base
engine = sqlalchemy.create_engine(os.environ["LETTA_PG_URI"])
with engine.begin() as db:
    db.exec_driver_sql("CREATE EXTENSION vector")
    Base.metadata.create_all(db)
    # Letta's migrations, which its wheel lacks, give this column a sequence.
    db.exec_driver_sql("CREATE SEQUENCE message_order")
    db.exec_driver_sql("ALTER TABLE messages ALTER sequence_id SET DEFAULT nextval('message_order')")
from letta.server.rest_api.app import start_server
start_server(host="127.0.0.1", port=int(sys.argv[1]))
"""


class Models(JsonServer):
    """The most talkative agent possible: it searches its archive, then repeats all that it was told."""

    @route("GET /v1/models")
    def models(self, request):
        return {"data": [{"id": "gpt-4o-mini"}, {"id": "text-embedding-3-small"}]}

    @route("POST /v1/embeddings")
    def embed(self, request):
        rows = [{"index": index, "embedding": [0.1] * 1536} for index, _ in enumerate(request.body["input"])]
        return {"data": rows, "model": request.body["model"]}

    @route("POST /v1/chat/completions")
    def chat(self, request):
        messages = request.body["messages"]
        search = {"name": "archival_memory_search", "arguments": json.dumps({"query": "everything"})}
        if messages[-1]["role"] == "tool":
            reply, reason = {"content": " ".join(str(each.get("content")) for each in messages)}, "stop"
        else:
            reply, reason = (
                {"tool_calls": [{"id": "c1", "type": "function", "function": search}]},
                "tool_calls",
            )
        return {
            "id": "reply",
            "object": "chat.completion",
            "created": 0,
            "model": request.body["model"],
            "choices": [{"index": 0, "finish_reason": reason, "message": {"role": "assistant", **reply}}],
            "usage": {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2},
        }


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextlib.contextmanager
def _running(argv, log, **options):
    with log.open("wb") as output:
        process = subprocess.Popen(argv, stdout=output, stderr=output, cwd=log.parent, **options)
    try:
        yield process
    finally:
        process.terminate()
        process.wait()


@contextlib.contextmanager
def letta_server(letta_venv, postgres_bin):
    """Yields the server's address."""
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        env = {"HOME": str(folder), "PATH": os.defpath, "LANG": "C.UTF-8"}
        user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to be root
        if user:
            shutil.chown(folder, user)
        data, port = folder / "data", str(_free_port())
        create = [postgres_bin / "initdb", "-D", data, "-U", "letta", "-A", "trust", "--no-sync"]
        subprocess.run(create, env=env, user=user, cwd=folder, check=True, capture_output=True)
        serve = [postgres_bin / "postgres", "-D", data, "-p", port, "-h", "127.0.0.1", "-k", folder, "-F"]
        stack.enter_context(_running(serve, folder / "postgres.log", env=env, user=user))
        ready = [postgres_bin / "pg_isready", "-q", "-h", "127.0.0.1", "-p", port]
        wait_for(lambda: subprocess.run(ready).returncode == 0, "PostgreSQL")

        env |= {
            "LETTA_PG_URI": f"postgresql+pg8000://letta@127.0.0.1:{port}/postgres",
            "LETTA_DISABLE_TRACING": "true",
            "OPENAI_API_KEY": "unused",
            "OPENAI_BASE_URL": stack.enter_context(Models()).url + "/v1",
        }
        log, port = folder / "letta.log", str(_free_port())
        letta = stack.enter_context(_running([letta_venv / "bin/python", "-c", _SERVE, port], log, env=env))

        def healthy():
            assert letta.poll() is None, log.read_text()
            with contextlib.suppress(OSError), urllib.request.urlopen(f"http://127.0.0.1:{port}/v1/health/"):
                return True

        wait_for(healthy, "Letta", seconds=600)
        yield f"http://127.0.0.1:{port}"
