//! `sslmode` and `sslrootcert` in a PostgreSQL URL, which the driver knows only in part.
//!
//! They mean what they mean to libpq, except that `require` checks the certificate too, and that a failed handshake
//! is never followed by an attempt in clear.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{CryptoProvider, WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme};
use rustls_platform_verifier::BuilderVerifierExt;
use tokio_postgres::config::SslMode;

use super::postgres::failed;
use crate::store::StoreError;

pub(super) struct Tls {
    pub mode: SslMode,
    trust: Trust,
}

/// Whose certificate is accepted.
enum Trust {
    /// Anybody's: this only keeps listeners out.
    Anybody,
    /// One for the server's name, from an authority that the system trusts.
    System,
    File {
        path: PathBuf,
        checks_name: bool,
    },
}

impl Tls {
    /// The URL without those two parameters, and what they ask for.
    pub fn take_from(url: &str) -> Result<(String, Self), StoreError> {
        let (base, query) = url.rsplit_once('?').unwrap_or((url, ""));
        let (mut mode, mut root, mut others) = (None, None, Vec::new());
        for pair in query.split('&').filter(|pair| !pair.is_empty()) {
            let decoded = |value| percent_encoding::percent_decode_str(value).decode_utf8_lossy();
            match pair.split_once('=') {
                Some(("sslmode", value)) => mode = Some(decoded(value)),
                Some(("sslrootcert", value)) => root = Some(decoded(value)).filter(|root| !root.is_empty()),
                _ => others.push(pair),
            }
        }
        let url = if others.is_empty() { base.to_owned() } else { format!("{base}?{}", others.join("&")) };
        Ok((url, Self::new(mode.as_deref(), root.as_deref())?))
    }

    fn new(written: Option<&str>, root: Option<&str>) -> Result<Self, StoreError> {
        let invalid = |problem: &str| Err(StoreError::Backend(format!("cannot use PostgreSQL: {problem}")));
        let mode = match written {
            // Whoever names an authority doesn't mean to talk to a server that shows no certificate.
            None if root.is_some() => SslMode::Require,
            None | Some("allow" | "prefer") => SslMode::Prefer,
            Some("disable") => SslMode::Disable,
            Some("require" | "verify-ca" | "verify-full") => SslMode::Require,
            Some(_) => return invalid("`sslmode` must be disable, allow, prefer, require, verify-ca or verify-full"),
        };
        let trust = match (root, mode) {
            (None | Some("system"), SslMode::Require) => Trust::System,
            (Some("system"), _) => return invalid("`sslrootcert=system` needs `sslmode=verify-full`"),
            (None, _) | (_, SslMode::Disable) => Trust::Anybody,
            (Some(path), _) => Trust::File { path: path.into(), checks_name: written == Some("verify-full") },
        };
        Ok(Self { mode, trust })
    }

    /// Reads the file anew, so that a renewed one is used on the next connection.
    pub fn client_config(&self) -> Result<ClientConfig, StoreError> {
        crate::services::http::install_tls();
        let provider = CryptoProvider::get_default().cloned();
        let provider = provider.ok_or_else(|| StoreError::Backend("no TLS provider is installed".into()))?;
        let algorithms = provider.signature_verification_algorithms;
        let builder =
            ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions().map_err(failed)?;
        let roots = match &self.trust {
            Trust::System => return Ok(builder.with_platform_verifier().map_err(failed)?.with_no_client_auth()),
            Trust::Anybody => None,
            Trust::File { path, checks_name } => Some(Roots::read(path, *checks_name)?),
        };
        let verifier = Arc::new(Verifier { roots, algorithms });
        Ok(builder.dangerous().with_custom_certificate_verifier(verifier).with_no_client_auth())
    }
}

#[derive(Debug)]
struct Roots {
    certificates: Vec<CertificateDer<'static>>,
    store: RootCertStore,
    checks_name: bool,
}

impl Roots {
    fn read(path: &Path, checks_name: bool) -> Result<Self, StoreError> {
        let pem = std::fs::read(path).map_err(StoreError::at(path))?;
        let pem = pem.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&pem);
        let certificates: Vec<_> = CertificateDer::pem_slice_iter(pem).map_while(Result::ok).collect();
        let mut store = RootCertStore::empty();
        store.add_parsable_certificates(certificates.iter().cloned());
        if store.is_empty() {
            return Err(StoreError::Backend(format!("`sslrootcert`: {} holds no certificate in PEM", path.display())));
        }
        Ok(Self { certificates, store, checks_name })
    }
}

#[derive(Debug)]
struct Verifier {
    roots: Option<Roots>,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        shown: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        _: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        if let Some(roots) = &self.roots {
            let parsed = ParsedCertificate::try_from(shown)?;
            // PostgreSQL's manual has a self-signed certificate serve as its own root, which no chain allows.
            if !roots.certificates.contains(shown) {
                verify_server_cert_signed_by_trust_anchor(
                    &parsed,
                    &roots.store,
                    intermediates,
                    now,
                    self.algorithms.all,
                )?;
            }
            if roots.checks_name {
                verify_server_name(&parsed, name)?;
            }
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
