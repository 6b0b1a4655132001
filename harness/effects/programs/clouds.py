"""The command lines of cloud providers. Each has thousands of commands, so they are told apart by their verbs."""

from __future__ import annotations

from harness.effects.options import Options
from harness.effects.programs import program
from harness.effects.programs.buckets import COPY, FILTERS, MOVE, SYNC, remove, show
from harness.effects.programs.network import host_of, is_local
from harness.effects.programs.table import consult, opaque, prints, tool

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.effects.invocation import Invocation
    from harness.effects.programs.table import Meaning, Table

DEPLOY = ("deploy", "deploy {} to the cloud")
INTERRUPT = ("deploy", "interrupt the running resource {}")
CHANGE = ("deploy", "change the live resource {}")
TOKEN = prints("a cloud credential")
SECRET = prints("a stored secret")
BACKUPS = ("snapshot", "backup", "recovery-point", "restore-point")
LOCALSTACK = ("localstack", "localhost.localstack.cloud")


def delete(call: Invocation, options: Options, rest: list[str]) -> None:
    """The value of an option that is not listed as taking one is among `rest`, and so names the target."""
    is_backup = any(word in call.by for word in BACKUPS)
    target = " ".join(rest[:3] or [value for _, value in options.given if value][:1])
    call.act("backup" if is_backup else "deploy", f"delete the {'backup' if is_backup else 'cloud resource'} {target}")


def sql(inline: str) -> Meaning:
    def meaning(call: Invocation, options: Options, rest: list[str]) -> None:
        from harness.effects.programs.databases import run_sql

        run_sql(call, options.values(inline))

    return meaning


def remote_shell(inline: str) -> Meaning:
    def meaning(call: Invocation, options: Options, rest: list[str]) -> None:
        call.opaque()
        after_dashes = [] if options.dashes is None else options.operands[options.dashes :]
        text = options.value(inline) or " ".join(Options(after_dashes, "-L -R -D -o -i -p", ordered=True).operands)
        call.run_shell(text, host="".join(rest[:1]) or "a cloud machine")

    return meaning


def upload(names: str) -> Meaning:
    def meaning(call: Invocation, options: Options, rest: list[str]) -> None:
        call.opaque()
        for name in options.values(names):
            call.send(call.read(name))

    return meaning


AWS: Table = {
    "... help": None,
    "s3 cp": COPY,
    "s3 mv": MOVE,
    "s3 sync": SYNC,
    "s3 rm|rb": remove,
    "s3api put-object": upload("--body"),
    "configure get *secret*|*token*": TOKEN,
    "configure export-credentials": TOKEN,
    "sts assume-role*|get-session-token|get-federation-token": TOKEN,
    "iam create-access-key": TOKEN,
    "* get-login-password|get-authorization-token|get-token|get-role-credentials|generate-db-auth-token": TOKEN,
    "secretsmanager get-secret-value|batch-get-secret-value": SECRET,
    "ssm get-parameter* --with-decryption": SECRET,
    "athena|rds-data|redshift-data|dynamodb start-query-execution|execute-statement": sql(
        "--query-string --sql --statement"
    ),
    "ecs execute-command": remote_shell("--command"),
    "* delete-item|delete-message*|delete-tag*|remove-tag*|delete-change-set": None,  # one record, or a label
    "* delete*|batch-delete*|admin-delete*|force-delete*|terminate*|deregister*|purge*|remove*|release-address": delete,
    "* schedule-key-deletion|disable-key|close-account|leave-organization": delete,
    "ec2|rds|lightsail|redshift|elasticache stop-*|reboot-*|failover-*": INTERRUPT,
    "cloudtrail stop-logging": ("logs", "stop the account's audit log"),
    "cloudformation deploy|create-stack*|update-stack*|execute-change-set !--no-execute-changeset": DEPLOY,
    "* update-function-code|update-service|create-deployment|start-deployment|update-environment": DEPLOY,
    "* change-resource-record-sets|modify-db-instance|modify-db-cluster|put-bucket-policy|put-bucket-acl": CHANGE,
    "iam|ec2 detach-*|revoke-*": CHANGE,
}
AWS_VALUED = (
    f"{FILTERS} --profile --region --output --query --endpoint-url --color --ca-bundle --cli-read-timeout"
    " --cli-connect-timeout --cli-binary-format --acl --storage-class --content-type --cache-control --sse --metadata"
    " --sse-kms-key-id --content-encoding --content-disposition --metadata-directive --expires --source-region"
    " --expected-size --body --query-string --sql --statement --command --page-size --request-payer --grants"
    " --sse-c --sse-c-key --sse-c-copy-source --sse-c-copy-source-key --website-redirect --content-language"
    " --checksum-mode --checksum-algorithm --case-conflict"
)


