//! TLS certificates and the API key.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use tonic::metadata::AsciiMetadataValue;
use tonic::service::Interceptor;
use tonic::transport::{Certificate, ClientTlsConfig, Endpoint, Identity};
use tonic::{Code, Request, Status};

use super::{Address, diagnosis};
use crate::failure::{Failure, Result};

const MAX_PEM_BYTES: u64 = 4 << 20;
const BYTE_ORDER_MARK: char = '\u{feff}';

/// An optional API key. It is a secret, so it does not implement `Debug`.
#[derive(Clone, Default)]
pub struct ApiKey(Option<AsciiMetadataValue>);

impl ApiKey {
    pub fn new(text: &str) -> Result<Self> {
        let key = text.trim_start_matches(BYTE_ORDER_MARK).trim();
        let is_word = !key.is_empty() && key.bytes().all(|byte| byte.is_ascii_graphic());
        let header = AsciiMetadataValue::try_from(format!("Bearer {key}")).ok().filter(|_| is_word);
        let mut header = header.ok_or_else(|| Failure::usage("an API key is one word of ASCII"))?;
        header.set_sensitive(true);
        Ok(Self(Some(header)))
    }

    pub fn is_set(&self) -> bool {
        self.0.is_some()
    }
}

impl Interceptor for ApiKey {
    fn call(&mut self, mut request: Request<()>) -> Result<Request<()>, Status> {
        if let Some(header) = &self.0 {
            request.metadata_mut().insert("authorization", header.clone());
        }
        Ok(request)
    }
}

/// PEM files, which are read only for an `https://` address.
#[derive(Default)]
pub struct Tls {
    pub ca: Option<PathBuf>,
    pub cert: Option<PathBuf>,
    pub cert_key: Option<PathBuf>,
}

impl Tls {
    pub(super) fn endpoint(&self, address: &Address) -> Result<Endpoint> {
        let unusable = |error: tonic::transport::Error| {
            let cause = diagnosis::root_cause(&error);
            Failure::usage(format!("cannot set up a connection to {address}: {cause}"))
        };
        let scheme = if address.is_tls() { "https" } else { "http" };
        let endpoint = Endpoint::from_shared(format!("{scheme}://{}", address.authority()));
        let endpoint = endpoint.map_err(unusable)?;
        if !address.is_tls() {
            return Ok(endpoint);
        }
        endpoint.tls_config(self.config()?.domain_name(address.host())).map_err(unusable)
    }

    fn config(&self) -> Result<ClientTlsConfig> {
        let config = ClientTlsConfig::new();
        let config = match &self.ca {
            Some(ca) => config.ca_certificate(Certificate::from_pem(pem(ca, "CERTIFICATE")?)),
            None => config.with_native_roots(),
        };
        match (&self.cert, &self.cert_key) {
            (None, None) => Ok(config),
            (None, Some(_)) => Err(Failure::usage("--cert-key needs its --cert")),
            (Some(cert), key) => {
                let key = pem(key.as_ref().unwrap_or(cert), "PRIVATE KEY")?;
                Ok(config.identity(Identity::from_pem(pem(cert, "CERTIFICATE")?, key)))
            }
        }
    }
}

/// Reads a PEM file, which must hold a block with this label.
fn pem(path: &Path, label: &str) -> Result<String> {
    let mut bytes = Vec::new();
    (File::open(path).and_then(|file| file.take(MAX_PEM_BYTES).read_to_end(&mut bytes)))
        .map_err(Failure::file_error("read", path))?;
    // PEM is ASCII, so dropping all other bytes removes a byte order mark and decodes UTF-16.
    bytes.retain(|byte| (1..0x80).contains(byte));
    let text = String::from_utf8_lossy(&bytes);
    if !text.contains(&format!("{label}-----")) {
        let message = format!("{} holds no {} in PEM", path.display(), label.to_lowercase());
        return Err(Failure::new(Code::DataLoss, "DAMAGED_FILE", message));
    }
    Ok(text
        .split(['\r', '\n'])
        .map(str::trim)
        .filter(|line| !line.is_empty())
        .flat_map(|line| [line, "\n"])
        .collect())
}
