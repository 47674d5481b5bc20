//! `watch`, in lines and on the full screen.

use super::Context;
use crate::args::SeatArgs;
use crate::failure::Result;
use crate::output::text::paragraph;
use crate::output::{ConnectedNews, Narrator, PhaseNews, TurnNews, json};
use crate::remote::{Feed, Step, has_ended};
use crate::screen;

pub async fn in_lines(
    context: &Context,
    seat_args: &SeatArgs,
    after: Option<u64>,
    tells_connected: bool,
) -> Result<()> {
    let target = context.seat_target(seat_args)?;
    let (token, session) = target.fetch(seat_args).await?;
    let game = target.client.game_of(&session).await?;
    let (mut shown_events, mut last, mut news) = (Vec::new(), None, ConnectedNews::default());
    let mut turns = TurnNews::default();
    let mut phases =
        if after.is_some() { PhaseNews::default() } else { PhaseNews::after(&session) };
    let mut feed = if tells_connected {
        let version = session.version;
        let feed =
            Feed::with_connected(target.client.clone(), &session, &token, after.unwrap_or(version));
        if after.is_none() {
            let step = Step { event: None, session };
            context
                .output
                .print(&Narrator::new(&game, &step.session).overview(), || json::step(&step))?;
            last = Some(step.session);
        }
        feed
    } else {
        Feed::open(target.client.clone(), &target.id, &token, after)
    };
    let is_json = context.output.is_json();
    while let Some(step) = if is_json { feed.next().await? } else { feed.next_brief().await? } {
        let narrator = Narrator::new(&game, &step.session);
        let mut text = match &step.event {
            None if tells_connected => news.tell(&narrator, &[]),
            None => narrator.overview(),
            Some(event) => {
                paragraph([turns.tell(&narrator, event), phases.tell(Some(event), &step.session)])
            }
        };
        if step.event.is_some() && has_ended(&step.session) {
            let gap = if text.is_empty() { "" } else { "\n" };
            text += &format!("{gap}{}{}", narrator.board(), narrator.status());
        }
        context.output.print(&text, || json::step(&step))?;
        shown_events.extend(step.event);
        last = Some(step.session);
    }
    let Some(session) = last else { return Ok(()) };
    let verdict = target.check_dice(&token, &session, &shown_events).await?;
    verdict.map_or(Ok(()), |verdict| verdict.report(&context.output))
}

pub async fn on_screen(context: &Context, seat_args: &SeatArgs) -> Result<()> {
    let mut target = context.seat_target(seat_args)?;
    target.client = target.client.with_scenes();
    let (token, session) = target.fetch(seat_args).await?;
    let game = target.client.game_of(&session).await?;
    let source = target.source(context.for_play(target.client.clone()), &token);
    let (session, shown_events, then) =
        screen::watch(&source, game, session, &context.output).await?;
    context.go_on_to(then);
    let verdict = target.check_dice(&token, &session, &shown_events).await?;
    verdict.map_or(Ok(()), |verdict| verdict.report(&context.output))
}
