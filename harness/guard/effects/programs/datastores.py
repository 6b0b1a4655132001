"""Key-value stores, document stores and message queues."""

from __future__ import annotations

from harness.base.patterns import matches
from harness.guard.effects.database_servers import Server
from harness.guard.effects.model import EVERYTHING
from harness.guard.effects.options import Options
from harness.guard.effects.programs import program
from harness.guard.effects.programs.databases import given_sql
from harness.guard.effects.programs.table import prints, tool
from harness.guard.effects.values import loaded, stream
from harness.guard.effects.whole import whole

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation
    from harness.guard.effects.programs.table import Deed

REDIS_VALUED = (
    "-h -p -s -a -u -n -r -i -d -D -t --user --pass --cacert --cert --key --sni --pattern --count --rdb --eval"
    " -X --name --cacertdir --tls-ciphers --tls-ciphersuites --show-pushes --pipe-timeout --quoted-pattern --cluster"
)
REDIS_SWITCHES = "-c -e -x -2 -3 -4 -6 --tls --raw --csv --quoted-json --quoted-input --askpass"
REDIS_SECRETS = ("requirepass", "masterauth", "primaryauth", "tls-key-file-pass")
REDIS: dict[str, Deed | None] = {
    "flushall": ("database", "delete every key of every Redis database"),
    "flushdb": ("database", "delete every key of the Redis database"),
    "function flush": ("database", "delete every function of the Redis server"),
    "replicaof no": None,
    "slaveof no": None,
    "replicaof": ("database", "replace every key with those of another Redis server"),
    "slaveof": ("database", "replace every key with those of another Redis server"),
    "cluster flushslots": ("database", "take every slot from the Redis cluster node"),
    "cluster reset": ("database", "reset the Redis cluster node"),
    "shutdown": ("service", "stop the Redis server"),
    "debug segfault": ("service", "crash the Redis server"),
}
REDIS_VERBS = {"keys", "del", "unlink", "eval", "config", *[command.split()[0] for command in REDIS]}
# Calls of the Mongo shell, without white space.
MONGO = {
    ".dropDatabase(": "drop the database",
    ".drop(": "drop the collection",
    ".dropAllUsers(": "drop every user of",
    ".dropUser(": "drop a user of",
    **dict.fromkeys([".deleteMany({}", ".deleteMany()", ".remove({})", ".remove()"], "delete every document of"),
    ".updateMany({},": "change every document of",
    ".runCommand({dropDatabase:": "drop the database",
    ".runCommand({drop:": "drop a collection of",
}

CLOSERS = {"(": ")", "[": "]", "{": "}", "`": "`"}
OTHER_DATABASE = ("getDB", "Mongo(", "connect(", ";use", ")use")


@program("redis-cli valkey-cli keydb-cli")
def redis(call: Invocation) -> None:
    call.opaque()
    options = Options(call.args, REDIS_VALUED, ordered=True, clusters=False)
    options = options.up_to_command(lambda word: word.lower() in REDIS_VERBS, REDIS_SWITCHES)
    if options.has("--help --version"):
        return
    server = Server(call, options.value("-u"), options.value("-h"))
    if not server.is_scratch(""):  # unless it has a scratch container to itself
        _redis_session(call, options)


def _redis_session(call: Invocation, options: Options) -> None:
    if options.value("--cluster") == "call":  # the address of a node, and then the command for all of them
        options.operands = Options(options.operands, REDIS_VALUED, clusters=False).operands[1:]
    verb, keys = "".join(options.operands[:1]).lower(), options.operands[1:]
    if (verb, keys) == ("keys", ["*"]) or (options.has("--scan") and options.value("--pattern", "*") == "*"):
        call.output = stream(load=lambda: EVERYTHING)
    elif verb in ("del", "unlink") and any(EVERYTHING in loaded(key) for key in keys):
        _redis_command(call, "flushdb")
    for line in _redis_lines(call, options):
        _redis_command(call, line.lower())


def _redis_lines(call: Invocation, options: Options) -> list[str]:
    if options.has("--eval"):
        return ["eval " + whole(call, call.read(options.value("--eval")))]
    return [" ".join(options.operands)] if options.operands else whole(call, call.read("-")).split("\n")


def _redis_command(call: Invocation, line: str) -> None:
    words = line.replace('"', " ").replace("'", " ").split()
    if words[:1] == ["eval"]:
        words = _called_by_lua(line, words)
    if words[:2] == ["config", "get"] and any(matches(word, name) for word in words[2:] for name in REDIS_SECRETS):
        call.output = stream([call.source("credential", "the Redis server's password")])
    meaning = REDIS.get(" ".join(words[:2]), REDIS.get(" ".join(words[:1])))
    if meaning:
        call.act(*meaning)


def _called_by_lua(script: str, words: list[str]) -> list[str]:
    """The commands of note in a script, as in `redis.call('flushall')`."""
    deletes_every_key = "keys" in script and "*" in words and not {"del", "unlink"}.isdisjoint(words)
    return ["flushdb"] if deletes_every_key else [word for word in words if word in REDIS]


