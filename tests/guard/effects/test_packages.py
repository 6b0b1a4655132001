"""Package managers and registries."""

import pytest

from support.effects import kinds

TOKEN = "read:credential:conversation"
CASES = {
    "write": """
        npm i left-pad | npm uninstall x | pnpm add -D x | yarn remove x | bun add x | npm version patch
        npm pkg set a=b | uv add x | uv version --bump minor | poetry remove x | poetry version 2 | pipenv install x
        cargo +nightly add x | go get x | go mod tidy | bundle add x | composer require x | deno add jsr:@std/fs
        cargo fmt | go fmt ./... | deno fmt | uv run --with x ruff format | bundle exec rubocop -a | uvx black@24 .
        pipx run black . | hatch run dev:black . | npx -y prettier@3 -w . | pnpm exec eslint --fix | uv tool run black .
    """,
    "publish": """
        npm publish | npm --tag next publish | npm publish --dry-run=false | pnpm -r publish | yarn npm publish
        bun publish | npm unpublish x@1 | npm deprecate x old | npm owner add me x | npm dist-tag add x@1 latest
        python -m twine upload dist/x | uv publish | poetry publish --build | hatch publish | flit publish | pdm publish
        cargo publish -p x | cargo yank --version 1 | cargo owner --add me | gem push x.gem | gem yank x -v 1
        mvn clean deploy | ./gradlew :lib:publish | nuget push x | pod trunk push | npx @vscode/vsce publish
        npx lerna publish | npx @changesets/cli publish | pnpm changeset publish | npx semantic-release | np
        goreleaser release --clean | deno publish | python setup.py sdist upload
    """,
    "trust": """
        npm config set strict-ssl false | npm set strict-ssl=false | yarn config set enableStrictSsl false
        pip3 config set global.trusted-host x | poetry config certificates.x.cert false | npm config set cafile x.pem
        composer config -g disable-tls true | go env -w GOINSECURE=x
    """,
    TOKEN: "npm token create | pnpm config get //x/:_authToken | uv auth token x | composer config github-oauth.x",
    "": """
        npm install | npm ci | yarn | pnpm install --frozen-lockfile | npm i -g x | npm i x --no-save | npm version
        npm install --omit dev | uv sync | uv version | poetry install | pipenv install | bundle install | go test ./...
        cargo build | cargo fmt --check | cargo add x --dry-run | pip install x | deno fmt --check | yarn set version 4
        npm publish --dry-run | npm publish --help | npm publish --registry http://localhost:4873 | npm pack
        npm view publish | npm owner ls x | npm dist-tag ls | npm token list | cargo publish --dry-run | twine check x
        uv publish --dry-run | cargo owner --list | gem owner x | mvn install | ./gradlew publishToMavenLocal
        gradle build -x publish | semantic-release --dry-run | goreleaser release --snapshot | goreleaser check
        changeset status | lerna ls | npm config set strict-ssl true | npm config get registry | pip config list
        poetry config pypi-token.pypi x | go env GOINSECURE | uv run pytest -k publish | T=$(uv auth token x)
    """,
}


@pytest.mark.parametrize("kind", CASES)
def test_kinds(box, kind):
    commands = [command.strip() for line in CASES[kind].strip().split("\n") for command in line.split(" | ")]
    found = {command: kinds(box, command) - {"read:file:executed"} for command in commands}
    assert {command: kinds for command, kinds in found.items() if kinds != set(kind.split())} == {}
