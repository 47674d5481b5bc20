//! Generates the invalid texts and move codes that a careless or hostile player might send.

use parlor_plugins::Move;
use rand::RngExt;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;

const TEXTS: &[&str] = &[
    "",
    " ",
    "0",
    "-1",
    "256",
    "4294967296",
    "99999999999999999999999",
    "pass",
    "%s%s%n",
    "\"\\",
    "é",
    "a\u{301}1",
    "🎲",
    "\u{feff}",
    "a1\r\n",
    "-",
    "/",
    ",,",
    "a",
    "z9",
    "a0",
    "1/1",
];
const LETTERS: &[char] = &['0', '1', '9', 'a', 'z', 'X', ' ', '-', '/', ':', ',', '.', '*', 'é'];
const LONG: usize = 1000;

/// Returns some nonsense, some misspellings of a valid text, and one very long text.
pub(crate) fn texts(valid: &str, rng: &mut SmallRng) -> Vec<String> {
    let mut texts: Vec<String> = TEXTS.sample(rng, 6).map(|&text| text.into()).collect();
    texts.extend((0..8).map(|_| misspelt(valid, rng)));
    let unit = [valid, "9", "a "].choose(rng).copied().unwrap_or_default();
    texts.push(unit.repeat(LONG / unit.len().max(1)));
    texts
}

fn misspelt(valid: &str, rng: &mut SmallRng) -> String {
    let mut letters: Vec<char> = valid.chars().collect();
    let stray = LETTERS.choose(rng).copied().unwrap_or(' ');
    // A letter from elsewhere in the text is the likeliest to be accepted.
    let letter = letters.choose(rng).copied().filter(|_| rng.random()).unwrap_or(stray);
    let at = rng.random_range(0..=letters.len());
    match rng.random_range(0..5) {
        0 => letters.truncate(at),
        1 if at < letters.len() => _ = letters.remove(at),
        2 | 3 if at < letters.len() => letters[at] = letter,
        _ => letters.insert(at, letter),
    }
    letters.into_iter().collect()
}

/// Returns small numbers, extreme ones, and some that are close to valid codes.
pub(crate) fn codes(valid: &[Move], rng: &mut SmallRng) -> Vec<Move> {
    let mut codes: Vec<u64> = (0..12).chain([255, u32::MAX.into(), u64::MAX]).collect();
    codes.extend([rng.random_range(0..256), rng.random_range(0..65536), rng.random()]);
    for play in valid.sample(rng, 3) {
        let &Move::Code(code) = play else { continue };
        let bit = rng.random_range(0..=code.checked_ilog2().unwrap_or(0));
        codes.extend([code.wrapping_add(1), code.wrapping_sub(1), code ^ 1 << bit]);
        codes.extend([8, 16, 32, 63].map(|bit| code ^ 1 << bit));
    }
    codes.into_iter().map(Move::Code).collect()
}

/// The text with one of its numbers raised or lowered by one, which finds a list that stops short.
pub(crate) fn neighbours(valid: &str) -> Vec<String> {
    let numbers = valid.split(|letter: char| !letter.is_ascii_digit());
    let numbers =
        numbers.filter_map(|digits| Some((digits, i64::from(digits.parse::<u32>().ok()?))));
    let changed = |(digits, number): (&str, i64)| {
        [number - 1, number + 1].map(|other| valid.replacen(digits, &other.to_string(), 1))
    };
    numbers.flat_map(changed).collect()
}

/// `None` for a code or an order.
pub(crate) fn text_of(play: &Move) -> Option<String> {
    if let Move::Text(text) = play { Some(text.to_string()) } else { None }
}
