//! What `after-edit` runs and reports, with stand-ins for the tools. `runners` has the real ones.

use serde_json::json;

use crate::recipes::recipe;
use crate::{Project, assert_mentions, assert_silent, notice, objection};

fn project(settings: &str) -> Project {
    Project::new(&format!("[policy.after-edit.settings]\n{settings}"))
}

const LINT: &str = "checks = [{ files = '*.py', run = ['lint', '{file}'] }]";

#[test]
fn each_preset_finds_a_files_tests_in_its_own_package() {
    let project =
        project("tests = [{preset='pytest'}, {preset='vitest'}, {preset='jest'}, {preset='cargo'}, {preset='go'}]");
    for name in ["pytest", "vitest", "jest", "cargo", "go"] {
        project.spy(name);
    }
    let present = "api/pyproject.toml api/tests/test_foo.py api/tests/db/test_pool.py api/src/test_near.py \
        web/src/Button.test.tsx web/src/hook.spec.tsx web/tests/util/date.test.ts old/src/__tests__/form.tsx \
        core/Cargo.toml core/src/lib.rs core/tests/wire.rs svc/go.mod svc/store/db_test.go";
    present.split_whitespace().for_each(|path| drop(project.home.write(path, "")));
    project.home.write("web/package.json", r#"{"devDependencies": {"vitest": "3"}}"#);
    project.home.write("old/package.json", "\u{feff}{\"devDependencies\": {\"jest\": \"30\"}}\r\n");
    let cases = [
        ("api/src/foo.py", "./api|pytest|-q|--tb=short|./api/tests/test_foo.py"),
        ("api/src/app/db/pool.py", "./api|pytest|-q|--tb=short|./api/tests/db/test_pool.py"),
        ("api/src/near.py", "./api|pytest|-q|--tb=short|./api/src/test_near.py"),
        ("api/tests/test_foo.py", "./api|pytest|-q|--tb=short|./api/tests/test_foo.py"),
        ("web/src/Button.tsx", "./web|vitest|run|--passWithNoTests|./web/src/Button.test.tsx"),
        ("web/src/hook.ts", "./web|vitest|run|--passWithNoTests|./web/src/hook.spec.tsx"),
        ("web/src/util/date.ts", "./web|vitest|run|--passWithNoTests|./web/tests/util/date.test.ts"),
        ("old/src/form.tsx", "./old|jest|--passWithNoTests|--runTestsByPath|./old/src/__tests__/form.tsx"),
        ("core/src/net/mod.rs", "./core|cargo|test|--quiet|--lib|--|net::"),
        ("core/src/wire.rs", "./core|cargo|test|--quiet|--lib|--|wire::, ./core|cargo|test|--quiet|--test=wire"),
        ("svc/store/db.go", "./svc|go|test|./store"),
        ("api/src/untested.py", ""),
        ("README.md", ""),
        ("../outside/test_a.py", ""),
    ];
    for (file, runs) in cases {
        assert_silent(&project.edit(file, "#[test]"));
        assert_eq!(project.calls().join(", "), runs, "{file}");
    }
}

#[test]
fn a_projects_own_copy_of_the_runner_comes_first() {
    let project = project("tests = [{ preset = 'pytest' }]");
    project.spy("pytest");
    project.script(".venv/bin/pytest", "echo own copy; exit 1");
    project.home.write("api/pyproject.toml", "");
    assert_mentions(&objection(&project.edit("api/test_a.py", "")), &["own copy"]);
    assert!(project.calls().is_empty());
}

#[test]
fn a_pattern_finds_other_tests_and_can_require_them() {
    let project = Project::new(&recipe("Require a test for every script"));
    let missing = objection(&project.edit("scripts/db/backup.sh", "echo 1"));
    assert_mentions(&missing, &["scripts/db/backup.sh has no test", "tests/db/backup_test.sh"]);
    assert_silent(&project.edit("scripts/vendor/theirs.sh", ""));

    let test = "test $(sh scripts/db/backup.sh) = 2 || { echo expected 2; exit 1; }";
    assert_mentions(&objection(&project.edit("tests/db/backup_test.sh", test)), &["expected 2"]);
    assert_silent(&project.edit("scripts/db/backup.sh", "echo 2"));
}

#[test]
fn a_files_name_is_one_argument_whatever_it_holds() {
    let project = project("checks = [{ files = '*.py', run = ['lint', '{file}', '{stem}'] }]");
    project.spy("lint");
    for (stem, passed) in [("a b; $(touch ran) 'é'", "a b; $(touch ran) 'é'"), ("--fix", "./--fix"), ("{ext}", "{ext}")]
    {
        assert_silent(&project.edit(&format!("{stem}.py"), ""));
        assert_eq!(project.calls(), [format!(".|lint|./{stem}.py|{passed}")]);
    }
    assert!(!project.home.project.join("ran").exists());
}

#[test]
fn files_that_a_shell_command_wrote_are_checked_too() {
    let project = project(LINT);
    project.spy("lint");
    project.home.write("a.py", "");
    project.home.write("b.py", "");
    let input = json!({"command": "cat b.py && sed -i s/x/y/ a.py"});
    let fields = json!({"tool_name": "Bash", "tool_input": input, "tool_response": {}, "tool_use_id": "t"});
    assert_silent(&project.send("PostToolUse", fields));
    assert_eq!(project.calls(), [".|lint|./a.py"]);
}

#[test]
fn a_flood_is_trimmed_to_the_failure_and_the_summary() {
    let project = project(LINT);
    project.script(
        "../bin/lint",
        r"seq 20000; printf '\033[31mAssertionError: 2 != 3\033[0m\n'; seq 20000; echo 1 bad; exit 1",
    );
    let reason = objection(&project.edit("a.py", ""));
    assert_mentions(&reason, &["`lint a.py`", "exited with 1", "\nAssertionError: 2 != 3\n", "1 bad"]);
    assert!(reason.len() < 10_000, "{}", reason.len());
}

#[test]
fn parallel_edits_take_turns_and_none_is_skipped() {
    let project = project(LINT);
    project.script("../bin/lint", r#"echo in >> ../turns; sleep 0.2; echo out >> ../turns; echo "bad $1"; exit 1"#);
    std::thread::scope(|scope| {
        for file in ["a.py", "b.py", "c.py", "d.py"] {
            let project = &project;
            scope.spawn(move || assert_mentions(&objection(&project.edit(file, "")), &["bad ", file]));
        }
    });
    assert_eq!(project.read("../turns"), "in\nout\n".repeat(4));
}

#[test]
fn a_missing_tool_is_said_once_and_only_to_the_user() {
    let project = project("checks = [{ files = '*.py', run = ['no-such-linter', '{file}'] }]");
    let first = project.edit("a.py", "");
    assert_eq!(first.json(), json!({"systemMessage": notice(&first)}));
    assert_mentions(&notice(&first), &["`no-such-linter` is not installed"]);
    assert_silent(&project.edit("b.py", ""));
}

#[test]
fn a_script_of_the_project_runs_in_every_package() {
    use std::os::unix::fs::PermissionsExt;
    let [anchored, relative] = ["{project}", "."].map(|start| {
        let project = project(&format!("checks = [{{ files = '*.ts', run = ['{start}/lint.sh', '{{file}}'] }}]"));
        let script = project.home.write("lint.sh", "#!/bin/sh\necho \"bad in $(basename \"$PWD\")\"; exit 1\n");
        std::fs::set_permissions(script, PermissionsExt::from_mode(0o755)).unwrap();
        project.home.write("web/package.json", "{}");
        project.edit("web/a.ts", "")
    });
    assert_mentions(&objection(&anchored), &["bad in web"]);
    assert_mentions(&notice(&relative), &["web has no lint.sh", "{project}/lint.sh"]);
}

#[test]
fn a_check_that_hangs_is_stopped_and_the_next_still_runs() {
    let project = project(
        "checks = [{ files = '*', run = ['sleep', '600'], timeout = '200ms' }, { files = '*', run = ['false'] }]",
    );
    assert_mentions(&objection(&project.edit("a.py", "")), &["`sleep 600`", "did not finish", "`false`"]);
}

#[test]
fn a_cloned_projects_checks_wait_for_trust() {
    let project = Project::new(crate::NO_GUARDS);
    project.spy("lint");
    project.home.write(".hookcli/config.toml", format!("[policy.after-edit.settings]\n{LINT}"));
    project.edit("a.py", "");
    assert!(project.calls().is_empty());
    assert_eq!(project.home.hookcli(&["trust", "--yes"]).code, 0);
    assert_silent(&project.edit("a.py", ""));
    assert_eq!(project.calls(), [".|lint|./a.py"]);
}

#[test]
fn mistakes_in_the_settings_are_named() {
    let cases = [
        ("checks = [{ files = '*', run = 'ruff check' }]", r#"run = ["ruff", "check"]"#),
        ("checks = [{ files = '*', run = ['ruff', '{path}'] }]", "unknown placeholder `{path}`"),
        ("checks = [{ files = '*', run = ['sh', '-c', 'ruff {file}'] }]", "would have a shell read a file's name"),
        (
            "checks = [{ files = '*', run = ['bash', '-e', '-c', 'ruff {file}'] }]",
            "would have a shell read a file's name",
        ),
        ("tests = [{ preset = 'nose' }]", "pytest"),
        ("tests = [{ files = '*.rb' }]", "needs a `preset`"),
    ];
    for (settings, cause) in cases {
        assert_mentions(&Project::complaint(&format!("[policy.after-edit.settings]\n{settings}")), &[cause]);
    }
}

#[test]
fn every_missing_tool_is_named_and_a_write_before_a_failure_is_checked() {
    let checks = ["no-such-one", "no-such-two", "lint"]
        .map(|tool| format!("{{ files = '*.py', run = ['{tool}', '{{file}}'] }}"));
    let project = Project::new(&format!("[policy.after-edit.settings]\nchecks = [{}]", checks.join(", ")));
    project.script("node_modules/.bin/lint", "! grep -H bad \"$1\"");
    crate::assert_mentions(&crate::notice(&project.edit("a.py", "good")), &["no-such-one", "no-such-two"]);

    project.home.write("a.py", "bad");
    let failed = serde_json::json!({"tool_name": "Bash", "tool_input": {"command": "echo bad > a.py; false"}, "error": "Exit code 1"});
    crate::assert_mentions(&crate::context(&project.send("PostToolUseFailure", failed)), &["a.py:bad"]);
    crate::assert_mentions(&project.home.hookcli(&["doctor", "--agent", "claude"]).stdout, &["runs `no-such-two`"]);
}
