#!/usr/bin/env bash
# Usage: bash doctor.sh [project] [--json] [--full]
# `harness doctor`, with an answer even when the kit is too damaged to start it.
set -euo pipefail

kit=$(dirname "${BASH_SOURCE[0]}")/../../..
[[ -f $kit/install.sh && -d $kit/harness/cli ]] || kit=$kit/harness # installed: skills/ stands beside the kit

status=0
{ trouble=$("$BASH" "$kit/bin/harness" doctor "$@" 2>&1 >&3) || status=$?; } 3>&1
case $trouble in *Traceback* | *SyntaxError* | *"Fatal Python error"*) status=3 ;; esac
if [[ ! -f $kit/bin/harness || ! -f $kit/harness/__main__.py || $status -gt 2 ]]; then
  detail='missing, or too damaged to start the doctor'
  fix='Run install.sh from a checkout of the kit, then restart the client.'
  if [[ " $* " == *" --json "* ]]; then
    printf '{"ok": false, "failures": 1, "warnings": 0, "findings": [%s]}\n' \
      "{\"level\": \"fail\", \"subject\": \"kit\", \"detail\": \"$detail\", \"fix\": \"$fix\"}"
  else
    printf 'FAIL  kit          %s\n%19sFix: %s\n' "$detail" '' "$fix"
  fi
  exit 1
fi
[[ -z $trouble ]] || printf '%s\n' "$trouble" >&2
exit "$status"
