//! Where cosign keeps an image's signatures: under the tag `sha256-….sig`, or since its version 3 in attached bundles.

use std::collections::BTreeMap;

use hookcore::config::Signature;
use oci_client::Reference;
use oci_client::client::{Config, ImageLayer};
use oci_client::manifest::{IMAGE_CONFIG_MEDIA_TYPE, OciDescriptor, OciImageIndex, OciImageManifest};
use serde_json::json;

use super::registry::{Registry, digest_of};
use crate::commands::policy::fetch::MAX_SIGNATURE_BYTES;
use crate::commands::policy::signing::{self, Key};

const STATEMENT_TYPE: &str = "application/vnd.dev.cosign.simplesigning.v1+json";
const SIGNATURE_ANNOTATION: &str = "dev.cosignproject.cosign/signature";
const BUNDLE_TYPES: &str = "application/vnd.dev.sigstore.bundle";
const MAX_SIGNATURES: usize = 12;

/// Registries say in many ways that a tag is missing, so one that can't be had counts as no signature.
pub fn signatures(address: &str) -> anyhow::Result<Vec<Signature>> {
    let registry = Registry::of(address)?;
    let manifest = registry.manifest(&registry.reference)?;
    let digest = digest_of(&manifest);
    let tag = digest.replace(':', "-");

    let listed_by_tag =
        || serde_json::from_str::<OciImageIndex>(&registry.manifest(&registry.tagged(tag.clone())).ok()?).ok();
    let mut attached = registry.referrers(&digest).unwrap_or_default();
    attached.extend(listed_by_tag().into_iter().flat_map(|index| index.manifests).map(|entry| entry.digest));
    attached.sort();
    attached.dedup();

    let holders = [registry.tagged(format!("{tag}.sig"))].into_iter();
    let holders = holders.chain(attached.into_iter().take(MAX_SIGNATURES).map(|digest| registry.pinned(digest)));
    let read = |layer: OciDescriptor| {
        let content = || registry.blob(&layer, MAX_SIGNATURE_BYTES).ok();
        if layer.media_type.starts_with(BUNDLE_TYPES) {
            return signing::of_bundle(&content()?, &manifest);
        }
        let signature = layer.annotations.as_ref()?.get(SIGNATURE_ANNOTATION)?.clone();
        let statement = String::from_utf8(content()?).ok()?;
        Some(Signature::Image { signature, statement, envelope: None, manifest: manifest.clone() })
    };
    Ok(holders.flat_map(|holder| layers(&registry, &holder)).filter_map(read).take(MAX_SIGNATURES).collect())
}

fn layers(registry: &Registry, reference: &Reference) -> Vec<OciDescriptor> {
    let image = registry.manifest(reference).ok().and_then(|text| serde_json::from_str::<OciImageManifest>(&text).ok());
    image.into_iter().flat_map(|image| image.layers).take(MAX_SIGNATURES).collect()
}

/// The manifest was made just now and holds the time, so it has no earlier signature to keep.
pub(super) fn sign(registry: &Registry, digest: &str, key: &Key) -> anyhow::Result<()> {
    let (statement, signature) = key.sign_image(&registry.repository(), digest)?;
    let config =
        json!({"architecture": "", "os": "", "rootfs": {"type": "layers", "diff_ids": [digest_of(&statement)]}});
    let config = Config::new(config.to_string().into_bytes(), IMAGE_CONFIG_MEDIA_TYPE.into(), None);
    let annotations = BTreeMap::from([(SIGNATURE_ANNOTATION.to_owned(), signature)]);
    let layer = ImageLayer::new(statement.into_bytes(), STATEMENT_TYPE.into(), Some(annotations));
    registry.push(&registry.tagged(format!("{}.sig", digest.replace(':', "-"))), &[layer], config, None).map(drop)
}
