from __future__ import annotations

import argparse

from harness.cli.common import add_json, print_json, workspace_at
from harness.clients.toolcall import Shell
from harness.guard.effects.model import Delete, Effect, Git, Run, Write
from harness.guard.verdict import judge
from harness.plans import branch
from harness.workspace import Workspace

EFFECTS = ()


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("command", help="the shell command, in quotes; it is judged, never run")
    parser.add_argument("--cwd", default=".", metavar="DIR", help="judge it as if it ran there")
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    workspace = workspace_at(args.cwd)
    verdict = judge(Shell("Bash", args.command), workspace)
    effects = [_fields(effect) for effect in verdict.effects if not isinstance(effect, Run) or effect.opaque]
    facts = _facts(verdict.effects, workspace)
    rule = verdict.findings[0].rule.id if verdict.findings else None
    faults = [f"{part} failed: {error!r}" for part, error in verdict.faults]
    if args.json:
        report = {"verdict": verdict.decision, "rule": rule, "message": verdict.message, "warnings": faults}
        print_json({**report, "effects": effects, "facts": facts})
        return 0
    for title, rows in (("Effects", effects), ("Facts", facts)):
        print(f"{title}:" if rows else f"{title}: none")
        for row in rows:
            print(
                "  "
                + "  ".join(
                    f"{key}={value!r}" if index else str(value) for index, (key, value) in enumerate(row.items())
                )
            )
    print(f"Verdict: {verdict.decision}" + (f" ({rule})\n\n{verdict.message}" if rule else ""), *faults, sep="\n")
    return 0


def _fields(effect: Effect) -> dict[str, object]:
    def readable(value: object) -> object:
        if isinstance(value, (list, tuple)):
            return [readable(item) for item in value]
        return value.replace("\0", "…") if isinstance(value, str) else value

    fields = {
        "kind": effect.kind,
        **vars(effect),
        "content": "",
        **({"path": ""} if effect.kind == "remote-delete" else {}),
        "host": effect.site.host,
        "script": effect.site.script,
    }
    return {
        key: readable(value) for key, value in fields.items() if value and isinstance(value, (str, bool, list, tuple))
    }


def _facts(effects: list[Effect], workspace: Workspace) -> list[dict[str, object]]:
    """The work trees that the command starts in or touches."""
    checkouts = [workspace.checkout(workspace.real(workspace.cwd), {})]
    for effect in effects:
        if isinstance(effect, (Write, Delete)):
            checkouts.append(workspace.checkout(effect.path, effect.site.switched))
        elif isinstance(effect, Git):
            checkouts.append(effect.checkout)
    return [
        {
            "repository": checkout.root,
            "branch": workspace.show(checkout.branch) or None,
            "protected": checkout.is_protected,
            "plan": None if checkout.is_protected else branch.plan_of(checkout) or None,
            "bounded": branch.is_bounded(checkout),
        }
        for checkout in dict.fromkeys(checkouts)
        if checkout
    ]
