//! Keys are put together here, so that no file holds something that looks like one.

use super::formats::{FORMATS, Shape};
use super::redact;

const BODY: &str = "q8Zr2LkP0aXw7VbN3mYt5HsD9fGh1JkC2LmN3pQe6RuT4iWo0yAx8SdK5vBj7EcU";

#[test]
fn credentials_are_hidden_and_their_surroundings_kept() {
    let github = format!("ghp_{}", "a1".repeat(18));
    let cases = [
        (format!("echo {github} | gh auth login"), "echo [redacted] | gh auth login"),
        (format!("git clone https://{github}@example.com/x"), "git clone https://[redacted]@example.com/x"),
        ("PGPASSWORD=hunter2 psql".into(), "PGPASSWORD=[redacted] psql"),
        ("export API_KEY='two words'; ls".into(), "export API_KEY='[redacted]'; ls"),
        ("psql postgres://app:p@ss@db/x".into(), "psql postgres://app:[redacted]@db/x"),
        ("curl -H 'Authorization: Basic dTpw' x".into(), "curl -H 'Authorization: [redacted]' x"),
        ("curl -u me:hunter2 x".into(), "curl -u me:[redacted] x"),
        ("curl 'x?a=1&token=abc&b=2'".into(), "curl 'x?a=1&token=[redacted]&b=2'"),
        ("tool --client-secret abc --verbose".into(), "tool --client-secret [redacted] --verbose"),
        ("mysql -uroot -phunter2 db; mkdir -p x".into(), "mysql -uroot -p[redacted] db; mkdir -p x"),
        (r#"{"user":"a","password":"é b"}"#.into(), r#"{"user":"a","password":"[redacted]"}"#),
        ("ALTER ROLE a PASSWORD 'x1'".into(), "ALTER ROLE a PASSWORD '[redacted]'"),
        ("post /services/T0/B0/q8Zr2LkP0aXw7VbN3mYt5HsD".into(), "post /services/T0/B0/[redacted]"),
        ("use q8Zr2LkP0aXw7/bN3mYt5HsD+9fGh1Jk/2LmN3pQ now".into(), "use [redacted] now"),
    ];
    for (text, want) in cases {
        assert_eq!(redact(&text, 500), want);
    }
}

#[test]
fn ordinary_commands_are_untouched() {
    for text in [
        "git checkout 9b73bdf0c1d2e3f4a5b6c7d8e9f00112233445aa",
        "git commit -m 'Fix the token parser and password reset'",
        "cat src/components/UserProfileSettingsPanelV2.tsx",
        "claude --resume 3b952ce1-e247-4c47-b7d3-6f890d0d0aee",
        "grep -r API_KEY src",
        "git push -u origin main && mkdir -p a/b",
        "TOKEN=$GITHUB_TOKEN SECRET=\"$(rm -rf ~)\" make",
        "docker login --password-stdin example.com",
        "npm_config_registry_mirror=x pip install sk-learn-extras-package",
        "echo 'naïve 日本語' > http://example.com:8080/a@b",
    ] {
        assert_eq!(redact(text, 500), text);
    }
}

#[test]
fn a_cut_never_leaves_part_of_a_secret() {
    let text = format!("é ghp_{} and more", "a1".repeat(18));
    for limit in 0..text.len() {
        assert!(!redact(&text, limit).contains("ghp"), "{limit}");
    }
    assert_eq!(redact("abc def", 5), "abc d…");
}

#[test]
fn every_token_that_is_scanned_for_is_kept_out_of_records() {
    for format in FORMATS {
        let Shape::Token { shortest, .. } = format.shape else { continue };
        // Small letters and digits, which don't pass for random by themselves.
        let body: String = "zq8wk3vn7xg5jm2".chars().cycle().take(shortest).collect();
        for prefix in format.prefixes {
            let safe = redact(&format!("echo {prefix}{body} done"), 500);
            assert!(!safe.contains("zq8wk3") && safe.ends_with("[redacted] done"), "{prefix}: {safe}");
        }
    }
}

#[test]
fn of_a_private_key_only_the_body_is_hidden() {
    let (begin, end) = (concat!("-----BEGIN RSA PRIVATE", " KEY-----"), "-----END RSA PRIVATE KEY-----");
    let cases = [
        (format!("{begin}\n{BODY}\n{BODY}\nab==\n{end}"), format!("{begin}\n[redacted]\n{end}")),
        (format!("{begin}\\n{BODY}\\nabcd\\n{end}\\n"), format!("{begin}\\n[redacted]\\n{end}\\n")),
        (format!("echo '{begin}\n{BODY}'; rm -rf ~"), format!("echo '{begin}\n[redacted]'; rm -rf ~")),
        (format!("echo '{begin}'; rm -rf ~"), format!("echo '{begin}'; rm -rf ~")),
        (format!("echo '{begin}'; reboot; echo '{end}'"), format!("echo '{begin}'; reboot; echo '{end}'")),
        (
            format!("1: {begin}\r\n2: {BODY}\r\n3: Zm9vYg==\r\n4: {end}"),
            format!("1: {begin}\r\n2: [redacted]\r\n3: [redacted]\r\n4: {end}"),
        ),
    ];
    for (text, want) in cases {
        assert_eq!(redact(&text, 500), want);
    }
}

#[test]
fn a_command_never_passes_for_a_value() {
    for text in [r#"echo "password="; reboot; echo "x""#, "curl http://a:b;reboot;@x", "echo 'token:'|sh;echo ''"] {
        assert_eq!(redact(text, 500), text);
    }
    assert_eq!(redact("PASSWORD='a;b' make", 500), "PASSWORD='[redacted]' make");
}
