"""The command lines of cloud providers. Each has thousands of commands, so they are told apart by their verbs."""

from __future__ import annotations

from harness.guard.effects.options import Options
from harness.guard.effects.programs import program
from harness.guard.effects.programs.buckets import AZURE_FILTERS, COPY, FILTERS, MOVE, SYNC, remove, show, upload_source
from harness.guard.effects.programs.network import host_of, is_local, names_a_host
from harness.guard.effects.programs.table import consult, naming, opaque, tool, uploads
from harness.guard.effects.remote_writes import copy_to_address
from harness.guard.effects.values import stream

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation
    from harness.guard.effects.programs.table import Deed, Meaning, Table

DEPLOY: Deed = ("deploy", "deploy {} to the cloud")
INTERRUPT: Deed = ("deploy", "interrupt the running resource {}")
CHANGE: Deed = ("deploy", "change the live resource {}")
REPLACE_KEY: Deed = ("deploy", "replace a key that running apps may use")
BACKUPS = ("snapshot", "backup", "recovery-point", "restore-point")
LOCATING = "--project --region --zone --location --quiet -g --resource-group -n --name --subscription -o --output"
LOCALSTACK = ("localstack", "localhost.localstack.cloud")

# How a query ends that picks out what a secret is called, or when it expires.
LABELS = ("name", "keyname", "id", "arn", "expireson", "expiration", "enabled", "version", "versionid")


def reveals(what: str) -> Meaning:
    """The meaning of a command whose output holds a credential, unless its options leave that out."""

    def meaning(call: Invocation, options: Options, rest: list[str]) -> None:
        query = options.value("--query").lower()
        only_labels = "," not in query and query.rstrip("]}").rpartition(".")[2] in LABELS
        if not only_labels and options.value("-o --output") not in ("none", "off"):
            call.output = stream([call.source("credential", what)])

    return meaning


TOKEN = reveals("a cloud credential")
SECRET = reveals("a stored secret")
SETTINGS = reveals("the app's hosted variables")


def delete(call: Invocation, options: Options, rest: list[str]) -> None:
    """The value of an option that is not listed as taking one is among `rest`, and so names the target."""
    is_backup = any(word in call.by for word in BACKUPS)
    target = " ".join(rest[:3] or options.values("-n --name") or [value for _, value in options.given if value][:1])
    call.act("backup" if is_backup else "deploy", f"delete the {'backup' if is_backup else 'cloud resource'} {target}")


def reconfigure(call: Invocation, options: Options, rest: list[str]) -> None:
    """Record a change to a resource's settings, unless it is only to its labels."""
    settings = [name for name, _ in options.given if name not in LOCATING.split()]
    if not settings or not all(name.endswith(("labels", "tags", "description")) for name in settings):
        call.act("deploy", naming(CHANGE[1], rest[:1] or options.values("-n --name")))


def copy_to_machine(call: Invocation, options: Options, rest: list[str]) -> None:
    COPY(call, options, rest)
    if rest[1:] and names_a_host(rest[-1]):
        copy_to_address(call, rest[-1])


def sql(inline: str) -> Meaning:
    def meaning(call: Invocation, options: Options, rest: list[str]) -> None:
        from harness.guard.effects.programs.databases import run_sql

        run_sql(call, options.values(inline))

    return meaning


def remote_shell(inline: str) -> Meaning:
    def meaning(call: Invocation, options: Options, rest: list[str]) -> None:
        call.opaque()
        after_dashes = [] if options.dashes is None else options.operands[options.dashes :]
        text = options.value(inline) or " ".join(Options(after_dashes, "-L -R -D -o -i -p", ordered=True).operands)
        call.run_shell(text, host="".join(rest[:1]) or "a cloud machine")

    return meaning


