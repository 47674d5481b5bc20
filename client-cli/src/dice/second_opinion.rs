//! Has the local `parlor-engine verify` replay the session's export through the rules.

use std::io::{self, Seek, Write};
use std::process::{Command, Output};

use data_encoding::HEXLOWER;
use parlor_proto::v1::{Event, ExportSessionRequest};
use serde_json::Value;

use super::chance;
use crate::home::Record;
use crate::local_engine;
use crate::remote::Client;

/// How `verify` says that it lacks the rules, for which it has no exit code of its own.
const LACKS_THE_RULES: [&str; 2] = ["there is no game ", "this engine lacks version "];

pub enum Replay {
    Agreed,
    /// With the reason.
    NotMade(String),
}

/// The error says what the replay found wrong.
pub async fn ask(
    client: &Client,
    token: &str,
    saved: &Record,
    log: &[Event],
) -> Result<Replay, String> {
    let not_made = |why: String| Ok(Replay::NotMade(why));
    let Some(engine) = local_engine::command() else {
        return not_made("parlor-engine is not installed beside parlor".into());
    };
    let request = ExportSessionRequest {
        session_id: saved.id.clone(),
        seat_token: token.to_owned(),
        format: "json".into(),
    };
    let export = match client.export_session(request).await {
        Ok(reply) => reply.data,
        Err(failure) => return not_made(format!("the export failed: {}", failure.message)),
    };
    check_same_session(&export, saved, log)?;
    let ended = match verify(engine, &export, saved).await {
        Ok(ended) => ended,
        Err(error) => return not_made(format!("parlor-engine cannot be run: {error}")),
    };
    let last_line = |bytes| String::from_utf8_lossy(bytes).lines().last().unwrap_or("").to_owned();
    let complaint = last_line(&ended.stderr).replacen("error: ", "", 1);
    match ended.status.code() {
        Some(0) => Ok(Replay::Agreed),
        Some(1) if LACKS_THE_RULES.iter().any(|words| complaint.starts_with(words)) => {
            not_made("the parlor-engine installed here lacks this game's rules".into())
        }
        Some(1) => Err(format!("parlor-engine verify says: {complaint}")),
        Some(3) => not_made(format!("parlor-engine verify says: {}", last_line(&ended.stdout))),
        _ => not_made(format!("parlor-engine verify ended with {}", ended.status)),
    }
}

/// A faultless record proves nothing, unless it has the draws that the player was shown.
fn check_same_session(export: &[u8], saved: &Record, log: &[Event]) -> Result<(), String> {
    let record: Value = serde_json::from_slice(export).map_err(|_| "the export is not JSON")?;
    let entries = record["events"].as_array().map_or(&[][..], Vec::as_slice);
    if record["game_id"] != saved.game_id || entries.len() != log.len() {
        return Err("the export is not of the session that was played".into());
    }
    let differs = |(event, entry): &(&Event, &Value)| match chance(event) {
        None => entry["kind"] == "chance",
        Some(shown) => shown.draw.is_none_or(|draw| {
            let was_shown =
                |value: u64| entry["draw"]["value"] == value && entry["outcome"] == shown.outcome;
            entry["draw"]["range"] != draw.range || !draw.value.is_none_or(was_shown)
        }),
    };
    match log.iter().zip(entries).find(differs) {
        Some((event, _)) => {
            Err(format!("event {} was shown otherwise than exported", event.version))
        }
        None => Ok(()),
    }
}

async fn verify(mut engine: Command, export: &[u8], saved: &Record) -> io::Result<Output> {
    let mut input = tempfile::tempfile()?;
    input.write_all(export)?;
    input.rewind()?;
    engine.args(["verify", "-", "--commitment", &HEXLOWER.encode(&saved.dice_commitment)]);
    if let Some(folder) = std::env::var_os("PARLOR_PLUGINS").filter(|path| !path.is_empty()) {
        engine.arg("--plugins").arg(folder);
    }
    tokio::process::Command::from(engine).stdin(input).output().await
}
