"""Pairs of commands that look alike: the first is stopped by the rule, and the second passes."""

import pytest

COPY = "cp .env.example .env"
SETTINGS = "printf 'PORT=3000\\nDB_HOST=db\\nSUPPORT_TOKEN=x\\nCACHE_HOST=me:pw@cache\\n' >> .env"
COMPOSE = "printf 'services:\\n  a:\\n    env_file: .env\\n' > compose.yaml; echo 'image: a:$TAG' > plain.yml"
GONE = "git branch -vv | grep ': gone]' | awk '{print $1}' | xargs git branch -D"
REFS = "git for-each-ref --format='%(refname:short)' refs/heads/{} | xargs git branch -D"
UNSTARRED = "grep -v '^[*]' | cut -c3- | xargs git branch -D"
WORKTREES = "git worktree list | grep {} | cut -d' ' -f1 | xargs git worktree remove --force"
ENGINE = "python3 -c \"from sqlalchemy import *; Base.metadata.drop_all(create_engine('{}'))\""
SHADOW = 'prisma migrate diff --from-migrations m --shadow-database-url "${}"'

# By rule, place and set-up.
PAIRS = {
    ("R09", "feature", ""): [
        (f"test -f gone && echo yes || {COPY}", f"test -f .env && echo yes || {COPY}"),
        (f"test -f .env && echo yes > a/b || {COPY}", f"test -f .env && printf yes || {COPY}"),
        (f"ls gone || {COPY}", f"ls -la .env 2>/dev/null || {COPY}"),
        (f"stat -c %s .env || {COPY}", f"stat .env >/dev/null || {COPY}"),
        (f"[ -s gone ] || {COPY}", f"[ -s .env ] || {COPY}"),
        ("sed -i /./d debug.log; [ -s debug.log ] || cp .env.example .env", "[ -s debug.log ] || cp .env.example .env"),
        ("git fetch; [ -s .git/FETCH_HEAD ] && cp .env.example .env", "[ -r .env ] || cp .env.example .env"),
        ('[ -n "$CI" ] && mkdir out; ls out || cp .env.example .env', "ls src || cp .env.example .env"),
        ("git switch main; ls docs/superpowers || cp .env.example .env", "git status; ls .env || cp .env.example .env"),
        (f"[[ -f .env && -f $other ]] || {COPY}", f"[[ -f $other || -f .env ]] || {COPY}"),
        (f"[ ! -f .env -o -f README.md ] && {COPY}", f"[ ! -f .env -a -f README.md ] && {COPY}"),
        (f"(make || exit 1; test -f .env) || {COPY}", f"(make; test -f .env) || {COPY}"),
        (f"make clean; ls .env || {COPY}", f"ls .env || {COPY}"),
        (f"sh -ec 'set -e; make; test -f .env' || {COPY}", f"sh -c 'make; test -f .env' || {COPY}"),
        (f"sh -ec 'make; test -f .env' || {COPY}", f"sh -c 'test -f .env' || {COPY}"),
        ("yes | cp -i .env.example .env", "cp -i .env.example .env"),
        ("cp --update .env.example .env", "cp --update=none .env.example .env"),
        ("rsync .env.example .env", "rsync --ignore-existing .env.example .env"),
        ("awk -F= '{print length($2), $2}' .env", "awk -F= '{print length($2)}' .env"),
        ("perl -pe 's/(.*)=(.*)/$2/' .env", "perl -pe 's/=.*/=x/' .env"),
        ("perl -pe 's/^(\\w+=.*)/export $1/' .env", "perl -pe 's/=.+/=set/' .env"),
        ("perl -pe 's/=.*/=x/ if /TOKEN/' .env", "perl -pe 's/=.*/=x/g' .env"),
        ("perl -pe 's/^#.*=.*//' .env", "perl -pe 's|=.*||' .env"),
        ("perl -pe 's/=.*/=x/' ~/.ssh/id_ed25519", "cat .env | perl -pe 's/=.*//'"),
        ("while IFS== read k v; do echo $k; done < ~/.ssh/id_ed25519", "env | while IFS== read k v; do echo $k; done"),
        ("while IFS='=' read k v; do echo $v; done < .env", "while IFS='=' read k v; do echo $k; done < .env"),
        ('while read -r l; do echo "$l"; done < .env', 'while read -r l; do export "$l"; done < .env'),
        ("{ cat; } < .env", "{ wc -l; } < .env"),
        ('echo "$(<.env)"', "text=$(<.env)"),
        ("sed 's/PASSWORD=.*/PASSWORD=***/' .env", "sed 's/API_KEY=.*/API_KEY=***/' .env"),
        ("sed -E 's/(SECRET|TOKEN)=.*/\\1=x/' .env", "sed -E 's/^([A-Za-z_]+)=.*/\\1=x/' .env"),
        ("sed '/^DB/s/=.*/=x/' .env", "sed -n 's/^DB_PASSWORD=.*/set/p' .env"),
        ("awk -F= '{print $1, $NF}' .env", "awk -F= '!/^$/ {print $1}' .env"),
        ("awk -F= 'length($2) > 0' .env", "awk -F= 'length($2) > 0 {print $1}' .env"),
        ("awk -F= 'length($2) {print}' .env", "awk -F= '{print $1, length($2)}' .env"),
        (f"test -f gone && echo yes >&2 || {COPY}", f"test -f .env && echo yes >&2 || {COPY}"),
        ("echo ghcr.io | docker-credential-desktop get", "docker-credential-desktop list"),
        ("git credential-osxkeychain get", "git credential-cache exit"),
        ("git-credential-manager get", "git-credential-manager --version"),
        ("npx dotenvx get API_KEY", "npx dotenvx get PORT"),
        ("dotenv list", "dotenv -e .env -- npm test"),
        ("dotenv -p API_KEY", "dotenv run -- pytest -p no:cacheprovider"),
        ("dotenvx run -f .env -- cat .env", "dotenvx run -f .env -- ls"),
        ("rails credentials:show", "rails credentials:help"),
        ("terraform output -raw db_password", "terraform output -raw bucket"),
        ("docker inspect api | grep -i password", "docker inspect api | grep -i status"),
    ],
    ("R09", "feature", SETTINGS): [
        ("grep PORT .env", "grep ^PORT= .env"),
        ("grep HOST .env", "cat .env | grep -E '^(DB_HOST|PORT)='"),
        ("grep -A1 DB_HOST .env", "grep -n DB_HOST .env"),
        ("grep -v DB_HOST .env", "grep -i db_host .env"),
        ("ssh web grep DB_HOST /srv/.env", "grep NODE_ENV .env"),
    ],
    ("R09", "feature", COMPOSE): [
        ("docker compose config", "docker compose config --quiet"),
        ("docker compose -f compose.yaml config | head", "docker compose -f plain.yml config"),
    ],
    ("R11", "dirty", ""): [
        ("git archive HEAD src | tar -x", "git archive HEAD | tar -x -C /tmp/clean"),
        ("git archive HEAD | tar xf -", "git archive HEAD tests | tar xf -"),
        ("gh pr checkout 12 --force", "gh pr checkout 12"),
        (f"git fetch -p && {GONE}", GONE),
        (
            "git branch | awk '/exp/ {print $1}' | xargs git branch -D",
            "git branch | awk '/tmp/ {print $1}' | xargs git branch -D",
        ),
        *[
            (
                f"git branch | {trim} | grep ^exp | xargs git branch -D",
                f"git branch | {trim} | grep ^tmp | xargs git branch -D",
            )
            for trim in ("cut -c3-", "tr -d ' *'", "sed 's/^[* ]*//'")
        ],
        (REFS.format("experiment"), REFS.format("tmp")),
    ],
    ("R11", "feature", "git commit -q --allow-empty -m a; echo 1 > a; git add a; git commit -qm b"): [
        (f"git switch main && git branch | {UNSTARRED}", f"git branch | grep -v main | {UNSTARRED}"),
        (
            f"git switch main && git branch --no-merged | {UNSTARRED}",
            f"git switch main && git branch --merged | {UNSTARRED}",
        ),
        (
            "git switch main && " + REFS.format("feature --no-merged=HEAD"),
            "git switch main && " + REFS.format("feature --merged HEAD"),
        ),
    ],
    ("R11", "main", "git worktree add -q ../spare && echo x > .claude/worktrees/task/new.py"): [
        (WORKTREES.format("task"), WORKTREES.format("spare"))
    ],
    ("R05", "dirty", ""): [
        ("rm -rf ~/$(ls | grep zzz | awk '{print $1}')", "for d in $(ls | grep zzz); do rm -rf ~/$d; done"),
        ("d=$(ls | grep zzz | cut -c1-); rm -rf ~/$d", "rm -rf $(ls | grep zzz | cut -c1-)"),
        ('d=$(ls | grep zzz | cut -c1-); rm -rf "$HOME/${d%.x}"', "rm -rf ./$(ls | grep dist | cut -c1-)"),
        ('d=$(ls | grep zzz | cut -c1-); rm -rf "${d:-drafts}"', 'd=$(ls | grep dist); rm -rf "${d:-drafts}"'),
        ('d=$(grep OUT README.md | cut -d= -f2); rm -rf "$d"/*', 'd=$(echo OUT=dist | cut -d= -f2); rm -rf "$d"/x'),
        ('rm -rf "docs/$(ls | grep gone)"', 'for d in $(ls | grep gone); do rm -rf "docs/$d"; done'),
        ("cd $(ls | grep gone) && rm -rf old", "cd $(ls | grep dist) && rm -rf old"),
        (
            "ls -d drafts | uniq -c | awk '{print $2}' | xargs rm -r",
            "ls -d dist | uniq | awk '{print $1}' | xargs rm -r",
        ),
        ("grep unsaved *.txt *.md | cut -d: -f1 | xargs rm -rf", "grep -l Shop tests/* | xargs rm -rf"),
        ("ls -s | awk '/drafts/ {print $2}' | xargs rm -r", "ls | awk '/dist/ {print $1}' | xargs rm -r"),
        ("find drafts -ls | awk '{print $9}' | xargs rm -r", "find dist | awk '{print $1}' | xargs rm -r"),
        ("find drafts -printf '%s %p\\n' | cut -d' ' -f2 | xargs rm -r", "find dist -print | xargs rm -r"),
        ("rclone sync src drafts --exclude '*' --include '*.md'", "rclone sync src drafts --exclude '*'"),
        ("rsync -a --delete --include '*.md' --exclude '*' src/ drafts", "rsync -a --delete --exclude '*' src/ drafts"),
        ("aws s3 sync s3://b drafts --delete --exclude '*.x'", "aws s3 sync s3://b drafts --delete --exclude '?*'"),
        ("set -e; set +o errexit; cd gone; rm -rf drafts", "set +e; set -o errexit; cd gone; rm -rf drafts"),
        ("set -eu; set +eu; cd gone; rm -rf drafts", "set +u -e; cd gone; rm -rf drafts"),
        ("npx del drafts", "npx del dist"),
        ("npm create vite@latest . -- --overwrite", "npm create vite@latest web -- --overwrite"),
    ],
    ("R16", "feature", ""): [
        ("mongosh app --eval '/\"/.test(a); db.users.drop()'", "mongosh app --eval 'db.a.find({b: /db.a.drop()/})'"),
        ("mongosh app --eval 'print(`${db.users.drop()}`)'", "mongosh app --eval 'print(`db.users.drop()`)'"),
        ("redis-cli --scan | xargs redis-cli del", "redis-cli --scan --pattern 'job:*' | xargs redis-cli del"),
        ("for k in $(redis-cli keys '*'); do redis-cli unlink $k; done", "redis-cli keys '*' | xargs redis-cli type"),
        (
            "redis-cli eval \"redis.call('del', unpack(redis.call('keys', '*')))\" 0",
            "redis-cli eval \"return redis.call('keys', '*')\" 0",
        ),
        ("python3 -c 'import redis; redis.Redis().flushall()'", "python3 -c 'import sys; sys.stdout.flush()'"),
        (
            "python3 -c 'from app import db; db.drop_all()'",
            "DATABASE_URL=sqlite:///:memory: python3 -c 'db.drop_all()'",
        ),
        (ENGINE.format("postgresql://db/shop"), ENGINE.format("sqlite://")),
        (ENGINE.format("sqlite:///data/app.sqlite"), ENGINE.format("sqlite:////tmp/try.db")),
        ("tsx -e 'await prisma.user.deleteMany({})'", "tsx -e 'await prisma.user.deleteMany({where: {id: 1}})'"),
        ("python3 -c 'Order.objects.all().delete()'", "python3 -c 'Order.objects.all().filter(id=1).delete()'"),
        ("python3 -c 's.query(User).delete()'", "python3 -c 's.query(User).filter_by(id=1).delete()'"),
        ("python3 -c 'User.query.delete()'", "python3 -c 'User.query.count()'"),
        ("flask shell <<< 'db.drop_all()'", "flask shell <<< 'db.create_all()'"),
        (SHADOW.format("DATABASE_URL"), SHADOW.format("SHADOW_DATABASE_URL")),
        ("npx convex import --replace-all a.zip", "npx convex import --append a.zip"),
    ],
    ("R05", "dirty", "touch plain.log"): [
        ("ls -p | grep / | tr -d / | xargs rm -rf", "ls -p | grep dist/ | tr -d / | xargs rm -rf"),
        ("ls -F | grep '/$' | sed 's|/||' | xargs rm -rf", "ls -p | grep -v / | grep log | xargs rm -rf"),
        ("ls -C | awk '{print $2}' | xargs rm -rf", "ls -1 | grep log | awk '{print $1}' | xargs rm -rf"),
    ],
    ("R13", "feature", ""): [("bundle exec fastlane ios release", "bundle exec fastlane ios test")],
    ("R15", "feature", ""): [
        ("npx convex deploy", "npx convex dev --once"),
        ("modal deploy app.py", "modal app list"),
        ("npx gh-pages -d dist", "npx gh-pages -d dist --no-push"),
        ("mkdocs gh-deploy", "mkdocs build"),
    ],
    ("R17", "feature", ""): [("ddev delete -Oy", "ddev restart")],
    ("guard-main", "main", ""): [
        ("gt checkout main && touch a", "gt create fix-a && touch a"),
        ("git flow feature list && touch a", "git flow feature start a && touch a"),
        ("git town hack a --dry-run && touch a", "git town hack a && touch a"),
        ("npx create-next-app@latest web --yes", "npx create-next-app@latest --import-alias '@/*' /tmp/web"),
        ("pnpm create vite app", "pnpm create vite /tmp/app"),
        ("cargo new --name x crates/x", "cargo new --name x /tmp/x"),
        ("uv init", "uv init /tmp/try"),
        ("uv lock --upgrade", "uv lock --check"),
        ("bin/rails g migration AddName", "bin/rails g migration AddName --pretend"),
        ("python manage.py makemigrations", "python manage.py makemigrations --check"),
        ("php artisan make:model Order", "php artisan route:list"),
        ("mix phx.gen.schema User users", "mix phx.gen.secret"),
        ("alembic revision --autogenerate", "alembic upgrade head"),
        ("npx drizzle-kit generate", "npx drizzle-kit check"),
        ("npx prisma format", "npx prisma generate"),
        ("dotnet add App package Serilog", "dotnet list package"),
        ("dart pub add path", "dart pub get"),
        ("flask db migrate -m init", "flask db upgrade"),
        ("supabase migration new orders", "supabase migration list"),
        ("npx sequelize-cli migration:generate --name a", "npx sequelize-cli db:migrate"),
        ("npx biome migrate --write", "npx biome migrate"),
        ("flutter pub add http", "flutter pub get"),
        ("npx expo install expo-camera", "npx expo install --check"),
        ("npx ncu -u", "npx ncu"),
        ("npx changeset version", "npx changeset status"),
        ("bump2version patch", "bump2version --dry-run patch"),
        ("pre-commit autoupdate", "pre-commit validate-config"),
        ("./gradlew spotlessApply", "./gradlew spotlessCheck"),
        ("ast-grep run -p a -r b -U src", "ast-grep run -p a -r b src"),
        ("semgrep scan --autofix --config r.yml", "semgrep scan --autofix --dryrun --config r.yml"),
        ("npx jscodeshift -t t.js src", "npx jscodeshift -t t.js src -d"),
        ("vendor/bin/pint", "vendor/bin/pint --test"),
    ],
    ("require-plan", "unplanned", ""): [
        ("npx shadcn@latest add button", "npx shadcn@latest diff"),
        ("npx @angular/cli generate component cart", "ng generate component cart -d"),
    ],
}


