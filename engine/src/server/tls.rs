//! Makes the server's side of TLS from PEM files, and shakes hands.

use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::WebPkiClientVerifier;
use rustls::{RootCertStore, ServerConfig};
use tokio::io::{self, AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::server::TlsStream;

use super::reload::ReloadedFiles;
use crate::settings::TlsFiles;

const MAX_PLAIN_REQUEST_BYTES: u64 = 1024 * 1024;

pub fn watch(files: TlsFiles) -> Result<(ReloadedFiles<TlsAcceptor>, TlsAcceptor)> {
    let paths = [files.cert, files.key].into_iter().chain(files.client_ca).collect();
    ReloadedFiles::open("tls", paths, |texts| acceptor(&texts[0], &texts[1], texts.get(2)))
}

/// Shakes hands, or tells a client that sent plain HTTP/1 why it gets no further.
pub async fn accept(
    acceptor: &TlsAcceptor,
    mut socket: TcpStream,
) -> io::Result<TlsStream<TcpStream>> {
    let mut first = [0; 4];
    socket.peek(&mut first).await?;
    // HTTP/2 begins with `PRI`, and its clients could not read this answer.
    if !first[0].is_ascii_uppercase() || first == *b"PRI " {
        return acceptor.accept(socket).await;
    }
    let error = r#"{"code":"unimplemented","message":"this port needs TLS: use https://"}"#;
    let head = "HTTP/1.1 400 Bad Request\r\ncontent-type: application/json\r\nconnection: close";
    let reply = format!("{head}\r\ncontent-length: {}\r\n\r\n{error}\n", error.len() + 1);
    socket.write_all(reply.as_bytes()).await?;
    socket.shutdown().await?;
    // Closing with the request unread would reset the connection, and lose the answer.
    io::copy(&mut socket.take(MAX_PLAIN_REQUEST_BYTES), &mut io::sink()).await?;
    Err(io::Error::other("the client sent plain HTTP"))
}

fn acceptor(chain: &str, key: &str, client_ca: Option<&String>) -> Result<TlsAcceptor> {
    #[expect(deprecated, reason = "ring has no post-quantum key exchange, but builds anywhere")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let clients = match client_ca {
        None => WebPkiClientVerifier::no_client_auth(),
        Some(authorities) => {
            let mut roots = RootCertStore::empty();
            for authority in certificates("tls_client_ca", authorities)? {
                roots.add(authority).context("tls_client_ca holds a bad certificate")?;
            }
            WebPkiClientVerifier::builder_with_provider(roots.into(), provider.clone()).build()?
        }
    };
    let chain = certificates("tls_cert", chain)?;
    // The parser's own errors are dropped, because they may quote the private key.
    let key = PrivateKeyDer::from_pem_slice(&unindent(key))
        .map_err(|_| anyhow!("tls_key must hold a private key in PEM, with no passphrase"))?;
    let mut config = ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()?
        .with_client_cert_verifier(clients)
        .with_single_cert(chain, key)
        .context("tls_key cannot be used with the first certificate in tls_cert")?;
    config.alpn_protocols = vec![b"h2".into(), b"http/1.1".into()];
    Ok(Arc::new(config).into())
}

fn certificates(setting: &str, pem: &str) -> Result<Vec<CertificateDer<'static>>> {
    match CertificateDer::pem_slice_iter(&unindent(pem)).collect::<Result<Vec<_>, _>>() {
        Ok(certificates) if !certificates.is_empty() => Ok(certificates),
        _ => bail!("{setting} must hold whole certificates in PEM"),
    }
}

/// PEM that was pasted from YAML keeps its indentation.
fn unindent(pem: &str) -> Vec<u8> {
    pem.lines().flat_map(|line| line.trim().bytes().chain([b'\n'])).collect()
}
