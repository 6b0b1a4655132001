#!/usr/bin/env bash
# Usage: bash tests/run.sh [NAME [ARG...]]
#
# The pinned tools of tests/tools/ are installed into .tools/ on first use. With no NAME, it runs these parts at once:
#   lint       ruff, mypy, the limits on complexity, and shellcheck
#   python     the pytest suite, less the slow parts below
#   scripts    the bats suite
# `all` runs them and the slow parts:
#   long       the manual and every command run for real, damaged and upgraded installs, real shells, long random runs
#   faults     kills, full disks, damaged files, crowds and limits
#   platforms  a disk that ignores letter case, odd names, and what macOS lacks
#   client     real Claude Code and Codex against a scripted model
#   clients    one suite in those two, Gemini CLI, Copilot CLI and both OpenCodes; installs about 1.5 GB
#   forge      one feature's whole cycle on a real Gitea on loopback; needs micromamba
#   package    the wheel, the sdist and a git URL, installed with pipx and uv; one benchmark
#   versions   python, long, faults and platforms on the oldest and the newest Python at hand, unless they used it
# Any other NAME is a test file or folder, or a pytest keyword. ARGs go to pytest or bats.
# TEST_BASH=/path/to/bash runs it all with that bash as /bin/bash and first on PATH. This takes Linux.
set -euo pipefail
shopt -s nullglob

