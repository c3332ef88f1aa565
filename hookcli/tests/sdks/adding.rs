//! `hookcli policy add` and `remove`.

use serde_json::json;
use sha2::{Digest, Sha256};

use crate::support::{Home, Ran};
use crate::{PROBE, ROOT, assert_says};

fn add(home: &Home, args: &[&str]) -> Ran {
    home.hookcli(&[&["policy", "add", "--yes"], args].concat())
}

fn user_config(home: &Home) -> String {
    std::fs::read_to_string(home.home.join(".config/hookcli/config.toml")).unwrap()
}

fn counts(home: &Home) -> Ran {
    let mut event = home.bash("ls");
    event["calls"] = json!([{"do": "count", "on": "key"}]);
    home.run(&event)
}

#[test]
fn add_shows_the_grants_asks_and_pins() {
    let home = Home::new();
    let unasked = home.hookcli(&["policy", "add", PROBE, "--set", "state=true"]);
    assert_says(&unasked, 1, &["keep state of its own", "pass --yes"]);
    assert!(!home.home.join(".config").exists());

    assert_says(&add(&home, &[PROBE, "--set", "state=true"]), 0, &["Added `probe`"]);
    let digest = hex::encode(Sha256::digest(std::fs::read(PROBE).unwrap()));
    let table = format!(
        "[policy.probe]\ncomponent = \"policies/probe.wasm\"\nsha256 = \"{digest}\"\ngrants.state = true\nsettings.state = true\n"
    );
    assert_eq!(user_config(&home), table);
    assert_says(&counts(&home), 0, &[r#"\"|\""#]);

    assert_says(&add(&home, &[PROBE]), 0, &["It replaces `probe`", "keep state"]);
    assert_eq!(user_config(&home), table, "an update keeps the settings");
    assert_says(&counts(&home), 0, &[r#"\"||\""#]);

    let other = std::fs::read(format!("{ROOT}/hookcore/assets/policies/shell-guard.wasm")).unwrap();
    home.write(home.home.join(".config/hookcli/policies/probe.wasm"), other);
    assert_says(&counts(&home), 2, &["`probe`", &digest]);
}

#[test]
fn add_and_remove_leave_the_rest_of_the_config_as_it_was() {
    let configs = [
        "# Mine.\n\n[policy.shell-guard] # why\nmode = 'monitor'   # for now\n\n[audit]\nkeep = '30d'\n\n# The end.\n",
        "\u{feff}# Saved on Windows.\r\n[policy.shell-guard]\r\nmode = 'monitor'\r\n",
        "# Only a comment.\n",
        "policy.shell-guard.mode = 'monitor'\n",
        "[policy]\nshell-guard = { mode = 'monitor' }\n",
    ];
    for config in configs {
        let home = Home::new();
        home.config(config);
        assert_says(&add(&home, &[PROBE, "--set", "http=['a.example.com']"]), 0, &[]);
        assert!(user_config(&home).starts_with(config), "{:?}", user_config(&home));
        assert_says(&home.hookcli(&["list"]), 0, &["a.example.com"]);
        assert_says(&home.hookcli(&["policy", "remove", "probe", "--yes"]), 0, &["Removed"]);
        assert_eq!(user_config(&home), config);
        assert!(!home.home.join(".config/hookcli/policies/probe.wasm").exists());
    }
}

#[test]
fn remove_keeps_a_component_that_add_did_not_copy_and_comments_about_other_things() {
    let home = Home::new();
    let own = home.write("own.wasm", std::fs::read(PROBE).unwrap());
    home.config(&format!(
        "# My hooks.\n\n# A probe.\n[policy.mine]\ncomponent = '{}'\n\n[audit]\nkeep = '30d'\n",
        own.display()
    ));
    assert_says(&home.hookcli(&["policy", "remove", "mine"]), 0, &[]);
    assert_eq!(user_config(&home), "# My hooks.\n\n[audit]\nkeep = '30d'\n");
    assert!(own.exists());
    assert_says(&home.hookcli(&["policy", "remove", "mine"]), 1, &["has no [policy.mine]"]);
}

#[test]
fn adding_to_a_project_does_not_trust_what_else_is_there() {
    let home = Home::new();
    assert_says(&add(&home, &[PROBE, "--scope", "project"]), 0, &[]);
    assert_says(&counts(&home), 0, &["NotGranted"]);

    home.write(".hookcli/config.local.toml", "[policy.shell-guard]\nmode = 'off'");
    assert_says(&add(&home, &[PROBE, "--scope", "project", "--name", "second"]), 0, &["hookcli trust"]);
    assert_eq!(home.run(&home.bash("rm -rf ~")).verdict(), "deny");
}

#[test]
fn what_cannot_be_added_is_named_and_changes_nothing() {
    let home = Home::new();
    home.config("# Mine.\n");
    home.write("policy.py", "print()");
    home.write("module.wasm", b"\0asm\x01\0\0\0");
    let refused: [(&[&str], &str); 9] = [
        (&["absent.wasm"], "absent.wasm"),
        (&["policy.py"], "policy build"),
        (&["module.wasm"], "core WebAssembly module"),
        (&[PROBE, "--sha256", "00"], "not 00"),
        (&[PROBE, "--name", "shell-guard"], "belongs to a built-in"),
        (&[PROBE, "--name", "../up"], "--name"),
        (&[PROBE, "--set", "colour=red"], "colour"),
        (&["http://policies.invalid/a.wasm"], "not HTTPS"),
        (&["ftp://policies.invalid/a.wasm"], "not supported"),
    ];
    for (args, cause) in refused {
        assert_says(&add(&home, args), 1, &[cause]);
        assert_eq!(user_config(&home), "# Mine.\n");
    }
    assert!(!home.home.join(".config/hookcli/policies").exists());
    home.config("[policy");
    assert_says(&add(&home, &[PROBE]), 1, &["left alone", "line 1"]);
}

#[test]
fn a_download_follows_redirects_and_happens_only_once() {
    let server = tiny_http::Server::http("127.0.0.1:0").unwrap();
    let url = format!("http://{}", server.server_addr());
    let serving = std::thread::spawn(move || {
        for request in server.incoming_requests().take(3) {
            let moved = tiny_http::Header::from_bytes("Location", "/v1/probe.wasm").unwrap();
            let response = match request.url() {
                "/latest" => tiny_http::Response::from_data([]).with_status_code(302).with_header(moved),
                "/v1/probe.wasm" => tiny_http::Response::from_data(std::fs::read(PROBE).unwrap()),
                _ => tiny_http::Response::from_data([]).with_status_code(404),
            };
            request.respond(response).unwrap();
        }
    });
    let home = Home::new();
    let missing = add(&home, &[&format!("{url}/gone?signature=private")]);
    assert_says(&missing, 1, &["HTTP 404"]);
    assert!(!missing.stderr.contains("private"));
    assert_says(&add(&home, &[&format!("{url}/latest")]), 0, &["Added `probe`"]);
    serving.join().unwrap();
    assert_says(&counts(&home), 0, &["NotGranted"]);
}

#[test]
fn a_local_policy_stays_out_of_git_and_trust_shows_what_a_component_is() {
    let home = Home::new();
    home.commit_all();
    assert_says(&add(&home, &[PROBE, "--scope", "local", "--set", "state=true"]), 0, &["Added"]);
    assert_eq!(home.sh("git status --porcelain"), "");

    assert_says(&home.hookcli(&["trust", "--revoke"]), 0, &[]);
    assert_says(&home.hookcli(&["trust"]), 1, &["New component", "It sees", "keep state of its own"]);
}
