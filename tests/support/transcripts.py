"""Builds transcripts in the shapes that the three agents write. Each call appends to the file at once."""

import json
import re
import time
import uuid
from datetime import UTC, datetime


class _Transcript:
    def __init__(self, path, cwd, age):
        self.path, self.cwd = path, str(cwd)
        self.clock = time.time() - age
        path.parent.mkdir(parents=True, exist_ok=True)

    def write(self, *records):
        """A record is a dict, or bytes to be written as they are."""
        with self.path.open("ab") as file:
            for record in records:
                file.write(record if isinstance(record, bytes) else json.dumps(record).encode() + b"\n")
        return self

    def now(self):
        self.clock += 0.001
        return (
            datetime.fromtimestamp(self.clock, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        )

    def turn(self, prompt="Go on.", *commands, answer="Done."):
        """A command is its text, or `(text, output)`, or `(text, output, exit code)`."""
        self.prompt(prompt)
        for command in commands:
            self.run(*([command] if isinstance(command, str) else command))
        return self.answer(answer)


class Claude(_Transcript):
    """`old` writes the shape of 2.1.39 and before: no entry point and no stop reason."""

    def __init__(self, world, cwd, *, age=0, headless=False, old=False, parent=None, agent_id="a1b2c3"):
        self.session = parent.session if parent else str(uuid.uuid4())
        folder = world.home / ".claude" / "projects" / re.sub(r"[^A-Za-z0-9]", "-", str(cwd))
        name = f"{self.session}/subagents/agent-{agent_id}" if parent else self.session
        super().__init__(folder / f"{name}.jsonl", cwd, age)
        self.old = old
        self.common = {"sessionId": self.session, "isSidechain": bool(parent), "gitBranch": "main"}
        self.common |= {"agentId": agent_id} if parent else {}
        self.common |= {} if old else {"entrypoint": "sdk-cli" if headless else "cli"}

    def record(self, kind, **fields):
        base = {"type": kind, "uuid": str(uuid.uuid4()), "timestamp": self.now(), "cwd": self.cwd}
        return self.write(self.common | base | fields)

    def prompt(self, text, **fields):
        return self.record("user", message={"role": "user", "content": text}, **fields)

    def block(self, block, stop="tool_use", **fields):
        message = {"role": "assistant", "content": [block], "stop_reason": None if self.old else stop}
        return self.record("assistant", message=message, **fields)

    def say(self, text):
        return self.block({"type": "text", "text": text})

    def answer(self, text="Done.", **fields):
        self.block({"type": "thinking", "thinking": "Hm."}, "end_turn", **fields)
        return self.block({"type": "text", "text": text}, "end_turn", **fields)

    def tool(self, name, given, output="", failed=False):
        call = f"toolu_{uuid.uuid4().hex[:20]}"
        self.block({"type": "tool_use", "id": call, "name": name, "input": given})
        result = {"type": "tool_result", "tool_use_id": call, "content": output, "is_error": failed}
        return self.prompt([result], toolUseResult=output if failed else {"stdout": output})

    def run(self, command, output="", code=0):
        return self.tool(
            "Bash", {"command": command}, f"Exit code {code}\n{output}" if code else output, bool(code)
        )

    def edit(self, file):
        return self.tool("Edit", {"file_path": str(file)}, "Updated.")

    def load(self, *files):
        """Record that these notes were loaded, as they are on the disk now."""
        loaded = [{"path": str(file), "type": "Project", "content": file.read_text()} for file in files]
        return self.record("attachment", attachment={"type": "instructions", "files": loaded})

    def interject(self, text):
        return self.record("attachment", attachment={"type": "queued_command", "prompt": text})

    def compact(self, summary="So far, so good.", trigger="auto", tokens=150_000):
        self.record(
            "system", subtype="compact_boundary", compactMetadata={"trigger": trigger, "preTokens": tokens}
        )
        return self.prompt(summary, isCompactSummary=True)

    def fork(self, world, skip=0):
        """A new session that starts with copies of this one's records, but for the first `skip`."""
        fork = Claude(world, self.cwd)
        copies = map(json.loads, self.path.read_bytes().splitlines()[skip:])
        return fork.write(*(record | {"sessionId": fork.session} for record in copies))


class Codex(_Transcript):
    """`old` writes the shape from before the view of finished items."""

    def __init__(self, world, cwd, *, age=0, headless=False, old=False):
        self.session, self.old, self.task = str(uuid.uuid4()), old, None
        path = world.home / ".codex" / "sessions" / "2026" / "01" / "02" / f"rollout-{self.session}.jsonl"
        super().__init__(path, cwd, age)
        self.record("session_meta", id=self.session, cwd=self.cwd, source="exec" if headless else "cli")

    def record(self, kind, **payload):
        return self.write({"timestamp": self.now(), "type": kind, "payload": payload})

    def item(self, kind, **fields):
        item = {"type": kind, "id": str(uuid.uuid4()), **fields}
        return self.record("event_msg", type="item_completed", turn_id=self.task, item=item)

    def message(self, role, text):
        return self.record(
            "response_item", type="message", role=role, content=[{"type": "text", "text": text}]
        )

    def load(self, file):
        body = f"<INSTRUCTIONS>\n{file.read_text()}</INSTRUCTIONS>"
        return self.message("user", f"# AGENTS.md instructions for {file.parent}\n\n{body}")

    def prompt(self, text):
        self.message("user", text)
        if self.old:
            return self.record("event_msg", type="user_message", message=text)
        self.task = str(uuid.uuid4())
        self.record("event_msg", type="task_started", turn_id=self.task)
        return self.item("UserMessage", content=[{"type": "text", "text": text}])

    def run(self, command, output="", code=0):
        call, words = uuid.uuid4().hex, ["/bin/bash", "-lc", command]
        arguments = json.dumps({"command": words})
        self.record("response_item", type="function_call", name="shell", call_id=call, arguments=arguments)
        if not self.old:
            where = f"file://{self.cwd}"
            self.item("CommandExecution", command=words, cwd=where, exit_code=code, aggregated_output=output)
        wrapped = json.dumps({"output": output, "metadata": {"exit_code": code}})
        return self.record("response_item", type="function_call_output", call_id=call, output=wrapped)

    def answer(self, text="Done."):
        self.message("assistant", text)
        if self.old:
            return self.record("event_msg", type="agent_message", message=text)
        self.item("AgentMessage", content=[{"type": "Text", "text": text}])
        return self.record("event_msg", type="task_complete", turn_id=self.task)


class Gemini(_Transcript):
    def __init__(self, world, cwd, *, age=0):
        self.session = str(uuid.uuid4())
        home = world.home / ".gemini"
        super().__init__(home / "tmp" / "work" / "chats" / f"session-{self.session[:8]}.jsonl", cwd, age)
        (home / "projects.json").write_text(json.dumps({"projects": {self.cwd: "work"}}))
        self.write({"sessionId": self.session, "startTime": self.now(), "kind": "main"})

    def message(self, kind, content, **fields):
        message = {"id": str(uuid.uuid4()), "timestamp": self.now(), "type": kind, "content": content}
        return self.write(message | fields, {"$set": {"lastUpdated": self.now()}})

    def prompt(self, text):
        return self.message("user", [{"text": text}])

    def run(self, command, output="", code=0):
        same = str(uuid.uuid4())
        call = {"id": uuid.uuid4().hex, "name": "run_shell_command", "args": {"command": command}}
        result = [{"functionResponse": {"response": {"output": f"Output: {output}\nExit Code: {code}"}}}]
        self.message("gemini", "Running it.", id=same)
        self.message("gemini", "Running it.", id=same, toolCalls=[call | {"status": "scheduled"}])
        self.message(
            "gemini", "Running it.", id=same, toolCalls=[call | {"status": "success", "result": result}]
        )
        return self.message("user", result)

    def answer(self, text="Done."):
        return self.message("gemini", text)
