//! Plays a session on the full screen.

use std::convert::Infallible;

use super::follow::{Halt, Window};
use super::table::{Part, TableScreen, Wish};
use crate::failure::Result;
use crate::output::text::paragraph;
use crate::output::{Narrator, Output};
use crate::play::{PASS, Phase, Table, Turn, Word};
use crate::remote::{has_ended, legal_moves};

/// Plays until the player leaves, and then says in plain lines how things stand.
pub async fn play(mut table: Table, output: &Output) -> Result<()> {
    let part = Part::Playing { seats: table.seats().to_vec(), invite: table.invite() };
    let screen = TableScreen::new(table.game().clone(), table.session().clone(), part);
    let mut window = Window::open(screen, output)?;
    let Err(halt) = sit(&mut window, &mut table).await;
    drop(window);

    let way_back = format!("To carry on: {}", table.resume_command());
    halt.outcome().map_err(|failure| failure.with_advice(&way_back))?;
    let narrator = Narrator::new(table.game(), table.session());
    if !has_ended(table.session()) {
        let invite =
            table.invite().map(|it| format!("To join you, a friend runs: parlor join {it}"));
        return output.say(&paragraph([invite.unwrap_or_default(), way_back]));
    }
    output.say(&paragraph([narrator.heading(), narrator.status()]))?;
    table.check_dice().await?.map_or(Ok(()), |verdict| verdict.report(output))
}

async fn sit(window: &mut Window, table: &mut Table) -> Result<Infallible, Halt> {
    let (client, token, seen) = table.past()?;
    window.recall(client, &table.session().id, token, seen).await?;
    loop {
        let (seat, turn) = match window.during(table.phase()).await?? {
            Phase::Behind => {
                let step = window.during(table.next()).await??;
                window.screen.tell(step);
                continue;
            }
            Phase::Ended => {
                window.screen.show(table.session().clone(), false);
                return Err(window.linger().await);
            }
            Phase::Ours(turn) if legal_moves(&turn.session) == [PASS] => {
                let player = Narrator::new(table.game(), &turn.session).player(turn.seat);
                match window.during(table.play(&turn, PASS)).await? {
                    Err(failure) if !failure.is_overtaken() => return Err(failure.into()),
                    _ => window.screen.notify(format!("{player} could not move, and passed.")),
                }
                continue;
            }
            Phase::Ours(turn) => (turn.seat, Some(turn)),
            Phase::Asked { seat, turn } => (seat, turn),
            Phase::Waiting => (table.seats()[0], None),
        };
        let session = turn.as_ref().map_or(table.session(), |turn| &turn.session);
        window.screen.show(session.clone(), turn.is_some());
        attend(window, table, seat, turn.as_deref()).await?;
    }
}

/// Carries out the player's wishes until the session moves on. A word is `seat`'s.
async fn attend(
    window: &mut Window,
    table: &mut Table,
    seat: u32,
    turn: Option<&Turn>,
) -> Result<(), Halt> {
    loop {
        let wish = tokio::select! {
            biased;
            step = table.next() => {
                window.screen.tell(step?);
                return Ok(());
            }
            wish = window.wish() => wish?,
        };
        let outcome = match (wish, turn) {
            (Wish::Picks(picks), Some(turn)) => {
                match window.during(table.picked(turn, picks.clone())).await? {
                    Ok(session) => match window.screen.picked(picks, session) {
                        Some(text) => window.during(table.play(turn, &text)).await?,
                        None => continue,
                    },
                    Err(failure) => Err(failure),
                }
            }
            (Wish::Move(text), Some(turn)) => window.during(table.play(turn, &text)).await?,
            (Wish::Word(Word::Hint), Some(turn)) => {
                window.screen.notify("Thinking…".into());
                match window.during(table.hint(turn.seat)).await? {
                    Ok(hint) => {
                        window.screen.hinted(hint);
                        continue;
                    }
                    Err(failure) => Err(failure),
                }
            }
            (Wish::Word(Word::Offer { kind, value }), _) => {
                window.during(table.offer(seat, kind, &value)).await?
            }
            (Wish::Word(Word::Answer { accept }), _) => {
                window.during(table.answer(seat, accept)).await?
            }
            (Wish::Word(Word::Resign { whole_match }), _) => {
                window.during(table.resign(seat, whole_match)).await?
            }
            _ => continue,
        };
        match outcome {
            Ok(()) => {
                window.screen.accepted();
                return Ok(());
            }
            Err(failure) if failure.is_refusal_of_play() => window.screen.refused(&failure),
            Err(failure) => return Err(failure.into()),
        }
    }
}
