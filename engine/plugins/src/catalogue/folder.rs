//! Notices which libraries in the plugins folder have changed.
//!
//! It polls, since change notices miss network mounts and the swap of a link higher up.

use std::collections::BTreeMap;
use std::fs::{self, Metadata};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

/// Those of other systems too, so that such a file is skipped with a cause and not in silence.
const EXTENSIONS: [&str; 3] = ["so", "dylib", "dll"];
const MAX_LIBRARY_BYTES: u64 = 256 * 1024 * 1024;

/// By file name. A link that leads nowhere has no stamp.
pub type Listing = BTreeMap<String, (PathBuf, Option<Stamp>)>;

/// Differs whenever a file's contents may.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Stamp {
    identity: (u64, u64),
    size: u64,
    times: [i64; 4],
}

impl From<Metadata> for Stamp {
    fn from(file: Metadata) -> Self {
        let times = [file.mtime(), file.mtime_nsec(), file.ctime(), file.ctime_nsec()];
        Self { identity: (file.dev(), file.ino()), size: file.size(), times }
    }
}

pub fn list(folder: &Path) -> io::Result<Listing> {
    let mut listing = Listing::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let (name, path) = (entry.file_name().to_string_lossy().into_owned(), entry.path());
        let extension = path.extension().unwrap_or_default();
        // Copying tools and Kubernetes keep their own files under a dot.
        if !name.starts_with('.')
            && EXTENSIONS.iter().any(|ours| extension.eq_ignore_ascii_case(ours))
        {
            let stamp = fs::metadata(&path).ok().map(Stamp::from);
            listing.insert(name, (path, stamp));
        }
    }
    Ok(listing)
}

pub fn read(path: &Path) -> io::Result<Vec<u8>> {
    match fs::metadata(path)? {
        // Opening a named pipe would wait for ever.
        file if !file.is_file() => Err(io::Error::other("it is not a regular file")),
        file if file.len() > MAX_LIBRARY_BYTES => {
            Err(io::Error::other(format!("it is over {} MiB", MAX_LIBRARY_BYTES >> 20)))
        }
        _ => fs::read(path),
    }
}

/// Compares one listing with the next.
#[derive(Default)]
pub struct Changes {
    previous: Option<Listing>,
    reported: Listing,
}

impl Changes {
    /// The files that are new or changed. One that is still changing waits for a later listing,
    /// unless this is the first.
    pub fn settled(&mut self, listing: Listing) -> Vec<(String, PathBuf)> {
        self.reported.retain(|name, _| listing.contains_key(name));
        let mut settled = Vec::new();
        for (name, file) in &listing {
            let is_still = self.previous.as_ref().is_none_or(|last| last.get(name) == Some(file));
            if is_still && self.reported.insert(name.clone(), file.clone()).as_ref() != Some(file) {
                settled.push((name.clone(), file.0.clone()));
            }
        }
        self.previous = Some(listing);
        settled
    }

    /// Has a file reported again, changed or not.
    pub fn forget(&mut self, name: &str) {
        self.reported.remove(name);
    }

    /// The names in this listing or the one before, so that renaming a file leaves no gap.
    pub fn recent_names(&self, listing: &Listing) -> Vec<String> {
        listing.keys().chain(self.previous.iter().flat_map(Listing::keys)).cloned().collect()
    }
}
