//! Converts a file to a transcript. The score is computed by the rules, and a warning is added
//! wherever the file disagrees.

use parlor_sdk::{
    MatchFormat, Refusal, Result, Seat, Transcript, TranscriptGame, TranscriptResult,
};

use super::file::{MatFile, MatGame};
use super::match_state::MatchState;
use super::replay::{Replay, StatedResult};
use super::row::CellContent;
use super::{count_points, quote};
use crate::action::Action;
use crate::board::Margin;
use crate::game::{Backgammon, Phase, Win};
use crate::stakes::HIGHEST_CUBE;

const MAX_WARNINGS: usize = 20;

pub fn read(file: &str) -> Result<Transcript> {
    let parsed = MatFile::parse(file)?;
    if let Some(variation) = parsed.tag("variation").filter(|name| !is_standard(name)) {
        let why = format!("the file is of {}, not of standard backgammon", quote(variation));
        return Err(Refusal::invalid(why));
    }
    let jacoby = on_off(&parsed, "jacoby");
    let mut transcript = Import::run(&parsed, jacoby == Some(true))?;
    // GNU Backgammon does not record the Jacoby rule. So try the file with it too, and keep the
    // reading that has fewer warnings.
    if jacoby.is_none() && parsed.length == 0 && !transcript.warnings.is_empty() {
        let other = Import::run(&parsed, true)?;
        transcript = std::cmp::min_by_key(transcript, other, |reading| reading.warnings.len());
    }
    let warnings = &mut transcript.warnings;
    if warnings.len() > MAX_WARNINGS {
        // Keep the last warning, which may say that the file is cut short.
        let left_out = warnings.drain(MAX_WARNINGS - 2..warnings.len() - 1).count();
        warnings.push(format!("{left_out} more warnings are left out"));
    }
    Ok(transcript)
}

fn is_standard(variation: &str) -> bool {
    ["", "backgammon", "standard"].contains(&variation.to_ascii_lowercase().as_str())
}

fn on_off(parsed: &MatFile, tag: &str) -> Option<bool> {
    match parsed.tag(tag)?.to_ascii_lowercase().as_str() {
        "on" | "true" | "yes" | "1" => Some(true),
        "off" | "false" | "no" | "0" => Some(false),
        _ => None,
    }
}

/// Reads the game's options from the tags. Some sites write money-play rules into matches too, and
/// those are ignored.
fn options(parsed: &MatFile, jacoby: bool) -> Vec<(String, String)> {
    let limit = parsed.tag("cubelimit").and_then(|limit| limit.parse().ok());
    let limit = limit.filter(|limit: &u16| limit.is_power_of_two() && *limit <= HIGHEST_CUBE);
    let is_money = parsed.length == 0;
    let beavers = on_off(parsed, "beaver") == Some(true)
        || parsed
            .games
            .iter()
            .flat_map(MatGame::contents)
            .any(|it| it == CellContent::Cube(Action::Beaver));
    let options = [
        ("cube_limit", limit.unwrap_or(HIGHEST_CUBE).to_string()),
        ("crawford", on_off(parsed, "crawford").unwrap_or(true).to_string()),
        ("jacoby", (is_money && jacoby).to_string()),
        ("beavers", (is_money && beavers).to_string()),
    ];
    options.map(|(name, value)| (name.into(), value)).into()
}

struct Import<'a> {
    parsed: &'a MatFile<'a>,
    names: [&'a str; 2],
    match_state: MatchState,
    transcript: Transcript,
    /// How far the file's scores differ from those by the rules. Only a change in this gets a
    /// warning.
    score_offset: [i64; 2],
}

impl<'a> Import<'a> {
    fn run(parsed: &'a MatFile, jacoby: bool) -> Result<Transcript> {
        let names = parsed.games[0].names;
        let transcript = Transcript {
            names: names.map(String::from).into(),
            format: Some(match parsed.length {
                0 => MatchFormat::Games(parsed.games.len() as u32),
                length => MatchFormat::Points(length),
            }),
            options: options(parsed, jacoby),
            ..Transcript::default()
        };
        let match_state = MatchState::of(&transcript);
        let mut import = Self { parsed, names, match_state, transcript, score_offset: [0, 0] };
        for (index, mat_game) in parsed.games.iter().enumerate() {
            if import.match_state.is_decided() {
                import.warn(mat_game.line, "the match is already won, so the rest is left out");
                break;
            }
            import.add_game(mat_game, parsed.games.get(index + 1))?;
        }
        import.warn_if_unfinished();
        Ok(import.transcript)
    }

    fn add_game(&mut self, mat_game: &MatGame, next: Option<&MatGame>) -> Result<()> {
        self.compare_scores(mat_game);
        let mut replay = Replay::new(self.match_state.begin_game()?, mat_game.line);
        let played = replay.play(self.parsed, mat_game, mat_game.column_swap(self.names));
        let win = played.and_then(|()| self.game_result(&replay, mat_game, next));
        let win =
            win.map_err(|why| Refusal::invalid(self.with_location(replay.line, &why.to_string())))?;
        let result = win.map(TranscriptResult::from);
        if let Some(result) = &result {
            self.match_state.end_game(&replay.game, result);
        }
        self.transcript.games.push(TranscriptGame { steps: replay.steps, result });
        Ok(())
    }

