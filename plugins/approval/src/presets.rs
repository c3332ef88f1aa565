//! Ready-made lists of what to hold.

use hookpolicy::{Command, SqlEffect, Statement};

use crate::pattern::{Doubt, matches};

#[derive(Clone, Copy, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Preset {
    DatabaseWrites,
    Deploys,
}

/// Programs, and the words after any of them that make a call count. An empty entry stands for any call.
type Table = &'static [(&'static str, &'static [&'static str])];

#[rustfmt::skip]
const DEPLOYS: Table = &[
    ("kubectl oc", &[
        "apply", "create", "delete", "drain", "edit", "patch", "replace", "run", "scale", "set", "rollout restart",
        "rollout undo", "rollout resume",
    ]),
    ("helm", &["install", "upgrade", "rollback", "uninstall", "delete"]),
    ("helmfile", &["apply", "sync", "destroy"]),
    ("argocd", &["app sync", "app rollback", "app delete"]),
    ("terraform tofu terragrunt", &["apply", "destroy", "run-all apply", "run-all destroy", "run apply", "run destroy"]),
    ("pulumi", &["up", "update", "destroy"]),
    ("cdk cdktf sam", &["deploy", "destroy", "delete", "sync"]),
    ("serverless sls sst", &["deploy", "remove", "rollback"]),
    ("aws", &[
        "cloudformation deploy", "cloudformation create-stack*", "cloudformation update-stack*",
        "cloudformation delete-stack*", "cloudformation execute-change-set", "deploy create-deployment", "ecs deploy",
        "ecs update-service", "elasticbeanstalk update-environment", "lambda update-function-*",
    ]),
    ("gcloud", &["* deploy", "alpha * deploy", "beta * deploy", "run jobs deploy", "run services update*", "deploy releases create"]),
    ("az", &["deployment * create", "webapp deploy", "webapp up", "containerapp up", "containerapp update", "functionapp deploy"]),
    ("azd", &["up", "deploy", "down"]),
    ("fly flyctl firebase netlify eb kamal skaffold", &["deploy", "redeploy", "rollback"]),
    ("wrangler", &["deploy", "publish", "rollback", "pages deploy", "versions deploy"]),
    ("vercel", &["deploy", "promote", "rollback", "--prod"]),
    ("railway", &["up", "redeploy"]),
    ("heroku", &["container:release", "pipelines:promote", "releases:rollback"]),
    ("git", &["push heroku", "push dokku"]),
    ("cap", &["* deploy"]),
    ("nomad", &["run", "stop", "job run", "job stop"]),
    ("ansible-playbook", &[""]),
    ("docker podman", &["push", "image push", "stack deploy", "service update", "--push"]),
    ("npm pnpm yarn bun", &["publish", "npm publish", "deploy", "deploy:*", "run deploy", "run deploy:*"]),
    ("cargo poetry uv", &["publish"]),
    ("twine", &["upload"]),
    ("gem", &["push"]),
    ("gh", &["release create"]),
    ("make just task", &["deploy", "deploy[-_:]*"]),
    ("deploy deploy.sh", &[""]),
    ("sh bash", &["deploy.sh", "*/deploy.sh"]),
];

#[rustfmt::skip]
const MIGRATIONS: Table = &[
    ("createdb dropdb createuser dropuser mysqlimport mongoimport mongorestore", &[""]),
    ("pg_restore", &["-d", "--dbname"]),
    ("mysqladmin", &["create", "drop"]),
    ("alembic", &["upgrade", "downgrade", "stamp"]),
    ("flask", &["db upgrade", "db downgrade"]),
    ("manage.py django-admin", &["migrate", "flush", "loaddata"]),
    ("python*", &["*manage.py migrate", "*manage.py flush", "*manage.py loaddata"]),
    ("rails rake", &[
        "db:migrate", "db:migrate:up", "db:migrate:down", "db:migrate:redo", "db:migrate:reset", "db:rollback",
        "db:create", "db:drop*", "db:reset", "db:seed*", "db:setup", "db:prepare", "db:schema:load", "db:truncate_all",
    ]),
    ("php", &[
        "*artisan migrate", "*artisan migrate:fresh", "*artisan migrate:re*", "*artisan migrate:rollback",
        "*artisan db:seed", "*artisan db:wipe", "*console doctrine:migrations:migrate",
    ]),
    ("mix", &["ecto.migrate", "ecto.rollback", "ecto.reset", "ecto.drop"]),
    ("prisma", &["migrate deploy", "migrate dev", "migrate reset", "db push", "db execute", "db seed"]),
    ("drizzle-kit", &["push", "migrate"]),
    ("knex", &["migrate:latest", "migrate:up", "migrate:down", "migrate:rollback", "seed:run"]),
    ("sequelize sequelize-cli", &["db:migrate", "db:migrate:undo*", "db:seed*", "db:drop"]),
    ("typeorm", &["migration:run", "migration:revert", "schema:sync", "schema:drop"]),
    ("flyway", &["migrate", "clean", "undo", "repair"]),
    ("liquibase", &["update", "rollback", "drop-all"]),
    ("dbmate migrate", &["up", "down", "drop", "migrate", "rollback"]),
    ("atlas", &["migrate apply", "schema apply"]),
    ("diesel", &["migration run", "migration revert", "migration redo", "database reset"]),
    ("sqlx", &["migrate run", "migrate revert", "database drop", "database reset"]),
    ("dotnet", &["ef database update", "ef database drop"]),
    ("supabase", &["db push", "db reset"]),
    ("aws", &[
        "dynamodb put-item", "dynamodb update-*", "dynamodb delete-*", "dynamodb batch-write-item",
        "dynamodb transact-write-items", "rds delete-db-*",
    ]),
];

impl Preset {
    pub fn name(self) -> &'static str {
        match self {
            Self::DatabaseWrites => "database-writes",
            Self::Deploys => "deploys",
        }
    }

    pub fn doing(self) -> &'static str {
        match self {
            Self::DatabaseWrites => "Changing a database",
            Self::Deploys => "Deploying or publishing",
        }
    }

    pub fn holds(self, command: &Command, doubt: Doubt) -> bool {
        match self {
            Self::DatabaseWrites => lists(MIGRATIONS, command, doubt) || command.sql().iter().any(may_write),
            Self::Deploys => lists(DEPLOYS, command, doubt),
        }
    }
}

/// What can't be seen, such as a script that isn't there, counts as a write.
pub fn may_write(statement: &Statement) -> bool {
    statement.effect() != SqlEffect::Read
}

fn lists(table: Table, command: &Command, doubt: Doubt) -> bool {
    // For an interpreter, an unknown operand is any script at all, and no sign of this one.
    let doubt = if matches!(command.usual_name(), "sh" | "bash" | "php" | "python") { Doubt::Fails } else { doubt };
    let is_listed = table.iter().any(|(programs, calls)| {
        let mut programs = programs.split(' ').filter(|program| hookpolicy::wildcard(program, command.usual_name()));
        programs.any(|program| calls.iter().any(|call| matches(&format!("{program} {call}"), command, doubt)))
    });
    is_listed && !is_rehearsal(command)
}

fn is_rehearsal(command: &Command) -> bool {
    let own: &[&str] = match command.usual_name() {
        "ansible-playbook" => &["--check", "--syntax-check", "--version"],
        "terraform" | "tofu" => &["-help"],
        "alembic" => &["--sql"],
        "make" => &["-n"],
        _ => &[],
    };
    command.parsed().has(&["--help", "--dry-run"]) || command.parsed().has(own)
}