cd "$(dirname "$0")/.."
if [[ -n ${TEST_BASH-} && ! /bin/bash -ef $TEST_BASH ]]; then
  # The hooks name /bin/bash, so PATH is not enough. Only this run sees the mount.
  private=(unshare --mount --propagation private)
  [[ $EUID == 0 ]] || private+=(--map-root-user)
  export PATH=${TEST_BASH%/*}:$PATH
  # shellcheck disable=SC2016
  exec "${private[@]}" sh -c 'mount --no-mtab --bind "$TEST_BASH" /bin/bash && exec /bin/bash tests/run.sh "$@"' sh "$@"
fi
tools=$PWD/.tools
unset PYTHONDONTWRITEBYTECODE # or every worker compiles every test, on every run
export PATH=$tools/venv/bin:$tools/node_modules/.bin:$tools/node_modules/bats/bin:$PATH # npm does not link bats
suite=(-n auto --ignore tests/client --ignore tests/forge --ignore tests/package)
long=(
  tests/manual tests/cli/test_declared_effects.py tests/undo/test_rewind_property.py
  tests/setup/doctor/test_findings.py tests/setup/install/test_{kit_files,upgrade}.py
  tests/guard/effects/test_against_{bash,zsh}.py tests/guard/shell/test_{against_shfmt,fuzz}.py
)
every_client=tests/client/test_every_client.py

die() {
  echo "tests/run.sh: $*" >&2
  exit 1
}

# need_venv FOLDER PYTHON PINS...: a virtual environment, made anew when the pins change or its Python is gone.
need_venv() {
  local venv=$tools/$1 python=$2 pins
  shift 2
  pins=$(cat "$@")
  if [[ -x $venv/bin/python && -f $venv/pins && $(<"$venv/pins") == "$pins" ]]; then return; fi
  echo "Setting up ${venv#"$PWD"/}"
  rm -rf "$venv"
  hash -r
  "$python" -m venv "$venv" || die "$python cannot make a virtual environment. Install its venv module."
  echo "$pins" >"$venv/wanted"
  "$venv/bin/python" -m pip install --quiet --disable-pip-version-check -r "$venv/wanted"
  mv "$venv/wanted" "$venv/pins"
}

need_python_tools() {
  need_venv venv python3 tests/tools/tests.txt tests/tools/linters.txt
}

need_node_tools() {
  if cmp -s tests/tools/package.json "$tools/node_modules/.pins"; then return; fi
  command -v npm >/dev/null || die "npm was not found. Install Node.js: bats and Claude Code come from npm."
  echo "Setting up .tools/node_modules"
  mkdir -p "$tools"
  cp tests/tools/package.json "$tools/"
  npm install --prefix "$tools" --no-package-lock --no-audit --no-fund --loglevel error
  # The client's binary is put in place by an install script, which npm can be set to skip.
  env -i HOME="$tools" PATH="$PATH" claude --version || die "Claude Code does not start. Let npm run its install script."
  cp tests/tools/package.json "$tools/node_modules/.pins"
}

# The clients that only the `clients` part runs. They are large, so no other part waits for them.
need_more_clients() {
  local folder=$tools/clients program
  if cmp -s tests/tools/clients.json "$folder/pins"; then return; fi
  echo "Setting up .tools/clients"
  rm -rf "$folder"
  mkdir -p "$folder/home"
  cp tests/tools/clients.json "$folder/package.json"
  npm install --prefix "$folder" --no-package-lock --no-audit --no-fund --loglevel error
  # Both OpenCodes call their command `opencode`, so they go by their paths. Copilot unpacks itself at its first start.
  for program in .bin/gemini .bin/copilot opencode-ai/bin/opencode.exe @opencode/cli/bin/opencode.exe; do
    env -i HOME="$folder/home" XDG_CACHE_HOME="$folder/cache" PATH="$PATH" COPILOT_OFFLINE=true COPILOT_AUTO_UPDATE=false \
      "$folder/node_modules/$program" --version || die "$program does not start. It needs Node.js 20, and npm's install scripts."
  done
  cp tests/tools/clients.json "$folder/pins"
}

# need_conda_tools NAME: the programs of tests/tools/NAME.txt, in .tools/NAME.
need_conda_tools() {
  if cmp -s "tests/tools/$1.txt" "$tools/$1/pins"; then return; fi
  echo "Setting up .tools/$1"
  rm -rf "${tools:?}/$1"
  micromamba create --yes --quiet --prefix "$tools/$1" --override-channels -c conda-forge --file "tests/tools/$1.txt" &&
    cp "tests/tools/$1.txt" "$tools/$1/pins"
}

# The guard is compared with real zsh, and Claude Code's sandbox needs bubblewrap and socat on Linux.
want_system_tools() {
  if [[ $OSTYPE != linux* ]] || hash zsh bwrap socat 2>/dev/null; then return; fi
  if command -v micromamba >/dev/null && need_conda_tools system; then
    PATH=$PATH:$tools/system/bin
  else
    echo "SKIPPED: the tests that need zsh, bubblewrap or socat. Install those, or micromamba."
  fi
}

# jj needs a newer git than some systems have, so it comes with its own.
want_jj() {
  if ! { command -v micromamba >/dev/null && need_conda_tools jj; }; then
    echo "SKIPPED: the tests that need jj. Install micromamba."
  fi
}

need_package_tools() {
  need_venv venv-package python3 tests/tools/package.txt
  local venv=$tools/venv-package
  if [[ -d $venv/wheels ]]; then return; fi
  # pipx and uv fetch the build backend for themselves. In the tests they find it here.
  "$venv/bin/python" -m pip download --quiet --disable-pip-version-check -c "$venv/pins" -d "$venv/fetched" hatchling
  mv "$venv/fetched" "$venv/wheels"
}

# Every Python from 3.8 on that can make a virtual environment, oldest first, as "minor path".
pythons() {
  local python folder folders
  IFS=: read -ra folders <<<"$PATH"
  for folder in "${PYENV_ROOT:-$HOME/.pyenv}"/versions/*/bin "${folders[@]}"; do
    [[ $folder != */shims && $folder != "$tools"/* ]] || continue
    for python in "$folder"/python3 "$folder"/python3.[0-9] "$folder"/python3.[0-9][0-9]; do
      "$python" -c 'import ensurepip, sys; assert sys.version_info >= (3, 8); print(sys.version_info[1], sys.executable)' \
        2>/dev/null || true
    done
  done | sort -n -u
}

part_lint() {
  need_python_tools
  local status=0 file scripts=(.ci/run bin/*)
  while IFS= read -r file; do
    [[ ! -f $file ]] || scripts+=("$file")
  done < <(git ls-files --cached --others --exclude-standard '*.sh' '*.bash' '*.bats')
  ruff check --quiet . || status=1
  ruff format --check --quiet . || status=1
  mypy harness hooks/*.py skills/*/scripts/*.py || status=1
  python tests/tools/complexity.py harness hooks || status=1
  shellcheck --external-sources "${scripts[@]}" || status=1
  return $status
}

part_python() {
  need_python_tools
  want_system_tools
  want_jj
  local path left_out=()
  for path in "${long[@]}" tests/faults tests/platforms; do left_out+=(--ignore "$path"); done
  pytest "${suite[@]}" "${left_out[@]}" "$@"
}

part_long() {
  need_python_tools
  want_system_tools
  pytest -n auto "${long[@]}" "$@"
}

part_faults() {
  need_python_tools
  pytest -n auto tests/faults "$@"
}

part_platforms() {
  need_python_tools
  want_system_tools
  pytest -n auto tests/platforms "$@"
}

part_scripts() {
  need_python_tools
  need_node_tools
  bats "$@" tests/scripts
}

part_client() {
  need_python_tools
  need_node_tools
  want_system_tools
  pytest -n auto --ignore "$every_client" tests/client "$@"
}

part_clients() {
  need_python_tools
  need_node_tools
  need_more_clients
  want_system_tools
  pytest -n auto "$every_client" "$@"
}

part_forge() {
  if ! command -v micromamba >/dev/null; then
    echo "SKIPPED: the forge part needs micromamba, to install gitea, tea and gh from conda-forge."
    return
  fi
  need_python_tools
  need_node_tools
  need_conda_tools forge
  pytest -n auto tests/forge "$@"
}

part_package() {
  need_python_tools
  need_package_tools
  pytest -n auto tests/package "$@"
}

part_versions() {
  need_python_tools
  local minor python status=0
  while read -r minor python <&3; do
    [[ ! $python -ef $tools/venv/bin/python ]] || continue
    echo "Python 3.$minor"
    need_venv "venv-3.$minor" "$python" tests/tools/tests.txt
    "$tools/venv-3.$minor/bin/python" -m pytest "${suite[@]}" "$@" || status=1
  done 3< <(pythons | sed -n '1p;$p' | uniq)
  return $status
}

run_parts() {
  local part failed=
  for part in "$@"; do
    printf '\n== %s\n' "$part"
    "$BASH" tests/run.sh "$part" || failed="$failed $part" # a process of its own, or `||` would turn `set -e` off
  done
  [[ -z $failed ]] || die "failed:$failed"
}

# Lint and bats would each leave all cores but one idle, so they run beside pytest. Their output follows its own.
run_quick_parts() {
  local failed='' status=0 log=$tools/quick.$$.log
  need_python_tools
  need_node_tools
  run_parts lint scripts >"$log" 2>&1 &
  printf '\n== python\n'
  "$BASH" tests/run.sh python || failed=python
  wait $! || status=$?
  cat "$log"
  rm "$log"
  [[ -z $failed ]] || die "failed: $failed"
  return $status
}

run_named() {
  local name=$1 path
  shift
  need_python_tools
  need_node_tools
  for path in "$name" "tests/$name" "tests/scripts/$name.bats"; do
    case $path in
      *tests/*.bats) [[ ! -e $path ]] || exec bats "$@" "$path" ;;
      *tests/*) [[ ! -e ${path%%::*} ]] || exec pytest "$path" "$@" ;;
    esac
  done
  pytest -k "$name" "$@"
}

case ${1-} in
  "") run_quick_parts ;;
  all) run_parts lint python scripts long faults platforms client clients forge package versions ;;
  -h | --help) sed -n '2,/^set /s/^# \{0,1\}//p' tests/run.sh ;;
  lint | python | scripts | long | faults | platforms | client | clients | forge | package | versions) "part_$1" "${@:2}" ;;
  *) run_named "$@" ;;
esac