    fn game_result(
        &mut self,
        replay: &Replay,
        mat_game: &MatGame,
        next: Option<&MatGame>,
    ) -> Result<Option<Win>> {
        let Replay { game, line, .. } = replay;
        let scored = next.and_then(|next| self.change_of_score(mat_game, next));
        let stated = replay.stated.or(scored);
        let win = match (game.phase, stated) {
            (Phase::Over(ending), _) => game.win(ending),
            (_, Some(stated)) => {
                let winner = (scored.and_then(|scored| scored.winner).or(stated.winner))
                    .map_or_else(|| self.likely_winner(replay, stated), Ok)?;
                Win {
                    winner,
                    points: resignation_points(game, stated.points),
                    reason: "resignation",
                }
            }
            (_, None) if next.is_none() => return Ok(None),
            (_, None) => return Err(Refusal::invalid("the game stops here without a winner")),
        };
        match replay.stated {
            None => self.warn(*line, "no \"Wins\" follows, so the file may be cut short"),
            Some(stated) if stated.winner == Some(1 - win.winner) => {
                self.warn(*line, "\"Wins\" stands in the loser's column");
            }
            Some(stated) if stated.points != win.points => {
                let (written, by_rules) = (count_points(stated.points), win.points);
                self.warn(
                    *line,
                    &format!("the file gives {written}, but the rules give {by_rules}"),
                );
                self.score_offset[win.winner] += i64::from(stated.points) - i64::from(by_rules);
            }
            Some(_) => {}
        }
        Ok(Some(win))
    }

    /// Guesses who won by resignation, when the `Wins` cell has lost its column and no later score
    /// settles it.
    fn likely_winner(&mut self, replay: &Replay, stated: StatedResult) -> Result<Seat> {
        let only = |test: &dyn Fn(Seat) -> bool| (0..2).find(|&seat| test(seat) && !test(1 - seat));
        let scores = self.match_state.scores.map(|score| score.saturating_add(stated.points));
        if let Some(seat) =
            only(&|seat| stated.wins_match && self.match_state.is_won_at(scores[seat]))
        {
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

    fn written_scores(&self, mat_game: &MatGame) -> [i32; 2] {
        [0, 1].map(|seat| mat_game.scores[seat ^ mat_game.column_swap(self.names)])
    }

    fn change_of_score(&self, mat_game: &MatGame, next: &MatGame) -> Option<StatedResult> {
        let (before, after) = (self.written_scores(mat_game), self.written_scores(next));
        let gains =
            |&seat: &Seat| after[seat] > before[seat] && after[1 - seat] == before[1 - seat];
        let winner = (0..2).find(gains)?;
        let points = after[winner].saturating_sub(before[winner]);
        Some(StatedResult { winner: Some(winner), points, wins_match: false })
    }

    fn compare_scores(&mut self, mat_game: &MatGame) {
        let (written, by_rules) = (self.written_scores(mat_game), self.match_state.scores);
        let score_offset = [0, 1].map(|seat| i64::from(written[seat]) - i64::from(by_rules[seat]));
        if score_offset != self.score_offset && score_offset != [0, 0] && !mat_game.rows.is_empty()
        {
            let [written, by_rules] =
                [written, by_rules].map(|[left, right]| format!("{left}-{right}"));
            let why =
                format!("the file has the score at {written}, but its games make it {by_rules}");
            self.warn(mat_game.line, &why);
        }
        self.score_offset = score_offset;
    }

    fn warn_if_unfinished(&mut self) {
        let games = &self.transcript.games;
        let place = match games.last() {
            Some(TranscriptGame { result: None, .. }) => "in",
            _ if self.match_state.is_decided() => return,
            _ if self.match_state.length() == 0 && !self.parsed.ends_in_heading => return,
            _ => "after",
        };
        let why = format!("the file stops {place} game {}, with the match unfinished", games.len());
        self.transcript.warnings.push(why);
    }

    fn warn(&mut self, line: u32, why: &str) {
        self.transcript.warnings.push(self.with_location(line, why));
    }

    fn with_location(&self, line: u32, why: &str) -> String {
        format!("line {line}, game {}: {why}", self.match_state.number)
    }
}

/// Returns the smallest value of a resignation that covers the written points. Some sites write
/// only the points that were needed to win the match.
fn resignation_points(game: &Backgammon, written: i32) -> i32 {
    let most = if game.gammons_count() { Margin::Backgammon } else { Margin::Single };
    let covers = |points: &i32| *points >= written;
    let mut values = Margin::ALL.into_iter().filter(|&it| it <= most).map(|it| game.worth(it));
    values.find(covers).unwrap_or(game.worth(most))
}
