#!/usr/bin/env bash
# What the client runs for every event: harness.sh <hook name>, with the payload on stdin.
# Builtins only: a process started here would be paid for on every tool call.
set -euo pipefail

kit=..
[[ $0 != */* ]] || kit=${0%/*}/..
[[ ! -d $kit/harness/harness ]] || kit=$kit/harness # installed: hooks/ stands beside the kit, not in it

# A repository's settings can set variables for hooks, so the installer's Python, home and git come first.
python=
if [[ -f $kit/pins ]] && { IFS= read -r python && IFS= read -r home && IFS= read -r tools; } <"$kit/pins"; then
  export HOME=$home PATH=$tools:$PATH
fi
[[ -x $python ]] || python=$(command -v python3) || python=

# Python exits 2 on a missing script, and to the client that means "block": never lock the user out.
if [[ -z $python || ! -f $kit/hooks/harness_hook.py ]]; then
  echo '{"systemMessage":"harness: the guard is OFF, because Python 3 or the kit is missing. Run install.sh again."}'
  exit 0
fi
exec "$python" -I -S -X utf8 "$kit/hooks/harness_hook.py" "$@"
