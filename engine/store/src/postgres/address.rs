//! What a `postgres://` URL means. Errors never quote it, and it is displayed without its password.

use std::fmt;
use std::net::IpAddr;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use parlor_core::text_file::expand_home;
use tokio_postgres::Config;
use tokio_postgres::config::{ChannelBinding, SslNegotiation, TargetSessionAttrs};

use super::parameters::Parameters;
use super::password::PasswordSource;
use super::tls::{TlsMode, TlsSettings};

const DEFAULT_PORT: u16 = 5432;
const DEFAULT_CONNECT_TIMEOUT: Duration = Duration::from_secs(3);

/// Names the schema within `options`, where libpq's programs accept it too.
const SCHEMA_OPTION: &str = "parlor.schema=";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address {
    pub(super) hosts: Vec<Host>,
    /// What is the same for every host.
    pub(super) config: Config,
    /// How long each of a host's addresses has to accept a login.
    pub(super) connect_timeout: Duration,
    pub(super) tls: TlsSettings,
    pub(super) password: PasswordSource,
    pub(super) schema: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Host {
    /// A host's name or address, or the folder of a Unix socket.
    pub name: String,
    /// Given by `hostaddr`, so that the name is not looked up.
    pub ip: Option<IpAddr>,
    pub port: u16,
}

impl Host {
    pub(super) fn is_socket(&self) -> bool {
        self.ip.is_none() && self.name.starts_with('/')
    }
}

impl Address {
    pub(crate) fn take_password_from(&mut self, file: PathBuf) -> Result<(), &'static str> {
        if self.password == PasswordSource::Url {
            return Err("the store's URL has a password too; give only one");
        }
        self.password = PasswordSource::File(file);
        Ok(())
    }
}

impl FromStr for Address {
    type Err = String;

    fn from_str(url: &str) -> Result<Self, String> {
        let parameters = Parameters::read(url)?;
        let (hosts, tls) = (hosts(&parameters)?, TlsSettings::read(&parameters)?);
        let mut config = config(&parameters, tls.mode)?;
        let (schema, options) = split_options(&parameters.text("options").unwrap_or_default());
        if !options.is_empty() {
            config.options(options);
        }
        let schema = parameters.text("schema").or(schema).unwrap_or_else(|| "parlor".into());
        let password = match parameters.get("password") {
            Some(password) => {
                config.password(&password.bytes);
                PasswordSource::Url
            }
            None => PasswordSource::Environment {
                passfile: parameters.text("passfile").map(|file| expand_home(&file)),
            },
        };
        let connect_timeout =
            seconds(&parameters, "connect_timeout")?.unwrap_or(DEFAULT_CONNECT_TIMEOUT);
        Ok(Self { hosts, config, connect_timeout, tls, password, schema: checked_schema(&schema)? })
    }
}

fn hosts(parameters: &Parameters) -> Result<Vec<Host>, String> {
    let names = list(parameters, "host", "a list of names")?;
    let ips: Vec<Option<IpAddr>> = list(parameters, "hostaddr", "a list of IP addresses")?;
    let ports: Vec<Option<u16>> = list(parameters, "port", "a number up to 65535")?;
    let count = names.len().max(ips.len()).max(1);
    if !names.is_empty() && !ips.is_empty() && names.len() != ips.len() {
        return Err("hostaddr must give one address for each host".into());
    }
    if ports.len() > 1 && ports.len() != count {
        return Err("port must be one number, or one for each host".into());
    }
    let host = |index: usize| {
        let ip = ips.get(index).copied().flatten();
        let name = names.get(index).cloned().flatten().or(ip.map(|ip| ip.to_string()));
        let name = name.ok_or("it names no host; write postgres://USER@HOST/DATABASE")?;
        let port = ports.get(index).or(ports.first()).copied().flatten().unwrap_or(DEFAULT_PORT);
        Ok(Host { name, ip, port })
    };
    (0..count).map(host).collect()
}

