"""A made-up client, which differs from the others wherever it can. A test copies this folder into a kit."""

import json

from harness.clients.model import Client, Reply
from harness.clients.transcript_model import Origin, Prompt, Start, Transcripts
from harness.clients.transcript_search import files_in


class Acme(Client):
    name = "acme"
    title = "Acme"
    home_folder = ".acme"
    project_settings = (".acme/config.json",)
    can_ask = False

    def translate(self, payload):
        common = {"session_id": payload.get("chat"), "cwd": payload.get("folder")}
        return {**common, "tool_name": "Bash", "tool_input": {"command": payload.get("run")}}

    def word(self, stops):
        return "; ".join(f"{stop.name} ({stop.verdict})" for stop in stops)

    def refusal(self, message):
        return Reply(out=json.dumps({"veto": message}))

    def transcripts(self):
        return AcmeTranscripts()


class AcmeTranscripts(Transcripts):
    """The first line is `acme` and the folder, and each of the others is a prompt."""

    def files(self, workspace, trees, with_archived=True):
        return files_in(CLIENT.folder(workspace))

    def is_own(self, first_line):
        return first_line.startswith(b"acme ")

    def start(self, workspace, path):
        with open(path) as file:
            return Start(file.readline()[len("acme ") :].strip())

    def items(self, lines, skipped, with_hooks):
        header, *prompts = (line.decode().strip() for line in lines)
        for text in prompts:
            yield Prompt(Origin("chat", 1.7e9, header[len("acme ") :]), "typed", text)


CLIENT = Acme()
