//! Reading config files, and merging their scopes.

use std::time::Duration;

use hookcore::config::{Mode, Scope};
use hookcore::{Host, PolicyInfo};
use serde_json::json;

use crate::guest::PLAIN;
use crate::{assert_mentions, cached};

/// The policies that these files configure, in a folder that has `a.wasm` and `b.wasm`.
fn policies(files: &[(Scope, &str)]) -> Vec<PolicyInfo> {
    let folder = tempfile::tempdir().unwrap();
    for name in ["a.wasm", "b.wasm"] {
        std::fs::write(folder.path().join(name), PLAIN.build()).unwrap();
    }
    let add = |builder: hookcore::HostBuilder, (scope, text): &(Scope, &str)| {
        builder.config_text(*scope, folder.path().join(format!("{scope}.toml")), *text)
    };
    files.iter().fold(Host::builder(), add).build().unwrap().policies(folder.path())
}

#[test]
fn files_as_people_save_them_mean_the_same() {
    let spellings = [
        "[policy.x]\ncomponent = \"a.wasm\"\ntimeout = \"90s\"\nmemory = \"64MiB\"\nsettings.depth = 3\n",
        "\u{feff}# Ours\r\n[policy.x] # here\r\ncomponent = 'a.wasm'\r\ntimeout = '1m 30s'\r\nmemory = '64 MiB'\r\n\r\n[policy.x.settings]\r\ndepth = 3",
        "policy.x = { component = './a.wasm', timeout = '90s', memory = '65536KiB', settings = { depth = 3 } }",
        "[policy]\n\tx = {\n  component = 'a.wasm',\n  timeout = '90000ms',\n  memory = '64mib',\n  settings.depth = 3,\n}\n",
    ];
    for text in spellings {
        let policy = policies(&[(Scope::User, text)]).remove(0);
        let read = (policy.limits.timeout, policy.limits.memory, policy.settings);
        assert_eq!(read, (Duration::from_secs(90), 64 << 20, Some(json!({"depth": 3}))), "{text:?}");
    }
}

#[test]
fn an_error_gives_file_line_and_suggestion() {
    let cases = [
        ("\n[polcy.x]", 2, "Did you mean `policy`?"),
        ("[policy.shell-guard]\n\ntimout = '2s'", 3, "Did you mean `timeout`?"),
        ("\u{feff}[policy.shell-guard]\r\non_failure = 'warn'", 2, "Did you mean `on-failure`?"),
        ("[policy.shell-guard]\nmode = 'monitr'", 2, "Did you mean `monitor`?"),
        ("[policy.shell-guard]\ntimeout = 2", 2, "such as \"2s\""),
        ("[policy.shell-guard]\nmemory = '256'", 2, "such as \"256MiB\""),
        ("[policy.shell-guard]\nfuel = -1", 2, "-1"),
        ("[policy.shell-guard]\non = 'pre_tool_use'", 2, "Did you mean `PreToolUse`?"),
        ("[policy.shell-guard]\nmatcher = 'Bash('", 2, "regular expression"),
        ("[policy.shell-guard.grants]\nstate = true\nhtpp = []", 3, "Did you mean `http`?"),
        ("[policy.shell-guard]\nmode = 'off'\nmode = 'off'", 3, "duplicate key"),
        ("[policy.shell-guard]\nmode = off", 2, "quote"),
        ("# Ours\n[policy.shel-guard]", 2, "Did you mean `shell-guard`?"),
        ("[policy.shell-guard]\ncomponent = 'mine.wasm'", 2, "belongs to a built-in"),
        ("[policy.x]\ncomponent = 'x.wasm'\nsha256 = 'abc'", 3, "64 hexadecimal"),
        ("[policy.shell-guard.settings]\n\nrulez = {}", 3, "Did you mean `rules`?"),
    ];
    for (text, line, mention) in cases {
        let error = cached().config_text(Scope::User, "/srv/config.toml", text).build().expect_err(text);
        assert_mentions(error, &[&format!("srv{}config.toml:{line}: ", std::path::MAIN_SEPARATOR), mention]);
    }
}

#[test]
fn a_file_that_is_not_text_or_too_large_is_named() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let utf16 = b"\xff\xfe[\0p\0".to_vec();
    for (content, mention) in [(utf16, "save it as UTF-8"), (vec![b'#'; 2 << 20], "larger than the limit")] {
        std::fs::write(file.path(), content).unwrap();
        assert_mentions(Host::builder().config_file(Scope::User, file.path()).build().err().unwrap(), &[mention]);
    }
}

#[test]
fn scopes_merge_by_key_and_lists_of_tables_add_up() {
    let user =
        "[policy.x]\ncomponent = 'a.wasm'\nfuel = 5\nsettings = { a.b = 1, names = ['x'], checks = [{ n = 1 }] }";
    let project = "[policy.x]\nmode = 'monitor'\nsettings = { a.c = 2, names = ['y'], checks = [{ n = 2 }] }";
    let policy = policies(&[(Scope::Project, project), (Scope::User, user)]).remove(0);
    assert_eq!((policy.limits.fuel, policy.mode, policy.scope), (5, Mode::Monitor, Scope::Project));
    assert_eq!(policy.settings, Some(json!({"a": {"b": 1, "c": 2}, "names": ["y"], "checks": [{"n": 1}, {"n": 2}]})));
}

#[test]
fn grants_do_not_carry_over_to_another_component() {
    let user = "[policy.x]\ncomponent = 'a.wasm'\ngrants.http = ['example.com']";
    let hosts = |project: &str| policies(&[(Scope::User, user), (Scope::Project, project)]).remove(0).grants.http;
    assert_eq!(hosts("[policy.x]\ngrants.state = true"), ["example.com"]);
    assert_eq!(hosts("[policy.x]\ngrants.http = []"), [""; 0]);
    assert_eq!(hosts("[policy.x]\ncomponent = 'b.wasm'"), [""; 0]);
}

#[test]
fn a_managed_policy_is_an_instance_of_its_own() {
    let both = policies(&[
        (Scope::Managed, "[policy.x]\ncomponent = 'a.wasm'"),
        (Scope::User, "[policy.x]\ncomponent = 'b.wasm'\nmode = 'off'"),
    ]);
    let modes: Vec<_> = both.iter().map(|policy| (policy.scope, policy.mode)).collect();
    assert_eq!(modes, [(Scope::Managed, Mode::Enforce), (Scope::User, Mode::Off)]);
}
