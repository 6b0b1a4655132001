"""`Client`: all that differs between the agent programs. Each has a subclass in its own folder."""

from __future__ import annotations

from harness import KIT
from harness.base import disk, quickjson

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from harness.clients.event import Event
    from harness.clients.stops import Stop
    from harness.clients.transcript_model import Transcripts
    from harness.workspace import Workspace

    Payload = dict[str, Any]

UNREAD = "harness_unread"  # the one key of a tool input that was too large to read
# What reading a client's JSON raises where that is cut short, or has another shape than we know.
OTHER_SHAPE = (AttributeError, KeyError, IndexError, OverflowError, RecursionError, TypeError, ValueError)
EXIT_CODE = "Exit code"


def exit_error(code: object, output: str) -> str:
    """The error of a command that failed, in the common spelling."""
    return f"{EXIT_CODE} {code}\n{output}"


class Reply:
    """What the hook's process gives back."""

    def __init__(self, code: int = 0, out: str = "", err: str = "") -> None:
        self.code = code
        self.out = out
        self.err = err


class CarriedPlan:
    """Where and when the user approved a plan that the client then carried into a fresh session."""

    def __init__(self, folder: str, branch: str, approved_at: float) -> None:
        self.folder = folder
        self.branch = branch
        self.approved_at = approved_at


