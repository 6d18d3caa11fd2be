//! Which servers' certificates are trusted.

use super::ToolError;
use rustls::client::WebPkiServerVerifier;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::CryptoProvider;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime, pem::PemObject};
use rustls::{
    CertificateError, ClientConfig, ConfigBuilder, DigitallySignedStruct, RootCertStore, SignatureScheme,
    WantsVerifier,
};
use rustls_platform_verifier::BuilderVerifierExt;
use std::fmt::Display;
use std::path::Path;
use std::sync::{Arc, OnceLock};

fn provider() -> Arc<CryptoProvider> {
    #[expect(deprecated, reason = "ring lacks post-quantum key exchange, but builds quickly everywhere")]
    rustls::crypto::ring::default_provider().into()
}

fn builder() -> Result<ConfigBuilder<ClientConfig, WantsVerifier>, rustls::Error> {
    ClientConfig::builder_with_provider(provider()).with_safe_default_protocol_versions()
}

/// TLS that trusts the authority or the server in the file, or else what this computer trusts.
pub(super) fn trusting(certificate: Option<&Path>) -> Result<ClientConfig, ToolError> {
    static SYSTEM: OnceLock<Result<ClientConfig, rustls::Error>> = OnceLock::new();
    let Some(path) = certificate else {
        let system = SYSTEM.get_or_init(|| Ok(builder()?.with_platform_verifier()?.with_no_client_auth()));
        return system.clone().map_err(no_system_certificates);
    };
    let found = CertificateDer::pem_file_iter(path).map_err(|cause| bad_certificate(path, cause))?;
    let (named, mut roots) = (found.flatten().collect::<Vec<_>>(), RootCertStore::empty());
    roots.add_parsable_certificates(named.iter().cloned());
    let by_authority = WebPkiServerVerifier::builder_with_provider(roots.into(), provider())
        .build()
        .map_err(|_| bad_certificate(path, "there is no certificate in it"))?;
    let builder = builder().map_err(no_system_certificates)?.dangerous();
    Ok(builder
        .with_custom_certificate_verifier(Arc::new(Named { named, by_authority }))
        .with_no_client_auth())
}

/// TLS that trusts nobody, for a client that will not use it. Reading the real list takes a while.
pub(super) fn unused() -> Result<ClientConfig, ToolError> {
    let builder = builder().map_err(no_system_certificates)?;
    Ok(builder.with_root_certificates(RootCertStore::empty()).with_no_client_auth())
}

/// Trusts what the named certificates signed, and a server that has one of them as its own.
#[derive(Debug)]
struct Named {
    named: Vec<CertificateDer<'static>>,
    by_authority: Arc<WebPkiServerVerifier>,
}

impl ServerCertVerifier for Named {
    fn verify_server_cert(
        &self,
        own: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        status: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        use CertificateError::{NotValidForName, NotValidForNameContext, Other};
        match self.by_authority.verify_server_cert(own, intermediates, name, status, now) {
            // OpenSSL marks a self-signed certificate as an authority's, and lists no host in it. Both faults are
            // found only after its dates have passed the check, and the handshake proves that the server has its key.
            Err(rustls::Error::InvalidCertificate(
                Other(_) | NotValidForName | NotValidForNameContext { .. },
            )) if self.named.iter().any(|named| named == own) => Ok(ServerCertVerified::assertion()),
            verdict => verdict,
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        self.by_authority.verify_tls12_signature(message, certificate, signed)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        self.by_authority.verify_tls13_signature(message, certificate, signed)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.by_authority.supported_verify_schemes()
    }
}

fn no_system_certificates(cause: rustls::Error) -> ToolError {
    ToolError::not_done(
        format!("This computer's list of trusted certificates cannot be read: {cause}."),
        "Install the system's certificates (the ca-certificates package on Linux).",
    )
}

pub(super) fn bad_certificate(path: &Path, cause: impl Display) -> ToolError {
    let message = format!("The certificate file {} cannot be used: {cause}.", path.display());
    ToolError::not_done(
        message,
        "Choose the .pem file of the authority that signed the server's certificate.",
    )
}
