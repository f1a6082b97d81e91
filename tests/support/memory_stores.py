"""Loopback stand-ins for Mem0 and Zep, with the routes and shapes that their official clients use.

Each starts with a real user's memory, `REAL`, which no run may touch.
"""

import uuid

from tests.support.json_server import JsonServer, Refusal, route

KEY = "stand-in-" + "credential"
REAL = "The real Ada is allergic to nuts."


class _Queueing(JsonServer):
    """Work is done only when asked about twice, so a run that does not wait sees it undone."""

    def __init__(self):
        self.stuck = False
        self._jobs = {}

    def later(self, work):
        self._jobs[name := str(uuid.uuid4())] = [work, None]
        return name

    def finished(self, name):
        if self._jobs[name] and not self.stuck and (work := self._jobs[name].pop()):
            work()
        return not self._jobs[name]


class _Mem0(_Queueing):
    def __init__(self, keeps_history=True, rewrite=str, filters=True):
        super().__init__()
        self.keeps_history, self.rewrite, self.filters = keeps_history, rewrite, filters
        self.memories, self.past = {"real": {"id": "real", "memory": REAL, "user_id": "ada"}}, {}

    @property
    def texts(self):
        return [memory["memory"] for memory in self.memories.values()]

    def write(self, body):
        name, text = str(uuid.uuid4()), self.rewrite(body["messages"][0]["content"])
        self.memories[name] = {
            "id": name,
            "memory": text,
            "user_id": body["user_id"],
            "metadata": body["metadata"],
        }
        self.past[name] = [{"event": "ADD", "new_memory": text}]

    def of(self, user):
        return {
            "results": [
                each for each in self.memories.values() if each["user_id"] == user or not self.filters
            ]
        }

    def read(self, name):
        if name not in self.memories:
            raise Refusal(404)
        return self.memories[name]

    def remove(self, name):
        del self.memories[name]
        if not self.keeps_history:
            del self.past[name]

    def remove_all(self, user):
        for name in [name for name, memory in self.memories.items() if memory["user_id"] == user]:
            self.remove(name)


class Mem0Server(_Mem0):
    def dispatch(self, line, request):
        if request.headers["X-API-Key"] != KEY:
            raise Refusal(401)
        return super().dispatch(line, request)

    @route("POST /memories")
    def add(self, request):
        self.write(request.body)

    @route("(?:GET /memories|POST /search)")
    def find(self, request):
        return self.of((request.query | request.body)["user_id"])

    @route("GET /memories/([^/]+)(/history)?")
    def get(self, request, name, history):
        return self.past.get(name, []) if history else self.read(name)

    @route("DELETE /memories(?:/([^/]+))?")
    def delete(self, request, name):
        self.remove(name) if name else self.remove_all(request.query["user_id"])


class Mem0Platform(_Mem0):
    def dispatch(self, line, request):
        if request.headers["Authorization"] != f"Token {KEY}":
            raise Refusal(401, f"{request.headers['Authorization']} is not valid")
        return super().dispatch(line, request)

    @route("GET /v1/ping/")
    def ping(self, request):
        return {"org_id": "o", "project_id": "p", "user_email": "test@example.invalid"}

    @route("POST /v3/memories/add/")
    def add(self, request):
        return {"status": "PENDING", "event_id": self.later(lambda: self.write(request.body))}

    @route("GET /v1/event/([^/]+)/")
    def event(self, request, name):
        return {"id": name, "status": "SUCCEEDED" if self.finished(name) else "RUNNING"}

    @route("POST /v3/memories/(?:search/)?")
    def find(self, request):
        return self.of(request.body["filters"]["user_id"])

    @route("GET /v1/memories/([^/]+)/(history/)?")
    def get(self, request, name, history):
        return self.past.get(name, []) if history else self.read(name)

    @route("DELETE /v1/memories/(?:([^/]+)/)?")
    def delete(self, request, name):
        if name:
            return self.remove(name) or {"message": "deleted"}
        return {"event_id": self.later(lambda: self.remove_all(request.query["user_id"]))}

    @route("DELETE /v2/entities/user/([^/]+)/")
    def delete_user(self, request, user):
        self.remove_all(user)


class Zep(_Queueing):
    """Deleting an episode takes its edges, and leaves the summaries of its nodes unless `tidy`."""

    def __init__(self, tidy=False):
        super().__init__()
        self.tidy, self.users, self.graphs = tidy, {}, {}
        real = self._new_user("ada")
        self.graphs[real["graph_uuid"]]["episodes"]["real"] = {"content": REAL}

    @property
    def texts(self):
        return [each["content"] for graph in self.graphs.values() for each in graph["episodes"].values()]

    def dispatch(self, line, request):
        if request.headers["Authorization"] != f"Api-Key {KEY}":
            raise Refusal(401, f"{request.headers['Authorization']} is not valid")
        try:
            return super().dispatch(line, request)
        except KeyError:
            raise Refusal(404) from None

    def _new_user(self, name):
        self.users[name] = user = {
            "uuid": str(uuid.uuid4()),
            "user_id": name,
            "graph_uuid": str(uuid.uuid4()),
        }
        self.graphs[user["graph_uuid"]] = {"episodes": {}, "edges": {}, "nodes": {}, "observations": {}}
        return user

    def _task(self, work):
        return {"task": {"uuid": self.later(work), "status": "pending"}}

    @route("POST /api/v4/users(/lookup)?")
    def user(self, request, lookup):
        return self.users[request.body["user_id"]] if lookup else self._new_user(request.body["user_id"])

    @route("DELETE /api/v4/users/([^/]+)")
    def delete_user(self, request, name):
        user = {user["uuid"]: user for user in self.users.values()}[name]
        del self.users[user["user_id"]], self.graphs[user["graph_uuid"]]
        return self._task(lambda: None)

    @route("GET /api/v4/tasks/([^/]+)")
    def task(self, request, name):
        return {"uuid": name, "status": "succeeded" if self.finished(name) else "processing"}

    @route("POST /api/v4/graphs/([^/]+)/episodes")
    def add(self, request, graph):
        graph, name, text = self.graphs[graph], str(uuid.uuid4()), request.body["data"]
        graph["episodes"][name] = episode = {"uuid": name, "content": text}

        def digest():
            graph["edges"][name] = {"fact": text}
            graph["nodes"][name] = {
                "summary": text,
                "episode_uuids": [name],
                "episode_uuids_truncated": False,
            }

        return {"episode": episode, **self._task(digest)}

    @route("GET /api/v4/graphs/([^/]+)/episodes/([^/]+)")
    def episode(self, request, graph, name):
        return self.graphs[graph]["episodes"][name]

    @route("DELETE /api/v4/graphs/([^/]+)/episodes/([^/]+)")
    def delete_episode(self, request, graph, name):
        parts = ["episodes", "edges", *["nodes"] * self.tidy]
        return self._task(lambda: [self.graphs[graph][part].pop(name) for part in parts])

    @route(r"POST /api/v4/graphs/([^/]+)/(?:search/(\w+)|(\w+)/list)")
    def find(self, request, graph, searched, listed):
        return {"items": list(self.graphs[graph][searched or listed].values())}

    @route("POST /api/v4/graphs/([^/]+)/context")
    def context(self, request, graph):
        return {"context": " ".join(edge["fact"] for edge in self.graphs[graph]["edges"].values())}
