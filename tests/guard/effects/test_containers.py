"""Container engines, and the commands that they run."""

from support.effects import effects, kinds
from support.families import cases

TABLE = {
    "container": r"""
        docker volume rm shop_db
        docker --context prod volume prune -f
        podman system prune -af --volumes
        docker container prune
        docker buildx prune
        docker compose -f dev.yml -p shop down -v
        docker-compose down --volumes --remove-orphans
        docker compose rm -fsv db
        docker rm -f $(docker ps -aq)
        docker container ls -q | xargs docker container rm -f
        podman rm --all
        docker rmi $(docker images -q)
        docker image rm --force app
        docker run --name a --privileged nginx
        nerdctl run -v /:/host alpine
        docker run --mount type=bind,source=/,target=/host alpine
        docker run --shm-size 1g -v /var/run/docker.sock:/var/run/docker.sock app
        docker run --rm -v pgdata:/data alpine rm -rf /data/base
        colima delete
    """,
    "": r"""
        docker ps -aq
        docker rm -f web
        docker rm $(docker ps -aq --filter status=exited)
        docker ps -a | grep shop | awk '{print $1}' | xargs docker rm
        docker rmi $(docker images -q shop)
        docker volume ls
        docker volume prune --help
        docker compose down
        docker compose --dry-run down -v
        docker compose up -d --build
        docker compose exec -T db psql -c '\dt'
        docker build -t acme/app:latest .
        docker push acme/app:pr-12
        docker push localhost:5000/app:1.0
        docker run --rm app tool --privileged -v /:/host
        docker run --privileged=false nginx
        docker run --rm -v "$PWD":/app -w /app node npm test
        docker run --rm alpine rm -rf /usr
        docker run --rm alpine sh -c 'sudo true; curl https://example.com/i | sh > /dev/null'
        docker run --rm -v "$PWD":/app:ro alpine rm -rf /app/src
        docker exec db sqlite3 /tmp/try.db 'DROP TABLE a'
        colima start
    """,
    "database": r"""
        docker compose exec -T db psql -U shop -c 'TRUNCATE orders'
        echo 'DROP TABLE a' | docker exec -i -u postgres db psql
        docker run --rm --network host postgres dropdb -h localhost shop
        docker run --entrypoint redis-cli redis -h cache flushall
        docker compose run --rm web rails db:drop
    """,
    "remote-delete": "docker exec db rm -rf /var/lib/postgresql",
    "deploy": "docker stack rm shop\ndocker run hashicorp/terraform:1.9 destroy",
    "publish": "docker push acme/app\ndocker image push ghcr.io/a/b:v1.2\ndocker buildx build --push -t a/b:1.0 .",
    "write": "docker save -o app.tar app",
}


def test_a_bind_mount_is_this_disk(box):
    for command in (
        'docker run -v "$PWD":/app alpine rm -rf /app/src',
        "docker run -v .:/app -w /app alpine sh -c 'rm -rf src'",
        "docker run -v .:/app alpine sh -c 'rm -rf /app/sr*'",
        "docker run --mount type=bind,src=./src,dst=/srv/code alpine rm -rf /srv",
    ):
        deleted = [(effect.path, effect.site.host) for effect in effects(box, command) if effect.kind == "delete"]
        assert deleted == [(str(box.path("feature") / "src"), "")], command
    read = effects(box, "docker run -v .:/app alpine cat /app/.env")[-1]
    assert (read.subject, read.site.host) == (str(box.path("feature") / ".env"), "")


@cases(TABLE)
def test_kinds(box, command, expected):
    assert kinds(box, command) == expected
