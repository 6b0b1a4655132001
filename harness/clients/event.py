"""`Event`: one hook call. Handlers read what the client sent, and add to the answer."""

from __future__ import annotations

from harness.base import disk, quickjson
from harness.clients.model import UNREAD, Caller
from harness.clients.registry import sender_of
from harness.workspace import SANDBOXED, Workspace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Callable

    from harness.base.session_notes import SessionNotes
    from harness.clients.model import Payload
    from harness.clients.outcome import Outcome
    from harness.clients.stops import Stop
    from harness.clients.toolcall import ToolCall

# What the agent is told, most important first.
HAND_OVER, ROLE, NOTICE, MEMORY, PLAN = range(5)
PROJECT_VARIABLE = "CLAUDE_PROJECT_DIR"  # most clients set it; for the others, we do
SHARED_VARIABLES = (PROJECT_VARIABLE, "CLAUDE_CONFIG_DIR")  # the clients' own that a per-call hook sees
MAX_PAYLOAD = 1 << 25
MARK_PRIME = (1 << 64) - 59  # a remainder is a hash that needs no import, and is quick for a large input
NAMED_BY_SUBJECT = ("Bash", "Write", "Edit", "Read")


def workspace_in(cwd: str, env: dict[str, str]) -> Workspace:
    """The workspace for a hook or a command, of the project that a client's variable may name."""
    return Workspace(cwd, env, started_in=env.get(PROJECT_VARIABLE, ""))


def read_payload(data: bytes) -> Payload:
    """Parse a payload, or raise ValueError. Of one that is too large, only the fields before the tool's input."""
    if len(data) <= MAX_PAYLOAD:
        text = disk.decode(data, "replace")
    else:
        fields, found, _ = disk.decode(data[: 1 << 14], "replace").partition('"tool_input"')
        text = f'{fields if found else "{"}"tool_input":{{"{UNREAD}":{MAX_PAYLOAD >> 20}}}}}'
    payload = quickjson.loads(text)
    if not isinstance(payload, dict):
        raise ValueError("it is not a JSON object")
    return payload


def is_self_test(payload: Payload) -> bool:
    """Whether the installer sent it, in which case it must leave no trace."""
    return bool(payload.get("harness_self_test"))


def _text(payload: Payload, key: str) -> str:
    value = payload.get(key)
    return value if isinstance(value, str) else ""


