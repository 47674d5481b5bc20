//! Two games that differ only in one seat's secret look the same to everyone else.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use rand::prelude::*;
use tempfile::TempDir;

use crate::observer::{Channel, Observer, Step, Times, export};
use crate::support::*;
use crate::toolchain::*;

const SIGNS: [&str; 3] = ["rock", "paper", "scissors"];

/// Two sessions that differ only in the secret of one seat, the holder.
struct SessionPair {
    tables: [Table; 2],
    holder: usize,
    scripts: [Vec<Step>; 2],
    reveal: Step,
}

impl SessionPair {
    /// The channels through which the other viewers can learn the secret before it is revealed.
    async fn leaks(self, client: &Client) -> BTreeSet<Channel> {
        let seats = 0..self.tables[0].tokens.len();
        let others: Vec<usize> = seats.filter(|&seat| seat != self.holder).collect();
        let mut observers = Vec::new();
        for (table, script) in self.tables.into_iter().zip(&self.scripts) {
            let mut observer = Observer::begin(client, table, &others, Times::Ignored).await;
            for step in script {
                observer.play(step).await;
            }
            observers.push(observer);
        }
        let leaks = observers[0].differences(&observers[1]);
        for observer in &mut observers {
            observer.play(&self.reveal).await;
        }
        let revealed = observers[0].differences(&observers[1]);
        assert!(revealed.contains(&Channel::Event), "the sessions had no secret to keep");
        leaks
    }
}

/// After some identical rounds, the holder chooses a different sign in each session.
async fn pair_by_move(client: &Client, seed: u64) -> SessionPair {
    let mut random = StdRng::seed_from_u64(seed);
    let (holder, mut signs, mut shared) = (seed as usize % 2, SIGNS, Vec::new());
    for _ in 0..seed % 3 {
        let first = random.random_range(0..2);
        let choose = |seat| Step::Move(seat, SIGNS[random.random_range(0..3)].into());
        shared.extend([first, 1 - first].map(choose));
    }
    signs.shuffle(&mut random);
    let script = |index: usize| [&shared[..], &[Step::Move(holder, signs[index].into())]].concat();
    let options = strings(&[("wins", "5")]);
    let request = pb::CreateSessionRequest { options, ..session_at(ROCK_PAPER_SCISSORS, 2, "") };
    let tables = [client.create(request.clone()).await, client.create(request).await];
    let reveal = Step::Move(1 - holder, signs[2].into());
    SessionPair { tables, holder, scripts: [0, 1].map(script), reveal }
}

/// The sessions begin at positions that differ in the holder's hand.
async fn pair_by_position(client: &Client, seats: usize) -> SessionPair {
    let mut random = StdRng::seed_from_u64(seats as u64);
    let holder = random.random_range(0..seats);
    let mut roll = || (0..3).map(|_| random.random_range('1'..='5')).collect::<String>();
    let mut hands: Vec<String> = (0..seats).map(|_| roll()).collect();
    let first = client.create(session_at(LIARS_DICE, seats, &hands.join("/"))).await;
    hands[holder].replace_range(..1, "6");
    let second = client.create(session_at(LIARS_DICE, seats, &hands.join("/"))).await;
    bidding([first, second], holder)
}

/// Creates sessions until the engine has rolled two that differ in only one hand.
async fn pair_by_dice(client: &Client, seats: usize) -> SessionPair {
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
            if let [holder] = differing.collect::<Vec<_>>()[..] {
                return bidding([earlier.clone(), table], holder);
            }
        }
        assert!(rolled.len() < 100, "the dice never differ");
        rolled.push((table, hands));
    }
}

/// Scripts two bids on sixes, which the holder may have in only one session, and then a challenge.
fn bidding(tables: [Table; 2], holder: usize) -> SessionPair {
    let script = vec![Step::Move(0, "1x6".into()), Step::Move(1, "2x6".into())];
    let reveal = Step::Move(2 % tables[0].tokens.len(), "liar".into());
    SessionPair { tables, holder, scripts: [script.clone(), script], reveal }
}

#[tokio::test]
async fn a_chosen_sign_reaches_nobody_else_before_the_round_ends() {
    let (_engine, client) = serve(ROCK_PAPER_SCISSORS, &rust_example(ROCK_PAPER_SCISSORS)).await;
    for seed in 0..6 {
        let leaks = pair_by_move(&client, seed).await.leaks(&client).await;
        assert_eq!(leaks, [].into(), "seed {seed}");
    }
}

/// Hashes differ between any two sessions, so the tests above leave them out. A hash of the real
/// move would reveal it in three guesses.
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
        let leaks = pair_by_position(&client, seats).await.leaks(&client).await;
        assert_eq!(leaks, [].into(), "a position for {seats}");
    }
    for seats in [2, 3] {
        let leaks = pair_by_dice(&client, seats).await.leaks(&client).await;
        assert_eq!(leaks, [].into(), "a roll for {seats}");
    }
}

#[tokio::test]
async fn a_hand_stays_secret_while_its_seat_changes_hands() {
    let (_engine, client) = serve(LIARS_DICE, &rust_example(LIARS_DICE)).await;
    let mut pair = pair_by_position(&client, 3).await;
    pair.scripts.iter_mut().for_each(|script| script.insert(1, Step::Replace(pair.holder)));
    assert_eq!(pair.leaks(&client).await, [].into());
}

#[tokio::test]
async fn spectators_learn_nothing_of_any_roll_even_after_a_resignation() {
    let (_engine, client) = serve(LIARS_DICE, &rust_example(LIARS_DICE)).await;
    let mut observers = Vec::new();
    for _ in 0..2 {
        let table = client.create(session_at(LIARS_DICE, 4, "")).await;
        let mut observer = Observer::begin(&client, table, &[], Times::Ignored).await;
        for step in [Step::Move(0, "3x2".into()), Step::Resign(1), Step::Move(2, "1x1".into())] {
            observer.play(&step).await;
        }
        observers.push(observer);
    }
    assert_eq!(observers[0].differences(&observers[1]), [].into());
}

/// Builds an example game with one piece of its `lib.rs` replaced by code that leaks a secret.
fn leaky(folder: &Path, id: &str, original: &str, replacement: &str) -> PathBuf {
    run_ok(
        Command::new("cp")
            .arg("-R")
            .arg(in_repository(&format!("games/examples/{id}/src")))
            .arg(folder),
    );
    let (source, library) = (folder.join("src/lib.rs"), library_in(folder, "leaky"));
    let text = fs::read_to_string(&source).unwrap();
    assert_eq!(text.matches(original).count(), 1, "{original}");
    fs::write(&source, text.replace(original, replacement)).unwrap();
    run_ok(rustc(&source, &library).arg("--crate-type=cdylib"));
    library
}

#[tokio::test]
async fn a_game_that_leaks_is_caught_on_the_channels_that_carry_the_leak() {
    use Channel::{Error, Event, Export, Replay, Reply};
    let in_error = r#"Sign::parse(text).map_err(|_| Refusal::invalid(format!("{self:?}")))"#;
    for (id, original, replacement, expected) in [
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
        let (_engine, client) = serve(id, &leaky(folder.path(), id, original, replacement)).await;
        let pair = match id {
            LIARS_DICE => pair_by_dice(&client, 2).await,
            _ => pair_by_move(&client, 0).await,
        };
        let leaks = pair.leaks(&client).await;
        assert!(expected.iter().all(|channel| leaks.contains(channel)), "{replacement}: {leaks:?}");
    }
}
