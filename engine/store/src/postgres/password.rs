//! Finds a password that is not in the URL. Files are read for each connection, so that the
//! password can be changed without a restart.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, bail};
use parlor_core::text_file;
use tokio_postgres::Config;

use super::address::Host;

const MAX_PASSWORD_BYTES: u64 = 16 * 1024;
const MAX_PASSFILE_BYTES: u64 = 1024 * 1024;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum PasswordSource {
    Url,
    /// A file that holds the password alone.
    File(PathBuf),
    /// `PGPASSWORD`, or else a file in libpq's format, which is `~/.pgpass` by default.
    Environment {
        passfile: Option<PathBuf>,
    },
}

impl PasswordSource {
    pub(super) fn read(&self, host: &Host, login: &Config) -> Result<Option<String>> {
        match self {
            Self::Url => Ok(None),
            Self::File(file) => read_alone(file)
                .map(Some)
                .with_context(|| format!("cannot read the password file {}", file.display())),
            Self::Environment { passfile } => {
                let variable = env::var("PGPASSWORD").ok().filter(|password| !password.is_empty());
                let file = passfile.clone().unwrap_or_else(|| text_file::expand_home("~/.pgpass"));
                Ok(variable.or_else(|| look_up(&file, host, login)))
            }
        }
    }
}

fn read_alone(file: &Path) -> Result<String> {
    let text = text_file::read(file, MAX_PASSWORD_BYTES)?;
    match text.lines().map(str::trim).filter(|line| !line.is_empty()).collect::<Vec<_>>()[..] {
        [password] => Ok(password.to_owned()),
        [] => bail!("it is empty"),
        _ => bail!("it has several lines, and must hold the password alone"),
    }
}

/// Finds the first line of `host:port:database:user:password` that matches. Like libpq, this passes
/// over a file that is missing, or that other users can read.
fn look_up(file: &Path, host: &Host, login: &Config) -> Option<String> {
    if fs::metadata(file).ok()?.permissions().mode() & 0o077 != 0 {
        tracing::warn!("{} is ignored, because other users have access to it", file.display());
        return None;
    }
    let user = login.get_user().map(str::to_owned).or(env::var("USER").ok()).unwrap_or_default();
    let (port, database) = (host.port.to_string(), login.get_dbname().unwrap_or(&user));
    let matches = |field: &str, wanted: &str| field == "*" || field == wanted;
    let text = text_file::read(file, MAX_PASSFILE_BYTES).ok()?;
    text.lines().filter(|line| !line.starts_with('#')).find_map(|line| {
        let [its_host, its_port, its_database, its_user, password, ..] = &fields(line)[..] else {
            return None;
        };
        let applies = (matches(its_host, &host.name)
            || host.is_socket() && its_host == "localhost")
            && matches(its_port, &port)
            && matches(its_database, database)
            && matches(its_user, &user);
        applies.then(|| password.clone())
    })
}

/// Splits a line at each colon that no backslash escapes.
fn fields(line: &str) -> Vec<String> {
    let (mut fields, mut field, mut characters) = (Vec::new(), String::new(), line.chars());
    while let Some(character) = characters.next() {
        match character {
            ':' => fields.push(std::mem::take(&mut field)),
            '\\' => field.push(characters.next().unwrap_or('\\')),
            other => field.push(other),
        }
    }
    fields.push(field);
    fields
}
