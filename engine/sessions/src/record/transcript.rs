//! Converts between a session's log and a transcript, from which a game makes its own files.

use parlor_core::error::{Quoted, Reason, Result};
use parlor_core::referee::{
    Command, Entropy, Event, History, ImportedStep, Ruling, Session, Status,
};
use parlor_core::rules::{GameResult, Seat, Seats, Transcript, TranscriptGame, TranscriptStep};

use super::import::Import;
use super::{JSON, invalid};

pub(super) fn transcript_of(
    history: &History,
    session: &Session,
    format: &str,
) -> Result<Transcript> {
    let config = &session.config;
    let mut games: Vec<TranscriptGame> = Vec::new();
    // The current game's steps, each with its version.
    let mut steps: Vec<(u64, TranscriptStep)> = Vec::new();
    let game = |steps: &mut Vec<(u64, TranscriptStep)>, result| TranscriptGame {
        steps: steps.drain(..).map(|(_, step)| step).collect(),
        result,
    };
    for (version, (_, event)) in (1..).zip(history.entries()) {
        let step =
            |seat, text: &String| (version, TranscriptStep { line: 0, seat, text: text.clone() });
        match event {
            Event::Moved { seat, text, .. } => steps.push(step(Some(*seat), text)),
            Event::Chance { text, .. } => steps.push(step(None, text)),
            Event::Shuffled { order, .. } => steps.push(step(None, &order.to_string())),
            Event::PhaseEnded { .. } => {
                return Err(Reason::CannotExport.because(format!(
                    "a phase ran out of time at event {version}, which {format} cannot hold; use {JSON}"
                )));
            }
            Event::TookBack { to, .. } => steps.truncate(steps.partition_point(|(it, _)| it <= to)),
            Event::GameEnded { result, .. } => games.push(game(&mut steps, Some(result.clone()))),
            Event::Created(_)
            | Event::Joined { .. }
            | Event::GameStarted { .. }
            | Event::Resigned { .. }
            | Event::Offered { .. }
            | Event::Answered { .. }
            | Event::TimedOut { .. }
            | Event::TimeGivenBack { .. }
            | Event::TokenReset { .. }
            | Event::Left { .. }
            | Event::SeatReplaced { .. }
            | Event::Adjudicated { .. }
            | Event::ClockAdjusted { .. }
            | Event::Paused
            | Event::Resumed
            | Event::Finished { .. }
            | Event::Aborted { .. } => {}
        }
    }
    games.extend(session.is_in_game().then(|| game(&mut steps, None)));
    Ok(Transcript {
        rules_version: Some(config.setup.rules_version),
        names: session.players.iter().map(|player| player.name.clone()).collect(),
        format: config.format,
        options: config.setup.options.clone(),
        position: config.setup.position.clone(),
        start: config.start.as_deref().cloned(),
        games,
        forfeited_by: forfeited_by(history, session),
        warnings: Vec::new(),
    })
}

/// The seat that lost a match by leaving it, or by a ruling between two games.
fn forfeited_by(history: &History, session: &Session) -> Option<Seat> {
    if session.config.format.is_none() || session.status != Status::Finished {
        return None;
    }
    let losers = Seats::all(session.players.len()) - session.winners;
    let events = || history.entries().map(|(_, event)| event);
    events().zip(events().skip(1)).find_map(|pair| match pair {
        (_, &(Event::Resigned { seat, whole_match: true, .. } | Event::TimedOut { seat, .. })) => {
            (losers.contains(seat) && !session.winners.is_empty()).then_some(seat)
        }
        (Event::GameEnded { .. }, Event::Adjudicated { .. }) => {
            losers.iter().next().filter(|_| losers.iter().count() == 1)
        }
        _ => None,
    })
}

impl Import<'_> {
    /// Replays a transcript's games, and then its forfeit if it has one.
    pub(super) async fn play_games(
        &mut self,
        games: Vec<TranscriptGame>,
        forfeited_by: Option<Seat>,
    ) -> Result<()> {
        let count = games.len();
        for (number, game) in (1..).zip(games) {
            self.play(number, game, forfeited_by.filter(|_| number == count)).await?;
        }
        let session = &self.replayer.table.session;
        let is_undecided = !session.status.has_ended() && !session.is_in_game();
        let Some(seat) = forfeited_by.filter(|_| is_undecided) else { return Ok(()) };
        let winners = Seats::all(session.players.len()).without(seat);
        let ruling = Ruling::Adjudicate { winners, reason: "match forfeited".into() };
        self.run("the forfeit", Command::Rule(ruling)).await
    }

    /// Replays one game of a transcript, and compares its result with the one in the file.
    async fn play(
        &mut self,
        number: usize,
        game: TranscriptGame,
        forfeited_by: Option<Seat>,
    ) -> Result<()> {
        let location = match game.steps.first() {
            Some(first) => format!("line {}, game {number}", first.line),
            None => format!("game {number}"),
        };
        if number > 1 {
            self.run(&location, Command::Imported(ImportedStep::NextGame)).await?;
        }
        let mut last_line = 0;
        for TranscriptStep { line, seat, text } in game.steps {
            let location = format!("line {line}, {}", Quoted(&text));
            let command = match seat {
                Some(seat) => {
                    let text = self.replayer.cleaned_move(seat, &text).unwrap_or(text);
                    Command::Move { seat, text, expected_version: None, entropy: Entropy::new() }
                }
                None => Command::Imported(ImportedStep::Chance(text)),
            };
            self.run(&location, command).await?;
            last_line = line;
        }
        if let Some(seat) = forfeited_by
            && self.is_as_resigned(seat, game.result.as_ref()).await?
        {
            let resign = Command::Resign { seat, game_number: None, whole_match: true };
            self.run(&location, resign).await?;
        }
        let Some(written) = game.result else { return Ok(()) };
        match self.replayer.table.session.results.get(number - 1) {
            None => {
                // A transcript cannot say that all lost, but one team has nobody to draw with.
                let all_lost = written.winners.is_empty() && self.replayer.table.is_one_team();
                let ending = ImportedStep::Ending(GameResult { all_lost, ..written });
                self.run(&location, Command::Imported(ending)).await
            }
            Some(played) if played.winners != written.winners => Err(invalid(format!(
                "line {last_line}: the moves of game {number} give another winner than the file names"
            ))),
            Some(played) if played.points != written.points => {
                self.warnings.push(format!(
                    "game {number} is worth {:?} by the rules, where the file has {:?}",
                    played.points, written.points
                ));
                Ok(())
            }
            Some(_) => Ok(()),
        }
    }

    /// Whether the game is still being played, and the seat's resignation agrees with the file.
    async fn is_as_resigned(&self, seat: Seat, written: Option<&GameResult>) -> Result<bool> {
        let resignation = self.replayer.table.resignation(seat).await?;
        Ok(resignation.is_some_and(|it| written.is_none_or(|written| written.points == it.points)))
    }
}
