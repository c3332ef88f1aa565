//! The subcommands that destroy something. To guard another program, add a row.

use crate::rules::*;
use crate::subcommands::{Row, Tool, row};

const fn tool(programs: &'static str, rows: &'static [Row]) -> Tool {
    Tool { programs, rows }
}

const RECURSIVE: &str = "-r -R --recursive";
/// Deleting one small thing is routine.
const AWS_ROUTINE: &str = "delete-object delete-item delete-message* delete-tags delete-*-tagging delete-change-set \
    delete-log-stream delete-alarms";
const FRAMEWORK_RESETS: &str = "... db:drop|db:drop:*|db:reset|db:reset:*|db:purge|db:truncate*|db:migrate:reset|db:wipe|\
    db:seed:replant|db:fixtures:load|db:schema:load|db:structure:load|db:*:undo:all|migrate:fresh|migrate:reset|\
    migrate:refresh|migration:fresh|migration:reset|migration:refresh|ecto.drop|ecto.reset|schema:drop|schema:fresh|\
    doctrine:database:drop|doctrine:schema:drop|flyway:clean|flywayClean|liquibase:dropAll";
const FRAMEWORKS: &str = "rails rake mix php artisan sail console symfony sequelize sequelize-cli typeorm typeorm-* \
    mikro-orm payload ace knex mvn gradle";

