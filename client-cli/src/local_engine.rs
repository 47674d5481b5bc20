//! Finds and starts the `parlor-engine` that is installed beside this program.

use std::fs::{self, File};
use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, io, thread};

use tonic::Code;

use crate::failure::{Failure, Result};
use crate::home::Home;
use crate::output::Output;
use crate::remote::Address;

const START_TIMEOUT: Duration = Duration::from_secs(60);

/// Our engine also exits if another has just taken the store. This is how long that other engine
/// gets to start listening.
const OTHER_ENGINE_TIMEOUT: Duration = Duration::from_secs(3);
const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// Returns a command that runs the engine, or `None` if it is not installed.
pub fn command() -> Option<Command> {
    let name = format!("parlor-engine{}", env::consts::EXE_SUFFIX);
    let path: PathBuf = env::current_exe().ok()?.canonicalize().ok()?.with_file_name(name);
    let mut command = path.is_file().then(|| Command::new(path))?;
    command.env_remove("PARLOR_KEY");
    Some(command)
}

/// Where an engine started from this environment listens.
pub fn address() -> Address {
    let chosen = env::var("PARLOR_LISTEN").ok().and_then(|text| text.parse().ok());
    chosen.filter(Address::is_local).unwrap_or_default()
}

/// Starts the engine unless something already listens at `address`, and waits until it listens.
/// Does nothing if no engine is installed.
pub fn start_if_absent(address: &Address, output: &Output) -> Result<()> {
    let Some(command) = command().filter(|_| !is_listening(address)) else { return Ok(()) };
    let (log, _lock) = Home::locate()?.lock_engine_log()?;
    if is_listening(address) {
        return Ok(());
    }
    let program = PathBuf::from(command.get_program());
    let file = File::options().create(true).append(true).open(&log);
    let file = file.map_err(Failure::file_error("write", &log))?;
    let mut engine = spawn(command, address, file).map_err(Failure::file_error("run", &program))?;

    let mut deadline = Instant::now() + START_TIMEOUT;
    while !is_listening(address) {
        if !is_running(&mut engine) {
            deadline = deadline.min(Instant::now() + OTHER_ENGINE_TIMEOUT);
        }
        if Instant::now() > deadline {
            engine.kill().ok();
            return Err(did_not_start(&log));
        }
        thread::sleep(POLL_INTERVAL);
    }
    if is_running(&mut engine) {
        let (id, log) = (engine.id(), log.display());
        let message = format!(
            "Started parlor-engine on {address}, logging to {log}\nIt stays running. To stop it: kill {id}"
        );
        output.warn(&Failure::notice("ENGINE_STARTED", message));
    }
    Ok(())
}

fn spawn(mut command: Command, address: &Address, log: File) -> io::Result<Child> {
    // The engine gets its own process group, so that a Ctrl-C or a hang-up does not reach it.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    command.args(["serve", "--listen", &address.authority()]);
    command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log).spawn()
}

fn is_listening(address: &Address) -> bool {
    TcpStream::connect(address.authority()).is_ok()
}

fn is_running(engine: &mut Child) -> bool {
    matches!(engine.try_wait(), Ok(None))
}

fn did_not_start(log: &Path) -> Failure {
    let text = fs::read_to_string(log).unwrap_or_default();
    let last_line = text.lines().last().unwrap_or_default();
    let message = format!("parlor-engine did not start: {last_line}\nSee {}", log.display());
    Failure::new(Code::Unavailable, "UNREACHABLE", message)
}
