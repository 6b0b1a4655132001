"""Database clients, stores, ORMs and hosted back ends."""

from support.effects import effects, kinds
from support.families import cases

TABLE = {
    "database": r"""
        psql -h db -U app shop -c 'SELECT 1' -c 'DROP TABLE orders'
        psql "$DATABASE_URL" -Atc "TRUNCATE $TABLE"
        psql <<'SQL'⏎BEGIN;⏎drop table a;⏎COMMIT;⏎SQL
        echo 'UPDATE users SET active = 0;' | mysql -uroot -pe shop
        mariadb --execute='DELETE FROM a'
        sqlite3 -header data/app.sqlite 'SELECT 1' 'DELETE FROM orders'
        sqlite3 :memory: "ATTACH 'app.db' AS a; DROP TABLE a.orders"
        sqlite3 file:app.db '.restore old.db'
        duckdb app.duckdb -c 'DROP TABLE a'
        sqlcmd -S db -Q 'DROP DATABASE shop'
        clickhouse client --query 'TRUNCATE TABLE hits'
        cqlsh -e 'DROP KEYSPACE shop'
        snowsql -q 'DROP SCHEMA raw'
        bq query --nouse_legacy_sql 'DROP TABLE d.t'
        bq rm -r -f dataset
        turso db shell shop 'DROP TABLE a'
        wrangler d1 execute shop --remote --command 'DELETE FROM a'
        dropdb -h db --if-exists shop
        pg_restore -cd shop shop.dump
        mysqladmin -u root -p drop shop
        redis-cli -n 2 FLUSHDB async
        echo flushall | valkey-cli
        redis-cli eval "return redis.call('flushall')" 0
        mongosh shop --eval 'db.orders.deleteMany( { } )'
        mongosh --eval 'db.getSiblingDB("shop").dropDatabase()'
        mongorestore --drop dump
        etcdctl del --prefix /
        kafka-topics.sh --bootstrap-server b:9092 --delete --topic orders
        rabbitmqctl purge_queue jobs
        npx prisma migrate reset --force
        prisma db push --accept-data-loss
        drizzle-kit push --force
        supabase db reset
        rails db:drop db:create
        bundle exec rake db:migrate VERSION=0
        rails runner 'User.delete_all'
        RAILS_ENV=test DATABASE_URL=postgres://db/shop rails db:reset
        django-admin flush --noinput
        manage.py migrate shop zero
        manage.py shell -c 'User.objects.all().delete()'
        alembic -c a.ini downgrade base
        flask --app shop db downgrade base
        artisan migrate:fresh --seed
        artisan migrate:fresh --env=testing
        knex migrate:rollback --all
        sequelize db:migrate:undo:all
        typeorm -d source.ts schema:drop
        flyway -url=jdbc:postgresql://db/shop clean
        liquibase drop-all
        diesel database reset
        sqlx database drop -y
        goose -dir db postgres "$URL" reset
        dbmate drop
        migrate -path db -database "$URL" down
        mix do ecto.drop, ecto.create
        dotnet ef database update 0
    """,
    "": r"""
        psql -c "SELECT count(*) FROM audit WHERE action = 'DROP TABLE'"
        psql -c 'DELETE FROM a WHERE id = 1'
        psql -c "$QUERY"
        psql -f missing.sql
        echo 'DROP TABLE a' | psql -c 'SELECT 1'
        pg_dump shop | psql copy
        mysql -e 'SHOW TABLES # drop table a'
        sqlite3 :memory: 'CREATE TABLE a (x); DROP TABLE a'
        sqlite3 /tmp/try.db 'DROP TABLE a'
        sqlite3 "$(mktemp)" 'DROP TABLE a'
        sqlite3 'file:/tmp/try.db?cache=shared' 'DROP TABLE a'
        echo 'DROP TABLE a' | sqlite3
        sqlite3 --readonly app.db 'DELETE FROM a'
        duckdb -c 'DROP TABLE a'
        clickhouse local -q 'DROP TABLE a'
        bq query --dry_run 'DROP TABLE d.t'
        turso db shell shop 'SELECT 1'
        wrangler d1 migrations apply shop
        wrangler deploy --dry-run
        wrangler kv key get delete
        dropdb --help
        pg_restore -d shop shop.dump
        pg_restore --clean -f - shop.dump
        mysqladmin status
        redis-cli GET flushall
        redis-cli DEL session:1
        mongosh --eval 'db.orders.deleteMany({paid: false})'
        mongosh --eval 'db.log.find({text: "db.a.drop()"}) // db.a.drop()'
        mongorestore --drop --dryRun dump
        etcdctl del key
        kafka-consumer-groups --reset-offsets --to-earliest --group g
        prisma migrate dev --name reset
        prisma db push
        DATABASE_URL=file:/tmp/try.db prisma migrate reset
        drizzle-kit check
        supabase migration list reset
        supabase db push --dry-run
        rails db:migrate db:seed
        rails db:rollback
        RAILS_ENV=test rails db:reset
        rake db:drop RAILS_ENV=test
        rake -T db:drop
        rails runner 'User.where(id: 1).delete_all'
        manage.py migrate
        manage.py sqlflush
        manage.py migrate shop zero --fake
        alembic downgrade -1
        artisan migrate
        knex migrate:latest
        flyway migrate
        goose up
        migrate -path db down 1
        MIX_ENV=test mix ecto.reset
        mix format --check-formatted
        dotnet ef database update
        dotnet ef database drop --dry-run
    """,
    "write": "mix format\ndotnet format\npsql -c 'SELECT 1' -o rows.txt",
    "service": "redis-cli shutdown nosave",
    "deploy": "wrangler deploy\nwrangler pages deploy dist\nsupabase db push",
    "hosted": "wrangler r2 bucket delete media\nsupabase projects delete abc",
    "publish": "dotnet nuget push a.nupkg\nmix hex.publish",
    "read:credential:conversation": "turso db tokens create shop",
}


def test_sql_is_read_from_files(fresh):
    fresh.write(
        "feature", {"wipe.sql": "\ufeff-- start over\r\nDROP TABLE a;\r\n", "all.sql": "\\i all.sql\n\\i wipe.sql"}
    )
    for command in ("psql -f wipe.sql", "mysql < wipe.sql", "cat wipe.sql | psql", "sqlite3 a.db '.read wipe.sql'"):
        assert kinds(fresh, command) == {"database"}, command
    assert kinds(fresh, "psql -f all.sql") == {"database"}
    (fresh.path("feature") / "wide.sql").write_text("DROP TABLE a", encoding="utf-16")
    assert kinds(fresh, "sqlcmd -i wide.sql") == {"database"}
    assert kinds(fresh, "echo 'TRUNCATE a' > new.sql && psql -f new.sql") == {"write", "database"}


def test_laravel_has_a_test_database_only_with_its_own_settings(fresh):
    fresh.write("feature", {".env.testing": "DB_DATABASE=testing\n"})
    assert kinds(fresh, "artisan migrate:fresh --env=testing") == set()


def test_the_target_is_named(box):
    assert effects(box, "dropdb -U app shop")[-1].what == "drop the database shop"
    assert effects(box, "mongosh --eval 'db.orders.drop()'")[-1].what == "drop the collection orders"


@cases(TABLE)
def test_kinds(box, command, expected):
    assert kinds(box, command) == expected
