"""Production and test infrastructure, servers, devices and hosted services: what asks, beside what must pass."""

import pytest

LIVE = "postgres://app:hunter2-pw@db.prod.example.com/shop"
LOCAL = "postgres://app:prod@localhost/shop_test"
FILES = {
    ".env.production": "DATABASE_URL=postgres://app:hunter2-pw@ep-1.example.com/shop\n",
    ".env.remote": f"# the real one\nexport DATABASE_URL='{LIVE}'\n",
    ".env.local": f"DATABASE_URL={LOCAL}\nPROD_DATABASE_URL={LIVE}\n",
    "web/.env.production": "API_URL=https://prod.example.com\n",
    "package.json": '{"scripts": {"test": "jest", "seed": "node fill.js", "safe": "DB_HOST=localhost jest"}}',
    "compose.e2e.yml": "name: shop-e2e\nservices: {}\n",
    "e2e/compose.yml": "services: {}\n",
}
ASKS = {
    "R16": f"""
        DATABASE_URL={LIVE} npm test
        export DATABASE_URL={LIVE}; python -m pytest
        DATABASE_URL=$PROD_DATABASE_URL go test ./...
        PGHOST=prod-db.internal cargo test
        DB_DATABASE=shop_production php artisan test
        MONGODB_URI=mongodb+srv://u:p@prod0.example.net/shop npx vitest run
        SPRING_DATASOURCE_URL=jdbc:postgresql://prod-db/shop ./gradlew test
        source .env.production && uv run pytest
        . ./.env.remote; make test
        export $(grep -v '^#' .env.remote | xargs) && npm run seed
        env $(cat .env.production | xargs) npx jest
        eval "$(cat .env.remote)"; pytest
        npx dotenv -e .env.production -- prisma db seed
        dotenvx run -f .env.remote -- npm test
        uv run --env-file .env.production pytest
        node --env-file=.env.production scripts/seed.js
        bun test --env-file=.env.remote
        docker run --rm --env-file .env.production shop pytest
        railway run -e production npm test
        railway run --environment=production python seed.py
        heroku run -a shop-prod rails db:seed
        doppler run -c prd -- pytest
        infisical run --env=prod -- npm run seed
        vercel env run -e production -- npm test
        fly ssh console -a shop-prod -C 'bin/rails db:seed'
        kubectl --context prod exec api -- python manage.py loaddata demo
        RAILS_ENV=production bundle exec rake db:seed
        NODE_ENV=production npx knex seed:run
        MIX_ENV=prod mix run priv/repo/seeds.exs
        psql {LIVE} -f seed.sql
        psql {LIVE} < seed.sql
        DATABASE_URL={LIVE} poetry run coverage run -m pytest
        DATABASE_URL={LIVE} pnpm --filter api test
        DATABASE_URL={LIVE} bin/rails db:migrate db:seed
        DATABASE_URL={LIVE} mvn -q verify
        DATABASE_URL=postgres://live-db.example.com/shop pytest
        DATABASE_URL=$(grep DATABASE_URL .env.production | cut -d= -f2) pytest
        mongosh --eval 'db.getSiblingDB("shop_test").a.drop(); db.orders.drop()'
        python3 -c "import psycopg; psycopg.connect('{LIVE}').execute('TRUNCATE a')"
        adb -d exec-out run-as a.b sh -c 'rm -f shared_prefs/*'
        ANDROID_SERIAL=1A2B3C ./gradlew uninstallAll
        source .env.local; npx prisma migrate reset
        set -a; set +a; source .env.local; npx prisma migrate reset
        dropdb shop_latest
        dropdb -h db.prod.example.com shop_test
        PGHOST=$PROD_HOST dropdb shop_test
        ssh prod-1 'docker exec db dropdb shop_test'
        kubectl -n production exec db-0 -- dropdb shop_test
        createdb other; dropdb shop
        createdb -h a.example.com shop; dropdb shop
        psql shop_test -c 'DROP DATABASE shop'
        psql shop_test -c 'DROP ROLE app'
        psql shop_test -c '\\c shop' -c 'TRUNCATE orders'
        psql -U test shop -c 'TRUNCATE orders'
        psql shop -c 'DROP TABLE test'
        psql -c 'DROP DATABASE shop_test' -c 'DROP DATABASE shop'
        mysql shop_test -e 'DROP TABLE shop.orders'
        mysql shop_test -e 'USE shop; TRUNCATE orders'
        mysql -e 'CREATE DATABASE IF NOT EXISTS shop; DROP DATABASE shop'
        mongosh shop_test --eval 'db.getSiblingDB("shop").dropDatabase()'
        pg_restore --clean --create -d shop_test shop.dump
        source .env.remote; RAILS_ENV=test rails db:reset
        docker exec test-runner psql -h db.example.com shop -c 'TRUNCATE orders'
        adb -d uninstall com.example.shop
        adb -s 1A2B3C shell pm clear com.example.shop
        ANDROID_SERIAL=1A2B3C adb shell 'am force-stop a.b; cmd package uninstall a.b'
        adb -d shell run-as a.b rm databases/app.db
        adb -d shell "su -c 'rm -rf /data/data/a.b'"
        adb -d shell rm -r /sdcard/DCIM
        xcrun devicectl device uninstall app --device Phone a.b
        ideviceinstaller -U a.b
        ios-deploy --uninstall --bundle Shop.app
        fastboot -w
    """,
    "R17": """
        docker compose -p shop down -v
        docker compose -f compose.test.yml down -v
        docker --context prod compose -p e2e down -v
        DOCKER_HOST=ssh://prod-1 docker volume rm test-data
        docker volume rm test-data pgdata
        docker volume rm latest
        docker run -d --name pg -v pgdata:/data postgres; docker rm -fv pg
        kind delete cluster
        kind delete clusters --all test
        k3d cluster delete dev
    """,
    "R15": """
        scp -r dist web.example.com:
        scp -P 2222 README.md web:/tmp/../etc/motd
        rsync -az dist/ deploy@web:/var/www/shop/
        rsync -a dist/ rsync://web/site
        sftp web <<< 'put README.md /srv/shop/'
        printf 'cd /srv\\nput README.md\\n' | sftp -b - web:/tmp
        gcloud compute scp README.md web:/srv/ --zone a
        fly ssh sftp put README.md /data/README.md
        curl -T README.md sftp://web.example.com/srv/
        kind create cluster -n trial; kubectl config use-context shop; kubectl apply -f a.yml
        oc cp dist web-0:/app
        ssh web 'cat > /srv/shop/app.py' < src/app.py
        cat README.md | ssh web tee /srv/shop/README.md
        tar czf - dist | ssh web 'tar xzf - -C /var/www'
        ssh web "sed -i s/a/b/ /srv/shop/app.py"
        scp src/app.py web:/tmp/ && ssh web mv /tmp/app.py /srv/shop/
        kubectl exec -i web -- sh -c 'cat > /app/app.py' < src/app.py
        kubectl --context prod-test delete deploy web
        kubectl -n test delete deploy web
        aws lambda update-function-configuration --function-name api --memory-size 128
        aws ec2 modify-instance-attribute --instance-id i-1 --instance-type t3.nano
        aws s3api put-bucket-cors --bucket b --cors-configuration file://c.json
        gcloud sql instances patch shop --tier db-f1-micro
        az webapp update -g shop -n web --https-only false
    """,
    "R01": """
        sudo -u postgres psql -c 'SELECT 1'
        ssh localhost sudo -u app ls
        ssh web sudo ls /root
        ssh web sudo -u root ls
        ssh web sudo -u "$WHO" ls
        ssh web sudo -u app ./migrate
        ssh web sudo -u app mysqldump -r /srv/app/schema.sql app
        ssh web sudo -u app rm /srv/a
        ssh web sudo -u app git pull
        ssh web sudo -iu app
        ssh web sudo -u postgres psql
        ssh web "sudo -u postgres psql -c 'UPDATE a SET b = 1 WHERE id = 2'"
        ssh web "sudo -u postgres psql -c 'SELECT pg_terminate_backend(7)'"
        ssh web "sudo -u app sh -c 'ls; touch a'"
    """,
}
PASSES = f"""
    DATABASE_URL={LOCAL} npm test
    DATABASE_URL=postgres://db.staging.example.com/products pytest
    DATABASE_URL=postgres://db.pre-prod.example.com/shop pytest
    DATABASE_URL=postgres://localhost/prod_copy pytest
    DATABASE_URL={LIVE} mypy tests
    DATABASE_URL={LIVE} pytest --collect-only
    DATABASE_URL={LIVE} npx knex seed:make users
    DATABASE_URL={LIVE} npx prisma migrate status
    DATABASE_URL={LIVE} python report.py --out tests/a.csv
    DATABASE_URL={LIVE} pip install pytest
    DATABASE_URL={LIVE} node scripts/test-connection.js
    DATABASE_URL=postgres://localhost/live_chat_test pytest
    DB=trial_$(date +%s); createdb $DB; pytest; dropdb $DB
    mongosh --eval 'db.getSiblingDB("shop_test").dropDatabase()'
    python3 -c "import psycopg; psycopg.connect('{LOCAL}').execute('TRUNCATE a')"
    kind create cluster && kubectl apply -f a.yml && kind delete cluster
    ./gradlew uninstallAll
    set -a; source .env.local; set +a; npx prisma migrate reset
    NODE_ENV=production npm test
    API_URL=https://prod.example.com npx playwright test
    source .env.local && pytest
    source .env.production && npm run build
    source .env.production && DATABASE_URL={LOCAL} pytest
    (source .env.production; ./report); pytest
    dotenv -e web/.env.production -- jest
    railway run -e staging npm test
    doppler run -c dev -- pytest
    docker run --rm shop:prod pytest
    pytest tests/test_production.py -k prod
    dropdb -h localhost -U app test_shop
    createdb trial && psql trial -c 'DROP TABLE a' && dropdb trial
    psql -c 'CREATE DATABASE trial'; psql -c 'DROP DATABASE trial'
    psql -c 'DROP DATABASE IF EXISTS "shop_test" WITH (FORCE)'
    psql {LOCAL} -c 'DROP SCHEMA public CASCADE'
    psql -d shop_test -c 'TRUNCATE public.orders, users'
    source .env.local; psql "$DATABASE_URL" -c 'TRUNCATE orders'
    mysql -u root -e 'DROP DATABASE shop_test; CREATE DATABASE shop_test'
    mysqladmin -f drop shop_test
    mongosh mongodb://localhost/shop-test --eval 'db.dropDatabase()'
    pg_restore --clean -d shop_test shop.dump
    sqlite3 data/test.db 'DROP TABLE a'
    DATABASE_URL={LOCAL} npx prisma migrate reset --force
    npx dotenv -e .env.local -- prisma migrate reset
    docker compose exec db dropdb -U app shop_test
    docker exec shop-test-redis redis-cli flushall
    docker compose -p e2e exec db psql -U app shop -c 'TRUNCATE orders'
    COMPOSE_PROJECT_NAME=shop_test docker-compose down -v
    docker compose -f compose.e2e.yml down -v
    docker compose -f e2e/compose.yml down -v
    docker compose -p trial up -d; docker compose -p trial down -v
    docker volume rm shop_test_pgdata
    docker volume create trial && docker volume rm trial
    docker run -d --name pg postgres; docker rm -fv pg
    kind delete cluster --name e2e
    kind create cluster -n trial && kubectl --context kind-trial apply -f a.yml; kind delete cluster -n trial
    k3d cluster delete shop-test
    minikube delete -p test
    helm --kube-context kind-e2e uninstall web
    scp README.md web:/var/tmp/a
    rsync -a dist/ web:/tmp/dist/
    scp -P 2222 README.md localhost:/srv/
    sftp web:/tmp <<< 'put README.md'
    kubectl cp README.md web-0:/tmp/a
    docker cp README.md web:/app/
    docker exec web sh -c 'echo a > /app/a'
    ssh web 'cd /tmp && cat > probe.sh' < README.md
    ssh web 'pg_dump shop > shop.sql'
    ssh web 'make 2>&1 | tee build.log'
    ssh web 'cat /etc/hosts 2>/dev/null' > /tmp/hosts
    ssh web 'cp app.conf app.conf.bak; tar czf a.tgz app'
    aws eks update-kubeconfig --name shop
    aws dynamodb update-item --table-name a --key k
    aws configure set region eu-west-1
    gcloud config set project shop
    gcloud components update
    gcloud compute instances update web --update-labels a=b
    az account set -s shop
    ssh web "sudo -u postgres psql shop -c '\\dt' -c 'SELECT count(*) FROM a'"
    ssh web sudo -u postgres psql -l
    ssh web 'sudo -iu app tail -n 50 log/app.log | grep ERROR'
    ssh web sudo -u app git -C /srv/shop log -3
    ssh web "su - postgres -c 'psql -c \\"SHOW all\\"'"
    ssh web sudo -u postgres pg_dump shop > /tmp/shop.sql
    adb uninstall a.b
    adb -e shell pm clear a.b
    adb -s "$SERIAL" uninstall a.b
    adb -s 127.0.0.1:5555 uninstall a.b
    adb -d shell pm uninstall -k a.b
    adb -d shell run-as a.b ls databases
    adb -d shell run-as a.b rm -rf cache
    adb -d shell rm /sdcard/screen.png
    adb -d shell rm -rf /data/local/tmp/a
    adb -d shell reboot
    xcrun simctl uninstall booted a.b
    xcrun devicectl device install app --device Phone Shop.app
"""


