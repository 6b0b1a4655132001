#!/usr/bin/env bash
# What the client runs for every event: harness.sh [--client NAME] <hook name>, with the payload on stdin.
# Builtins only: a process started here would be paid for on every tool call. Protocol: docs/reference/hooks.md.
set -euo pipefail

finish() {
  trap - EXIT
  exit "$1"
}

# Our own trouble is shown, and never blocks: exit 2 means "block" to every client, and any failure does to some.
# The kit may be gone, so the clients that show no `systemMessage` are named here. Their agent passes the warning on.
off() {
  local warning="harness: the guard is OFF, because $1. Run install.sh again."
  case $client:$hook:${COPILOT_CLI-} in
    copilot:* | claude:*:1 | :*:1)
      printf '{"type":"progress","message":"%s"}\n' "$warning" # the one thing that its terminal shows
      printf '{"systemMessage":"%s","additionalContext":"Tell the user: %s"}\n' "$warning" "$warning"
      ;;
    cursor:session-start:* | cursor:post-tool*) printf '{"additional_context":"Tell the user: %s"}\n' "$warning" ;;
    cursor:*) printf '%s\n' "$warning" >&2 ;; # a reply that it does not know may block
    *) printf '{"systemMessage":"%s"}\n' "$warning" ;;
  esac
  finish 0
}
client='' hook='' python='' no_cache='' run='' per_call='' payload='' rest='' tag='' writer=''
trap 'off "its launcher failed"' EXIT

if [[ ${1-} == --client && $# -gt 1 ]]; then
  client=$2
  shift 2
fi
hook=${1-}

kit=..
[[ $0 != */* ]] || kit=${0%/*}/..
[[ ! -d $kit/harness/harness ]] || kit=$kit/harness # installed: hooks/ stands beside the kit, not in it
# shellcheck source=/dev/null
[[ ${1-} != --plugin ]] || . "$kit/hooks/plugin.bash"

# In the C locale, lengths are in bytes, and bash reads faster. These hooks pass the variable on to nothing.
case $#:$hook in 1:pre-tool | 1:post-tool | 1:post-tool-failure | 1:user-prompt) per_call=yes LC_ALL=C ;; esac

# A repository's settings can set variables for hooks, so the installer's Python, home and git come first.
if [[ -f $kit/pins ]] && { IFS= read -r python && IFS= read -r home && IFS= read -r tools; IFS= read -r run; } <"$kit/pins"; then
  export HOME=$home PATH=$tools:$PATH
fi

request() {
  printf '%s\0' "$tag" "$client" "$hook" "PWD=${PWD-}" "HOME=$HOME" "PATH=$PATH" "USER=${USER-}" "TMPDIR=${TMPDIR-}" \
    "CLAUDE_PROJECT_DIR=${CLAUDE_PROJECT_DIR-}" "CLAUDE_CONFIG_DIR=${CLAUDE_CONFIG_DIR-}" \
    "XDG_CONFIG_HOME=${XDG_CONFIG_HOME-}" "$payload" "$tag"
}

# Have the helper answer; any `break` means the cold path. A loop that runs once is quicker than a function.
# Each FIFO is first opened read-write, which cannot block, and that end is then closed: a dead helper is an EOF.
# shellcheck disable=SC2094
while [[ $per_call && ${HARNESS_WARM-} != 0 && -O $run && -p $run/ticket && -O $run/ticket ]]; do
  exec 3<>"$run/ticket" 4<"$run/ticket" 3<&- || break
  read -r -n 1 -t 1 -u 4 slot || break # no ticket: the queue is full, or held up by a slow call
  [[ -p $run/$slot.in && -O $run/$slot.out ]] || break
  exec 3<>"$run/$slot.out" 4<"$run/$slot.out" 3<>"$run/$slot.in" 5>"$run/$slot.in" 3<&- || break

  if ((BASH_VERSINFO[0] >= 5)); then # only -N reads a pipe in blocks, and bash 3.2 lacks it
    if read -r -N 1000000 payload; then break; fi
  elif IFS= read -r -d '' -n 2048 payload; then # byte by byte, which for this much is as quick as a fork
    # This spares the start of cat. But Linux cannot open a socket again, and would read a file from its beginning.
    [[ -f /dev/stdin ]] || rest=$(</dev/stdin) || true
    payload+=${rest:-$(cat)}
    ((${#payload} < 1000000)) || break
  fi
  tag=$$.$RANDOM
  trap '' PIPE
  if ((${#payload} + ${#PATH} < 6000)); then
    request >&5 || break
  else # more than a FIFO holds: if the helper is stopped, the write never ends
    request >&5 6>&- &
    writer=$!
  fi

  # The tag comes back when it is this call's turn. An EOF in its place means that an earlier call has proved slow.
  read -r -t 1 -u 4 echoed && [[ $echoed == "$tag" ]] && IFS=: read -r -t 2 -u 4 code length &&
    IFS= read -r -d '' -t 1 -u 4 reply && [[ ${#reply} == "$length" ]] || break
  if [[ $code == 0 ]]; then printf %s "$reply"; else printf %s "$reply" >&6; fi
  finish "$code"
done 6>&2 2>/dev/null

exec 4<&- 5>&-
[[ -z $tag || ! -f $run/$tag.handover ]] || export HARNESS_HANDOVER=$tag
[[ -z $writer ]] || { kill -9 "$writer" && wait "$writer"; } 2>/dev/null || true # a blocked builtin sleeps through TERM

# cold ARG...: have a new Python answer, and wait for it, so as to tell of one that fails.
cold() {
  local said code=0
  # Two execs: with one, bash 3.2 leaves a copy of stdout open in the helper, and the client waits for it to close.
  { said=$(exec 2>&1 >&3 3>&- && exec "$python" -I -S -X utf8 ${no_cache:+-B} "$@") || code=$?; } 3>&1
  [[ -z $said ]] || printf '%s\n' "$said" >&2 || true
  case $code:$said in 0:* | 2:*BLOCKED*) finish "$code" ;; 70:) off "the kit is damaged" ;; esac
  off "its Python failed with exit code $code"
}

entry=$kit/hooks/harness_hook.py
[[ -x $python && -s $python ]] || python=$(command -v python3) || off "Python 3 is missing"
[[ -s $entry && -r $entry ]] || off "the kit is missing"
[[ -z $payload ]] || { exec 3<&0 && exec < <({ printf %s "$payload" && cat <&3; } 2>/dev/null) 3<&-; }

# Waiting costs a fork. A call is spared it if this Python worked at a session's start, and nothing has changed since.
# harness/hooks/working_python.py leaves the note. That cannot rule out a lost shared library or a crash, so the client
# must also be one that forgives a failing hook. Copilot, which does not, may be running another client's hooks.
note=$kit/__pycache__
compiled=$note/harness_hook.pyc
if [[ -n $per_call && $python -ef $note/program && -s $note/library && -s $compiled && -r $compiled ]] &&
  [[ -f $note/forgiving-${client:-claude} && -z ${COPILOT_CLI-} && ! $python -nt $compiled && ! $entry -nt $compiled ]]; then
  shopt -s execfail && set +e # so that a program which cannot be started goes on to the warning below
  exec "$python" -I -S -X utf8 "$compiled" ${client:+--client "$client"} "$1"
fi
cold "$entry" ${client:+--client "$client"} "$@"