/// A value with commas between its items, any of which may be empty.
fn list<T: FromStr>(
    parameters: &Parameters,
    name: &str,
    expected: &str,
) -> Result<Vec<Option<T>>, String> {
    let Some(value) = parameters.get(name) else { return Ok(Vec::new()) };
    let item = |text: &str| (!text.is_empty()).then(|| text.parse()).transpose();
    let items: Result<_, _> = value.text().split(',').map(str::trim).map(item).collect();
    items.map_err(|_| value.must_be(expected))
}

fn config(parameters: &Parameters, tls_mode: TlsMode) -> Result<Config, String> {
    let mut config = Config::new();
    config.target_session_attrs(TargetSessionAttrs::ReadWrite);
    if let Some(user) = parameters.text("user") {
        config.user(user);
    }
    if let Some(database) = parameters.text("dbname") {
        config.dbname(database);
    }
    let name = parameters.text("application_name").or(parameters.text("fallback_application_name"));
    config.application_name(name.as_deref().unwrap_or("parlor"));

    let bindings = [
        ("disable", ChannelBinding::Disable),
        ("prefer", ChannelBinding::Prefer),
        ("require", ChannelBinding::Require),
    ];
    if let Some(binding) = parameters.choice("channel_binding", &bindings)? {
        config.channel_binding(binding);
    }
    if parameters.choice("sslnegotiation", &[("postgres", false), ("direct", true)])? == Some(true)
    {
        if tls_mode != TlsMode::Require {
            return Err("sslnegotiation=direct needs sslmode=require or stronger".into());
        }
        config.ssl_negotiation(SslNegotiation::Direct);
    }

    if parameters.get("keepalives").is_some() {
        config.keepalives(parameters.positive_number("keepalives")?.is_some());
    }
    let idle = seconds(parameters, "keepalives_idle")?;
    config.keepalives_idle(idle.unwrap_or(Duration::from_secs(10)));
    if let Some(interval) = seconds(parameters, "keepalives_interval")? {
        config.keepalives_interval(interval);
    }
    if let Some(count) = parameters.positive_number("keepalives_count")? {
        config.keepalives_retries(count);
    }
    if let Some(milliseconds) = parameters.positive_number("tcp_user_timeout")? {
        config.tcp_user_timeout(Duration::from_millis(milliseconds.into()));
    }
    Ok(config)
}

fn seconds(parameters: &Parameters, name: &str) -> Result<Option<Duration>, String> {
    Ok(parameters.positive_number(name)?.map(|seconds| Duration::from_secs(seconds.into())))
}

/// Separates the schema from the other `options`. It is not sent to the server, because PgBouncer
/// refuses a login that has options.
fn split_options(options: &str) -> (Option<String>, String) {
    let (mut schema, mut others) = (None, Vec::new());
    for word in options.split(' ') {
        let setting = word.strip_prefix("-c").or(word.strip_prefix("--")).unwrap_or(word);
        match setting.strip_prefix(SCHEMA_OPTION) {
            Some(name) => {
                schema = Some(name.to_owned());
                others.pop_if(|previous| *previous == "-c");
            }
            None => others.push(word),
        }
    }
    (schema, others.join(" ").trim_start().to_owned())
}

/// Allows only plain names, because the schema's name is put into SQL without escaping.
fn checked_schema(name: &str) -> Result<String, &'static str> {
    let name = name.trim().to_lowercase();
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let fits = (1..=63).contains(&name.len());
    (is_plain && fits).then_some(name).ok_or("schema must be 1 to 63 letters, digits and _")
}

impl fmt::Display for Host {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, port, .. } = self;
        if name.contains(':') && !self.is_socket() {
            write!(formatter, "[{name}]:{port}")
        } else {
            write!(formatter, "{}:{port}", name.replace('/', "%2F"))
        }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let user = self.config.get_user().map(|user| format!("{user}@")).unwrap_or_default();
        let hosts = self.hosts.iter().map(Host::to_string).collect::<Vec<_>>().join(",");
        let database = self.config.get_dbname().unwrap_or_default();
        write!(formatter, "postgres://{user}{hosts}/{database}?schema={}", self.schema)
    }
}
