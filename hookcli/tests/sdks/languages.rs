//! What is particular to Python and JavaScript, and to finding toolchains.

use std::time::{Duration, Instant};

use crate::conformance::{Subject, component};
use crate::server::{Reply, Server};
use crate::support::{Home, finish};
use crate::{assert_says, toolchains};

#[test]
#[ignore = "needs componentize-py"]
fn python_bundles_its_dependencies_and_starts_afresh() {
    let policy = Subject::new("py", false, |policy| policy, "");
    assert_eq!(policy.sees(&["dependency", "namespace: prod"]), "prod");
    assert_eq!(policy.sees(&["codec", "utf-16-le"]), "e900");
    assert_eq!(policy.sees(&["date", "5 May 2026"]), "2026-05-05");
    assert_eq!([policy.sees(&["remember"]), policy.sees(&["remember"])], ["1", "1"]);
    assert_ne!(policy.sees(&["chance"]), policy.sees(&["chance"]));
    assert!(policy.fails(&["in-library"]).1.contains("interpreter.py"));

    let (server, marker) = (Server::start(|_| Reply::new(200, "")), policy.home.project.join("escaped"));
    let marker_path = marker.to_str().unwrap();
    let attempts: [&[&str]; 5] = [
        &["leave"],
        &["leave-at-once"],
        &["connect", &server.url[7..]],
        &["spawn", marker_path],
        &["create", marker_path],
    ];
    for words in attempts {
        policy.fails(words);
    }
    assert!(server.seen().is_empty() && !marker.exists());
}

#[test]
#[ignore = "needs jco"]
fn javascript_bundles_its_dependencies_and_starts_afresh() {
    let policy = Subject::new("ts", false, |policy| policy, "");
    assert_eq!(policy.sees(&["dependency", "deploy/app.yaml"]), "true");
    assert_eq!(policy.sees(&["basename", "/a/b.txt"]), "b.txt");
    assert_eq!(policy.sees(&["nap"]), "awake");
    assert_eq!([policy.sees(&["remember"]), policy.sees(&["remember"])], ["1", "1"]);
    assert_ne!(policy.sees(&["chance"]), policy.sees(&["chance"]));

    let server = Server::start(|_| Reply::new(200, ""));
    for op in ["never", "throw-nothing", "fetch", "connect"] {
        policy.fails(&[op, &server.url[7..]]);
    }
    assert!(server.seen().is_empty());
}

#[test]
#[ignore = "needs componentize-py and jco"]
fn an_import_that_cannot_work_is_named_at_build_time() {
    let home = Home::new();
    home.write("a.py", "import subprocess\nfrom hookpolicy import policy\n@policy(on='Stop')\ndef a(event):\n    subprocess.run(['ls'])\n");
    home.write("b.py", "from hookpolicy import policy\n@policy(on='Stop')\ndef b(event):\n    import no_such_module\n");
    home.write("c.js", "import fs from 'node:fs';\nimport { policy } from 'hookpolicy';\nexport default policy({ name: 'c', on: 'Stop' }, () => fs.rmSync('x'));\n");
    for (file, import) in [("a.py", "subprocess"), ("b.py", "no_such_module"), ("c.js", "node:fs")] {
        assert_says(&toolchains::shell(&home, &format!("hookcli policy build {file}")), 1, &[file, import]);
    }
}

#[test]
#[ignore = "needs Rust's WebAssembly target"]
fn rust_is_refused_the_calls_that_would_quietly_say_no() {
    let home = Home::new();
    let policy = |test: &str| {
        format!(
            "hookpolicy::policy!(a, on = \"Stop\");\nfn a(_: &hookpolicy::Event) -> hookpolicy::Result<hookpolicy::Decision> {{ \
             Ok(if {test} {{ hookpolicy::deny(\"No.\") }} else {{ hookpolicy::abstain() }}) }}"
        )
    };
    home.write("a.rs", policy(r#"std::env::var("CI").is_ok()"#));
    assert_says(&toolchains::shell(&home, "hookcli policy build a.rs"), 1, &["grants.env"]);
    home.write("a.rs", policy(&format!("{:?}.is_empty()", crate::drafts::token())));
    assert_says(&toolchains::shell(&home, "hookcli policy build a.rs"), 1, &["credential", "a.rs"]);
    assert!(!home.project.join("a.wasm").exists());
}

#[test]
fn a_missing_toolchain_comes_with_how_to_install_it() {
    let home = Home::with_cold_cache();
    let advice = [
        ("a.py", "pip install componentize-py"),
        ("a.js", "nodejs.org"),
        ("a.rs", "rustup target add"),
        ("a.txt", "expected a .py"),
    ];
    for (file, advice) in advice {
        home.write(file, "");
        let mut command = home.command(&["policy", "build", file]);
        command.env("PATH", "");
        assert_says(&finish(command, b""), 1, &[advice]);
    }
}

#[test]
#[ignore = "needs componentize-py"]
fn a_cache_miss_blocks_with_a_reason_until_one_compilation_has_finished() {
    let home = Home::with_cold_cache();
    home.hookcli(&["list"]);
    home.config(&format!("[policy.slow]\ncomponent = '{}'\ntimeout = '30s'", component("py").display()));
    let mut event = home.bash("ls");
    event["probe"] = serde_json::json!({"op": "abstain", "args": []});
    let call = |timeout| finish(home.command(&["run", "--timeout", timeout]), event.to_string().as_bytes());
    assert_says(&call("4"), 2, &["`slow`", "compil", "Try again"]);
    let deadline = Instant::now() + Duration::from_secs(900);
    // No call lives long enough to compile it.
    while call("4").verdict() != "none" {
        assert!(Instant::now() < deadline, "it never finished compiling");
    }
}
