//! Scenes: boards as data for a client to draw, with an earlier scene to show what changed.

pub use parlor_abi::scene::Scene;
use serde::{Deserialize, Serialize};

use super::{Pictures, Rules, RulesError, Script, State, Viewer};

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
    /// Whether the viewer may move, whether or not it is waited for.
    pub is_to_move: bool,
    pub picks: &'a [String],
}

pub struct DrawnScene {
    pub scene: Scene,
    /// The most recent scene in which the pieces were placed differently.
    pub before: Option<Scene>,
    /// Names the pictures of the build that drew it.
    pub pictures_digest: String,
}

/// Parses the scene that a game wrote. `None` if it wrote nothing.
pub fn read_scene(lines: &str, pictures: &Pictures) -> Result<Option<Scene>, String> {
    let read = || lines.parse().and_then(|scene| pictures.check_scene(&scene).map(|()| scene));
    let scene = (!lines.is_empty()).then(read).transpose();
    scene.map_err(|why| format!("in what draw() wrote, {why}"))
}

impl dyn Rules {
    /// Plays a script, and draws the result as the seat that a script would move next sees it.
    pub async fn scene_after_script(
        &self,
        script: Script,
        picks: &[String],
    ) -> Result<Option<DrawnScene>, RulesError> {
        let played = self.play(script).await?;
        let mut movers =
            played.turn.movers().iter().chain(played.turn.movers_in(played.phase).iter());
        let mover = movers.next();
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
        let pictures_digest = self.description().pictures.digest().to_owned();
        // Only what this viewer was shown is compared, so the marks cannot tell of a secret.
        let unpicked = (!picks.is_empty()).then(|| state.clone());
        for earlier in [unpicked, recent.0[0].clone(), recent.0[1].clone()] {
            let Some(earlier) = earlier else { continue };
            let before = self.scene(earlier, viewer, Vec::new()).await?;
            if before.as_ref().is_some_and(|before| !have_same_pieces(before, &scene)) {
                return Ok(Some(DrawnScene { scene, before, pictures_digest }));
            }
        }
        Ok(Some(DrawnScene { scene, before: None, pictures_digest }))
    }
}

fn have_same_pieces(one: &Scene, other: &Scene) -> bool {
    let [one, other] = [one, other].map(|scene| {
        let cells = scene.cells.iter();
        Vec::from_iter(cells.flat_map(|cell| cell.pieces.iter().map(|piece| (&cell.id, piece))))
    });
    one.len() == other.len()
        && one.iter().zip(other).all(|(&(id, piece), (other_id, other))| {
            id == other_id && piece.count == other.count && piece.looks_like(other)
        })
}
