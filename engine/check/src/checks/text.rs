//! Checks that whatever a player types into a free-text move is refused, or stays as it was typed.
//!
//! Each awkward text is put between two marks, so that it can be found again in the game's JSON.

use std::collections::HashSet;

use anyhow::{Context, Result, bail};
use parlor_abi::MAX_MOVE_CHARS;
use parlor_core::rules::{Seat, Viewer};
use parlor_plugins::{Actor, Move};
use rand::RngExt;
use rand::seq::IndexedRandom;
use serde_json::Value;

use super::{Check, CheckContext, Frequency, garbage, notation, positions};
use crate::describe::{Label, Quoted, ensure_equal};
use crate::runner::Position;

pub(crate) const CHECK: Check = Check {
    name: "text",
    promise: "any text that a player types is refused, or is kept and shown as it is",
    frequency: Frequency::Often,
    run,
};

const MARKS: [&str; 2] = ["zqx", "xjq"];
const AWKWARD: &[&str] = &[
    "\"",
    "'",
    "\\n\\\\",
    "<b>&amp;</b>",
    "%%d%s%n",
    "{}{0}$&${a}`",
    ",;:|/=#",
    "🎲👩\u{200d}👧",
    "\u{202e}שלום\u{202c}",
    "e\u{301}ßİ語\u{2028}",
];
/// Words that mean something to a program. They get no marks, which would spoil that.
const SPECIAL: &[&str] = &["__proto__", "constructor", "null", "NaN", "-1", "0.5", "1e999"];
/// Each is repeated until the move is as long as a move may be.
const FILLERS: &[&str] = &["a", "🎲", "語", "\"", "a "];
const TEXTS_TRIED: usize = 2;
const MOVES_VARIED: usize = 3;
const WORDS_REPLACED: usize = 5;
/// A game may show a player's text only after others have moved.
const STEPS_PLAYED: usize = 2;

