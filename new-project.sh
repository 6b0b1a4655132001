#!/usr/bin/env bash
# Usage: bash new-project.sh <dir> [ssh-url]
# Starts a repository: the skeleton, the first commit and the remote.
case ${BASH-sh} in sh | */sh) exec bash "$0" "$@" ;; esac # it was started with sh
set -euo pipefail
exec "$BASH" "$(dirname "$0")/bin/harness" new "$@"
