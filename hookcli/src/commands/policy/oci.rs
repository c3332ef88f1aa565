//! Components in an OCI registry, in the CNCF's Wasm artifact layout, which `wkg` and `wash` use too.

use std::collections::BTreeMap;
use std::io::Cursor;

use anyhow::{Context as _, anyhow, bail, ensure};
use hookcore::config::{MAX_COMPONENT_BYTES, Manifest};
use oci_client::client::{ClientConfig, ClientProtocol, Config, ImageLayer};
use oci_client::errors::OciDistributionError;
use oci_client::manifest::{OCI_IMAGE_MEDIA_TYPE, OciImageManifest, OciManifest};
use oci_client::secrets::RegistryAuth;
use oci_client::{Client, Reference};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tokio::runtime::Runtime;
use wit_component::DecodedWasm;

use super::credentials;
use super::fetch::{Component, TRANSFER_TIMEOUT, is_loopback};

const CONFIG_TYPE: &str = "application/vnd.wasm.config.v0+json";
const LAYER_TYPE: &str = "application/wasm";

struct Registry {
    client: Client,
    reference: Reference,
    auth: RegistryAuth,
}

impl Registry {
    fn of(address: &str) -> anyhow::Result<Self> {
        let example = "write it as oci://ghcr.io/team/policy:1.0";
        let name = address.strip_prefix("oci://").context(example)?;
        let reference: Reference = name.parse().map_err(|error| anyhow!("{error}; {example}"))?;
        hookcore::services::http::install_tls();
        let local = is_loopback(reference.registry());
        let config = ClientConfig {
            protocol: if local { ClientProtocol::Http } else { ClientProtocol::Https },
            connect_timeout: Some(std::time::Duration::from_secs(30)),
            // Several large registries mishandle chunked uploads.
            use_monolithic_push: true,
            ..ClientConfig::default()
        };
        Ok(Self { client: config.try_into()?, auth: credentials::for_registry(reference.registry())?, reference })
    }

    fn call<T>(
        &self,
        exchange: impl Future<Output = Result<T, OciDistributionError>>,
        runtime: &Runtime,
    ) -> anyhow::Result<T> {
        let registry = self.reference.registry();
        let in_time = runtime.block_on(async { tokio::time::timeout(TRANSFER_TIMEOUT, exchange).await });
        in_time.with_context(|| format!("{registry} did not answer in time"))?.map_err(|error| match error {
            OciDistributionError::UnauthorizedError { .. }
            | OciDistributionError::AuthenticationFailure(_)
            | OciDistributionError::ServerError { code: 401 | 403, .. } => {
                anyhow!(
                    "{registry} refused access; sign in with `docker login {registry}` or `podman login {registry}`"
                )
            }
            error => error.into(),
        })
    }
}

pub fn pull(address: &str) -> anyhow::Result<Vec<u8>> {
    let (registry, runtime) = (Registry::of(address)?, Runtime::new()?);
    let Registry { client, reference, auth } = &registry;
    let (manifest, _) = registry.call(client.pull_manifest(reference, auth), &runtime)?;
    let layer = match &manifest {
        OciManifest::Image(image) => image.layers.iter().find(|layer| layer.media_type == LAYER_TYPE),
        OciManifest::ImageIndex(_) => None,
    };
    let layer = layer.with_context(|| format!("it is not a Wasm artifact: it has no layer of type {LAYER_TYPE}"))?;
    let size = u64::try_from(layer.size).unwrap_or(u64::MAX);
    ensure!(size <= MAX_COMPONENT_BYTES, "it is larger than the limit of {} MiB", MAX_COMPONENT_BYTES >> 20);
    // A buffer that can't grow holds the registry to the size that it stated. The client checks the digest.
    let mut bytes = vec![0; size.try_into()?];
    registry.call(client.pull_blob(reference, layer, Cursor::new(bytes.as_mut_slice())), &runtime)?;
    Ok(bytes)
}

/// Returns the address of exactly what was pushed.
pub fn push(component: &Component, manifest: &Manifest, address: &str) -> anyhow::Result<String> {
    let (registry, runtime) = (Registry::of(address)?, Runtime::new()?);
    let Registry { client, reference, auth } = &registry;
    ensure!(reference.digest().is_none(), "push to a tag; the digest follows from what is pushed");
    let title = BTreeMap::from([("org.opencontainers.image.title".to_owned(), format!("{}.wasm", manifest.name))]);
    let layers = [ImageLayer::new(component.bytes.clone(), LAYER_TYPE.into(), Some(title))];
    let config = Config::new(serde_json::to_vec(&config_of(component)?)?, CONFIG_TYPE.into(), None);
    let annotations = [("version", &manifest.version), ("description", &manifest.description)]
        .into_iter()
        .filter_map(|(key, value)| Some((format!("org.opencontainers.image.{key}"), value.clone()?)));
    let mut image = OciImageManifest::build(&layers, &config, Some(annotations.collect()));
    image.media_type = Some(OCI_IMAGE_MEDIA_TYPE.into());
    // The digest is that of our own bytes. Asked for by tag, it could be that of whoever pushed next.
    let body = serde_json::to_vec(&image)?;
    let (digest, media_type) = (hex::encode(Sha256::digest(&body)), OCI_IMAGE_MEDIA_TYPE.parse()?);
    let upload = async {
        client.store_auth_if_needed(reference.resolve_registry(), auth).await;
        for (layer, described) in layers.iter().zip(&image.layers) {
            client.push_blob(reference, layer.data.clone(), &described.digest).await?;
        }
        client.push_blob(reference, config.data, &image.config.digest).await?;
        client.push_manifest_raw(reference, body, media_type).await
    };
    registry.call(upload, &runtime)?;
    Ok(format!("oci://{}/{}@sha256:{digest}", reference.registry(), reference.repository()))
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
