"""Options whose sense was taken from each tool's own help, source or behaviour."""

import os

import pytest

from support.effects import effects
from support.families import cases, notable

EXPECTED = {
    "": """
        del-cli --dry-run src
        del -d src
        dart format --output=none --set-exit-if-changed .
        dart format -o show lib
        pint --bail
        sort-package-json -v
        ast-grep -l js -p a -r b -U --stdin
        sg -p a src
        tsc --noEmit
        npm create astro app -- --dry-run
        typeorm migration:generate -d db.ts --check m
        typeorm migration:generate -d db.ts --dr m
        ddev delete images -y
        fastlane deliver download_metadata
        fastlane supply init
        convex env list --names-only
        cdk gc --unstable gc --action print
        cdk deploy --method prepare-change-set
        az deployment group create -g shop -f main.bicep -w
        fly scale count web=2 worker=10
        docker compose config --variables
    """,
    "write": """
        dart format -o write .
        pint --diff=main
        knip --format --fix
        git ls-files | jscodeshift --stdin -t a.js
        ncu -i
        uv add -n httpx
        uv lock -Phttpx
        uv lock --upgrade-group dev
        bump2version --new-version 2.0.0 major
        prek auto-update
        typeorm migration:generate -d db.ts m
        npm create vite app -- --dry-run
    """,
    "deploy": """
        ansible-playbook --ssh-common-args '-o StrictHostKeyChecking=no' site.yml
        kubectl --client-key a.key delete namespace shop
        helm --kube-apiserver https://k.test uninstall shop
        cdk --region eu-west-1 destroy
        convex deploy --preview-name try
        cdk gc --unstable gc
        cdk deploy --method direct
        pulumi -v 3 destroy
        firebase --account me@x.test deploy
        fly scale count web=0 worker=0
        az deployment group create -g shop -f main.bicep
    """,
    "database": """
        supabase migration down --remote
        echo 'drop table a' | fly postgres connect -c fly.toml
        dbmate --schema-file db.sql drop
        knex --client pg migrate:rollback --all
    """,
    "hosted": "vercel --local-config v.json rm shop",
    "publish": "fastlane deliver --force\neas build -s\neas build --auto-submit-with-profile prod",
    "read:variable:conversation": "convex env get API_KEY",
    "read:credential:conversation": "convex env --deployment prod list",
    "read:file:conversation": "dotenvx run -fk .env.keys -- cat README.md",
}
# What each writes or deletes, from the root of the checkout.
TARGETS = {
    "tsc --init": "tsconfig.json",
    "cd src && npx tsc --strict --init": "src/tsconfig.json",
    "node_modules/.bin/tsc --init": "tsconfig.json",
    "touch tsconfig.json; cd src; touch tsconfig.json; tsc --init": "tsconfig.json src/tsconfig.json",
    "sg -p a -r b -U src": "src",
    "ast-grep run -k call -r b --strictness ast -j 2 --update-all src": "src",
    "jscodeshift -t a.js -c 2 -v 2 src": "src",
    "sort-package-json -i old/package.json package.json": "package.json",
    "pint --diff main src": "src",
    "uv init --author-from git app": "app",
    "create-astro --add react app": "app",
    "create-react-app --scripts-version 5 app": "app",
    "npm create expo app": "app",
    "create-vue --force --default src": "src/app.py src/util.py src",
    "gcloud storage cp gs://b/a a --billing-project shop": "a",
    "aws s3 cp s3://b/a a --request-payer requester --page-size 10": "a",
}


@cases(EXPECTED)
def test_kinds(box, command, expected):
    assert notable(box, command) == expected


@pytest.mark.parametrize(("command", "expected"), TARGETS.items())
def test_targets(box, command, expected):
    paths = [effect.path for effect in effects(box, command) if effect.kind in ("write", "delete")]
    assert sorted(os.path.relpath(path, box.path("feature")) for path in paths) == sorted(expected.split())


def test_graphite_names_the_new_branch_not_its_parent(box):
    assert box.bash("gt create --onto main fix-a && touch a", "main").verdict == "pass"


def test_compose_prints_what_it_is_asked_to_resolve(fresh):
    fresh.run(
        "printf 'services:\\n  a:\\n    env_file: .env\\n' > compose.yaml; echo 'image: a' > plain.yml", "feature"
    )
    assert fresh.bash("docker compose config --no-env-resolution", "feature").verdict == "pass"
    assert "[R09]" in fresh.bash("docker compose -f plain.yml config --environment", "feature").message