def lines(text):
    return [line.strip() for line in text.strip().split("\n")]


@pytest.mark.parametrize(("rule", "command"), [(rule, line) for rule, text in ASKS.items() for line in lines(text)])
def test_asks(fresh, rule, command):
    fresh.write("feature", FILES)
    outcome = fresh.bash(command)
    assert outcome.verdict == "ask"
    assert f"[{rule}]" in outcome.message
    assert "hunter2" not in outcome.message


@pytest.mark.parametrize("command", lines(PASSES))
def test_passes(fresh, command):
    fresh.write("feature", FILES)
    assert fresh.verdict(command) == "pass"


REAL, OWN = f"DATABASE_URL={LIVE}\n", f"DATABASE_URL={LOCAL}\n"
LARAVEL = {"artisan": "<?php\n", ".env": "DB_HOST=db.prod.example.com\n"}


@pytest.mark.parametrize(
    ("files", "command", "verdict"),
    [
        ({".env": REAL}, "bun test", "ask"),
        ({".env": REAL, ".env.test": OWN}, "bun test", "pass"),
        ({".env.test": REAL}, "npm test", "ask"),
        ({".env": REAL}, "npx prisma db seed", "ask"),
        ({".env": REAL}, "pytest", "pass"),
        ({".env": REAL, "tests/conftest.py": "from dotenv import load_dotenv\n"}, "pytest", "ask"),
        ({".env": REAL + f"TEST_DB_URL={LOCAL}\n", "conftest.py": "import dotenv\n"}, "pytest", "pass"),
        (LARAVEL, "php artisan test", "ask"),
        ({**LARAVEL, "phpunit.xml": '<env name="DB_CONNECTION" value="sqlite"/>'}, "php artisan test", "pass"),
        ({"data/test.sqlite": "rows"}, "rm data/test.sqlite", "pass"),
        ({"data/latest.sqlite": "rows"}, "rm data/latest.sqlite", "ask"),
    ],
)
def test_what_the_project_holds(fresh, files, command, verdict):
    fresh.write("feature", files)
    assert fresh.verdict(command) == verdict


