//! Two games that differ only in one seat's secret look the same to everyone else.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use rand::prelude::*;
use tempfile::TempDir;

use crate::support::*;
use crate::witness::{Channel, Step, Witness, export};
use crate::workshop::*;

const SIGNS: [&str; 3] = ["rock", "paper", "scissors"];

/// Two sessions, alike but for the secret of one seat, the keeper.
struct Twins {
    tables: [Table; 2],
    keeper: usize,
    scripts: [Vec<Step>; 2],
    reveal: Step,
}

impl Twins {
    /// The channels that give the secret away early.
    async fn leaks(self, client: &Client) -> BTreeSet<Channel> {
        let seats = 0..self.tables[0].tokens.len();
        let others: Vec<usize> = seats.filter(|&seat| seat != self.keeper).collect();
        let mut witnesses = Vec::new();
        for (table, script) in self.tables.into_iter().zip(&self.scripts) {
            let mut witness = Witness::begin(client, table, &others).await;
            for step in script {
                witness.take(step).await;
            }
            witnesses.push(witness);
        }
        let leaks = witnesses[0].differences(&witnesses[1]);
        for witness in &mut witnesses {
            witness.take(&self.reveal).await;
        }
        let revealed = witnesses[0].differences(&witnesses[1]);
        assert!(revealed.contains(&Channel::Event), "the sessions had no secret to keep");
        leaks
    }
}

/// After some rounds alike, the keeper chooses another sign in each.
async fn twins_by_move(client: &Client, seed: u64) -> Twins {
    let mut random = StdRng::seed_from_u64(seed);
    let (keeper, mut signs, mut shared) = (seed as usize % 2, SIGNS, Vec::new());
    for _ in 0..seed % 3 {
        let first = random.random_range(0..2);
        let choose = |seat| Step::Move(seat, SIGNS[random.random_range(0..3)].into());
        shared.extend([first, 1 - first].map(choose));
    }
    signs.shuffle(&mut random);
    let script = |twin: usize| [&shared[..], &[Step::Move(keeper, signs[twin].into())]].concat();
    let options = strings(&[("wins", "5")]);
    let request = pb::CreateSessionRequest { options, ..session_at(ROCK_PAPER_SCISSORS, 2, "") };
    let tables = [client.create(request.clone()).await, client.create(request).await];
    let reveal = Step::Move(1 - keeper, signs[2].into());
    Twins { tables, keeper, scripts: [0, 1].map(script), reveal }
}

/// The sessions begin at positions that differ in the keeper's hand.
async fn twins_by_position(client: &Client, seats: usize) -> Twins {
    let mut random = StdRng::seed_from_u64(seats as u64);
    let keeper = random.random_range(0..seats);
    let mut roll = || (0..3).map(|_| random.random_range('1'..='5')).collect::<String>();
    let mut hands: Vec<String> = (0..seats).map(|_| roll()).collect();
    let first = client.create(session_at(LIARS_DICE, seats, &hands.join("/"))).await;
    hands[keeper].replace_range(..1, "6");
    let second = client.create(session_at(LIARS_DICE, seats, &hands.join("/"))).await;
    bidding([first, second], keeper)
}

/// The engine rolls for session after session, until two differ in one hand only.
async fn twins_by_dice(client: &Client, seats: usize) -> Twins {
    let options = strings(&[("dice", "1")]);
    let request = pb::CreateSessionRequest { options, ..session_at(LIARS_DICE, seats, "") };
    let mut rolled: Vec<(Table, Vec<String>)> = Vec::new();
    loop {
        let (table, mut hands) = (client.create(request.clone()).await, Vec::new());
        for (seat, token) in table.tokens.iter().enumerate() {
            let state = view(&client.get(&table, token).await).state_json.clone();
            hands.push(state.parse::<serde_json::Value>().unwrap()["hands"][seat].to_string());
        }
        for (earlier, earlier_hands) in &rolled {
            let differing = (0..seats).filter(|&seat| hands[seat] != earlier_hands[seat]);
            if let [keeper] = differing.collect::<Vec<_>>()[..] {
                return bidding([earlier.clone(), table], keeper);
            }
        }
        assert!(rolled.len() < 100, "the dice never differ");
        rolled.push((table, hands));
    }
}

/// Bids on sixes, which only one twin may hold, and then a call.
fn bidding(tables: [Table; 2], keeper: usize) -> Twins {
    let script = vec![Step::Move(0, "1x6".into()), Step::Move(1, "2x6".into())];
    let reveal = Step::Move(2 % tables[0].tokens.len(), "liar".into());
    Twins { tables, keeper, scripts: [script.clone(), script], reveal }
}

