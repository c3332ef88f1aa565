//! The agents whose hooks are not simply Claude Code's in another file: other layouts, and no switch to fail closed.

use std::path::PathBuf;
use std::process::Command;

use hookcore::agents::Agent;
use serde_json::{Value, json};

use crate::support::{HOOKCLI, Home, finish, hook_command};
use crate::{FORCE_PUSH, assert_mentions, hookcli, read, read_json, succeed};

/// Each with the file that its documentation names, and something of the user's for that file.
const AGENTS: [(&str, &str, &str); 7] = [
    ("grok", ".grok/hooks/hookcli.json", ""),
    ("devin", ".config/devin/config.json", "{\n  // mine\n  \"model\": \"m\"\n}\n"),
    ("qwen", ".qwen/settings.json", "{\"model\": \"m\"}"),
    ("kimi", ".kimi-code/config.toml", "\u{feff}# mine\r\nhooks = []\r\n[models.m]\r\nsize = 1\r\n"),
    ("droid", ".factory/hooks.json", r#"{"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}"#),
    ("opencode", ".config/opencode/plugins/hookcli.js", ""),
    ("pi", ".pi/agent/extensions/hookcli.js", ""),
];

#[test]
fn each_is_found_wired_examined_and_left_as_it_was() {
    for (agent, file, own) in AGENTS {
        let home = Home::new();
        let file = home.home.join(file);
        std::fs::create_dir_all(file.parent().unwrap()).unwrap();
        if !own.is_empty() {
            home.write(&file, own);
        }
        let added = succeed(&home, &["init", "--json"]).json();
        assert_eq!(added["files"].as_array().unwrap().len(), 1, "{added}");
        assert_eq!((&added["files"][0]["agent"], &added["files"][0]["file"]), (&json!(agent), &json!(file)));
        assert_eq!(succeed(&home, &["init", "--json"]).json()["files"][0]["change"], "unchanged", "{agent}");

        let examined = succeed(&home, &["doctor", "--json"]).json();
        assert_eq!((&examined["agents"][0]["state"], &examined["findings"]), (&json!("alive"), &json!([])), "{agent}");
        let emptying = home.tool("Write", json!({"file_path": file, "content": ""}));
        assert_eq!(home.run(&emptying).verdict(), "deny", "{agent}");

        succeed(&home, &["uninstall"]);
        assert_eq!(std::fs::read_to_string(&file).unwrap_or_default(), own, "{agent}");
    }
}

#[test]
fn kimis_config_keeps_what_was_added_since_and_gets_no_key_that_would_break_it() {
    let home = Home::new();
    succeed(&home, &["init", "--agent", "kimi"]);
    let (file, own) = (home.home.join(".kimi-code/config.toml"), "[[hooks]]\nevent = \"Stop\"\ncommand = \"mine\"\n");
    let config: Value = toml::from_str(&read(&file)).unwrap();
    for hook in config["hooks"].as_array().unwrap() {
        assert_eq!(
            Vec::from_iter(
                hook.as_object()
                    .unwrap()
                    .keys()
                    .map(String::as_str)
                    .filter(|key| !["event", "command", "timeout"].contains(key))
            ),
            [""; 0]
        );
        assert!(hook["timeout"].as_u64().unwrap() <= 600);
    }
    home.write(&file, read(&file) + own);
    succeed(&home, &["uninstall"]);
    assert_eq!(read(&file).trim(), own.trim());
}

#[test]
fn droid_keeps_running_the_hooks_of_its_settings() {
    let home = Home::new();
    let own = json!([{"hooks": [{"type": "command", "command": "mine"}]}]);
    home.write("../.factory/settings.json", json!({"hooks": {"Stop": own}}).to_string());
    assert_mentions(&succeed(&home, &["init"]).stdout, &["Your hooks on Stop were copied"]);
    assert_eq!(read_json(&home.home.join(".factory/hooks.json"))["Stop"][0], own[0]);
}

/// Runs `init` from a link to the program, and returns that.
fn init_by_link(home: &Home, agent: &str) -> PathBuf {
    let link = home.home.join("hookcli");
    std::os::unix::fs::symlink(HOOKCLI, &link).unwrap();
    let mut init = Command::new(&link);
    init.args(home.command(&["init", "--agent", agent]).get_args()).env_clear().env("HOME", &home.home);
    assert_eq!(finish(init, b"").code, 0);
    link
}

#[test]
fn a_missing_program_blocks_where_only_exit_code_two_does() {
    for (name, file, _) in &AGENTS[..5] {
        let (home, agent) = (Home::new(), name.parse::<Agent>().unwrap());
        let link = init_by_link(&home, name);
        let text = read(&home.home.join(file));
        let settings: Value = serde_json::from_str(&text).unwrap_or_else(|_| toml::from_str(&text).unwrap());
        let gate = ["/hooks/PreToolUse/0/hooks/0", "/PreToolUse/0/hooks/0", "/hooks/0"];
        let gate = gate.iter().find_map(|place| settings.pointer(place)).unwrap();
        let fire = |command| {
            let payload = agent.shell_payload("PreToolUse", "s1", home.project.to_str().unwrap(), command);
            finish(hook_command(gate, &home.project), payload.to_string().as_bytes())
        };
        assert_eq!([fire("ls").code, fire(FORCE_PUSH).code], [0, 2], "{name}");
        std::fs::remove_file(link).unwrap();
        let ran = fire("ls");
        assert!(ran.code == 2 && ran.stderr.contains("hookcli"), "{name}: {ran:?}");
    }
}

#[test]
fn an_edited_script_is_noticed_and_a_strangers_is_left_alone() {
    let home = Home::new();
    succeed(&home, &["init", "--agent", "pi"]);
    let file = home.home.join(AGENTS[6].1);
    home.write(&file, read(&file).replace("block: true", "block: false"));
    assert_mentions(&hookcli(&home, &["doctor"]).stdout, &["[weakened]", "not as init writes it"]);
    home.write(&file, "export default () => {};\n");
    assert_mentions(&hookcli(&home, &["init", "--agent", "pi"]).stderr, &["not a script of hookcli's"]);
}

#[test]
#[ignore = "needs Node.js"]
fn the_scripts_fail_closed() {
    const PLAY: &str = r#"
        const module = await import(process.argv[1]);
        const input = { command: "ls" };
        if (module.Hookcli) {
          const hooks = await module.Hookcli({ directory: process.cwd() });
          const [call, result] = [{ tool: "bash", sessionID: "s1", callID: "c1", args: input }, { output: "text" }];
          await hooks["tool.execute.before"](call, { args: input }).catch((error) => console.log(error.message));
          await hooks["tool.execute.after"](call, result);
          console.log(result.output);
        } else {
          const on = {};
          module.default({ on: (name, handler) => (on[name] = handler) });
          const call = { toolName: "bash", toolCallId: "c1", input, content: [{ type: "text", text: "text" }] };
          const blocked = await on.tool_call(call, {});
          if (blocked?.block) console.log(blocked.reason);
          console.log(((await on.tool_result(call, {})) ?? call).content[0].text);
        }"#;
    for (name, file, _) in &AGENTS[5..] {
        let home = Home::new();
        let link = init_by_link(&home, name);
        let script = home.write("guard.mjs", read(&home.home.join(file)));
        let play = || {
            home.sh(&shlex::try_join(["node", "--input-type=module", "-e", PLAY, script.to_str().unwrap()]).unwrap())
        };
        assert_eq!(play(), "text\n");
        std::fs::remove_file(&link).unwrap();
        assert_mentions(&play(), &["Blocked, because hookcli gave no answer", "The output is withheld"]);
        for broken in ["kill -9 $$", "echo nonsense", "echo null", "true"] {
            home.write(&link, format!("#!/bin/sh\n{broken}\n"));
            home.sh("chmod +x ../hookcli");
            assert_mentions(&play(), &["Blocked, because", "withheld"]);
        }
    }
}
