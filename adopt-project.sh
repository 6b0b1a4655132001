#!/usr/bin/env bash
# Usage: bash adopt-project.sh <dir> [--no-merge] [--push]
# Adds the kit's process to an existing repository. Run it from a terminal.
set -euo pipefail
exec "$BASH" "$(dirname "$0")/bin/harness" adopt "$@"
