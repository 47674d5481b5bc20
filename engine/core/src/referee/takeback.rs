//! Takebacks: which moves one undoes, and what it does to the clocks.

use super::draft::Draft;
use super::offer::not_allowed;
use super::replay::{Found, GamePath, StepsBack};
use super::{Event, rules_refusal};
use crate::error::Result;
use crate::rules::{Seat, Seats, Step};

/// What a takeback does when removing the increments of its moves would leave a seat short of time.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ShortClocks {
    /// The seat gets back the time of its current turn. If that is not enough, it keeps the
    /// increments.
    Protect,
    /// The increments are removed all the same. This is for replaying a record, which holds any
    /// protection as events of its own.
    AsRecorded { kept: Seats },
}

/// The moves that take the game back to before a seat's last move.
pub(super) struct Rewind {
    /// The version just before the first move that is undone.
    to: u64,
    /// The seat that made each move that is undone, if that move ended a turn.
    movers: Vec<Seat>,
}

impl Draft<'_> {
    /// Works out how to undo the seat's last move and the moves after it, or refuses to.
    pub(super) async fn rewind(&self, seat: Seat) -> Result<Rewind> {
        let no_move = || Err(not_allowed("this seat has no move to take back"));
        if self.rules()?.description().hidden {
            return Err(not_allowed("a game with secrets has no takebacks"));
        }
        if !self.table.session.have_moved.contains(seat) {
            return no_move();
        }
        let (mut walk, mut movers) =
            (StepsBack::new(self.context.log, self.stored_version), vec![]);
        loop {
            match walk.next().await? {
                Found::Step(version, Step::Move { seat: mover, .. }) => {
                    movers.extend(
                        self.context.log.segment(version).await?.event(version)?.ended_turn(),
                    );
                    if mover == seat {
                        movers.reverse();
                        return Ok(Rewind { to: version - 1, movers });
                    }
                }
                Found::Step(_, Step::Forfeit { .. } | Step::TimeOut { .. }) => {
                    return Err(not_allowed("a seat has left the game since"));
                }
                Found::Step(_, Step::Draw(_) | Step::Next(_)) => {
                    return Err(not_allowed("a takeback cannot cross a roll"));
                }
                Found::Step(_, Step::Shuffle(_)) => {
                    return Err(not_allowed("a takeback cannot cross a shuffle"));
                }
                Found::Step(_, Step::Expire) => {
                    return Err(not_allowed("a phase has ended since"));
                }
                Found::Board(_) => {}
                Found::GameStart => return no_move(),
            }
        }
    }

    /// Called before the event that completes a takeback's acceptance. Time is given back before that
    /// event, since that is where release 1 expects to find it in a record.
    pub(super) fn give_time_for(&mut self, rewind: &Rewind) -> Result<()> {
        let session = &self.table.session;
        let Some(clocks) = session.clocks_at(self.now) else { return Ok(()) };
        let short = clocks.short_after_takeback(&rewind.movers);
        let running = short.iter().filter(|&seat| session.on_the_clock().contains(seat));
        match running.map(|seat| clocks.used_in_turn(seat)).max() {
            Some(time @ 1..) if self.context.short_clocks == ShortClocks::Protect => {
                self.record(Event::TimeGivenBack { time })
            }
            _ => Ok(()),
        }
    }

    pub(super) async fn take_back(&mut self, Rewind { to, mut movers }: Rewind) -> Result<()> {
        let (rules, session) = (self.rules()?, &self.table.session);
        let short = session.clocks.as_ref().map(|clocks| clocks.short_after_takeback(&movers));
        let kept = match (self.context.short_clocks, short.unwrap_or_default()) {
            (ShortClocks::Protect, short) => short,
            (ShortClocks::AsRecorded { kept }, short) => kept & short,
        };
        movers.retain(|&seat| !kept.contains(seat));
        let path = GamePath::to(to, session.current_game(), self.context.log).await?;
        let played = path.play(rules).await;
        let played = played.map_err(|error| rules_refusal(rules.description(), error))?;
        self.record_played(played, |_, after| Event::TookBack { to, movers, kept, after }).map(drop)
    }
}
