"""Codex configs, each with whether Codex runs hooks under it. tests/client/test_codex.py asks the real one."""

SWITCHES = {
    "[features]\nhooks = false": False,
    "features.hooks = false": False,
    "features = {apps = false, hooks = false}": False,
    "features = {\n  hooks = false, # for now\n}": False,
    "[ 'features' ]\r\n\"hooks\" = false\r\n": False,
    'features . "h\\u006fo\\x6bs" = false': False,
    "\ufefffeatures.codex_hooks = false": False,
    "features = {hooks = false, codex_hooks = true}": False,
    'bell = "\\e"\nat = 07:32\n[features]\nhooks = false': False,
    "features = {hooks = true, codex_hooks = false}": True,
    "[features]\n# hooks = false\napps = false": True,
    '"features.hooks" = false': True,
    'developer_instructions = """\n[features]\nhooks = false\n"""': True,
    '[mcp_servers.webhooks]\ncommand = "true"': True,
    "[profiles.unused.features]\nhooks = false": True,
}
