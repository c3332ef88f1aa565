//! Keys are generated here, so that no file holds something that looks like one.

use hookpolicy::testing::{FakeEvent, load};
use hookpolicy::{Decision, Kind, Policy, Value, Verdict, json};

use crate::SecretScan;
use crate::formats::{FORMATS, scan};

const ALPHANUMERIC: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
const BASE32: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567";
const HEX: &str = "0123456789abcdef";

struct Random(u64);

impl Random {
    fn text(&mut self, alphabet: &str, length: usize) -> String {
        let mut next = || {
            self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            char::from(alphabet.as_bytes()[(self.0 >> 33) as usize % alphabet.len()])
        };
        (0..length).map(|_| next()).collect()
    }

    /// Fills in `<36>` with that many letters and digits, `<h64>` with hex and `<b16>` with Base32.
    fn fill(&mut self, template: &str) -> String {
        let mut pieces = template.split(['<', '>']);
        let mut filled = String::new();
        while let Some(literal) = pieces.next() {
            filled += literal;
            filled += &match pieces.next().map(|slot| (slot.as_bytes()[0], slot)) {
                Some((b'h', slot)) => self.text(HEX, slot[1..].parse().unwrap()),
                Some((b'b', slot)) => self.text(BASE32, slot[1..].parse().unwrap()),
                Some((_, slot)) => self.text(ALPHANUMERIC, slot.parse().unwrap()),
                None => String::new(),
            };
        }
        filled
    }
}

fn key(template: &str) -> String {
    Random(7).fill(template)
}

fn rules_in(text: &str) -> Vec<&'static str> {
    scan(text.as_bytes()).map(|finding| finding.format.id.trim_start_matches("secret.")).collect()
}

fn judge(settings: Value, event: FakeEvent) -> Decision {
    load::<SecretScan>(settings).unwrap().evaluate(&event.build()).unwrap()
}

const KEYS: &[(&str, &str)] = &[
    ("private-key", "-----BEGIN RSA PRIVATE KEY-----\n<64>\n<64>\n<20>==\n-----END RSA PRIVATE KEY-----"),
    ("private-key", "-----BEGIN PRIVATE KEY-----\\n<64>\\n-----END PRIVATE KEY-----\\n"),
    ("private-key", "-----BEGIN PGP PRIVATE KEY BLOCK-----\r\nVersion: 2\r\n\r\n<64>\r\n<64>\r\n<64>\r\n<64>"),
    ("aws-key-id", "AKIA<b16>"),
    ("aws-key-id", "ASIA3<b15>"),
    ("aws-secret-key", "aws_secret_access_key = <19>/<20>"),
    ("aws-secret-key", "\"SecretAccessKey\": \"<40>\""),
    ("github", "ghp_<36>"),
    ("github", "github_pat_<22>_<59>"),
    ("github", "https://x-access-token:ghs_<36>@github.com/a/b"),
    ("gitlab", "glpat-<20>"),
    ("anthropic", "sk-ant-api03-<40>_<52>AA"),
    ("openai", "sk-proj-<74>T3BlbkFJ<74>"),
    ("openai-legacy", "sk-<20>T3BlbkFJ<20>"),
    ("openrouter", "sk-or-v1-<h64>"),
    ("groq", "gsk_<52>"),
    ("hugging-face", "hf_<34>"),
    ("google-oauth", "GOCSPX-<28>"),
    ("google-access-token", "ya29.<120>"),
    ("google-api-key", "AIzaSy<33>"),
    ("azure-storage", "AccountName=a;AccountKey=<40>+<45>==;"),
    ("slack", "xoxb-2048193375-4810293847561-<24>"),
    ("slack-webhook", "https://hooks.slack.com/services/T<b8>/B<b10>/<24>"),
    ("discord-webhook", "https://discord.com/api/webhooks/1190283746501928374/<68>"),
    ("stripe", "sk_live_<99>"),
    ("sendgrid", "SG.<22>.<43>"),
    ("shopify", "shpat_<h32>"),
    ("npm", "npm_<36>"),
    ("pypi", "pypi-AgEIcHlwaS5vcmc<150>"),
    ("rubygems", "rubygems_<h48>"),
    ("docker", "dckr_pat_<27>"),
    ("digitalocean", "dop_v1_<h64>"),
    ("vault", "hvs.<95>"),
    ("age", "AGE-SECRET-KEY-1<b58>"),
    ("hookcli", "hkc_<h64>"),
    ("stripe-test", "sk_test_<24>"),
    ("webhook-signing", "whsec_<32>"),
    ("url-password", "postgres://app:7<19>@db.internal.acme.io:5432/app"),
    ("jwt", "eyJ<33>.eyJ<60>.<43>"),
];

#[test]
fn every_format_is_found_wherever_it_stands() {
    for (rule, template) in KEYS {
        for (before, after) in [
            ("", ""),
            ("é = \"", "\";"),
            ("${KEY:-", "}"),
            ("a\\n", "\\n"),
            ("Bearer%20", "&b"),
            ("\x1b[1;31m", "\x1b[m"),
        ] {
            assert_eq!(rules_in(&format!("{before}{}{after}", key(template))), [*rule], "{before}{template}{after}");
        }
    }
    for format in FORMATS {
        assert!(KEYS.iter().any(|(rule, _)| format.id == format!("secret.{rule}")), "{}", format.id);
    }
}

#[test]
fn hardly_any_random_key_passes_for_a_placeholder() {
    let mut random = Random(1);
    let keys = KEYS.iter().flat_map(|(_, template)| [template; 300]);
    let missed: Vec<_> = keys.map(|template| random.fill(template)).filter(|key| rules_in(key).is_empty()).collect();
    assert!(missed.len() * 1000 < KEYS.len() * 300, "{missed:#?}");
}

