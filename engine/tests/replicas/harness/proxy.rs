//! Stands between the engines and PostgreSQL, to cut connections and lose notifications.
//!
//! It runs on threads, which an unoptimised build slows much less than tasks.

use std::io::{self, BufReader, BufWriter, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::thread;
use std::time::Duration;

use parking_lot::Mutex;

/// Bytes that identify a commit in the traffic: the name of a field that every stored commit has.
const COMMIT: &[u8] = b"events";
const NOTIFICATION: u8 = b'A';
const READY_FOR_QUERY: u8 = b'Z';
const LATE_DELAY: Duration = Duration::from_millis(200);

/// The moment at which to break a connection that carries a commit.
#[derive(Clone, Copy)]
pub enum Cut {
    /// The commit never reaches the database.
    Before,
    /// The commit is stored, but the reply is lost.
    After,
    /// The commit reaches the database after the engine has given up on it.
    Late,
}

pub struct Proxy {
    pub port: u16,
    pub controls: Arc<Controls>,
}

#[derive(Default)]
pub struct Controls {
    /// The cuts still to make. Each commit that passes uses up one.
    pub cuts: Mutex<Vec<Cut>>,
    pub loses_notifications: AtomicBool,
    pub notifications_lost: AtomicUsize,
}

impl Proxy {
    pub fn to(database_port: u16) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (port, controls) = (listener.local_addr().unwrap().port(), Arc::<Controls>::default());
        let weak = Arc::downgrade(&controls);
        thread::spawn(move || {
            for engine in listener.incoming().flatten() {
                let Some(controls) = weak.upgrade() else { return };
                if let Ok(database) = TcpStream::connect(("127.0.0.1", database_port)) {
                    let connection = ProxiedConnection {
                        engine,
                        database,
                        controls,
                        loses_answer: false.into(),
                    };
                    thread::spawn(move || connection.run());
                }
            }
        });
        Self { port, controls }
    }
}

struct ProxiedConnection {
    engine: TcpStream,
    database: TcpStream,
    controls: Arc<Controls>,
    loses_answer: AtomicBool,
}

impl ProxiedConnection {
    fn run(&self) {
        _ = (self.engine.set_nodelay(true), self.database.set_nodelay(true));
        thread::scope(|scope| {
            scope.spawn(|| (self.pass_answers(), self.engine.shutdown(Shutdown::Both)));
            _ = (self.pass_requests(), self.database.shutdown(Shutdown::Write));
        });
    }

    fn pass_requests(&self) -> io::Result<()> {
        let mut buffer = vec![0; 1 << 16];
        loop {
            let length = (&self.engine).read(&mut buffer)?;
            let bytes = &buffer[..length];
            let is_commit = || bytes.windows(COMMIT.len()).any(|bytes| bytes == COMMIT);
            let cut = self.controls.cuts.lock().pop_if(|_| is_commit());
            match cut {
                None if length == 0 => return Ok(()),
                None => {}
                Some(Cut::Before) => return self.engine.shutdown(Shutdown::Both),
                Some(Cut::After) => self.loses_answer.store(true, SeqCst),
                Some(Cut::Late) => {
                    self.engine.shutdown(Shutdown::Both)?;
                    thread::sleep(LATE_DELAY);
                }
            }
            (&self.database).write_all(bytes)?;
        }
    }

    /// Forwards the database's messages. Each has a type byte, a length that includes itself, and a
    /// body.
    fn pass_answers(&self) -> io::Result<()> {
        let (mut from, mut to) = (BufReader::new(&self.database), BufWriter::new(&self.engine));
        let (mut head, mut body) = ([0; 5], Vec::new());
        loop {
            from.read_exact(&mut head)?;
            let [letter, length @ ..] = head;
            body.clear();
            (&mut from).take(u64::from(u32::from_be_bytes(length)) - 4).read_to_end(&mut body)?;
            if self.loses_answer.load(SeqCst) {
                if letter == READY_FOR_QUERY {
                    return Ok(());
                }
            } else if letter == NOTIFICATION && self.controls.loses_notifications.load(SeqCst) {
                self.controls.notifications_lost.fetch_add(1, SeqCst);
            } else {
                to.write_all(&head)?;
                to.write_all(&body)?;
            }
            if from.buffer().is_empty() {
                to.flush()?;
            }
        }
    }
}
