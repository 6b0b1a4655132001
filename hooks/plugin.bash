# The launcher's first part under the plugin: harness.sh --plugin <data folder> <hook name>. It points `kit` at the
# plugin's mirror. Builtins only, except at session start and while there is no mirror.
# shellcheck shell=bash disable=SC2034,SC2154
root=${kit%/hooks/..} data=${2-} python=''
shift 2
kit=$data/kit hook=$1

# Where install.sh has registered this hook too, that one handles the event.
config=${data%/plugins/data/*}
if [[ -f $config/harness/pins && -s $config/hooks/harness.sh && -r $config/settings.json ]]; then
  IFS= read -r -d '' settings <"$config/settings.json" || true
  for ending in " --client claude $1" " $1"; do
    case $settings in *"/hooks/harness.sh$ending\""* | *"/hooks/harness.sh'$ending\""*) finish 0 ;; esac
  done
fi

if [[ $hook != session-start && -n $data && -f $kit/pins && -f $kit/hooks/harness_hook.py ]]; then
  if IFS= read -r python <"$kit/pins" && [[ -x $python ]]; then return 0; fi
fi

# A repository's settings can set PATH for hooks, so Python and git are taken from the usual folders alone.
refresh() {
  # The plugin's folder has no compiled code, so the copier is loaded only when there may be something to copy.
  local folder IFS=: script='import sys
sys.path.insert(0, sys.argv[1])
from harness.setup.plugin import freshness
if not freshness.is_fresh(sys.argv[2]):
    from harness.setup.plugin import mirror
    mirror.refresh(sys.argv[2])'
  export PATH=/opt/homebrew/bin:/usr/local/bin:/usr/bin:/bin:/opt/local/bin:/home/linuxbrew/.linuxbrew/bin
  PATH+=:$HOME/.nix-profile/bin:$HOME/.local/bin:$HOME/.pyenv/shims:$HOME/miniconda3/bin:$HOME/miniforge3/bin
  for folder in $PATH; do
    [[ -x $folder/python3 ]] || continue
    # Exit 3 is from a Python that works, but could not write the mirror.
    trouble=$(env -i HOME="$HOME" PATH="$PATH" "$folder/python3" -I -S -B -X utf8 -c "$script" "$root" "$data" \
      2>/dev/null </dev/null) && return 0
    [[ $? != 3 ]] || { python=$folder/python3 && return 1; }
  done
  python='' trouble='{"systemMessage":"harness: the guard is OFF: the plugin is damaged, or found no Python 3.8 in a usual folder."}'
  return 1
}

given_path=$PATH
if refresh; then
  PATH=$given_path
elif [[ $hook == pre-tool && -n $python ]]; then # the guard runs from the plugin's own folder, and writes nothing there
  kit=$root no_cache=yes
else
  [[ -n $python || -z ${COPILOT_CLI-} ]] || off "the plugin is damaged, or found no Python 3.8 in a usual folder"
  case $hook in pre-tool | session-start) printf '%s\n' "$trouble" ;; esac
  finish 0
fi
