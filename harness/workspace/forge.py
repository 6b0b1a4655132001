"""All that asks `gh` (GitHub) or `tea` (Gitea), with their answers in one vocabulary. Not for the per-call path."""

from __future__ import annotations

import json
import os
import re
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from harness import UserError
from harness.base import processes
from harness.text.redact import redact
from harness.workspace.git import find_program
from harness.workspace.repository import Repository

TIMEOUT_SECONDS = 20
MAX_ROWS = 300
TEA_PAGE = 30
GITHUB_HOSTS = ("github.com", "ssh.github.com", "www.github.com")
GH_REMOTE_ORDER = ("upstream", "github", "origin")  # as gh prefers them
RUN_STATES = {
    "success": "passed",
    "failure": "failed",
    "timed_out": "failed",
    "startup_failure": "failed",
    "cancelled": "cancelled",
    "stale": "cancelled",
    "skipped": "skipped",
    "neutral": "skipped",
}


class ForgeError(UserError):
    """The program is missing, logged out or too slow, or its answer is not what was asked for."""


class Run(NamedTuple):
    name: str
    state: str  # pending, passed, failed, cancelled or skipped
    url: str


class Item(NamedTuple):
    """An issue, or a pull request with its branch."""

    number: int
    title: str
    state: str  # open, closed or merged
    url: str
    branch: str
    body: str = ""  # only where it was asked for


