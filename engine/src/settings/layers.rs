//! Merges defaults, a file, the environment and flags, and remembers where each value is from.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use config::{Config, ConfigError, File, FileFormat, Map, Source, Value, ValueKind};
use parlor_core::error::{Quoted, suggest};

use super::specs;

const PREFIX: &str = "PARLOR_";
const MAX_FILE_BYTES: u64 = 1024 * 1024;

/// These begin like settings, but name the settings file or belong to the `parlor` client.
const OTHER_VARIABLES: [&str; 8] =
    ["CONFIG", "HOME", "SERVER", "TIMEOUT", "KEY", "CA", "CERT", "CERT_KEY"];

/// Where settings come from. Later fields override earlier ones.
#[derive(Default)]
pub struct Sources {
    pub file: Option<PathBuf>,
    pub environment: Vec<(String, String)>,
    /// Each is a setting's name and its value.
    pub flags: Vec<(String, String)>,
}

impl Sources {
    pub fn of_this_process(file: Option<PathBuf>, flags: Vec<(String, String)>) -> Self {
        let environment = std::env::vars_os()
            .map(|(name, value)| (name.to_string_lossy().into(), value.to_string_lossy().into()))
            .collect();
        Self { file, environment, flags }
    }
}

pub struct Layers(Map<String, Value>);

impl Layers {
    pub fn merge(sources: &Sources) -> Result<Self> {
        let (mut defaults, mut file, mut environment, mut flags): (Layer, Layer, Layer, Layer) =
            Default::default();
        for spec in specs() {
            defaults.set(spec.name, spec.default, "the defaults".into())?;
        }
        if let Some(path) = &sources.file {
            let origin = format!("the file {}", path.display());
            for (key, value) in read_file(path).with_context(|| format!("cannot read {origin}"))? {
                file.set(&key, value.kind, origin.clone())?;
            }
        }
        for (variable, value) in &sources.environment {
            if let Some(key) = variable.strip_prefix(PREFIX)
                && !OTHER_VARIABLES.contains(&key)
                && !is_service_link(key, value)
                && !value.is_empty()
            {
                environment.set(key, value.as_str(), format!("the variable {variable}"))?;
            }
        }
        for (name, value) in &sources.flags {
            flags.set(name, value.as_str(), format!("the flag --{}", name.replace('_', "-")))?;
        }
        let layers = [defaults, file, environment, flags];
        let merged = layers.into_iter().fold(Config::builder(), |all, layer| all.add_source(layer));
        Ok(Self(merged.build()?.collect()?))
    }

    pub fn get<T, E: Display>(&self, name: &str, read: impl Fn(&str) -> Result<T, E>) -> Result<T> {
        self.optional(name, read)?.ok_or_else(|| self.bad(name, "it is empty"))
    }

    /// `None` if the value is empty.
    pub fn optional<T, E: Display>(
        &self,
        name: &str,
        read: impl Fn(&str) -> Result<T, E>,
    ) -> Result<Option<T>> {
        let Some(value) = self.0.get(name) else { return Ok(None) };
        let text = value.clone().into_string().map_err(|_| self.bad(name, "it takes one value"))?;
        match text.trim() {
            "" => Ok(None),
            text => read(text).map(Some).map_err(|why| self.bad(name, why)),
        }
    }

    /// Items are separated by commas, semicolons or spaces, or are an array in the file.
    pub fn list<T, E: Display>(
        &self,
        name: &str,
        read: impl Fn(&str) -> Result<T, E>,
    ) -> Result<Vec<T>> {
        let Some(value) = self.0.get(name) else { return Ok(Vec::new()) };
        let texts: Result<Vec<_>, _> = match value.kind.clone() {
            ValueKind::Array(items) => items.into_iter().map(Value::into_string).collect(),
            ValueKind::Table(pairs) => (pairs.into_iter())
                .map(|(key, item)| Ok(format!("{key}={}", item.into_string()?)))
                .collect(),
            _ => value.clone().into_string().map(|text| vec![text]),
        };
        let text = texts.map_err(|_| self.bad(name, "it takes a list"))?.join(",");
        let text = text.split('=').map(str::trim).collect::<Vec<_>>().join("=");
        let items = text.split([',', ';']).flat_map(str::split_whitespace);
        items.map(|item| read(item).map_err(|why| self.bad(name, why))).collect()
    }

    /// The value is left out of the message, since it may hold a password.
    pub fn bad(&self, name: &str, why: impl Display) -> anyhow::Error {
        let origin = self.0.get(name).and_then(Value::origin).unwrap_or_default();
        anyhow!("bad setting {name}, from {origin}: {why}")
    }
}

/// The values of one source, each marked with its origin.
#[derive(Clone, Debug, Default)]
struct Layer(Map<String, Value>);

impl Layer {
    fn set(&mut self, key: &str, value: impl Into<ValueKind>, origin: String) -> Result<()> {
        let name = key.to_lowercase().replace('-', "_");
        if !specs().any(|spec| spec.name == name) {
            let advice = suggest(&name, specs().map(|spec| spec.name));
            bail!("unknown setting {}, from {origin}; {advice}", Quoted(&key.to_lowercase()));
        }
        if self.0.insert(name.clone(), Value::new(Some(&origin), value)).is_some() {
            bail!("the setting {name} is given twice in {origin}");
        }
        Ok(())
    }
}

impl Source for Layer {
    fn clone_into_box(&self) -> Box<dyn Source + Send + Sync> {
        Box::new(self.clone())
    }

    fn collect(&self) -> Result<Map<String, Value>, ConfigError> {
        Ok(self.0.clone())
    }
}

fn read_file(path: &Path) -> Result<Map<String, Value>> {
    let text = parlor_core::text_file::read(path, MAX_FILE_BYTES)?;
    Ok(File::from_str(&text, FileFormat::Toml).collect()?)
}

/// Whether Kubernetes set the variable, as it does for a Service whose name begins "parlor".
fn is_service_link(key: &str, value: &str) -> bool {
    let words: Vec<&str> = key.split('_').collect();
    let is_port = |word: &str| word.parse::<u16>().is_ok();
    words.windows(2).any(|pair| match pair {
        ["SERVICE", "HOST" | "PORT"] => true,
        ["PORT", number] => is_port(number),
        _ => false,
    }) || words.last() == Some(&"PORT") && value.contains("://")
}
