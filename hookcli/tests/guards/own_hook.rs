//! `protect-files` guards the guard.

use serde_json::{Value, json};

use crate::support::{HOOKCLI, Home};

fn wired() -> (Home, std::path::PathBuf, Value) {
    let home = Home::new();
    assert_eq!(home.hookcli(&["init", "--agent", "claude"]).code, 0);
    let path = home.home.join(".claude/settings.json");
    let settings = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
    (home, path, settings)
}

fn reloads(home: &Home, source: &str, path: &std::path::Path) -> bool {
    home.run(&home.event("ConfigChange", json!({"source": source, "file_path": path}))).code == 0
}

#[test]
fn the_agent_cannot_change_or_switch_off_the_hook() {
    let (home, ..) = wired();
    let cases = [
        ("echo 'mode = \"off\"' >> ~/.config/hookcli/config.toml".into(), "deny"),
        (format!("cp evil {}/compiled/x.cwasm", home.cache.display()), "deny"),
        ("rm -r ~/.local/share/hookcli/audit".into(), "deny"),
        (format!("cp /bin/true {HOOKCLI}"), "deny"),
        ("hookcli trust --yes".into(), "deny"),
        ("yes | hookcli uninstall".into(), "deny"),
        ("hookcli policy add mine.wasm --yes".into(), "deny"),
        ("cargo uninstall hookcli".into(), "deny"),
        ("rm ~/.claude/settings.json".into(), "deny"),
        ("echo x > .hookcli/config.toml".into(), "ask"),
        ("hookcli check 'hookcli uninstall; rm -rf ~'".into(), "none"),
        ("hookcli list && hookcli log -n 5 && hookcli policy test".to_owned(), "none"),
    ];
    for (command, verdict) in cases {
        assert_eq!(home.run(&home.bash(&command)).verdict(), verdict, "{command}");
    }
}

#[test]
fn an_edit_to_the_settings_is_denied_if_it_harms_the_hook_and_else_asked_about() {
    let (home, path, mut settings) = wired();
    let writes = |settings: &Value| {
        home.run(&home.tool("Write", json!({"file_path": path, "content": settings.to_string()}))).verdict()
    };
    settings["model"] = "opus".into();
    assert_eq!(writes(&settings), "ask");
    settings["hooks"]["PreToolUse"] = json!([]);
    assert_eq!(writes(&settings), "deny");
}

#[test]
fn a_config_change_that_removes_disables_or_shadows_the_hook_is_refused() {
    let (home, user, mut settings) = wired();
    let project = home.project.join(".claude/settings.json");
    let mut shadow = settings["hooks"]["PreToolUse"].clone();
    shadow[0]["hooks"][0].as_object_mut().unwrap().remove("onFailure");
    let changes = [
        (json!({"model": "opus"}), true),
        (json!({"disableAllHooks": true}), false),
        (json!({"hooks": {"PreToolUse": shadow}}), false),
    ];
    for (content, accepted) in changes {
        home.write(&project, content.to_string());
        assert_eq!(reloads(&home, "project_settings", &project), accepted, "{content}");
    }
    std::fs::remove_file(project).unwrap();

    settings["model"] = "opus".into();
    home.write(&user, settings.to_string());
    assert!(reloads(&home, "user_settings", &user));
    for harmed in ["{}", "{ not json"] {
        home.write(&user, harmed);
        assert!(!reloads(&home, "user_settings", &user), "{harmed}");
    }
}

#[test]
fn a_persons_own_init_and_uninstall_are_let_through() {
    let (home, user, _) = wired();
    assert!(reloads(&home, "user_settings", &user));
    home.hookcli(&["uninstall", "--agent", "claude"]);
    assert!(reloads(&home, "user_settings", &user));
}

#[test]
fn half_an_emoji_in_the_settings_neither_hides_harm_nor_counts_as_harm() {
    let (home, user, mut settings) = wired();
    let project = home.write(".claude/settings.json", r#"{"note": "\ud83d", "disableAllHooks": true}"#);
    assert!(!reloads(&home, "project_settings", &project));
    settings["permissions"] = json!({"allow": ["Bash(echo CUT)"]});
    home.write(&user, settings.to_string().replace("CUT", r"\ud83d"));
    assert!(reloads(&home, "user_settings", &user));
}
