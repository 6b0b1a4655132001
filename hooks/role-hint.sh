#!/usr/bin/env bash
# Run the role hint alone, on the SessionStart payload on stdin.
set -euo pipefail
exec "$BASH" -p "$(dirname "$0")/harness.sh" role-hint
