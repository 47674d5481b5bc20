//! Asks GNU Backgammon about positions from seeded random games.

use std::io::Write;
use std::process::{Command, Stdio};

use parlor_backgammon::Backgammon;
use parlor_sdk::{Game, Match, MatchFormat, Turn, Viewer};

use crate::{Random, id, json, setup};

/// What gnubg prints for the commands, with each game set up in turn.
fn ask(games: &[Backgammon], commands: &str) -> Vec<String> {
    let mut script = "set player 0 human\nset display off\n\
                      set evaluation chequerplay evaluation plies 0\n"
        .to_owned();
    for game in games {
        let id = id(game);
        let (board, rest) = id.split_once(':').unwrap();
        script += &format!("set matchid {rest}\nset board {board}\nshow prompt\n{commands}\n");
    }
    let spawn = |program| {
        (Command::new(program).args(["-t", "-q", "-r"]).env("LC_ALL", "C"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
    };
    let mut gnubg = spawn("gnubg").or_else(|_| spawn("/usr/games/gnubg")).expect("gnubg runs");
    let mut input = gnubg.stdin.take().unwrap();
    let writer = std::thread::spawn(move || input.write_all(script.as_bytes()));
    let output = gnubg.wait_with_output().unwrap().stdout;
    writer.join().unwrap().unwrap();
    let output = String::from_utf8_lossy(&output);
    let answers: Vec<_> = output.split("The prompt is set to").skip(1).map(String::from).collect();
    assert_eq!(answers.len(), games.len());
    answers
}

#[test]
#[ignore = "needs gnubg"]
fn gnubg_lists_the_same_plays() {
    let (mut random, setup) = (Random::new(5), setup().with_option("cube", false));
    let mut games: Vec<_> = (0..20).flat_map(|_| random.game(&setup)).collect();
    games.retain(|game| json(game)["phase"] == "moving");
    assert!(games.len() > 1000);
    for (game, answer) in games.iter().zip(ask(&games, "hint 5000")) {
        let Turn::Seat(seat) = game.turn() else { unreachable!() };
        let hints = answer.lines().filter_map(|line| line.split_once("-ply")?.1.split_once("Eq.:"));
        let mut theirs: Vec<_> = hints.map(|(play, _)| play).collect();
        if answer.contains("no legal moves") {
            theirs.push("pass");
        }
        let read = |text| game.parse_move(seat, text).expect(&answer).into();
        let mut theirs: Vec<u64> = theirs.into_iter().map(read).collect();
        let mut ours: Vec<u64> = game.legal_moves(seat).into_iter().map(u64::from).collect();
        theirs.sort();
        ours.sort();
        assert_eq!(ours, theirs, "{}\n{}{answer}", id(game), game.board(Viewer::Referee));
    }
}

#[test]
#[ignore = "needs gnubg"]
fn gnubg_reads_our_ids_alike() {
    let (mut random, mut games) = (Random::new(6), Vec::new());
    for _ in 0..60 {
        let scores = [random.below(7) as i32, random.below(7) as i32];
        let format = random.pick(&[MatchFormat::Points(7), MatchFormat::Games(9)]);
        let jacoby = format == MatchFormat::Games(9) && random.below(2) == 0;
        let series = Match::new(format, 2, &scores, "");
        games.extend(random.game(&setup().with_match(series).with_option("jacoby", jacoby)));
    }
    // gnubg takes back a double on offer as it reads an ID.
    games
        .retain(|game| !["opening", "doubled", "over"].iter().any(|it| json(game)["phase"] == *it));
    assert!(games.len() > 300);
    for (game, answer) in games.iter().zip(ask(&games, "show board\nshow pipcount")) {
        let (id, state) = (id(game), json(game));
        let shown = answer.split_once("The pip counts are: ").expect(&answer);
        assert!(id.split(':').all(|part| shown.0.contains(part)), "{id}: {answer}");
        let numbers = shown.1.lines().next().unwrap().split([' ', ',', '.']);
        let pips: Vec<u64> = numbers.filter_map(|word| word.parse().ok()).collect();
        let on_roll = usize::from(state["on_roll"] == 1);
        let ours = [on_roll, 1 - on_roll].map(|seat| state["pips"][seat].as_u64().unwrap());
        assert_eq!(pips, ours, "{id}: {answer}");
        if state["cube"]["value"] != 1 {
            let mark = if state["cube"]["owner"] == 0 { " O: " } else { " X: " };
            let cube = format!("(Cube: {})", state["cube"]["value"]);
            let is_owner = |line: &str| line.contains(mark) && line.contains(&cube);
            assert!(shown.0.lines().any(is_owner), "{id}: {answer}");
        }
    }
}