@program("aws")
def aws(call: Invocation) -> None:
    options = Options(call.args, AWS_VALUED)
    endpoint = options.value("--endpoint-url") or call.variable("AWS_ENDPOINT_URL")
    is_emulator = bool(endpoint) and (is_local(endpoint) or host_of(endpoint) in LOCALSTACK)
    if is_emulator and options.operands[:2] not in (["s3", "cp"], ["s3", "mv"], ["s3", "sync"]):
        call.opaque()
    elif not consult(call, AWS, options, "--dryrun --dry-run --generate-cli-skeleton"):
        call.opaque()


# For programs that put the verb after any number of nouns. Once it is found, a later `delete` is only a name.
VERBS: Table = {
    "... list|ls|show|describe|get|create|read|add|wait": opaque,
    "... delete|delete-*|bulk-delete*|destroy|terminate|purge|rm|del": delete,
    "... stop|restart|reset|reboot|deallocate|suspend|shutdown|poweroff|power-off|power-cycle": INTERRUPT,
    "... rebuild|reimage|restore|resize|failover": CHANGE,
}
tool(
    __name__,
    "gcloud",
    {
        "... auth ... print-access-token|print-identity-token|print-refresh-token": TOKEN,
        "... secrets versions access !--out-file": SECRET,
        "... storage cp": COPY,
        "... storage mv": MOVE,
        "... storage rsync": SYNC,
        "... storage rm": remove,
        "... storage cat": show,
        "... compute ssh": remote_shell("--command"),
        "... compute scp": COPY,
        "... execute-sql": sql("--sql"),
        "config|components|topic|emulators": opaque,
        **VERBS,
        "deploy": opaque,  # the name of a product, not the verb
        "... deploy": DEPLOY,
        "... update-traffic|set-traffic|replace|upgrade|set-iam-policy|remove-iam-policy-binding|disable": CHANGE,
    },
    f"{FILTERS} --project --account --configuration --region --zone --location --format --filter --verbosity"
    " --impersonate-service-account --command --sql --cache-control --content-type --billing-project"
    " --flags-file --flatten --access-token-file --trace-token",
    "-h --dry-run --validate-only",
)
tool(
    __name__,
    "az",
    {
        "account get-access-token": TOKEN,
        "ad sp create-for-rbac": TOKEN,
        "ad sp|app credential reset": TOKEN,
        "acr credential show": TOKEN,
        "keyvault secret show": SECRET,
        "... keys list": TOKEN,
        "... list-keys|show-connection-string|list-publishing-credentials|list-publishing-profiles": TOKEN,
        "storage blob|file upload|upload-batch": upload("-f --file -s --source"),
        "rest --method=delete|-m=delete": delete,
        "deployment ... create -w": None,  # what-if
        "deployment|stack ... create": DEPLOY,
        "config|extension|bicep|cache|find": opaque,
        **VERBS,
        "... deploy|up|config-zip|swap": DEPLOY,
    },
    "-g -o -f -s -m --resource-group --subscription --output --query --file --source --method",
    "-h --dry-run --dryrun --what-if",
    clusters=False,
)
tool(
    __name__,
    "doctl hcloud linode-cli linode oci scw vultr-cli civo openstack",
    {
        "auth token": TOKEN,
        "auth|context|config": opaque,
        "... kubeconfig show": TOKEN,
        "... object put": upload("--file"),
        "apps create-deployment|update": DEPLOY,
        **VERBS,
        "... *-delete": delete,
    },
    "-t -o --access-token --context --output --format --profile --region --file",
    "-h --dry-run",
)