#[test]
fn placeholders_examples_and_lookalikes_pass() {
    let harmless = [
        "AKIAIOSFODNN7EXAMPLE",
        "aws_secret_access_key = wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY",
        "AWS_SECRET_ACCESS_KEY=${{ secrets.AWS_SECRET_ACCESS_KEY }}",
        "ASIAPACIFICSOUTHEAST",
        "https://b.s3.amazonaws.com/k?X-Amz-Credential=AKIA<b16>%2F20260101",
        "ghp_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx",
        "ghp_1234567890abcdefghijklmnopqrstuvwxyz",
        concat!("gho_16C7e42F292c6912E771", "0c838347Ae178B4a"),
        "ghp_<20>...",
        "ghp_[A-Za-z0-9]{36}",
        "glpat-YOUR_ACCESS_TOKEN_goes_here",
        "glpat-put-the-real-value-right-here",
        "sk-ant-api03-...",
        "task-<48>",
        "pk_live_<24>",
        "npm_config_registry npm_package_version hf_hub_download",
        "https://hooks.slack.com/services/T00000000/B00000000/XXXXXXXXXXXXXXXXXXXXXXXX",
        "if line.starts_with(\"-----BEGIN RSA PRIVATE KEY-----\") { parse(line) }",
        "-----BEGIN PRIVATE KEY-----\n<64>\n...\n-----END PRIVATE KEY-----",
        "-----BEGIN CERTIFICATE-----\n<64>\n<64>\n-----END CERTIFICATE-----",
        "-----BEGIN PUBLIC KEY-----\n<64>\n<64>\n-----END PUBLIC KEY-----",
        "postgres://postgres:postgres@db.acme.io/app",
        "postgres://app:7<19>@localhost:5432/app redis://:7<19>@cache:6379 amqp://a:7<19>@mq.example.com",
        "mysql://app:${DB_PASSWORD}@db.acme.io/app",
        "\"integrity\": \"sha512-<86>==\"",
    ];
    for text in harmless {
        assert_eq!(rules_in(&key(text)), [""; 0], "{text}");
    }
}

#[test]
fn base64_data_passes() {
    assert_eq!(rules_in(&Random(3).text(&format!("{ALPHANUMERIC}+/"), 3_000_000)), [""; 0]);
}

#[test]
fn only_a_credential_that_is_added_counts() {
    let (old, new) = (key("ghp_<36>"), Random(9).fill("ghp_<36>"));
    let edit = |from: &str, to: &str| json!({"file_path": "a.py", "old_string": from, "new_string": to});
    let patch =
        |body: String| json!({"patch": format!("*** Begin Patch\n*** Update File: a.py\n@@\n{body}\n*** End Patch")});
    let cases = [
        ("Edit", edit(&old, "os.environ['T']"), Verdict::Abstain),
        ("Edit", edit(&format!("a = '{old}'"), &format!("b = '{old}'")), Verdict::Abstain),
        ("Edit", edit(&old, &new), Verdict::Deny),
        ("MultiEdit", json!({"edits": [edit("a", "b"), edit(&old, "c")]}), Verdict::Abstain),
        ("MultiEdit", json!({"edits": [edit("a", "b"), edit("c", &new)]}), Verdict::Deny),
        ("ApplyPatch", patch(format!(" {old}\n-{new}\n+none")), Verdict::Abstain),
        ("ApplyPatch", patch(format!("-none\n+{new}")), Verdict::Deny),
        ("Grep", json!({"pattern": old}), Verdict::Abstain),
        ("NotebookEdit", json!({"notebook_path": "a.ipynb", "new_source": new}), Verdict::Deny),
        ("WebFetch", json!({"url": format!("https://a.io/?t={new}")}), Verdict::Deny),
        ("mcp__s3__put", json!({"auth": [{"secretAccessKey": key("<40>")}]}), Verdict::Deny),
    ];
    for (tool, input, verdict) in cases {
        let event = FakeEvent::new(Kind::PreToolUse).tool(tool, input.clone());
        assert_eq!(judge(json!({}), event).verdict, verdict, "{tool} {input}");
    }
}

#[test]
fn the_strongest_finding_is_named_by_its_line() {
    let decision = judge(json!({}), FakeEvent::write("a.py", &key("AIzaSy<33>\n\nnpm_<36>\n")));
    assert_eq!((decision.verdict, decision.rule.as_deref()), (Verdict::Deny, Some("secret.npm")));
    assert!(
        decision
            .reason
            .unwrap()
            .starts_with("There is an npm token in line 3 of the new text of /home/dev/project/a.py.")
    );
}

#[test]
fn settings_make_exceptions() {
    let token = key("ghp_<36>");
    let cases = [
        (json!({"rules": {"secret.github": "ask"}}), Verdict::Ask),
        (json!({"rules": {"secret.github": "off"}}), Verdict::Abstain),
        (json!({"allow-paths": ["tests/fixtures"]}), Verdict::Abstain),
        (json!({"allow-paths": ["docs/"]}), Verdict::Deny),
        (json!({"allow-projects": ["~/project"]}), Verdict::Abstain),
        (json!({"allow-projects": ["~/other"]}), Verdict::Deny),
        (json!({"allow-values": [format!("{}*", &token[..10])]}), Verdict::Abstain),
        (json!({"allow-values": ["ghp_other*"]}), Verdict::Deny),
    ];
    for (settings, verdict) in cases {
        assert_eq!(
            judge(settings.clone(), FakeEvent::write("tests/fixtures/a", &token)).verdict,
            verdict,
            "{settings}"
        );
    }
}
