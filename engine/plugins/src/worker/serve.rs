//! A worker's main loop: enter the sandbox, load one game, and answer calls until disconnected.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::time::{Duration, Instant};

use parlor_core::rules::RulesError;

use super::wire::{self, BUFFER_BYTES, FrameCounter, HEADER_BYTES, Handshake, Reply};
use super::{LoadSpec, sandbox};
use crate::Library;

/// Replies are buffered to share one write. After this long they are sent before the next call
/// begins.
const MAX_BUFFER_TIME: Duration = Duration::from_millis(1);

/// Runs this process as a worker. Standard input must be the socket to the engine. The sandbox
/// cannot be left, so the process should exit when this returns.
pub fn serve(spec: &LoadSpec) -> io::Result<()> {
    let socket = sandbox::keep_only_socket()?;
    let mut output =
        Output { socket: &socket, frames: FrameCounter::default(), buffer: Vec::new() };
    let sandbox = spec.enter_sandbox()?;
    // This fails if the engine died before the sandbox tied this process to it.
    output.push(&wire::encode(&sandbox.protections)?);
    output.flush()?;

    let library = sandbox.load()?;
    let handshake: Handshake =
        library.as_ref().map(|library| library.description().clone()).map_err(ToString::to_string);
    output.push(&wire::encode(&handshake)?);
    output.flush()?;
    library.map_or(Ok(()), |library| answer_calls(&library, output))
}

fn answer_calls(library: &Library, mut output: Output) -> io::Result<()> {
    let mut input = BufReader::with_capacity(BUFFER_BYTES, output.socket);
    let (mut frames, mut header, mut body) =
        (FrameCounter::default(), [0; HEADER_BYTES], Vec::new());
    while !input.fill_buf()?.is_empty() {
        let began = Instant::now();
        while !input.buffer().is_empty() && began.elapsed() < MAX_BUFFER_TIME {
            input.read_exact(&mut header)?;
            body.resize(frames.accept(header)?, 0);
            input.read_exact(&mut body)?;
            let reply = wire::encode(&library.answer(&wire::decode(&body)?))
                .or_else(|error| wire::encode(&Reply::Err(RulesError::Fault(error.to_string()))));
            output.push(&reply?);
        }
        output.flush()?;
    }
    Ok(())
}

struct Output<'a> {
    socket: &'a File,
    frames: FrameCounter,
    buffer: Vec<u8>,
}

impl Output<'_> {
    fn push(&mut self, body: &[u8]) {
        self.frames.append(body, &mut self.buffer);
    }

    fn flush(&mut self) -> io::Result<()> {
        self.socket.write_all(&self.buffer)?;
        self.buffer.clear();
        Ok(())
    }
}
