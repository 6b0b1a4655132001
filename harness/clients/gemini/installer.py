"""Setting the kit up for Gemini CLI."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Iterator

from harness import __version__
from harness.clients.answers import Answer, read_answer
from harness.clients.checkup import Finding
from harness.clients.gemini import EVENTS, silent_causes
from harness.clients.gemini.payloads import FILE_TOOLS, HARMLESS, SEARCH_TOOLS, SHELL
from harness.clients.gemini.silent_causes import EXTENSION, EXTENSION_HOOKS
from harness.clients.gemini.switches import GUARD_EVENT
from harness.clients.installing import CANNOT_ASK, Installer, Places, Situation
from harness.clients.settings import Json

MATCHERS = {
    "BeforeTool": f"^(?!({'|'.join(HARMLESS)})$)",
    "AfterTool": f"^(?!({'|'.join([*HARMLESS, *SEARCH_TOOLS, 'read_file'])})$)",
    "PreCompress": "manual",  # `auto` fires before every request, whether it compacts or not
}
OWN_TOOLS = {"Bash": SHELL, **{common: own for own, common in FILE_TOOLS.items()}}
INSTRUCTIONS = (
    CANNOT_ASK,
    "In what the hooks tell you, `&lt;` and `&gt;` stand for `<` and `>`. Put those back in any command that you run.",
)


class GeminiInstaller(Installer):
    program = "gemini"
    option_help = "for Gemini CLI"
    instructions = INSTRUCTIONS
    shared_skill_folders = (".agents/skills",)
    guard_event = GUARD_EVENT
    allows_comments = True
    blocks_on_failing_hook = True

    def fit_hooks(self, hooks: Json) -> Json:
        return {own: [_group(own, group) for group in hooks[common]] for common, own in EVENTS.items()}

    def extra_files(self, hooks: Json) -> dict[str, Json]:
        """The same hooks as an extension, since only an extension's run in a folder that is not trusted.

        Those in the settings still run when extensions are off. A hook that is in both places runs once.
        """
        about = {"name": EXTENSION.name, "version": __version__, "description": "The guard, in untrusted folders too"}
        return {f"{EXTENSION}/gemini-extension.json": about, f"{EXTENSION}/{EXTENSION_HOOKS}": {"hooks": hooks}}

    def call_payload(self, tool: str, tool_input: Json, cwd: Path) -> Json:
        payload = super().call_payload(OWN_TOOLS.get(tool, tool), tool_input, cwd)
        return {**payload, "transcript_path": ""}

    def read_answer(self, code: int, out: str, err: str) -> Answer:
        answer = read_answer(code, out, err)
        if code or answer.verdict == "error":
            return answer
        reply = json.loads(out.strip() or "{}")
        return Answer(reply.get("decision", "pass"), reply.get("reason", ""), answer.warning)

    def blockers(self, places: Places) -> Iterator[Finding]:
        return silent_causes.in_users_settings(places.config)

    def project_findings(self, places: Places, situation: Situation) -> Iterator[Finding]:
        if places.is_installed:
            yield from self.blockers(places)
            yield from silent_causes.in_project(places.config, situation.project)


def _group(event: str, group: Json) -> Json:
    """One of the kit's groups for this event. The client shows a hook's name, and counts its time in milliseconds."""
    hooks = [{"name": f"harness-{event}", **hook, "timeout": hook["timeout"] * 1000} for hook in group["hooks"]]
    return {"matcher": MATCHERS[event], "hooks": hooks} if event in MATCHERS else {"hooks": hooks}


INSTALLER = GeminiInstaller
