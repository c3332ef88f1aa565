//! Git commands are asked about only when something would be lost.

use hookcore::Verdict::{Abstain, Ask, Deny};

use crate::Guards;

fn repository(config: &str) -> Guards {
    let guards = Guards::with(config);
    for file in ["src/app.js", "src/lib.js", "README.md"] {
        guards.home.write(file, "one\n");
    }
    guards.home.write(".gitignore", "*.db\nnode_modules\n.worktrees\n");
    guards.home.commit_all();
    guards.home.sh("git remote add origin https://example.com/a.git && git update-ref refs/remotes/origin/main main");
    guards
}

#[track_caller]
fn assert_asks(guards: &Guards, command: &str, parts: &[&str]) {
    let decision = guards.decide(guards.home.bash(command));
    let reason = decision.reason.unwrap_or_default();
    assert!(decision.verdict == Ask && parts.iter().all(|part| reason.contains(part)), "{command}: {reason}");
}

#[test]
fn a_clean_tree_has_nothing_to_lose() {
    let guards = repository("");
    guards.home.write("node_modules/a/index.js", "");
    let silent = [
        "git reset --hard",
        "git checkout -- .",
        "git checkout -f main",
        "git restore src",
        "git clean -fdx",
        "git stash clear",
        "git fetch && git checkout main && git reset --hard origin/main",
        "cd src && git status && git -C .. reset --hard HEAD",
        "git checkout -- \"$FILE\"",
    ];
    guards.assert_verdicts(&silent.map(|command| (command, Abstain)));
}

#[test]
fn the_question_names_the_files_that_the_command_would_hit() {
    let guards = repository("");
    for file in ["src/app.js", "notes/new.md", "dev.db"] {
        guards.home.write(file, "work\n");
    }
    assert_asks(&guards, "git reset --hard", &["`src/app.js`"]);
    assert_asks(&guards, "git checkout HEAD -- 'src/*.js'", &["`src/app.js`"]);
    assert_asks(&guards, "git clean -fd", &["`notes/new.md`."]);
    assert_asks(&guards, "git clean -fX", &["`dev.db`."]);
    guards.assert_verdicts(&[
        ("git restore README.md src/lib.js", Abstain),
        ("git clean -f", Abstain),
        ("git clean -fd src", Abstain),
        ("cd src && git checkout app.js", Ask),
        ("git restore --staged src/app.js", Abstain),
    ]);
}

#[test]
fn an_untracked_file_counts_if_the_commit_would_overwrite_it() {
    let guards = repository("");
    guards.home.sh("git checkout -qb other && echo theirs > new.txt && git add -A && git commit -qm new && git checkout -q - && echo mine > new.txt");
    assert_asks(&guards, "git checkout -f other", &["`new.txt`"]);
    assert_eq!(guards.verdict("git checkout -f main"), Abstain);
}

#[test]
fn earlier_commands_of_the_call_count() {
    let guards = repository("");
    assert_asks(&guards, "echo x >> README.md && git reset --hard", &["`README.md`"]);
    assert_asks(&guards, "git stash pop; git reset --hard", &["`git stash` runs before it"]);
    assert_asks(&guards, "python3 fix.py && git checkout .", &["`python3` runs before it"]);
    assert_asks(&guards, "git commit -m x && git checkout main && git branch -D feature/x", &["`git commit`"]);
    guards.home.write("src/app.js", "work\n");
    guards.home.write("new.md", "work\n");
    guards.assert_verdicts(&[
        ("git stash && git reset --hard", Abstain),
        ("git stash && git clean -fd", Ask),
        ("git stash -u && git clean -fd", Abstain),
        ("git stash || git reset --hard", Ask),
        ("git add -A && git commit -m wip && git reset --hard && git clean -fd", Abstain),
        ("git add new.md && git checkout -f -- README.md", Abstain),
    ]);
}

