//! A worker's whole life: confine itself, load one library, and answer until the engine hangs up.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use parlor_core::rules::RulesError;

use super::sandbox;
use super::wire::{self, BUFFER_BYTES, Frames, Greeting, HEADER_BYTES, Reply};
use crate::Library;

/// Replies share a write, but no further call is begun once they have waited this long.
const MAX_HOLD: Duration = Duration::from_millis(1);

/// Standard input must be the engine's socket. The process is of no other use afterwards.
pub fn serve(library: &Path, digest: &str, memory: u64) -> io::Result<()> {
    let socket = sandbox::keep_only_socket()?;
    let mut output = Output { socket: &socket, frames: Frames::default(), held: Vec::new() };
    let enforced = sandbox::enter(library, memory)?;
    // This fails if the engine died before the sandbox tied this process to it.
    output.hold(&wire::encode(&enforced)?);
    output.flush()?;

    let library = Library::open(library, digest);
    sandbox::finish_loading(enforced)?;
    let greeting: Greeting =
        library.as_ref().map(|library| library.description().clone()).map_err(ToString::to_string);
    output.hold(&wire::encode(&greeting)?);
    output.flush()?;
    library.map_or(Ok(()), |library| answer_calls(&library, output))
}

fn answer_calls(library: &Library, mut output: Output) -> io::Result<()> {
    let mut input = BufReader::with_capacity(BUFFER_BYTES, output.socket);
    let (mut frames, mut header, mut body) = (Frames::default(), [0; HEADER_BYTES], Vec::new());
    while !input.fill_buf()?.is_empty() {
        let began = Instant::now();
        while !input.buffer().is_empty() && began.elapsed() < MAX_HOLD {
            input.read_exact(&mut header)?;
            body.resize(frames.accept(header)?, 0);
            input.read_exact(&mut body)?;
            let reply = wire::encode(&library.answer(&wire::decode(&body)?))
                .or_else(|error| wire::encode(&Reply::Err(RulesError::Fault(error.to_string()))));
            output.hold(&reply?);
        }
        output.flush()?;
    }
    Ok(())
}

struct Output<'a> {
    socket: &'a File,
    frames: Frames,
    held: Vec<u8>,
}

impl Output<'_> {
    fn hold(&mut self, body: &[u8]) {
        self.frames.append(body, &mut self.held);
    }

    fn flush(&mut self) -> io::Result<()> {
        self.socket.write_all(&self.held)?;
        self.held.clear();
        Ok(())
    }
}
