use std::path::Path;

use base64::Engine as _;
use serde_json::{Value, json};

use crate::http::redirecting;
use crate::server::{Reply, Server};
use crate::{Probe, assert_error, on, put};

const TOKEN: &str = "q7Zr/4kP+9mX2wLt8";
/// In every encoding of the token but Base64.
const PART: &str = "9mX2wLt8";

/// May call both servers, but send TOKEN only to the first.
fn probe(trusted: &Server, other: &Server) -> Probe {
    let grants = format!("http = ['{0}', '{1}']\nsecrets.TOKEN = ['{0}']", trusted.url, other.url);
    Probe::granted(&grants).env("TOKEN", format!("{TOKEN}\n")).env("ANTHROPIC_API_KEY", TOKEN)
}

fn bearing(secret: &str, url: impl ToString) -> Value {
    json!({"do": "fetch", "on": url.to_string(), "headers": {"authorization": format!("Bearer {{{{secret:{secret}}}}}")}})
}

fn assert_in_no_file(folder: &Path) {
    for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            assert_in_no_file(&path);
        } else {
            assert!(!String::from_utf8_lossy(&std::fs::read(&path).unwrap()).contains(PART), "{}", path.display());
        }
    }
}

#[test]
fn the_host_fills_in_urls_and_headers_but_no_body() {
    let (trusted, other) = (redirecting(), redirecting());
    let url = format!("{}/a?key={{{{secret:TOKEN}}}}", trusted.url);
    probe(&trusted, &other).calls(json!([bearing("TOKEN", &url), put("fetch", &trusted.url, "{{secret:TOKEN}}")]));
    let seen = trusted.seen();
    assert_eq!(seen[0].header("authorization"), format!("Bearer {TOKEN}"));
    assert_eq!((seen[0].query("key").unwrap().as_str(), seen[1].body.as_str()), (TOKEN, "{{secret:TOKEN}}"));
}

#[test]
fn a_secret_goes_only_to_its_own_hosts() {
    let (trusted, other) = (redirecting(), redirecting());
    let probe = probe(&trusted, &other);
    let calls = json!([
        bearing("TOKEN", &other.url),
        on("fetch", format!("{}/{{{{secret:TOKEN}}}}", other.url)),
        on("fetch", format!("{}/302?to={}/{{{{secret:TOKEN}}}}", trusted.url, other.url)),
    ]);
    probe.calls(calls).iter().for_each(|answer| assert_error(answer, "NotGranted", "grants.secrets.TOKEN"));
    assert_error(&probe.call(bearing("ANTHROPIC_API_KEY", &trusted.url)), "NotGranted", "secrets.ANTHROPIC_API_KEY");
    let as_user_name = trusted.url.replace("://", "://{{secret:TOKEN}}@");
    assert_error(&probe.call(on("fetch", as_user_name)), "Other", "path or query");
    assert!(other.seen().is_empty());

    assert_eq!(probe.call(bearing("TOKEN", format!("{}/307?to={}", trusted.url, other.url)))["status"], 200);
    assert_eq!(other.seen()[0].header("authorization"), "");
}

#[test]
fn an_echoed_secret_reaches_no_policy_log_or_error() {
    let echo = Server::start(|request| {
        let encoded = base64::engine::general_purpose::STANDARD.encode(TOKEN);
        let body =
            format!("{} {} {encoded} {}", request.target, request.header("authorization"), TOKEN.replace('/', "\\/"));
        let status = if request.path() == "/broken" { 302 } else { 401 };
        Reply { header: Some(("Location", format!("http://[{TOKEN}"))), ..Reply::new(status, body) }
    });
    let probe = probe(&echo, &echo);
    let calls =
        ["echo", "broken"].map(|path| bearing("TOKEN", format!("{}/{path}?key={{{{secret:TOKEN}}}}", echo.url)));
    let answers = probe.calls(json!(calls));
    assert_eq!(answers[0]["body"], "/echo?key=[secret] Bearer [secret] [secret] [secret]");
    assert_error(&answers[1], "Other", "a bad redirect");
    let ran = probe.on_a_gate(json!(calls));
    assert!(!format!("{answers:?} {ran:?}").contains(PART), "{answers:?} {ran:?}");
    assert!(probe.home.home.join(".local/share/hookcli").exists(), "nothing was logged");
    assert_in_no_file(&probe.home.home);
}

#[test]
fn a_whole_url_can_be_a_secret_but_only_on_its_own_host() {
    let (trusted, other) = (Server::start(|request| Reply::new(404, &request.target)), redirecting());
    let path = format!("/services/T000/{PART}{PART}");
    let fetch = |url: String| probe(&trusted, &other).env("TOKEN", url).call(on("fetch", "{{secret:TOKEN}}"));
    assert_eq!(fetch(format!("{}{path}", trusted.url))["body"], "[secret]");
    assert_eq!(trusted.seen()[0].target, path);

    let elsewhere = fetch(format!("{}{path}", other.url));
    assert_error(&elsewhere, "NotGranted", "grants.secrets.TOKEN");
    assert!(other.seen().is_empty() && !elsewhere.to_string().contains(PART));
    assert_error(&fetch(PART.into()), "Other", "TOKEN does not hold an http(s) URL");
    assert_error(&fetch(String::new()), "NotFound", "TOKEN is not set");
}
