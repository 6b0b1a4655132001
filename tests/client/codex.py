"""The real Codex CLI in a sandbox, against a scripted Responses API on loopback. The scripted calls really run.

A turn is {"name": "Bash" or "apply_patch", "input": {"command": ...}}, {"text": ...} or {"status": 401}.
"""

import json
import os
import subprocess
import sys
import threading
import uuid

from client.driver import SECONDS, isolation, raise_loopback
from client.model import serve, text_of
from support import KIT

TOOLS = KIT / ".tools/node_modules/.bin"
CONFIG = """model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
features = {apps = false, plugins = false, remote_plugin = false}
[model_providers.scripted]
name = "scripted"
base_url = "%s/v1"
env_key = "SCRIPTED_API_KEY"
stream_max_retries = 0
request_max_retries = 0
"""


def run(box, at, argv, *turns, trust_hooks=False):
    """Run `argv`, which is Codex or starts it. Returns its "code" and "output", and the "requests" and "results"."""
    env = {**box.env, "PATH": f"{TOOLS}:{box.env['PATH']}", "SCRIPTED_API_KEY": "dummy-key-for-a-scripted-model"}
    job = {"argv": argv, "cwd": str(box.path(at)), "env": env, "turns": turns, "trust_hooks": trust_hooks}
    worker = [*isolation(), sys.executable, "-m", "client.codex"]
    given = json.dumps({**job, "isolated": bool(isolation())})
    done = subprocess.run(worker, cwd=KIT / "tests", input=given, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


class Model:
    """Plays a turn for each request, then says "Done."."""

    def __init__(self, turns):
        self.turns, self.requests, self.results = list(turns), [], {}

    def answer(self, request):
        self.requests.append(request)
        for item in request["input"]:
            if "call_id" in item and "output" in item:
                self.results.setdefault(item["call_id"], text_of(item["output"]))
        turn = self.turns.pop(0) if self.turns else {"text": "Done."}
        if "status" in turn:
            return turn["status"]
        tokens = turn.get("tokens", 1000)
        usage = {"input_tokens": tokens, "output_tokens": 10, "total_tokens": tokens + 10}
        response = {"id": f"resp_{uuid.uuid4().hex}"}
        return [
            {"type": "response.created", "response": response},
            {"type": "response.output_item.done", "item": output_item(turn, offered_tools(request))},
            {"type": "response.completed", "response": {**response, "usage": usage}},
        ]


def offered_tools(request):
    """Each tool and its namespace. They are listed in the request or in its input."""
    groups = [tool for holder in (request, *request["input"]) for tool in holder.get("tools") or []]
    return {
        tool.get("name", tool["type"]): group["name"] if "tools" in group else None
        for group in groups
        for tool in group.get("tools", [group])
    }


def output_item(turn, offered):
    if "text" in turn:
        return {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": turn["text"]}]}
    name, given = turn["name"], turn["input"]
    if name == "Bash":
        name, given = "exec_command", {"cmd" if key == "command" else key: given[key] for key in given}
    elif name == "apply_patch":
        given = given["command"]
    if name not in offered and "exec" in offered:  # this model reaches its tools from JavaScript
        name, given = "exec", f"text(await tools.{name}({json.dumps(given)}));"
    call = {"call_id": f"call_{uuid.uuid4().hex}", "name": name, "namespace": offered.get(name)}
    if isinstance(given, str):
        return {**call, "type": "custom_tool_call", "input": given}
    return {**call, "type": "function_call", "arguments": json.dumps(given)}


def trust(cwd, env):
    """Have `codex app-server` save every hook as trusted, as a user does on the /hooks screen."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(["codex", "app-server"], cwd=cwd, env=env, text=True, **pipes) as server:

        def call(method, params):
            print(json.dumps({"id": method, "method": method, "params": params}), file=server.stdin, flush=True)
            return next(reply for reply in map(json.loads, server.stdout) if reply.get("id") == method)["result"]

        watchdog = threading.Timer(SECONDS, server.terminate)
        watchdog.start()
        try:
            call("initialize", {"clientInfo": {"name": "tests", "version": "1"}})
            hooks = call("hooks/list", {"cwds": [cwd]})["data"][0]["hooks"]
            state = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in hooks}
            edit = {"keyPath": "hooks.state", "value": state, "mergeStrategy": "upsert"}
            call("config/batchWrite", {"edits": [edit]})
        finally:
            watchdog.cancel()
            server.terminate()


def play(argv, cwd, env, turns, trust_hooks, isolated):
    if isolated:
        raise_loopback()
    model = Model(turns)
    with serve(model, "/responses") as url:
        os.makedirs(f"{env['HOME']}/.codex", exist_ok=True)
        with open(f"{env['HOME']}/.codex/config.toml", "w") as config:
            config.write(CONFIG % url)
        if trust_hooks:
            trust(cwd, env)
        done = subprocess.run(argv, cwd=cwd, env=env, input="", capture_output=True, text=True, timeout=SECONDS)
    output, results = done.stdout + done.stderr, list(model.results.values())
    return {"code": done.returncode, "output": output, "requests": model.requests, "results": results}


if __name__ == "__main__":
    json.dump(play(**json.load(sys.stdin)), sys.stdout)
