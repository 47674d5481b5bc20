//! All that the engine asks of a game, as values that can cross to another process.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{
    Advice, Concession, Exploration, Played, ProposedEnding, Rules, RulesError, Scene, Script,
    SearchParams, Seat, Seats, State, Transcript, Viewer, read_scene,
};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Call {
    Play(Script),
    Explore(Script),
    RenderText { state: State, viewer: Viewer },
    Scene { state: State, viewer: Viewer, picks: Vec<String> },
    Carry { state: State, winners: Seats },
    Concessions { state: State, seat: Seat },
    Suggest { script: Script, seat: Option<Seat>, params: SearchParams },
    JudgeEnding { proposed: ProposedEnding, params: SearchParams },
    ReadRecord { format: String, file: String },
    WriteRecord { format: String, transcript: String },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[allow(clippy::large_enum_variant, reason = "the largest is the usual one")]
pub enum Answer {
    Played(Played),
    Explored(Exploration),
    Text(String),
    Concessions(Vec<Concession>),
    Advice(Advice),
    Accepts(bool),
}

impl Call {
    /// A search takes long, so it must not queue with moves.
    pub fn is_search(&self) -> bool {
        !self.budget().is_zero()
    }

    /// How long the call is meant to think.
    pub fn budget(&self) -> Duration {
        match self {
            Self::Suggest { params, .. } | Self::JudgeEnding { params, .. } => {
                params.time.max(Duration::from_millis(1))
            }
            _ => Duration::ZERO,
        }
    }
}

/// Makes a call, and unwraps the kind of answer that belongs to it.
macro_rules! ask {
    ($rules:expr, $call:expr, $kind:ident) => {
        match $rules.call($call).await? {
            Answer::$kind(answer) => Ok(answer),
            _ => Err(RulesError::Fault("it answered another question".into())),
        }
    };
}

type Result<T> = std::result::Result<T, RulesError>;

impl dyn Rules {
    /// Plays the script, and shows each viewer where it leads.
    pub async fn play(&self, script: Script) -> Result<Played> {
        ask!(self, Call::Play(script), Played)
    }

    /// Plays the script, and shows where it leads with nothing hidden.
    pub async fn explore(&self, script: Script) -> Result<Exploration> {
        ask!(self, Call::Explore(script), Explored)
    }

    /// Draws the board in plain text.
    pub async fn render_text(&self, state: State, viewer: Viewer) -> Result<String> {
        ask!(self, Call::RenderText { state, viewer }, Text)
    }

    /// The board for a client to draw, after the picks. `None` from a game that has none.
    pub async fn scene(
        &self,
        state: State,
        viewer: Viewer,
        picks: Vec<String>,
    ) -> Result<Option<Scene>> {
        let lines = ask!(self, Call::Scene { state, viewer, picks }, Text)?;
        read_scene(&lines).map_err(RulesError::Fault)
    }

    /// The note that a game leaves for the next of its match.
    pub async fn carry(&self, state: State, winners: Seats) -> Result<String> {
        ask!(self, Call::Carry { state, winners }, Text)
    }

    /// The values at which the seat may offer to give up now, cheapest first.
    pub async fn concessions(&self, state: State, seat: Seat) -> Result<Vec<Concession>> {
        ask!(self, Call::Concessions { state, seat }, Concessions)
    }

    /// Plays the script, and ranks the moves of the seat, or else of the lowest that may move.
    pub async fn suggest(
        &self,
        script: Script,
        seat: Option<Seat>,
        params: SearchParams,
    ) -> Result<Advice> {
        ask!(self, Call::Suggest { script, seat, params }, Advice)
    }

    /// Whether a bot takes the bargain.
    pub async fn accepts_ending(
        &self,
        proposed: ProposedEnding,
        params: SearchParams,
    ) -> Result<bool> {
        ask!(self, Call::JudgeEnding { proposed, params }, Accepts)
    }

    /// Reads a file in one of the game's own formats. Its lines end in `\n`.
    pub async fn read_record(&self, format: &str, file: String) -> Result<Transcript> {
        let text = ask!(self, Call::ReadRecord { format: format.into(), file }, Text)?;
        text.parse().map_err(|why| RulesError::Fault(format!("in what read() wrote, {why}")))
    }

    /// Writes a file in one of the game's own formats.
    pub async fn write_record(&self, format: &str, transcript: &Transcript) -> Result<String> {
        let (format, transcript) = (format.into(), transcript.to_string());
        ask!(self, Call::WriteRecord { format, transcript }, Text)
    }
}
