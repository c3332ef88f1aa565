//! The `[signing]` table, and checking what `cosign` signs with a key.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use p256::ecdsa::signature::hazmat::PrehashVerifier;
use p256::ecdsa::{Signature as Ecdsa, VerifyingKey};
use p256::pkcs8::DecodePublicKey;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::{Layer, sha256_hex};
use crate::store::files::read_limited;

const MAX_SIGNATURES_BYTES: u64 = 1 << 20;

/// Whose components are trusted.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Signing {
    /// Public keys by their owner's name: the text of a `cosign.pub`.
    #[serde(deserialize_with = "keys")]
    keys: BTreeMap<String, String>,
    /// Whether a component runs only if one of these keys has signed it. No weaker scope can add a key then.
    required: bool,
}

/// A signature, with all that ties it to a component.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "format", rename_all = "kebab-case")]
pub enum Signature {
    /// Of the component's own bytes, as by `cosign sign-blob`.
    #[serde(rename = "blob-1")]
    Blob {
        /// ECDSA in DER, as Base64.
        signature: String,
    },
    /// Of a statement about a registry's manifest, as by `cosign sign`.
    #[serde(rename = "image-1")]
    Image {
        /// ECDSA in DER, as Base64.
        signature: String,
        /// What was signed, which names the manifest's digest.
        statement: String,
        /// The statement's type, if it was signed in a DSSE envelope.
        envelope: Option<String>,
        /// The manifest, which names the component's digest.
        manifest: String,
    },
}

impl Signing {
    /// `layers` come strongest scope first.
    pub(crate) fn of(layers: &[Arc<Layer>]) -> Self {
        let mut merged = Self::default();
        for table in layers.iter().map(|layer| &layer.file.signing) {
            if !merged.required {
                merged.keys = table.keys.clone().into_iter().chain(merged.keys).collect();
                merged.required = table.required;
            }
        }
        merged
    }

    /// Whether a component must be signed.
    pub fn is_required(&self) -> bool {
        self.required
    }

    /// The name of a trusted key that has signed the component with this SHA-256.
    pub fn signer(&self, signatures: &[Signature], sha256: &str) -> Option<&str> {
        let has_signed = |key: &str| {
            let key = public_key(key).ok()?;
            signatures.iter().find_map(|signature| signature.verify(&key, sha256))
        };
        self.keys.iter().find(|(_, key)| has_signed(key).is_some()).map(|(name, _)| name.as_str())
    }
}

impl Signature {
    /// Where a component's signatures are kept: beside it.
    pub fn file_for(component: &Path) -> PathBuf {
        component.with_added_extension("signatures.json")
    }

    /// None that can't be read are taken.
    pub fn stored_for(component: &Path) -> Vec<Self> {
        let json = read_limited(&Self::file_for(component), MAX_SIGNATURES_BYTES).unwrap_or_default();
        serde_json::from_slice(&json).unwrap_or_default()
    }

    fn verify(&self, key: &VerifyingKey, sha256: &str) -> Option<()> {
        let (signature, digest) = match self {
            Self::Blob { signature } => (signature, hex::decode(sha256).ok()?),
            Self::Image { signature, statement, envelope, manifest } => {
                (names_component(manifest, sha256)? && names_manifest(statement, manifest)?).then_some(())?;
                let before = envelope.as_ref().map(|kind| format!("DSSEv1 {} {kind} {} ", kind.len(), statement.len()));
                (signature, Sha256::digest(before.unwrap_or_default() + statement).to_vec())
            }
        };
        key.verify_prehash(&digest, &Ecdsa::from_der(&BASE64_STANDARD.decode(signature.trim()).ok()?).ok()?).ok()
    }
}

fn names_component(manifest: &str, sha256: &str) -> Option<bool> {
    let manifest: Value = serde_json::from_str(manifest).ok()?;
    let layers = manifest.get("layers")?.as_array()?;
    Some(layers.iter().any(|layer| layer.get("digest") == Some(&format!("sha256:{sha256}").into())))
}

/// The same key may attest other things of an image, such as a failed scan, and those are no approval.
fn names_manifest(statement: &str, manifest: &str) -> Option<bool> {
    let statement: Value = serde_json::from_str(statement).ok()?;
    let text = |pointer| statement.pointer(pointer).and_then(Value::as_str);
    let named = match text("/predicateType") {
        Some("https://sigstore.dev/cosign/sign/v1") => text("/subject/0/digest/sha256")?,
        Some(_) => return None,
        None => text("/critical/image/docker-manifest-digest")?.strip_prefix("sha256:")?,
    };
    Some(named == sha256_hex(manifest))
}

/// With or without the lines around it, however it was wrapped.
fn public_key(text: &str) -> Result<VerifyingKey, &'static str> {
    let body = text.replace("-----BEGIN PUBLIC KEY-----", "").replace("-----END PUBLIC KEY-----", "");
    let der = BASE64_STANDARD.decode(String::from_iter(body.split_whitespace())).unwrap_or_default();
    VerifyingKey::from_public_key_der(&der)
        .map_err(|_| "is not an ECDSA P-256 public key; paste the text of cosign.pub")
}

fn keys<'de, D: Deserializer<'de>>(deserializer: D) -> Result<BTreeMap<String, String>, D::Error> {
    let keys = BTreeMap::<String, String>::deserialize(deserializer)?;
    for (name, key) in &keys {
        public_key(key).map_err(|problem| serde::de::Error::custom(format!("the key `{name}` {problem}")))?;
    }
    Ok(keys)
}
