"""What an administrator keeps: accounts, trust stores, logs and backups."""

from __future__ import annotations

from harness.guard.effects.programs.table import tool

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.programs.table import Deed, Table

ACCOUNT: Deed = ("accounts", "change users or groups: {}")
PASSWORD: Deed = ("accounts", "change or lock the password {}")
TRUSTS: Deed = ("trust", "change which certificates this machine trusts")
WIPES_LOGS: Deed = ("logs", "erase system logs")
WIPES_HISTORY: Deed = ("logs", "erase shell history")
DROPS_BACKUPS: Deed = ("backup", "delete backups or snapshots {}")
DROPS_KEY: Deed = ("backup", "remove a key to the backups {}")

TABLES: dict[str, Table] = {
    "useradd adduser userdel deluser usermod groupadd addgroup groupdel delgroup groupmod gpasswd": {
        "!-h|-D": ACCOUNT,
        "... * -D": ACCOUNT,
    },
    "passwd chpasswd newusers": {"!-S|--status|-h": PASSWORD},
    "chsh chage": {"!-l|--list|--list-shells|-h": ACCOUNT},
    "visudo vipw vigr": {"!-c|--check|-V|-h": ("accounts", "edit who may log in or act as root")},
    "update-ca-certificates update-ca-trust": {"check": None, "!-h": TRUSTS},
    "trust": {"anchor": TRUSTS},
    "apt-key": {"add|adv|del": ("trust", "change which package signers this machine trusts")},
    "certutil": {"-A|-D|-M": TRUSTS},
    "journalctl": {"--vacuum-time|--vacuum-size|--vacuum-files": WIPES_LOGS},
    "dmesg": {"-c|-C|--clear|--read-clear": WIPES_LOGS},
    "log": {"erase": WIPES_LOGS},
    "auditctl": {"-D|-e=0": ("logs", "turn off the audit log")},
    "history": {"-c|-d": WIPES_HISTORY, "clear|delete": WIPES_HISTORY},
    "tmutil": {
        "delete|deletelocalsnapshots|thinlocalsnapshots|deleteinprogress": DROPS_BACKUPS,
        "disable|disablelocal|removedestination": ("backup", "turn off Time Machine backups"),
    },
    "timeshift": {"--delete|--delete-all": DROPS_BACKUPS, "--restore": ("backup", "roll the system back")},
    "snapper": {
        "delete|remove|rm|cleanup|delete-config": DROPS_BACKUPS,
        "rollback|undochange": ("backup", "roll back {}"),
    },
    "tarsnap": {"-d|--nuke": DROPS_BACKUPS},
}
VALUED = {"auditctl": "-e", "snapper": "-c --config", "certutil": "-d -n -t -i", "journalctl": "-u -o -n -p -t"}
for names, table in TABLES.items():
    tool(__name__, names, {**table, "": None}, VALUED.get(names, ""), "--version")

# Here `-word` is one option.
WORD_TABLES: dict[str, Table] = {
    "dscl": {
        "-create|-delete|-append|-merge|-change|-passwd": ACCOUNT,
        "* create|delete|append|merge|change|passwd": ACCOUNT,
    },
    "sysadminctl": {"-addUser|-deleteUser|-resetPasswordFor|-newPassword|-secureTokenOn|-secureTokenOff": ACCOUNT},
    "dseditgroup": {"-o=edit|-o=create|-o=delete": ACCOUNT},
}
for names, table in WORD_TABLES.items():
    tool(__name__, names, {**table, "": None}, "-o", clusters=False)

# The other subcommands of these write files, as a restore does, and so stay opaque.
BACKUPS: dict[str, Table] = {
    "restic rustic": {
        "forget|prune": DROPS_BACKUPS,
        "rewrite --forget": DROPS_BACKUPS,
        "key remove": DROPS_KEY,
        "snapshots|ls|check|stats|find|diff|list|backup|key": None,
    },
    "kopia": {"snapshot|snap|blob|content|manifest delete|remove|rm|expire|gc": DROPS_BACKUPS, "* list|ls": None},
    "duplicity": {"remove-*|cleanup --force": DROPS_BACKUPS, "remove-*|collection-status|list-current-files": None},
    "duplicacy": {"prune": DROPS_BACKUPS},
    "rdiff-backup": {"--remove-older-than": DROPS_BACKUPS, "remove increments": DROPS_BACKUPS},
    "pgbackrest barman wal-g": {"expire|stanza-delete|delete": DROPS_BACKUPS},
}
BACKUP_VALUED = "-r -p -o -c --repo --password-file --password-command --cache-dir --config --config-file --stanza"
for names, table in BACKUPS.items():
    tool(__name__, names, table, BACKUP_VALUED, "-n --dry-run")
BORG: Table = {"delete|prune|compact|recreate|rdelete|repo-delete": DROPS_BACKUPS, "list|info|check": None}
tool(__name__, "borg borgmatic", BORG, "-r -c --repo --config", "-n --dry-run")

tool(__name__, "mkcert", {"-install|-uninstall": TRUSTS}, clusters=False)
tool(__name__, "caddy", {"trust|untrust": TRUSTS})
tool(__name__, "step", {"certificate install|uninstall": TRUSTS})
tool(
    __name__,
    "keytool",
    {"-import|-importcert|-delete -cacerts|-keystore=*cacerts": TRUSTS, "-list|-printcert": None},
    "-keystore",
    clusters=False,
)
