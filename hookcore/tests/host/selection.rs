//! A manifest's `programs` and `paths`.

use hookcore::{Host, Policy, Verdict};

use crate::bash;
use crate::guest::{DENY, Guest, PLAIN};

/// Those of the commands that a policy with these keys in its manifest is asked about.
fn selected<'a>(keys: &str, commands: &[&'a str]) -> Vec<&'a str> {
    let manifest = format!(r#"{{"name": "guest", "on": [{{"event": "PreToolUse"}}], {keys}}}"#);
    let policy = Policy::bytes("guest", Guest { manifest: &manifest, body: DENY, ..PLAIN }.build());
    let host = Host::builder().home_dir("/home/dev").policy(policy).build().unwrap();
    commands.iter().copied().filter(|command| host.evaluate(&bash(command)).verdict() == Verdict::Deny).collect()
}

#[test]
fn a_policy_is_asked_wherever_its_program_may_run() {
    let keys = r#""programs": ["kubectl"]"#;
    let may = ["kubectl get pods", "sudo bash -c '/usr/bin/kubectl apply'", "$TOOL apply", "echo 'never closed"];
    assert_eq!(selected(keys, &may), may);
    assert_eq!(selected(keys, &["ls", "echo kubectl", "git commit -m 'kubectl apply'"]), [""; 0]);
}

#[test]
fn a_policy_is_asked_wherever_its_path_may_be_touched() {
    let keys = r#""paths": ["*.tf", "deploy/", "~/.kube/config"]"#;
    let may = ["rm infra/main.tf", "echo x > deploy/a/b", "cat ~/.kube/config", "rm -r infra", "rm *", "rm $FILE"];
    assert_eq!(selected(keys, &may), may);
    assert_eq!(selected(keys, &["cat README.md", "echo main.tf"]), [""; 0]);
}
