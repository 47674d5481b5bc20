//! TLS for connections to PostgreSQL, as libpq's `ssl` parameters ask for it.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use anyhow::{Context, Result, anyhow, ensure};
use parlor_core::text_file::{self, expand_home};
use rustls::ClientConfig;
use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::version::{TLS12, TLS13};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::certificate::Verifier;
use super::parameters::Parameters;

const MAX_PEM_BYTES: u64 = 4 * 1024 * 1024;

static SYSTEM_ROOTS: LazyLock<Vec<CertificateDer<'static>>> =
    LazyLock::new(|| rustls_native_certs::load_native_certs().certs);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TlsMode {
    Disable,
    /// Plain text first, and TLS if the server refuses that.
    Allow,
    /// TLS first, and plain text if that fails.
    Prefer,
    Require,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum CertificateCheck {
    Unchecked,
    /// The certificate must be signed by a root in this file.
    SignedBy(PathBuf),
    /// The certificate must name the host, and be signed by a root in this file. Without a file,
    /// the system's roots are used.
    SignedAndNamesHost(Option<PathBuf>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct ClientCertificate {
    chain: PathBuf,
    key: PathBuf,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct TlsSettings {
    pub mode: TlsMode,
    check: CertificateCheck,
    client: Option<ClientCertificate>,
    allows_tls12: bool,
    allows_tls13: bool,
    sends_host_name: bool,
}

impl TlsSettings {
    pub(super) fn read(parameters: &Parameters) -> Result<Self, String> {
        let (mode, check) = mode_and_check(parameters)?;
        let versions = [("TLSv1", 0), ("TLSv1.1", 1), ("TLSv1.2", 2), ("TLSv1.3", 3)];
        let oldest = parameters.choice("ssl_min_protocol_version", &versions)?.unwrap_or(2);
        let newest = parameters.choice("ssl_max_protocol_version", &versions[2..])?.unwrap_or(3);
        if oldest > newest {
            return Err("ssl_min_protocol_version is above ssl_max_protocol_version".into());
        }
        let sends_host_name = parameters.choice("sslsni", &[("0", false), ("1", true)])?;
        Ok(Self {
            mode,
            check,
            client: client_certificate(parameters)?,
            allows_tls12: oldest <= 2,
            allows_tls13: newest == 3,
            sends_host_name: sends_host_name.unwrap_or(true),
        })
    }

    /// Reads the certificates' files, which may have been renewed since the last call.
    pub(super) fn connector(&self) -> Result<MakeRustlsConnect> {
        #[expect(deprecated, reason = "it has no post-quantum exchange, but builds without CMake")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let roots = match &self.check {
            CertificateCheck::Unchecked => None,
            CertificateCheck::SignedAndNamesHost(None) => Some(SYSTEM_ROOTS.clone()),
            CertificateCheck::SignedBy(file) | CertificateCheck::SignedAndNamesHost(Some(file)) => {
                Some(read_certificates(file).with_context(|| cannot_read("sslrootcert", file))?)
            }
        };
        let checks_name = matches!(self.check, CertificateCheck::SignedAndNamesHost(_));
        let algorithms = provider.signature_verification_algorithms;
        let versions = [self.allows_tls13.then_some(&TLS13), self.allows_tls12.then_some(&TLS12)];
        let builder = ClientConfig::builder_with_provider(provider.clone())
            .with_protocol_versions(&versions.into_iter().flatten().collect::<Vec<_>>())?
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(Verifier {
                roots,
                checks_name,
                algorithms,
            }));
        let mut config = match &self.client {
            Some(client) => builder.with_client_cert_resolver(Arc::new(client.read(&provider)?)),
            None => builder.with_no_client_auth(),
        };
        config.alpn_protocols = vec![b"postgresql".to_vec()];
        config.enable_sni = self.sends_host_name;
        Ok(MakeRustlsConnect::new(config))
    }
}

/// Interprets `sslmode` and `sslrootcert`. As in libpq, if there is a file of root certificates,
/// the server's certificate is checked against it whenever TLS is used.
fn mode_and_check(parameters: &Parameters) -> Result<(TlsMode, CertificateCheck), String> {
    #[derive(Clone, Copy)]
    enum SslMode {
        Unverified(TlsMode),
        VerifyCa,
        VerifyFull,
    }
    use SslMode::{Unverified, VerifyCa, VerifyFull};
    let modes = [
        ("disable", Unverified(TlsMode::Disable)),
        ("allow", Unverified(TlsMode::Allow)),
        ("prefer", Unverified(TlsMode::Prefer)),
        ("require", Unverified(TlsMode::Require)),
        ("verify-ca", VerifyCa),
        ("verify-full", VerifyFull),
    ];
    let uses_system = parameters.text("sslrootcert").is_some_and(|roots| roots.trim() == "system");
    let default = match parameters.choice("requiressl", &[("0", false), ("1", true)])? {
        _ if uses_system => VerifyFull,
        Some(true) => Unverified(TlsMode::Require),
        Some(false) | None => Unverified(TlsMode::Prefer),
    };
    let roots = file(parameters, "sslrootcert", "root.crt").filter(|_| !uses_system);
    Ok(match (parameters.choice("sslmode", &modes)?.unwrap_or(default), roots) {
        (Unverified(TlsMode::Disable), _) => (TlsMode::Disable, CertificateCheck::Unchecked),
        (VerifyFull, roots) => (TlsMode::Require, CertificateCheck::SignedAndNamesHost(roots)),
        _ if uses_system => return Err("sslrootcert=system needs sslmode=verify-full".into()),
        (VerifyCa, Some(roots)) => (TlsMode::Require, CertificateCheck::SignedBy(roots)),
        (VerifyCa, None) => return Err("sslmode=verify-ca needs sslrootcert=FILE".into()),
        (Unverified(mode), roots) => {
            (mode, roots.map_or(CertificateCheck::Unchecked, CertificateCheck::SignedBy))
        }
    })
}

fn client_certificate(parameters: &Parameters) -> Result<Option<ClientCertificate>, String> {
    let is_sent = parameters.choice("sslcertmode", &[("disable", false), ("allow", true)])?;
    let chain = file(parameters, "sslcert", "postgresql.crt").filter(|_| is_sent != Some(false));
    let Some(chain) = chain else { return Ok(None) };
    let key = file(parameters, "sslkey", "postgresql.key").ok_or("sslcert needs sslkey=FILE")?;
    Ok(Some(ClientCertificate { chain, key }))
}

/// The file that a parameter names, or else libpq's default file if that exists.
fn file(parameters: &Parameters, name: &str, default: &str) -> Option<PathBuf> {
    let default = || Some(expand_home("~/.postgresql").join(default)).filter(|file| file.exists());
    parameters.text(name).map(|file| expand_home(file.trim())).or_else(default)
}

impl ClientCertificate {
    fn read(&self, provider: &CryptoProvider) -> Result<SingleCertAndKey> {
        let Self { chain, key } = self;
        let chain = read_certificates(chain).with_context(|| cannot_read("sslcert", chain))?;
        let signer = read_pem(key).and_then(|pem| {
            // The parser's error could quote part of the key.
            let key = PrivateKeyDer::from_pem_slice(pem.as_bytes());
            let key = key.map_err(|_| anyhow!("it holds no unencrypted PEM key"))?;
            Ok(provider.key_provider.load_private_key(key)?)
        });
        // `CertifiedKey::from_der` would refuse an X.509 version 1 certificate.
        Ok(CertifiedKey::new(chain, signer.with_context(|| cannot_read("sslkey", key))?).into())
    }
}

fn read_certificates(file: &Path) -> Result<Vec<CertificateDer<'static>>> {
    let pem = read_pem(file)?;
    let found = CertificateDer::pem_slice_iter(pem.as_bytes()).collect::<Result<Vec<_>, _>>()?;
    ensure!(!found.is_empty(), "it holds no PEM certificate");
    Ok(found)
}

fn read_pem(file: &Path) -> Result<String> {
    let text = text_file::read(file, MAX_PEM_BYTES)?;
    Ok(text.lines().map(str::trim).collect::<Vec<_>>().join("\n"))
}

fn cannot_read(parameter: &str, file: &Path) -> String {
    format!("cannot read {parameter} {}", file.display())
}
