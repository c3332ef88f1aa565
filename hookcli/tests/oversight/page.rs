//! The approval page, in headless Chromium with a phone's screen.

use std::os::unix::fs::MetadataExt;
use std::process::{Child, Command, Stdio};

use base64::Engine;
use hookcore::services::http::Request;
use serde_json::{Value, json};

use crate::server::{Reply, Server};
use crate::serving::{Serving, eventually, free_port, send, token};
use crate::support::Home;
use crate::{DEPLOY, HOLD_DEPLOYS, approve, headless, only_pending_id, pending};

struct Browser {
    url: String,
    driver: Child,
}

impl Browser {
    fn start(home: &Home) -> Self {
        let port = free_port();
        let driver = Command::new("chromedriver").arg(format!("--port={port}")).stdout(Stdio::null()).spawn().unwrap();
        let mut browser = Self { url: format!("http://127.0.0.1:{port}"), driver };
        eventually("the driver listens", || std::net::TcpStream::connect(("127.0.0.1", port)).is_ok());
        let flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
                     --disable-component-update --disable-sync --disable-dev-shm-usage";
        let is_root = home.home.metadata().unwrap().uid() == 0;
        let args: Vec<_> = flags.split_whitespace().chain(is_root.then_some("--no-sandbox")).collect();
        let phone = json!({"deviceMetrics": {"width": 375, "height": 900, "pixelRatio": 1}});
        let options = json!({"alwaysMatch": {"goog:chromeOptions": {"args": args, "mobileEmulation": phone}}});
        let session = browser.post("/session", json!({"capabilities": options}));
        browser.url += &format!("/session/{}", session["sessionId"].as_str().unwrap());
        browser
    }

    fn call(&self, request: Request) -> Value {
        let response = send(request);
        assert_eq!(response.status, 200, "{}", response.text());
        serde_json::from_slice::<Value>(&response.body).unwrap()["value"].take()
    }

    fn post(&self, path: &str, body: Value) -> Value {
        self.call(Request::new("POST", format!("{}{path}", self.url)).body(body.to_string()))
    }

    fn eval(&self, expression: &str) -> Value {
        self.post("/execute/sync", json!({"script": format!("return {expression}"), "args": []}))
    }

    fn act(&self, selector: &str, action: &str, body: Value) {
        let element = self.post("/element", json!({"using": "css selector", "value": selector}));
        let id = element.as_object().unwrap().values().next().unwrap().as_str().unwrap();
        self.post(&format!("/element/{id}/{action}"), body);
    }

    /// The visible text of each element that matches.
    fn texts(&self, selector: &str) -> Vec<String> {
        let texts = self.eval(&format!("[...document.querySelectorAll('{selector}')].map((it) => it.innerText)"));
        serde_json::from_value(texts).unwrap()
    }

    fn wait_for(&self, text: &str) {
        eventually(text, || self.eval("document.body.innerText").as_str().unwrap().contains(text));
    }

    /// For a person to look at, in Cargo's `target/tmp`.
    fn photograph(&self, name: &str) {
        let image = self.call(Request::new("GET", format!("{}/screenshot", self.url)));
        let image = base64::prelude::BASE64_STANDARD.decode(image.as_str().unwrap()).unwrap();
        std::fs::write(format!("{}/{name}.png", env!("CARGO_TARGET_TMPDIR")), image).unwrap();
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        Request::new("DELETE", &self.url).send(std::time::Instant::now() + std::time::Duration::from_secs(20)).ok();
        self.driver.kill().ok();
        self.driver.wait().ok();
    }
}

