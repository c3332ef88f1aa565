//! Shells and other interpreters.

use super::super::super::scripts::Language;
use super::super::spec::Flag::*;
use super::super::spec::Role::*;
use super::super::spec::{Program, Rest, Style, each};

const LINE_BY_LINE: &[(&str, super::super::spec::Flag)] =
    &[("-i", InPlace), ("-n -p", Operands(Rest::Each(Read))), ("-c", Inert)];

pub(super) const INTERPRETERS: &[Program] = &[
    each("sh bash zsh dash ash ksh mksh rbash fish csh tcsh", Guess)
        .runs(Language::Shell)
        .values(&[("-o -O", Text), ("--rcfile --init-file", Load)])
        .switches(&[("-c --command", CodeOperand), ("-s", CodeOnStdin), ("-n", Inert)]),
    each("python pypy py ipython", Guess).runs(Language::Python).values(&[
        ("-c", Code),
        ("-m", Prefix),
        ("-W -X", Text),
    ]),
    each("node nodejs tsx ts-node zx", Guess)
        .runs(Language::JavaScript)
        .values(&[
            ("-e --eval -p --print -pe", Code),
            ("--env-file --env-file-if-exists", Load),
            ("-r --require --import --loader --input-type -C --conditions", Text),
        ])
        .switches(&[("-c --check", Inert)]),
    each("deno", Guess).subcommands(&[
        each("eval", Guess).runs(Language::JavaScript).always(&[CodeOperand]),
        each("run", Guess).runs(Language::JavaScript),
    ]),
    each("perl", Guess).runs(Language::Perl).values(&[("-e -E", Code), ("-M -m -I -F", Text)]).switches(LINE_BY_LINE),
    each("ruby", Guess)
        .runs(Language::Ruby)
        .values(&[("-e", Code), ("-r -I -F", Text), ("-C", Folder)])
        .switches(LINE_BY_LINE),
    each("php", Guess)
        .runs(Language::Php)
        .values(&[("-r", Code), ("-f", Script), ("-d -c -S -t", Text)])
        .switches(&[("-l", Inert)]),
    each("awk gawk mawk nawk", Read)
        .runs(Language::Awk)
        .always(&[CodeOperand])
        .values(&[
            ("-F --field-separator -v --assign -i --include", Text),
            ("-f --file", Script),
            ("-e --source", Code),
        ])
        .switches(&[("-i", InPlace)]),
    each("pwsh powershell", Guess)
        .runs(Language::PowerShell)
        .style(Style::Cmdlet)
        .values(&[
            ("-encodedcommand -ec", EncodedCode),
            ("-file", Script),
            ("-executionpolicy -ep -windowstyle", Text),
            ("-workingdirectory", Folder),
        ])
        .switches(&[("-command", CodeOperand)]),
];
