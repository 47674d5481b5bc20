//! Sessions with doubles, beavers, concessions, resignations and takebacks. The choices are
//! seeded, and the dice are the engine's.

use pb::match_format::Format;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::export;
use crate::support::*;

type Variant = (Format, &'static [(&'static str, &'static str)]);

const VARIANTS: [Variant; 6] = [
    (Format::Points(7), &[]),
    (Format::Points(11), &[]),
    (Format::Points(5), &[("crawford", "false")]),
    (Format::Games(4), &[("beavers", "true")]),
    (Format::Games(4), &[("beavers", "true"), ("jacoby", "true")]),
    (Format::Games(2), &[("cube", "false")]),
];
const NAMES: [&str; 5] =
    ["Ann : 3  Bob", "; [x]", "Game 2", "1) Wins 2 points", "名前の長い名前の長い名前"];

/// One finished session of each kind, with its export.
pub async fn sessions(client: &Client, seed: u64) -> Vec<(pb::Session, String)> {
    let mut random = StdRng::seed_from_u64(seed);
    let mut sessions = Vec::new();
    for (format, options) in VARIANTS {
        let seat = |name: &&str| pb::SeatSpec { name: (*name).into(), ..Default::default() };
        let request = pb::CreateSessionRequest {
            r#match: Some(pb::MatchFormat { format: Some(format) }),
            options: strings(options),
            seats: NAMES.sample(&mut random, 2).map(seat).collect(),
            ..new_session(BACKGAMMON)
        };
        let table = client.create(request).await;
        let mut session = table.created.clone();
        while session.status() == pb::SessionStatus::Active {
            session = act(client, &table, &session, &mut random).await;
        }
        let file = export(client, &session, &table.owner).await.unwrap();
        sessions.push((session, file));
    }
    sessions
}

async fn act(
    client: &Client,
    table: &Table,
    session: &pb::Session,
    random: &mut StdRng,
) -> pb::Session {
    let anyone = random.random_range(0..2);
    match random.random_range(0..300) {
        0 => client.call(table.resign(anyone)).await.unwrap().session.unwrap(),
        1..=3 => {
            let value = ["single", "gammon", "backgammon"].choose(random).unwrap();
            agree(client, table, anyone, pb::OfferKind::Concession, value).await
        }
        4..=6 => agree(client, table, anyone, pb::OfferKind::Takeback, "").await,
        _ => {
            let seat = to_move(session);
            let mine = client.get(table, &table.tokens[seat]).await;
            let weight = |text: &String| if text == "double" { 1 } else { 25 };
            let text = view(&mine).legal_moves.choose_weighted(random, weight).unwrap();
            client.submit(table.submit(seat, text)).await.unwrap()
        }
    }
}

/// Makes an offer and accepts it, if the rules allow it now.
async fn agree(
    client: &Client,
    table: &Table,
    seat: usize,
    kind: pb::OfferKind,
    value: &str,
) -> pb::Session {
    let offer = pb::MakeOfferRequest {
        session_id: table.id.clone(),
        seat_token: table.tokens[seat].clone(),
        kind: kind.into(),
        value: value.into(),
        ..Default::default()
    };
    if let Ok(reply) = client.call(offer).await {
        let answer = pb::AnswerOfferRequest {
            session_id: table.id.clone(),
            seat_token: table.tokens[1 - seat].clone(),
            offer_version: reply.session.unwrap().offer.unwrap().version,
            accept: true,
            ..Default::default()
        };
        client.call(answer).await.unwrap();
    }
    client.get(table, &table.owner).await
}