class Forge:
    """One remote's home. Its questions raise ForgeError."""

    def __init__(self, repository: Repository, program: str, host: str, slug: str, login: str = "") -> None:
        self.repository = repository
        self.program = program
        self.host = host
        self.slug = slug  # owner/name
        self.login = login  # tea's name for the account
        self.forks: list[str] = []  # the owner/name of each fork of `slug` that this clone has as a remote

    def is_installed(self) -> bool:
        return bool(_which(self.repository, self.program))

    def is_logged_in(self) -> bool:
        if self.program == "tea":
            return bool(self.login)
        try:
            _run(self.repository, "gh", "auth", "status", "--hostname", self.host)
        except ForgeError:
            return False
        return True

    def runs(self, commit: str) -> list[Run]:
        """The CI runs of this commit, given by its full id. With a fork, those there and those upstream."""
        if self.program == "gh":
            fields = "name,status,conclusion,headSha,url"
            question = ("run", "list", "--commit", commit, "--limit", "100", "--json", fields)
            rows = _rows(self._ask(*question))
            for fork in self.forks:
                with suppress(ForgeError):  # a fork that is gone hides no failure upstream
                    rows += _rows(self._ask(*question, slug=fork))
            sha, name, url = "headSha", "name", "url"
        else:  # `tea actions runs list` does not name the commit
            path = f"/repos/{self.slug}/actions/runs?head_sha={commit}"
            answer = _json(self.repository, "tea", "api", "--login", self.login, path)
            if not isinstance(answer, dict) or "workflow_runs" not in answer:  # tea exits 0 on HTTP 404
                raise ForgeError(f"{self.host} lists no CI runs for {self.slug}. Is Gitea Actions turned on?")
            rows = _rows(answer["workflow_runs"] or [])
            sha, name, url = "head_sha", "path", "html_url"
        return [
            Run(_text(row, name).partition("@refs/")[0], _run_state(row), _text(row, url))
            for row in rows
            if row.get(sha) == commit
        ]

    def pull_requests(self, branch: str = "", bodies: bool = False) -> list[Item]:
        """The pull requests in any state; with `branch`, only those from it.

        With a fork, only those from our own remotes count: strangers use the same branch names.
        """
        body = ",body" if bodies else ""
        if self.program == "gh":
            items = self._gh_pull_requests(branch, body)
        else:
            items = self._tea_items("pulls", ",head" + body)
        return [item for item in items if not branch or item.branch == branch]

    def issues(self) -> list[Item]:
        if self.program == "gh":
            return [_item(row, "number", "headRefName") for row in self._gh_rows("issue", "")]
        return self._tea_items("issues", "")

    def _gh_pull_requests(self, branch: str, more: str) -> list[Item]:
        filters = [f"--head={branch}"] if branch else []
        rows = self._gh_rows("pr", ",headRefName,headRepositoryOwner" + more, *filters)
        if self.forks:
            owners = {slug.partition("/")[0].lower() for slug in (self.slug, *self.forks)}
            rows = [row for row in rows if _text(row.get("headRepositoryOwner") or {}, "login").lower() in owners]
        return [_item(row, "number", "headRefName") for row in rows]

    def _gh_rows(self, kind: str, more: str, *filters: str) -> list[dict[str, Any]]:
        options = ["--state", "all", "--limit", str(MAX_ROWS), "--json", "number,title,state,url" + more]
        return _rows(self._ask(kind, "list", *options, *filters))

    def _tea_items(self, kind: str, more: str) -> list[Item]:
        options = ["--state", "all", "-o", "json", "-f", "index,title,state,url" + more, "--limit", str(TEA_PAGE)]
        rows: list[dict[str, Any]] = []
        for page in range(1, MAX_ROWS // TEA_PAGE + 1):
            rows += _rows(self._ask(kind, "list", *options, "--page", str(page)))
            if len(rows) < page * TEA_PAGE:
                break
        return [_item(row, "index", "head") for row in rows]

    def _ask(self, *args: str, slug: str = "") -> object:
        if self.program == "gh":
            return _json(self.repository, "gh", *args, "--repo", f"{self.host}/{slug or self.slug}")
        return _json(self.repository, "tea", *args, "--login", self.login, "--repo", self.slug)


class Address(NamedTuple):
    hosts: tuple[str, ...]  # the one that is really meant, then any SSH alias for it; none for a local path
    slug: str


def forge_of(repository: Repository, remote: str = "") -> Forge | None:
    """The forge of a remote (a name or URL; by default origin, or the first), if it is github.com or has a login.

    For a fork on GitHub, that is the repository in which `gh` opens its pull requests.
    """
    remotes = repository.remotes()
    remote = remote or repository.usual_remote()
    forge = _forge_at(repository, _address(repository, remote))
    if forge and forge.program == "gh" and remote in remotes:
        _follow_upstream(forge)
    return forge


def _forge_at(repository: Repository, address: Address) -> Forge | None:
    hosts, slug = address
    if not hosts:
        return None
    if hosts[0] == "github.com":
        return Forge(repository, "gh", "github.com", slug)
    try:
        logins = _rows(_json(repository, "tea", "logins", "list", "-o", "json"))
    except ForgeError:
        logins = []
    for login in logins:
        for host in hosts:
            if host in (_host(_text(login, "url")), _host("//" + _text(login, "ssh_host"))):
                return Forge(repository, "tea", host, slug, _text(login, "name"))
    enterprises = (Forge(repository, "gh", host, slug) for host in hosts)
    return next((forge for forge in enterprises if forge.is_logged_in()), None)


def _follow_upstream(forge: Forge) -> None:
    """Point `forge` at gh's base repository: that of `gh repo set-default`, or else of the remote that gh prefers."""
    repository = forge.repository
    names = repository.remotes()
    ordered = dict.fromkeys([*(name for name in GH_REMOTE_ORDER if name in names), *names])
    addresses = {name: _address(repository, name) for name in ordered}
    slugs = {name: address.slug for name, address in addresses.items() if forge.host in address.hosts}
    base = next(iter(slugs.values()), forge.slug)
    for name, slug in slugs.items():
        if chosen := repository.setting(f"remote.{name}.gh-resolved"):
            base = slug if chosen == "base" else "/".join(chosen.split("/")[-2:])
            break
    own = dict.fromkeys([forge.slug, slugs.get("origin", base)])
    forge.slug, forge.forks = base, [slug for slug in own if slug.lower() != base.lower()]


def _address(repository: Repository, remote: str) -> Address:
    url = repository.line("remote", "get-url", "--", remote) if remote in repository.remotes() else remote
    if "://" not in url:
        url = re.sub(r"^([^/:]+):/?", r"ssh://\1/", url)
    slug, host = re.search(r"//[^/]+/(?:.*/)?(\w[\w.-]*/[\w.-]+?)(?:\.git)?/?$", url), _host(url)
    if not slug or not host:
        return Address((), "")
    real = _behind_alias(repository, url) if host not in GITHUB_HOSTS and "ssh" in urlsplit(url).scheme else host
    return Address(("github.com",) if real in GITHUB_HOSTS else tuple(dict.fromkeys([real or host, host])), slug[1])


def _behind_alias(repository: Repository, url: str) -> str:
    """The host that the user's SSH config gives for the URL's; empty if ssh does not say. `-G` connects to nothing."""
    alias = urlsplit(url).netloc.rpartition("@")[2].partition(":")[0]  # in its own letter case, which ssh minds
    try:
        found = re.search(r"^hostname (\S+)", _run(repository, "ssh", "-G", "--", alias), re.M)
    except ForgeError:
        return ""
    return found[1].lower() if found else ""


def _host(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""


def _run_state(row: dict[str, Any]) -> str:
    return RUN_STATES.get((_text(row, "conclusion") or _text(row, "status")).lower(), "pending")


def _item(row: dict[str, Any], number: str, head: str) -> Item:
    if not _text(row, number).isdecimal():
        raise ForgeError("The forge listed an issue or pull request without a number.")
    branch = _text(row, head).rpartition(":")[2]  # tea writes a fork's as owner:branch
    state = _text(row, "state").lower()
    return Item(int(row[number]), _text(row, "title"), state, _text(row, "url"), branch, _text(row, "body"))


def _text(row: dict[str, Any], key: str) -> str:
    return str(row.get(key) or "")


def _rows(answer: object) -> list[dict[str, Any]]:
    if not isinstance(answer, list) or not all(isinstance(row, dict) for row in answer):
        raise ForgeError("The forge's answer is not a list of records.")
    return answer


def _json(repository: Repository, program: str, *args: str) -> object:
    output = _run(repository, program, *args)
    try:
        return json.loads(output)
    except ValueError:
        raise ForgeError(f"`{program} {args[0]}` did not answer in JSON: {redact(output.strip())[:200]}") from None


def _which(repository: Repository, program: str) -> str:
    return find_program(program, repository.workspace.env.get("PATH", os.defpath))


def _run(repository: Repository, program: str, *args: str) -> str:
    path = _which(repository, program)
    if not path:
        raise ForgeError(f"{program} is not installed.")
    unwanted = ("GIT_", "GH_FORCE_TTY", "CLICOLOR_FORCE")  # another repository, or colours in the JSON
    env = {key: value for key, value in repository.workspace.env.items() if not key.startswith(unwanted)}
    env.update(GH_PROMPT_DISABLED="1", GH_NO_UPDATE_NOTIFIER="1", NO_COLOR="1")
    try:
        done = processes.run([path, *args], repository.root, env, seconds=TIMEOUT_SECONDS)
    except processes.ProgramTimeoutError:
        raise ForgeError(f"`{program} {args[0]}` gave no answer in {TIMEOUT_SECONDS} s.") from None
    except (processes.ProgramError, OSError) as error:
        raise ForgeError(f"{program} could not be started: {error}") from None
    if done.code:  # tea complains on stdout
        raise ForgeError(f"`{program} {args[0]}` failed: {redact((done.errors or done.output).strip())[:200]}")
    return done.output
