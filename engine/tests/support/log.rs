//! Collects a child process's output, so that tests can wait for a line.

use std::io::{BufRead, BufReader, Read};
use std::sync::Arc;
use std::thread;
use std::time::Instant;

use parking_lot::{Condvar, Mutex};

use super::WAIT_LIMIT;

#[derive(Clone, Default)]
pub struct Log(Arc<(Mutex<Output>, Condvar)>);

#[derive(Default)]
struct Output {
    lines: Vec<String>,
    ended: bool,
}

impl Log {
    pub fn follow(source: impl Read + Send + 'static) -> Self {
        let log = Self::default();
        let writer = log.clone();
        thread::spawn(move || {
            for line in BufReader::new(source).split(b'\n').map_while(Result::ok) {
                writer.change(|output| output.lines.push(String::from_utf8_lossy(&line).into()));
            }
            writer.change(|output| output.ended = true);
        });
        log
    }

    pub fn text(&self) -> String {
        self.0.0.lock().lines.join("\n")
    }

    /// Waits for a line that contains `words`, and returns the first such line.
    pub fn wait_for(&self, words: &str) -> String {
        self.wait_for_nth(0, words)
    }

    /// Like `wait_for`, but returns the `nth` such line, counting from 0.
    pub fn wait_for_nth(&self, nth: usize, words: &str) -> String {
        let found = self.wait(|output| {
            output.lines.iter().filter(|line| line.contains(words)).nth(nth).cloned()
        });
        found.unwrap_or_else(|| panic!("the log never said {words:?}:\n{}", self.text()))
    }

    /// Waits until the process closes its output, and returns all of it.
    pub fn whole(&self) -> String {
        let ended = self.wait(|output| output.ended.then_some(()));
        assert!(ended.is_some(), "the log never ended:\n{}", self.text());
        self.text()
    }

    fn change(&self, edit: impl FnOnce(&mut Output)) {
        let (output, changed) = &*self.0;
        edit(&mut output.lock());
        changed.notify_all();
    }

    fn wait<T>(&self, find: impl Fn(&Output) -> Option<T>) -> Option<T> {
        let deadline = Instant::now() + WAIT_LIMIT;
        let (output, changed) = &*self.0;
        let mut output = output.lock();
        loop {
            let found = find(&output);
            if found.is_some()
                || output.ended
                || changed.wait_until(&mut output, deadline).timed_out()
            {
                return found;
            }
        }
    }
}
