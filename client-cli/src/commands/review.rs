//! `review` and `replay`.

use futures_util::future::try_join;
use parlor_proto::v1::Game;
use serde_json::{Value, json};

use super::Context;
use super::source::{Source, with_source};
use crate::args::{self, MovePlace};
use crate::failure::{Failure, Result};
use crate::output::text::{inline, paragraph};
use crate::output::{Narrator, json};
use crate::play::replay;
use crate::remote::{ReviewStream, Step, has_ended};
use crate::review::{MoveNumber, MoveNumbers, Review, error_rate, move_numbers};
use crate::screen;

pub async fn review(context: &Context, request: args::Review) -> Result<()> {
    let work = async |source: Source| {
        let (review, steps) = try_join(gather(context, &source), source.steps()).await?;
        let numbers = move_numbers(&source.game, &steps);
        Ok((source, review, numbers))
    };
    let (source, review, numbers) = with_source(context, &request.seat_args, work).await?;
    let narrator = Narrator::new(&source.game, &source.session);
    let heading = match source.is_temporary {
        true => {
            inline(&format!("{}, {}", source.game.title, file_name(&request.seat_args.session)))
        }
        false => narrator.heading(),
    };
    let scope = match has_ended(&source.session) {
        true => String::new(),
        false => "Play goes on, so only your own moves are judged.".into(),
    };
    let parts = [
        paragraph([heading, narrator.status(), scope]),
        narrator.review(&review, &numbers, request.worst),
        board_advice(context, &request, &review, &numbers).unwrap_or_default(),
    ];
    context.output.print(parts.join("\n\n").trim_end(), || to_json(&source, &review, &numbers))
}

pub async fn replay(context: &Context, request: args::Replay) -> Result<()> {
    let work = async |mut source: Source| {
        source.target.client = context.for_display(source.target.client);
        let steps = source.steps().await?;
        let start = request.at.map(|place| version_of(place, &source.game, &steps)).transpose()?;
        if context.is_full_screen() {
            let client = context.for_play(source.target.client.clone());
            let shown = source.target.source(client, &source.token);
            let then = screen::replay(&shown, source.game, steps, start, &context.output).await;
            return then.map(|then| context.go_on_to(then));
        }
        let review = if request.review { Some(gather(context, &source).await?) } else { None };
        if context.output.is_json() {
            let results = &source.session.results;
            return replay::print_json(steps, results, review.as_ref(), start, &context.output);
        }
        replay::run(&source.game, &steps, review.as_ref(), start, &context.output).await
    };
    with_source(context, &request.seat_args, work).await
}

async fn gather(context: &Context, source: &Source) -> Result<Review> {
    let stream = ReviewStream::open(&source.target.client, &source.target.id, &source.token);
    context.output.await_review(stream).await
}

fn file_name(argument: &str) -> &str {
    if argument == "-" { "from standard input" } else { argument }
}

/// The version of the move that has this number and was not taken back.
fn version_of(place: MovePlace, game: &Game, steps: &[Step]) -> Result<u64> {
    let numbers = move_numbers(game, steps);
    let find = |number: MoveNumber| {
        let sessions = steps.iter().map(|step| &step.session);
        let versions = sessions.filter(|it| it.game_number == place.game).map(|it| it.version);
        versions.rev().find(|version| numbers.get(version) == Some(&number))
    };
    // A second player who moves twice in a row has a number to themselves.
    let reply = MoveNumber { is_reply: true, ..place.number };
    find(place.number).or_else(|| find(reply)).ok_or_else(|| {
        Failure::usage(format!("there is no move {} in game {}", place.number, place.game))
    })
}

/// The command that shows the worst mistake on the board.
fn board_advice(
    context: &Context,
    request: &args::Review,
    review: &Review,
    numbers: &MoveNumbers,
) -> Option<String> {
    let worst = review.mistakes().max_by(|a, b| a.loss.total_cmp(&b.loss))?;
    let place = MovePlace { game: worst.game_number, number: *numbers.get(&worst.version)? };
    let args::SeatArgs { session, seat, token, as_seat } = &request.seat_args;
    let name = match &session[..] {
        "-" => "FILE".into(),
        // A link may hold a secret, and a review is the kind of text that gets passed on.
        link if link.contains("://") => "LINK".into(),
        name if name.contains(|it: char| !it.is_alphanumeric() && !"./_-".contains(it)) => {
            format!("'{}'", inline(name).replace('\'', "'\\''"))
        }
        name => name.to_owned(),
    };
    let flags = [
        seat.map(|seat| format!(" --seat {seat}")),
        as_seat.map(|seat| format!(" --as-seat {seat}")),
        token.as_ref().map(|_| " --token TOKEN".into()),
        context.global.server.as_ref().map(|server| format!(" --server {server}")),
        (!context.is_full_screen()).then(|| " --review".into()),
    ];
    let flags = String::from_iter(flags.into_iter().flatten());
    Some(format!("To see the worst on the board:\n  parlor replay {name}{flags} --at {place}"))
}

fn to_json(source: &Source, review: &Review, numbers: &MoveNumbers) -> Value {
    let decisions = review.decisions().map(|decision| {
        let mut value = json::decision(decision);
        value["move_number"] = json!(numbers.get(&decision.version).map(|it| it.number));
        value
    });
    let totals = review.totals().iter().map(|totals| {
        let mut value = json::of(totals);
        value["error_rate"] = json!(error_rate(totals.loss, totals.decisions));
        for (kind, shown) in
            totals.kinds.iter().zip(value["kinds"].as_array_mut().into_iter().flatten())
        {
            shown["error_rate"] = json!(error_rate(kind.loss, kind.decisions));
        }
        value
    });
    json!({
        "session": json::of(&source.session),
        "totals": Value::from_iter(totals),
        "decisions": Value::from_iter(decisions),
        "luck": Value::from_iter(review.all_luck().map(json::of)),
    })
}
