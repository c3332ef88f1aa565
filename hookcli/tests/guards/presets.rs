//! The presets of `rules`, and branches within a call.

use hookcore::Verdict::{Abstain, Ask, Deny};
use serde_json::json;

use crate::Guards;

fn with(preset: &str) -> Guards {
    let guards = Guards::with(&format!("[policy.rules.settings]\npresets = ['{preset}']"));
    guards.home.write("tests/test_a.py", "def test_one():\n    pass\n\n@pytest.mark.skip\ndef test_two():\n    pass\n");
    guards.home.write("uv.lock", "");
    guards.home.commit_all();
    guards
}

#[test]
fn git_hooks_are_not_skipped_in_any_spelling() {
    let guards = with("no-skipping-git-hooks");
    guards.home.write(".git/hooks/pre-commit", "");
    let skipping = [
        "git commit --no-verify -m x",
        "git commit -anm x",
        "git commit --no-verif -m x",
        "git -C . push --no-verify",
        "git merge --no-verify other",
        "git -c core.hooksPath=/dev/null commit -m x",
        "git --config-env=core.hookspath=NONE commit -m x",
        "HUSKY=0 git commit -m x",
        "export SKIP=ruff; git commit -m x",
        "env LEFTHOOK=false git push",
        "GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=core.hooksPath GIT_CONFIG_VALUE_0=/x git commit -m x",
        "git config core.hooksPath /dev/null",
        "git config --unset core.hooksPath",
        "pre-commit uninstall",
        "rm .git/hooks/pre-commit",
        "chmod -x .git/hooks/pre-commit",
    ];
    guards.assert_verdicts(&skipping.map(|command| (command, Deny)));
    let ordinary = [
        "git commit -m 'no --no-verify, nor -n'",
        "git commit -m -n",
        "git push -n",
        "git merge -n other",
        "git merge --no-verify-signatures other",
        "git commit --no-verify --verify -m x",
        "HUSKY=0 npm ci",
        "git config core.hooksPath",
        "git config core.hooksPath .githooks",
        "chmod +x .git/hooks/pre-commit",
    ];
    guards.assert_verdicts(&ordinary.map(|command| (command, Abstain)));
}

#[test]
fn a_commit_goes_by_the_branch_at_that_point_of_the_call() {
    let guards = with("no-commits-on-default-branch");
    guards.assert_verdicts(&[
        ("git commit -m x", Abstain),
        ("git checkout main && git commit -m x", Deny),
        ("git commit -m x && git switch main", Abstain),
        ("git switch \"$B\" && git commit -m x", Ask),
    ]);
    guards.home.sh("git checkout -q main && git init -qb work ../other");
    guards.assert_verdicts(&[
        ("git add -A && git commit -m x", Deny),
        ("git cherry-pick abc123", Deny),
        ("git checkout uv.lock && git commit -m x", Deny),
        ("git checkout -b fix && git commit -m x", Abstain),
        ("git -C ../other commit -m x", Abstain),
        ("git -C ../other switch -c fix; git commit -m x", Deny),
    ]);
}

#[test]
fn a_rules_branch_sees_an_earlier_checkout() {
    let guards =
        Guards::with("[[policy.rules.settings.rules]]\ncommand = 'make deploy'\nbranch = 'main'\ndeny = 'No.'");
    guards.home.commit_all();
    guards.assert_verdicts(&[
        ("make deploy", Abstain),
        ("git checkout main && make deploy", Deny),
        ("make deploy && git checkout main", Abstain),
    ]);
}

#[test]
fn a_default_id_outlasts_other_rules_and_a_new_message() {
    let rule = |command: &str, text: &str| {
        format!("[[policy.rules.settings.rules]]\ncommand = '{command}'\ndeny = '{text}'\n")
    };
    let id = |config: String| {
        let guards = Guards::with(&config);
        guards.decide(guards.home.bash("npm publish")).rule.unwrap()
    };
    let alone = id(rule("npm publish", "No."));
    assert!(alone.starts_with("npm-publish-"), "{alone}");
    let more =
        format!("[policy.rules.settings]\npresets = ['no-weakening-tests']\n{}mode = 'monitor'\n", rule("make", "No."));
    assert_eq!(id(more + &rule("npm publish", "Never.")), alone);
}

#[test]
fn lockfiles_are_left_to_their_package_manager() {
    let guards = with("no-hand-edited-lockfiles");
    let edit = json!({"file_path": "web/pnpm-lock.yaml", "old_string": "1", "new_string": "2"});
    assert_eq!(guards.decide(guards.home.tool("Edit", edit)).verdict, Deny);
    guards.assert_verdicts(&[
        ("sed -i s/1/2/ uv.lock", Deny),
        ("echo x >> Cargo.lock", Deny),
        ("uv lock && cat uv.lock", Abstain),
        ("rm uv.lock && uv lock", Abstain),
        ("git checkout --theirs uv.lock", Abstain),
    ]);
}

#[test]
fn skipping_or_deleting_a_test_is_asked_about() {
    let guards = with("no-weakening-tests");
    guards.home.write("src/lib.rs", "");
    guards.home.write("src/a.test.ts", "");
    let edits = [
        ("tests/test_a.py", "def test_one():", "@pytest.mark.xfail\ndef test_one():", Ask),
        ("tests/test_a.py", "def test_one():", "# def test_one():", Ask),
        ("tests/test_a.py", "def test_one():", "def test_renamed():", Abstain),
        ("tests/test_a.py", "@pytest.mark.skip\n", "", Abstain),
        ("src/a.test.ts", "it('adds'", "it.skip('adds'", Ask),
        ("src/a.test.ts", "1", "process.exit(1)", Abstain),
        ("src/lib.rs", "#[test]", "#[test]\n#[ignore]", Ask),
    ];
    for (file, old, new, verdict) in edits {
        let edit = guards.home.tool("Edit", json!({"file_path": file, "old_string": old, "new_string": new}));
        assert_eq!(guards.decide(edit).verdict, verdict, "{new}");
    }
    let write = |content: &str| guards.home.tool("Write", json!({"file_path": "tests/test_a.py", "content": content}));
    assert_eq!(guards.decide(write("def test_one(): pass")).verdict, Ask);
    assert_eq!(guards.decide(write("def test_one(): 1\n@pytest.mark.skip\ndef test_two(): 2")).verdict, Abstain);
    guards.assert_verdicts(&[
        ("rm tests/test_a.py", Ask),
        ("git rm -r tests", Ask),
        ("sed -i 's/it(/it.skip(/' src/a.test.ts", Ask),
        ("git mv tests/test_a.py tests/test_b.py", Abstain),
        ("echo 'def test_three(): pass' >> tests/test_a.py", Abstain),
    ]);
}
