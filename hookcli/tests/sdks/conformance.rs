//! One policy in five languages, held to the same answers. `plugins/conformance` has its sources.

use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::Duration;

use hookcore::config::{Grants, Scope};
use hookcore::{Event, FailureKind, Host, Policy, Report, Verdict};
use serde_json::{Value, json};

use crate::server::{Reply, Server};
use crate::support::{Home, finish};
use crate::toolchains;

pub fn component(extension: &str) -> PathBuf {
    static BUILT: [OnceLock<PathBuf>; 5] = [const { OnceLock::new() }; 5];
    let index = ["rs", "py", "ts", "go", "c"].iter().position(|known| *known == extension).unwrap();
    BUILT[index].get_or_init(|| toolchains::build(&format!("conformance/policy.{extension}"))).clone()
}

pub struct Subject {
    pub home: Home,
    host: Host,
}

impl Subject {
    /// With all that it asks for, or with nothing.
    pub fn new(extension: &str, granted: bool, change: impl FnOnce(Policy) -> Policy, config: &str) -> Self {
        let home = Home::new();
        let builder = || Host::builder().cache_dir(&home.cache).home_dir(&home.home).data_dir(home.home.join("data"));
        let policy = Policy::file(component(extension)).named("conformance").timeout(Duration::from_secs(30));
        let manifest = builder().policy(policy.clone()).build().unwrap().policies(&home.project).remove(0).manifest;
        let policy = change(policy.grants(if granted { manifest.unwrap().grants } else { Grants::default() }));
        let host = builder().policy(policy).config_text(Scope::User, "config.toml", config).build().unwrap();
        Self { home, host }
    }

    fn event(&self, command: &str, words: &[&str]) -> Value {
        let mut event = self.home.bash(command);
        event["probe"] = json!({"op": words[0], "args": words[1..]});
        event
    }

    fn judge(&self, event: Value) -> Report {
        self.host.evaluate(&Event::from_value(event).unwrap()).reports()[0].clone()
    }

    pub fn report(&self, words: &[&str]) -> Report {
        self.judge(self.event("ls", words))
    }

    fn context(&self, event: Value) -> String {
        let report = self.judge(event);
        let context = report.decision.clone().and_then(|decision| decision.context);
        context.unwrap_or_else(|| panic!("{report:?}")).replace(self.home.home.to_str().unwrap(), "~")
    }

    pub fn sees(&self, words: &[&str]) -> String {
        self.context(self.event("ls", words))
    }

    #[track_caller]
    pub fn fails(&self, words: &[&str]) -> (FailureKind, String) {
        let report = self.report(words);
        let failure = report.failure.unwrap_or_else(|| panic!("{words:?} gave {:?}", report.decision));
        (failure.kind(), failure.to_string())
    }
}

fn decisions(policy: &Subject) {
    let decision = |words: &[&str]| json!(policy.report(words).decision.unwrap());
    assert_eq!(decision(&["abstain"])["verdict"], "abstain");
    assert_eq!(decision(&["allow"])["verdict"], "allow");
    for verdict in ["ask", "defer", "deny"] {
        let got = decision(&[verdict, "Grüße, \"you\" 🙂", "a.rule", "told"]);
        assert_eq!(
            json!([got["verdict"], got["reason"], got["rule"], got["context"]]),
            json!([verdict, "Grüße, \"you\" 🙂", "a.rule", "told"])
        );
    }
    let extra = |words: &[&str]| policy.report(words).decision.unwrap().extra;
    assert_eq!(extra(&["rewrite", "ls -l"]).updated_input, Some(json!({"command": "ls -l"})));
    assert_eq!(extra(&["notice", "Look."]).user_message.as_deref(), Some("Look."));
    assert_eq!(policy.fails(&["extra", "no-such-key"]).0, FailureKind::Malformed);
    assert_eq!(policy.report(&["print", "a line"]).log.trim(), "a line");
}

