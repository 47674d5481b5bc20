//! Scenes: boards as data for a client to draw, with an earlier scene to show what changed.

pub use parlor_abi::scene::Scene;
use serde::{Deserialize, Serialize};

use super::{Rules, RulesError, Script, State, Viewer};

/// The most cells that a player may pick to make one move.
pub const MAX_PICKS: usize = 32;

/// The states before a game's last two moves, the most recent first. Two are needed because a move
/// such as a roll leaves the pieces in place, and then the move before it is highlighted.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct RecentStates([Option<State>; 2]);

impl RecentStates {
    pub fn push(&mut self, before: State) {
        self.0 = [Some(before), self.0[0].take()];
    }

    /// Appends the states from `later` moves, and keeps the last two.
    pub(crate) fn followed_by(mut self, later: Self) -> Self {
        later.0.into_iter().rev().flatten().for_each(|before| self.push(before));
        self
    }
}

/// Who looks at a scene, and what they have picked.
#[derive(Clone, Copy)]
pub struct SceneRequest<'a> {
    pub viewer: Viewer,
    pub is_to_move: bool,
    pub picks: &'a [String],
}

pub struct DrawnScene {
    pub scene: Scene,
    /// The most recent scene in which the pieces were placed differently.
    pub before: Option<Scene>,
}

/// Parses the scene that a game wrote. `None` if it wrote nothing.
pub fn read_scene(lines: &str) -> Result<Option<Scene>, String> {
    let scene = (!lines.is_empty()).then(|| lines.parse()).transpose();
    scene.map_err(|why| format!("in what draw() wrote, {why}"))
}

impl dyn Rules {
    /// Plays a script, and draws the result as the lowest seat to move sees it.
    pub async fn scene_after_script(
        &self,
        script: Script,
        picks: &[String],
    ) -> Result<Option<DrawnScene>, RulesError> {
        let played = self.play(script).await?;
        let mover = played.turn.movers().iter().next();
        let viewer = mover.map_or(Viewer::Spectator, Viewer::Seat);
        let request = SceneRequest { viewer, is_to_move: mover.is_some(), picks };
        self.draw_scene(&played.state, &played.recent, request).await
    }

    /// Draws a state, and finds the earlier scene to compare it with. `None` if the game does not
    /// draw scenes.
    pub async fn draw_scene(
        &self,
        state: &State,
        recent: &RecentStates,
        SceneRequest { viewer, is_to_move, picks }: SceneRequest<'_>,
    ) -> Result<Option<DrawnScene>, RulesError> {
        if !is_to_move && !picks.is_empty() {
            let why = "only a seat that is to move can pick cells".into();
            return Err(RulesError::Illegal { step: 0, why });
        }
        let Some(scene) = self.scene(state.clone(), viewer, picks.to_vec()).await? else {
            return Ok(None);
        };
        let scene = if is_to_move { scene } else { scene.idle() };
        let unpicked = (!picks.is_empty()).then(|| state.clone());
        for earlier in [unpicked, recent.0[0].clone(), recent.0[1].clone()] {
            let Some(earlier) = earlier else { continue };
            let before = self.scene(earlier, viewer, Vec::new()).await?;
            if before.as_ref().is_some_and(|before| !have_same_pieces(before, &scene)) {
                return Ok(Some(DrawnScene { scene, before }));
            }
        }
        Ok(Some(DrawnScene { scene, before: None }))
    }
}

fn have_same_pieces(one: &Scene, other: &Scene) -> bool {
    let [one, other] = [one, other].map(|scene| {
        let filled = scene.cells.iter().filter(|cell| !cell.pieces.is_empty());
        filled.map(|cell| (&cell.id, &cell.pieces))
    });
    one.eq(other)
}
