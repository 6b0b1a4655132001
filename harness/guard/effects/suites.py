"""Which programs run tests or seeds. Both fill and empty whatever database they are pointed at."""

from __future__ import annotations

from harness.base import disk
from harness.guard.effects.options import Options
from harness.guard.effects.values import sources_of
from harness.text.runners import ONLY_LISTS, RUNNERS, only_runs_tests
from harness.text.words import words_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation

TESTS, SEEDS = "tests", "seeds"
PURPOSES = {
    **dict.fromkeys("test tests spec e2e nextest pytest unittest rspec phpunit".split(), TESTS),
    **dict.fromkeys("seed seeds seeder seeders reseed loaddata".split(), SEEDS),
}
# Their first operands say what they do: `go test`, `prisma db seed`.
WITH_TASKS = frozenset(
    [name for name, runner in RUNNERS.items() if runner.has_tasks and name != "node"]
    + "artisan console flask sbt nx composer prisma knex sequelize sequelize-cli".split()
)
# The file that they are given says it: `node prisma/seed.js`.
WITH_FILES = frozenset("python node tsx ts-node vite-node coverage ruby php psql mysql mongosh".split())
PICKS_A_PACKAGE = "-C -F -w --filter --workspace --prefix --cwd"
OWN_NAMES = {"db:setup": SEEDS, "ecto.setup": SEEDS, "doctrine:fixtures:load": SEEDS}
LEADS_TO_TASK = frozenset("run db exec task runner clean".split())
# With one of these words it runs no suite: `knex seed:make`, `test-connection.js`.
OTHER_WORK = frozenset("make generate build compile lint typecheck format connection conn connectivity smoke".split())


def judge_suite(call: Invocation) -> None:
    """Record a run of tests or seeds on a production database."""
    purpose = _own_purpose(call) or _purpose_of_task(call)
    if purpose and ONLY_LISTS.isdisjoint(call.args):
        from harness.guard.effects.suite_targets import production_target

        if target := production_target(call, is_seeding=purpose == SEEDS):
            call.act("database", f"run {purpose}, which may empty or overwrite tables, with {target}")


def _own_purpose(call: Invocation) -> str:
    program = call.record.program
    if only_runs_tests(program):
        return TESTS
    if "--test" in call.args[:3] or (program.startswith("mvn") and "verify" in call.args):
        return TESTS
    if "--seed" in call.args and program == "artisan":
        return SEEDS
    names = [program, *_telling_operands(program, call.args)]
    if program in ("psql", "mysql"):
        names += [disk.name(source.subject) for source in sources_of(call.stdin)]
    return next(filter(None, map(_purpose_in, names)), "")


def _telling_operands(program: str, args: list[str]) -> list[str]:
    """The operands that may name what the program runs."""
    has_tasks = program in WITH_TASKS
    if not has_tasks and (program.rstrip("0123456789.") not in WITH_FILES or "-c" in args):
        return []
    operands = _operands(args)
    if has_tasks:
        tasks = [word for word in operands if word not in LEADS_TO_TASK]
        return tasks[:1] + [task for task in tasks[1:] if task.startswith("db:")]  # Rake takes several
    return _file_or_module(operands, args)


def _operands(args: list[str]) -> list[str]:
    """The names of the operands that are neither a setting nor a URL."""
    return [
        disk.name(word) for word in Options(args, PICKS_A_PACKAGE).operands if "=" not in word and "://" not in word
    ]


def _file_or_module(operands: list[str], args: list[str]) -> list[str]:
    if "-m" in args[:3]:
        return [word for word in operands if word not in ("coverage", "run")][:1]
    return [name for name in operands if "." in name][:1] or [name for name in operands[1:2] if ":" in name]


def _purpose_of_task(call: Invocation) -> str:
    """The purpose of the task or script that started the program, as with `npm run seed`."""
    while call.parent:
        call = call.parent
        if purpose := _own_purpose(call):
            return purpose
    return ""


def _purpose_in(name: str) -> str:
    words = words_of(name)
    if name in OWN_NAMES:
        return OWN_NAMES[name]
    found = [PURPOSES[word] for word in words if word in PURPOSES]
    return found[-1] if found and OTHER_WORK.isdisjoint(words) else ""
