//! The files of Sigstore's `cosign`: its private keys, and the forms in which it writes a signature.

use std::io::IsTerminal;
use std::path::Path;

use anyhow::{Context as _, anyhow, ensure};
use base64::prelude::{BASE64_STANDARD, Engine as _};
use crypto_secretbox::XSalsa20Poly1305;
use crypto_secretbox::aead::{Aead, KeyInit};
use hookcore::config::Signature;
use p256::ecdsa::signature::Signer;
use p256::ecdsa::{Signature as Ecdsa, SigningKey};
use p256::pkcs8::DecodePrivateKey;
use serde_json::{Value, json};

use crate::wiring::file;

/// What cosign's strongest setting asks for, which takes 128 MiB.
const MAX_SCRYPT_COST: u64 = 1 << 17;

pub struct Key(SigningKey);

impl Key {
    /// A key of `cosign generate-key-pair`, or a plain PKCS#8 one.
    pub fn read(path: &Path) -> anyhow::Result<Self> {
        let read = || {
            let text = file::read(path)?.context("there is no such file; `cosign generate-key-pair` makes one")?;
            ensure!(text.contains("PRIVATE KEY-----"), "it is not a private key, such as cosign.key");
            let body: String = text.lines().filter(|line| !line.contains("-----")).map(str::trim).collect();
            let mut der = BASE64_STANDARD.decode(body).context("it is damaged")?;
            if let Ok(sealed) = serde_json::from_slice(&der) {
                der = decrypt(&sealed, &password()?)?;
            }
            SigningKey::from_pkcs8_der(&der)
                .map_err(|_| anyhow!("it is not an ECDSA P-256 key in cosign's form or PKCS#8"))
        };
        read().map(Self).with_context(|| format!("cannot use the key {}", path.display()))
    }

    /// A statement that approves the manifest with this digest, and its signature.
    pub fn sign_image(&self, repository: &str, digest: &str) -> anyhow::Result<(String, String)> {
        let critical = json!({
            "identity": {"docker-reference": repository},
            "image": {"docker-manifest-digest": digest},
            "type": "cosign container image signature",
        });
        let statement = json!({"critical": critical, "optional": null}).to_string();
        let signature: Ecdsa =
            self.0.try_sign(statement.as_bytes()).map_err(|error| anyhow!("cannot sign: {error}"))?;
        Ok((statement, BASE64_STANDARD.encode(signature.to_der())))
    }
}

fn password() -> anyhow::Result<String> {
    if let Ok(password) = std::env::var("COSIGN_PASSWORD") {
        return Ok(password);
    }
    ensure!(std::io::stdin().is_terminal(), "there is no terminal to ask for its password; set COSIGN_PASSWORD");
    Ok(rpassword::prompt_password("The key's password: ")?)
}

fn decrypt(sealed: &Value, password: &str) -> anyhow::Result<Vec<u8>> {
    let bytes = |pointer| decoded(sealed, pointer).context("it is damaged");
    let [cost, r, p] = ["N", "r", "p"].map(|name| sealed.pointer(&format!("/kdf/params/{name}"))?.as_u64());
    ensure!(cost <= Some(MAX_SCRYPT_COST) && (r, p) == (Some(8), Some(1)), "it is not encrypted as cosign does it");
    let params = scrypt::Params::new(cost.and_then(u64::checked_ilog2).context("it is damaged")?.try_into()?, 8, 1)?;
    let mut secret = [0; 32];
    scrypt::scrypt(password.as_bytes(), &bytes("/kdf/salt")?, &params, &mut secret)?;
    let nonce: [u8; 24] = bytes("/cipher/nonce")?.try_into().ok().context("it is damaged")?;
    let opened = XSalsa20Poly1305::new(&secret.into()).decrypt(&nonce.into(), bytes("/ciphertext")?.as_slice());
    opened.map_err(|_| anyhow!("the password is wrong"))
}

fn decoded(json: &Value, pointer: &str) -> Option<Vec<u8>> {
    BASE64_STANDARD.decode(json.pointer(pointer)?.as_str()?).ok()
}

/// What `cosign sign-blob` wrote: a bundle, or the bare signature.
pub fn of_blob(file: &[u8]) -> Signature {
    let text = String::from_utf8_lossy(file);
    let text = text.trim_start_matches('\u{feff}').trim();
    let bundle: Value = serde_json::from_str(text).unwrap_or_default();
    let bundled =
        ["/messageSignature/signature", "/base64Signature"].into_iter().find_map(|at| bundle.pointer(at)?.as_str());
    Signature::Blob { signature: bundled.unwrap_or(text).into() }
}

/// A bundle that `cosign sign` attached to this manifest.
pub fn of_bundle(bundle: &[u8], manifest: &str) -> Option<Signature> {
    let bundle: Value = serde_json::from_slice(bundle).ok()?;
    let text = |pointer| Some(bundle.pointer(pointer)?.as_str()?.to_owned());
    Some(Signature::Image {
        signature: text("/dsseEnvelope/signatures/0/sig")?,
        statement: String::from_utf8(decoded(&bundle, "/dsseEnvelope/payload")?).ok()?,
        envelope: Some(text("/dsseEnvelope/payloadType")?),
        manifest: manifest.into(),
    })
}
