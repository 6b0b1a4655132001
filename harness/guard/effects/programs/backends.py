"""Hosted back ends with a database at their heart: Supabase, Cloudflare, Turso, Neon, PlanetScale and Convex."""

from __future__ import annotations

from harness.guard.effects.programs.databases import sql_in
from harness.guard.effects.programs.table import generates, prints, prints_named, tool, uploads

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.programs.table import Deed

DROP: Deed = ("database", "delete the database {}")
REWIND: Deed = ("database", "put the database back to an earlier state")
DELETE: Deed = ("hosted", "delete {} for good")


tool(
    __name__,
    "supabase",
    {
        "db reset --linked|--db-url|--remote": ("database", "drop every table of the remote database"),
        "db reset": ("database", "drop every table of the local database"),
        "db query": sql_in(files="-f --file", skipped=0),
        "migration|functions new": generates,
        "db push !--local": ("deploy", "apply migrations to the remote database"),
        "migration down --linked|--db-url|--remote": ("database", "undo migrations of the remote database"),
        "stop --no-backup": ("database", "delete the local database's volumes"),
        "functions deploy": ("deploy", "deploy edge functions {}"),
        "config push": ("deploy", "replace the remote project's configuration"),
        "backups restore": REWIND,
        "projects api-keys": prints("the project's API keys"),
        "projects|branches|functions|domains|vanity-subdomains delete": DELETE,
        "storage rm": DELETE,
        "secrets unset": DELETE,
        "sso remove": DELETE,
    },
    "--workdir --project-ref --db-url --profile -o --output -p --password -f --file",
    "-h --dry-run",
)
tool(
    __name__,
    "wrangler",
    {
        "d1 execute": sql_in("--command", "--file"),
        "d1 delete": DROP,
        "d1 time-travel restore": REWIND,
        "deploy|publish": ("deploy", "deploy the Worker"),
        "pages|versions|triggers deploy|publish": ("deploy", "deploy {} to Cloudflare"),
        "rollback": ("deploy", "roll back the live Worker"),
        "delete": ("hosted", "delete the Worker {}"),
        "r2 object put": uploads("-f --file"),
        "auth token": prints("a Cloudflare token"),
        "... get|list|put|create|info": None,
        "... delete|delete-vectors !--local": DELETE,
        "workflows instances terminate-all": ("deploy", "end every running instance of {}"),
        "... registries credentials": prints("a registry password"),
        "queues purge": ("database", "delete the messages of {}"),
    },
    "-c -e -f --config --env --cwd --command --file --binding --namespace-id --persist-to",
    "-h --dry-run",
)
tool(
    __name__,
    "turso",
    {
        "db shell": sql_in(skipped=1),
        "db destroy": DROP,
        "group|org destroy": DELETE,
        "db|group tokens invalidate": ("hosted", "invalidate every token of {}"),
        "db|group tokens create": prints("a database token"),
        "auth token": prints("a Turso token"),
    },
    "--instance --location",
    "-h",
)
tool(
    __name__,
    "neonctl neon pscale",
    {
        "databases|database|db|branches|branch|projects|project delete": DROP,
        "branches|branch reset|restore": REWIND,
        "backup delete": ("backup", "delete the backup {}"),
        "deploy-request deploy": ("deploy", "deploy a schema change to {}"),
        "password|service-token create": prints("a database password"),
        "connection-string|cs": prints("a database password"),
        "shell": sql_in(),
    },
    "--project-id --org -o --output",
    "-h",
)
tool(
    __name__,
    "convex",
    {
        "deploy !--preview-create": ("deploy", "deploy the backend to production"),
        "import --replace|--replace-all": ("database", "replace the deployment's tables with {}"),
        "env remove|rm|unset": DELETE,
        "env list !--names-only": prints("the deployment's variables"),
        "env get": prints_named,
    },
    "--table --cmd --preview-create --deployment",
    "-h --dry-run",
)
