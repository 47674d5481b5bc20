//! Importing backgammon match files, including damaged ones and those in other encodings.

use std::fs;

use serde_json::{Value, json};
use tonic::Code;

use crate::support::*;
use crate::{MATCHES, export, import, sample, wins};

#[tokio::test]
async fn whole_matches_import_to_their_winners_and_points() {
    let engine = TestStore::sqlite().serve().await;
    let expected: Value = serde_json::from_str(&sample("expected.json")).unwrap();
    for name in MATCHES {
        let reply = import(&engine, sample(name)).await.unwrap();
        assert_eq!(reply.warnings, [""; 0], "{name}");
        let (session, expected) = (reply.session.unwrap(), &expected[name]);
        let games = expected["games"].as_array().unwrap().iter();
        let games: Vec<_> = games.map(|game| [&game["winner"], &game["points"]]).collect();
        assert_eq!(json!(wins(&session)), json!(games), "{name}");
        let scores: Vec<_> = session.seats.iter().map(|seat| seat.score).collect();
        assert_eq!(json!(scores), expected["final_score"], "{name}");
        assert_eq!(json!(session.winners), json!([expected["winner"]]), "{name}");
        assert_eq!(session.status(), pb::SessionStatus::Finished);
        assert!(
            session.imported && session.dice_commitment.is_empty() && session.dice_seed.is_empty()
        );
    }
}

#[tokio::test]
async fn a_file_imports_alike_in_every_encoding() {
    let engine = TestStore::memory().serve().await;
    let text = sample("m1-3pt.mat").replace("Alpha", "Søren").replace("Beta", "José");
    let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let files: [Vec<u8>; 7] = [
        text.clone().into(),
        text.replace('\n', "\r").into(),
        text.chars().map(|letter| letter as u8).collect(),
        marked.clone().into(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    for file in files {
        let reply = import(&engine, file).await.unwrap();
        let session = reply.session.unwrap();
        assert_eq!((wins(&session), reply.warnings), (vec![(1, 6)], vec![]));
        assert_eq!([&session.seats[0].name, &session.seats[1].name], ["Søren", "José"]);
    }
}

#[tokio::test]
async fn japanese_and_russian_names_are_read_in_their_windows_encodings() {
    let engine = TestStore::memory().serve().await;
    for (encoding, names) in [
        (encoding_rs::SHIFT_JIS, ["望月", "かげやま"]),
        (encoding_rs::WINDOWS_1251, ["Иван", "Пётр"]),
    ] {
        let text = sample("m1-3pt.mat").replace("Alpha", names[0]).replace("Beta", names[1]);
        let file = encoding.encode(&text).0.into_owned();
        let session = import(&engine, file).await.unwrap().session.unwrap();
        assert_eq!([&session.seats[0].name, &session.seats[1].name], names);
    }
}

#[tokio::test]
async fn a_file_cut_inside_a_character_imports_with_a_warning() {
    let engine = TestStore::memory().serve().await;
    let text = sample("m3-7pt.mat").replace("Alpha", "Søren");
    let (in_third_game_header, _) = text.match_indices('ø').nth(2).unwrap();
    let utf16 = text[..in_third_game_header].encode_utf16().flat_map(u16::to_le_bytes);
    for file in [text.as_bytes()[..=in_third_game_header].to_vec(), utf16.chain([0xf8]).collect()] {
        let reply = import(&engine, file).await.unwrap();
        let session = reply.session.unwrap();
        assert_eq!((wins(&session), &*session.seats[0].name), (vec![(1, 2), (0, 2)], "Søren"));
        assert!(reply.warnings[0].contains("stops after game 2"), "{:?}", reply.warnings);
        assert_eq!(session.status(), pb::SessionStatus::Aborted);
    }
}

#[tokio::test]
async fn a_game_may_stop_before_its_first_roll_or_in_the_middle_of_a_play() {
    let engine = TestStore::memory().serve().await;
    let text = sample("m3-7pt.mat");
    let second_game = text.find("Game 2").unwrap();
    for after in ["\n  1)", "/"] {
        let end = second_game + text[second_game..].find(after).unwrap() + 1;
        let reply = import(&engine, &text[..end]).await.unwrap();
        assert!(reply.warnings[0].contains("stops in game 2"), "{:?}", reply.warnings);
        assert_eq!(wins(&reply.session.unwrap()), [(1, 2)]);
    }
}

#[tokio::test]
async fn an_illegal_play_is_refused_with_its_line() {
    let engine = TestStore::memory().serve().await;
    let text = sample("m1-3pt.mat").replace("51: 13/8 24/23", "51: 24/19 24/23");
    let refusal = import(&engine, text).await.unwrap_err();
    assert_eq!(refusal.code(), Code::InvalidArgument);
    let why = "line 9, game 1: \"24/19 24/23\": your 19-point is blocked";
    assert!(refusal.message().contains(why), "{}", refusal.message());
}

#[tokio::test]
async fn a_file_past_the_stated_size_is_refused() {
    let engine = TestStore::memory().serve().await;
    let mut text = sample("m1-3pt.mat");
    text += &" ".repeat(1024 * 1024 - text.len());
    assert!(import(&engine, text.clone()).await.is_ok());
    let refusal = import(&engine, text + " ").await.unwrap_err();
    assert_eq!(refusal.code(), Code::ResourceExhausted, "{}", refusal.message());
}

#[tokio::test]
async fn the_manuals_file_exports_as_it_was_imported() {
    let engine = TestStore::memory().serve().await;
    let page = fs::read_to_string("../docs/players/match-files.md").unwrap();
    let file = page.split("```").nth(1).unwrap().strip_prefix("text\n").unwrap();
    let reply = import(&engine, file).await.unwrap();
    assert_eq!(export(&engine, &reply.session.unwrap(), &reply.owner_token).await.unwrap(), file);
}
