"""Which files and variables hold secrets."""

from __future__ import annotations

from harness.base import disk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.workspace import Workspace

# Below any home folder, here or on a server.
CREDENTIALS = (
    "/.aws/credentials /.aws/sso/cache /.aws/cli/cache /.config/gcloud/credentials.db /.config/gcloud/access_tokens.db"
    " /.config/gcloud/application_default_credentials.json /.config/gcloud/legacy_credentials /.azure/accessTokens.json"
    " /.azure/msal_token_cache.json /.kube/config /.docker/config.json /.config/containers/auth.json /.pypirc /.netrc"
    " /.git-credentials /.config/git/credentials /.config/gh/hosts.yml /.config/glab-cli/config.yml /.config/hub"
    " /.config/tea/config.yml /.cargo/credentials /.cargo/credentials.toml /.gem/credentials /.terraformrc /.pgpass"
    " /.terraform.d/credentials.tfrc.json /.vault-token /.my.cnf /.gnupg /.password-store /.claude/.credentials.json"
    " /.codex/auth.json /.config/rclone/rclone.conf /.config/doctl/config.yaml /.fly/config.yml /.s3cfg /.boto"
    " /.cache/huggingface/token /.composer/auth.json /.config/sops/age /.config/op /.mmx/config.json /Library/Keychains"
    " /.config/pypoetry/auth.toml /etc/shadow /etc/gshadow /etc/master.passwd /etc/ssl/private"
    " /.config/.wrangler/config /.wrangler/config /.local/share/com.vercel.cli/auth.json /.config/netlify/config.json"
    " /.config/configstore/firebase-tools.json /.config/helm/registry/config.json /.config/helm/repositories.yaml"
    " /.config/composer/auth.json /.config/pnpm/rc /.config/ngrok/ngrok.yml /.config/stripe/config.toml"
    " /.local/share/gem/credentials /.local/share/keyrings /.local/share/python_keyring /Library/Cookies"
    " /.appstoreconnect/private_keys /.fastlane/spaceship"
    # What a cluster or a server keeps for its administrator.
    " /etc/kubernetes/admin.conf /etc/kubernetes/super-admin.conf /etc/kubernetes/kubelet.conf /.talos/config"
    " /etc/kubernetes/controller-manager.conf /etc/kubernetes/scheduler.conf /etc/rancher/k3s/k3s.yaml"
    " /etc/rancher/rke2/rke2.yaml /etc/rancher/node/password /var/lib/rancher/k3s/server/token /run/secrets"
    " /var/lib/rancher/k3s/server/node-token /var/lib/rancher/rke2/server/token /var/lib/k0s/pki/admin.conf"
    " /var/lib/rancher/rke2/server/node-token /var/snap/microk8s/current/credentials /etc/wireguard"
    " /etc/mysql/debian.cnf /etc/gitlab/gitlab-secrets.json /etc/gitlab/initial_root_password /etc/krb5.keytab"
    " /etc/ssh/ssh_host_rsa_key /etc/ssh/ssh_host_ecdsa_key /etc/ssh/ssh_host_ed25519_key"
    # The logins of other coding agents.
    " /.gemini/oauth_creds.json /.gemini/gemini-credentials.json /.gemini/mcp-oauth-tokens.json /.qwen/oauth_creds.json"
    " /.qwen/mcp-oauth-tokens.json /.config/github-copilot/apps.json /.config/github-copilot/hosts.json"
    " /.copilot/config.json /.local/share/opencode/auth.json /.local/share/opencode/mcp-auth.json /.cursor/auth.json"
    " /.config/cursor/auth.json /.local/share/amp/secrets.json /.aider/oauth-keys.env /.continue/auth.json"
    " /.config/goose/secrets.yaml /.factory/auth.json /.factory/auth.encrypted /.factory/auth.v2.file"
    " /.factory/auth.v2.key /.cline/data/secrets.json /.cline/data/settings/providers.json /.pi/agent/auth.json"
    " /.local/share/kilo/auth.json /.codex/.credentials.json"
).split()
# What Linux keeps in the folders on the right, a Mac may keep in the one on the left.
MAC_TWINS = {
    "/Library/Application Support/": ("/.config/", "/.local/share/"),
    "/Library/Preferences/": ("/.config/",),
    "/Library/Caches/": ("/.cache/",),
}
# Browsers, and apps that are built on one, keep cookies and logins under these names, in profiles below these folders.
BROWSER_STORES = (
    *("Cookies", "Login Data", "Login Data For Account", "Web Data", "Cookies.binarycookies", "state.vscdb"),
    *("cookies.sqlite", "logins.json", "key3.db", "key4.db"),
)
BROWSER_HOMES = ("/Library/", "/.config/", "/.mozilla/", "/.thunderbird/", "/snap/", "/.var/app/")
HARMLESS_WORDS = frozenset("example examples sample template tmpl tpl dist defaults default schema enc age gpg".split())
CODE_ENDINGS = (".pub", ".md", ".ts", ".js", ".mjs", ".py", ".go", ".rs", ".sh", ".txt.example", ".crt", ".j2")
DIRENV_FILE = ".envrc"  # usually committed, so its name alone makes it no secret
KEY_ENDINGS = (".pem", ".key", ".p8")
KEY_STORES = (".p12", ".pfx", ".jks", ".keystore", ".ppk", ".kdbx", ".kubeconfig")
# Secret unless the repository has committed them.
SUSPECT_NAMES = frozenset(
    "credentials.json secrets.json secrets.yml secrets.yaml secrets.toml .secrets .dev.vars terraform.tfstate"
    " service-account.json serviceaccount.json service_account.json serviceaccountkey.json client_secret.json"
    " master.key .htpasswd kubeconfig kubeconfig.yaml kubeconfig.yml .env.test .env.development .env.ci".split()
)
SECRET_WORDS = frozenset("TOKEN SECRET SECRETS PASSWORD PASSWD PASS PASSPHRASE KEY APIKEY CREDENTIALS PAT DSN".split())
KEYS_OF_DATA = frozenset("CACHE SORT PRIMARY FOREIGN PARTITION IDEMPOTENCY OBJECT ISSUE PROJECT ROUTING".split())
NOT_SECRET_WORDS = frozenset("PATH FILE DIR URL NAME ID PUBLIC COUNT LENGTH LIMIT SOCK TYPE TTL".split())
PLAIN_SETTINGS = frozenset("PORT HOST HOSTNAME ENV ENVIRONMENT DEBUG LEVEL MODE REGION ENABLED TZ LOCALE".split())


