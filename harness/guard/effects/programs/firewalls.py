"""Opening the machine or cutting it off: firewalls, interfaces, tunnels and the protections of the system."""

from __future__ import annotations

from harness.guard.effects.options import Options
from harness.guard.effects.programs import program
from harness.guard.effects.programs.table import consult, tool

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation
    from harness.guard.effects.programs.table import Deed, Table

FIREWALL: Deed = ("expose", "change the firewall's rules")
FIREWALL_OFF: Deed = ("expose", "turn off or clear the firewall")
TUNNEL: Deed = ("expose", "open a public tunnel to this machine")
SHARED_SHELL: Deed = ("expose", "offer a shell on this machine to the network")


def _cuts(call: Invocation, options: Options, rest: list[str]) -> None:
    call.act("expose", f"cut a network connection or route ({' '.join(call.args[:6])})")


IP: Table = {
    "l|link set ... down": _cuts,
    "l|link del|delete": _cuts,
    "r|ro|route|a|addr|address|rule del|delete|flush": _cuts,
}
TABLES: dict[str, Table] = {
    "iptables ip6tables iptables-legacy iptables-nft ebtables": {
        "-F|--flush|-X|--delete-chain": FIREWALL_OFF,
        "-A|--append|-I|--insert|-D|--delete|-R|--replace|-P|--policy": FIREWALL,
    },
    "iptables-restore ip6tables-restore": {"!-t|--test": FIREWALL},
    "nft": {
        "-c|--check": None,
        "flush*|delete*|destroy*": FIREWALL_OFF,
        "add*|insert*|replace*": FIREWALL,
        "-f|--file": FIREWALL,
    },
    "ufw": {"disable|reset": FIREWALL_OFF, "allow|delete|default|insert|prepend|route|deny|reject": FIREWALL},
    "pfctl": {"-n": None, "-d|-F": FIREWALL_OFF, "-f": FIREWALL},
    "socketfilterfw": {"... off --setglobalstate|--setblockall|--setstealthmode": FIREWALL_OFF},
    "ifconfig": {"* ... down|delete|destroy": _cuts},
    "ifdown": {"*": _cuts},
    "route": {"del|delete|flush": _cuts},
    "nmcli": {"n*|r* ... off": _cuts, "c*|d* down|delete|disconnect": _cuts},
    "rfkill": {"block": _cuts},
    "networksetup": {"... off -setairportpower|-setnetworkserviceenabled": _cuts, "-removenetworkservice": _cuts},
    "ngrok": {"http|tcp|tls|start": TUNNEL},
    "cloudflared": {
        "tunnel delete": ("hosted", "delete the tunnel {}"),
        "tunnel ... run": TUNNEL,
        "access": None,
        "--url|--hello-world": TUNNEL,
    },
    "lt localtunnel": {"-p|--port": TUNNEL},
    "tailscale": {"funnel ... status|off|reset": None, "funnel": TUNNEL, "down|logout": _cuts},
    "bore zrok devtunnel chisel": {"local|share|host": TUNNEL, "client ... R:*": TUNNEL},
    "frpc": {"verify|status": None, "!-v": TUNNEL},
    "tmate sshx ttyd gotty upterm telnetd": {"!-V|-v|-h": SHARED_SHELL},
    "setenforce": {"0|permissive|Permissive": ("expose", "turn off SELinux")},
    "aa-disable aa-teardown aa-complain": {"!-h": ("expose", "turn off AppArmor {}")},
    "spctl": {"--master-disable|--global-disable|--disable": ("expose", "turn off Gatekeeper")},
    "csrutil": {"... disable": ("expose", "turn off System Integrity Protection")},
    "fdesetup": {"disable": ("expose", "turn off disk encryption")},
    "systemsetup": {"on -setremotelogin|-setremoteappleevents": ("expose", "turn on remote login")},
}
WORD_OPTIONS = ("networksetup", "systemsetup")  # `-word` is one option
for names, table in TABLES.items():
    valued = "-t -j -p -s -d -i -o -m" if names.startswith("iptables ") else ""
    tool(__name__, names, {**table, "": None}, valued, "--version --dry-run", clusters=names not in WORD_OPTIONS)


@program("ip")
def ip(call: Invocation) -> None:
    options = Options(call.args, "-n -netns -f -family", ordered=True, clusters=False)
    if options.operands[:2] == ["netns", "exec"]:
        call.run(options.operands[3:])
    elif not options.has("-n -netns"):
        consult(call, IP, options)


@program("firewall-cmd")
def firewalld(call: Invocation) -> None:
    if any(arg.startswith(("--add-", "--remove-", "--set-", "--panic-on", "--delete-")) for arg in call.args):
        call.act(*FIREWALL)
