//! The authoring guide, followed to the letter in an empty folder.

use crate::support::Home;
use crate::{ROOT, assert_says, toolchains};

/// The first fenced block of a language in a section of the guide.
fn block(heading: &str, language: &str) -> String {
    let guide = std::fs::read_to_string(format!("{ROOT}/docs/authoring.md")).unwrap();
    let section = guide.split_once(&format!("\n## {heading}\n")).unwrap().1;
    section.split_once(&format!("```{language}\n")).unwrap().1.split_once("```").unwrap().0.into()
}

fn assert_guards_prod(home: &Home) {
    let check = |command| home.hookcli(&["check", command]);
    assert_says(&check("sudo bash -c 'kubectl delete pod web --namespace=prod'"), 2, &["release pipeline"]);
    assert_says(&check("kubectl -n staging get pods"), 0, &["no objection"]);
}

fn follow(heading: &str) {
    // Outside the checkout, so that no workspace or node_modules above it can help.
    let (home, folder) = (Home::new(), tempfile::tempdir().unwrap());
    let script = format!("cd '{}'\n{}", folder.path().display(), block(heading, "sh"));
    assert_says(&toolchains::shell(&home, &script), 0, &["5 passed, 0 failed", "Added `no-prod`"]);
    assert_guards_prod(&home);
}

#[test]
#[ignore = "needs Python and PyPI"]
fn one_file() {
    let home = Home::new();
    let source = block("One file", "python");
    assert_eq!(source, std::fs::read_to_string(format!("{ROOT}/plugins/examples/no_prod.py")).unwrap());
    home.write("no_prod.py", source);
    assert_says(&toolchains::shell(&home, &block("One file", "sh")), 2, &["release pipeline"]);
    assert_guards_prod(&home);
}

#[test]
#[ignore = "needs Python and PyPI"]
fn python() {
    follow("Python");
}

#[test]
#[ignore = "needs Node.js and npm"]
fn javascript() {
    follow("JavaScript and TypeScript");
}

#[test]
#[ignore = "needs Rust's WebAssembly target"]
fn rust() {
    follow("Rust");
}

#[test]
#[ignore = "needs clang"]
fn c() {
    follow("C");
}

#[test]
#[ignore = "needs Rust's WebAssembly target"]
fn the_example_that_waits_for_ci_passes_its_cases() {
    let component = toolchains::build("examples/wait-for-ci/wait_for_ci.rs");
    let cases = format!("{ROOT}/plugins/examples/wait-for-ci/cases.toml");
    assert_says(
        &Home::new().hookcli(&["policy", "test", component.to_str().unwrap(), "--cases", &cases]),
        0,
        &["9 passed"],
    );
}
