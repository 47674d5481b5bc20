//! Plays one game's rows by the rules, and adds the steps that the file only implies.

use parlor_sdk::{Game, Refusal, Result, Seat, TranscriptStep, Viewer};

use super::file::{MatFile, MatGame};
use super::quote;
use super::row::{CellContent, WrittenPlay};
use crate::action::Action;
use crate::board::OFF;
use crate::dice::Dice;
use crate::game::{Backgammon, Phase};
use crate::play::Play;

pub struct Replay {
    pub game: Backgammon,
    pub steps: Vec<TranscriptStep>,
    pub stated: Option<StatedResult>,
    /// The line being played.
    pub line: u32,
}

/// What a `Wins` cell says.
#[derive(Clone, Copy)]
pub struct StatedResult {
    pub winner: Option<Seat>,
    pub points: i32,
    pub wins_match: bool,
}

struct Entry<'a> {
    line: u32,
    content: CellContent<'a>,
    seat: Option<Seat>,
    /// Whether the row has two cells, in which case their columns are certain.
    is_paired: bool,
}

impl Replay {
    pub fn new(game: Backgammon, line: u32) -> Self {
        Self { game, steps: Vec::new(), stated: None, line }
    }

    /// Plays the game's rows. After a refusal, `line` is the line that caused it.
    pub fn play(&mut self, parsed: &MatFile, mat_game: &MatGame, column_swap: Seat) -> Result<()> {
        let entries = entries(parsed, mat_game, column_swap);
        for (index, entry) in entries.iter().enumerate() {
            self.line = entry.line;
            let next = entries.get(index + 1).map(|next| next.content);
            let play_goes_on =
                matches!(next, Some(CellContent::Roll { .. } | CellContent::Cube(_)));
            match entry.content {
                CellContent::Remark => {}
                CellContent::Wins { points, wins_match } => {
                    self.stated = Some(StatedResult { winner: entry.seat, points, wins_match });
                }
                // Some programs write that a beaver is taken.
                CellContent::Cube(Action::Take) if self.follows_beaver() => {}
                CellContent::Cube(action) => {
                    self.check_turn(entry)?;
                    self.cube_action(action)?;
                }
                CellContent::Roll { dice, play } => {
                    self.check_turn(entry)?;
                    let is_right = !entry.is_paired && play_goes_on;
                    let opener =
                        if is_right { 1 ^ column_swap } else { entry.seat.unwrap_or(column_swap) };
                    self.roll(dice, opener)?;
                    let is_truncated =
                        next.is_none() && parsed.unterminated_line == Some(entry.line);
                    self.move_checkers(play, play_goes_on, is_truncated)?;
                }
            }
        }
        Ok(())
    }

    fn follows_beaver(&self) -> bool {
        self.steps.last().is_some_and(|step| step.text == "beaver")
    }

    fn check_turn(&self, entry: &Entry) -> Result<()> {
        match self.game.phase {
            Phase::Opening => Ok(()),
            Phase::Over(_) => Err(Refusal::illegal("the game is already over")),
            _ if entry.is_paired && entry.seat != Some(self.game.to_act()) => {
                Err(Refusal::illegal("it is the other player's turn, so a play is missing"))
            }
            _ => Ok(()),
        }
    }

    fn cube_action(&mut self, action: Action) -> Result<()> {
        match (self.game.phase, action, self.game.why_no_double()) {
            (Phase::Rolling, Action::Double, Some(why)) => Err(Refusal::illegal(why)),
            _ => self.act(action),
        }
    }

    fn act(&mut self, action: Action) -> Result<()> {
        let (seat, before) = (self.game.to_act(), self.game.clone());
        self.game.act(action)?;
        let text = before.write_move(seat, action, Viewer::Referee);
        self.steps.push(TranscriptStep { line: self.line, seat: Some(seat), text });
        Ok(())
    }

    fn roll(&mut self, dice: Dice, opener: Seat) -> Result<()> {
        let mut faces = [dice.high(), dice.low()];
        match self.game.phase {
            Phase::Opening if opener == 1 => faces.reverse(),
            Phase::Opening | Phase::Rolling => {}
            _ => self.act(Action::Roll)?,
        }
        let text = format!("{}-{}", faces[0], faces[1]);
        self.game.roll(self.game.throw().parse(&text)?);
        self.steps.push(TranscriptStep { line: self.line, seat: None, text });
        Ok(())
    }

    fn move_checkers(
        &mut self,
        play: WrittenPlay,
        play_goes_on: bool,
        is_truncated: bool,
    ) -> Result<()> {
        let pass = Action::Play(Play::PASS);
        match play {
            WrittenPlay::Unplayed if !play_goes_on => Ok(()),
            WrittenPlay::Blank if !play_goes_on && self.game.actions() != [pass] => Ok(()),
            WrittenPlay::Blank | WrittenPlay::Unplayed => self.act(pass),
            WrittenPlay::Play(text) => match self.game.parse_move(self.game.to_act(), text) {
                Ok(Action::Play(play)) if is_truncated && self.may_be_longer(text, play) => Ok(()),
                Ok(action) => self.act(action),
                Err(_) if is_truncated => Ok(()),
                Err(why) => Err(Refusal::illegal(format!("{}: {why}", quote(text)))),
            },
        }
    }

    /// Whether a legal play could be the truncated start of another, as `13/1` is of `13/10(2)
    /// 8/5(2)`, or `2/0` of `2/0 1/0`.
    fn may_be_longer(&self, text: &str, play: Play) -> bool {
        let wins = self.game.board.after_unchecked(play).opponent().has_finished();
        let bears_off = play.steps().any(|step| step.to() == OFF);
        !wins && (bears_off || text.ends_with("/1") || text.ends_with("/2"))
    }
}

fn entries<'a>(parsed: &MatFile, mat_game: &MatGame<'a>, column_swap: Seat) -> Vec<Entry<'a>> {
    let mut entries = Vec::new();
    for (line, row) in &mat_game.rows {
        let is_paired = row.cells.len() > 1;
        for (index, cell) in row.cells.iter().enumerate() {
            let column = match index {
                0 | 1 if is_paired => Some(index),
                0 => parsed.columns.seat(cell),
                _ => None,
            };
            let seat = column.map(|column| column ^ column_swap);
            entries.push(Entry { line: *line, content: cell.content, seat, is_paired });
        }
    }
    entries
}