AWS: Table = {
    "... help": None,
    "s3 cp": COPY,
    "s3 mv": MOVE,
    "s3 sync": SYNC,
    "s3 rm|rb": remove,
    "s3api put-object": uploads("--body"),
    "configure get *secret*|*token*": TOKEN,
    "configure export-credentials": TOKEN,
    "sts assume-role*|get-session-token|get-federation-token": TOKEN,
    "iam create-access-key|create-service-specific-credential|reset-service-specific-credential": TOKEN,
    "ec2|lightsail create-key-pair": TOKEN,
    "ec2 get-password-data --priv-launch-key": TOKEN,
    "lightsail create-bucket-access-key|get-instance-access-details|get-*-master-user-password": TOKEN,
    "redshift get-cluster-credentials*": TOKEN,
    "apigateway get-api-key* --include-value|--include-values": TOKEN,
    "kms decrypt|generate-data-key|generate-data-key-pair": SECRET,
    "lambda get-function*|list-functions --query=*environment*": SETTINGS,
    "* get-login-password|get-authorization-token|get-token|get-role-credentials|generate-db-auth-token": TOKEN,
    "secretsmanager get-secret-value|batch-get-secret-value": SECRET,
    "ssm get-parameter* --with-decryption": SECRET,
    "athena|rds-data|redshift-data|dynamodb start-query-execution|execute-statement": sql(
        "--query-string --sql --statement"
    ),
    "ecs execute-command": remote_shell("--command"),
    "* delete-item|delete-message*|delete-tag*|remove-tag*|delete-change-set": None,  # one record, or a label
    "* delete*|batch-delete*|admin-delete*|force-delete*|terminate*|deregister*|purge*|remove*|release-*": delete,
    "* schedule-key-deletion|disable-key|close-account|leave-organization": delete,
    "ec2 cancel-spot-fleet-requests --terminate-instances": delete,
    "ec2|rds|lightsail|redshift|elasticache|apprunner stop-*|reboot-*|failover-*|pause-*": INTERRUPT,
    "ecs|elasticbeanstalk stop-task|restart-app-server": INTERRUPT,
    "* backtrack-db-cluster|rollback-stack|rebuild-environment|swap-environment-cnames|start-instance-refresh": CHANGE,
    "s3api put-bucket-lifecycle*": CHANGE,  # its rules expire objects
    "amplify start-job": DEPLOY,
    "cloudtrail stop-logging": ("logs", "stop the account's audit log"),
    "cloudformation deploy|create-stack*|update-stack*|execute-change-set !--no-execute-changeset": DEPLOY,
    "* update-function-code|update-service|create-deployment|start-deployment|update-environment": DEPLOY,
    "* change-resource-record-sets|modify-db-instance|modify-db-cluster|put-bucket-policy|put-bucket-acl": CHANGE,
    "iam|ec2 detach-*|revoke-*|attach-*-policy|authorize-security-group-*": CHANGE,
    "configure|sso": opaque,
    "* update-kubeconfig|update-item|update-thing-shadow|update-findings|*-tagging": opaque,  # local, a record, a label
    "* update-*|modify-*|disable-*|disassociate-*|replace-*|rotate-*|set-*|suspend-*": CHANGE,
    "* put-bucket-*|put-*-policy|put-public-access-block|put-function-concurrency": CHANGE,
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
    "... remove-labels|remove-tag|remove-tags": opaque,
    "... delete|delete-*|bulk-delete*|batch-delete|destroy|terminate|purge|expunge|deprovision|rm|del": delete,
    "... stop|restart|reset|reboot|deallocate|suspend|shutdown|poweroff|power-off|power-cycle": INTERRUPT,
    "... force-reboot|hibernate|drain|stop-instances|suspend-instances|recreate-instances": INTERRUPT,
    "... rebuild|reimage|restore|restore-backup|resize|failover|switchover|rollback|revert|redeploy": CHANGE,
    "... update|patch|set|add-iam-policy-binding|set-policy": reconfigure,
    "... remove|remove-*|undeploy*": ("deploy", "take {} away from a live resource"),
}
tool(
    __name__,
    "gcloud",
    {
        "... print-access-token|print-identity-token|print-refresh-token|generate-login-token": TOKEN,
        "... get-key-string|get-auth-string|fetch-read-token|fetch-read-write-token|config-helper": TOKEN,
        "... reset-windows-password|reset-admin-password|reset-secret": TOKEN,
        "... storage hmac create": TOKEN,
        "... service-accounts keys create /dev/stdout|-": TOKEN,
        "... kms decrypt|raw-decrypt|asymmetric-decrypt --plaintext-file=-": SECRET,
        "... secrets versions access !--out-file": SECRET,
        "... storage cp": COPY,
        "... storage mv": MOVE,
        "... storage rsync": SYNC,
        "... storage rm": remove,
        "... storage cat": show,
        "... compute ssh": remote_shell("--command"),
        "... compute scp": copy_to_machine,
        "... execute-sql": sql("--sql"),
        "config|components|topic|emulators": opaque,
        "alpha|beta config|components|emulators": opaque,
        "... record-sets transaction remove": opaque,  # it only edits a local file
        "... record-sets import --delete-all-existing": delete,
        "... deploy releases create|promote": DEPLOY,
        "... deploy rollouts approve": DEPLOY,
        "... run services update --image": DEPLOY,
        "... rolling-action start-update": DEPLOY,
        "... app versions migrate": DEPLOY,
        "... billing projects unlink": INTERRUPT,
        **VERBS,
        "deploy": opaque,  # the name of a product, not the verb
        "... deploy": DEPLOY,
        "... update-traffic|set-traffic|replace|replace-all|upgrade|promote-replica|set-iam-policy|disable": CHANGE,
    },
    f"{FILTERS} --project --account --configuration --region --zone --location --format --filter --verbosity"
    " --impersonate-service-account --command --sql --cache-control --content-type --billing-project"
    " --flags-file --flatten --access-token-file --trace-token --plaintext-file",
    "-h --dry-run --validate-only",
)
tool(
    __name__,
    "az",
    {
        "account get-access-token": TOKEN,
        "ad sp create-for-rbac": TOKEN,
        "ad sp|app credential reset": TOKEN,
        "... keys|key|admin-key|credential renew|regenerate": REPLACE_KEY,
        "... regenerate-*|renew-key|reset-api-key": REPLACE_KEY,
        "acr|appconfig|hdinsight credential|credentials show|list": TOKEN,
        "acr token credential generate": TOKEN,
        "acr login -t|--expose-token": TOKEN,
        "aks get-credentials -f=-|--file=-": TOKEN,
        "keyvault|containerapp ... secret show": SECRET,
        "containerapp ... secret list --show-values": SECRET,
        "staticwebapp secrets list": TOKEN,
        "... appsettings|connection-string list": SETTINGS,
        "... keys|admin-key|query-key list": TOKEN,
        "eventgrid|signalr ... key list": TOKEN,
        "... shared-key show": TOKEN,
        "sql|mysql|mariadb|postgres|synapse ... show-connection-string": None,  # a template, with no password
        "... list-keys|list-read-only-keys|list-auth-key|get-shared-keys|list-credentials|show-secret": TOKEN,
        "... show-connection-string|list-connection-strings|generate-sas": TOKEN,
        "... list-publishing-credentials|list-publishing-profiles": TOKEN,
        "storage remove": delete,
        "storage message clear": delete,
        "storage blob sync !--delete-destination=false": (
            "deploy",
            "delete whatever the container has and its source lacks",
        ),
        "redis flush": ("database", "delete every key of the Redis cache"),
        "acr run --cmd=*purge* !--cmd=*--dry-run*": delete,
        "backup protection disable": ("backup", "stop the backups of an item"),
        "vm|vmss run-command invoke": remote_shell("--scripts"),
        "containerapp update -i|--image": DEPLOY,
        "webapp|functionapp config container set": DEPLOY,
        "webapp|functionapp deployment source sync": DEPLOY,
        "aks ... upgrade|scale": CHANGE,
        "storage blob|file upload|upload-batch|sync": upload_source,
        "storage blob|fs directory|file upload": upload_source,
        "storage copy": upload_source,
        "rest --method=delete|-m=delete": delete,
        "deployment ... create -w": None,  # what-if
        "deployment|stack ... create": DEPLOY,
        "config|extension|bicep|cache|find": opaque,
        "... appsettings|secret set": opaque,  # as on other platforms, only removing a variable asks
        "account|cloud|tag|boards|repos ... set|update": opaque,  # a choice of this machine, a label or a ticket
        **VERBS,
        "... deploy|up|config-zip|swap": DEPLOY,
    },
    "-g -o -f -s -m --resource-group --subscription --output --query --file --source --method -n --name --cmd"
    f" --scripts --delete-destination {AZURE_FILTERS}",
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
        "databases|db connection|conn": TOKEN,
        "registry docker-config": TOKEN,
        "token issue": TOKEN,
        "secrets secret-bundle get*": SECRET,
        "... object put": uploads("--file"),
        "... object sync --delete": delete,
        "apps create-deployment|update": DEPLOY,
        **VERBS,
        "... *-delete": delete,
    },
    "-t -o --access-token --context --output --format --profile --region --file",
    "-h --dry-run",
)
