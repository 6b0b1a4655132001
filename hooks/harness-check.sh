#!/usr/bin/env bash
# Say whether the project is adopted, and nothing else. Takes a SessionStart payload on stdin, or checks this folder.
set -euo pipefail
payload=
[[ -t 0 ]] || payload=$(cat)
[[ -n $payload ]] || payload='{}'
exec "$BASH" -p "$(dirname "$0")/harness.sh" harness-check <<<"$payload"