#[test]
#[ignore = "needs Chromium"]
fn a_person_approves_and_denies_on_a_phone_and_another_site_cannot() {
    let home = Home::new();
    home.config(HOLD_DEPLOYS);
    let hostile = format!("{DEPLOY} --context {} # <img src=x onerror=\"document.title='ran'\">", "long".repeat(30));
    let (first, second) = (home.bash(&hostile), home.bash("terraform apply"));
    headless(&home, &first);
    let (server, secret, id) = (Serving::start(&home, &[]), token(&home, "approve"), only_pending_id(&home));
    let browser = Browser::start(&home);

    let other_site = Server::start(|_| Reply::new(200, "another site"));
    browser.post("/url", json!({"url": other_site.url}));
    let forged = format!(
        "'{}/api/v1/approvals/{id}/approve', {{method: 'POST', headers: {{authorization: 'Bearer {secret}'}}}}",
        server.url
    );
    assert_eq!(browser.eval(&format!("fetch({forged}).then(() => 'sent', () => 'refused')")), "refused");
    assert_eq!(pending(&home).len(), 1);

    browser.post("/url", json!({"url": server.url}));
    browser.wait_for("Sign in");
    browser.act("#token", "value", json!({"text": format!("{secret}\n")}));
    browser.wait_for("kubectl");
    browser.photograph("approval-page");
    assert_eq!(browser.eval("document.querySelector('#held .text').textContent"), hostile);
    assert_eq!(browser.eval("[document.title, document.images.length]"), json!(["(1) Approvals", 0]));
    assert_eq!(browser.eval("document.documentElement.scrollWidth"), 375);
    browser.act("#held .approve", "click", json!({}));
    browser.wait_for("Approved by approve");
    assert_eq!(headless(&home, &first).verdict(), "allow");

    headless(&home, &second);
    browser.wait_for("terraform apply");
    browser.act("#held .note", "value", json!({"text": "Plan it first."}));
    browser.act("#held .deny", "click", json!({}));
    browser.wait_for("Denied by approve");
    assert!(headless(&home, &second).stderr.contains("Plan it first."));

    browser.post("/refresh", json!({}));
    browser.wait_for("Approved by approve, and used");
    assert_eq!(browser.texts("#held article"), [""; 0]);
    let settled = browser.texts("#settled li");
    assert!(settled[0].contains("claude -p --resume 3b952ce1-") && !settled[1].contains("--resume"), "{settled:?}");
    let decisions = browser.texts("#decisions li");
    assert!(decisions.len() == 2 && decisions[0].contains("Plan it first."), "{decisions:?}");
    browser.photograph("approval-page-decided");
}

fn signed_in(home: &Home) -> (Serving, Browser) {
    let (server, browser) = (Serving::start(home, &[]), Browser::start(home));
    browser.post("/url", json!({"url": format!("{}/#token={}", server.url, token(home, "approve"))}));
    (server, browser)
}

#[test]
#[ignore = "needs Chromium"]
fn a_stale_denial_overturns_nothing_and_an_expired_request_says_so() {
    let home = Home::new();
    home.config(&format!("{HOLD_DEPLOYS}[approvals]\nexpire-after = '1ms'"));
    headless(&home, &home.bash("terraform apply"));
    home.config(HOLD_DEPLOYS);
    headless(&home, &home.bash(DEPLOY));
    let (_server, browser) = signed_in(&home);
    browser.wait_for("Expired");

    // Kept aside, so that it is still there to tap after a refresh has taken the card away.
    browser.eval("void (window.stale = document.querySelector('#held .deny'))");
    let id = only_pending_id(&home);
    approve(&home, &id);
    browser.eval("stale.click()");
    browser.wait_for("already approved by");
    let state = || home.hookcli(&["approvals", "show", &id, "--json"]).json()["state"].take();
    assert_eq!(state(), "approved");

    browser.wait_for("Approved by");
    browser.act("#settled summary", "click", json!({}));
    browser.act("#settled .deny", "click", json!({}));
    browser.wait_for("Denied by approve");
    assert_eq!(state(), "denied");
}

#[test]
#[ignore = "needs Chromium"]
fn a_write_is_shown_as_a_file_and_an_edit_as_a_diff() {
    let home = Home::new();
    home.config("[policy.approval.settings]\nfiles = ['migrations/']");
    let path = home.project.join("migrations/1.sql");
    let content = "DROP TABLE \"users\";\n-- <b>all</b>\n";
    headless(&home, &home.tool("Write", json!({"file_path": path, "content": content})));
    let edit = json!({"file_path": path, "old_string": "a\nb\nc", "new_string": "a\nB\nc", "replace_all": true});
    headless(&home, &home.tool("Edit", edit));
    let (_server, browser) = signed_in(&home);
    browser.wait_for("replace_all");
    let path = path.to_str().unwrap();
    assert_eq!(browser.texts("#held pre"), [path, content, path, "true", "  a\n- b\n+ B\n  c\n"]);
    browser.photograph("approval-page-files");
}

#[test]
#[ignore = "needs Chromium"]
fn a_pasted_token_is_tidied_and_a_server_in_trouble_is_named() {
    let home = Home::new();
    let (server, browser) = (Serving::start(&home, &[]), Browser::start(&home));
    browser.post("/url", json!({"url": server.url}));
    browser.wait_for("Sign in");
    let paste = |text: &str| {
        browser.eval(&format!("document.querySelector('#token').value = {}", json!(text)));
        browser.act("#sign-in button", "click", json!({}));
    };
    paste("hkc_0123…");
    browser.wait_for("That is not a token");
    paste(&format!("“\u{200b}{}”", token(&home, "approve")));
    browser.wait_for("Nothing is waiting");

    let says_nothing_waits = || browser.texts("body")[0].contains("Nothing is waiting");
    server.signal("STOP");
    browser.wait_for("not answering");
    assert!(!says_nothing_waits());
    server.signal("CONT");
    home.write("../.local/share/hookcli/approvals.db", "not a database");
    browser.post("/refresh", json!({}));
    browser.wait_for("approvals.db");
    assert!(!says_nothing_waits());
}
