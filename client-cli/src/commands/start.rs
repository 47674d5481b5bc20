//! `new`, `play` and `join`: the commands that get the user a seat.

use parlor_proto::v1::{
    CreateSessionRequest, CreateSessionResponse, Game, JoinSessionRequest, SeatSpec,
};
use serde_json::json;

use super::find::find;
use super::resume::resume;
use super::{Context, games};
use crate::args::{ChosenSeats, Join, Resume, Setup, to_map};
use crate::failure::{Failure, Result};
use crate::home::{HeldSeat, Home, SavedSession, new_entropy};
use crate::output::json;
use crate::play::LiveSession;
use crate::remote::{Access, Address, Client, Link, new_request_id, require_session};

pub async fn new(context: &Context, setup: Setup) -> Result<()> {
    let client = context.client(None)?;
    let game = games::find(&client, &setup.game).await?;
    if setup.find {
        let (reply, saved) = find(&client, &Home::locate()?, &game, setup).await?;
        return context.output.print(&saved.id, || json::of(&reply));
    }
    let (reply, saved) = create(&client, &Home::locate()?, &game, setup).await?;
    let browser_link = client.browser_link_beside(saved.invite(client.address())).await;
    let invite = saved.invite(client.address()).map(|invite| invite.to_string());
    let text = format!("{}\n{}", saved.id, invite.as_deref().unwrap_or_default());
    context.output.print(&text, || {
        let mut value = json::of(&reply);
        value["invite"] = json!(invite);
        value["browser_link"] = json!(browser_link);
        value
    })?;
    context.output.show_browser_link(browser_link.as_deref())
}

pub async fn play(context: &Context, setup: Setup) -> Result<()> {
    let (client, home) = (context.client(None)?, Home::locate()?);
    let game = games::find(&client, &setup.game).await?;
    if setup.find {
        let client = context.for_play(client);
        let (reply, saved) = find(&client, &home, &game, setup).await?;
        let session = require_session(reply.session)?;
        let (seats, version) = (vec![reply.seat], session.version);
        let live = LiveSession::open(client, home, saved, seats, session, version).await?;
        return context.play(live).await;
    }
    if seats(&game, &setup)?.iter().all(|seat| !seat.bot.is_empty()) {
        return Err(Failure::usage("the bots take every seat: use `new`, and then `watch`"));
    }
    let client = context.for_play(client);
    let (reply, saved) = create(&client, &home, &game, setup).await?;
    let seats = saved.seats.keys().copied().collect();
    let live =
        LiveSession::open(client, home, saved, seats, require_session(reply.session)?, 0).await?;
    context.play(live).await
}

pub async fn join(context: &Context, join: Join) -> Result<()> {
    let home = Home::locate()?;
    let (server, id, code) = match Link::find(&join.invite)? {
        None => (None, join.invite, String::new()),
        Some(Link { server, session_id, access }) => match access {
            Access::None => (Some(server), session_id, String::new()),
            Access::Code(code) => (Some(server), session_id, code),
            Access::Seats(_) => return take_over(context, join).await,
        },
    };
    let id = home.resolve(&id)?;
    let known = home.load(&id)?;
    let with_resume_advice = |failure: Failure| match &known {
        Some(saved) if !saved.seats.is_empty() => {
            failure.with_advice(&format!("You have a seat there already: parlor resume {id}"))
        }
        _ => failure,
    };
    if let (Some(saved), Some(server), None) = (&known, &server, &context.global.server) {
        check_same_session(context, saved, server, &code).await.map_err(with_resume_advice)?;
    }
    // A link may have another name for the engine, but only the saved one may add a token.
    let saved_server = known.as_ref().map(|saved| &saved.server);
    let client = context.client_without_autostart(saved_server.or(server.as_ref()))?;
    if join.player_id.is_some() {
        client.require_newer_engine("--player-id").await?;
    }

    // The dice commitment is saved before the engine sees our entropy, so that the engine cannot
    // choose its seed afterwards.
    let before = client.session(&id, &code).await.map_err(with_resume_advice)?;
    let base = SavedSession::new(client.address(), &before);
    home.update(&base, |_| ())?;

    let client = if join.no_play { client } else { context.for_play(client) };
    let entropy = new_entropy();
    let request = JoinSessionRequest {
        session_id: id.clone(),
        invite_code: code,
        name: join.name.unwrap_or_default(),
        player_id: join.player_id.unwrap_or_default(),
        entropy: entropy.clone(),
        request_id: new_request_id(),
        include_text: true,
        include_scene: client.wants_scenes(),
    };
    let reply = client.join_session(request).await.map_err(with_resume_advice)?;
    let held = HeldSeat {
        token: reply.seat_token,
        held_since_creation: false,
        joined_here: true,
        entropy,
    };
    let saved = home.update(&base, |saved| {
        saved.seats.insert(reply.seat, held);
        saved.clone()
    })?;
    let session = require_session(reply.session)?;
    if join.no_play {
        let value = || json!({ "seat": reply.seat, "session": json::of(&session) });
        return context.output.print(&id, value);
    }
    let live =
        LiveSession::open(client, home, saved, vec![reply.seat], session, before.version).await?;
    context.play(live).await
}

