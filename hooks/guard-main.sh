#!/usr/bin/env bash
# Judge the PreToolUse payload on stdin by the rule guard-main alone.
set -euo pipefail
exec "$BASH" -p "$(dirname "$0")/harness.sh" pre-tool guard-main
