"""The plugin's launcher beside that of install.sh."""

from __future__ import annotations

import shlex
import time

from suites.hooks import everyday
from timing import Bench

from harness import KIT
from harness.clients.claude.plugin_manifests import LAUNCHER


def run(bench: Bench) -> None:
    # Not under ~/.claude, where it would stand aside for the install.
    data = shlex.quote(f"{bench.home}/other/plugins/data/harness-inline")
    launcher = f"CLAUDE_PLUGIN_ROOT={shlex.quote(KIT)} CLAUDE_PLUGIN_DATA={data}; {LAUNCHER}"
    starts = everyday(bench, "SessionStart", source="startup")[:8]
    bench.row("the first SessionStart", {"plugin": f"{launcher} session-start"}, starts[:1])
    bench.row("SessionStart", {"install": bench.hook("SessionStart"), "plugin": f"{launcher} session-start"}, starts)
    time.sleep(1)
    ours = {"plugin, cold": f"export HARNESS_WARM=0; {launcher} pre-tool", "plugin, warm": f"{launcher} pre-tool"}
    bench.row("PreToolUse: Bash", {**bench.both_paths("PreToolUse"), **ours}, everyday(bench, "PreToolUse"))
