//! What a child process writes, gathered as it comes.

use std::io::{BufRead, BufReader, Read};
use std::sync::Arc;
use std::thread;
use std::time::Instant;

use parking_lot::{Condvar, Mutex};

use super::PATIENCE;

#[derive(Clone, Default)]
pub struct Log(Arc<(Mutex<Written>, Condvar)>);

#[derive(Default)]
struct Written {
    lines: Vec<String>,
    ended: bool,
}

impl Log {
    pub fn follow(source: impl Read + Send + 'static) -> Self {
        let log = Self::default();
        let writer = log.clone();
        thread::spawn(move || {
            for line in BufReader::new(source).split(b'\n').map_while(Result::ok) {
                writer.change(|written| written.lines.push(String::from_utf8_lossy(&line).into()));
            }
            writer.change(|written| written.ended = true);
        });
        log
    }

    pub fn text(&self) -> String {
        self.0.0.lock().lines.join("\n")
    }

    /// The first line that holds `words`.
    pub fn wait_for(&self, words: &str) -> String {
        self.wait_for_nth(0, words)
    }

    /// Counts from 0 among the lines that hold `words`.
    pub fn wait_for_nth(&self, nth: usize, words: &str) -> String {
        let found = self.wait(|written| {
            written.lines.iter().filter(|line| line.contains(words)).nth(nth).cloned()
        });
        found.unwrap_or_else(|| panic!("the log never said {words:?}:\n{}", self.text()))
    }

    /// All that was written, once the writer has gone.
    pub fn whole(&self) -> String {
        let ended = self.wait(|written| written.ended.then_some(()));
        assert!(ended.is_some(), "the log never ended:\n{}", self.text());
        self.text()
    }

    fn change(&self, edit: impl FnOnce(&mut Written)) {
        let (written, changed) = &*self.0;
        edit(&mut written.lock());
        changed.notify_all();
    }

    fn wait<T>(&self, find: impl Fn(&Written) -> Option<T>) -> Option<T> {
        let deadline = Instant::now() + PATIENCE;
        let (written, changed) = &*self.0;
        let mut written = written.lock();
        loop {
            let found = find(&written);
            if found.is_some()
                || written.ended
                || changed.wait_until(&mut written, deadline).timed_out()
            {
                return found;
            }
        }
    }
}