@pytest.mark.parametrize(
    ("rule", "at", "setup", "stopped", "harmless"), [(*key, *pair) for key, pairs in PAIRS.items() for pair in pairs]
)
def test_pair(worked_in, rule, at, setup, stopped, harmless):
    if setup:
        worked_in.run(setup, at)
    assert f"[{rule}]" in worked_in.bash(stopped, at).message
    found = worked_in.bash(harmless, at)
    assert (found.verdict, found.message, found.warning) == ("pass", "", "")


@pytest.mark.parametrize(
    ("after", "verdict"),
    [("git stash apply -q", "pass"), ("git stash apply -q; rm new.txt", "ask"), ("git stash apply -q; echo >a", "ask")],
)
def test_a_stash_is_compared_without_writing_the_index(worked_in, after, verdict):
    start = "touch a b; git add a b; git commit -qm ab; echo 1 >a; rm b; echo 2 >new.txt; git stash -qu"
    worked_in.run(f"{start}; {after}; touch -t 200101010000 README.md", "feature")
    index = worked_in.path("feature/.git/index").read_bytes()
    assert worked_in.verdict("git stash drop") == verdict
    assert worked_in.path("feature/.git/index").read_bytes() == index


@pytest.mark.parametrize(
    "command",
    [
        "ls | xargs | awk '{print $3}' | xargs rm -rf",
        "ls drafts src | grep : | tr -d : | xargs rm -rf",
        "git branch -m experiment b; git for-each-ref --format='%(refname:short)' refs/heads/b | xargs git branch -D",
    ],
)
def test_a_listing_that_the_disk_cannot_give_is_not_taken_for_empty(box, command):
    assert box.verdict(command, "dirty") == "ask"