@program("mongosh mongo")
def mongo(call: Invocation) -> None:
    call.opaque()
    options = Options(call.args, "--eval -f --file -u -p --username --password --host --port")
    scripts = [call.read(name) for name in options.operands if name.endswith(".js")]
    texts = [] if options.has("-h --help --version") else given_sql(call, options, "--eval", "-f --file") + scripts
    codes = [_bare_code(whole(call, text)) for text in texts]
    if not _stays_in_scratch(call, options, codes):
        _record_mongo_loss(call, codes)


def _record_mongo_loss(call: Invocation, codes: list[str]) -> None:
    for code in codes:
        for method, deed in MONGO.items():
            before, found, _ = code.partition(method)
            if found:
                name = before[before.rfind("db") :] if "db" in before[-80:] else ""
                call.act("database", f"{deed} {name[3:] if name[2:3] == '.' else name}".strip())
                return


def _mongo_server(call: Invocation, options: Options) -> Server:
    address = next((name for name in options.operands if not name.endswith(".js")), "")
    if "/" in address and "://" not in address:
        address = "mongodb://" + address
    return Server(call, address, options.value("--host"))


def _stays_in_scratch(call: Invocation, options: Options, codes: list[str]) -> bool:
    """Whether the Mongo shell works only in scratch databases."""
    server, code = _mongo_server(call, options), ";" + ";".join(codes)
    if any(way in code for way in OTHER_DATABASE):
        return False
    siblings = [piece.partition(")")[0].strip("'\"") for piece in code.split("getSiblingDB(")[1:]]
    uses_own = not siblings or code.count("db.") + code.count("db[") > len(siblings)
    return all(map(server.is_scratch, siblings)) and (not uses_own or server.is_in_scratch())


def _restores_mongo(call: Invocation, options: Options, rest: list[str]) -> None:
    address = options.value("--uri") or next((word for word in rest if "://" in word), "")
    server = Server(call, address, options.value("-h --host"))
    if not server.is_scratch(options.value("-d --db") or server.database):
        call.act("database", "drop each collection before loading it")


def _bare_code(text: str) -> str:
    """JavaScript without white space and comments, and with no call left inside a string."""
    from harness.guard.effects.languages.inline.js_tokens import Token, tokenize

    kept, pending = [], tokenize(text)[::-1]
    while pending:
        token = pending.pop()
        if token.kind in CLOSERS:
            kept.append(token.kind)
            pending += [Token("", CLOSERS[token.kind]), *token.content[::-1]]
        elif token.kind == "string":
            kept.append("'" + token.content.replace("(", "").replace(")", "") + "'")
        else:
            kept.append(token.content or "//")  # a regular expression has none
    return "".join(kept)


tool(
    __name__,
    "mongorestore mongoimport",
    {"--drop": _restores_mongo},
    "--uri -h --host -d --db",
    harmless="--dryRun",
)
tool(
    __name__,
    "etcdctl",
    {
        "del|rm --prefix|--from-key|--recursive": ("database", "delete every etcd key under {}"),
        "del * *": ("database", "delete a range of etcd keys"),
        "member remove": ("deploy", "remove the etcd member {}"),
        "user|role delete": ("database", "delete the etcd account {}"),
        "auth disable": ("deploy", "turn off etcd's authentication"),
    },
    "--endpoints --cacert --cert --key --user --password -w --write-out",
)
KAFKA = "kafka-topics kafka-consumer-groups kafka-delete-records kafka-acls kafka-streams-application-reset"
tool(
    __name__,
    " ".join([name + ending for name in KAFKA.split() for ending in ("", ".sh")]),
    {
        "--delete|--delete-offsets": ("database", "delete {} from Kafka"),
        "--reset-offsets --execute": ("database", "reset the offsets of {}"),
        "--offset-json-file": ("database", "delete the Kafka records listed in {}"),
        "--application-id": ("database", "reset the streams application {}"),
        "--remove": ("deploy", "remove Kafka access rules"),
    },
    "--bootstrap-server --zookeeper --command-config",  # not --topic or --group, whose values name the target
    "--dry-run",
)
tool(
    __name__,
    "rpk nats",
    {
        "topic|group|stream|str|s|consumer|con delete|del|rm": ("database", "delete {} with its messages"),
        "topic|stream|str|s purge|trim-prefix": ("database", "delete the messages of {}"),
        "kv|object del|rm * *": None,
        "kv|object del|rm": ("database", "delete the bucket {}"),
    },
    "-s -X --server --context --brokers --profile --creds",
)
tool(
    __name__,
    "rabbitmqctl rabbitmqadmin",
    {
        "reset|force_reset": ("database", "erase all of the RabbitMQ node's data"),
        "delete_queue|delete_vhost|delete": ("database", "delete {} with its messages"),
        "purge_queue|purge": ("database", "delete the messages of {}"),
        "queues|vhosts|streams delete|purge": ("database", "delete the messages of {}"),
        "stop|stop_app|shutdown": ("service", "stop RabbitMQ"),
    },
    "-n -p -H -P -u -V --node --vhost --host",
)
tool(
    __name__,
    "influx",
    {
        "delete": ("database", "delete points from InfluxDB"),
        "auth create|list|ls|find": prints("InfluxDB's tokens"),
        "bucket|org delete": ("database", "delete {} with its data"),
    },
    "--host -t --token",
)
