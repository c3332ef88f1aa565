//! `policy push` and `add`, against the reference OCI registry on loopback.

use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use base64::Engine;
use hookcore::services::http::Request;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::server::{Reply, Server};
use crate::support::{Home, Ran, finish};
use crate::{PROBE, assert_says};

pub const LOGIN: &str = "ci:let-me-in";

pub struct Registry(Child);

impl Drop for Registry {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

pub fn start(home: &Home) -> (Registry, String) {
    let address = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
    let (user, password) = LOGIN.split_once(':').unwrap();
    let users = home.write("users", Command::new("htpasswd").args(["-Bbn", user, password]).output().unwrap().stdout);
    let config = json!({
        "version": 0.1,
        "storage": {"filesystem": {"rootdirectory": home.project.join("storage")}},
        "http": {"addr": address},
        "auth": {"htpasswd": {"realm": "test", "path": users}},
    });
    let mut command = Command::new("docker-registry");
    command
        .arg("serve")
        .arg(home.write("registry.yml", config.to_string()))
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    let mut registry = Registry(command.spawn().unwrap());
    while std::net::TcpStream::connect(&address).is_err() {
        assert_eq!(registry.0.try_wait().unwrap(), None);
        std::thread::sleep(Duration::from_millis(50));
    }
    (registry, address)
}

#[test]
#[ignore = "needs docker-registry"]
fn a_policy_is_pushed_and_pulled_in_the_wasm_artifact_layout() {
    let home = Home::new();
    let (_registry, address) = start(&home);
    let tagged = format!("oci://{address}/team/probe:1.0");
    assert_says(&home.hookcli(&["policy", "push", PROBE, &tagged]), 1, &["docker login"]);
    let login = base64::prelude::BASE64_STANDARD.encode(LOGIN);
    home.write(home.home.join(".docker/config.json"), json!({"auths": {&address: {"auth": login}}}).to_string());
    let pushed = home.hookcli(&["policy", "push", PROBE, &tagged, "--json"]).json();

    let get = |path: &str| -> Value {
        let request = Request::new("GET", format!("http://{address}/v2/team/probe/{path}"))
            .header("authorization", format!("Basic {login}"))
            .header("accept", "application/vnd.oci.image.manifest.v1+json");
        serde_json::from_slice(&request.send(Instant::now() + Duration::from_secs(60)).unwrap().body).unwrap()
    };
    let (manifest, digest) = (get("manifests/1.0"), pushed["sha256"].as_str().unwrap());
    assert_eq!(manifest["config"]["mediaType"], "application/vnd.wasm.config.v0+json");
    assert_eq!(manifest["layers"][0]["mediaType"], "application/wasm");
    let config = get(&format!("blobs/{}", manifest["config"]["digest"].as_str().unwrap()));
    assert_eq!(
        json!([config["architecture"], config["os"], config["layerDigests"]]),
        json!(["wasm", "wasip2", [format!("sha256:{digest}")]])
    );
    assert!(config["component"]["exports"].to_string().contains("evaluate"));

    assert_says(&home.hookcli(&["policy", "add", "--yes", &tagged]), 0, &[digest]);
    assert_says(&home.hookcli(&["policy", "inspect", pushed["pinned"].as_str().unwrap()]), 0, &[digest]);
    assert_says(
        &home.hookcli(&["policy", "add", "--yes", &tagged.replace("1.0", "2.0")]),
        1,
        &["probe:2.0", "unknown"],
    );

    let blob = home.project.join(format!("storage/docker/registry/v2/blobs/sha256/{}/{digest}/data", &digest[..2]));
    let mut tampered = std::fs::read(&blob).unwrap();
    *tampered.last_mut().unwrap() ^= 1;
    home.write(blob, tampered);
    assert_says(&home.hookcli(&["policy", "add", "--yes", &tagged, "--name", "again"]), 1, &["digest"]);
}

/// Takes every upload. By the time a tag is read back, somebody else has pushed to it.
fn busy_registry() -> Server {
    Server::start(|request| match request.method.as_str() {
        "POST" => Reply::redirect(202, "/v2/team/probe/blobs/uploads/1"),
        "PUT" => Reply::redirect(201, request.path()),
        _ if request.path().contains("/blobs/") => Reply::new(404, ""),
        _ => Reply {
            header: Some(("Docker-Content-Digest", format!("sha256:{}", "0".repeat(64)))),
            ..Reply::new(200, "{}")
        },
    })
}

fn push(home: &Home, registry: &Server) -> Ran {
    let address = format!("{}/team/probe:1.0", registry.url.replace("http:", "oci:"));
    let mut command = home.command(&["policy", "push", PROBE, &address]);
    command.env("PATH", &home.project);
    finish(command, b"")
}

#[test]
fn the_pinned_address_is_that_of_the_bytes_that_were_pushed() {
    let registry = busy_registry();
    let ran = push(&Home::new(), &registry);
    let manifest = registry.seen().into_iter().find(|request| request.path().ends_with("/manifests/1.0")).unwrap();
    assert_says(&ran, 0, &[&format!("team/probe@sha256:{}", hex::encode(Sha256::digest(manifest.body)))]);
}

#[test]
fn only_the_lack_of_credentials_makes_a_push_anonymous() {
    let home = Home::new();
    for (config, helper, code, says) in [
        (r#"{"credsStore": "vault"}"#, "echo 'the keychain is locked'", 1, "the keychain is locked"),
        (r#"{"credsStore": "missing"}"#, "", 1, "is it on PATH?"),
        (r#"{"credsStore": "#, "", 1, "config.json is not valid"),
        ("\u{feff}{\"credsStore\": \"vault\"}", "echo 'credentials not found in native keychain'", 0, "Pushed"),
    ] {
        home.write(home.home.join(".docker/config.json"), config);
        let helper = home.write("docker-credential-vault", format!("#!/bin/sh\nread -r server\n{helper}\nexit 1\n"));
        std::fs::set_permissions(helper, PermissionsExt::from_mode(0o755)).unwrap();
        let registry = busy_registry();
        assert_says(&push(&home, &registry), code, &[says]);
        assert_eq!(registry.seen().is_empty(), code != 0);
    }
}
