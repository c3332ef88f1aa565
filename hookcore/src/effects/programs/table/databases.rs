//! Databases' clients, and the tools that manage their schemas.

use super::super::super::sql::Dialect;
use super::super::spec::Flag::*;
use super::super::spec::Role::*;
use super::super::spec::{Program, Style, each};

const MYSQL_CONNECTION: &str =
    "-u --user -h --host -P --port -S --socket -D --database --protocol --default-character-set";

#[rustfmt::skip]
pub(super) const DATABASES: &[Program] = &[
    each("psql ysqlsh vsql", Text).speaks(Dialect::Postgres).always(&[Exhaustive]).values(&[
        ("-c --command", Sql),
        ("-f --file", Input),
        ("-o --output -L --log-file", Write),
        ("-d --dbname -h --host -p --port -U --username -v --set --variable -P --pset -T --table-attr", Text),
        ("-F --field-separator -R --record-separator", Text),
    ]),
    // The password is attached or asked for: `-psecret`, `-p shop`.
    each("mysql mariadb mycli mysqlsh", Text).speaks(Dialect::MySql)
        .values(&[("-e --execute --init-command", Sql), ("-p", Attached), (MYSQL_CONNECTION, Text)]),
    each("mysqladmin mariadb-admin mysqldump", Text).values(&[("-p", Attached), (MYSQL_CONNECTION, Text)]),
    each("sqlite sqlite3 duckdb", Sql).speaks(Dialect::Sqlite).style(Style::Words).always(&[Exhaustive]).leading(&[Guess]).values(&[
        ("-cmd --cmd -c -s", Sql),
        ("-init --init -f", Input),
        ("-separator --separator -newline --newline -nullvalue --nullvalue -vfs -maxsize -mmap -nonce -escape", Text),
        ("-lookaside -pagecache", NameThen(&Text)),
    ]),
    each("sqlcmd osql mssql-cli", Guess).speaks(Dialect::SqlServer)
        .values(&[("-Q -q --query", Sql), ("-i --input-file", Input), ("-o", Write), ("-S -U -P -d -H -l -t -s -w -h -v", Text)]),
    each("clickhouse clickhouse-client snowsql", Guess).speaks(Dialect::Any)
        .values(&[("-q --query", Sql), ("--queries-file --filename -f", Input)]),
    each("cockroach cqlsh ycqlsh", Guess).speaks(Dialect::Postgres).values(&[("-e --execute", Sql), ("-f --file", Input)]),
    each("bq", Guess).speaks(Dialect::Any).verbs(1).values(&[("--project_id --location --format", Text)]),
    each("pgcli litecli isql sqlplus sql usql trino presto beeline hive spark-sql impala-shell influx db2 dolt", Guess)
        .speaks(Dialect::Any)
        .values(&[("-c -e -q --command --execute --query -execute", Text)]),
    each("redis-cli valkey-cli keydb-cli", Text).speaks(Dialect::Redis).always(&[Exhaustive]).values(&[
        ("--eval", Input),
        ("-h -p -s -a -u -n -r -i -d -D -t -X --user --pass --sni --pattern --count --pipe-timeout --tls-ciphers", Text),
        ("--cacert --cacertdir --cert --key", Load),
        ("--rdb", Write),
    ]),
    each("mongosh mongo", Text).speaks(Dialect::Mongo)
        .values(&[("--eval", Sql), ("-f --file", Input), ("--host --port -u --username -p --password --authenticationDatabase", Text)]),
    each("dropdb dropuser createdb createuser pg_restore pg_dropcluster", Guess)
        .values(&[("-h --host -p --port -U --username -d --dbname --maintenance-db -O --owner", Text)]),
    each("mongorestore mongoimport kafka-topics kafka-topics.sh", Guess),
    each("alembic", Guess).verbs(1).values(&[("-c --config", Load), ("-n --name -x -m --message", Text)]),
    each("prisma sqlx diesel supabase turso pscale neonctl neon atlas", Guess).verbs(2).values(&[("--schema --config", Load)]),
    each(
        "drizzle-kit knex sequelize sequelize-cli typeorm typeorm-ts-node-commonjs typeorm-ts-node-esm mikro-orm dbmate \
         django-admin manage.py rails mix artisan flask etcdctl",
        Guess,
    ).verbs(1),
    each("flyway liquibase goose migrate", Guess).style(Style::Words),
];
