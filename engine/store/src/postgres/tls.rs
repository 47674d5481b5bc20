//! TLS for connections to PostgreSQL, with the certificate checks that `sslmode` asks for.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme};
use tokio_postgres_rustls::MakeRustlsConnect;

const MAX_ROOTS_BYTES: u64 = 4 * 1024 * 1024;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum CertificateCheck {
    Unchecked,
    /// The certificate must be signed by a root in this file.
    SignedBy(PathBuf),
    /// The certificate must name the host, and be signed by a root in this file. Without a file,
    /// the system's roots are used.
    SignedAndNamesHost(Option<PathBuf>),
}

pub(crate) fn connector(certificate_check: &CertificateCheck) -> Result<MakeRustlsConnect> {
    let trusted = match certificate_check {
        CertificateCheck::Unchecked => Vec::new(),
        CertificateCheck::SignedAndNamesHost(None) => {
            rustls_native_certs::load_native_certs().certs
        }
        CertificateCheck::SignedBy(file) | CertificateCheck::SignedAndNamesHost(Some(file)) => {
            read_roots(file)
                .with_context(|| format!("cannot read sslrootcert {}", file.display()))?
        }
    };
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(trusted.iter().cloned());
    #[expect(deprecated, reason = "it has no post-quantum exchange, but builds without CMake")]
    let provider = rustls::crypto::ring::default_provider();
    let algorithms = provider.signature_verification_algorithms;
    let verifier =
        Verifier { certificate_check: certificate_check.clone(), trusted, roots, algorithms };
    let mut config = ClientConfig::builder_with_provider(provider.into())
        .with_safe_default_protocol_versions()?
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(verifier))
        .with_no_client_auth();
    config.alpn_protocols = vec![b"postgresql".to_vec()];
    Ok(MakeRustlsConnect::new(config))
}

fn read_roots(file: &Path) -> Result<Vec<CertificateDer<'static>>> {
    let text = parlor_core::text_file::read(file, MAX_ROOTS_BYTES)?;
    let text = text.lines().map(str::trim).collect::<Vec<_>>().join("\n");
    let roots = CertificateDer::pem_slice_iter(text.as_bytes()).collect::<Result<Vec<_>, _>>()?;
    ensure!(!roots.is_empty(), "it holds no PEM certificate");
    Ok(roots)
}

#[derive(Debug)]
struct Verifier {
    certificate_check: CertificateCheck,
    trusted: Vec<CertificateDer<'static>>,
    roots: RootCertStore,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        chain: &[CertificateDer<'_>],
        host: &ServerName<'_>,
        _ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        let parsed = ParsedCertificate::try_from(certificate)?;
        // A self-signed certificate may be its own root, which a check of the chain refuses.
        if self.certificate_check != CertificateCheck::Unchecked
            && !self.trusted.contains(certificate)
        {
            let algorithms = self.algorithms.all;
            verify_server_cert_signed_by_trust_anchor(
                &parsed,
                &self.roots,
                chain,
                now,
                algorithms,
            )?;
        }
        if let CertificateCheck::SignedAndNamesHost(_) = self.certificate_check {
            verify_server_name(&parsed, host)?;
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