#[tokio::test]
async fn a_chosen_sign_reaches_nobody_else_before_the_round_ends() {
    let (_engine, client) = serve(ROCK_PAPER_SCISSORS, &rust_example(ROCK_PAPER_SCISSORS)).await;
    for seed in 0..6 {
        let leaks = twins_by_move(&client, seed).await.leaks(&client).await;
        assert_eq!(leaks, [].into(), "seed {seed}");
    }
}

/// The twins cannot compare hashes. One of the true move would give it away in three guesses.
#[tokio::test]
async fn the_hashes_in_an_export_cover_the_move_as_it_is_shown() {
    let (_engine, client) = serve(ROCK_PAPER_SCISSORS, &rust_example(ROCK_PAPER_SCISSORS)).await;
    let table = client.start(ROCK_PAPER_SCISSORS).await;
    let moved = client.play(&table, &["rock"]).await.version as usize - 1;
    let own = export(&client, &table, &table.tokens[0]).await["events"].take();
    let other = export(&client, &table, &table.tokens[1]).await["events"].take();
    assert_eq!(own[moved - 1]["check"], other[moved - 1]["check"]);
    assert_ne!(own[moved]["check"], other[moved]["check"]);
}

#[tokio::test]
async fn a_hand_reaches_nobody_else_before_the_call() {
    let (_engine, client) = serve(LIARS_DICE, &rust_example(LIARS_DICE)).await;
    for seats in [2, 3, 6] {
        let leaks = twins_by_position(&client, seats).await.leaks(&client).await;
        assert_eq!(leaks, [].into(), "a position for {seats}");
    }
    for seats in [2, 3] {
        let leaks = twins_by_dice(&client, seats).await.leaks(&client).await;
        assert_eq!(leaks, [].into(), "a roll for {seats}");
    }
}

#[tokio::test]
async fn onlookers_learn_nothing_of_any_roll_even_after_a_resignation() {
    let (_engine, client) = serve(LIARS_DICE, &rust_example(LIARS_DICE)).await;
    let mut witnesses = Vec::new();
    for _ in 0..2 {
        let table = client.create(session_at(LIARS_DICE, 4, "")).await;
        let mut witness = Witness::begin(&client, table, &[]).await;
        for step in [Step::Move(0, "3x2".into()), Step::Resign(1), Step::Move(2, "1x1".into())] {
            witness.take(&step).await;
        }
        witnesses.push(witness);
    }
    assert_eq!(witnesses[0].differences(&witnesses[1]), [].into());
}

/// An example with one piece of its `lib.rs` replaced.
fn leaky(folder: &Path, id: &str, sound: &str, careless: &str) -> PathBuf {
    succeed(
        Command::new("cp")
            .arg("-R")
            .arg(in_repository(&format!("games/examples/{id}/src")))
            .arg(folder),
    );
    let (source, library) = (folder.join("src/lib.rs"), library_in(folder, "leaky"));
    let text = fs::read_to_string(&source).unwrap();
    assert_eq!(text.matches(sound).count(), 1, "{sound}");
    fs::write(&source, text.replace(sound, careless)).unwrap();
    succeed(rustc(&source, &library).arg("--crate-type=cdylib"));
    library
}

#[tokio::test]
async fn a_game_that_leaks_is_caught_on_the_channels_that_carry_the_leak() {
    use Channel::{Error, Event, Export, Replay, Reply};
    let in_error = r#"Sign::parse(text).map_err(|_| Refusal::invalid(format!("{self:?}")))"#;
    for (id, sound, careless, expected) in [
        (
            ROCK_PAPER_SCISSORS,
            "name_for(viewer, seat, sign).into()",
            "sign.name().into()",
            &[Event, Replay, Export][..],
        ),
        (ROCK_PAPER_SCISSORS, "Sign::parse(text)", in_error, &[Error]),
        (LIARS_DICE, "self.seen_by(viewer) == *self", "true", &[Reply, Event, Replay]),
        (LIARS_DICE, "viewer.sees(roller)", "true", &[Replay, Export]),
    ] {
        let folder = TempDir::new().unwrap();
        let (_engine, client) = serve(id, &leaky(folder.path(), id, sound, careless)).await;
        let twins = match id {
            LIARS_DICE => twins_by_dice(&client, 2).await,
            _ => twins_by_move(&client, 0).await,
        };
        let leaks = twins.leaks(&client).await;
        assert!(expected.iter().all(|channel| leaks.contains(channel)), "{careless}: {leaks:?}");
    }
}
