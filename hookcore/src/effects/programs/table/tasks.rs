//! Programs that run a project's own targets and tasks.

use super::super::spec::Flag::*;
use super::super::spec::Role::*;
use super::super::spec::{Program, Rest, Style, each};

#[rustfmt::skip]
pub(super) const TASKS: &[Program] = &[
    each("make gmake gnumake", Text).always(&[Targets, Exhaustive])
        .values(&[
            ("-f --file --makefile", Script),
            ("-C --directory", Folder),
            ("-I --include-dir -o --old-file --assume-old -W --what-if --new-file --assume-new -E --eval", Text),
            ("-j --jobs -l --load-average -O --output-sync", Attached),
        ])
        .switches(&[("-n --just-print --dry-run --recon -q --question -t --touch -h --help -v --version", Inert)]),
    each("just", Text).always(&[Targets, Exhaustive])
        .values(&[
            ("-f --justfile", Script),
            ("-d --working-directory", Folder),
            ("-E --dotenv-path", Load),
            ("--set", NameThen(&Text)),
            ("--shell --shell-arg --color --command-color --chooser --dotenv-filename --dump-format --list-heading", Text),
            ("--list-prefix --timestamp-format --tempdir --ceiling --alias-style --completions", Text),
        ])
        .switches(&[
            ("-n --dry-run -l --list -s --show --summary --dump --evaluate --variables --groups --fmt", Inert),
            ("-h --help -V --version", Inert),
            ("-c --command", Operands(Rest::Command)),
        ]),
    each("rake", Guess).always(&[Targets]).values(&[("-f --rakefile", Load), ("-C --directory", Folder), ("-r -I -R", Text)]),
    each("gradle gradlew", Guess).always(&[Targets]).values(&[("-x --exclude-task -p --project-dir -D -P --tests", Text)]),
    each("mvn mvnw ant sbt", Guess).always(&[Targets]).style(Style::Words)
        .values(&[("-f --file -s --settings", Load), ("-P -pl --projects -rf -T", Text)]),
    each("task mage ninja invoke", Guess).always(&[Targets]).values(&[("-C -d --dir -t --taskfile -f -j", Text)]),
];
