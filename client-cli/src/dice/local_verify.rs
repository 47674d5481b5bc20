//! Runs the local `parlor-engine verify` on the session's export, to replay it by the game's rules.

use std::io::{self, Seek, Write};
use std::process::{Command, Output};

use data_encoding::HEXLOWER;
use parlor_proto::v1::{Chance, Event, ExportSessionRequest};
use serde_json::{Value, json};

use super::chance;
use crate::home::SavedSession;
use crate::local_engine;
use crate::remote::Client;

/// `verify` has no exit code for a game that it does not know, so its messages are matched.
const MISSING_RULES_MESSAGES: [&str; 2] = ["there is no game ", "this engine lacks version "];

pub enum Replay {
    Passed,
    /// The replay could not be run, for this reason.
    Skipped(String),
}

/// Exports the session and verifies it. An error says what the replay found wrong.
pub async fn replay_export(
    client: &Client,
    token: &str,
    saved: &SavedSession,
    log: &[Event],
) -> Result<Replay, String> {
    let skipped = |why: String| Ok(Replay::Skipped(why));
    let Some(engine) = local_engine::command() else {
        return skipped("parlor-engine is not installed beside parlor".into());
    };
    let request = ExportSessionRequest {
        session_id: saved.id.clone(),
        seat_token: token.to_owned(),
        format: "json".into(),
        as_seat: client.as_seat(),
    };
    let export = match client.export(request).await {
        Ok(file) => file,
        Err(failure) => return skipped(format!("the export failed: {}", failure.message)),
    };
    check_same_session(&export, saved, log)?;
    let ended = match verify(engine, &export, saved).await {
        Ok(ended) => ended,
        Err(error) => return skipped(format!("parlor-engine cannot be run: {error}")),
    };
    let last_line = |bytes| String::from_utf8_lossy(bytes).lines().last().unwrap_or("").to_owned();
    let error_message = last_line(&ended.stderr).replacen("error: ", "", 1);
    match ended.status.code() {
        Some(0) => Ok(Replay::Passed),
        Some(1) if MISSING_RULES_MESSAGES.iter().any(|words| error_message.starts_with(words)) => {
            skipped("the parlor-engine installed here lacks this game's rules".into())
        }
        Some(1) => Err(format!("parlor-engine verify says: {error_message}")),
        Some(3) => skipped(format!("parlor-engine verify says: {}", last_line(&ended.stdout))),
        _ => skipped(format!("parlor-engine verify ended with {}", ended.status)),
    }
}

/// Checks that the export has the draws that the player was shown. A valid record of some other
/// game would prove nothing.
fn check_same_session(export: &[u8], saved: &SavedSession, log: &[Event]) -> Result<(), String> {
    let record: Value = serde_json::from_slice(export).map_err(|_| "the export is not JSON")?;
    let entries = record["events"].as_array().map_or(&[][..], Vec::as_slice);
    if record["game_id"] != saved.game_id || entries.len() != log.len() {
        return Err("the export is not of the session that was played".into());
    }
    let differs = |(event, entry): &(&Event, &Value)| match chance(event) {
        None => entry["kind"] == "chance",
        Some(Chance { shuffle: Some(shown), .. }) => {
            let exported = &entry["shuffle"];
            exported["count"] != shown.count
                || !(shown.order.is_empty() || exported["order"] == json!(shown.order))
        }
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

async fn verify(mut engine: Command, export: &[u8], saved: &SavedSession) -> io::Result<Output> {
    let mut input = tempfile::tempfile()?;
    input.write_all(export)?;
    input.rewind()?;
    engine.args(["verify", "-", "--commitment", &HEXLOWER.encode(&saved.dice_commitment)]);
    if let Some(folder) = std::env::var_os("PARLOR_PLUGINS").filter(|path| !path.is_empty()) {
        engine.arg("--plugins").arg(folder);
    }
    tokio::process::Command::from(engine).stdin(input).output().await
}
