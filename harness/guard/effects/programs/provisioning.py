"""Infrastructure as code, and the schedulers and vaults that it is deployed to. Plans and previews pass."""

from __future__ import annotations

from harness.guard.effects.options import Options
from harness.guard.effects.programs import program
from harness.guard.effects.programs.table import consult, prints, prints_named, tool
from harness.guard.effects.values import stream

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation
    from harness.guard.effects.programs.table import Deed, Table

APPLY: Deed = ("deploy", "change real infrastructure")
DESTROY: Deed = ("deploy", "destroy real infrastructure")
DEPLOY: Deed = ("deploy", "deploy {} to the cloud")
FORGET: Deed = ("deploy", "remove {} from the record of what is deployed")
REWRITE: Deed = ("deploy", "rewrite the record of what is deployed")

TERRAFORM: Table = {
    "output": prints_named,  # asked for by name, a sensitive output is shown too
    "apply -destroy|--destroy": DESTROY,
    "apply|apply-all": APPLY,
    "destroy|destroy-all": DESTROY,
    "state rm": FORGET,
    "state mv|push|replace-provider": REWRITE,
    "state pull": prints("the state, with the secrets in it"),
    "taint": ("deploy", "mark {} to be destroyed and made again"),
    "force-unlock": ("deploy", "break the lock on the state"),
    "workspace delete": ("deploy", "delete the state of the workspace {}"),
    "backend delete": ("deploy", "delete the stored state"),
}
TERRAFORM_VALUED = (
    "-chdir -var -var-file -target -state -out -replace --working-dir --terragrunt-working-dir --config"
    " --terragrunt-config --log-level --terragrunt-log-level --parallelism --queue-include-dir --queue-exclude-dir"
)
ANSIBLE_VALUED = (
    "-i -m -a -e -l -u -t -f -c -T -M -U --inventory --module-name --args --extra-vars --limit --user --tags --forks"
    " --connection --become-user --private-key --vault-password-file --vault-id --skip-tags --url"
    " -B -P --ssh-common-args --ssh-extra-args --scp-extra-args --sftp-extra-args --become-method --timeout"
)
ANSIBLE_LOOKS = "-h --version --check --syntax-check --list-hosts --list-tasks --list-tags"
ANSIBLE_READERS = ("ping", "setup", "gather_facts", "debug", "stat", "find", "slurp", "fetch", "wait_for")


@program("terraform tofu terragrunt tf")
def terraform(call: Invocation) -> None:
    args = call.args
    if call.name == "terragrunt":  # `run --all -- apply -destroy`
        args = [arg for arg in args if arg not in ("run", "run-all", "stack", "--")]
    options = Options(args, TERRAFORM_VALUED, clusters=False)
    if options.operands[:1] == ["fmt"] and options.value("-write") != "false" and not options.has("-h -help"):
        from harness.guard.effects.programs.formatters import reformat

        call.enter(options.value("-chdir", "."))
        if reformat(call):
            return
    if not consult(call, TERRAFORM, options, "-h -dry-run --dry-run"):
        call.opaque()


def ad_hoc(call: Invocation, options: Options, rest: list[str]) -> None:
    call.opaque()
    module, hosts = options.value("-m --module-name", "command").rpartition(".")[2], "".join(rest[:1])
    if module in ("command", "shell", "raw"):
        call.run_shell(options.value("-a --args"), host=f"the hosts {hosts}")
    elif module not in ANSIBLE_READERS and not module.endswith(("_facts", "_info")):
        call.act("deploy", f"apply the module {module} to the hosts {hosts}")


def vault_read(call: Invocation, options: Options, rest: list[str]) -> None:
    if not "".join(rest[:1]).lstrip("/").startswith(("sys/", "auth/")):  # settings, not secrets
        call.output = stream([call.source("credential", f"the secret {''.join(rest[:1])}")])


PLAYBOOK: Deed = ("deploy", "run a playbook against its hosts")
tool(__name__, "ansible", {"": ad_hoc}, ANSIBLE_VALUED, f"{ANSIBLE_LOOKS} -C")
tool(__name__, "ansible-playbook", {"*": PLAYBOOK}, ANSIBLE_VALUED, f"{ANSIBLE_LOOKS} -C")
tool(__name__, "ansible-pull", {"-U|--url": PLAYBOOK}, f"{ANSIBLE_VALUED} -C", ANSIBLE_LOOKS)

