//! Signatures, against the real `cosign`, and updates.

use std::sync::{Arc, Mutex};

use base64::Engine;
use p256::ecdsa::signature::Signer;
use p256::ecdsa::{Signature, SigningKey};
use p256::pkcs8::EncodePublicKey;
use serde_json::json;

use crate::support::{Home, Ran};
use crate::{PROBE, ROOT, assert_says, registry, toolchains};

const OLD_COMPONENT: &str = "e885a9b8b35cedced284ba99ea977d711f91c01f507189171e40479520941467/\
                             4630f88b2237dac51d75fabe81f50fea5af7c8b0210cf83a6bc2a7813b79b98a.wasm";

fn base64(bytes: impl AsRef<[u8]>) -> String {
    base64::prelude::BASE64_STANDARD.encode(bytes)
}

fn key(seed: u8) -> SigningKey {
    SigningKey::from_slice(&[seed; 32]).unwrap()
}

fn trusted(name: &str, seed: u8) -> String {
    format!("[signing.keys]\n{name} = '{}'\n", base64(key(seed).verifying_key().to_public_key_der().unwrap()))
}

fn signature(component: &[u8], seed: u8) -> Vec<u8> {
    let signature: Signature = key(seed).sign(component);
    base64(signature.to_der()).into()
}

fn add(home: &Home, source: &str) -> Ran {
    home.hookcli(&["policy", "add", "--yes", source])
}

/// The probe with a custom section, which makes it another version.
fn version(number: u8) -> Vec<u8> {
    [std::fs::read(PROBE).unwrap(), vec![0, 3, 1, b'v', number]].concat()
}

#[test]
fn a_managed_config_can_require_a_signature_whoever_edits_the_users() {
    let home = Home::new();
    home.write(home.managed.join("config.toml"), format!("[signing]\nrequired = true\n{}", trusted("platform", 1)));
    home.config(&trusted("mine", 2));
    let file = home.write("probe.wasm", version(1));
    assert_says(&add(&home, "probe.wasm"), 1, &["requires a signature", "not signed"]);
    for (signed, seed) in [(version(1), 2), (version(2), 1)] {
        home.write("probe.wasm.sig", signature(&signed, seed));
        assert_says(&add(&home, "probe.wasm"), 1, &["not signed by any key"]);
    }
    home.write("probe.wasm.sig", signature(&version(1), 1));
    assert_says(&add(&home, "probe.wasm"), 0, &["signed by `platform`"]);
    assert_eq!(home.hookcli(&["list"]).code, 0);

    home.config(&format!("[policy.by-hand]\ncomponent = '{}'", file.display()));
    assert_says(&home.run(&home.bash("ls")), 2, &["`by-hand` is not signed"]);
}

#[test]
fn stored_signatures_of_the_first_format_still_hold() {
    let (home, stored) = (Home::new(), format!("{ROOT}/hookcli/tests/fixtures/1.1/signed"));
    let key = std::fs::read_to_string(format!("{stored}/cosign.pub")).unwrap();
    let config = format!("[signing]\nrequired = true\nkeys.team = {key:?}\n[policy.old]\ncomponent = 'old.wasm'");
    let folder = home.config(&config).with_file_name("");
    std::fs::copy(format!("{ROOT}/hookcli/tests/fixtures/1.0/data/trust/{OLD_COMPONENT}"), folder.join("old.wasm"))
        .unwrap();
    let all: Vec<serde_json::Value> =
        serde_json::from_slice(&std::fs::read(format!("{stored}/signatures.json")).unwrap()).unwrap();
    assert_eq!(all.len(), 3);
    for one in all {
        home.write(folder.join("old.wasm.signatures.json"), json!([one]).to_string());
        assert_says(&home.hookcli(&["list"]), 0, &["old"]);
    }
}