#[derive(Clone, Copy)]
enum Insert {
    Awkward(&'static str),
    Special(&'static str),
    Filler(&'static str),
}

fn run(context: &mut CheckContext) -> Result<()> {
    let current = context.current;
    // An accepted text takes many calls to check, so each makes the next one in its game rarer.
    if !context.one_in(1 + current.under_test.texts_accepted.get() / 2) {
        return Ok(());
    }
    let actors = context.sample_of(1, context.actors());
    for actor in actors.into_iter().filter(|&actor| current.has_text_moves(actor)) {
        let known = current.known(actor, context.rng.random())?;
        let (Actor::Seat(seat), true) = (actor, known.are_examples) else { continue };
        // A list may hold many votes and one remark, so one move is taken for each first word.
        let mut valid: Vec<String> = known.moves.iter().filter_map(garbage::text_of).collect();
        valid.sort();
        valid.dedup_by(|one, other| one.split(' ').next() == other.split(' ').next());
        let valid = valid.sample(&mut context.rng, MOVES_VARIED);
        let mut places: Vec<_> = valid.flat_map(|valid| gaps(valid)).collect();
        places.sort();
        places.dedup();
        let inserts = (AWKWARD.iter().copied().map(Insert::Awkward))
            .chain(SPECIAL.iter().copied().map(Insert::Special))
            .chain(FILLERS.iter().copied().map(Insert::Filler));
        for insert in context.sample_of(TEXTS_TRIED, inserts.collect()) {
            for (before, after) in &places {
                let inserted = insert.text(before.chars().count() + after.chars().count());
                let play = Move::Text(format!("{before}{inserted}{after}").into());
                check_move(context, seat, &play, &inserted)
                    .with_context(|| format!("if seat {seat} plays {}", Label(&play)))?;
            }
        }
    }
    Ok(())
}

/// The places in a valid move where a text may go: for one of its words, or at its end. Each is
/// given as what comes before and after it.
fn gaps(valid: &str) -> Vec<(String, String)> {
    let words: Vec<&str> = valid.split(' ').collect();
    let for_word = (0..words.len().min(WORDS_REPLACED)).map(|index| {
        let before = words[..index].iter().map(|word| format!("{word} ")).collect();
        (before, words[index + 1..].iter().map(|word| format!(" {word}")).collect())
    });
    for_word.chain([(format!("{valid} "), String::new())]).collect()
}

impl Insert {
    /// `others` is the number of characters in the rest of the move.
    fn text(self, others: usize) -> String {
        let [open, close] = MARKS;
        match self {
            Self::Awkward(text) => format!("{open}{text}{close}"),
            Self::Special(word) => word.into(),
            Self::Filler(unit) => {
                let room = MAX_MOVE_CHARS.saturating_sub(others + open.len() + close.len());
                let filling: String = unit.chars().cycle().take(room).collect();
                // A game may keep each word apart, so only one word can be looked for.
                if unit.contains(' ') { filling + "end" } else { format!("{open}{filling}{close}") }
            }
        }
    }
}

fn check_move(context: &mut CheckContext, seat: Seat, play: &Move, inserted: &str) -> Result<()> {
    let (current, actor) = (context.current, Actor::Seat(seat));
    let Ok(state) = current.try_apply(actor, play)? else { return Ok(()) };
    current.under_test.texts_accepted.update(|count| count + 1);
    notation::reads_back(current, actor, play)?;
    let viewers = [Viewer::Seat(seat), Viewer::Seat((seat + 1) % current.seats)];
    for viewer in viewers {
        current.write(actor, play, viewer)?;
    }
    ensure_intact(inserted, &[&current.write(actor, play, Viewer::Referee)?], "write()")?;
    let show = |position: &Position| {
        check_json(position, Viewer::Referee, inserted)?;
        viewers.into_iter().try_for_each(|viewer| {
            position.board(viewer)?;
            position.scene(viewer, &[])?;
            position.json(viewer).map(drop)
        })
    };
    let (next, rng) = (current.with(state)?, &mut context.rng);
    show(&next)?;
    positions::check_resumes(&next, context.history.setup, rng)?;
    next.random_play(STEPS_PLAYED, rng, show).map(drop)
}

fn check_json(position: &Position, viewer: Viewer, inserted: &str) -> Result<()> {
    let json = match serde_json::from_str(&position.json(viewer)?) {
        Ok(json) => json,
        Err(why) => bail!(
            "write_json() wrote text that a client cannot read, such as half of a character: {why}"
        ),
    };
    let mut strings = Vec::new();
    collect_strings(&json, &mut strings);
    ensure_intact(inserted, &strings, "write_json()")
}

fn collect_strings<'a>(value: &'a Value, strings: &mut Vec<&'a str>) {
    match value {
        Value::String(text) => strings.push(text),
        Value::Array(items) => items.iter().for_each(|item| collect_strings(item, strings)),
        Value::Object(members) => {
            strings.extend(members.keys().map(String::as_str));
            members.values().for_each(|member| collect_strings(member, strings));
        }
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}

/// If any of the strings holds the start of the inserted text, they must hold all of it.
fn ensure_intact(inserted: &str, strings: &[&str], function: &str) -> Result<()> {
    let [open, close] = MARKS;
    let strings: Vec<String> = strings.iter().map(|text| text.to_ascii_lowercase()).collect();
    let copies: Vec<&str> = strings.iter().flat_map(|text| text.split(open).skip(1)).collect();
    let Some(typed) = inserted.strip_prefix(open) else { return Ok(()) };
    let whole = |copy: &'_ str| copy.find(close).map(|end| copy[..end + close.len()].to_owned());
    // A game may split a text at a sign or a space, and keep the parts apart.
    let is_split = || {
        typed.contains(|letter: char| letter.is_ascii_punctuation() || letter.is_whitespace())
            && strings.iter().any(|text| text.contains(close) && !text.contains(open))
    };
    if copies.iter().filter_map(|copy| whole(copy)).any(|copy| is_tidied(typed, &copy))
        || is_split()
    {
        return Ok(());
    }
    let Some(copy) = copies.last() else { return Ok(()) };
    let what = format_args!("{function} changes the player's text {}", Quoted(inserted));
    ensure_equal(
        &inserted.into(),
        &format!("{open}{}", whole(copy).as_deref().unwrap_or(copy)),
        what,
    )
}

/// Whether `copy` is `typed` but for the ways in which a game may tidy a word on purpose. It may
/// change the case or spelling of letters beyond ASCII, and may drop every one of some sign.
fn is_tidied(typed: &str, copy: &str) -> bool {
    if typed.contains('\u{301}') {
        return true;
    }
    let kept: HashSet<char> = copy.chars().collect();
    typed.chars().filter(|it| it.is_ascii_alphanumeric() || kept.contains(it)).eq(copy.chars())
}
