use std::sync::Arc;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use serde_json::json;

use super::*;
use crate::effects::{Effects, Workspace};

const PASSWORD: &str = "k7#Vq p/9z&Lm2";
const RANDOM: &str = "q8Zr2LkP0aXw7VbN3mYt5HsD9fGh1JkC2LmN3pQe6RuT4iWo0yAx8SdK5vBj7EcU";

fn project(files: &[(&str, &[u8])], environment: &[(&str, &str)]) -> Masker {
    let folder = tempfile::tempdir().unwrap();
    for (path, content) in files {
        let path = folder.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }
    let workspace = Workspace::discover(folder.path(), Some(folder.path()), "/home/dev".as_ref());
    let environment = environment.iter().map(|(name, value)| ((*name).into(), (*value).into())).collect();
    Masker::load(&workspace, &Settings::default(), environment)
}

fn with_password() -> Masker {
    Masker::of(vec![("DB_PASSWORD".into(), PASSWORD.into())], &[])
}

fn masked(masker: &Masker, text: &str) -> String {
    let mut text = text.to_owned();
    masker.mask(&mut text);
    text
}

fn prints(command: &str) -> Prints {
    Prints::of(&Effects::of_command(command, &Workspace::discover("/srv/app".as_ref(), None, "/srv/home".as_ref())))
}