# Programs, their table, and the options that take a value.
TOOLS: dict[str, tuple[Table, str]] = {
    "ansible-vault": (
        {"view": prints("an Ansible vault's secrets"), "decrypt --output=-": prints("an Ansible vault's secrets")},
        "--output --vault-password-file --vault-id",
    ),
    "pulumi": (
        {
            "--preview-only": None,
            "up|update|watch": APPLY,
            "destroy|down|dn": DESTROY,
            "stack rm|remove": ("deploy", "delete the state of the stack {}"),
            "state delete|remove": FORGET,
            "stack import": REWRITE,
            "cancel": ("deploy", "break off a running update"),
            "config|stack|env --show-secrets": prints("the stack's secrets"),
            "env open": prints("the environment's secrets"),
            "config get": prints_named,
        },
        "-C -s -v --cwd --stack --color --verbose --tracing --profiling --memprofilerate",
    ),
    "cdk aws-cdk cdktf": (
        {
            "deploy|watch !--no-execute !-m=prepare-change-set|--method=prepare-change-set": DEPLOY,
            "bootstrap|rollback !--show-template": APPLY,
            "destroy|gc !--action=print": DESTROY,
        },
        "-a -c -o -r -m -p --app --context --profile --output --require-approval --method --action --region --role-arn"
        " --plugin --unstable",
    ),
    "sam": (
        {"deploy|sync !--no-execute-changeset": DEPLOY, "delete": DESTROY, "publish": ("publish", "publish the app")},
        "--profile --region --config-env -t --template",
    ),
    "serverless sls sst": (
        {
            "deploy list": None,
            "deploy|rollback": DEPLOY,
            "remove": DESTROY,
            "secret|secrets list": prints("the app's secrets"),
            "secret|secrets remove": ("hosted", "delete the secret {}"),
        },
        "-s -r -c --stage --region --config --aws-profile --profile",
    ),
    "azd": (
        {
            "up|deploy|provision !--preview": DEPLOY,
            "down": DESTROY,
            "auth token": prints("a cloud credential"),
            "env get-value": prints_named,
        },
        "-e -C --environment --cwd",
    ),
    "eb copilot": (
        {
            "deploy|swap": DEPLOY,
            "svc|env|job deploy": DEPLOY,
            "terminate": DESTROY,
            "app|svc|env|job delete": DESTROY,
            "printenv": prints("the app's hosted variables"),
        },
        "--profile --region -p",
    ),
    "vagrant": ({"destroy": ("container", "delete the virtual machine {} with its disk")}, ""),
    "nomad": (
        {
            "-output": None,
            "run|stop": ("deploy", "change the running job {}"),
            "job|alloc run|stop|restart|revert|scale": ("deploy", "change the running job {}"),
            "node drain": ("deploy", "move every job off the node {}"),
            "namespace|volume delete|deregister": ("deploy", "delete {} from Nomad"),
            "var get": prints("a Nomad variable's secrets"),
            "acl bootstrap": prints("a Nomad token"),
            "var purge": ("hosted", "delete the variable {}"),
        },
        "-address -namespace -region -token -var",
    ),
    "consul": (
        {
            "kv delete -recurse|--recurse": ("database", "delete every Consul key under {}"),
            "acl bootstrap": prints("a Consul token"),
            "acl token create|read": prints("a Consul token"),
            "snapshot restore": ("database", "replace Consul's state with {}"),
            "leave|force-leave": ("deploy", "take a node out of the Consul cluster"),
            "services deregister": ("deploy", "remove a service from Consul"),
            "acl|config|intention ... delete": ("deploy", "delete {} from Consul"),
        },
        "-http-addr -token -datacenter",
    ),
    "vault bao": (
        {
            "-output-curl-string|-output-policy": None,
            "read": vault_read,
            "kv get": vault_read,
            "print|token token|create": prints("a Vault token"),
            "token lookup !-accessor !-field": prints("a Vault token"),
            "token lookup -field=id": prints("a Vault token"),
            "login !-no-print": prints("a Vault token"),
            "operator init !-status": prints("the vault's root token and unseal keys"),
            "unwrap": prints("a wrapped secret"),
            "write */secret-id|*/login|*/login/*|*/issue/*|*/decrypt/*|*/creds/*|auth/token/create*": prints(
                "a credential from Vault"
            ),
            "write sys/leases/revoke*|sys/seal": ("hosted", "revoke leases or seal the vault"),
            "plugin ... deregister": ("hosted", "remove the plugin {} from Vault"),
            "secrets|auth move": ("hosted", "move {}, which revokes its leases"),
            "operator raft remove-peer": ("deploy", "take the node {} out of the vault's cluster"),
            "delete": ("hosted", "delete the secret {}"),
            "kv|policy|namespace delete|destroy": ("hosted", "delete {} from Vault"),
            "kv metadata delete": ("hosted", "delete every version of the secret {}"),
            "secrets|auth|audit disable": ("hosted", "turn off {} and delete what it holds"),
            "token|lease revoke": ("hosted", "revoke {}"),
            "operator|namespace seal|lock": ("deploy", "seal the vault"),
            "operator raft snapshot restore": ("database", "replace the vault's state with {}"),
        },
        "-address -namespace -mount -field -format -versions",
    ),
}
for names, (table, valued) in TOOLS.items():
    tool(__name__, names, table, valued, "-h --dry-run", clusters=False)
