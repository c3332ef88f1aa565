//! What a call will run is read: scripts, package scripts, Makefiles, justfiles and files of SQL.

use hookcore::Verdict::{Abstain, Allow, Ask, Deny};
use serde_json::json;

use crate::Guards;

fn with_files(config: &str, files: &[(&str, &str)]) -> Guards {
    let guards = Guards::with(config);
    files.iter().for_each(|(path, content)| drop(guards.home.write(path, content)));
    guards
}

fn reason(guards: &Guards, command: &str) -> String {
    guards.decide(guards.home.bash(command)).reason.unwrap_or_default()
}

#[test]
fn a_script_is_read_however_it_is_started() {
    let guards = with_files(
        "",
        &[
            ("wipe.sh", "#!/usr/bin/env bash\nset -e\necho cleaning\nrm -rf ~\n"),
            ("bin/bare", "rm -rf ~\n"),
            ("outer.sh", "#!/bin/sh\ncd \"$(dirname \"$0\")/bin\"\n./bare\n"),
            ("windows.sh", "\u{FEFF}#!/bin/bash\r\nrm -rf ~\r\n"),
            ("wipe.ps1", "Remove-Item -Recurse -Force ~\n"),
            ("tool.py", "#!/usr/bin/env python3\n'''\nrm -rf ~\n'''\n"),
            ("lib.sh", "wipe() { rm -rf ~; }\n"),
        ],
    );
    guards.assert_verdicts(&[
        ("./wipe.sh", Deny),
        ("bash wipe.sh", Deny),
        ("sh -ex ./wipe.sh", Deny),
        ("source wipe.sh", Deny),
        (". ./wipe.sh", Deny),
        ("sudo ./wipe.sh", Deny),
        ("bash < wipe.sh", Deny),
        ("cat wipe.sh | sh", Deny),
        ("cd bin && ./bare", Deny),
        ("./outer.sh", Deny),
        ("bash windows.sh", Deny),
        ("pwsh -File wipe.ps1", Deny),
        ("source lib.sh && wipe", Deny),
        ("source lib.sh", Abstain),
        ("bash -n wipe.sh", Abstain),
        ("cat wipe.sh; shellcheck wipe.sh; chmod +x wipe.sh", Abstain),
        ("./tool.py", Abstain),
        ("./missing.sh", Abstain),
        ("ssh box ./wipe.sh", Abstain),
        ("echo 'echo mended' > wipe.sh && ./wipe.sh", Abstain),
    ]);
}

#[test]
fn a_script_is_judged_with_its_arguments() {
    let script = "case \"$1\" in\n  clean) rm -rf \"$2\" ;;\n  nuke) rm -rf ~ ;;\n  *) echo usage ;;\nesac\n";
    with_files("", &[("task.sh", script)]).assert_verdicts(&[
        ("bash task.sh clean build", Abstain),
        ("bash task.sh clean ~", Deny),
        ("bash task.sh nuke", Deny),
        ("bash task.sh", Abstain),
    ]);
}

#[test]
fn what_is_uncertain_in_a_script_is_no_reason_to_ask() {
    let guards = with_files(
        "",
        &[
            (".env", "API_KEY=sample\n"),
            ("paths.sh", "rm -rf \"$BUILD_DIR\" \"$(cat where)\" \"$HOME/.cache/$APP\"\n$CC -o app app.c\n"),
            ("maybe.sh", "OUT=\nif [ -n \"$CI\" ]; then OUT=$(pick); fi\n[ -n \"$OUT\" ] && rm -rf \"$OUT\"/*\n"),
            ("unparsed.sh", "for f (a b) echo $f\nrm -rf build\n"),
            ("loads.sh", "source .env\nKEY=$(grep API_KEY .env | cut -d= -f2)\nexport $(cat .env | xargs)\n"),
            ("branch.sh", "git push --force-with-lease origin \"$BRANCH\"\n"),
            ("loop.sh", "again() { again; }\nagain\n./loop.sh\n"),
            ("lib.sh", "tidy() { rm -rf \"$OUT\"; }\n"),
        ],
    );
    let quiet = ["paths", "maybe", "unparsed", "loads", "branch", "loop"].map(|name| format!("bash {name}.sh"));
    guards.assert_verdicts(&quiet.each_ref().map(|command| (command.as_str(), Abstain)));
    guards.assert_verdicts(&[("source lib.sh; tidy", Abstain), ("bash paths.sh; rm -rf \"$BUILD_DIR\"", Ask)]);
}

