//! Reads libpq's connection parameters from a URL and the environment.
//!
//! An error names the parameter or variable. It never quotes a value, which could be a secret.

use std::collections::BTreeMap;

use percent_encoding::percent_decode_str;

/// What the engine does with a parameter.
#[derive(Clone, Copy)]
enum Support {
    Used,
    /// Only these values are accepted, and they all describe what the engine does anyway.
    Only(&'static [&'static str]),
    /// It makes no difference to the engine's connections.
    Ignored,
}

use Support::{Ignored, Only, Used};

const REFUSED: Support = Only(&[]);

/// Each parameter, and the environment variable that stands in for it if the URL lacks it.
const PARAMETERS: &[(&str, Option<&str>, Support)] = &[
    ("application_name", Some("PGAPPNAME"), Used),
    ("channel_binding", Some("PGCHANNELBINDING"), Used),
    ("client_encoding", None, Ignored),
    ("connect_timeout", Some("PGCONNECT_TIMEOUT"), Used),
    ("dbname", Some("PGDATABASE"), Used),
    ("fallback_application_name", None, Used),
    ("gssdelegation", None, Ignored),
    ("gssencmode", Some("PGGSSENCMODE"), Only(&["disable", "prefer"])),
    ("gsslib", None, Ignored),
    ("host", Some("PGHOST"), Used),
    ("hostaddr", Some("PGHOSTADDR"), Used),
    ("keepalives", None, Used),
    ("keepalives_count", None, Used),
    ("keepalives_idle", None, Used),
    ("keepalives_interval", None, Used),
    ("krbsrvname", None, Ignored),
    ("load_balance_hosts", None, Only(&["disable", "random"])),
    ("max_protocol_version", None, Ignored),
    ("min_protocol_version", Some("PGMINPROTOCOLVERSION"), Only(&["3.0"])),
    ("options", Some("PGOPTIONS"), Used),
    ("passfile", Some("PGPASSFILE"), Used),
    // `PGPASSWORD` is read later, because the `store_password_file` setting comes before it.
    ("password", None, Used),
    ("port", Some("PGPORT"), Used),
    ("replication", None, Only(&["0", "false", "no", "off"])),
    ("require_auth", Some("PGREQUIREAUTH"), REFUSED),
    ("requirepeer", Some("PGREQUIREPEER"), REFUSED),
    ("requiressl", Some("PGREQUIRESSL"), Used),
    ("schema", None, Used),
    ("service", Some("PGSERVICE"), REFUSED),
    ("ssl_max_protocol_version", Some("PGSSLMAXPROTOCOLVERSION"), Used),
    ("ssl_min_protocol_version", Some("PGSSLMINPROTOCOLVERSION"), Used),
    ("sslcert", Some("PGSSLCERT"), Used),
    ("sslcertmode", Some("PGSSLCERTMODE"), Used),
    ("sslcompression", None, Ignored),
    ("sslcrl", Some("PGSSLCRL"), REFUSED),
    ("sslcrldir", Some("PGSSLCRLDIR"), REFUSED),
    ("sslkey", Some("PGSSLKEY"), Used),
    ("sslmode", Some("PGSSLMODE"), Used),
    ("sslnegotiation", Some("PGSSLNEGOTIATION"), Used),
    ("sslpassword", None, REFUSED),
    ("sslrootcert", Some("PGSSLROOTCERT"), Used),
    ("sslsni", Some("PGSSLSNI"), Used),
    (
        "target_session_attrs",
        Some("PGTARGETSESSIONATTRS"),
        Only(&["any", "read-write", "primary", "prefer-standby"]),
    ),
    ("tcp_user_timeout", None, Used),
    ("user", Some("PGUSER"), Used),
];

const AMBIGUOUS_AT: &str =
    "its @ is ambiguous: write / as %2F and ? as %3F in a password, and @ as %40 after the host";

/// The value of a parameter.
pub(super) struct Value {
    /// The parameter or variable that gave it.
    pub source: &'static str,
    pub bytes: Vec<u8>,
}

impl Value {
    pub(super) fn text(&self) -> String {
        String::from_utf8_lossy(&self.bytes).into_owned()
    }

    pub(super) fn must_be(&self, expected: &str) -> String {
        format!("{} must be {expected}", self.source)
    }
}

