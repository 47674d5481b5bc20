//! From a file to a transcript. The rules keep the score, and where the file differs, it warns.

use parlor_sdk::{
    MatchFormat, Refusal, Result, Seat, Transcript, TranscriptGame, TranscriptResult,
};

use super::replay::{Claim, Replay};
use super::row::Deed;
use super::series::Series;
use super::sheet::{Page, Sheet};
use super::{count_points, quote};
use crate::action::Action;
use crate::board::Margin;
use crate::game::{Backgammon, Phase, Win};
use crate::stakes::HIGHEST_CUBE;

const MOST_WARNINGS: usize = 20;

pub fn read(file: &str) -> Result<Transcript> {
    let sheet = Sheet::parse(file)?;
    if let Some(variation) = sheet.tag("variation").filter(|name| !is_standard(name)) {
        let why = format!("the file is of {}, not of standard backgammon", quote(variation));
        return Err(Refusal::invalid(why));
    }
    let jacoby = switch(&sheet, "jacoby");
    let mut transcript = Import::run(&sheet, jacoby == Some(true))?;
    // GNU Backgammon does not write the rule down, so only the points can tell.
    if jacoby.is_none() && sheet.length == 0 && !transcript.warnings.is_empty() {
        let other = Import::run(&sheet, true)?;
        transcript = std::cmp::min_by_key(transcript, other, |reading| reading.warnings.len());
    }
    let warnings = &mut transcript.warnings;
    if warnings.len() > MOST_WARNINGS {
        // The last one may say that the file is cut short.
        let left_out = warnings.drain(MOST_WARNINGS - 2..warnings.len() - 1).count();
        warnings.push(format!("{left_out} more warnings are left out"));
    }
    Ok(transcript)
}

fn is_standard(variation: &str) -> bool {
    ["", "backgammon", "standard"].contains(&variation.to_ascii_lowercase().as_str())
}

fn switch(sheet: &Sheet, tag: &str) -> Option<bool> {
    match sheet.tag(tag)?.to_ascii_lowercase().as_str() {
        "on" | "true" | "yes" | "1" => Some(true),
        "off" | "false" | "no" | "0" => Some(false),
        _ => None,
    }
}

/// Sites also write the money rules into matches, where they mean nothing.
fn options(sheet: &Sheet, jacoby: bool) -> Vec<(String, String)> {
    let limit = sheet.tag("cubelimit").and_then(|limit| limit.parse().ok());
    let limit = limit.filter(|limit: &u16| limit.is_power_of_two() && *limit <= HIGHEST_CUBE);
    let is_money = sheet.length == 0;
    let beavers = switch(sheet, "beaver") == Some(true)
        || sheet.games.iter().flat_map(Page::deeds).any(|it| it == Deed::Cube(Action::Beaver));
    let options = [
        ("cube_limit", limit.unwrap_or(HIGHEST_CUBE).to_string()),
        ("crawford", switch(sheet, "crawford").unwrap_or(true).to_string()),
        ("jacoby", (is_money && jacoby).to_string()),
        ("beavers", (is_money && beavers).to_string()),
    ];
    options.map(|(name, value)| (name.into(), value)).into()
}

struct Import<'a> {
    sheet: &'a Sheet<'a>,
    names: [&'a str; 2],
    series: Series,
    transcript: Transcript,
    /// By how much the file's scores have differed from the rules', to warn only of a change.
    drift: [i64; 2],
}

impl<'a> Import<'a> {
    fn run(sheet: &'a Sheet, jacoby: bool) -> Result<Transcript> {
        let names = sheet.games[0].names;
        let transcript = Transcript {
            names: names.map(String::from).into(),
            format: Some(match sheet.length {
                0 => MatchFormat::Games(sheet.games.len() as u32),
                length => MatchFormat::Points(length),
            }),
            options: options(sheet, jacoby),
            ..Transcript::default()
        };
        let series = Series::of(&transcript);
        let mut import = Self { sheet, names, series, transcript, drift: [0, 0] };
        for (index, page) in sheet.games.iter().enumerate() {
            if import.series.is_decided() {
                import.warn(page.line, "the match is already won, so the rest is left out");
                break;
            }
            import.add_game(page, sheet.games.get(index + 1))?;
        }
        import.warn_if_unfinished();
        Ok(import.transcript)
    }

    fn add_game(&mut self, page: &Page, next: Option<&Page>) -> Result<()> {
        self.compare_scores(page);
        let mut replay = Replay::new(self.series.begin_game()?, page.line);
        let played = replay.play(self.sheet, page, page.swap(self.names));
        let win = played.and_then(|()| self.decide(&replay, page, next));
        let win = win.map_err(|why| Refusal::invalid(self.at(replay.line, &why.to_string())))?;
        let result = win.map(TranscriptResult::from);
        if let Some(result) = &result {
            self.series.end_game(&replay.game, result);
        }
        self.transcript.games.push(TranscriptGame { steps: replay.steps, result });
        Ok(())
    }

