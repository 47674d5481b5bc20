//! The scene extension: a board that any client can draw.

use parlor_abi as abi;
use parlor_core::error::Quoted;
use parlor_core::rules::{Scene, State, Viewer, read_scene};

use super::calls::{Terminated, raw, text};
use super::{CallError, Library, viewer_code};

const MAX_SCENE_BYTES: usize = 256 * 1024;

impl Library {
    /// The scene's lines, or nothing from a game that has none. Each pick must have been
    /// pickable in the scene before it.
    pub fn write_scene(
        &self,
        state: &State,
        viewer: Viewer,
        picks: &[String],
    ) -> Result<String, CallError> {
        let Some(draw) = self.functions.scene else { return Ok(String::new()) };
        let picks: Vec<Terminated> = picks.iter().map(|pick| Terminated::new(pick)).collect();
        let picks: Vec<abi::Text> = picks.iter().map(Terminated::text).collect();
        // SAFETY: the state and the picks outlive the call.
        text("draw", MAX_SCENE_BYTES, |out| unsafe {
            draw(raw(state), viewer_code(viewer), picks.as_ptr(), picks.len(), out)
        })
    }

    /// Like [`Library::write_scene`], parsed.
    pub fn scene(
        &self,
        state: &State,
        viewer: Viewer,
        picks: &[String],
    ) -> Result<Option<Scene>, CallError> {
        read_scene(&self.write_scene(state, viewer, picks)?).map_err(CallError::Fault)
    }

    /// Refuses a client's picks unless the game offered each, as the header promises it.
    pub fn check_picks(
        &self,
        state: &State,
        viewer: Viewer,
        picks: &[String],
    ) -> Result<(), CallError> {
        for (index, pick) in picks.iter().enumerate() {
            let scene = self.scene(state, viewer, &picks[..index])?;
            if !scene.iter().flat_map(Scene::next).any(|id| id == pick) {
                let why = format!("picks[{index}], {}, cannot be picked then", Quoted(pick));
                return Err(CallError::Illegal(why));
            }
        }
        Ok(())
    }
}