#[derive(Default)]
pub(super) struct Parameters(BTreeMap<&'static str, Value>);

impl Parameters {
    pub(super) fn read(url: &str) -> Result<Self, String> {
        let (_, rest) = url.split_once("://").ok_or("write postgres://USER@HOST/DATABASE")?;
        let (authority, rest) = rest.split_at(rest.find(['/', '?']).unwrap_or(rest.len()));
        let (path, query) = rest.split_once('?').unwrap_or((rest, ""));
        let mut parameters = Self::default();
        let read = parameters.read_authority(authority).and_then(|()| {
            parameters.set_unless_empty("dbname", path.strip_prefix('/').unwrap_or(path));
            parameters.read_query(query)
        });
        // Otherwise part of a password could pass for the host or a parameter, and be logged.
        if path.contains('@') || (read.is_err() && query.contains('@')) {
            return Err(AMBIGUOUS_AT.into());
        }
        read?;
        parameters.read_environment();
        parameters.refuse_unsupported()?;
        Ok(parameters)
    }

    /// An empty value means the default, and hides the environment variable.
    pub(super) fn get(&self, name: &str) -> Option<&Value> {
        self.0.get(name).filter(|value| !value.bytes.is_empty())
    }

    pub(super) fn text(&self, name: &str) -> Option<String> {
        self.get(name).map(Value::text)
    }

    /// The meaning of a parameter whose value is one of a few words.
    pub(super) fn choice<T: Copy>(
        &self,
        name: &str,
        choices: &[(&str, T)],
    ) -> Result<Option<T>, String> {
        let Some(value) = self.get(name) else { return Ok(None) };
        let text = value.text();
        match choices.iter().find(|(word, _)| word.eq_ignore_ascii_case(text.trim())) {
            Some(&(_, meaning)) => Ok(Some(meaning)),
            None => {
                let words: Vec<_> = choices.iter().map(|&(word, _)| word).collect();
                Err(value.must_be(&format!("one of {}", words.join(", "))))
            }
        }
    }

    /// As in libpq, zero or less means the default.
    pub(super) fn positive_number(&self, name: &str) -> Result<Option<u32>, String> {
        let Some(value) = self.get(name) else { return Ok(None) };
        let number: i32 =
            value.text().trim().parse().map_err(|_| value.must_be("a whole number"))?;
        Ok(u32::try_from(number).ok().filter(|&number| number > 0))
    }

    fn read_authority(&mut self, authority: &str) -> Result<(), String> {
        let (credentials, hosts) = authority.rsplit_once('@').unwrap_or(("", authority));
        let (user, password) = credentials.split_once(':').unwrap_or((credentials, ""));
        self.set_unless_empty("user", user);
        self.set_unless_empty("password", password);
        let hosts = hosts.split(',').map(split_port).collect::<Option<(Vec<_>, Vec<_>)>>();
        let (names, ports) = hosts.ok_or("its host or port is not valid")?;
        self.set_unless_empty("host", &names.join(","));
        self.set_unless_empty("port", &ports.join(","));
        Ok(())
    }

    fn read_query(&mut self, query: &str) -> Result<(), String> {
        let mut follows_password = false;
        for pair in query.split('&').filter(|pair| !pair.is_empty()) {
            let (name, value) = pair.split_once('=').unwrap_or((pair, ""));
            let name = percent_decode_str(name).decode_utf8_lossy().trim().to_lowercase();
            let (name, value) = match (&*name, &*value.to_lowercase()) {
                // libpq takes these two from JDBC's URLs and from its own past.
                ("ssl", "true") | ("requiressl", "1") => ("sslmode", "require"),
                ("ssl", _) => return Err("ssl can only be true; use sslmode".into()),
                // This is tokio-postgres's name for it.
                ("keepalives_retries", _) => ("keepalives_count", value),
                (name, _) => (name, value),
            };
            let Some(&(name, ..)) = PARAMETERS.iter().find(|known| known.0 == name) else {
                return Err(unknown_parameter(name, follows_password));
            };
            if !pair.contains('=') {
                return Err(format!("the parameter {name} lacks its ="));
            }
            follows_password |= name.ends_with("password");
            self.set(name, value);
        }
        Ok(())
    }

    fn read_environment(&mut self) {
        for &(name, variable, _) in PARAMETERS {
            if let Some(source) = variable
                && let Some(value) = std::env::var_os(source)
            {
                self.0.entry(name).or_insert(Value { source, bytes: value.into_encoded_bytes() });
            }
        }
    }

    fn refuse_unsupported(&self) -> Result<(), String> {
        for &(name, _, support) in PARAMETERS {
            match (self.get(name), support) {
                (Some(value), Only([])) => {
                    return Err(format!("the engine does not support {}", value.source));
                }
                (Some(_), Only(words)) => {
                    self.choice(name, &words.iter().map(|&word| (word, ())).collect::<Vec<_>>())?;
                }
                (None, _) | (_, Used | Ignored) => {}
            }
        }
        Ok(())
    }

    fn set(&mut self, name: &'static str, encoded: &str) {
        self.0.insert(name, Value { source: name, bytes: percent_decode_str(encoded).collect() });
    }

    fn set_unless_empty(&mut self, name: &'static str, encoded: &str) {
        if !encoded.is_empty() {
            self.set(name, encoded);
        }
    }
}

/// Splits `host:port` or `[address]:port`. Either part may be empty.
fn split_port(text: &str) -> Option<(&str, &str)> {
    let (host, port) = match text.strip_prefix('[') {
        Some(rest) => match rest.split_once(']')? {
            (host, "") => (host, ""),
            (host, rest) => (host, rest.strip_prefix(':')?),
        },
        None => text.split_once(':').unwrap_or((text, "")),
    };
    (port.is_empty() || port.parse::<u16>().is_ok()).then_some((host, port))
}

fn unknown_parameter(name: &str, follows_password: bool) -> String {
    let is_a_word = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte));
    if follows_password {
        // It may be the rest of the password.
        "a parameter after the password is unknown; write & as %26 in a password".into()
    } else if is_a_word {
        format!("the parameter {name} is unknown or not supported")
    } else {
        "a parameter's name is not valid".into()
    }
}
