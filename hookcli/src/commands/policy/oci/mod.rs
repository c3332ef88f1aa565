//! Components in an OCI registry, in the CNCF's Wasm artifact layout, which `wkg` and `wash` use too.

mod credentials;
mod registry;
mod signatures;

use std::collections::BTreeMap;

use anyhow::{Context as _, bail, ensure};
use hookcore::config::{MAX_COMPONENT_BYTES, Manifest};
use oci_client::client::{Config, ImageLayer};
use oci_client::manifest::{OciDescriptor, OciImageManifest};
use serde_json::{Value, json};
use wit_component::DecodedWasm;

use self::registry::Registry;
pub use self::signatures::signatures;
use super::fetch::Component;
use super::signing::Key;

const CONFIG_TYPE: &str = "application/vnd.wasm.config.v0+json";
const LAYER_TYPE: &str = "application/wasm";

pub fn pull(address: &str) -> anyhow::Result<Vec<u8>> {
    let registry = Registry::of(address)?;
    registry.blob(&wasm_layer(&registry)?, MAX_COMPONENT_BYTES)
}

fn wasm_layer(registry: &Registry) -> anyhow::Result<OciDescriptor> {
    let image = serde_json::from_str::<OciImageManifest>(&registry.manifest(&registry.reference)?).ok();
    let layer = image.into_iter().flat_map(|image| image.layers).find(|layer| layer.media_type == LAYER_TYPE);
    layer.with_context(|| format!("it is not a Wasm artifact: it has no layer of type {LAYER_TYPE}"))
}

/// The address of the newest version, and its component's digest.
pub fn latest(address: &str) -> anyhow::Result<(String, String)> {
    let registry = Registry::of(address)?;
    let tag = registry.reference.tag().filter(|_| registry.reference.digest().is_none());
    let mut latest = address.to_owned();
    if let Some((tag, present)) = tag.and_then(|tag| Some((tag, version(tag)?))) {
        let tags = registry.tags()?;
        let alike = tags.iter().filter_map(|other| Some((version(other)?, other)));
        let newer = alike.filter(|(other, _)| other.len() == present.len() && *other > present).max();
        latest = newer.map_or(latest, |(_, newer)| format!("{}{newer}", address.trim_end_matches(tag)));
    }
    let digest = wasm_layer(&Registry::of(&latest)?)?.digest;
    Ok((latest, digest.trim_start_matches("sha256:").into()))
}

fn version(tag: &str) -> Option<Vec<u64>> {
    tag.trim_start_matches('v').split('.').map(|number| number.parse().ok()).collect()
}

/// Returns the address of exactly what was pushed.
pub fn push(component: &Component, manifest: &Manifest, address: &str, key: Option<&Key>) -> anyhow::Result<String> {
    let registry = Registry::of(address)?;
    ensure!(registry.reference.digest().is_none(), "push to a tag; the digest follows from what is pushed");

    let title = BTreeMap::from([("org.opencontainers.image.title".to_owned(), format!("{}.wasm", manifest.name))]);
    let layers = [ImageLayer::new(component.bytes.clone(), LAYER_TYPE.into(), Some(title))];
    let config = Config::new(serde_json::to_vec(&config_of(component)?)?, CONFIG_TYPE.into(), None);
    let annotations = [("version", &manifest.version), ("description", &manifest.description)]
        .into_iter()
        .filter_map(|(key, value)| Some((format!("org.opencontainers.image.{key}"), value.clone()?)));
    let digest = registry.push(&registry.reference, &layers, config, Some(annotations.collect()))?;
    if let Some(key) = key {
        signatures::sign(&registry, &digest, key).context("it was pushed, but its signature was not")?;
    }
    Ok(format!("oci://{}@{digest}", registry.repository()))
}

fn config_of(component: &Component) -> anyhow::Result<Value> {
    let DecodedWasm::Component(resolve, world) = wit_component::decode(&component.bytes)? else {
        bail!("it is a WIT package, not a component");
    };
    let world = resolve.worlds.get(world).context("it has no world")?;
    let imports: Vec<_> = world.imports.keys().map(|key| resolve.name_world_key(key)).collect();
    let exports: Vec<_> = world.exports.keys().map(|key| resolve.name_world_key(key)).collect();
    Ok(json!({
        "created": jiff::Timestamp::now().to_string(),
        "architecture": "wasm",
        "os": "wasip2",
        "layerDigests": [format!("sha256:{}", component.sha256)],
        "component": {"exports": exports, "imports": imports},
    }))
}