def is_secret(workspace: Workspace, path: str) -> bool:
    """Whether a file holds secrets: by its name and place, through any symlink, or in doubt by its content."""
    is_named = any(_by_name(workspace, spelling) for spelling in workspace.spellings(path))
    return is_named or is_configured_secret(workspace, path)


def is_secret_version(workspace: Workspace, path: str, content: bytes) -> bool:
    """Whether a file's content in an unpushed commit is secret. That it is committed may be the very mistake."""
    name = disk.name(path).lower()
    if is_secret(workspace, path):
        return True
    if _is_harmless(name):
        return False
    if name == ".npmrc":
        return _holds_npm_token(disk.decode(content))
    is_key = name.endswith(KEY_ENDINGS) and b"PRIVATE KEY" in content
    return is_key or name in SUSPECT_NAMES or name.endswith(KEY_STORES)


def is_configured_secret(workspace: Workspace, path: str) -> bool:
    repository = workspace.repository(path) if path.startswith("/") else None
    configured = workspace.config(repository.root if repository else "").strings("guard.secret_paths")
    if not configured:
        return False
    from harness.workspace.regenerable import fits

    name = disk.relative(path, repository.root) if repository else path.lstrip("/")
    spelled = disk.folded if workspace.ignores_case(path) else str
    return any(fits(*map(spelled, (pattern, path, name, workspace.home))) for pattern in configured)


def may_be_secret(name: str) -> bool:
    """Whether a file's name, in lower case, could make it a secret wherever it is. `is_secret` decides."""
    is_key = name.endswith(KEY_ENDINGS) or name.endswith(KEY_STORES) or name.startswith("id_")
    return is_key or ".env" in name or name in SUSPECT_NAMES or name in (".npmrc", ".netrc", ".pypirc", ".pgpass")


def is_credential_store(path: str) -> bool:
    """Whether it is a well-known place for credentials, or its folder. Reaching for one matters even if it is empty."""
    folder, _, name = path.rpartition("/")
    if "/.harness" in path:
        return _leads_to_saved_secrets(path)
    if "/.ssh/" in path + "/":
        return not _is_public_ssh_file(folder, name)
    if name in (".aws", ".kube", "id_rsa", "id_ed25519", "id_ecdsa") or (name == "environ" and path[:6] == "/proc/"):
        return True
    if name in BROWSER_STORES and any(home in folder + "/" for home in BROWSER_HOMES):
        return disk.kind(path) != disk.FOLDER or folder.endswith("/Library")
    return _is_listed(path + "/") and not _is_public_in_a_store(folder, name)


