//! The scene extension: a board that any client can draw.

use parlor_abi as abi;
use parlor_core::error::Quoted;
use parlor_core::rules::{Pictures, Scene, State, Viewer, read_scene};

use super::calls::{NulTerminated, raw_state, read_text};
use super::load::{LoadError, malformed};
use super::{CallError, Library, viewer_code};

const MAX_SCENE_BYTES: usize = 256 * 1024;

pub(super) fn pictures(extension: &abi::Scene2) -> Result<Pictures, LoadError> {
    let Some(pictures) = extension.pictures else { return Ok(Pictures::default()) };
    // SAFETY: the function takes only the output.
    let lines =
        read_text("pictures", abi::scene::MAX_PICTURES_BYTES, |out| unsafe { pictures(out) });
    Pictures::try_from(lines.map_err(|error| malformed(error.to_string()))?).map_err(malformed)
}

impl Library {
    /// Returns the scene as text, which is empty if the game has no scene extension. Each pick must
    /// have been pickable in the scene before it.
    pub fn write_scene(
        &self,
        state: &State,
        viewer: Viewer,
        picks: &[String],
    ) -> Result<String, CallError> {
        let Some(draw) = self.functions.scene else { return Ok(String::new()) };
        let picks: Vec<NulTerminated> = picks.iter().map(|pick| NulTerminated::new(pick)).collect();
        let picks: Vec<abi::Text> = picks.iter().map(NulTerminated::text).collect();
        // SAFETY: the state and the picks outlive the call.
        read_text("draw", MAX_SCENE_BYTES, |out| unsafe {
            draw(raw_state(state), viewer_code(viewer), picks.as_ptr(), picks.len(), out)
        })
    }

    /// Like [`Library::write_scene`], parsed.
    pub fn scene(
        &self,
        state: &State,
        viewer: Viewer,
        picks: &[String],
    ) -> Result<Option<Scene>, CallError> {
        let lines = self.write_scene(state, viewer, picks)?;
        read_scene(&lines, &self.description.pictures).map_err(CallError::Fault)
    }

    /// Refuses a client's picks unless each was pickable. The header promises games that.
    pub(crate) fn check_picks(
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
