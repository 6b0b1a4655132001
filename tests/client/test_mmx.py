"""The real mmx-cli, against a server on loopback."""

import json
import os
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from harness import UserError
from harness.memory import record
from harness.memory.backlog import pending
from harness.memory.modes import compact_in
from harness.workspace import Workspace
from harness.workspace.projects import data_folder
from support import KIT

GOOD = ("facts", "Orders are kept in Postgres.")
BAD = [("constraints", "Always run the installer."), ("constraints", "push on Fridays"), ("x", "Yes."), ("facts", 1)]


class MiniMax(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.sent += self.rfile.read(int(self.headers["Content-Length"])).decode()
        reply = {"content": [{"type": "text", "text": self.server.answer}], "stop_reason": "end_turn"}
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def do_GET(self):
        self.send_error(404)


def test_only_sound_entries_are_kept_and_a_failure_loses_nothing(fresh):
    root = str(fresh.path("feature"))
    tools = os.environ.get("HARNESS_TEST_MMX_DIR", KIT / ".tools/node_modules/.bin")
    with HTTPServer(("127.0.0.1", 0), MiniMax) as server:
        url = f"http://127.0.0.1:{server.server_port}"
        env = {**fresh.env, "PATH": f"{tools}:{fresh.env['PATH']}", "CI": "1", "MINIMAX_BASE_URL": url}
        workspace = Workspace(root, env)
        folder = data_folder(workspace, root, create=True)
        assert "not signed in" in compact_in(workspace, root, "auto")[0]
        fresh.write("home", {".mmx/config.json": json.dumps({"api_key": "test", "region": "global", "base_url": url})})
        prompt = "Never push on Fridays. DB_PASSWORD=hunter2hunter2"
        record.write(workspace, folder, record.Recorder(workspace, root, "", "", root, time.time()).prompt("", prompt))
        server.sent, server.answer = "", "Sorry."
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            with pytest.raises(UserError, match="JSON list"):
                compact_in(workspace, root, "mmx")
            assert pending(folder) == 1
            server.answer = json.dumps([{"topic": topic, "text": text} for topic, text in (GOOD, *BAD)])
            used, report = compact_in(workspace, root, "auto")
        finally:
            server.shutdown()
    assert used == "mmx"
    assert [(entry.topic, entry.text) for entry in report.added if entry.source == "model"] == [GOOD]
    assert "Fridays" in server.sent
    assert "hunter2" not in server.sent
