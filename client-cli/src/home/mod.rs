//! The private folder in which each remembered session has a file.

mod record;

use std::fs::{self, DirBuilder, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;
use tonic::Code;

pub use record::{HeldSeat, Record, SentMove, fresh_entropy};

use crate::failure::{Failure, Result};

/// Anything shorter than a whole id can only be part of a remembered one.
const ID_LENGTH: usize = 20;

#[derive(Clone)]
pub struct Home {
    folder: PathBuf,
}

impl Home {
    pub fn locate() -> Result<Self> {
        let chosen = std::env::var_os("PARLOR_HOME").filter(|path| !path.is_empty());
        let usual = || Some(dirs::data_local_dir()?.join("parlor").join("cli"));
        let root = chosen.map(PathBuf::from).or_else(usual).ok_or_else(|| {
            Failure::usage("this account has no data folder: set PARLOR_HOME to keep tokens in")
        })?;
        Ok(Self { folder: root.join("sessions") })
    }

    /// Proves that tokens can be saved, before the engine hands out any.
    pub fn check_writable(&self) -> Result<()> {
        self.lock().map(drop)
    }

    /// The whole id that `text` stands for, remembered or not.
    pub fn resolve(&self, text: &str) -> Result<String> {
        let text = text.trim().to_ascii_lowercase();
        if !is_id(&text) {
            return Err(Failure::usage("a session's id is made of letters and digits"));
        }
        if text.len() >= ID_LENGTH {
            return Ok(text);
        }
        let mut ids = self.ids()?;
        ids.retain(|id| id.starts_with(&text) || id.ends_with(&text));
        match &ids[..] {
            [id] => Ok(id.clone()),
            [] => Err(Failure::no_session(format!(
                "no remembered session begins or ends with \"{text}\": see `parlor list`"
            ))),
            _ => Err(Failure::usage(format!("\"{text}\" could be any of {}", ids.join(", ")))),
        }
    }

    pub fn load(&self, id: &str) -> Result<Option<Record>> {
        let path = self.path(id)?;
        let bytes = match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            other => other.map_err(Failure::cannot("read", &path))?,
        };
        Record::parse(&bytes, id).map(Some).map_err(|why| {
            let message = format!("{} {why}. Mend it or move it away.", path.display());
            Failure::new(Code::DataLoss, "DAMAGED_FILE", message)
        })
    }

    /// The records that hold a token, newest first, and what is wrong with any other file.
    pub fn load_all(&self) -> Result<(Vec<Record>, Vec<Failure>)> {
        let (mut records, mut failures) = (Vec::new(), Vec::new());
        for id in self.ids()? {
            match self.load(&id) {
                Ok(record) => {
                    records.extend(record.filter(|record| !record.any_token().is_empty()))
                }
                Err(failure) => failures.push(failure),
            }
        }
        records.sort_by_key(|record| std::cmp::Reverse(record.remembered_at_ms));
        Ok((records, failures))
    }

    /// Changes the saved record of this session, or `base` if none is saved, and returns once the
    /// change is on disk. Other processes see all of it or none, and lose no change of their own.
    pub fn update<T>(&self, base: &Record, change: impl FnOnce(&mut Record) -> T) -> Result<T> {
        let _lock = self.lock()?;
        let saved = self.load(&base.id)?;
        let mut record = saved.clone().unwrap_or_else(|| base.clone());
        let value = change(&mut record);
        if saved.as_ref() != Some(&record) {
            let path = self.path(&base.id)?;
            self.replace(&path, &record).map_err(Failure::cannot("write", &path))?;
        }
        Ok(value)
    }

    pub fn forget(&self, id: &str) -> Result<()> {
        let _lock = self.lock()?;
        let path = self.path(id)?;
        match fs::remove_file(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            other => other.map_err(Failure::cannot("remove", &path)),
        }
    }

    fn path(&self, id: &str) -> Result<PathBuf> {
        if !is_id(id) {
            return Err(Failure::bad_reply("names a session with more than letters and digits"));
        }
        Ok(self.folder.join(format!("{id}.json")))
    }

    fn ids(&self) -> Result<Vec<String>> {
        let entries = match fs::read_dir(&self.folder) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            other => other.map_err(Failure::cannot("read", &self.folder))?,
        };
        let mut ids = Vec::new();
        for entry in entries {
            let name = entry.map_err(Failure::cannot("read", &self.folder))?.file_name();
            let id = name.to_str().and_then(|name| name.strip_suffix(".json"));
            ids.extend(id.filter(|id| is_id(id)).map(str::to_owned));
        }
        ids.sort();
        Ok(ids)
    }

    /// Where a local engine logs, and a lock under which only one process starts it.
    pub fn lock_engine_log(&self) -> Result<(PathBuf, File)> {
        Ok((self.folder.with_file_name("engine.log"), self.lock_named(".engine.lock")?))
    }

    fn lock(&self) -> Result<File> {
        self.lock_named(".lock")
    }

    /// Makes the folder if need be. The lock lasts until the file is dropped.
    fn lock_named(&self, name: &str) -> Result<File> {
        let lock = || {
            let (mut folder, mut file) = (DirBuilder::new(), File::options());
            #[cfg(unix)]
            {
                use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
                folder.mode(0o700);
                file.mode(0o600);
            }
            folder.recursive(true).create(&self.folder)?;
            let file = file.create(true).append(true).read(true).open(self.folder.join(name))?;
            file.lock()?;
            Ok(file)
        };
        lock().map_err(Failure::cannot("write to", &self.folder))
    }

    fn replace(&self, path: &Path, record: &Record) -> io::Result<()> {
        // A temporary file is its owner's alone from the start.
        let mut file = NamedTempFile::new_in(&self.folder)?;
        file.write_all((serde_json::to_string_pretty(record)? + "\n").as_bytes())?;
        file.as_file().sync_all()?;
        file.persist(path)?;
        if cfg!(unix) {
            File::open(&self.folder)?.sync_all()?;
        }
        Ok(())
    }
}

/// Ids become file names, so nothing else may pass for one.
fn is_id(text: &str) -> bool {
    (1..=100).contains(&text.len())
        && text.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use parlor_proto::v1::Session;

    use super::*;
    use crate::remote::Address;

    fn record(id: &str) -> Record {
        Record::new(&Address::default(), &Session { id: id.into(), ..Session::default() })
    }

    #[test]
    fn writers_at_once_lose_no_token() {
        let folder = tempfile::tempdir().unwrap();
        let home = &Home { folder: folder.path().into() };
        std::thread::scope(|scope| {
            for seat in 0..8 {
                scope.spawn(move || home.update(&record("a"), |it| it.hold(seat, "t")).unwrap());
            }
        });
        assert_eq!(home.load("a").unwrap().unwrap().seats.len(), 8);
    }

    #[test]
    fn an_id_from_the_engine_cannot_leave_the_folder() {
        let folder = tempfile::tempdir().unwrap();
        let home = Home { folder: folder.path().join("sessions") };
        assert_eq!(home.update(&record("../a"), |_| ()).unwrap_err().reason, "BAD_REPLY");
    }
}