#[test]
fn an_update_asks_only_if_the_signer_or_the_reach_changes() {
    let served = Arc::new(Mutex::new((version(1), 1)));
    let (server, now) = (tiny_http::Server::http("127.0.0.1:0").unwrap(), Arc::clone(&served));
    let url = format!("http://{}/probe.wasm", server.server_addr());
    std::thread::spawn(move || {
        for request in server.incoming_requests() {
            let (component, seed) = now.lock().unwrap().clone();
            let body = if request.url().ends_with(".sig") { signature(&component, seed) } else { component };
            request.respond(tiny_http::Response::from_data(body)).ok();
        }
    });
    let home = Home::new();
    let config = home.config(&(trusted("first", 1) + &trusted("second", 2).replace("[signing.keys]\n", "")));
    let policy = |args: &[&str]| home.hookcli(&[&["policy"], args].concat());
    assert_says(&policy(&["add", "--yes", &url, "--set", "state=true"]), 0, &["signed by `first`"]);
    assert_says(&policy(&["outdated"]), 0, &["Up to date: 1"]);

    *served.lock().unwrap() = (version(2), 1);
    assert_says(&policy(&["outdated"]), 0, &["probe", "is now sha256:"]);
    assert_says(&policy(&["update"]), 0, &["Updated `probe`"]);

    *served.lock().unwrap() = (version(3), 2);
    home.write(&config, std::fs::read_to_string(&config).unwrap().replace("grants.state = true\n", ""));
    let said = ["signer changes from `first` to `second`", "also asks to keep state", "pass --yes"];
    assert_says(&policy(&["update"]), 1, &said);
    assert_says(&policy(&["update", "--yes"]), 0, &["Updated `probe`"]);
    assert_says(&policy(&["update", "other"]), 1, &["no policy named `other`"]);
}

#[test]
#[ignore = "needs cosign and docker-registry"]
fn cosign_takes_our_signatures_and_we_take_its() {
    let home = Home::new();
    let (_registry, address) = registry::start(&home);
    home.write("../.docker/config.json", json!({"auths": {&address: {"auth": base64(registry::LOGIN)}}}).to_string());
    let run = |script: &str| {
        let offline = "--use-signing-config=false --tlog-upload=false --key cosign.key --yes";
        let setting = format!(
            "export HOME='{}' COSIGN_PASSWORD=secret; R={address}/team/probe; S='{offline}'",
            home.home.display()
        );
        toolchains::shell(&home, &format!("{setting}\n{script}"))
    };
    assert_says(&run("cosign generate-key-pair"), 0, &[]);
    home.config(&format!("[signing]\nrequired = true\nkeys.team = {:?}", home.sh("cat cosign.pub")));
    (1..=4).for_each(|number| drop(home.write(format!("{number}.wasm"), version(number))));

    assert_says(
        &run("COSIGN_PASSWORD=wrong hookcli policy push 1.wasm oci://$R:1.1 --key cosign.key"),
        1,
        &["password is wrong"],
    );
    let ours = "hookcli policy push 1.wasm oci://$R:1.1 --key cosign.key
                cosign verify --key cosign.pub --insecure-ignore-tlog $R:1.1
                hookcli policy add oci://$R:1.1";
    assert_says(&run(ours), 0, &["were verified against the specified public key", "signed by `team`"]);

    assert_says(&run("hookcli policy push 2.wasm oci://$R:1.10; hookcli policy outdated"), 0, &["probe:1.10"]);
    assert_says(&run("hookcli policy update"), 1, &["requires a signature"]);
    assert_says(&run("cosign sign $S $R:1.10; hookcli policy update"), 0, &["Updated `probe`"]);
    let older = "hookcli policy push 3.wasm oci://$R:2.0; cosign sign $S --new-bundle-format=false $R:2.0; hookcli policy update";
    assert_says(&run(older), 0, &["Updated `probe`"]);
    assert_says(
        &run("cosign sign-blob $S --bundle 4.wasm.sig 4.wasm; hookcli policy add 4.wasm"),
        0,
        &["signed by `team`"],
    );
}
