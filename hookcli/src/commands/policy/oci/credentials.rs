//! What `docker login` or `podman login` stored, credential helpers included.

use std::path::PathBuf;

use anyhow::{Context as _, bail};
use docker_credential::{CredentialRetrievalError, DockerCredential};
use oci_client::secrets::RegistryAuth;

use crate::terminal::line;

/// How every helper says that it holds nothing for a server. Any other failure is a fault.
const NOT_FOUND: &str = "credentials not found in native keychain";
/// The user name under which Azure's registry, the one that issues identity tokens, takes them.
const TOKEN_USER: &str = "00000000-0000-0000-0000-000000000000";

/// Anonymous only when nothing is stored, never because what is stored can't be had.
pub(super) fn for_registry(registry: &str) -> anyhow::Result<RegistryAuth> {
    let server = if registry == "docker.io" { "https://index.docker.io/v1/" } else { registry };
    let find = || match dockers(server)? {
        None => stored(docker_credential::get_podman_credential(server)),
        found => Ok(found),
    };
    Ok(match find().with_context(|| format!("cannot get the stored credentials for {registry}"))? {
        Some(DockerCredential::UsernamePassword(user, password)) => RegistryAuth::Basic(user, password),
        Some(DockerCredential::IdentityToken(token)) => RegistryAuth::Basic(TOKEN_USER.into(), token),
        None => RegistryAuth::Anonymous,
    })
}

/// The file is read here because the library reports a damaged one just as it does a missing one.
fn dockers(server: &str) -> anyhow::Result<Option<DockerCredential>> {
    let usual = || Some(std::env::home_dir()?.join(".docker"));
    let Some(folder) = std::env::var_os("DOCKER_CONFIG").map(PathBuf::from).or_else(usual) else { return Ok(None) };
    let path = folder.join("config.json");
    let text = crate::wiring::file::read(&path)?.unwrap_or_default();
    let text = text.trim_start_matches('\u{feff}').trim();
    if text.is_empty() {
        return Ok(None);
    }
    match docker_credential::get_credential_from_reader(text.as_bytes(), server) {
        Err(CredentialRetrievalError::ConfigReadError) => bail!("{} is not valid", path.display()),
        found => stored(found),
    }
}

fn stored(found: Result<DockerCredential, CredentialRetrievalError>) -> anyhow::Result<Option<DockerCredential>> {
    use CredentialRetrievalError::*;
    match found {
        Ok(DockerCredential::UsernamePassword(_, password)) if password.is_empty() => Ok(None),
        Ok(credential) => Ok(Some(credential)),
        Err(NoCredentialConfigured | ConfigNotFound | ConfigReadError) => Ok(None),
        Err(HelperFailure { stdout, .. }) if stdout.trim() == NOT_FOUND => Ok(None),
        Err(HelperFailure { helper, stdout, stderr }) => {
            // Helpers print their errors where they would have printed the secret.
            let said =
                [stdout, stderr].into_iter().find(|said| !said.trim().is_empty() && !said.contains("\"Secret\""));
            bail!("`{helper}` failed: {}", line(said.as_deref().map_or("it gave no reason", str::trim)))
        }
        Err(HelperCommunicationError) => {
            bail!("the helper that `credsStore` or `credHelpers` names can't be run; is it on PATH?")
        }
        Err(error) => bail!("{error}; run `docker login` again"),
    }
}
