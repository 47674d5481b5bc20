//! Parses a `postgres://` URL. Errors never quote it, and it is displayed without its password.

use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::{env, fmt};

use anyhow::{Context, bail};
use percent_encoding::percent_decode_str;
use tokio_postgres::Config;
use tokio_postgres::config::{Host, SslMode};

use super::tls::CertificateCheck;

const MAX_PASSWORD_BYTES: u64 = 16 * 1024;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address {
    pub(super) config: Config,
    pub(super) certificate_check: CertificateCheck,
    pub(super) schema: String,
    password_file: Option<PathBuf>,
}

impl Address {
    pub(crate) fn take_password_from(&mut self, file: PathBuf) -> Result<(), &'static str> {
        if self.config.get_password().is_some() {
            return Err("the store's URL has a password too; give only one");
        }
        self.password_file = Some(file);
        Ok(())
    }

    /// The password from the password file or `PGPASSWORD`, if one of them applies. The file is
    /// read for each connection, so that the password can be rotated.
    pub(super) fn external_password(&self) -> anyhow::Result<Option<String>> {
        let Some(file) = &self.password_file else {
            return Ok(env::var("PGPASSWORD")
                .ok()
                .filter(|_| self.config.get_password().is_none()));
        };
        let password = read_password(file).map(Some);
        password.with_context(|| format!("cannot read the password file {}", file.display()))
    }
}

fn read_password(file: &Path) -> anyhow::Result<String> {
    let text = parlor_core::text_file::read(file, MAX_PASSWORD_BYTES)?;
    match text.lines().map(str::trim).filter(|line| !line.is_empty()).collect::<Vec<_>>()[..] {
        [password] => Ok(password.to_owned()),
        [] => bail!("it is empty"),
        _ => bail!("it has several lines, and must hold the password alone"),
    }
}

impl FromStr for Address {
    type Err = &'static str;

    fn from_str(url: &str) -> Result<Self, Self::Err> {
        let (_, rest) = url.split_once("://").ok_or("write postgres://USER@HOST/DATABASE")?;
        let (authority, rest) = rest.split_at(rest.find(['/', '?']).unwrap_or(rest.len()));
        // Otherwise part of a password could pass for the host, and be logged.
        if rest.contains('@') {
            return Err("its @ is ambiguous: write / as %2F and ? as %3F in a password, \
                        and @ as %40 after the host");
        }
        let extra_ats = authority.matches('@').count().saturating_sub(1);
        let authority = authority.replacen('@', "%40", extra_ats);
        let (path, query) = rest.split_once('?').unwrap_or((rest, ""));

        let (mut mode, mut roots, mut schema, mut others) = (None, None, None, Vec::new());
        for pair in query.split('&').filter(|pair| !pair.is_empty()) {
            let (name, encoded) = pair.split_once('=').ok_or("a parameter lacks its =")?;
            let value = percent_decode_str(encoded).decode_utf8_lossy().trim().to_owned();
            match name.trim().to_lowercase().as_str() {
                "sslmode" => mode = Some(value.to_lowercase()),
                "sslrootcert" => roots = Some(value),
                "schema" => schema = Some(value.to_lowercase()),
                name => others.push(format!("{name}={encoded}")),
            }
        }
        let parse =
            |query: &str| Config::from_str(&format!("postgres://{authority}{path}?{query}"));
        parse("").map_err(|_| "its host or port is not valid")?;
        let mut config = parse(&others.join("&")).map_err(|_| {
            "a parameter is unknown or has a bad value; the usual ones are sslmode, sslrootcert, \
             schema and application_name"
        })?;
        if config.get_hosts().is_empty() {
            return Err("it names no host; write postgres://USER@HOST/DATABASE");
        }
        let (mode, certificate_check) = tls_settings(mode.as_deref(), roots.as_deref())?;
        config.ssl_mode(mode);
        let schema = checked_schema(schema.unwrap_or_else(|| "parlor".into()))?;
        Ok(Self { config, certificate_check, schema, password_file: None })
    }
}

/// Interprets `sslmode` and `sslrootcert`. As in libpq, if a root certificate is given, the
/// server's certificate is checked against it in every mode that uses TLS.
fn tls_settings(
    mode: Option<&str>,
    roots: Option<&str>,
) -> Result<(SslMode, CertificateCheck), &'static str> {
    let file = roots.filter(|&roots| roots != "system").map(parlor_core::text_file::expand_home);
    let default = if roots == Some("system") { "verify-full" } else { "prefer" };
    Ok(match (mode.unwrap_or(default), file) {
        ("disable", _) => (SslMode::Disable, CertificateCheck::Unchecked),
        ("verify-full", file) => (SslMode::Require, CertificateCheck::SignedAndNamesHost(file)),
        (_, None) if roots.is_some() => return Err("sslrootcert=system needs sslmode=verify-full"),
        ("prefer", file) => {
            (SslMode::Prefer, file.map_or(CertificateCheck::Unchecked, CertificateCheck::SignedBy))
        }
        ("require", file) => {
            (SslMode::Require, file.map_or(CertificateCheck::Unchecked, CertificateCheck::SignedBy))
        }
        ("verify-ca", Some(file)) => (SslMode::Require, CertificateCheck::SignedBy(file)),
        ("verify-ca", None) => return Err("sslmode=verify-ca needs sslrootcert=FILE"),
        _ => return Err("sslmode must be disable, prefer, require, verify-ca or verify-full"),
    })
}

/// Allows only plain names, because the schema's name is put into SQL without escaping.
fn checked_schema(name: String) -> Result<String, &'static str> {
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let fits = (1..=63).contains(&name.len());
    (is_plain && fits).then_some(name).ok_or("schema must be 1 to 63 letters, digits and _")
}

impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ports = self.config.get_ports();
        let hosts = self.config.get_hosts().iter().enumerate().map(|(index, host)| {
            let port = ports.get(index).or(ports.first()).unwrap_or(&5432);
            match host {
                Host::Tcp(name) if name.contains(':') => format!("[{name}]:{port}"),
                Host::Tcp(name) => format!("{name}:{port}"),
                Host::Unix(path) => {
                    format!("{}:{port}", path.to_string_lossy().replace('/', "%2F"))
                }
            }
        });
        let user = self.config.get_user().map(|user| format!("{user}@")).unwrap_or_default();
        let hosts = hosts.collect::<Vec<_>>().join(",");
        let database = self.config.get_dbname().unwrap_or_default();
        write!(formatter, "postgres://{user}{hosts}/{database}?schema={}", self.schema)
    }
}
