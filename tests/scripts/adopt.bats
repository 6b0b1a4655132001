#!/usr/bin/env bats
# new-project.sh and adopt-project.sh from the installed copy, in a throw-away home folder.

setup_file() {
  export home="$BATS_FILE_TMPDIR/my home"
  export kit=$home/.claude/harness
  mkdir "$home"
  printf '[user]\nname = A\nemail = a@example.com\n' >"$home/.gitconfig"
  as_user bash "$BATS_TEST_DIRNAME/../../install.sh"
}

as_user() {
  env -i HOME="$home" PATH="$PATH" HARNESS_WARM=0 "$@"
}

@test "new makes the skeleton, one commit and the remote, then refuses the folder" {
  run as_user bash "$kit/new-project.sh" "$home/new" git@example.com:a/new.git
  [[ $status == 0 && $output == *"git push origin --delete"* ]] || false
  [ "$(as_user git -C "$home/new" rev-list --count main)" = 1 ]
  [ "$(as_user git -C "$home/new" remote get-url origin)" = git@example.com:a/new.git ]
  [ -z "$(as_user git -C "$home/new" status -s)" ]
  [ -f "$home/new/ARCHITECTURE.md" ]
  run as_user bash "$kit/new-project.sh" "$home/new"
  [[ $status == 1 && $output == *"not an empty folder"* ]] || false
}

@test "a failed new leaves no folder" {
  run as_user GIT_AUTHOR_NAME= bash "$kit/new-project.sh" "$home/deep/er"
  [[ $status == 1 && $output == *identity* && ! -e $home/deep ]] || false
}

@test "adopt wants a repository, and ends the reminder" {
  mkdir "$home/old"
  cd "$home/old"
  run as_user bash "$kit/adopt-project.sh" .
  [[ $status == 1 && $output == *"git init"* ]] || false
  as_user git init -q
  [[ $(as_user bash "$home/.claude/hooks/harness-check.sh" </dev/null) == *"not adopted"* ]] || false
  as_user bash "$kit/adopt-project.sh" .
  [ -z "$(as_user bash "$home/.claude/hooks/harness-check.sh" </dev/null)" ]
}
