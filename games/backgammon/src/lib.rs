//! Backgammon with the doubling cube. White is seat 0.
//!
//! [`Backgammon`] is the whole game. [`board`], [`dice`] and [`play`] cover only the movement of
//! checkers, for programs that search or train: see [`board::Board::plays`]. [`bot`] is the
//! computer player.

mod action;
pub mod board;
pub mod bot;
pub mod dice;
mod game;
mod illegal_play;
mod legal;
mod mat;
mod match_file;
mod mover;
mod notation;
pub mod play;
mod position;
mod saved;
mod scene;
mod sgf;
mod stakes;
mod view;

use parlor_sdk::analysis::{Analysis, Subject};
use parlor_sdk::transcript::MatchTranscript;
use parlor_sdk::{
    Advice, Concession, Effort, Game, Info, Json, Reader, Refusal, Result, Scene, Seat, Seats,
    Setup, Shape, Transcript, Turn, Verdict, Viewer, Writer,
};

pub use action::Action;
pub use game::Backgammon;
use game::Phase;
use notation::ParsedMove;
use play::Play;

parlor_sdk::export_game!(Backgammon);

const NAMES: [&str; 2] = ["White", "Black"];

impl Game for Backgammon {
    type Move = Action;

    const INFO: Info = Info::new("backgammon", "Backgammon")
        .seat_names(&NAMES)
        .rules(include_str!("help/rules.txt"))
        .notation(include_str!("help/notation.txt"))
        .analysis()
        .record_formats(match_file::FORMATS)
        // Analysis adds some 2 KB to each move.
        .large_record_formats(&["sgf"])
        .options(stakes::OPTIONS);

    fn start(setup: &Setup) -> Result<Self> {
        position::start(setup)
    }

    fn turn(&self) -> Turn {
        self.next_turn()
    }

    fn legal_moves(&self, _seat: Seat) -> Vec<Action> {
        self.actions()
    }

    fn apply(&mut self, _seat: Seat, action: Action) -> Result<()> {
        self.act(action)
    }

    fn parse_move(&self, _seat: Seat, text: &str) -> Result<Action> {
        let pass = Action::Play(Play::PASS);
        match (notation::parse(text)?, self.phase) {
            (ParsedMove::Decision(action), _) => Ok(action),
            (ParsedMove::Pass, Phase::Doubled) => Ok(Action::Drop),
            (ParsedMove::Pass, _) => Ok(pass),
            (ParsedMove::Segments { dice: Some(typed), .. }, Phase::Moving(dice))
                if typed != dice =>
            {
                Err(Refusal::illegal(format!("the roll is {dice}, not {typed}")))
            }
            (ParsedMove::Segments { segments, .. }, Phase::Moving(dice)) => {
                notation::resolve(&self.board, dice, &segments).map(Action::Play)
            }
            (ParsedMove::Segments { .. }, _) => Err(self.wrong_phase(pass)),
        }
    }

    fn write_move(&self, _seat: Seat, action: Action, _viewer: Viewer) -> String {
        notation::write_action(&self.board, action)
    }

    fn position(&self, _viewer: Viewer) -> String {
        position::write(self)
    }

    fn json(&self, _viewer: Viewer) -> Json {
        view::json(self)
    }

    fn board(&self, viewer: Viewer) -> String {
        match viewer {
            Viewer::Seat(seat @ (0 | 1)) => view::draw(self, seat),
            _ => view::draw(self, self.to_act()),
        }
    }

    fn scene(&self, viewer: Viewer, picks: &[&str]) -> Option<Scene> {
        let mut scene = scene::draw(self, Seat::from(viewer == Viewer::Seat(1)), picks);
        // A spectator sees the board from the first seat's side, but has none of its choices.
        scene.cells.retain(|cell| viewer != Viewer::Spectator || cell.shape != Shape::Button);
        Some(scene)
    }

    fn pictures() -> Vec<(String, String)> {
        scene::PICTURES.map(|(id, svg)| (id.into(), svg.into())).into()
    }

    fn save(&self, state: &mut Writer) {
        saved::save(self, state);
    }

    fn load(state: &mut Reader) -> Result<Self> {
        saved::load(state)
    }

    fn apply_chance(&mut self, outcome: u64) {
        self.roll(outcome);
    }

    fn write_chance(&self, outcome: u64, _viewer: Viewer) -> String {
        let [first, second] = self.throw().faces(outcome);
        format!("{first}-{second}")
    }

    fn parse_chance(&self, text: &str) -> Result<u64> {
        self.throw().parse(text)
    }

    fn forfeit(&self, seat: Seat) -> Option<Self> {
        let mut game = self.clone();
        game.forfeit_by(seat);
        Some(game)
    }

    fn evaluate(&self, effort: Effort) -> Option<Vec<f64>> {
        Some(bot::evaluate(self, effort).map(f64::from).into())
    }

    fn worth(&self, seat: Seat, _winners: Seats, points: &[i32]) -> Option<f64> {
        (seat < NAMES.len()).then(|| bot::worth(self, seat, points).into())
    }

    fn advise(&self, seat: Seat, effort: Effort, _noise: u64) -> Option<Advice<Action>> {
        let ranked = bot::advise(self, seat, effort).into_iter();
        let moves = ranked.map(|(action, equity)| (action, equity.into())).collect();
        Some(Advice { moves, verdict: Verdict::Estimate })
    }

    fn analyse(&self, subject: Subject<Action>, _noise: u64) -> Option<Analysis<Action>> {
        bot::analyse(self, subject)
    }

    fn luck(&self, outcome: u64) -> Option<(Seat, f64)> {
        bot::luck(self, outcome)
    }

    fn concessions(&self, seat: Seat) -> Vec<Concession> {
        self.ways_to_concede(seat)
    }

    fn read_record(format: &str, file: &str) -> Result<Transcript> {
        Self::read_match(format, file)?.into_plain().map_err(Refusal::invalid)
    }

    fn write_record(format: &str, transcript: &Transcript) -> Result<String> {
        Self::write_match(format, &transcript.clone().into())
    }

    fn read_match(format: &str, file: &str) -> Result<MatchTranscript> {
        match_file::read(format, file)
    }

    fn write_match(format: &str, transcript: &MatchTranscript) -> Result<String> {
        match_file::write(format, transcript)
    }

    fn carry(&self, _winners: Seats) -> String {
        if self.score.at_match_point() > 0 { stakes::POST_CRAWFORD.into() } else { String::new() }
    }
}