class Event:
    """One hook call. A field that its payload lacks is empty. `client` is the name in the hook command, if any."""

    def __init__(
        self, payload: Payload, env: dict[str, str], args: list[str], hook: str = "", client: str = ""
    ) -> None:
        sender = sender_of(payload, client)
        payload = sender.translate(payload)
        self.hook = sender.hook_for(hook, payload, env)  # our name for the event; empty if it is to be ignored
        if _text(payload, "parent_session_id"):
            from harness.clients.subsessions import MAIN_AGENT_HOOKS, as_main_session

            payload = as_main_session(payload, Workspace("/", env).home)
            self.hook = "" if self.hook in MAIN_AGENT_HOOKS else self.hook
        self._payload = payload
        self.args = args
        self.caller = Caller(
            sender, _text(payload, "session_id"), _text(payload, "agent_type"), _text(payload, "agent_id")
        )
        cwd, project = _text(payload, "cwd"), sender.project_folder(payload, env)
        if project and not env.get(PROJECT_VARIABLE):
            env = {**env, PROJECT_VARIABLE: project}
        self.workspace = workspace_in(cwd if is_folder_name(cwd) else env.get("PWD", "/"), env)
        self.workspace.exports_cli = bool(sender.exports_variable)

        self.call_id = _text(payload, "tool_use_id")
        self.turn_id = _text(payload, "turn_id")
        self.transcript_path = _text(payload, "transcript_path")
        self.prompt = _text(payload, "prompt")
        self.prompt_id = _text(payload, "prompt_id")
        self.session_title = _text(payload, "session_title")
        self.source = _text(payload, "source")  # of a session's start: startup, resume, clear or compact
        self.cause = _text(payload, "reason")  # of a session's end, or of the client's own refusal of a call
        self.notification = _text(payload, "message")
        self.notification_type = _text(payload, "notification_type")
        self.last_reply = _text(payload, "last_assistant_message")  # of an agent that stops
        self.is_self_test = is_self_test(payload)
        self.has_call = payload.get("tool_input") is not None
        self._call: ToolCall | None = None
        self.undo_key = ""  # see `undo.call_keys`

        self.stops: list[Stop] = []  # all of one verdict
        self.told: list[tuple[int, str]] = []  # for the agent, each with its priority
        self.warnings: list[str] = []  # for the user
        self.grants_permission = False  # answers the client's permission prompt in the user's place
        self.faults: list[tuple[str, Exception]] = []
        self.is_awaited: Callable[[], bool] = lambda: True  # in the helper, until the launcher gives up
        # Runs a job that neither the reply nor undo depends on. The helper replies first, and then runs it.
        self.soon: Callable[[Callable[[], None]], None] = lambda job: job()

    @property
    def call(self) -> ToolCall:
        """The tool call that the event is about."""
        if self._call is None:
            from harness.clients.tools import parse_call

            self._call = parse_call(_text(self._payload, "tool_name"), self._payload.get("tool_input"), self.caller)
        return self._call

    @property
    def call_mark(self) -> str:
        """What the hooks before and after a call both know it by. Without an id, calls that are alike share it."""
        if self.call_id or not self.has_call:
            return self.call_id
        call = self.call
        if call.tool in NAMED_BY_SUBJECT:  # the client, or the user in its dialog, may yet amend the rest
            subject = call.command or disk.normal(disk.join(self.workspace.cwd, call.path))
        else:
            subject = repr(self._payload["tool_input"])
        text = f"{self.caller.agent_id} {call.tool} {getattr(call, 'folder', '')} {subject}"
        return f"{self.caller.session} {int.from_bytes(text.encode('utf-8', 'replace'), 'big') % MARK_PRIME:x}"

    @property
    def call_subject(self) -> str:
        """The command, file or address that the call names: never the text that it would write or send."""
        given = self._payload.get("tool_input")
        names = [given.get(key) for key in ("command", "file_path", "notebook_path", "url") if isinstance(given, dict)]
        return next((name for name in names if isinstance(name, str)), "")

    @property
    def outcome(self) -> Outcome:
        """How the call went, in a hook that runs after it."""
        from harness.clients.outcome import Outcome

        return Outcome(self._payload)

    @property
    def notes(self) -> SessionNotes:
        from harness.base.session_notes import SessionNotes

        return SessionNotes(self.workspace.home, self.caller.session)

    @property
    def exports_file(self) -> str:
        """At a session's start, the file of `export` lines that the agent's shell will read, if the client has one."""
        return self.workspace.env.get(self.caller.client.exports_variable, "")

    def export(self, assignments: str) -> None:
        """Set variables in the agent's shell, if the client has a way. `assignments` are quoted for a shell."""
        line = f"export {assignments}\n"
        start = line.partition("=")[0] + "="
        earlier = [known for known in disk.read_text(self.exports_file).splitlines(True) if known.startswith(start)]
        if self.exports_file and earlier[-1:] != [line]:
            with open(self.exports_file, "a", encoding="utf-8") as exports:
                exports.write(line)

    def context_use(self) -> tuple[int, int]:
        """The tokens that the main agent's context holds, and the size of its window. Each is 0 where unknown."""
        from harness.clients.usage import latest_usage

        tokens, size = latest_usage(self.caller.client, self.transcript_path)
        window = self._payload.get("context_window")
        given = window.get("context_window_size") if isinstance(window, dict) else size
        return tokens, given if isinstance(given, int) and given > 0 else 0

    @property
    def may_detach(self) -> bool:
        """False for a made-up call. A self-test leaves no trace, and a corpus case's sandbox is about to be reset."""
        return not self.is_self_test and SANDBOXED not in self.workspace.env

    def detach(self, hook: str, cwd: str, project: str = "", **request: str) -> None:
        """Run another of our hooks for this session, and do not wait for it. It reads `request` with `requested`."""
        if not self.may_detach:
            return
        from harness.base import background

        env = self.workspace.env  # `gh` finds its login by it
        if project:
            env = {"HOME": self.workspace.home, "PATH": env.get("PATH", ""), PROJECT_VARIABLE: project}
        payload = {"session_id": self.caller.session, "transcript_path": self.transcript_path, "cwd": cwd, **request}
        self.soon(lambda: background.detach(hook, env, quickjson.dumps(payload).encode()))

    def requested(self, name: str) -> str:
        """A field of the request, in a hook that the kit itself started."""
        return _text(self._payload, name)

    def tell(self, text: str, priority: int = NOTICE) -> None:
        """Give the agent context. All that one hook call tells shares the client's `context_limit`."""
        if priority != MEMORY:  # a log or a title that it quotes must not pass for memory
            text = text.replace("<harness-memory", "&lt;harness-memory")
        if text:
            self.told.append((priority, text))

    @property
    def decision(self) -> str:
        """What the client is told of the call: pass, ask or deny. For a client that cannot ask, an ask is a deny."""
        verdict = self.stops[0].verdict if self.stops else "pass"
        return "deny" if verdict == "ask" and not self.caller.client.can_ask else verdict

    @property
    def message(self) -> str:
        """The stops in the client's words."""
        return self.caller.client.word(self.stops)


def is_folder_name(path: str) -> bool:
    return path[:1] == "/" and "\0" not in path
