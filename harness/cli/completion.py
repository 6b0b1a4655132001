"""`harness completion`: a script that holds every command's words, so that a Tab starts no Python."""

from __future__ import annotations

import argparse
import os
import shlex

from harness import KIT
from harness.base import disk, quickjson
from harness.base.store import Store

CACHE = "completion.json"

# Bash 3.2 and zsh both run this. It sets the caller's `offer`; with none, the shell offers file names.
LOOKUP = """\
_harness_lookup() {
  case $1 in
@CASES@
    *) return 1 ;;
  esac
}

# The arguments are the words after `harness`. The last is the one being typed.
_harness_offer() {
  local at=harness previous=
  while [ $# -gt 1 ]; do
    case $1 in
      --) offer= && return ;;
      =) ;; # bash splits --option=value
      -*) previous=$1 ;;
      *) previous= && if _harness_lookup "$at $1"; then at="$at $1"; fi ;;
    esac
    shift
  done
  if [ -n "$previous" ] && _harness_lookup "$at $previous"; then return; fi
  case $1 in
    -*) _harness_lookup "$at -" ;;
    *) _harness_lookup "$at" ;;
  esac
}
"""
BASH = """
_harness() {
  local offer= word typed=${COMP_WORDS[COMP_CWORD]}
  local IFS=' '
  _harness_offer "${COMP_WORDS[@]:1:COMP_CWORD}"
  COMPREPLY=()
  for word in $offer; do
    if [[ $word == "${typed#=}"* ]]; then COMPREPLY+=("$word"); fi
  done
}
complete -o default -F _harness harness
"""
ZSH = """
_harness() {
  local offer=
  _harness_offer "${(@)words[2,CURRENT]}"
  compadd -- ${=offer} || _files
}
if [[ ${funcstack[1]-} == _harness ]]; then _harness; else compdef _harness harness; fi
"""
FISH = """\
function __harness_lookup
    switch $argv[1]
@CASES@
        case '*'
            return 1
    end
    return 0
end

function __harness_offer
    set -l at harness
    set -l previous
    for word in (commandline -opc)[2..-1]
        set previous
        if test "$word" = --
            return 1
        else if string match -q -- '-*' $word
            set previous $word
        else if __harness_lookup "$at $word" >/dev/null
            set at "$at $word"
        end
    end
    if test -n "$previous"; and __harness_lookup "$at $previous"
        return
    else if string match -q -- '-*' (commandline -ct)
        __harness_lookup "$at -"
    else
        __harness_lookup $at
    end
end

complete -c harness -e
complete -c harness -f -n '__harness_offer | string length -q' -a '(__harness_offer)'
"""

EFFECTS = ()


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shell", type=str.lower, choices=("bash", "zsh", "fish"), help="the shell that will load it")


def run(args: argparse.Namespace) -> int:
    offers = _cached_offers()
    if args.shell == "fish":
        case = "        case {}\n            printf '%s\\n' {}"
        cases = [case.format(shlex.quote(key), shlex.join(words or [""])) for key, words in offers.items()]
        script = FISH
    else:
        cases = [f"    {shlex.quote(key)}) offer={shlex.quote(' '.join(words))} ;;" for key, words in offers.items()]
        script = LOOKUP + BASH if args.shell == "bash" else f"#compdef harness\n{LOOKUP}{ZSH}"
    print(script.replace("@CASES@", "\n".join(cases)), end="")
    return 0


def _cached_offers() -> dict[str, list[str]]:
    """This runs at each start of a shell, and working the offers out imports every command."""
    store, stamp = Store(os.path.expanduser("~")), f"{KIT} {_last_change(KIT + '/harness')}"
    cached = store.record("cache/" + CACHE, offers=(dict, (list, str)))
    if cached.get("stamp") != stamp or not cached.get("offers"):
        cached = {"stamp": stamp, "offers": _offers()}
        store.cache(CACHE, quickjson.dumps(cached).encode())
    return dict(cached["offers"])


def _last_change(folder: str) -> int:
    """Of any source: a command takes its choices from all over the package."""
    sources = [disk.status(f"{folder}/{name}") for name in disk.entries(folder) if name.endswith(".py")]
    inner = [_last_change(each) for each in disk.subfolders(folder) if not each.endswith("/__pycache__")]
    return max([each.st_ctime_ns for each in sources if each] + inner, default=0)


def _offers() -> dict[str, list[str]]:
    """The words that can follow a command, a command and a dash, and a command's option that takes a value."""
    from harness.cli.tree import commands

    offers = {}
    for name, _, arguments, subcommands in commands():
        offers[name] = list(subcommands)
        offers[f"{name} -"] = [flag for each in arguments for flag in each.option_strings]
        for each in arguments:
            choices = [str(choice) for choice in each.choices or ()]
            if not each.option_strings:
                offers[name] += choices
            elif each.nargs != 0:
                offers.update({f"{name} {flag}": choices for flag in each.option_strings})
    return offers
