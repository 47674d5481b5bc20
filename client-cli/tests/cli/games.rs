//! Whole games, played through the prompt.

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::Value;

use crate::process::Process;
use crate::world::World;

/// Answers the prompts of a `parlor --json` with legal moves.
pub struct Player {
    pub process: Process,
    random: StdRng,
    /// Every event heard so far.
    pub events: Vec<Value>,
}

impl Player {
    pub fn new(process: Process) -> Self {
        Self { process, random: StdRng::seed_from_u64(7), events: Vec::new() }
    }

    /// Reads the next object. Gives a move if it is a prompt, and the session in any case.
    pub fn listen(&mut self) -> (Option<String>, Value) {
        let mut line = self.process.out.json();
        self.events.extend(line.get("event").cloned());
        let choice = line.get("prompt").map(|_| {
            let mut moves = line["session"]["view"]["legal_moves"].as_array().unwrap().clone();
            assert_ne!(moves, ["pass"], "a forced pass was prompted for");
            // Declining a double would cut the game short.
            moves.retain(|it| it != "drop" && (it != "double" || self.random.random_bool(0.1)));
            moves.choose(&mut self.random).unwrap().as_str().unwrap().to_owned()
        });
        (choice, line["session"].take())
    }

    /// Gives the finished session.
    pub fn play_out(&mut self) -> Value {
        loop {
            match self.listen() {
                (Some(choice), _) => self.process.enter(&choice),
                (None, session) if session["status"] == "SESSION_STATUS_FINISHED" => {
                    return session;
                }
                (None, _) => {}
            }
        }
    }
}

fn plays_to_the_end(setup: &str) {
    let world = World::new();
    let mut player = Player::new(world.spawn(&format!("--json play {setup}")));
    let session = player.play_out();
    assert_ne!(session["results"][0]["reason"].as_str().unwrap(), "");
    assert_eq!(session["version"], player.events.len());

    let ended = player.process.end();
    assert_eq!(ended.err, "");
    let out = ended.ok();
    let after_end = out.lines().skip_while(|line| !line.contains("\"finished\":")).skip(1);
    let verdict = |line| serde_json::from_str::<Value>(line).unwrap()["dice"]["verdict"].take();
    let has_draws = player.events.iter().any(|event| event.get("chance").is_some());
    let expected = if has_draws { &["checked"][..] } else { &[] };
    assert_eq!(after_end.map(verdict).collect::<Vec<_>>(), expected);
}

#[test]
fn noughts_and_crosses() {
    plays_to_the_end("noughts-and-crosses");
}

#[test]
fn backgammon() {
    plays_to_the_end("backgammon");
}

#[test]
fn pebbles_and_pits() {
    plays_to_the_end("pebbles-and-pits -o pebbles=6 -o quiet_limit=20");
}

#[test]
fn peg_solitaire() {
    plays_to_the_end("peg-solitaire");
}