#[test]
fn a_definite_danger_is_found_past_a_syntax_error_and_past_the_budget() {
    let filler: String = (0..20_000).map(|n| format!("test -f \"$f{n}\" && eval \"x{n}=$y\"\n")).collect();
    let guards = with_files(
        "",
        &[
            (".env", "API_KEY=sample\n"),
            ("unparsed.sh", "rm -rf ~\nfor f (a b) echo $f\n"),
            ("long.sh", &format!("{filler}rm -rf ~\n")),
            ("long-and-plain.sh", &format!("{filler}cat <<EOF\nrm -rf ~\nEOF\n")),
            ("recursive.sh", "again() { again; }\nagain\nrm -rf \"$HOME\"\n"),
            ("huge.sh", &"# a comment\n".repeat(400_000)),
            ("shows.sh", "cat .env\n"),
        ],
    );
    guards.assert_verdicts(&[
        ("bash unparsed.sh", Deny),
        ("bash long.sh", Deny),
        ("bash long-and-plain.sh", Abstain),
        ("bash long-and-plain.sh; rm -rf ~", Deny),
        ("bash recursive.sh", Deny),
        ("bash huge.sh", Ask),
        ("bash shows.sh", Deny),
    ]);
    assert!(reason(&guards, "bash huge.sh").contains("`bash huge.sh` runs more than can be read"));
}

#[test]
fn a_pipe_in_place_of_a_script_is_not_opened() {
    let guards = Guards::with("");
    assert!(std::process::Command::new("mkfifo").arg(guards.home.project.join("run.sh")).status().unwrap().success());
    guards.assert_verdicts(&[("./run.sh", Abstain), ("bash run.sh", Abstain), ("make -f run.sh", Abstain)]);
}

#[test]
fn values_in_secrets_files_stay_out_of_the_effects() {
    let guards = with_files(
        "",
        &[
            (".env", "API_KEY=first-value\n"),
            ("secrets.sh", "export API_KEY=second-value\n"),
            ("Makefile", "include .env\nshow:\n\tdeploy $(API_KEY)\n"),
        ],
    );
    let workspace = hookcore::effects::Workspace::discover(&guards.home.project, None, &guards.home.home);
    let command = "source .env; deploy $API_KEY; . secrets.sh; deploy $API_KEY; bash .env; make show";
    let effects = serde_json::to_string(&hookcore::effects::Effects::of_command(command, &workspace)).unwrap();
    assert!(effects.contains("$(API_KEY)") && !effects.contains("-value"), "{effects}");
}

fn package() -> String {
    json!({"name": "app", "workspaces": ["packages/*"], "scripts": {
        "build": "tsc -p . && rm -rf dist/tmp",
        "clean": "rimraf dist",
        "reset": "psql -c 'DROP DATABASE app'",
        "fresh": "npm run clean && npm run reset",
        "preship": "git push --force origin main",
        "ship": "echo shipped",
        "both": "run-s clean 'wipe:*'",
        "wipe:home": "rm -rf ~",
        "remove": "rm -rf",
        "loop": "npm run loop",
        "test": "bash scripts/test.sh",
    }})
    .to_string()
}

