//! A match must agree with its games on who won, and bots must not show whose side they are on.

use parlor_proto::v1::match_format::Format;

use crate::scripts::WEREWOLF;
use crate::support::*;
use crate::toolchain::*;
use crate::village::*;

/// The members of a game for four that ends at once, as `ending` says.
fn ending_at_once(roles: &str, ending: &str) -> String {
    format!("seats: [4, 4], roles: {roles}, turn: () => ({ending})")
}

#[tokio::test]
async fn a_match_is_won_and_lost_as_its_games_were() {
    let pairs =
        "() => [0, 1, 0, 1].map((team) => ({ role: 'x', team: `t${team}`, knownTo: 'all' }))";
    let variants = [
        ("all-win", ending_at_once("undefined", "{ winners: [0, 1, 2, 3] }")),
        ("all-lose", ending_at_once("undefined", "{ allLost: true }")),
        ("pairs", ending_at_once(pairs, "{ winners: [0, 2], points: [3, 0, 1, 0] }")),
    ];
    let village =
        Village::with_variants(&variants.each_ref().map(|(id, members)| (*id, &members[..]))).await;
    for (game, winners) in [("all-win", &[0, 1, 2, 3][..]), ("all-lose", &[]), ("pairs", &[0, 2])] {
        for format in [Format::BestOf(1), Format::Games(2)] {
            let r#match = Some(pb::MatchFormat { format: Some(format) });
            let table = village
                .create(pb::CreateSessionRequest { r#match, ..session_at(game, 4, "") })
                .await;
            let session = village.get(&table, "").await;
            assert_eq!(session.status(), pb::SessionStatus::Finished);
            assert_eq!((&session.winners[..], session.all_lost), (winners, winners.is_empty()));
        }
    }
}

#[tokio::test]
async fn a_bot_declines_a_draw_whatever_its_secret_role() {
    // A bot that judged the offer would accept it, since this game can end no better.
    let village =
        Village::with_variants(&[("hopeless", "evaluate: (state) => state.players.map(() => -1)")])
            .await;
    let mut request = session_at("hopeless", 5, "");
    request.seats[1..].iter_mut().for_each(|seat| seat.bot = "casual".into());
    let table = village.create(request).await;
    let have_moved = async || view(&village.get(&table, "").await).to_move == [0];
    eventually("the bots have moved", have_moved).await;
    let (session_id, seat_token) = (table.id.clone(), table.tokens[0].clone());
    let kind = pb::OfferKind::Draw.into();
    let offer = pb::MakeOfferRequest { session_id, seat_token, kind, ..Default::default() };
    let version = village.call(offer).await.unwrap().session.unwrap().version;
    eventually("a bot has answered", async || village.get(&table, "").await.offer.is_none()).await;
    let session = village.get(&table, "").await;
    assert_eq!((session.version, session.status()), (version + 1, pb::SessionStatus::Active));
}

#[tokio::test]
async fn a_seat_that_leaves_a_match_does_not_hand_it_to_the_other_team() {
    let village = Village::new().await;
    let r#match = Some(pb::MatchFormat { format: Some(Format::Games(3)) });
    let (table, roles) =
        village.deal(pb::CreateSessionRequest { r#match, ..session_at(WEREWOLF, 5, "") }).await;
    let leaver = seat_of(&roles, "Villager");
    village.call(pb::ResignRequest { whole_match: true, ..table.resign(leaver) }).await.unwrap();
    while !village.phase(&table).await.is_empty() {
        village.end_phase(&table).await;
    }
    let stayed: Vec<u32> = (0..5).filter(|&seat| seat as usize != leaver).collect();
    assert_eq!(village.get(&table, "").await.winners, stayed);
}
