//! Plays the rows of one game, and notes the steps that the file leaves implied.

use parlor_sdk::{Game, Refusal, Result, Seat, TranscriptStep, Viewer};

use super::quote;
use super::row::{Deed, Written};
use super::sheet::{Page, Sheet};
use crate::action::Action;
use crate::board::OFF;
use crate::dice::Dice;
use crate::game::{Backgammon, Phase};
use crate::play::Play;

pub struct Replay {
    pub game: Backgammon,
    pub steps: Vec<TranscriptStep>,
    pub claim: Option<Claim>,
    /// The line being played.
    pub line: u32,
}

/// What a `Wins` cell says.
#[derive(Clone, Copy)]
pub struct Claim {
    pub winner: Option<Seat>,
    pub points: i32,
    pub the_match: bool,
}

struct Entry<'a> {
    line: u32,
    deed: Deed<'a>,
    seat: Option<Seat>,
    /// A row with two cells leaves no doubt about their columns.
    is_paired: bool,
}

impl Replay {
    pub fn new(game: Backgammon, line: u32) -> Self {
        Self { game, steps: Vec::new(), claim: None, line }
    }

    /// After a refusal, `line` is the one at fault.
    pub fn play(&mut self, sheet: &Sheet, page: &Page, swap: Seat) -> Result<()> {
        let entries = entries(sheet, page, swap);
        for (index, entry) in entries.iter().enumerate() {
            self.line = entry.line;
            let next = entries.get(index + 1).map(|next| next.deed);
            let play_goes_on = matches!(next, Some(Deed::Roll { .. } | Deed::Cube(_)));
            match entry.deed {
                Deed::Remark => {}
                Deed::Wins { points, the_match } => {
                    self.claim = Some(Claim { winner: entry.seat, points, the_match });
                }
                // Some programs write that a beaver is taken.
                Deed::Cube(Action::Take) if self.follows_beaver() => {}
                Deed::Cube(action) => {
                    self.check_turn(entry)?;
                    self.decide(action)?;
                }
                Deed::Roll { dice, play } => {
                    self.check_turn(entry)?;
                    let is_right = !entry.is_paired && play_goes_on;
                    let opener = if is_right { 1 ^ swap } else { entry.seat.unwrap_or(swap) };
                    self.roll(dice, opener)?;
                    let is_cut = next.is_none() && sheet.open_line == Some(entry.line);
                    self.move_checkers(play, play_goes_on, is_cut)?;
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

    fn decide(&mut self, action: Action) -> Result<()> {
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

    fn move_checkers(&mut self, play: Written, play_goes_on: bool, is_cut: bool) -> Result<()> {
        let pass = Action::Play(Play::PASS);
        match play {
            Written::Unplayed if !play_goes_on => Ok(()),
            Written::Blank if !play_goes_on && self.game.actions() != [pass] => Ok(()),
            Written::Blank | Written::Unplayed => self.act(pass),
            Written::Play(text) => match self.game.parse_move(self.game.to_act(), text) {
                Ok(Action::Play(play)) if is_cut && self.may_be_longer(text, play) => Ok(()),
                Ok(action) => self.act(action),
                Err(_) if is_cut => Ok(()),
                Err(why) => Err(Refusal::illegal(format!("{}: {why}", quote(text)))),
            },
        }
    }

    /// Whether a legal play could be the start of another: `13/1` of `13/10(2) 8/5(2)`, or
    /// `2/0` of `2/0 1/0`.
    fn may_be_longer(&self, text: &str, play: Play) -> bool {
        let wins = self.game.board.after_unchecked(play).opponent().has_finished();
        let bears_off = play.steps().any(|step| step.to() == OFF);
        !wins && (bears_off || text.ends_with("/1") || text.ends_with("/2"))
    }
}

fn entries<'a>(sheet: &Sheet, page: &Page<'a>, swap: Seat) -> Vec<Entry<'a>> {
    let mut entries = Vec::new();
    for (line, row) in &page.rows {
        let is_paired = row.cells.len() > 1;
        for (index, cell) in row.cells.iter().enumerate() {
            let column = match index {
                0 | 1 if is_paired => Some(index),
                0 => sheet.columns.seat(cell),
                _ => None,
            };
            let seat = column.map(|column| column ^ swap);
            entries.push(Entry { line: *line, deed: cell.deed, seat, is_paired });
        }
    }
    entries
}