def test_the_current_context_counts_unless_another_is_named(fresh):
    fresh.write("home", {".kube/config": "current-context: shop-prod\n"})
    assert fresh.verdict("kubectl exec db-0 -- dropdb shop_test") == "ask"
    assert fresh.verdict("kind create cluster || true; kubectl delete deploy web") == "ask"
    assert fresh.verdict("kubectl --context dev exec db-0 -- dropdb shop_test") == "pass"


@pytest.mark.parametrize("command", ["pytest", "dotenv -e .env.local -- prisma migrate reset"])
def test_a_production_database_may_be_inherited(fresh, monkeypatch, command):
    fresh.write("feature", FILES)
    assert fresh.verdict(command) == "pass"
    monkeypatch.setitem(fresh.env, "DATABASE_URL", LIVE)
    assert fresh.verdict(command) == "ask"


def test_an_unknown_place_on_a_server_asks_until_its_script_is_committed(fresh):
    fresh.write("feature", {"put.sh": 'scp README.md "web:$THERE"\n'})
    assert fresh.verdict("sh put.sh") == "ask"
    fresh.run("git add put.sh && git commit -qm put", "feature")
    assert fresh.verdict("sh put.sh") == "pass"


@pytest.mark.parametrize(
    ("tool", "given", "verdict"),
    [
        ("supabase__delete_branch", {"branch_id": "b"}, "ask"),
        ("supabase__reset_branch", {"branch_id": "b"}, "ask"),
        ("neon__reset_from_parent", {"params": {"projectId": "p"}}, "ask"),
        ("github__delete_repository", {"owner": "a", "repo": "b"}, "ask"),
        ("cloudflare__r2_bucket_delete", {"name": "media"}, "ask"),
        ("cloudflare__deleteDnsRecord", {"id": "1"}, "ask"),
        ("k8s__kubectl_delete", {"resourceType": "deployment", "name": "web"}, "ask"),
        ("k8s__helm_uninstall", {"name": "web"}, "ask"),
        ("host__manage_project", {"action": "delete", "id": 7}, "ask"),
        ("gateway__call", {"tool": "drop_database", "arguments": {"database": "shop"}}, "ask"),
        ("mongodb__delete-many", {"database": "shop", "filter": {}}, "ask"),
        ("mongodb-prod__drop-database", {"database": "shop_test"}, "ask"),
        ("redis__flushall", {}, "ask"),
        ("mongodb__drop-database", {"database": "shop_test"}, "pass"),
        ("mongodb__delete-many", {"database": "shop", "filter": {"id": 1}}, "pass"),
        ("host__manage_project", {"action": "list"}, "pass"),
        ("host__delete_project", {"id": 7, "dry_run": True}, "pass"),
        ("host__list_deleted_projects", {}, "pass"),
        ("github__delete_project_item", {"item_id": 1}, "pass"),
        ("linear__delete_comment", {"id": "1"}, "pass"),
        ("slack__remove_user_from_channel", {"user": "a"}, "pass"),
        ("playwright__browser_clear_storage", {}, "pass"),
        ("desktop__drag_and_drop", {"from": "a"}, "pass"),
        ("git__git_reset", {"repo_path": "."}, "pass"),
        ("memory__delete_entities", {"entityNames": ["a"]}, "pass"),
    ],
)
def test_a_tool_by_its_name(box, tool, given, verdict):
    assert box.judge("mcp__" + tool, given).verdict == verdict


@pytest.mark.parametrize(
    ("agent", "command", "verdict"),
    [
        ("code-reviewer", "mkdir -p reviews && echo ok > reviews/login.md", "pass"),
        ("code-reviewer", "echo ok > README.md", "deny"),
        ("code-reviewer", "echo ok > CLAUDE.md", "deny"),
        ("code-reviewer", "echo ok > fix.py", "deny"),
        ("harness-reviewer", "echo ok > review.md", "deny"),
        ("harness:harness-reviewer", "echo ok > review.md", "deny"),
    ],
)
def test_another_kits_reviewer_may_file_a_report(box, agent, command, verdict):
    assert box.verdict(command, agent_type=agent, agent_id="a1") == verdict