#[test]
fn values_are_found_however_the_file_writes_them() {
    let cases = [
        (".env", "DB_PASSWORD=hunter22", "hunter22", "DB_PASSWORD"),
        (".env", "\u{feff}export DB_PASSWORD=\"two words\" # note\r\nA=1\r\n", "two words", "DB_PASSWORD"),
        (".env", "A=\"never closed\nAPI_TOKEN='t0ps3cret'", "t0ps3cret", "API_TOKEN"),
        (".env", "A=1\rDB_PASSWORD=hunter22\rB=2", "hunter22", "DB_PASSWORD"),
        (".env", "# OLD_SECRET=was-valid-once", "was-valid-once", "OLD_SECRET"),
        (".env.local", "DATABASE_URL=postgres://app:p%40ss-w0rd@localhost/app", "p@ss-w0rd", "DATABASE_URL"),
        (".env", "DB=Server=db;User Id=sa;Password=Tr0ub4dor;", "Tr0ub4dor", "DB"),
        (".env", "ACME=9f8a7c6e5d4b3a2f1e0d", "9f8a7c6e5d4b3a2f1e0d", "ACME"),
        (".env", "ALERT_WEBHOOK=https://a.io/hook/9f8a7c6e5d4b3a2f1e0d", "9f8a7c6e5d4b3a2f1e0d", "ALERT_WEBHOOK"),
        (".env", "SIGNING_KEY=\"first-line-of-a-key\nsecond-line-of-a-key\"", "second-line-of-a-key", "SIGNING_KEY"),
        (".env", r#"CONFIG={"db": {"password": "n3sted-one"}}"#, "n3sted-one", "password"),
        ("apps/web/prod.env", "SMTP_PASS=sunshine", "sunshine", "SMTP_PASS"),
        ("config/secrets.yml", "production:\n  secret_key_base: abc123def", "abc123def", "secret_key_base"),
        ("credentials.json", r#"{"web": {"clientSecret": "abc123def"}}"#, "abc123def", "clientSecret"),
        (".npmrc", "//registry.example.com/:_authToken=abc123def", "abc123def", "_authToken"),
        ("config/master.key", "abc123def\n", "abc123def", "secret in master.key"),
    ];
    for (file, content, value, name) in cases {
        let masker = project(&[(file, content.as_bytes())], &[]);
        assert_eq!(masked(&masker, &format!("saw {value}.")), format!("saw [hidden: {name}]."), "{content}");
    }
    let utf16: Vec<u8> = "\u{feff}TOKEN=hunter22\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(masked(&project(&[(".env", &utf16)], &[]), "hunter22"), "[hidden: TOKEN]");
    assert_eq!(masked(&project(&[], &[("NPM_TOKEN", "hunter22")]), "hunter22"), "[hidden: NPM_TOKEN]");
}

#[test]
fn what_is_no_secret_is_left_alone() {
    let env = "NODE_ENV=development\nDEBUG=true\nPORT=5432\nDB_HOST=localhost\nDB_PASSWORD=postgres\nTOKEN_TTL=3600000\n\
               DB_NAME=webshop\nMYSQL_PASSWORD=webshop\nAPI_KEY=your_key_here\nSORT_KEY=created_at\nMAX_TOKENS=100000\n\
               TOKEN_URL=https://login.acme.io/oauth/token\nKEY_FILE=certs/server.pem\nJWT_SECRET=${OTHER}\n\
               MODEL=claude-sonnet-4-20250514\nNEXT_PUBLIC_API_KEY=9f8a7c6e5d4b3a2f1e0d\nURL=https://a.io:8443/@scope/x\n\
               GOOGLE_APPLICATION_CREDENTIALS=/etc/keys/app.json\nBUCKET=d1a2b3c4d5e6f7.cloudfront.net";
    let environment = [
        ("PWD", "/Users/Dev/App"),
        ("SSH_AUTH_SOCK", "/tmp/ssh-Ab1/agent"),
        ("GIT_AUTHOR", "somebody"),
        ("SESSION", RANDOM),
    ];
    let masker = project(&[(".env", env.as_bytes()), (".env.example", b"SECRET=fill-this-in")], &environment);
    let code = "let password = config.password; // [hidden: true] fill-this-in\nconst token = getToken(API_KEY);";
    for text in [env, code].into_iter().chain(environment.map(|(_, value)| value)) {
        assert_eq!(masked(&masker, text), text);
    }
}

#[test]
fn a_weak_value_is_hidden_only_where_it_can_be_told() {
    let masker = project(&[(".env", b"A_PASSWORD=sunshine\nPIN_SECRET=x7Kq")], &[]);
    assert_eq!(
        masked(&masker, "sunshines sunshine x7Kq PIN_SECRET=x7Kq"),
        "sunshines [hidden: A_PASSWORD] x7Kq PIN_SECRET=[hidden: PIN_SECRET]"
    );
}

#[test]
fn encoded_values_are_hidden() {
    let masker = with_password();
    for text in [
        "k7%23Vq%20p%2F9z%26Lm2",
        "k7%23Vq+p%2f9z%26Lm2",
        "k7%23Vq%20p/9z%26Lm2",
        r"k7#Vq p\/9z&Lm2",
        &STANDARD.encode(PASSWORD),
    ] {
        assert_eq!(masked(&masker, &format!("a={text};")), "a=[hidden: DB_PASSWORD];");
    }
    for before in 0..80 {
        let encoded = STANDARD.encode(format!("{}{PASSWORD}\nand more", ".".repeat(before)));
        let lines: Vec<_> = encoded.as_bytes().chunks(76).map(|line| str::from_utf8(line).unwrap()).collect();
        assert!(masked(&masker, &lines.join("\n")).contains("[hidden: DB_PASSWORD]"), "{before}");
    }
}

#[test]
fn formats_are_named_and_their_surroundings_kept() {
    let cases = [
        (format!("token ghp_{}.", &RANDOM[..36]), "token [hidden: GitHub token]."),
        (
            format!("postgres://app:{}@db.acme.io/x", &RANDOM[..20]),
            "postgres://app:[hidden: URL with a password]@db.acme.io/x",
        ),
        (
            format!("aws_secret_access_key = {}", &RANDOM[..40]),
            "aws_secret_access_key = [hidden: AWS secret access key]",
        ),
    ];
    for (text, want) in cases {
        assert_eq!(masked(&with_password(), &text), want);
        assert_eq!(masked(&with_password(), want), want);
    }
}

#[test]
fn a_long_text_is_masked_as_a_short_one_is() {
    let text = format!("line {PASSWORD}\n").repeat(10_000);
    assert_eq!(masked(&with_password(), &text), "line [hidden: DB_PASSWORD]\n".repeat(10_000));
}

#[test]
fn a_listing_of_variables_is_masked_by_their_names() {
    let text = "HOME=/root\n  \"API_TOKEN=abc123\",\ndeclare -x DB_URL=\"pg://u:s3cr3t@db/x\"\n[\"A=1\",\"B_SECRET=abc123\",\"C=2\"]";
    let want = "HOME=/root\n  \"API_TOKEN=[hidden: API_TOKEN]\",\ndeclare -x DB_URL=\"pg://u:[hidden: DB_URL]@db/x\"\n\
                [\"A=1\",\"B_SECRET=[hidden: B_SECRET]\",\"C=2\"]";
    assert_eq!(with_password().text(text, &prints("docker inspect web"), &mut Hidden::new()).unwrap(), want);
}

#[test]
fn a_store_counts_only_where_its_output_is_shown() {
    for (command, name) in [
        ("pass show db", "pass show"),
        ("cd x && pass db/prod | head -1", "pass"),
        ("echo \"token: $(op read op://a/b/c)\"", "op read"),
        ("T=$(gh auth token); echo $T", "gh auth token"),
        ("sudo bash -c 'vault kv get secret/app'", "vault kv get"),
        ("kubectl -n prod get secret db -o jsonpath='{.data.password}' | base64 -d", "kubectl get secret"),
        (
            "aws --profile p secretsmanager get-secret-value --secret-id x | jq -r .SecretString",
            "aws secretsmanager get-secret-value",
        ),
        ("pass show db > /tmp/x; cat /tmp/x", "pass show"),
    ] {
        assert_eq!(prints(command), Prints::Store(name.into()), "{command}");
    }
    for command in
        ["printenv", "env | sort", "export -p", "echo $API_TOKEN", "printenv DB_PASSWORD", "docker exec web env"]
    {
        assert!(matches!(prints(command), Prints::Variables { .. }), "{command}");
    }
    for command in [
        "TOKEN=$(pass show x) make deploy",
        "export TOKEN=$(pass show x); make deploy; echo done",
        "T=$(pass show x); make",
        "pass show x | docker login --password-stdin",
        "curl -H \"Authorization: $(gh auth token)\" example.com | jq .",
        "pass show x > /dev/null && echo present",
        "pass show x | wc -c",
        "pass ls",
        "kubectl get secrets",
        "op read --help",
        "env A=1 make",
        "set -e; printenv PATH; echo ${API_TOKEN:+set}",
        "docker inspect -f '{{.State.Status}}' web",
    ] {
        assert_eq!(prints(command), Prints::Anything, "{command}");
    }
}

#[test]
fn output_keeps_its_shape() {
    let mut read =
        json!({"type": "text", "file": {"filePath": "/a", "content": format!("x {PASSWORD}"), "numLines": 1}});
    let marker = "[hidden: output that could not be checked for secrets]";
    assert_eq!(
        withheld(Some(&read)),
        json!({"type": "text", "file": {"filePath": "/a", "content": marker, "numLines": 1}})
    );
    assert!(with_password().output(&mut read, &Prints::Anything, &mut Hidden::new()));
    assert_eq!(
        read,
        json!({"type": "text", "file": {"filePath": "/a", "content": "x [hidden: DB_PASSWORD]", "numLines": 1}})
    );
    let mut picture = json!([{"type": "image", "mimeType": "image/png", "data": STANDARD.encode(PASSWORD)}]);
    assert!(!with_password().output(&mut picture, &Prints::Anything, &mut Hidden::new()));
}

#[test]
fn a_stream_gives_the_same_wherever_it_is_cut() {
    let encoded = STANDARD.encode(PASSWORD);
    let text = format!(
        "a {PASSWORD} b\nghp_{} c\n-----BEGIN {key}-----\n{RANDOM}\n{RANDOM}\nab==\n-----END {key}-----\n{}\n{}\n\
         aws_secret_access_key = {}\nend {PASSWORD}",
        &RANDOM[..36],
        &encoded[..10],
        &encoded[10..],
        &RANDOM[..40],
        key = "PRIVATE KEY",
    );
    let masker = Arc::new(with_password());
    for size in 1..text.len() {
        let mut stream = MaskedStream::new(Arc::clone(&masker), Prints::Anything);
        let mut passed: Vec<u8> = text.as_bytes().chunks(size).flat_map(|piece| stream.push(piece)).collect();
        passed.extend(stream.finish());
        assert_eq!(String::from_utf8(passed).unwrap(), masked(&masker, &text), "{size}");
    }
}

#[test]
fn a_stream_that_pauses_lets_out_all_but_the_start_of_a_secret() {
    let mut stream = MaskedStream::new(Arc::new(with_password()), Prints::Anything);
    assert_eq!([stream.push(b"one\n\xff Continue? "), stream.pause()], [&b"one\n"[..], b"\xff Continue? "]);
    assert_eq!(
        [stream.push(b"k7#Vq "), stream.pause(), stream.push(b"p/9z&Lm2\n")].concat(),
        b"[hidden: DB_PASSWORD]\n"
    );
}

#[test]
fn a_file_past_the_limit_is_reported() {
    let masker = project(&[(".env", "A=1\n".repeat(300_000).as_bytes())], &[]);
    assert!(masker.gaps[0].contains("larger than the limit"), "{:?}", masker.gaps);
}
