//! Notices which games in the plugins folder have changed.
//!
//! The folder is polled, because file system notifications miss changes on network mounts and the
//! replacement of a symbolic link in a parent folder.

use std::collections::BTreeMap;
use std::fs::{self, Metadata};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use crate::game_files::FileKind;

/// What comes before the extension in the names of the files that accompany a script.
const COMPANIONS: [&str; 4] = ["test", "spec", "config", "d"];

/// The games in the folder, by file name. A broken link has no stamp.
pub(crate) type FolderContents = BTreeMap<String, (PathBuf, Option<FileStamp>)>;

/// The metadata that changes whenever a file's contents may have changed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct FileStamp {
    /// The device and inode numbers.
    identity: (u64, u64),
    size: u64,
    times: [i64; 4],
}

impl From<Metadata> for FileStamp {
    fn from(file: Metadata) -> Self {
        let times = [file.mtime(), file.mtime_nsec(), file.ctime(), file.ctime_nsec()];
        Self { identity: (file.dev(), file.ino()), size: file.size(), times }
    }
}

pub(crate) fn list(folder: &Path) -> io::Result<FolderContents> {
    let mut contents = FolderContents::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let (name, path) = (entry.file_name().to_string_lossy().into_owned(), entry.path());
        if is_game(&name) {
            let stamp = fs::metadata(&path).ok().map(FileStamp::from);
            contents.insert(name, (path, stamp));
        }
    }
    Ok(contents)
}

fn is_game(name: &str) -> bool {
    let is_companion = || {
        let mut words = name.rsplit('.').skip(1);
        let last = words.next().filter(|_| words.next().is_some()).unwrap_or_default();
        COMPANIONS.iter().any(|it| last.eq_ignore_ascii_case(it))
    };
    match FileKind::of(Path::new(name)) {
        // Copying tools and Kubernetes give their temporary files names that start with a dot.
        Some(FileKind::Library) => !name.starts_with('.'),
        // Editors use two more signs.
        Some(FileKind::Script) => !name.starts_with(['.', '#', '~']) && !is_companion(),
        None => false,
    }
}

/// Compares one contents with the next.
#[derive(Default)]
pub(crate) struct ChangeTracker {
    previous: Option<FolderContents>,
    reported: FolderContents,
}

impl ChangeTracker {
    /// Returns the files that are new or changed, and that look the same as in the previous
    /// contents. A file that is still being written is left for later. The first call returns every
    /// file.
    pub(crate) fn stable_changes(&mut self, contents: FolderContents) -> Vec<(String, PathBuf)> {
        self.reported.retain(|name, _| contents.contains_key(name));
        let mut stable_changes = Vec::new();
        for (name, file) in &contents {
            let is_stable = self.previous.as_ref().is_none_or(|last| last.get(name) == Some(file));
            if is_stable && self.reported.insert(name.clone(), file.clone()).as_ref() != Some(file)
            {
                stable_changes.push((name.clone(), file.0.clone()));
            }
        }
        self.previous = Some(contents);
        stable_changes
    }

    /// Makes the next contents report this file again, even if it has not changed.
    pub(crate) fn forget(&mut self, name: &str) {
        self.reported.remove(name);
    }

    /// The names in this contents or the previous one. A file counts as removed only when it is in
    /// neither, so that its game stays available while the file is being renamed.
    pub(crate) fn recent_names(&self, contents: &FolderContents) -> Vec<String> {
        contents
            .keys()
            .chain(self.previous.iter().flat_map(FolderContents::keys))
            .cloned()
            .collect()
    }
}
