//! Gets a component from a file, a URL or a registry. Only commands that a person runs come here.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context as _, bail, ensure};
use hookcore::config::{MAX_COMPONENT_BYTES, Signature};
use hookcore::services::http::Request;
use hookcore::store::files::read_limited;
use reqwest::Url;
use sha2::{Digest, Sha256};

use super::loading::with_progress;
use super::{oci, signing};

pub const TRANSFER_TIMEOUT: Duration = Duration::from_secs(600);
const MAX_REDIRECTS: usize = 10;
pub const MAX_SIGNATURE_BYTES: u64 = 64 << 10;

pub struct Component {
    pub bytes: Vec<u8>,
    pub sha256: String,
    /// Not yet checked against any key.
    pub signatures: Vec<Signature>,
}

impl Component {
    pub fn new(bytes: Vec<u8>) -> Self {
        Self { sha256: hex::encode(Sha256::digest(&bytes)), bytes, signatures: Vec::new() }
    }
}

pub fn is_remote(source: &str) -> bool {
    source.contains("://")
}

pub fn component(source: &str) -> anyhow::Result<Component> {
    let bytes = match source.split_once("://") {
        Some(("oci", _)) => with_progress("Pulling", || oci::pull(source)),
        Some(("https" | "http", _)) => with_progress("Downloading", || download(source, MAX_COMPONENT_BYTES)),
        Some((scheme, _)) => bail!("{scheme}:// is not supported; give a file, https://… or oci://…"),
        None => read_limited(Path::new(source), MAX_COMPONENT_BYTES).map_err(Into::into),
    };
    let bytes = bytes.with_context(|| format!("cannot get {}", shown(source)))?;
    ensure!(
        bytes.starts_with(b"\0asm"),
        "{} is not WebAssembly; `hookcli policy build` makes a component from source",
        shown(source)
    );
    Ok(Component::new(bytes))
}

/// The same with its signatures: those in its registry, or else `….sig` beside it.
pub fn signed_component(source: &str) -> anyhow::Result<Component> {
    let component = component(source)?;
    let signatures = match source.split_once("://") {
        Some(("oci", _)) => {
            oci::signatures(source).with_context(|| format!("cannot get the signatures of {source}"))?
        }
        Some(_) => {
            let mut url = Url::parse(source)?;
            url.set_path(&format!("{}.sig", url.path()));
            // Servers say in many ways that there is no such file, and without one it is shown as not signed.
            download(url.as_str(), MAX_SIGNATURE_BYTES).iter().map(|file| signing::of_blob(file)).collect()
        }
        None => {
            let beside = read_limited(Path::new(&format!("{source}.sig")), MAX_SIGNATURE_BYTES);
            beside.iter().map(|file| signing::of_blob(file)).chain(Signature::stored_for(Path::new(source))).collect()
        }
    };
    Ok(Component { signatures, ..component })
}

/// A URL can carry a password or a signed query, which belong in no message or config.
pub fn shown(source: &str) -> String {
    match Url::parse(source) {
        Ok(url) if matches!(url.scheme(), "http" | "https") => url.origin().ascii_serialization() + url.path(),
        _ => source.to_owned(),
    }
}

/// Whether a host, with or without its port, is this machine.
pub fn is_loopback(host: &str) -> bool {
    let Ok(url) = Url::parse(&format!("http://{host}")) else { return false };
    let name = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    name == "localhost" || name.parse::<std::net::IpAddr>().is_ok_and(|address| address.is_loopback())
}

fn download(source: &str, max_bytes: u64) -> anyhow::Result<Vec<u8>> {
    let deadline = Instant::now() + TRANSFER_TIMEOUT;
    let mut url = Url::parse(source)?;
    for _ in 0..=MAX_REDIRECTS {
        let is_private = url.scheme() == "https" || url.host_str().is_some_and(is_loopback);
        ensure!(is_private, "{} is not HTTPS, so anyone on the way could change the policy", shown(url.as_str()));
        let request = Request::new("GET", url.as_str()).environment_proxy().body_cap(max_bytes.try_into()?);
        let response = request.send(deadline)?;
        match response.header("location").filter(|_| (300..400).contains(&response.status)) {
            Some(location) => url = url.join(location)?,
            None if response.is_success() => return Ok(response.body),
            None => bail!("the server answered HTTP {}", response.status),
        }
    }
    bail!("it redirects more than {MAX_REDIRECTS} times")
}
