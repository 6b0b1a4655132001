"""The same Bash calls through other guards, which are installed into .tools/peers on first use."""

import subprocess
import sys
from pathlib import Path

from suites.hooks import everyday
from timing import Bench

from harness import KIT

FOLDER = Path(KIT, ".tools/peers")
PEERS = {
    "cc-safety-net 2.4.5": "node_modules/.bin/cc-safety-net hook --coding-cli",
    "shellfirm 0.3.10": "node_modules/@shellfirm/cli-linux-x64/shellfirm check --stdin --format json --exit-code",
    "nah 0.11.0": "venv/bin/nah _claude-hook",
}
INSTALL = f"""
npm install --prefix . --no-audit --no-fund cc-safety-net@2.4.5 @shellfirm/cli-linux-x64@0.3.10
chmod +x node_modules/@shellfirm/*/shellfirm
'{sys.executable}' -m venv venv && venv/bin/pip install -q nah==0.11.0
"""


def run(bench: Bench) -> None:
    if not (FOLDER / "venv/bin/nah").exists():
        FOLDER.mkdir(parents=True, exist_ok=True)
        subprocess.run(["bash", "-c", INSTALL], cwd=FOLDER, stdout=subprocess.DEVNULL, check=False)
    inputs, commands = everyday(bench, "PreToolUse"), bench.both_paths("PreToolUse")
    for name, command in PEERS.items():
        try:
            bench.seconds(f"'{FOLDER}'/{command}", inputs[0], "feature")
            commands[name] = f"'{FOLDER}'/{command}"
        except SystemExit as error:
            print(f"{name} does not run here: {error}")
    bench.row("PreToolUse: Bash", commands, inputs)