    fn decide(&mut self, replay: &Replay, page: &Page, next: Option<&Page>) -> Result<Option<Win>> {
        let Replay { game, line, .. } = replay;
        let scored = next.and_then(|next| self.change_of_score(page, next));
        let claim = replay.claim.or(scored);
        let win = match (game.phase, claim) {
            (Phase::Over(ending), _) => game.win(ending),
            (_, Some(claim)) => {
                let winner = (scored.and_then(|scored| scored.winner).or(claim.winner))
                    .map_or_else(|| self.likely_winner(replay, claim), Ok)?;
                Win { winner, points: conceded(game, claim.points), reason: "resignation" }
            }
            (_, None) if next.is_none() => return Ok(None),
            (_, None) => return Err(Refusal::invalid("the game stops here without a winner")),
        };
        match replay.claim {
            None => self.warn(*line, "no \"Wins\" follows, so the file may be cut short"),
            Some(claim) if claim.winner == Some(1 - win.winner) => {
                self.warn(*line, "\"Wins\" stands in the loser's column");
            }
            Some(claim) if claim.points != win.points => {
                let (written, ruled) = (count_points(claim.points), win.points);
                self.warn(*line, &format!("the file gives {written}, but the rules give {ruled}"));
                self.drift[win.winner] += i64::from(claim.points) - i64::from(ruled);
            }
            Some(_) => {}
        }
        Ok(Some(win))
    }

    /// For a resignation whose column is lost, with no later score to go by.
    fn likely_winner(&mut self, replay: &Replay, claim: Claim) -> Result<Seat> {
        let only = |test: &dyn Fn(Seat) -> bool| (0..2).find(|&seat| test(seat) && !test(1 - seat));
        let scores = self.series.scores.map(|score| score.saturating_add(claim.points));
        if let Some(seat) = only(&|seat| claim.the_match && self.series.is_won_at(scores[seat])) {
            return Ok(seat);
        }
        let pips = |seat| replay.game.side(seat).pips();
        let leader = only(&|seat| pips(seat) * 3 <= pips(1 - seat) * 2).ok_or_else(|| {
            Refusal::invalid("it is not clear who wins: indent \"Wins\" to the winner's column")
        })?;
        let name = quote(self.names[leader]);
        let why = format!("\"Wins\" has lost its column, and is given to {name}, who is far ahead");
        self.warn(replay.line, &why);
        Ok(leader)
    }

    fn written_scores(&self, page: &Page) -> [i32; 2] {
        [0, 1].map(|seat| page.scores[seat ^ page.swap(self.names)])
    }

    fn change_of_score(&self, page: &Page, next: &Page) -> Option<Claim> {
        let (before, after) = (self.written_scores(page), self.written_scores(next));
        let gains =
            |&seat: &Seat| after[seat] > before[seat] && after[1 - seat] == before[1 - seat];
        let winner = (0..2).find(gains)?;
        let points = after[winner].saturating_sub(before[winner]);
        Some(Claim { winner: Some(winner), points, the_match: false })
    }

    fn compare_scores(&mut self, page: &Page) {
        let (written, ruled) = (self.written_scores(page), self.series.scores);
        let drift = [0, 1].map(|seat| i64::from(written[seat]) - i64::from(ruled[seat]));
        if drift != self.drift && drift != [0, 0] && !page.rows.is_empty() {
            let [written, ruled] = [written, ruled].map(|[left, right]| format!("{left}-{right}"));
            let why = format!("the file has the score at {written}, but its games make it {ruled}");
            self.warn(page.line, &why);
        }
        self.drift = drift;
    }

    fn warn_if_unfinished(&mut self) {
        let games = &self.transcript.games;
        let place = match games.last() {
            Some(TranscriptGame { result: None, .. }) => "in",
            _ if self.series.is_decided() => return,
            _ if self.series.length() == 0 && !self.sheet.ends_in_heading => return,
            _ => "after",
        };
        let why = format!("the file stops {place} game {}, with the match unfinished", games.len());
        self.transcript.warnings.push(why);
    }

    fn warn(&mut self, line: u32, why: &str) {
        self.transcript.warnings.push(self.at(line, why));
    }

    fn at(&self, line: u32, why: &str) -> String {
        format!("line {line}, game {}: {why}", self.series.number)
    }
}

/// The least that a resignation can be worth and still cover the written points. Some sites
/// write only what the match needed.
fn conceded(game: &Backgammon, written: i32) -> i32 {
    let most = if game.gammons_count() { Margin::Backgammon } else { Margin::Single };
    let covers = |points: &i32| *points >= written;
    let mut values = Margin::ALL.into_iter().filter(|&it| it <= most).map(|it| game.worth(it));
    values.find(covers).unwrap_or(game.worth(most))
}