def _is_public_in_a_store(folder: str, name: str) -> bool:
    """Whether it is a setting, a public key or a certificate, in a folder that also holds secrets."""
    if folder.endswith("/.gnupg"):
        return name.endswith(".conf") or name.startswith(("pubring.", "trustdb.", "sshcontrol", "S."))
    return name.endswith((".pub", ".crt")) or name.lower() in (".gpg-id", "readme.md", "namespace", "publickey")


def _leads_to_saved_secrets(path: str) -> bool:
    """Whether it is one of undo's copies of secret files, or a folder on the way to them."""
    steps = path.partition("/.harness")[2].split("/")[1:]
    return all(step == wanted or not wanted for step, wanted in zip(steps, ("projects", "", "undo", "secrets")))


def _is_public_ssh_file(folder: str, name: str) -> bool:
    is_list = name.lower().startswith(("config", "known_hosts", "authorized_keys", "allowed_signers", "readme"))
    return is_list or name.endswith((".pub", ".conf", ".config")) or folder.endswith("config.d")


def _is_listed(path: str) -> bool:
    if not ("/." in path or "/Library/" in path[:-1] or "/etc/" in path[:-1] or path.startswith(("/var/", "/run/"))):
        return False  # a quick no for most paths
    twins = [path.replace(mac, linux) for mac, places in MAC_TWINS.items() if mac in path for linux in places]
    return any(store in spelling and store + "/" in spelling for spelling in (path, *twins) for store in CREDENTIALS)


def _by_name(workspace: Workspace, path: str) -> bool:
    name = disk.name(path).lower()
    if is_credential_store(path):
        return True
    if _is_harmless(name):
        return False
    if name == ".npmrc":
        return disk.parent(path) == workspace.home or _holds_npm_token(disk.read_text(path))
    if name in SUSPECT_NAMES or name.endswith(KEY_STORES) or _is_private_key(path, name):
        return not _is_tracked(workspace, path)
    return _is_named_for_secrets(path, name)


def _is_harmless(name: str) -> bool:
    words = name.replace("-", ".").replace("_", ".").split(".")
    return name.endswith(CODE_ENDINGS) or not HARMLESS_WORDS.isdisjoint(words)


def _holds_npm_token(text: str) -> bool:
    return any("_auth" in line and "${" not in line for line in text.split())


def _is_private_key(path: str, name: str) -> bool:
    if not name.endswith(KEY_ENDINGS):
        return False
    is_key = b"PRIVATE KEY" in disk.read_bytes(path, 1 << 16) if disk.kind(path) else "key" in name
    return is_key or (name.endswith(".key") and "pub" not in name)


def _is_named_for_secrets(path: str, name: str) -> bool:
    if name.endswith(KEY_ENDINGS):  # its content has decided
        return False
    if is_env_file(name) and name != DIRENV_FILE:
        return disk.kind(path, follow=True) != disk.FOLDER  # a virtual environment
    return name.startswith(("id_rsa", "id_ed25519", "id_ecdsa", "id_dsa"))


def is_env_file(path: str) -> bool:
    """Whether it is named like a file of `NAME=value` lines, in any case. A script such as `.env.sh` is not."""
    name = disk.name(path).lower()
    if name.startswith((".env.", ".env-", ".env_", ".env\0", ".env*")):
        return not name.endswith(CODE_ENDINGS)
    return name.endswith(".env") or name == DIRENV_FILE


def _is_tracked(workspace: Workspace, path: str) -> bool:
    repository = workspace.repository(path) if path.startswith("/") and "\0" not in path else None
    return repository is not None and bool(repository.names("ls-tree", "-z", "HEAD", "--", workspace.stored(path)))


def is_secret_name(text: str) -> bool:
    """Whether a variable's name, or a search for some, is that of a secret: API_KEY, but not KEY_FILE."""
    return any(map(_names_a_secret, _names_in(text)))


def _names_in(text: str) -> list[str]:
    return "".join([letter if letter.isalnum() or letter == "_" else " " for letter in text]).upper().split()


def _names_a_secret(name: str) -> bool:
    words = name.split("_")
    if words[-1] == "KEY" and not KEYS_OF_DATA.isdisjoint(words[-2:]):
        words.pop()
    is_secret = not SECRET_WORDS.isdisjoint(words) and words[-1] not in NOT_SECRET_WORDS and "PUBLIC" not in words
    return is_secret or name in ("DATABASE_URL", "PGPASSWORD")


def names_plain_settings(text: str) -> bool:
    """Whether a variable's name, or a search for some, can only be that of a setting such as DB_PORT."""
    names = _names_in(text)
    return bool(names) and all(name.rpartition("_")[2] in PLAIN_SETTINGS for name in names) and not is_secret_name(text)
