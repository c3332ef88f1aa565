//! The files that git shows, moves and removes, and the commands that it runs.

use super::super::spec::Flag::*;
use super::super::spec::Role::{self, *};
use super::super::spec::{Output, Program, Rest, each, program, wrapper};

const NO_CONTENT: &str = "--stat --numstat --shortstat --name-only --name-status --quiet -s --no-patch";
const LOG_VALUES: &str = "-S -G --grep --author --since --until -n --format --pretty -U";

const REPOSITORY: (&str, Role) = ("-R --repo", Text);

pub(super) const GIT: &[Program] = &[
    each("git hub", Text)
        .always(&[Exhaustive])
        .values(&[
            ("-C", Folder),
            ("-c", Setting),
            ("--git-dir --work-tree --namespace --config-env --attr-source --super-prefix", Text),
        ])
        .subcommands(&[
            each("diff", Revision)
                .values(&[(LOG_VALUES, Text), ("--output", Write)])
                .switches(&[(NO_CONTENT, Quiet), ("--name-only", Prints(Output::SomePaths))]),
            each("show cat-file blame annotate", Revision)
                .values(&[(LOG_VALUES, Text), ("-L", Text)])
                .switches(&[(NO_CONTENT, Quiet)]),
            each("log", Text)
                .values(&[(LOG_VALUES, Text)])
                .switches(&[("-p -u --patch", Operands(Rest::Each(Revision)))]),
            each("grep", Revision)
                .leading(&[Text])
                .unless("-e")
                .values(&[("-e -A -B -C -m", Text)])
                .switches(&[("-l -L -q -c --name-only", Quiet), ("-l --name-only", Prints(Output::SomePaths))]),
            each("ls-files", Text)
                .values(&[("-x --exclude -X --exclude-from", Text)])
                .prints(Output::AllPaths)
                .switches(&[(
                    "-o --others -d --deleted -m --modified -i --ignored -u --unmerged -k --killed",
                    Prints(Output::SomePaths),
                )]),
            each("rev-parse", Text).switches(&[("--show-toplevel", Prints(Output::ProjectFolder))]),
            each("rm", Delete).switches(&[("-r", Recursive), ("--cached -n --dry-run", Inert)]),
            program("mv", Rest::Move).switches(&[("-n --dry-run", Inert)]),
            each("commit tag", Text).values(&[
                ("-F --file", Read),
                (
                    "-m --message -C --reuse-message -c --reedit-message --author --date --fixup --squash --trailer",
                    Text,
                ),
                ("-S --gpg-sign -u --untracked-files", Attached),
            ]),
            each("rebase", Text).values(&[("-x --exec", Shell), ("--onto -s --strategy -X --strategy-option", Text)]),
            each("push", Text).values(&[("-o --push-option --repo --receive-pack --exec --recurse-submodules", Text)]),
            each("clean", Text).values(&[("-e --exclude", Text)]),
            each("checkout", Text).values(&[("-b -B --orphan --conflict --pathspec-from-file", Text)]),
            each("switch", Text).values(&[("-c -C --create --force-create --orphan --conflict", Text)]),
            each("restore", Text).values(&[("-s --source --conflict --pathspec-from-file", Text)]),
            each("add stage reset", Text).values(&[("--chmod --pathspec-from-file", Text)]),
            each("stash", Text).verbs(1).values(&[("-m --message --pathspec-from-file", Text)]),
            each("update-ref merge", Text).values(&[("-m --message -s --strategy -X --strategy-option", Text)]),
            each("branch", Text).values(&[("-u --set-upstream-to --sort --format --points-at", Text)]),
            each("worktree", Text).verbs(1).values(&[("-b -B --reason --expire", Text)]),
            each("reflog remote notes lfs sparse-checkout", Text).verbs(1),
            each("clone fetch pull", Text)
                .values(&[("-b --branch -o --origin -c --config --depth --filter --reference -j --jobs", Text)]),
            each("submodule", Text).verbs(1).subcommands(&[program("foreach", Rest::ShellWords).always(&[Listed])]),
            each("bisect", Text).verbs(1).subcommands(&[wrapper("run").always(&[Listed])]),
            each("*", Text),
        ]),
    each("gh glab", Text).verbs(2).values(&[REPOSITORY]).subcommands(&[
        each("gist snippet", Guess)
            .verbs(1)
            .always(&[Exhaustive])
            .values(&[("-d --desc -f --filename -r --remove -t --title", Text), ("-a --add", Read)]),
        each("release", Guess).verbs(1).always(&[Exhaustive]).values(&[
            REPOSITORY,
            ("-F --notes-file", Read),
            (
                "-n --notes -t --title --target --notes-start-tag --discussion-category --pattern -D --dir -O --output",
                Text,
            ),
        ]),
        each("repo", Text)
            .verbs(1)
            .values(&[REPOSITORY, ("--visibility -d --description -s --source -b --branch", Text)]),
        each("pr issue mr", Text).verbs(1).values(&[
            REPOSITORY,
            ("-F --body-file", Read),
            ("-b --body -t --title", Text),
        ]),
        each("api", Text).values(&[
            ("--input", Read),
            ("-F --field", Upload),
            ("-f --raw-field -X --method -H --header -q --jq -t --template --hostname", Text),
        ]),
    ]),
];
