//! Writes a session's log as a file.

use std::sync::Arc;

use super::json::{Entry, Header, Kind, Record};
use super::translate::write_time;
use super::{JSON, format_name, own_format};
use crate::error::{Reason, Result};
use crate::referee::{Event, History, Session, rules_refusal};
use crate::rules::{Rules, RulesError, Seat, Transcript, TranscriptGame, TranscriptStep};

/// `session` is as of the history's last event. Until it has ended, the file holds only what
/// the viewer may know.
pub async fn export(
    history: &History,
    session: &Session,
    rules: &Arc<dyn Rules>,
    viewer: Option<Seat>,
    format: &str,
) -> Result<String> {
    let game = rules.description();
    let has_secrets = game.hidden && !session.status.has_ended();
    let format = format_name(format);
    if format.is_empty() || format == JSON {
        let mut record = whole_record(history, session)?;
        if has_secrets {
            redact(&mut record, history, rules, viewer).await?;
        }
        // After the redaction, since a checksum of a secret would give it away.
        let checks = record.checks();
        record.events.iter_mut().zip(checks).for_each(|(entry, check)| entry.check = check);
        return Ok(record.write());
    }
    let format = own_format(game, &format)?;
    if has_secrets {
        let why = format!("{format} would show secrets, so the session must end first");
        return Err(Reason::CannotExport.because(why));
    }
    rules.write_record(format, &transcript(history, session)).await.map_err(|error| match error {
        RulesError::Setup(why) => Reason::CannotExport.because(why),
        error => rules_refusal(game, error),
    })
}

fn whole_record(history: &History, session: &Session) -> Result<Record> {
    let mut events = Vec::new();
    history.for_each(|event, session| {
        let (time, kind) = (write_time(session.updated), Kind::of(event, session));
        events.push(Entry { version: session.version, time, kind, check: String::new() });
    })?;
    Ok(Record { header: Header::of(session), events })
}

/// Has the game write each move and outcome as the viewer knew it then.
async fn redact(
    record: &mut Record,
    history: &History,
    rules: &Arc<dyn Rules>,
    viewer: Option<Seat>,
) -> Result<()> {
    record.header.position.clear();
    let mut table = None;
    for entry in &mut record.events {
        tokio::task::coop::consume_budget().await;
        let frame = history.replay(rules, table, entry.version).await?;
        let shown = frame.notation.get(viewer);
        match &mut entry.kind {
            Kind::Moved { r#move, .. } => r#move.clone_from(shown),
            Kind::Chance { outcome, draw } => {
                outcome.clone_from(shown);
                draw.iter_mut().for_each(|draw| draw.value = None);
            }
            _ => {}
        }
        table = Some(frame.table);
    }
    Ok(())
}

fn transcript(history: &History, session: &Session) -> Transcript {
    let charter = &session.charter;
    let entries = history.entries();
    let game = |last_version: u64, result| {
        let steps = history.line_at(last_version).into_iter().filter_map(|(version, _)| {
            let (seat, text) = match &entries[version as usize - 1].1 {
                Event::Moved { seat, text, .. } => (Some(*seat), text),
                Event::Chance { text, .. } => (None, text),
                _ => return None,
            };
            Some(TranscriptStep { line: 0, seat, text: text.clone() })
        });
        TranscriptGame { steps: steps.collect(), result }
    };
    let finished = (1..).zip(entries).filter_map(|(version, (_, event))| match event {
        Event::GameEnded { result, .. } => Some(game(version, Some(result.clone()))),
        _ => None,
    });
    let unfinished = session.is_in_game().then(|| game(session.version, None));
    Transcript {
        rules_version: Some(charter.setup.rules_version),
        names: session.players.iter().map(|player| player.name.clone()).collect(),
        format: charter.format,
        options: charter.setup.options.clone(),
        position: charter.setup.position.clone(),
        games: finished.chain(unfinished).collect(),
        warnings: Vec::new(),
    }
}