#[test]
fn a_branch_may_go_if_its_commits_stay() {
    let guards = repository("");
    guards.home.sh(
        "git branch merged && git update-ref refs/remotes/origin/merged main && git update-ref refs/remotes/origin/develop main \
         && git checkout -qb topic && echo two > README.md && git commit -qam 'Say two' && git branch pushed \
         && git commit -qm 'Only here' --allow-empty && git update-ref refs/remotes/origin/pushed pushed && git checkout -q main",
    );
    assert_asks(&guards, "git branch -D topic", &["Only here"]);
    assert_asks(&guards, "git branch -D topic pushed && git push origin :pushed", &["Say two"]);
    assert_asks(&guards, "git push origin --delete never-fetched", &["can't be known"]);
    guards.assert_verdicts(&[
        ("git branch -D merged pushed", Abstain),
        ("git merge topic && git branch -D topic", Abstain),
        ("git push origin --delete merged", Abstain),
        ("git push origin --delete develop", Ask),
        ("git push origin --delete main", Deny),
        ("git branch -D \"$OLD\"", Ask),
    ]);
}

#[test]
fn a_reset_asks_about_commits_that_nothing_else_holds() {
    let guards = repository("");
    guards.home.sh("echo two > README.md && git commit -qam 'Say two'");
    assert_asks(&guards, "git reset --hard origin/main", &["Say two"]);
    guards.home.sh("git update-ref refs/remotes/origin/feature/x HEAD");
    assert_eq!(guards.verdict("git reset --hard HEAD~1"), Abstain);
}

#[test]
fn a_worktree_may_go_if_it_holds_no_work() {
    let guards = repository("");
    guards.home.sh("git worktree add -qb topic .worktrees/topic");
    assert_eq!(guards.verdict("git worktree remove --force .worktrees/topic"), Abstain);
    guards.home.write(".worktrees/topic/new.md", "work");
    for name in [".worktrees/topic", "topic"] {
        assert_asks(&guards, &format!("git worktree remove -f {name}"), &["topic/new.md"]);
    }
}

#[test]
fn what_cannot_be_known_is_asked_about() {
    let guards = repository("");
    let unknown = ["cd \"$DIR\" && git reset --hard", "ssh box git clean -fd", "GIT_DIR=../x git reset --hard"];
    guards.assert_verdicts(&unknown.map(|command| (command, Ask)));
    guards.home.write(".git/index", "damaged");
    assert_asks(&guards, "git reset --hard", &["can't be known"]);
}

#[test]
fn a_level_that_the_user_set_holds_regardless() {
    let guards = repository("[policy.shell-guard.settings.rules]\n'git.reset-hard' = 'ask'\n'git.clean' = 'deny'");
    guards.assert_verdicts(&[("git reset --hard", Ask), ("git clean -fd", Deny), ("git checkout .", Abstain)]);
}

#[test]
fn an_alias_is_what_it_stands_for() {
    let guards = repository("");
    guards.home.write("README.md", "work");
    guards.home.sh("git config alias.nuke 'reset --hard' && git config --global alias.ship '!git push -f origin' && git config alias.n nuke");
    assert_asks(&guards, "git nuke", &["git nuke → git", "`README.md`"]);
    guards.assert_verdicts(&[
        ("git n", Ask),
        ("git ship main", Deny),
        ("git -c alias.x='reset --hard' x", Ask),
        ("git config alias.y 'push --force' && git y origin main", Deny),
        ("git lfs ls-files", Abstain),
    ]);
}

#[test]
fn secrets_are_not_taken_into_git() {
    let guards = repository("");
    guards.home.write("api/.env", "TOKEN=x");
    guards.home.write(".env.example", "TOKEN=");
    assert_asks(&guards, "git add -A && git commit -m x", &["`api/.env`", ".gitignore"]);
    let harmless = [
        "git add src .env.example",
        "git commit -am x",
        "git add . ':!api/.env'",
        "echo api/.env >> .git/info/exclude",
    ];
    guards.assert_verdicts(&harmless.map(|command| (command, Abstain)));
    guards.home.write(".gitignore", ".env\n");
    assert_eq!(guards.verdict("git add ."), Abstain);
    guards.home.write("src/app.js", "const smtpPassword = 'kq71BxT0wNd58ReYh24Lm';\n");
    let reason = guards.decide(guards.home.bash("git commit -am x")).reason.unwrap();
    assert!(reason.contains("`smtpPassword`") && !reason.contains("kq71"), "{reason}");
}