#[rustfmt::skip]
pub(crate) static TOOLS: &[Tool] = &[
    // Disks
    tool("mkfs mkfs.* mke2fs mkdosfs mkntfs mkswap newfs newfs_* blkdiscard pvcreate nwipe scrub", &[row(&DISK_WIPE, "").on_disk()]),
    tool("wipefs", &[row(&DISK_WIPE, "").with("-a --all -o --offset").unless("-n --no-act").on_disk()]),
    tool("badblocks", &[row(&DISK_WIPE, "").with("-w").on_disk()]),
    tool("hdparm", &[row(&DISK_WIPE, "").with("--security-erase --security-erase-enhanced --trim-sector-ranges --write-sector")]),
    tool("nvme", &[row(&DISK_WIPE, "format|sanitize|delete-ns|write-zeroes")]),
    tool("cryptsetup", &[row(&DISK_WIPE, "luksFormat|luksErase|erase").on_disk()]),
    tool("sgdisk", &[
        row(&DISK_WIPE, "").with("-Z --zap-all -z --zap -o --clear").on_disk(),
        row(&DISK_LAYOUT, "").with("-d --delete -n --new").on_disk(),
    ]),
    tool("parted", &[
        row(&DISK_WIPE, "... mklabel*|mktable*").on_disk(),
        row(&DISK_LAYOUT, "... rm|mkpart*|resizepart").on_disk(),
    ]),
    tool("fdisk gdisk cfdisk sfdisk", &[row(&DISK_LAYOUT, "").unless("-l --list -d --dump -J --json -s -V -F").on_disk()]),
    tool("diskutil", &[
        row(&DISK_WIPE, "erase[DdVv]*|zero[Dd]isk|random[Dd]isk|secure[Ee]rase|partition[Dd]isk|reformat"),
        row(&DISK_LAYOUT, "apfs delete*|erase*"),
    ]),
    tool("Format-Volume Clear-Disk", &[row(&DISK_WIPE, "")]),
    tool("format format.com", &[row(&DISK_WIPE, "... ?:")]),
    tool("lvremove vgremove pvremove Remove-Partition diskpart", &[row(&DISK_LAYOUT, "").unless("-t --test")]),
    tool("zfs zpool", &[row(&DISK_LAYOUT, "destroy|labelclear").unless("-n")]),
    tool("btrfs", &[row(&DISK_LAYOUT, "sub* del*")]),
    tool("mdadm", &[row(&DISK_LAYOUT, "").with("--zero-superblock --create -C")]),

    // The machine
    tool("shutdown", &[row(&SHUTDOWN, "").unless("-c -k --show /a /[?]")]),
    tool("reboot halt poweroff Stop-Computer Restart-Computer", &[row(&SHUTDOWN, "").unless("-w --wtmp-only")]),
    tool("systemctl loginctl launchctl", &[row(&SHUTDOWN, "poweroff|reboot|soft-reboot|halt|kexec"), row(&KILL_ALL, "terminate-user|kill-user")]),
    tool("init telinit", &[row(&SHUTDOWN, "0|6")]),
    tool("killall5", &[row(&KILL_ALL, "")]),

    // Packages
    tool("npm pnpm yarn bun", &[row(&PUBLISH, "publish|unpublish"), row(&PUBLISH, "npm publish")]),
    tool("cargo poetry uv hatch pdm flit rye maturin deno jsr vsce ovsx lerna changeset", &[row(&PUBLISH, "publish|unpublish|yank").unless("--undo")]),
    tool("twine", &[row(&PUBLISH, "upload")]),
    tool("gem nuget", &[row(&PUBLISH, "push|yank|delete")]),
    tool("dotnet", &[row(&PUBLISH, "nuget push|delete")]),
    tool("mix", &[row(&PUBLISH, "hex.publish|hex.retire")]),
    tool("dart flutter", &[row(&PUBLISH, "pub publish").unless("-n")]),

    // Other version control, and forges
    tool("hg sl", &[row(&DISCARD, "revert"), row(&DISCARD, "update|up|checkout").with("-C --clean"), row(&CLEAN, "purge").unless("-p --print")]),
    tool("svn", &[row(&DISCARD, "revert")]),
    tool("gh glab", &[
        row(&FORGE_DELETE, "repo|release delete"),
        row(&FORGE_DELETE, "api */git/refs/*|*/branches/*").with("-X=DELETE --method=DELETE"),
        row(&FORGE_DELETE, "api repos/*|/repos/*").with("-X=DELETE --method=DELETE").unless("repos/*/*/* /repos/*/*/*"),
        row(&MAKE_PUBLIC, "repo edit").with("--visibility=public"),
        row(&MAKE_PUBLIC, "repo create").with("--public"),
        row(&MAKE_PUBLIC, "api").with("-f=private=false -F=private=false -f=visibility=public -F=visibility=public"),
        row(&FORCE_PUSH, "repo sync").with("--force"),
    ]),

    // Databases
    tool("dropdb dropuser pg_dropcluster", &[row(&DATABASE_DROP, "")]),
    tool("mysqladmin mariadb-admin", &[row(&DATABASE_DROP, "... drop")]),
    tool("pg_restore", &[row(&DATABASE_DROP, "").with("-c --clean")]),
    tool("mongorestore mongoimport", &[row(&DATABASE_DROP, "").with("--drop")]),
    tool(FRAMEWORKS, &[
        row(&DATABASE_DROP, FRAMEWORK_RESETS).unless("RAILS_ENV=test"),
        row(&DATABASE_DROP, "... doctrine:fixtures:load|hautelook:fixtures:load").unless("--append"),
        row(&DATABASE_DROP, "... migrate:rollback|ecto.rollback").with("--all"),
    ]),
    tool("node", &[row(&DATABASE_DROP, "ace|ace.js migration:fresh|migration:reset|migration:refresh|db:wipe|db:truncate")]),
    tool("python", &[row(&DATABASE_DROP, "*manage.py flush|reset_db|reset_schema")]),
    tool("django-admin django manage.py", &[row(&DATABASE_DROP, "flush|reset_db|reset_schema")]),
    tool("alembic flask", &[row(&DATABASE_DROP, "... downgrade base").unless("--sql")]),
    tool("drizzle-kit", &[row(&DATABASE_DROP, "push|push:*").with("--force")]),
    tool("goose", &[row(&DATABASE_DROP, "... reset"), row(&DATABASE_DROP, "... down-to 0")]),
    tool("migrate", &[row(&DATABASE_DROP, "... drop"), row(&DATABASE_DROP, "... down").with("-all --all")]),
    tool("atlas", &[row(&DATABASE_DROP, "schema clean")]),
    tool("sea-orm-cli", &[row(&DATABASE_DROP, "migrate fresh|reset|refresh")]),
    tool("wp", &[row(&DATABASE_DROP, "db reset|drop|clean"), row(&DATABASE_DROP, "site empty")]),
    tool("drush", &[row(&DATABASE_DROP, "sql:drop|sql-drop|site:install|site-install|si")]),
    tool("convex", &[row(&DATABASE_DROP, "import").with("--replace --replace-all")]),
    tool("cargo", &[row(&DATABASE_DROP, "sqlx database|db drop|reset")]),
    tool("prisma", &[row(&DATABASE_DROP, "migrate reset"), row(&DATABASE_DROP, "db push").with("--force-reset --accept-data-loss")]),
    tool("sqlx diesel", &[row(&DATABASE_DROP, "database|db drop|reset")]),
    tool("dotnet", &[row(&DATABASE_DROP, "ef database drop"), row(&DATABASE_DROP, "ef database update 0")]),
    tool("flyway liquibase dbmate", &[row(&DATABASE_DROP, "clean|drop|dropAll|drop-all")]),
    tool("supabase turso pscale neonctl neon", &[
        row(&DATABASE_DROP, "db|database|databases reset|destroy|delete"),
        row(&CLOUD_DELETE, "projects delete"),
    ]),
    tool("etcdctl", &[row(&DATABASE_DROP, "del").with("--prefix --from-key")]),
    tool("kafka-topics kafka-topics.sh", &[row(&DATABASE_DROP, "").with("--delete")]),

    // Clusters
    tool("kubectl oc k kubecolor", &[
        row(&KUBERNETES, "delete"),
        row(&KUBERNETES, "replace").with("--force"),
        row(&KUBERNETES, "apply").with("--prune"),
    ]),
    tool("helm", &[row(&KUBERNETES, "uninstall|delete|del|un")]),
    tool("helmfile skaffold flux istioctl kapp", &[row(&KUBERNETES, "destroy|delete|uninstall")]),
    tool("argocd", &[row(&KUBERNETES, "app|appset|proj delete")]),
    tool("eksctl kops kind minikube kubeadm", &[row(&KUBERNETES, "delete|reset"), row(&KUBERNETES, "kubectl delete")]),
    tool("k3d", &[row(&KUBERNETES, "cluster delete")]),

    // Infrastructure as code
    tool("terraform tofu terragrunt tf terramate", &[
        row(&INFRASTRUCTURE, "destroy|destroy-all"),
        row(&INFRASTRUCTURE, "apply").with("-destroy --destroy"),
        row(&INFRASTRUCTURE, "run-all|run|stack ... destroy"),
        row(&INFRASTRUCTURE, "run-all|run apply").with("-destroy"),
        row(&INFRASTRUCTURE, "state rm").unless("-dry-run"),
        row(&INFRASTRUCTURE, "workspace delete"),
    ]),
    tool("pulumi", &[row(&INFRASTRUCTURE, "destroy|down|dn"), row(&INFRASTRUCTURE, "stack rm")]),
    tool("cdk aws-cdk cdktf vagrant", &[row(&INFRASTRUCTURE, "destroy")]),
    tool("serverless sls sst sam amplify azd", &[row(&INFRASTRUCTURE, "remove|delete|down")]),

    // Containers
    tool("docker podman nerdctl", &[
        row(&CONTAINER_VOLUME, "volume rm|remove|prune"),
        row(&CONTAINER_VOLUME, "system prune").with("--volumes"),
        row(&CONTAINER_VOLUME, "system reset"),
        row(&CONTAINER_VOLUME, "compose down").with("-v --volumes --volume"),
        row(&CONTAINER_PRUNE, "system prune").with("-a --all"),
    ]),
    tool("docker-compose podman-compose", &[row(&CONTAINER_VOLUME, "down").with("-v --volumes --volume")]),

    // Clouds
    tool("aws", &[
        row(&CLOUD_DELETE, "s3 rm").with("--recursive"),
        row(&CLOUD_DELETE, "s3 rb"),
        row(&CLOUD_DELETE, "s3 sync").with("--delete"),
        row(&CLOUD_DELETE, "* delete-*|terminate-*|batch-delete-*|purge-*|schedule-key-deletion").unless(AWS_ROUTINE),
    ]),
    tool("gsutil", &[
        row(&CLOUD_DELETE, "rm").with("-r -R -a -I"),
        row(&CLOUD_DELETE, "rm ... *[*]*"),
        row(&CLOUD_DELETE, "rb"),
        row(&CLOUD_DELETE, "rsync").with("-d").unless("-n"),
    ]),
    tool("gcloud", &[
        row(&CLOUD_DELETE, "... storage rm").with(RECURSIVE),
        row(&CLOUD_DELETE, "... storage rm ... *[*]*"),
        row(&CLOUD_DELETE, "... storage rsync").with("--delete-unmatched-destination-objects"),
        row(&CLOUD_DELETE, "... delete|bulk-delete").unless("config describe list read"),
    ]),
    tool("az", &[
        row(&CLOUD_DELETE, "storage remove").with(RECURSIVE),
        row(&CLOUD_DELETE, "storage blob|file delete-batch"),
        row(&CLOUD_DELETE, "... delete|purge").unless("blob file appsettings tag show list"),
    ]),
    tool("azcopy", &[row(&CLOUD_DELETE, "rm|remove").with(RECURSIVE)]),
    tool("bq", &[row(&CLOUD_DELETE, "rm")]),
    tool("s3cmd s5cmd mc mcli b2", &[
        row(&CLOUD_DELETE, "rm|del").with(RECURSIVE),
        row(&CLOUD_DELETE, "rm|del ... *[*]*"),
        row(&CLOUD_DELETE, "rb"),
    ]),
    tool("rclone", &[row(&CLOUD_DELETE, "purge|delete").unless("-n")]),
    tool("doctl hcloud linode-cli scw oci ibmcloud openstack vultr-cli", &[row(&CLOUD_DELETE, "... delete|bulk-delete|terminate")]),
    tool("fly flyctl", &[row(&CLOUD_DELETE, "destroy"), row(&CLOUD_DELETE, "apps|volumes|volume|vol|machine|postgres destroy|delete")]),
    tool("heroku", &[row(&CLOUD_DELETE, "destroy|apps:destroy|apps:delete|addons:destroy"), row(&DATABASE_DROP, "pg:reset")]),
    tool("vercel railway", &[row(&CLOUD_DELETE, "rm|remove|delete"), row(&CLOUD_DELETE, "project rm|remove")]),
    tool("netlify firebase", &[row(&CLOUD_DELETE, "sites:delete|firestore:delete|database:remove|functions:delete")]),
    tool("wrangler", &[row(&CLOUD_DELETE, "delete"), row(&CLOUD_DELETE, "... d1|bucket|namespace|kv:namespace|bulk delete")]),
];
