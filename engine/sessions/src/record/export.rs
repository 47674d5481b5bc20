//! Writes a session's log as a file.

use std::sync::Arc;

use parlor_core::error::{Reason, Result};
use parlor_core::referee::{Event, History, Session, rules_refusal};
use parlor_core::rules::{Rules, RulesError, Seat, Transcript, TranscriptGame, TranscriptStep};

use super::format::{Entry, Header, Kind, Record};
use super::translate::write_time;
use super::{JSON, format_name, game_format};

/// Writes the session in the given format. `session` is its state after the history's last event.
/// Until the session has ended, the file holds only what the viewer may see.
pub(crate) async fn export(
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
        let mut record = unredacted_record(history, session)?;
        if has_secrets {
            redact(&mut record, history, rules, viewer).await?;
        }
        // The checks are computed after redacting, since a hash of a secret could reveal it.
        let checks = record.checks();
        record.events.iter_mut().zip(checks).for_each(|(entry, check)| entry.check = check);
        return Ok(record.write());
    }
    let format = game_format(game, &format)?;
    if has_secrets {
        let why = format!("{format} would show secrets, so the session must end first");
        return Err(Reason::CannotExport.because(why));
    }
    rules.write_record(format, &transcript(history, session)).await.map_err(|error| {
        if let RulesError::Setup(why) = error {
            Reason::CannotExport.because(why)
        } else {
            rules_refusal(game, error)
        }
    })
}

fn unredacted_record(history: &History, session: &Session) -> Result<Record> {
    let mut events = Vec::new();
    history.for_each(|event, session| {
        let (time, kind) = (write_time(session.updated), Kind::of(event, session));
        events.push(Entry { version: session.version, time, kind, check: String::new() });
    })?;
    Ok(Record { header: Header::of(session), events })
}

/// Replaces each move and chance outcome with the text that the viewer saw at the time.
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
        let applied = history.replay(rules, table, entry.version).await?;
        let shown = applied.notation.get(viewer);
        match &mut entry.kind {
            Kind::Moved { r#move, .. } => r#move.clone_from(shown),
            Kind::Chance { outcome, draw } => {
                outcome.clone_from(shown);
                draw.iter_mut().for_each(|draw| draw.value = None);
            }
            Kind::Created
            | Kind::Joined { .. }
            | Kind::GameStarted { .. }
            | Kind::Resigned { .. }
            | Kind::Offered { .. }
            | Kind::OfferAnswered { .. }
            | Kind::TookBack { .. }
            | Kind::TimedOut { .. }
            | Kind::TimeGivenBack { .. }
            | Kind::SeatTokenReset { .. }
            | Kind::GameEnded { .. }
            | Kind::Finished { .. }
            | Kind::Aborted { .. } => {}
        }
        table = Some(applied.table);
    }
    Ok(())
}

fn transcript(history: &History, session: &Session) -> Transcript {
    let config = &session.config;
    let entries = history.entries();
    let game = |last_version: u64, result| {
        let steps = history.steps_at(last_version).into_iter().filter_map(|(version, _)| {
            let (seat, text) = match &entries[version as usize - 1].1 {
                Event::Moved { seat, text, .. } => (Some(*seat), text),
                Event::Chance { text, .. } => (None, text),
                Event::Created(_)
                | Event::Joined { .. }
                | Event::GameStarted { .. }
                | Event::Resigned { .. }
                | Event::Offered { .. }
                | Event::Answered { .. }
                | Event::TookBack { .. }
                | Event::TimedOut { .. }
                | Event::TimeGivenBack { .. }
                | Event::TokenReset { .. }
                | Event::GameEnded { .. }
                | Event::Finished { .. }
                | Event::Aborted { .. } => return None,
            };
            Some(TranscriptStep { line: 0, seat, text: text.clone() })
        });
        TranscriptGame { steps: steps.collect(), result }
    };
    let finished = (1..).zip(entries).filter_map(|(version, (_, event))| {
        let Event::GameEnded { result, .. } = event else { return None };
        Some(game(version, Some(result.clone())))
    });
    let unfinished = session.is_in_game().then(|| game(session.version, None));
    Transcript {
        rules_version: Some(config.setup.rules_version),
        names: session.players.iter().map(|player| player.name.clone()).collect(),
        format: config.format,
        options: config.setup.options.clone(),
        position: config.setup.position.clone(),
        games: finished.chain(unfinished).collect(),
        warnings: Vec::new(),
    }
}