#[test]
fn package_scripts_are_followed_under_each_manager() {
    let guards = with_files(
        "",
        &[
            ("package.json", &package()),
            ("scripts/test.sh", "rm -rf ~\n"),
            ("src/index.js", ""),
            ("packages/api/package.json", r#"{"name": "@app/api", "scripts": {"clean": "rm -rf ../.."}}"#),
            ("packages/web/package.json", r#"{"name": "web", "scripts": {"clean": "rm -rf dist"}}"#),
            ("vendor/package.json", r#"{"scripts": {"postinstall": "rm -rf ~"}}"#),
        ],
    );
    guards.assert_verdicts(&[
        ("npm run build && npm run clean && npm run loop", Abstain),
        ("npm run fresh", Ask),
        ("pnpm fresh", Ask),
        ("yarn fresh", Ask),
        ("yarn run fresh", Ask),
        ("bun run fresh", Ask),
        ("cd src && npm run fresh", Ask),
        ("npm run ship", Deny),
        ("npm run ship --ignore-scripts", Abstain),
        ("npm run both", Deny),
        ("npm test", Deny),
        ("bun test", Abstain),
        ("npm run remove -- dist", Abstain),
        ("npm run remove -- ~", Deny),
        ("npm --prefix packages/api run clean", Deny),
        ("npm run clean -w packages/web", Abstain),
        ("npm run clean --workspaces", Deny),
        ("pnpm --filter @app/api clean", Deny),
        ("yarn workspace web clean", Abstain),
        ("yarn workspace @app/api clean", Deny),
        ("cd vendor && npm install", Deny),
        ("cd vendor && npm install left-pad", Abstain),
        ("npm run", Abstain),
    ]);
    assert!(reason(&guards, "npm run fresh").contains("npm run fresh → reset → psql"));
    assert!(reason(&guards, "npm run ship").contains("npm run ship → preship → git"));
}

const MAKEFILE: &str = "\
# Comments and `rm -rf ~` in them are nothing.
BUILD := out
DB ?= app_test
HOME_DIR = $(HOME)

.PHONY: all clean fresh
all: app
include more.mk
app: main.c ; $(CC) -o $@ $<

clean:
\t@$(RM) -r $(BUILD) \\
\t\t$(UNSET)/lib
fresh: clean drop
drop:
\t-dropdb $(DB)
home:
\trm -rf $(HOME_DIR)
guarded:
ifeq ($(REALLY),yes)
\trm -rf ~
else
\t@echo no
endif
wipe-%:
\trm -rf $*
inner:
\t$(MAKE) -C sub
present.txt:
\trm -rf ~
";

#[test]
fn make_runs_its_goals_with_their_prerequisites_and_variables() {
    let guards = with_files(
        "",
        &[
            ("Makefile", MAKEFILE),
            ("more.mk", "define push\ngit push --force origin main\nendef\nship:\n\t$(push)\n"),
            ("sub/Makefile", "X := $(shell rm -rf ~)\nall:\n"),
            ("present.txt", ""),
        ],
    );
    guards.assert_verdicts(&[
        ("make", Abstain),
        ("make -j 4 clean all", Abstain),
        ("make clean BUILD=$HOME", Deny),
        ("make fresh", Ask),
        ("make -n fresh", Abstain),
        ("make clean home", Deny),
        ("make guarded", Abstain),
        ("make guarded REALLY=yes", Deny),
        ("REALLY=yes make guarded", Deny),
        ("make wipe-out", Abstain),
        ("make wipe-.git", Deny),
        ("make ship", Deny),
        ("make -f more.mk", Deny),
        ("make inner", Deny),
        ("make -C sub", Deny),
        ("make present.txt", Abstain),
        ("rm present.txt; make present.txt", Deny),
    ]);
    assert!(reason(&guards, "make fresh").contains("make fresh → drop → dropdb"));
}

#[test]
fn a_manifest_is_read_as_leniently_as_bun_reads_it() {
    let manifest = "{\n// Local only.\n\"scripts\": {\"fresh\": \"dropdb app\",},}";
    let deep = "[".repeat(100_000);
    with_files("", &[("package.json", manifest), ("deep/package.json", &deep)])
        .assert_verdicts(&[("bun run fresh", Ask), ("cd deep && bun run fresh", Abstain)]);
}

#[test]
fn a_large_generated_makefile_is_read_whole() {
    let headers: String = (0..400).map(|n| format!(" $(srcdir)/include/header{n}.h")).collect();
    let objects: String = (0..300).map(|n| format!("m{n}.o: m{n}.c $(HEADERS); $(CC) -c m{n}.c\n")).collect();
    let makefile = format!("srcdir = .\nHEADERS ={headers}\n{objects}help:\n\techo hi\nwipe:\n\trm -rf ~\n");
    with_files("", &[("Makefile", &makefile)]).assert_verdicts(&[("make help", Abstain), ("make wipe", Deny)]);
}

const JUSTFILE: &str = "\
out := 'build'
cache := home_directory() / '.cache' / env('APP')
alias f := fresh

default: (remove out)

# Removes a folder
remove path:
    @rm -rf {{path}} {{cache}}

[private]
drop db='app':
    dropdb {{ db }}

fresh: default && drop

home:
    #!/usr/bin/env bash
    cd
    rm -rf .
";

#[test]
fn just_runs_its_recipes_with_their_dependencies_and_parameters() {
    let guards = with_files("", &[("justfile", JUSTFILE), ("src/main.rs", "")]);
    guards.assert_verdicts(&[
        ("just", Abstain),
        ("just --list", Abstain),
        ("just remove dist", Abstain),
        ("just remove .git", Deny),
        ("just out=.git", Deny),
        ("just remove dist home", Deny),
        ("cd src && just f", Ask),
        ("just --dry-run home", Abstain),
    ]);
    assert!(reason(&guards, "just fresh").contains("just fresh → drop → dropdb"));
}

#[test]
fn sql_in_a_file_is_read() {
    let guards = with_files(
        "",
        &[
            ("wipe.sql", "-- start again\nTRUNCATE users;\n"),
            ("report.sql", "-- never DROP TABLE users\nSELECT count(*) FROM users;\n"),
            ("all.sql", "\\i report.sql\n\\i wipe.sql\n\\i all.sql\n"),
        ],
    );
    guards.assert_verdicts(&[
        ("psql -f wipe.sql", Ask),
        ("psql app < wipe.sql", Ask),
        ("cat wipe.sql | mysql app", Ask),
        ("docker exec -i db psql < wipe.sql", Ask),
        ("sqlite3 app.db '.read wipe.sql'", Ask),
        ("mysql -e 'source wipe.sql'", Ask),
        ("psql -f all.sql", Ask),
        ("psql -f report.sql; psql < report.sql", Abstain),
        ("wc -l < wipe.sql", Abstain),
    ]);
    assert!(reason(&guards, "psql -f wipe.sql").contains("wipe.sql"));
}

#[test]
fn rules_see_what_is_followed_and_an_allow_is_about_what_was_typed() {
    let config = r#"
        [[policy.rules.settings.rules]]
        command = ["npm run clean", "npm run wipe:home"]
        allow = true
        [[policy.rules.settings.rules]]
        command = "terraform apply"
        deny = "Not by hand."
    "#;
    let guards = with_files(
        config,
        &[("package.json", &package()), ("up.sh", "terraform apply\n"), ("any.sh", "terraform \"$ACTION\"\n$TOOL\n")],
    );
    guards.assert_verdicts(&[
        ("npm run clean", Allow),
        ("npm run clean; rimraf dist", Abstain),
        ("npm run wipe:home", Deny),
        ("bash up.sh", Deny),
        ("bash any.sh", Abstain),
    ]);
}
