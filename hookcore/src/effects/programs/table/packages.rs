//! Package managers, and the commands that they run.

use super::super::super::scripts::Language;
use super::super::spec::Flag::{self, *};
use super::super::spec::Role::{self, *};
use super::super::spec::{Program, Rest, each, program, wrapper};

const NPM_VALUES: &str = "-w --workspace --package --registry --cache --loglevel --tag --otp --omit --include --access \
    --scope --script-shell --node-options --location --before --install-strategy --userconfig --globalconfig";
const NPM: &[(&str, Role)] = &[(NPM_VALUES, Text), ("--prefix -C", Folder)];
const NPM_SWITCHES: &[(&str, Flag)] = &[(
    "-s --silent -q --quiet -d --verbose -g --global -y --yes --no -f --force --if-present --ignore-scripts --workspaces \
     -ws --ws --include-workspace-root --dry-run --json -D --save-dev --offline --prefer-offline --foreground-scripts",
    Ignored,
)];
const NPX: &[(&str, Role)] = &[("-c --call", Shell), (NPM_VALUES, Text), ("--prefix -C", Folder), ("-p --shell", Text)];
const PNPM: &[(&str, Role)] = &[
    (
        "-F --filter --filter-prod --package --registry --reporter --loglevel --workspace-concurrency --resume-from",
        Text,
    ),
    ("--test-pattern --changed-files-ignore-pattern --store-dir --tag --otp --access --allow-build", Text),
    ("-C --dir --prefix", Folder),
];
const PNPM_SWITCHES: &[(&str, Flag)] = &[
    ("-c --shell-mode", Operands(Rest::ShellWords)),
    (
        "-w --workspace-root -r --recursive -s --silent -g --global --parallel --stream --sequential --if-present \
         --no-bail --aggregate-output --include-workspace-root --ignore-scripts --dry-run -D --save-dev",
        Ignored,
    ),
];
const YARN: &[(&str, Role)] = &[
    ("-p --package --registry --cache-folder --modules-folder --mutex --network-timeout --tag --otp --access", Text),
    ("--cwd", Folder),
];
const YARN_SWITCHES: &[(&str, Flag)] = &[(
    "-s --silent --verbose --offline --json --non-interactive --ignore-scripts -T --top-level -B -D --dev",
    Ignored,
)];
const BUN: &[(&str, Role)] = &[
    ("-e --eval -p --print", Code),
    ("--env-file -c --config", Load),
    ("--cwd", Folder),
    ("-F --filter -r --preload --shell --port --conditions --elide-lines -d --define -l --loader", Text),
];
const BUN_SWITCHES: &[(&str, Flag)] = &[("-b --bun --silent --watch --hot --smol --if-present --workspaces", Ignored)];
const RIMRAF: Program = each("rimraf", Delete).always(&[Recursive]);
const UV: &[(&str, Role)] = &[
    (
        "--with -w --with-requirements --with-editable --from --spec -p --python --package --project --extra --group",
        Text,
    ),
    ("--only-group --no-group --no-extra --index --default-index -i --index-url --extra-index-url --find-links", Text),
    ("--cache-dir --config-file --color --exclude-newer --resolution --prerelease --link-mode --pip-args", Text),
    ("-e --environment --manifest-path", Text),
    ("--env-file", Load),
    ("--directory -C", Folder),
];

#[rustfmt::skip]
pub(super) const PACKAGES: &[Program] = &[
    wrapper("npx bunx pnpx").values(NPX),
    each("npm", Text).verbs(1).values(NPM).switches(NPM_SWITCHES).subcommands(&[wrapper("exec x").values(NPX)]),
    each("pnpm", Text).verbs(1).values(PNPM).switches(PNPM_SWITCHES)
        .subcommands(&[wrapper("exec dlx").values(PNPM).switches(PNPM_SWITCHES), RIMRAF]),
    each("yarn yarnpkg", Text).verbs(1).values(YARN).switches(YARN_SWITCHES)
        .subcommands(&[wrapper("exec dlx").values(YARN), RIMRAF]),
    each("bun", Guess).runs(Language::JavaScript).values(BUN).switches(BUN_SWITCHES).subcommands(&[
        wrapper("x").values(&[("-p --package", Text)]),
        program("exec", Rest::ShellWords),
        each("run", Guess).runs(Language::JavaScript).values(BUN).switches(BUN_SWITCHES),
        each("install i add a remove rm update outdated link unlink publish pm patch init create c upgrade audit why info", Text),
        each("test build", Guess),
    ]),
    wrapper("corepack"),
    wrapper("uvx").values(UV),
    each("uv pipx poetry pipenv pdm hatch rye pixi", Text).verbs(1).values(UV).subcommands(&[
        wrapper("run").values(UV),
        each("tool", Text).verbs(1).subcommands(&[wrapper("run").values(UV)]),
        each("pip python", Text).verbs(1).values(UV),
    ]),
    each("pip", Guess).verbs(1)
        .values(&[
            ("-r --requirement -c --constraint --cert --client-cert", Load),
            ("-i --index-url --extra-index-url -f --find-links -t --target --python --proxy --timeout --retries", Text),
            ("--cache-dir --log --trusted-host --prefix --root", Text),
        ])
        .switches(&[("-q --quiet -v --verbose -U --upgrade --user --isolated --no-input --no-cache-dir -y --yes", Ignored)]),
    each("conda mamba micromamba", Text).verbs(1)
        .subcommands(&[wrapper("run").values(&[("-n --name -p --prefix -r --root-prefix", Text), ("--cwd", Folder)])]),
    each("cargo", Guess).verbs(1)
        .values(&[("-p --package -F --features --target --bin --example --test --bench --profile --registry --color -Z -j", Text)])
        .switches(&[("-q --quiet -v --verbose --locked --offline --frozen --release --workspace --dry-run", Ignored)]),
    each("go gem twine composer dotnet nuget rustup vsce lerna changeset flit maturin", Guess).verbs(1),
    each("apt apt-get brew apk dnf yum zypper snap flatpak port choco winget scoop", Text).verbs(1),
    each("dpkg rpm pacman apt-cache", Text),
];