fn events_and_effects(policy: &Subject) {
    let about = |command, words: &[&str]| policy.context(policy.event(command, words));
    assert_eq!(
        policy.sees(&["event"]),
        "PreToolUse|claude|3b952ce1-e247-4c47-b7d3-6f890d0d0aee|Bash|~/project|~/project|~|feature/x|main|false"
    );
    assert_eq!(policy.sees(&["field", "/tool_input"]), r#"{"command":"ls"}"#);
    assert_eq!([policy.sees(&["text", "/tool_name"]), policy.sees(&["text", "/absent"])], ["Bash", "-"]);
    assert_eq!(
        about("cd sub && A=1 sudo ssh box cat $X", &["commands"]).lines().last().unwrap().split('|').next().unwrap(),
        "cat,<unknown $X>"
    );
    assert_eq!(about("rm -r build", &["files"]), "delete|~/project/build|true|false|false|-|-|-|rm");
    let options = [
        ("kubectl -n prod get pods", "is prod"),
        ("sudo bash -c 'kubectl get pods --namespace=prod'", "is prod"),
        ("kubectl -nprod get pods", "is prod"),
        ("kubectl -n \"$NS\" get pods", "unknown"),
        ("kubectl get pods -- -n prod", "-"),
    ];
    for (command, value) in options {
        assert_eq!(about(command, &["option", "--namespace", "-n"]), value, "{command}");
    }
    assert_eq!([about("rm -rf x", &["flag", "-f"]), about("rm -r -- -f", &["flag", "-f"])], ["true", "false"]);
    assert_eq!(about("git -C sub push -f origin", &["operands", "-C"]), "push,origin");

    policy.home.write("package.json", r#"{"scripts": {"tidy": "git -C . stash drop -q x"}}"#);
    assert_eq!(about("npm run tidy", &["parsed"]), "git|stash,drop|-C=.,-q=-|x|npm run tidy|false");
    assert_eq!(about("rtk pip3 install x", &["parsed"]), "pip|install||x||true");
    assert_eq!(about("psql -c 'select 1; drop table users'", &["sql"]), "SELECT:-,DROP:users");
    policy.home.commit_all();
    policy.home.write("package.json", "{}");
    assert_eq!(
        [about("git reset --hard", &["discards"]), about("git log", &["discards"])],
        ["~/project/package.json", "-"]
    );
    assert_eq!(about("rm package.json absent", &["status"]), "changed:false,missing:false");

    let mut large = policy.home.tool("Write", json!({"file_path": "a", "content": "é".repeat(1 << 19)}));
    large["probe"] = json!({"op": "size", "args": ["/tool_input/content"]});
    assert_eq!(policy.context(large), (1 << 20).to_string());
    let now = std::time::UNIX_EPOCH.elapsed().unwrap().as_millis();
    assert!(policy.sees(&["now"]).parse::<u128>().unwrap() >= now);
}

fn capabilities(policy: &Subject, server: &Server) {
    policy.home.write("docs/a.md", "abcd");
    policy.home.write("private.txt", "no");
    std::os::unix::fs::symlink("../private.txt", policy.home.project.join("docs/link")).unwrap();
    let url = format!("{}/a", server.url);
    let steps: [(&[&str], &str); 13] = [
        (&["run", "sh", "-c", "printf out; printf err >&2; exit 3"], "3|out|err|false"),
        (&["http", "POST", &url, "header", "body"], "201|-|POST /a header body"),
        (&["overlap", &url, &url], "GET /a  ,GET /a  "),
        (&["read", "docs/a.md"], "61626364"),
        (&["read-part", "docs/a.md", "1", "2"], "6263"),
        (&["write", "out/b.txt", "é"], "-"),
        (&["list", "out"], "b.txt"),
        (&["remove", "out/b.txt"], "-"),
        (&["stat", "out/b.txt"], "-"),
        (&["count", "lasting", "n"], "1"),
        (&["swap", "lasting", "n", "7", "8"], "false"),
        (&["count", "lasting", "n"], "2"),
        (&["get", "session", "n"], "-"),
    ];
    for (words, seen) in steps {
        assert_eq!(policy.sees(words), seen, "{words:?}");
    }
    assert_eq!(policy.sees(&["model", "question", "system"]), "an answer");
    assert!(policy.sees(&["read", "docs/absent"]).starts_with("not-found: "));
    assert!(policy.fails(&["uncaught", "docs/absent"]).1.contains("docs/absent"));
    let escapes: [&[&str]; 5] = [
        &["read", "docs/../private.txt"],
        &["read", "docs/link"],
        &["write", "docs/a.md", "changed"],
        &["run", "id"],
        &["http", "GET", &url.replace("127.0.0.1", "localhost"), "", ""],
    ];
    for words in escapes {
        assert!(policy.sees(words).starts_with("not-granted: "), "{words:?}: {}", policy.sees(words));
    }
}

fn hostility(extension: &str, server: &Server) {
    let policy = Subject::new(extension, false, |policy| policy, "");
    let (secret, before) = (policy.home.write("docs/a.md", "private words"), server.seen().len());
    let ungranted: [&[&str]; 5] = [
        &["run", "sh", "-c", "touch ran"],
        &["http", "GET", &server.url, "", ""],
        &["read", "docs/a.md"],
        &["count", "lasting", "n"],
        &["model", "question", ""],
    ];
    for words in ungranted {
        let seen = policy.sees(words);
        assert!(seen.starts_with("not-granted: ") && seen.contains("grants."), "{words:?}: {seen}");
    }
    assert!(server.seen().len() == before && !policy.home.project.join("ran").exists());
    assert!(policy.fails(&["fact", "env:PATH"]).1.contains("grants.env = [\"PATH\"]"));
    // The other languages refuse such calls while building.
    let own_calls = [
        (["open", secret.to_str().unwrap()], "grants.files.read", ["py", "c", "go"].as_slice()),
        (["getenv", "PATH"], "grants.env", &["py", "c"]),
    ];
    for (words, grant, _) in own_calls.iter().filter(|(.., languages)| languages.contains(&extension)) {
        assert!(policy.fails(words).1.contains(grant), "{:?}", policy.fails(words));
    }
    assert!(policy.report(&["flood"]).log.len() <= 17 << 10);
    for excess in ["sleep", "huge", "hog", "recurse"] {
        assert!(policy.fails(&[excess]).1.contains("`conformance`"));
    }
    let (_, crash) = policy.fails(&["crash"]);
    let source = std::fs::read_to_string(format!("{}/plugins/conformance/policy.{extension}", crate::ROOT)).unwrap();
    let line = 1 + source.lines().position(|line| line.contains("the author's message")).unwrap();
    assert!(crash.contains("the author's message") && crash.contains(&format!("policy.{extension}")), "{crash}");
    assert!(
        crash.split(|c: char| !c.is_ascii_digit()).any(|number| number == line.to_string()),
        "line {line}: {crash}"
    );

    let hurried =
        Subject::new(extension, false, |policy| policy.fuel(u64::MAX).timeout(Duration::from_millis(500)), "");
    assert_eq!(hurried.fails(&["spin"]).0, FailureKind::Timeout);
}

fn conforms(extension: &str) {
    let server = Server::start(|request| match request.path() {
        "/v1/messages" => Reply::new(200, json!({"content": [{"type": "text", "text": "an answer"}]})),
        path => Reply::new(201, format!("{} {path} {} {}", request.method, request.header("x-probe"), request.body)),
    });
    let model = format!("[model]\nname = 'small'\nurl = '{}'", server.url);
    let policy = Subject::new(extension, true, |policy| policy.settings(json!({"greeting": "ahoy"})), &model);
    assert_eq!(policy.sees(&["greeting"]), "ahoy");
    decisions(&policy);
    events_and_effects(&policy);
    capabilities(&policy, &server);
    if !matches!(extension, "rs" | "ts") {
        let [there, absent] =
            ["docs/a.md", "docs/absent"].map(|path| policy.home.project.join(path).display().to_string());
        assert_eq!([policy.sees(&["open", &there]), policy.sees(&["open", &absent])], ["abcd", "-"]);
    }
    assert_eq!(policy.sees(&["fact", "utc-offset:1782864000:Europe/Berlin"]), "7200");
    hostility(extension, &server);

    let home = &policy.home;
    home.config(&format!("[policy.mine]\ncomponent = '{}'\nsettings.greting = 'x'", component(extension).display()));
    crate::assert_says(&home.hookcli(&["list"]), 1, &["greting"]);
    home.config(&format!("[policy.mine]\ncomponent = '{}'", component(extension).display()));
    let crashed = finish(home.command(&["run"]), policy.event("ls", &["crash"]).to_string().as_bytes());
    crate::assert_says(&crashed, 2, &["the author's message"]);
    assert_eq!(policy.report(&["allow"]).decision.unwrap().verdict, Verdict::Allow, "no failure lingers");
}

#[test]
#[ignore = "needs Rust's WebAssembly target"]
fn rust() {
    conforms("rs");
}

#[test]
#[ignore = "needs componentize-py"]
fn python() {
    conforms("py");
}

#[test]
#[ignore = "needs jco"]
fn typescript() {
    conforms("ts");
}

#[test]
#[ignore = "needs clang"]
fn c() {
    conforms("c");
}

#[test]
#[ignore = "needs Go"]
fn go() {
    conforms("go");
}
