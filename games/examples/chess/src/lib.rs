//! Chess: rules from another crate, colours that swap, pictures, and positions without history.
//!
//! `cozy-chess` knows how the pieces move. This crate adds the draws, the notation and the board.

mod draws;
mod evaluation;
mod fen;
mod moves;
mod notation;
mod pictures;
mod scene;
mod search;

use cozy_chess::{Board, Color, File, Rank, Square};
use parlor_sdk::abilities::Role;
use parlor_sdk::{
    Advice, Effort, Game, Info, Json, Outcome, Reader, Refusal, Result, Scene, Seat, Setup, Turn,
    Viewer, Writer,
};

use moves::Play;

parlor_sdk::export_game!(Chess);

#[derive(Clone, Debug, PartialEq)]
pub struct Chess {
    board: Board,
    /// The seat that has the white pieces.
    white: Seat,
    /// The keys of the positions since the last capture or pawn move, without the present one.
    earlier: Vec<u64>,
    /// The seat whose time ran out.
    flagged: Option<Seat>,
}

impl Chess {
    fn seat(&self, colour: Color) -> Seat {
        if colour == Color::White { self.white } else { 1 - self.white }
    }

    fn colour(&self, seat: Seat) -> Color {
        if seat == self.white { Color::White } else { Color::Black }
    }

    fn outcome(&self) -> Option<Outcome> {
        if let Some(loser) = self.flagged {
            return Some(match draws::can_mate(&self.board, !self.colour(loser)) {
                true => Outcome::win(1 - loser, "time ran out"),
                false => Outcome::no_winner("time ran out, but the opponent cannot mate"),
            });
        }
        match (self.board.generate_moves(|_| true), self.board.checkers().is_empty()) {
            (true, _) => draws::reason(&self.board, &self.earlier).map(Outcome::no_winner),
            (false, true) => Some(Outcome::no_winner("stalemate")),
            (false, false) => {
                Some(Outcome::win(self.seat(!self.board.side_to_move()), "checkmate"))
            }
        }
    }

    /// The ranks from the eighth down, as FEN's letters with a dot for an empty square.
    fn rows(&self) -> Vec<String> {
        let letter = |square| match (self.board.piece_on(square), self.board.color_on(square)) {
            (Some(piece), Some(Color::White)) => char::from(piece).to_ascii_uppercase(),
            (piece, _) => piece.map_or('.', char::from),
        };
        let row = |&rank| File::ALL.iter().map(|&file| letter(Square::new(file, rank))).collect();
        Rank::ALL.iter().rev().map(row).collect()
    }
}

impl Game for Chess {
    type Move = Play;

    const INFO: Info = Info::new("chess", "Chess")
        .rules(include_str!("help/rules.txt"))
        .notation(include_str!("help/notation.txt"))
        .standings()
        .timing()
        .partial_positions();

    fn start(setup: &Setup) -> Result<Self> {
        let board = setup.position.as_deref().map_or_else(|| Ok(Board::default()), fen::parse)?;
        let games_played = setup.series.as_ref().map_or(0, |series| series.game_number - 1);
        Ok(Self { board, white: games_played as Seat % 2, earlier: Vec::new(), flagged: None })
    }

    fn turn(&self) -> Turn {
        self.outcome().map_or(Turn::Seat(self.seat(self.board.side_to_move())), Turn::Over)
    }

    fn roles(&self, _viewer: Viewer) -> Vec<Role> {
        (0..2).map(|seat| Role::new(if seat == self.white { "White" } else { "Black" })).collect()
    }

    fn legal_moves(&self, _seat: Seat) -> Vec<Play> {
        moves::legal(&self.board).into_iter().map(Play).collect()
    }

    fn apply(&mut self, _seat: Seat, Play(play): Play) -> Result<()> {
        let before = draws::key(&self.board);
        self.board.try_play(play).map_err(|_| Refusal::illegal("that move is not legal"))?;
        match self.board.halfmove_clock() {
            0 => self.earlier.clear(),
            _ => self.earlier.push(before),
        }
        Ok(())
    }

    fn parse_move(&self, _seat: Seat, text: &str) -> Result<Play> {
        notation::parse(&self.board, text).map(Play)
    }

    fn write_move(&self, _seat: Seat, Play(play): Play, _viewer: Viewer) -> String {
        notation::write(&self.board, play)
    }

    fn time_out(&self, seat: Seat) -> Option<Self> {
        Some(Self { flagged: Some(seat), ..self.clone() })
    }

    fn position(&self, _viewer: Viewer) -> String {
        self.board.to_string()
    }

    fn json(&self, _viewer: Viewer) -> Json {
        Json::new()
            .with("fen", self.board.to_string())
            .with("rows", self.rows())
            .with("white_seat", self.white)
            .with("check", !self.board.checkers().is_empty())
    }

    fn board(&self, _viewer: Viewer) -> String {
        let mut board = String::new();
        for (rank, row) in (1..=8).rev().zip(self.rows()) {
            board += &format!("{rank} {}\n", row.replace("", " ").trim_end());
        }
        board + "   a b c d e f g h\n"
    }

    fn scene(&self, viewer: Viewer, picks: &[&str]) -> Option<Scene> {
        Some(scene::draw(self, viewer, picks))
    }

    fn pictures() -> Vec<(String, String)> {
        pictures::all()
    }

    fn evaluate(&self, _effort: Effort) -> Option<Vec<f64>> {
        let value = search::value(&self.board);
        let is_to_move = |seat| self.colour(seat) == self.board.side_to_move();
        Some((0..2).map(|seat| if is_to_move(seat) { value } else { -value }).collect())
    }

    fn advise(&self, seat: Seat, effort: Effort, noise: u64) -> Option<Advice<Play>> {
        match effort {
            // The engine's search, with `evaluate`, makes a beginner's mistakes.
            Effort::Casual => None,
            Effort::Quick => search::advise(self, seat, 5_000, noise),
            Effort::Strong => search::advise(self, seat, 200_000, noise),
        }
    }

    fn save(&self, state: &mut Writer) {
        state.put(&self.board.to_string()).put(&self.white).put(&self.earlier).put(&self.flagged);
    }

    fn load(state: &mut Reader) -> Result<Self> {
        let (fen, white, earlier, flagged): (String, _, _, _) = state.get()?;
        let board = Board::from_fen(&fen, false).map_err(|why| Refusal::fault(why.to_string()))?;
        Ok(Self { board, white, earlier, flagged })
    }
}
