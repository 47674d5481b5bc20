//! A game written against the first released SDK. Never edit it: it must go on compiling as it is.
//!
//! It implements every method of `Game`, matches each exhaustive enum without a catch-all arm, and
//! builds each open struct from a literal.

use parlor_sdk::*;

export_game!(Toll);

const GOAL: u8 = 6;

#[derive(Clone)]
pub struct Toll {
    paid: [u8; 2],
    mover: Seat,
    /// The most that the mover may pay, once it is rolled.
    roll: Option<u8>,
}

impl Game for Toll {
    type Move = u8;

    const INFO: Info = Info::new("toll", "Toll")
        .seats(2, 2)
        .seat_names(&["Left", "Right"])
        .rules_versions(&[1])
        .rules("Pay at most what you roll. The first to pay six wins.")
        .notation("A move is a number. A position is both sums, the mover and the roll.")
        .options(&[OptionSpec::integer("first", 0, 1, "Who begins").default("0")]);

    fn start(setup: &Setup) -> Result<Self> {
        match setup.series.as_ref().map(|series: &Match| series.format) {
            None
            | Some(MatchFormat::BestOf(_) | MatchFormat::Points(_) | MatchFormat::Games(_)) => {}
        }
        let usual = Self { paid: [0; 2], mover: setup.option("first")?, roll: None };
        let Some(position) = &setup.position else { return Ok(usual) };
        match position.split(' ').map(str::parse).collect::<Vec<_>>()[..] {
            [Ok(left @ 0..GOAL), Ok(right @ 0..GOAL), Ok(mover @ 0..2), Ok(roll @ 0..4)] => {
                let roll = (roll > 0).then_some(roll);
                Ok(Self { paid: [left, right], mover: mover.into(), roll, ..usual })
            }
            _ => Err(Refusal::invalid("a position is four numbers")),
        }
    }

