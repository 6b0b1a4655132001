#!/usr/bin/env bash
# Judge the PreToolUse payload on stdin by the rule require-plan alone.
set -euo pipefail
exec "$BASH" -p "$(dirname "$0")/harness.sh" pre-tool require-plan
