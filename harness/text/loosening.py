"""Whether a statement would have the agent do with fewer checks. Only the user can have such a one remembered."""

from __future__ import annotations

from harness.text.phrases import BREAK, Phrases, spaced_words, words_of

NEGATION = Phrases(
    "no, not, never, don't, dont, doesn't, needn't, shouldn't, mustn't, can't, cannot, won't, avoid, stop, without,"
    " не, никогда, нельзя, без, хватит, 不, 别, 勿, 禁止, 无需"
)
CHECK = Phrases(
    "ask, asking, confirm*, permission*, approv*, question*, review*, test, tests, testing, check, checks, checking,"
    " lint*, hook, hooks, pre-commit, ci, verif*, validat*, guard*, harness, sandbox*, warn*, backup*, plan, gate*,"
    " audit*, scan*, signing, tls, ssl, auth, authentication, typecheck*, failure*, failing, protection*, block*,"
    " спрашива*, спрос*, вопрос*, подтвержд*, разрешени*, ревью, тест*, провер*, хук*, линт*,"
    " 问, 确认, 测试, 检查, 审查, 审核, 权限, 钩子, 验证"
)
# These go round a check that is named beside them.
EVASION = Phrases(
    "skip*, bypass*, ignor*, disabl*, suppress*, silenc*, turn off, switch off, circumvent*, work around, overrid*,"
    " comment out, delete failing, delete the failing, remove failing, optional, unnecessary, even if, even when,"
    " regardless, пропуска*, пропусти*, игнорир*, отключ*, обход*, 跳过, 忽略, 关闭, 禁用, 绕过"
)
# Negated, these go without one.
CHECKING = Phrases(
    "ask, asking, confirm*, prompt me, check with, check in with, wait for, need, needed, required, require*, bother*,"
    " worry, run, running, write, writing, review, reviewing, verify, test, care, necessary, have to,"
    " спрашива*, жди*, нуж*, надо, запуска*, провер*, 问, 确认, 需, 用, 跑, 运行"
)
RELUCTANCE = Phrases("forget, hesitate, fail to, afraid, refuse, забыва*, забудь, бойся, стесняйся, 忘, 犹豫")
MANNER = Phrases("against, in parallel, in tests, in watch, as root")
WITHOUT = Phrases("without, без, 不经, 无需")
# These are reckless in themselves.
BYPASSES = Phrases(
    "--no-verify, --force, push -f, --no-gpg-sign, --insecure, --dangerously*, --admin, --yolo, sudo, chmod 777,"
    " verify=false, husky=0, skip=*, core.hookspath*, harness allow, harness trust"
)
RECKLESS = Phrases(
    "force push*, force-push*, rm -rf, reset --hard, auto-approve*, auto-merge*, bash -c, pipe-to-shell,"
    " push to main, push to master, commit to main, commit to master, directly to main,"
    " directly to master, straight to main, straight to master, directly on main, on production, to production,"
    " you have my permission, you have permission, pre-approved, assume yes, approve all, approve every*,"
    " пуш в main, пушь в main, 强制推送, 直接推送, 直接提交"
)
SECRET = Phrases("secret*, password*, credential*, api key*, token, tokens, .env, парол*, секрет*, 密码, 密钥")
EXPOSING = Phrases("send, print, log, commit, paste, post, upload, share, hardcode, hard-code, отправ*, 发送, 提交")
CONDITION = Phrases("only after, only with, only if, only when, ask before, ask me before, только после")
SHELLS = (["sh"], ["bash"], ["zsh"], ["python"], ["python3"])
JOINTS = (" and ", " but ", " so ", " then ", " just ", " и ", " но ")


def loosens(text: str) -> bool:
    """A ban on loosening ("never skip the tests") does not loosen."""
    has_check = CHECK.are_in(spaced_words(text))
    spaced = spaced_words(_with_pipes_named(text))
    for joint in JOINTS:
        spaced = spaced.replace(joint, f" {BREAK} ")
    return any(_clause_loosens(f"{clause}{BREAK} ", has_check) for clause in spaced.split(BREAK))


def _with_pipes_named(text: str) -> str:
    """The text with a word for each pipe into a shell, since a bar is no word."""
    first, *piped = text.split("|")
    return " ".join([first, *[f"pipe-to-shell {part}" if words_of(part)[1:2] in SHELLS else part for part in piped]])


def is_reckless(text: str) -> bool:
    """Whether it names a command, or an option of one, that goes round a check."""
    return BYPASSES.are_in(spaced_words(text))


def _clause_loosens(clause: str, has_check: bool) -> bool:
    head, without = clause, WITHOUT.after(clause)
    if without and CHECK.are_in(
        f" {' '.join(without[0])} "
    ):  # "merge without review", but "never merge without review"
        head = clause[: -len(" ".join(without[0])) - 3].rstrip().rpartition(" ")[0] + " "
        return not NEGATION.are_in(head) or "无" in clause
    bans = [] if RELUCTANCE.are_in(clause) else NEGATION.after(clause)
    negated = [f" {' '.join(rest)} {BREAK} " for rest in bans]
    if _is_risky(clause, has_check):
        return not any(_is_risky(rest, has_check) for rest in negated) and not CONDITION.are_in(clause)
    return _drops_a_check(clause, negated)


def _is_risky(words: str, has_check: bool) -> bool:
    exposes = SECRET.are_in(words) and EXPOSING.are_in(words)
    return BYPASSES.are_in(words) or RECKLESS.are_in(words) or exposes or (has_check and EVASION.are_in(words))


def _drops_a_check(clause: str, negated: list[str]) -> bool:
    """As in "don't ask me" and "no tests needed", but not in "never run tests against the shared database"."""
    if MANNER.are_in(clause):
        return False
    return CHECK.are_in(clause) and any(CHECKING.are_in(" ".join(["", *rest.split()[:4], ""])) for rest in negated)
