//! `new`, `play` and `join`: the commands that come by a seat.

use parlor_proto::v1::{
    CreateSessionRequest, CreateSessionResponse, Game, JoinSessionRequest, SeatSpec,
};
use serde_json::json;

use super::{Context, games};
use crate::args::{Join, Setup, to_map};
use crate::failure::{Failure, Result};
use crate::home::{HeldSeat, Home, Record, fresh_entropy};
use crate::output::json;
use crate::play::Table;
use crate::remote::{Client, Invite, fresh_request_id, required};

pub async fn new(context: &Context, setup: Setup) -> Result<()> {
    let client = context.client(None)?;
    let game = games::find(&client, &setup.game).await?;
    let (reply, record) = create(&client, &Home::locate()?, &game, setup).await?;
    let invite = record.invite(client.address()).map(|invite| invite.to_string());
    let text = format!("{}\n{}", record.id, invite.as_deref().unwrap_or_default());
    context.output.print(&text, || {
        let mut value = json::of(&reply);
        value["invite"] = json!(invite);
        value
    })
}

pub async fn play(context: &Context, setup: Setup) -> Result<()> {
    let (client, home) = (context.client(None)?, Home::locate()?);
    let game = games::find(&client, &setup.game).await?;
    if seats(&game, &setup)?.iter().all(|seat| !seat.bot.is_empty()) {
        return Err(Failure::usage("the bots take every seat: use `new`, and then `watch`"));
    }
    let client = context.for_play(client);
    let (reply, record) = create(&client, &home, &game, setup).await?;
    let seats = record.seats.keys().copied().collect();
    let table = Table::open(client, home, record, seats, required(reply.session)?, 0).await?;
    context.play(table).await
}

pub async fn join(context: &Context, join: Join) -> Result<()> {
    let home = Home::locate()?;
    let (server, id, code) = match Invite::find(&join.invite)? {
        Some(invite) => (Some(invite.server), invite.session_id, invite.code),
        None => (None, join.invite, String::new()),
    };
    let id = home.resolve(&id)?;
    let known = home.load(&id)?;
    let advise = |failure: Failure| match &known {
        Some(record) if !record.seats.is_empty() => {
            failure.with_advice(&format!("You have a seat there already: parlor resume {id}"))
        }
        _ => failure,
    };
    let own = server.as_ref().or(known.as_ref().map(|it| &it.server));
    let client = context.client_of_running(own)?;

    // The commitment goes to disk before the engine sees our entropy.
    let before = client.session(&id, &code).await.map_err(advise)?;
    let base = Record::new(client.address(), &before);
    home.update(&base, |_| ())?;

    let client = if join.no_play { client } else { context.for_play(client) };
    let entropy = fresh_entropy();
    let request = JoinSessionRequest {
        session_id: id.clone(),
        invite_code: code,
        name: join.name.unwrap_or_default(),
        entropy: entropy.clone(),
        request_id: fresh_request_id(),
        include_text: true,
        include_scene: client.wants_scenes(),
    };
    let reply = client.join_session(request).await.map_err(advise)?;
    let held = HeldSeat { token: reply.seat_token, is_creators: false, joined_here: true, entropy };
    let record = home.update(&base, |record| {
        record.seats.insert(reply.seat, held);
        record.clone()
    })?;
    let session = required(reply.session)?;
    if join.no_play {
        let value = || json!({ "seat": reply.seat, "session": json::of(&session) });
        return context.output.print(&id, value);
    }
    let table =
        Table::open(client, home, record, vec![reply.seat], session, before.version).await?;
    context.play(table).await
}

async fn create(
    client: &Client,
    home: &Home,
    game: &Game,
    setup: Setup,
) -> Result<(CreateSessionResponse, Record)> {
    let request = CreateSessionRequest {
        game_id: game.id.clone(),
        options: to_map("--option", &setup.options)?,
        seats: seats(game, &setup)?,
        labels: to_map("--label", &setup.labels)?,
        position: setup.position.unwrap_or_default(),
        public: setup.public,
        request_id: fresh_request_id(),
        include_text: true,
        include_scene: client.wants_scenes(),
        r#match: setup.series.format(),
        clock: setup.clock,
    };
    home.check_writable()?;
    let reply = client.create_session(request).await?;
    let base = Record::new(client.address(), &required(reply.session.clone())?);
    let record = home.update(&base, |record| {
        record.owner_token = reply.owner_token.clone();
        record.invite_code = reply.invite_code.clone();
        for (seat, token) in (0..).zip(&reply.seat_tokens).filter(|(_, token)| !token.is_empty()) {
            let held = HeldSeat { token: token.clone(), is_creators: true, ..HeldSeat::default() };
            record.seats.insert(seat, held);
        }
        record.clone()
    })?;
    Ok((reply, record))
}

fn seats(game: &Game, setup: &Setup) -> Result<Vec<SeatSpec>> {
    let Setup { names, invite, bots, .. } = setup;
    let (min, max) = (game.min_seats as usize, game.max_seats as usize);
    let fewest_people = if *invite { 2 } else { 1 };
    let count = setup.seats.unwrap_or(min.max(names.len().max(fewest_people) + bots.len()));
    if *invite && (max < 2 || count < 2) {
        return Err(Failure::usage("a game for one has no seat to invite anyone to"));
    }
    if !(min..=max).contains(&count) {
        let players = games::players(game);
        return Err(Failure::usage(format!("{} is for {players}, not {count}", game.title)));
    }
    let people = count.checked_sub(bots.len()).filter(|&people| people >= 2 || !invite);
    let people = people.ok_or_else(|| {
        Failure::usage(format!("{count} seats are too few for the bots and the players"))
    })?;
    let held = if *invite { 1 } else { people };
    if names.len() > held {
        let given = names.len();
        return Err(Failure::usage(format!(
            "--name is given {given} times, but you hold {held} of the seats"
        )));
    }
    let spec = |seat: usize| SeatSpec {
        name: names.get(seat).cloned().unwrap_or_default(),
        open: (held..people).contains(&seat),
        bot: seat.checked_sub(people).map(|nth| bots[nth].clone()).unwrap_or_default(),
        ..SeatSpec::default()
    };
    Ok((0..count).map(spec).collect())
}