class Client:
    """The defaults are the hook protocol that most clients share, with no files of its own."""

    name = ""  # its folder in this package, and how a hook command or `harness.backend` names it
    title = ""  # for messages
    choice_variable = ""  # set to 1, it makes our commands mean this client

    # Its files.
    home_folder = ""  # from the user's home folder
    folder_variable = ""  # which moves that
    settings_file = ""  # in that folder: where hooks are registered
    instructions_file = ""  # in that folder: what every session reads
    home_settings: tuple[str, ...] = ()  # further settings, from the user's home folder
    project_settings: tuple[str, ...] = ()  # from a project's root
    worktree_folder = ""  # from a project's root: where it makes worktrees
    worktree_lock = ""  # how the reason starts with which a session locks one

    # Its hooks.
    variables: tuple[str, ...] = ()  # those of its own that the per-call hooks see, as do the agent's commands
    session_variable = ""  # has the session's id in the agent's shell
    exports_variable = ""  # names a file of `export` lines, which the agent's shell reads
    can_ask = True  # if not, it would run a call that a hook asks about
    context_limit = 9900  # past 10,000 characters from one hook, the model gets only a part
    keeps_start_context = True  # whether a resumed session still has what it was told at its start
    reports_exit_codes = True  # whether the hook after a call tells that a command failed
    is_silent_after_compaction = False  # whether no hook fires after one, so that the next has to hand back
    ends_calls_alike = False  # whether a call that failed can come to the hook for those that succeeded
    forgives_failing_hook = False  # whether it is known to let a call run when a hook's process fails
    trusts_hooks_by_position = False  # whether a hook stops running once it moves in the settings file

    # Its tools.
    shell_stays_open = False  # whether the agent can type into a running command, unseen by any hook
    search_shows_lines = False  # whether its search tool shows what matches, unless told otherwise
    takes_delegated_tasks = False  # whether it is the one that `harness work` hands a task to

    # Reading a payload.

    def recognises(self, payload: Payload) -> bool:
        """Whether a payload that has one of the client's signs (see the registry) is really its own."""
        return True

    def variant(self, payload: Payload) -> Client:
        """The client itself, or another program that shares its hooks and has sent this payload."""
        return self

    def translate(self, payload: Payload) -> Payload:
        """The payload in the common spelling, which `Event` reads.

        A call needs no `tool_use_id`. A subagent with a `session_id` of its own also has `parent_session_id`.
        """
        return payload

    def hook_for(self, hook: str, payload: Payload, env: dict[str, str]) -> str:
        """The hook to run for a translated payload that was sent to `hook`; empty for none."""
        has_failed = self.ends_calls_alike and hook == "post-tool" and payload.get("error")
        return "post-tool-failure" if has_failed else hook

    def finds_compaction(self, event: Event) -> bool:
        """Whether the context was compacted since this was last asked, although `pre-compact` did not run."""
        return False

    def has_read_process_rules(self, event: Event) -> bool:
        """For a client with no `instructions_file`: whether this session has our instructions anyway."""
        return False

    def project_folder(self, payload: Payload, env: dict[str, str]) -> str:
        """Where the session started, for a client that does not say so in the usual variable."""
        return ""

    def tokens_in(self, line: bytes) -> tuple[int, int] | None:
        """The tokens in use and the window's size (0 if unknown), if this line of a transcript tells them."""
        return None

    # Replying.

    def word(self, stops: list[Stop]) -> str:
        """The message about a call that was stopped."""
        from harness.clients import stops as wording

        if stops[0].verdict == "ask" and not self.can_ask:
            return wording.word_without_asking(stops, self.title)
        return wording.word(stops)

    def reply(self, event: Event, event_name: str) -> Reply:
        """The answer to an event. A pass is silence: `allow` would skip the user's own permission rules."""
        if event.decision == "deny":
            return self.refusal("\n".join([event.message, *event.warnings]))
        answer: dict[str, object] = {"systemMessage": "\n".join(event.warnings)} if event.warnings else {}
        if specific := self.event_output(event, event_name):
            answer["hookSpecificOutput"] = specific
        return Reply(out=quickjson.dumps(answer) + "\n" if answer else "")

    def refusal(self, message: str) -> Reply:
        return Reply(2, err=message + "\n")

    def event_output(self, event: Event, event_name: str) -> dict[str, object]:
        """The part of a reply that depends on the kind of event."""
        if event.decision == "ask":
            return {"hookEventName": event_name, "permissionDecision": "ask", "permissionDecisionReason": event.message}
        if event.told:
            return {"hookEventName": event_name, "additionalContext": self.context(event.told)}
        return {}

    def context(self, told: list[tuple[int, str]]) -> str:
        """The texts for the agent as one, by their priorities and within `context_limit`."""
        from harness.clients.budget import fit

        return fit([text for _, text in sorted(told, key=lambda item: item[0])], self.context_limit)

    # Its files, for the guard. A path is real; with `takes_all_below`, the change reaches all that is in it.

    @property
    def kit_mark(self) -> str:
        """The file that marks a copy of the kit as installed for this client. The default client's has none."""
        return "for-" + self.name

    def folder(self, workspace: Workspace) -> str:
        """Its config folder, if it has one. An installed kit knows where it is, whatever the environment says."""
        if self not in workspace.answers:
            given = KIT + "/.." if self.has_running_kit(workspace) else self.named_folder(workspace.env, "~")
            workspace.answers[self] = given and workspace.expand(given, workspace.cwd)
        return str(workspace.answers[self])

    def named_folder(self, env: dict[str, str], home: str) -> str:
        """The config folder that the client itself would use in this environment."""
        return env.get(self.folder_variable) or (self.home_folder and f"{home}/{self.home_folder}")

    def has_running_kit(self, workspace: Workspace) -> bool:
        return self.owns_kit(KIT)

    def owns_kit(self, kit: str) -> bool:
        """Whether that copy of the kit was installed for this client."""
        return bool(disk.kind(f"{kit}/{self.kit_mark}"))

    def has_kit(self, folder: str) -> bool:
        """Whether the kit is installed for this client in that folder, which no variable then needs to name."""
        return bool(disk.kind(f"{folder}/harness/{self.kit_mark}"))

    def holds_guard(self, path: str, workspace: Workspace, takes_all_below: bool) -> bool:
        """Whether the change reaches the copy of the kit that this client runs, or its skills."""
        at = path.find("/harness")
        while at >= 0:
            folder, name = path[:at], path[at + 1 :].partition("/")[0]
            if name == "harness" and self.has_kit(folder):
                return True
            if folder.endswith("/skills") and self.has_kit(disk.parent(folder)):
                return True
            at = path.find("/harness", at + 1)
        return takes_all_below and self.has_kit(path)

    def is_kit_part(self, path: str, workspace: Workspace, takes_all_below: bool) -> bool:
        """Whether it reaches one of our scripts, skills or agents among the user's own."""
        return False

    def registers_hooks(self, path: str, workspace: Workspace) -> bool:
        """Whether it is a JSON file in which hooks are registered."""
        return False

    def plain_json(self, text: str) -> str:
        """Such a file's text, less what the client takes that JSON does not."""
        return text

    def voids_hooks(self, settings: Payload) -> bool:
        """Whether it would drop all of such a file, although that is valid JSON."""
        return False

    def turns_hooks_off(self, text: str) -> bool:
        """Whether such a file with this text keeps our hooks from running, wherever they are registered.

        It raises `TooComplex` if that cannot be told.
        """
        return '"disableAllHooks":true' in "".join(text.split())

    def holds_trust(self, path: str) -> bool:
        """Whether it is a file in which the client keeps which hooks it trusts."""
        return False

    def changes_trust(self, before: str, after: str) -> bool:
        """Whether that change to such a file's text alters which hooks run, or that cannot be told."""
        return False

    def lists_plugins(self, path: str, workspace: Workspace) -> bool:
        return False

    def is_settings(self, path: str, workspace: Workspace) -> bool:
        """Whether it is one of the client's settings, besides `home_settings` and `project_settings`."""
        return False

    def is_own_notes(self, path: str, workspace: Workspace) -> bool:
        """Whether it is among the plans and memories that the client has the agent write."""
        return False

    # The parts that no per-call hook needs, which a subclass imports when it is asked.

    def transcripts(self) -> Transcripts | None:
        """How to find and read its transcripts."""
        return None

    def running_sessions(self, workspace: Workspace) -> set[str]:
        """The ids of its sessions that are open now, as far as it tells."""
        return set()

    def has_plugin(self, workspace: Workspace, root: str, name: str, skill: str) -> bool:
        """Whether a session in that project has the plugin, or a copy of the skill by which it is known."""
        return False

    def carried_plan(self, transcript: str, workspace: Workspace) -> CarriedPlan | None:
        """The approved plan that the session of this transcript opened with, if any."""
        return None


class Caller:
    """Who makes a call. `agent` is a subagent's type and `agent_id` its id; both are empty for the main agent."""

    __slots__ = ("client", "session", "agent", "agent_id")

    def __init__(self, client: Client, session: str = "", agent: str = "", agent_id: str = "") -> None:
        self.client = client
        self.session = session
        self.agent = agent
        self.agent_id = agent_id


NO_CALLER = Caller(Client())  # of a call that is only explained or replayed
