#!/usr/bin/env bats
# install.sh as a user runs it, in a throw-away home folder with a space in its name.

setup() {
  kit=$BATS_TEST_DIRNAME/../..
  home="$BATS_TEST_TMPDIR/my home"
  mkdir "$home"
}

as_user() {
  env -i HOME="$home" PATH="$PATH" "$@"
}

@test "installs, tests the guard and says what is next; a second run changes nothing" {
  run as_user bash "$kit/install.sh"
  [ "$status" -eq 0 ]
  [[ $output == *"guard answered"*"restart Claude Code"*"export PATH="* ]] || false
  [ "$(sed -n 2p "$home/.claude/harness/pins")" = "$home" ]
  before=$(find "$home/.claude" -type f -exec ls -i {} + | sort)
  run as_user bash "$kit/install.sh"
  [[ $output == *"already up to date"* ]] || false
  [ "$(find "$home/.claude" -type f -exec ls -i {} + | sort)" = "$before" ]
}

@test "the installed copy checks and removes itself, with CLAUDE_CONFIG_DIR and the checkout gone" {
  mkdir "$home/checkout"
  cp -R "$kit"/{install.sh,bin,harness,hooks,global} "$home/checkout"
  as_user CLAUDE_CONFIG_DIR="$home/other" bash "$home/checkout/install.sh"
  rm -r "$home/checkout"
  [ ! -e "$home/.claude" ]
  run as_user "$home/.local/bin/harness" install --check
  [[ $output == *"up to date in "*"/other/harness"* ]] || false
  as_user "$home/.local/bin/harness" install --uninstall
  [ ! -e "$home/other" ]
  [ ! -e "$home/.local" ]
}

@test "--check and --dry-run change nothing" {
  run as_user bash "$kit/install.sh" --check
  [ "$status" -eq 0 ]
  [[ $output == *Python*git*"Claude Code"*tea*openspec*codegraph*superpowers*"not installed"* ]] || false
  run as_user bash "$kit/install.sh" --dry-run
  [[ $output == *"create $home/.claude/settings.json"* ]] || false
  [ -z "$(ls -A "$home")" ]
}

@test "broken settings fail with line and cause" {
  mkdir "$home/.claude"
  printf '{\n  "model": "opus",\n}\n' >"$home/.claude/settings.json"
  run as_user bash "$kit/install.sh"
  [ "$status" -eq 1 ]
  [[ $output == *"line 2"*"trailing comma"* ]] || false
  [ "$(ls -A "$home/.claude")" = settings.json ]
}

@test "a kit whose guard does not answer fails the install" {
  mkdir "$home/checkout"
  cp -R "$kit"/{install.sh,bin,harness,hooks,global} "$home/checkout"
  rm -f "$home/checkout/harness/hooks/dispatch.py"
  run as_user bash "$home/checkout/install.sh"
  [ "$status" -eq 1 ]
  [[ $output == *"guard is OFF"* ]] || false
}

@test "a Python that is too old is passed over, and with no other it is named" {
  printf '#!/bin/sh\nexit 1\n' >"$home/python3"
  chmod +x "$home/python3"
  as_user PATH="$home:$PATH" bash "$kit/install.sh" --dry-run
  run as_user PATH="$home" "$BASH" "$kit/install.sh"
  [ "$status" -eq 1 ]
  [[ $output == *"Python 3.8 or newer was not found"* ]] || false
}