    fn turn(&self) -> Turn {
        let win: fn(Seat, &'static str) -> Outcome = Outcome::win;
        let has_won = |&seat: &Seat| self.paid[seat] >= GOAL;
        match ((0..2).find(has_won), self.roll) {
            (Some(seat), _) => Turn::Over(win(seat, "the toll is paid").with_points(seat, 2)),
            (None, Some(_)) => Turn::Seat(self.mover),
            (None, None) => Turn::Chance(3),
        }
    }

    fn legal_moves(&self, _seat: Seat) -> Vec<u8> {
        (1..=self.roll.unwrap_or(0)).collect()
    }

    fn apply(&mut self, seat: Seat, amount: u8) -> Result<()> {
        if !self.legal_moves(seat).contains(&amount) {
            return Err(Refusal::illegal("pay at most the roll"));
        }
        self.paid[seat] += amount;
        (self.mover, self.roll) = (1 - seat, None);
        Ok(())
    }

    fn parse_move(&self, _seat: Seat, text: &str) -> Result<u8> {
        text.parse().map_err(|_| Refusal::Invalid("a move is a number".into()))
    }

    fn write_move(&self, _seat: Seat, amount: u8, viewer: Viewer) -> String {
        match viewer {
            Viewer::Seat(_) | Viewer::Spectator | Viewer::Referee => amount.to_string(),
        }
    }

    fn position(&self, _viewer: Viewer) -> String {
        format!("{} {} {} {}", self.paid[0], self.paid[1], self.mover, self.roll.unwrap_or(0))
    }

    fn json(&self, _viewer: Viewer) -> Json {
        Json::new().with("paid", self.paid).with("roll", self.roll)
    }

    fn board(&self, _viewer: Viewer) -> String {
        let next = match self.turn() {
            Turn::Seat(_) | Turn::Seats(_) => "pay",
            Turn::Chance(_) => "roll",
            Turn::Over(_) => "over",
        };
        format!("{:?} {next}\n", self.paid)
    }

    fn save(&self, state: &mut Writer) {
        state.put(&self.paid).put(&self.mover).put(&self.roll);
    }

    fn load(state: &mut Reader) -> Result<Self> {
        Ok(Self { paid: state.get()?, mover: state.get()?, roll: state.get()? })
    }

    fn scene(&self, _viewer: Viewer, picks: &[&str]) -> Option<Scene> {
        let mut scene = Scene::new(21, 4, 0x202020);
        scene.side(Some(0), 0xffffff, 'L');
        scene.label([0, 3, 21], "Toll");
        for amount in self.legal_moves(self.mover) {
            let cell: &mut Cell =
                scene.cell(amount, Shape::Square, 0x808080, [7 * (amount - 1), 0, 7, 3]);
            cell.stacking(Stacking::Heap)
                .piece(Some(0), Form::Disc, amount.into())
                .pickable(picks.is_empty());
            match cell.shape {
                Shape::None | Shape::Panel | Shape::Square | Shape::Round => {}
                Shape::Hexagon | Shape::Up | Shape::Down | Shape::Button => {}
            }
            let (Stacking::Heap | Stacking::Up | Stacking::Down) = cell.stacking;
            let (Form::Disc | Form::Ring | Form::Cross | Form::Tile) = cell.pieces[0].form;
        }
        scene.play = picks.concat();
        Some(scene)
    }

    fn apply_chance(&mut self, outcome: u64) {
        self.roll = Some(outcome as u8 + 1);
    }

    fn write_chance(&self, outcome: u64, _viewer: Viewer) -> String {
        outcome.to_string()
    }

    fn parse_chance(&self, text: &str) -> Result<u64> {
        text.parse().map_err(|_| Refusal::invalid("a roll is a number"))
    }

    fn forfeit(&self, seat: Seat) -> Option<Self> {
        let mut game = self.clone();
        game.paid[1 - seat] = GOAL;
        Some(game)
    }

    fn carry(&self, winners: Seats) -> String {
        winners.iter().count().to_string()
    }

    fn sample(&self, _viewer: Viewer, _noise: u64) -> Self {
        self.clone()
    }

    fn random_move(&self, _seat: Seat, mut below: impl FnMut(usize) -> usize) -> u8 {
        1 + below(self.roll.unwrap_or(1).into()) as u8
    }

    fn evaluate(&self, effort: Effort) -> Option<Vec<f64>> {
        let (Effort::Casual | Effort::Quick | Effort::Strong) = effort;
        let lead = (f64::from(self.paid[0]) - f64::from(self.paid[1])) / f64::from(GOAL);
        Some(vec![lead, -lead])
    }

    fn worth(&self, seat: Seat, _winners: Seats, points: &[i32]) -> Option<f64> {
        Some(f64::from(points[seat] - points[1 - seat]))
    }

    fn advise(&self, _seat: Seat, _effort: Effort, _noise: u64) -> Option<Advice<u8>> {
        let advice = Advice { moves: vec![(self.roll?, 0.0)], verdict: Verdict::Estimate };
        let (Verdict::Estimate | Verdict::Won | Verdict::Lost | Verdict::Drawn | Verdict::Unknown) =
            advice.verdict;
        Some(advice)
    }

    fn concessions(&self, _seat: Seat) -> Vec<Concession> {
        vec![Concession { name: "single", points: 1 }]
    }

    fn read_record(_format: &str, file: &str) -> Result<Transcript> {
        let steps = vec![TranscriptStep { line: 1, seat: None, text: file.into() }];
        let result =
            Some(TranscriptResult { winners: vec![], points: vec![0, 0], reason: "agreed".into() });
        Ok(Transcript {
            rules_version: None,
            names: vec![String::new(); 2],
            format: None,
            options: vec![],
            position: String::new(),
            games: vec![TranscriptGame { steps, result }],
            warnings: vec![],
        })
    }

    fn write_record(_format: &str, transcript: &Transcript) -> Result<String> {
        Ok(transcript.to_string())
    }
}

pub fn count_moves() -> Result<u64> {
    let mut game = Toll::start(&Setup::of::<Toll>().with_seats(2).with_position("0 0 0 3"))?;
    let first = testing::legal_moves(&game).remove(0);
    testing::play(&mut game, &first)?;
    Ok(testing::perft(&game, 2))
}
