"""Whether a change to one of Codex's config files alters which hooks it runs."""

from harness.clients.codex import config_file as config
from harness.formats.toml import TomlError


def changes_trust(before: str, after: str) -> bool:
    """Whether `after` changes which hooks run, or cannot be read. A NUL in it stands for an unknown part."""
    try:
        new = config.parse(after)
    except TomlError:
        return True
    try:
        return "\0" in after or config.about_hooks(new) != config.about_hooks(config.parse(before))
    except TomlError:  # it repairs a file that Codex cannot read
        return not config.hooks_are_on(new)
