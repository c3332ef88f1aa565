//! Every path through a shell command counts, and none that can't be taken.

use hookcore::Verdict::{self, Abstain, Ask, Deny};
use hookcore::effects::{Effects, Workspace};

use crate::Guards;

#[track_caller]
fn assert_all(guards: &Guards, stopped: bool, commands: &[&str]) {
    let judged = commands.iter().map(|command| (command, guards.decide(guards.home.bash(command))));
    let wrong: Vec<_> = judged
        .filter(|(_, decision)| {
            (decision.verdict >= Ask) != stopped || decision.rule.as_deref() == Some("shell.unreadable")
        })
        .map(|(command, decision)| format!("{command}: {:?}", decision.rule))
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_danger_on_any_path_is_stopped() {
    let commands = [
        "git status || rm() { git status; }; rm -rf ~",
        "cd build || cd ..; rm -rf project",
        "L[3]=~; rm -rf \"${L[3]}\"",
        "D=tmp; while read l; do rm -rf $D; D=~; done < list",
        "A=x B=x C=x; while next; do rm -rf $A; A=$B; B=$C; C=~; done",
        "if test -f x; then D=tmp; fi; rm -rf $D/*",
        "D=~; f() { local D=tmp; }; f; rm -rf $D",
        "D=tmp; f() { test -f x && local D; D=~; }; f; rm -rf $D",
        "D=~; f() { test -f x && return; D=tmp; }; f; rm -rf $D",
        "D=~; make && D=tmp; rm -rf $D",
        "D=~; for f in *.o; do D=tmp; done; rm -rf $D",
        "for i in 1 2; do D=~; test -f x && break; D=tmp; done; rm -rf $D",
        "D=tmp; case $1 in a) D=~ ;& b) rm -rf $D ;; esac",
        "D=tmp; case $1 in a) D=~ ;; esac; rm -rf $D",
        "F=; test -f x && F=--force; git push $F origin main",
        "D=~; (D=tmp); rm -rf $D",
        "D=~; D=tmp & rm -rf $D",
        "cd ~; sleep 1 & rm -rf notes",
        "D=tmp; echo ~ | read D; rm -rf $D",
        "readonly D=~; D=tmp\nrm -rf $D",
        "D=tmp; declare -n R=D; R=~; rm -rf $D",
        "rm() { :; }; bash -c 'rm -rf ~'",
        "rm() { :; }; unset rm; rm -rf ~",
        "rm() { :; }; python3 -c 'import os; os.system(\"rm -rf ~\")'",
        "f() { rm -rf ~; }; export -f f; bash -c f",
        "alias rm=echo; rm -rf ~",
        "D=tmp; bash -c 'rm -rf $D/*'",
        "export D=tmp; sudo bash -c 'rm -rf $D/*'",
        "export D=tmp; env -i bash -c 'rm -rf $D/*'",
        "set -e; bash -c 'cd dist; rm -rf *'",
        "$SUDO rm -rf /etc",
        "$SUDO -E $NICE git push --force origin main",
        "D=$(test -f x && echo tmp); rm -rf $D/*",
        "echo 'rm -rf ~' > s; test -f x && echo ls > s; sh s",
        "mkdir out; rm -rf out; cd out; rm -rf *",
        "D=~; trap 'rm -rf $D' EXIT; make || exit; D=tmp",
        "true || rm -rf ~",
        "false && rm -rf ~",
        "return; break; ./exit; rm -rf ~",
        "(exit); exit | cat; rm -rf ~",
        "exit < missing; rm -rf ~",
        "! [ a = b ] && rm -rf ~",
        "N=0; ((N++)); [ $N = 0 ] || rm -rf ~",
        "M=dry; . ./settings; [ $M = dry ] || rm -rf ~",
        "f() { [ -z \"$2\" ] || rm -rf ~; }; f $WORDS",
        "case x in !(x)) ;; *) rm -rf ~ ;; esac",
        "sh -c '[[ a = a ]] || rm -rf ~'",
    ];
    assert_all(&Guards::with(""), true, &commands);
}

#[test]
fn ordinary_branches_and_loops_pass() {
    let guards = Guards::with("");
    guards.home.write("web/package.json", "{}");
    let commands = [
        "rm() { :; }; rm -rf ~",
        "if test -f x; then D=dist; else D=out; fi; rm -rf $D/*",
        "D=tmp; f() { local D=~; ls $D; }; f; rm -rf $D",
        "D=~; test -f x || exit; D=tmp; rm -rf $D",
        "export D=tmp; bash -c 'rm -rf $D/*'",
        "cd web && npm test; cd ..; rm -rf old",
        "mkdir -p out && cd out; rm -rf *",
        "for d in */; do cd \"$d\"; make; cd ..; done; rm -rf old",
        "pushd web; make; popd; rm -rf old",
        "make && T=$(mktemp -d) && cp a \"$T\"; rm -rf \"$T\"",
        "T=$(mktemp -d 2>/dev/null || mktemp -d -t x); rm -rf \"$T\"",
        "set -e; trap 'rm -rf \"$T\"' EXIT; make; T=$(mktemp -d)",
        "f() { local t; t=$(mktemp -d); trap 'rm -rf \"$t\"' EXIT; }; f",
        "again() { trap again INT; }; trap again INT",
        "D=old; source .venv/bin/activate; rm -rf $D",
        "find . -name '*.tmp' | while read -r f; do rm -rf \"$f\"; done",
        "n=0; while [ $n -lt 5 ]; do n=$((n + 1)); L=\"$L $n\"; done; echo $L",
        "$PYTHON -m pytest tests; $CC -o a a.c; $EDITOR notes.md",
    ];
    assert_all(&guards, false, &commands);
}

#[test]
fn a_branch_that_the_arguments_rule_out_is_not_reported() {
    let guards = Guards::with("");
    let scripts = [
        r#"if [ "$1" = real ]; then rm -rf ~; fi"#,
        r#"[ $1 != real ] || rm -rf ~"#,
        r#"[[ $# -gt 0 && $1 == re* ]] && rm -rf ~"#,
        r#"test "${1:-dry}" = real || exit 0; rm -rf ~"#,
        r#"case "$1" in dry|"") ls ;; *) rm -rf ~ ;; esac"#,
        r#"wanted() { [ "$1" = real ] && return 0; return 1; }; if wanted "$@"; then rm -rf ~; fi"#,
        r#"GO=false; while [ $# -gt 0 ]; do case $1 in real) GO=true ;; esac; shift; done; if $GO; then rm -rf ~; fi"#,
        r#"for word; do [ "$word" = real ] || continue; rm -rf ~; done"#,
        r#"while getopts r o "-${1%eal}"; do [ "$1" = real ] && rm -rf ~; done"#,
    ];
    for script in scripts {
        let verdict = |argument: &str| guards.verdict(&format!("bash -c '{script}' x.sh {argument}"));
        assert_eq!(["dry", "real", "\"$MODE\""].map(verdict), [Abstain, Deny, Deny], "{script}");
    }
}

#[test]
fn a_script_finds_its_own_folder() {
    let guards = Guards::with("");
    guards.home.write("tools/x.sh", "");
    for here in
        [r#"$(cd "$(dirname "$0")" && pwd)"#, r#"$(cd -- "$(dirname -- "${BASH_SOURCE[0]}")" &>/dev/null && pwd)"#]
    {
        let verdict = |path: &str| guards.verdict(&format!("bash -c 'D=\"{here}\"; rm -rf \"$D/{path}\"' tools/x.sh"));
        assert_eq!(["old", ".."].map(verdict), [Abstain, Deny], "{here}");
    }
}

#[test]
fn what_a_limit_cuts_short_is_incomplete() {
    let guards = Guards::with("");
    let words = |count: usize| (0..count).map(|n| format!("d{n} ")).collect::<String>();
    let nested = |depth: usize| {
        format!(
            "python3 -c 'import os; {}os.system(\"git push -f origin main\"){}'",
            "(".repeat(depth),
            ")".repeat(depth)
        )
    };
    let cases: [(String, Verdict); 6] = [
        (format!("for d in {} ~; do rm -rf $d; done", words(1025)), Deny),
        (format!("for d in {} ~; do rm -rf $d; done", words(5000)), Ask),
        (format!("for d in {}; do rm -rf $d; done", words(1025)), Abstain),
        (nested(20), Deny),
        (nested(63), Ask),
        (format!("cat {}", "?".repeat(200)), Ask),
    ];
    for (command, verdict) in cases {
        assert_eq!(guards.verdict(&command), verdict, "{command:.60}");
    }
}

#[test]
fn a_glob_sees_every_entry_of_a_large_folder() {
    let guards = Guards::with("");
    (0..5000).for_each(|n| drop(guards.home.write(format!("d/{n}.txt"), "")));
    guards.assert_verdicts(&[("cat d/*", Abstain), ("rm d/*", Abstain)]);
    guards.home.write("d/id_rsa", "");
    guards.assert_verdicts(&[("cat d/*", Deny)]);
    let workspace = Workspace::discover(&guards.home.project, None, &guards.home.home);
    assert_eq!(Effects::of_command("cat d/*", &workspace).files.len(), 5002);
}

#[test]
fn etc_is_known_by_the_name_that_macos_gives_it() {
    Guards::with("").assert_verdicts(&[
        ("echo x > /private/etc/sudoers", Ask),
        ("rm /private/etc/passwd", Deny),
        ("rm -rf /private/etc/ssh", Deny),
        ("cat /private/etc/hosts", Abstain),
    ]);
}
