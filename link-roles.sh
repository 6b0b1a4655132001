#!/usr/bin/env bash
# Usage: link-roles.sh WORKSPACE [REPOSITORY...]
# Link a workspace folder to the roles of several repositories. The same as `harness link-roles`.
case ${BASH-sh} in sh | */sh) exec bash "$0" "$@" ;; esac # it was started with sh
set -euo pipefail
exec "$BASH" "$(dirname "$0")/bin/harness" link-roles "$@"
