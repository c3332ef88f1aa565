//! Talking to one repository of a registry.

use std::collections::BTreeMap;
use std::io::Cursor;

use anyhow::{Context as _, anyhow, ensure};
use oci_client::client::{ClientConfig, ClientProtocol, Config, ImageLayer};
use oci_client::errors::OciDistributionError;
use oci_client::manifest::{
    IMAGE_MANIFEST_MEDIA_TYPE, OCI_IMAGE_INDEX_MEDIA_TYPE, OCI_IMAGE_MEDIA_TYPE, OciDescriptor, OciImageManifest,
};
use oci_client::secrets::RegistryAuth;
use oci_client::{Client, Reference};
use sha2::{Digest, Sha256};
use tokio::runtime::Runtime;

use super::credentials;
use crate::commands::policy::fetch::{TRANSFER_TIMEOUT, is_loopback};

const TAGS_PER_PAGE: usize = 100;
const MAX_TAGS: usize = 10_000;

pub struct Registry {
    client: Client,
    pub reference: Reference,
    auth: RegistryAuth,
    runtime: Runtime,
}

pub fn digest_of(bytes: impl AsRef<[u8]>) -> String {
    format!("sha256:{}", hex::encode(Sha256::digest(bytes)))
}

impl Registry {
    pub fn of(address: &str) -> anyhow::Result<Self> {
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
        let auth = credentials::for_registry(reference.registry())?;
        Ok(Self { client: config.try_into()?, auth, reference, runtime: Runtime::new()? })
    }

    pub fn repository(&self) -> String {
        format!("{}/{}", self.reference.registry(), self.reference.repository())
    }

    pub fn tagged(&self, tag: String) -> Reference {
        Reference::with_tag(self.reference.registry().into(), self.reference.repository().into(), tag)
    }

    pub fn pinned(&self, digest: String) -> Reference {
        self.reference.clone_with_digest(digest)
    }

    /// As it is stored, since its digest is that of these very bytes.
    pub fn manifest(&self, reference: &Reference) -> anyhow::Result<String> {
        let kinds = [OCI_IMAGE_MEDIA_TYPE, OCI_IMAGE_INDEX_MEDIA_TYPE, IMAGE_MANIFEST_MEDIA_TYPE];
        let (body, _) = self.call(self.client.pull_manifest_raw(reference, &self.auth, &kinds))?;
        Ok(String::from_utf8(body.into())?)
    }

    /// The digests of what is attached to a manifest, where the registry keeps such a list itself.
    pub fn referrers(&self, digest: &str) -> anyhow::Result<Vec<String>> {
        let index = self.call(self.client.pull_referrers(&self.pinned(digest.into()), None))?;
        Ok(index.manifests.into_iter().map(|entry| entry.digest).collect())
    }

    pub fn blob(&self, layer: &OciDescriptor, max_bytes: u64) -> anyhow::Result<Vec<u8>> {
        let size = u64::try_from(layer.size).unwrap_or(u64::MAX);
        ensure!(size <= max_bytes, "it is larger than the limit of {}", indicatif::BinaryBytes(max_bytes));
        // A buffer that can't grow holds the registry to the size that it stated. The client checks the digest.
        let mut bytes = vec![0; size.try_into()?];
        self.call(self.client.pull_blob(&self.reference, layer, Cursor::new(bytes.as_mut_slice())))?;
        Ok(bytes)
    }

    pub fn tags(&self) -> anyhow::Result<Vec<String>> {
        let mut tags: Vec<String> = Vec::new();
        loop {
            let last = tags.last().map(String::as_str);
            let page = self.call(self.client.list_tags(&self.reference, &self.auth, Some(TAGS_PER_PAGE), last))?.tags;
            let is_last = page.len() != TAGS_PER_PAGE || page.last() == tags.last();
            tags.extend(page);
            if is_last {
                return Ok(tags);
            }
            ensure!(tags.len() < MAX_TAGS, "it has over {MAX_TAGS} tags");
        }
    }

    /// Returns the manifest's digest.
    pub fn push(
        &self,
        reference: &Reference,
        layers: &[ImageLayer],
        config: Config,
        annotations: Option<BTreeMap<String, String>>,
    ) -> anyhow::Result<String> {
        let mut image = OciImageManifest::build(layers, &config, annotations);
        image.media_type = Some(OCI_IMAGE_MEDIA_TYPE.into());
        // The digest is that of our own bytes. Asked for by tag, it could be that of whoever pushed next.
        let body = serde_json::to_vec(&image)?;
        let (digest, media_type) = (digest_of(&body), OCI_IMAGE_MEDIA_TYPE.parse()?);
        self.call(async {
            self.client.store_auth_if_needed(reference.resolve_registry(), &self.auth).await;
            for (layer, described) in layers.iter().zip(&image.layers) {
                self.client.push_blob(reference, layer.data.clone(), &described.digest).await?;
            }
            self.client.push_blob(reference, config.data, &image.config.digest).await?;
            self.client.push_manifest_raw(reference, body, media_type).await
        })?;
        Ok(digest)
    }

    fn call<T>(&self, exchange: impl Future<Output = Result<T, OciDistributionError>>) -> anyhow::Result<T> {
        let registry = self.reference.registry();
        let in_time = self.runtime.block_on(async { tokio::time::timeout(TRANSFER_TIMEOUT, exchange).await });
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