/// Checks that a link's code is for the saved session, before the saved engine is sent it.
async fn check_same_session(
    context: &Context,
    saved: &SavedSession,
    server: &Address,
    code: &str,
) -> Result<()> {
    if *server == saved.server || code.is_empty() || code == saved.invite_code {
        return Ok(());
    }
    let linked = context.client_without_autostart(Some(server))?.session(&saved.id, code).await?;
    if linked.dice_commitment == saved.dice_commitment {
        Ok(())
    } else {
        saved.check_server(server)
    }
}

/// Carries on with the seats in a browser's link, which are taken already.
async fn take_over(context: &Context, join: Join) -> Result<()> {
    if join.name.is_some() || join.player_id.is_some() {
        return Err(Failure::usage("the link is for a seat that has its name and player already"));
    }
    let chosen = ChosenSeats::default();
    if !join.no_play {
        return resume(context, Resume { session: Some(join.invite), chosen, link: false }).await;
    }
    let target = context.target(&join.invite)?;
    let (saved, seats) = target.choose_seats(chosen, "resume").await?;
    let session = target.client.session(&saved.id, saved.token(seats[0])?).await?;
    context.output.print(&saved.id, || json!({ "seat": seats[0], "session": json::of(&session) }))
}

async fn create(
    client: &Client,
    home: &Home,
    game: &Game,
    setup: Setup,
) -> Result<(CreateSessionResponse, SavedSession)> {
    let policy = setup.policy_args.policy();
    let request = CreateSessionRequest {
        game_id: game.id.clone(),
        options: to_map("--option", &setup.options)?,
        seats: seats(game, &setup)?,
        labels: to_map("--label", &setup.labels)?,
        position: setup.position.unwrap_or_default(),
        public: setup.public,
        request_id: new_request_id(),
        include_text: true,
        include_scene: client.wants_scenes(),
        r#match: setup.match_args.format(),
        clock: setup.clock,
        policy: policy.clone(),
    };
    home.check_writable()?;
    let reply = client.create_session(request).await?;
    let session = require_session(reply.session.clone())?;
    if policy.is_some() && session.policy.is_none() {
        client.discard(&session.id, &reply.owner_token).await.ok();
        let flags = "--no-hints, --no-offers, --invite-only and --first-move";
        return Err(Failure::engine_too_old(flags));
    }
    let base = SavedSession::new(client.address(), &session);
    let saved = home.update(&base, |saved| saved.add_tokens(&reply))?;
    Ok((reply, saved))
}

/// The level of each bot, in the order of their seats.
fn bot_levels(Setup { bots, bot_count, .. }: &Setup) -> Result<Vec<String>> {
    let (named, count) = (bots.len(), bot_count.map_or(bots.len(), usize::from));
    if count < named {
        return Err(Failure::usage(format!("--bots is {count}, but --vs names {named}")));
    }
    let mut levels = bots.clone();
    levels.resize(count, bots.last().map_or("casual", String::as_str).to_owned());
    Ok(levels)
}

/// Lays out the seats: first those held here, then the open ones, then the bots.
fn seats(game: &Game, setup: &Setup) -> Result<Vec<SeatSpec>> {
    let Setup { names, player_ids, invite, .. } = setup;
    let bots = bot_levels(setup)?;
    let (min, max) = (game.min_seats as usize, game.max_seats as usize);
    let fewest_people = if *invite { 2 } else { 1 };
    let named = names.len().max(player_ids.len());
    let count = setup.seats.unwrap_or(min.max(named.max(fewest_people) + bots.len()));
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
    if player_ids.len() > people {
        let given = player_ids.len();
        return Err(Failure::usage(format!(
            "--player-id is given {given} times, but people have {people} of the seats"
        )));
    }
    let spec = |seat: usize| SeatSpec {
        name: names.get(seat).cloned().unwrap_or_default(),
        open: (held..people).contains(&seat),
        bot: seat.checked_sub(people).map(|nth| bots[nth].clone()).unwrap_or_default(),
        player_id: player_ids.get(seat).cloned().unwrap_or_default(),
    };
    Ok((0..count).map(spec).collect())
}
