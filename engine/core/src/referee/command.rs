//! Decides whether a command may be carried out, and what events it gives.

use std::sync::Arc;

use super::draft::Draft;
use super::event_parts::resignation;
use super::{
    AppliedEvent, Entropy, Event, Holder, Log, Millis, OfferRequest, Person, Ruling, SeatChoice,
    Session, SessionConfig, ShortClocks, Table, TokenHash, checks, rules_refusal,
};
use crate::error::Result;
use crate::rules::{GameResult, PerViewer, Rules, Seat, Step};
use crate::time::Timestamp;

/// A request to change a session. It comes from a caller, a bot, a timer or an imported file.
pub enum Command {
    Join { seat: SeatChoice, person: Person, entropy: Entropy },
    Leave { seat: Seat },
    Decline,
    Replace { seat: Seat, holder: Holder },
    Rule(Ruling),
    Move { seat: Seat, text: String, expected_version: Option<u64>, entropy: Entropy },
    Resign { seat: Seat, game_number: Option<u32>, whole_match: bool },
    Offer { seat: Seat, request: OfferRequest, until_reply: bool, expected_version: Option<u64> },
    Answer { seat: Seat, offer: u64, accept: bool },
    ResetToken { seat: Seat, token: TokenHash },
    Abort { reason: String },
    TimeOut { seat: Seat },
    EndPhase,
    GiveBack { time: Millis },
    Imported(ImportedStep),
}

impl Command {
    /// Whether it ends the session without calling the game.
    pub fn needs_no_rules(&self) -> bool {
        matches!(self, Self::Abort { .. } | Self::Rule(Ruling::Adjudicate { .. }))
    }
}

/// A step that the engine decides in a live session, but that the file supplies in an imported one.
pub enum ImportedStep {
    NextGame,
    Chance(String),
    EndPhase,
    Ending(GameResult),
}

/// Everything besides the table that is needed to judge a command.
pub struct Context<'a> {
    /// The game's rules, or why they are unavailable. Without them a session can only be ended.
    pub rules: &'a Result<Arc<dyn Rules>>,
    pub log: &'a dyn Log,
    pub now: Timestamp,
    /// A session with this many events takes no more moves, so that its log stays quick to load.
    pub max_events: u64,
    pub short_clocks: ShortClocks,
}

/// Returns the first events of a new session. Its game starts at once if no seat is open.
pub async fn open(config: SessionConfig, context: &Context<'_>) -> Result<Vec<AppliedEvent>> {
    let lowest_wins = context.rules.as_ref().is_ok_and(|it| it.description().abilities.lowest_wins);
    let config = Arc::new(SessionConfig { lowest_wins, ..config });
    let table = Arc::new(Table::without_game(Session::new(config.clone(), context.now)?));
    let mut draft = Draft::new(table.clone(), context);
    if table.session.open_seat().is_none() {
        draft.start_game().await?;
    } else {
        // Try the setup now, so that a bad position is reported to the creator and not to the last
        // player who joins.
        let rules = draft.rules()?;
        let trial_start = rules.play(draft.next_game()).await;
        trial_start.map_err(|error| rules_refusal(rules.description(), error))?;
    }
    let created =
        AppliedEvent { event: Event::Created(config), notation: PerViewer::default(), table };
    Ok([created].into_iter().chain(draft.into_events()).collect())
}

/// Returns the events that a command leads to, or refuses it. The table is not changed.
pub async fn judge(
    table: &Arc<Table>,
    command: Command,
    context: &Context<'_>,
) -> Result<Vec<AppliedEvent>> {
    checks::not_over(&table.session)?;
    let mut draft = Draft::new(table.clone(), context);
    // Any event charges the running clocks, which must stand still while the rules are missing.
    if !command.needs_no_rules() {
        draft.rules()?;
    }
    execute(&table.session, command, &mut draft).await?;
    Ok(draft.into_events())
}

async fn execute(session: &Session, command: Command, draft: &mut Draft<'_>) -> Result<()> {
    let max_events = draft.context.max_events;
    match command {
        Command::Move { seat, text, expected_version, entropy } => {
            checks::may_move(session, seat, expected_version)?;
            checks::below_event_limit(session, max_events)?;
            let entropy = checks::new_entropy(session, seat, entropy)?;
            let moved = |text, after| Event::Moved { seat, text, entropy, timed_out: false, after };
            draft.step(Step::Move { seat, text }, moved).await
        }
        Command::Join { seat, person, entropy } => {
            Box::pin(draft.join(seat, person, entropy)).await
        }
        Command::Leave { seat } => draft.leave(seat),
        Command::Decline => checks::waiting(session).and_then(|()| draft.abort("declined".into())),
        Command::Replace { seat, holder } => {
            checks::below_event_limit(session, max_events)?;
            Box::pin(draft.replace(seat, holder)).await
        }
        Command::Rule(ruling) => draft.rule(ruling),
        Command::Resign { seat, game_number, whole_match } => {
            checks::in_game(session, seat)?;
            checks::game_number(session, game_number)?;
            let resigned = |_, after| Event::Resigned { seat, whole_match, after };
            draft.step(resignation(seat), resigned).await
        }
        Command::Offer { seat, request, until_reply, expected_version } => {
            checks::in_game(session, seat)?;
            checks::game_unchanged(session, expected_version)?;
            checks::below_event_limit(session, max_events)?;
            Box::pin(draft.offer(seat, request, until_reply)).await
        }
        Command::Answer { seat, offer, accept } => {
            checks::in_game(session, seat)?;
            Box::pin(draft.answer(seat, offer, accept)).await
        }
        Command::ResetToken { seat, token } => {
            checks::seat_is_held(session, seat)?;
            checks::below_event_limit(session, max_events)?;
            draft.record(Event::TokenReset { seat, token })
        }
        Command::Abort { reason } => draft.abort(reason),
        Command::TimeOut { seat } => {
            checks::out_of_time(session, seat, draft.now)?;
            Box::pin(draft.clock_ran_out(seat)).await
        }
        Command::EndPhase => {
            checks::phase_is_over(session, draft.now)?;
            Box::pin(draft.phase_ran_out()).await
        }
        Command::GiveBack { time } => draft.record(Event::TimeGivenBack { time }),
        Command::Imported(step) => {
            checks::may_import(session, &step)?;
            checks::below_event_limit(session, max_events)?;
            match step {
                ImportedStep::NextGame => draft.start_game().await,
                ImportedStep::Chance(outcome) => {
                    let chance = |text, after| Event::Chance { draw: None, text, after };
                    draft.step(Step::Next(outcome), chance).await
                }
                ImportedStep::EndPhase => {
                    draft.step(Step::Expire, |_, after| Event::PhaseEnded { after }).await
                }
                ImportedStep::Ending(result) => Box::pin(draft.end_game(result)).await,
            }
        }
    }
}
