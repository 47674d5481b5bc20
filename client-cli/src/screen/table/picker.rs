//! A move that is being made of picks.

use parlor_proto::v1::{Cell, Scene, Shape, View};

use super::Wish;
use crate::scene::{Area, listed};

pub struct Picker {
    view: View,
    /// The scene before any pick, and after each.
    scenes: Vec<Scene>,
    picks: Vec<String>,
    /// A pickable cell's id, or empty.
    cursor: String,
}

impl Picker {
    pub fn new(view: View) -> Self {
        let scenes = vec![view.scene.as_deref().cloned().unwrap_or_else(|| listed(&view))];
        let mut picker = Self { view, scenes, picks: Vec::new(), cursor: String::new() };
        // Enter then does the usual thing, such as rolling, but never plays a cell unseen.
        if picker.view.scene.is_some() && picker.next().all(|cell| cell.shape() == Shape::Button) {
            picker.cycle(1);
        }
        picker
    }

    pub fn view(&self) -> &View {
        &self.view
    }

    pub fn scene(&self) -> &Scene {
        &self.scenes[self.picks.len()]
    }

    pub fn cursor(&self) -> Option<&Cell> {
        self.next().find(|cell| cell.id == self.cursor)
    }

    pub fn has_picks(&self) -> bool {
        !self.picks.is_empty()
    }

    pub fn next(&self) -> impl Iterator<Item = &Cell> {
        self.scene().cells.iter().filter(|cell| cell.pickable)
    }

    pub fn point_at(&mut self, id: &str) {
        self.cursor = id.into();
    }

    /// Picks the first of these cells that can be picked, if need be in place of the last pick.
    /// The last pick itself is put down again.
    pub fn pick(&mut self, ids: &[String]) -> Option<Wish> {
        let first_in = |scene: &Scene| {
            let is_next = |id: &&String| scene.cells.iter().any(|it| it.pickable && it.id == **id);
            ids.iter().find(is_next).cloned()
        };
        let kept = match first_in(self.scene()) {
            Some(id) if self.view.scene.is_none() => return Some(Wish::Move(id)),
            Some(_) => self.picks.len(),
            None if ids.contains(self.picks.last()?) => {
                self.undo();
                return None;
            }
            None => self.picks.len() - 1,
        };
        let id = first_in(&self.scenes[kept])?;
        Some(Wish::Picks([&self.picks[..kept], &[id]].concat()))
    }

    /// Picks the cell under the cursor, or else sends a whole move, or else shows the cursor.
    pub fn confirm(&mut self) -> Option<Wish> {
        match self.cursor().map(|cell| cell.id.clone()) {
            Some(id) => self.pick(&[id]),
            None if !self.scene().r#move.is_empty() => {
                Some(Wish::Move(self.scene().r#move.clone()))
            }
            None => {
                self.steer((0.0, 0.0));
                None
            }
        }
    }

    /// Takes on the view after `picks`, and gives the move if nothing more can be picked.
    pub fn advance(&mut self, picks: Vec<String>, view: View) -> Option<String> {
        if !self.picks.starts_with(picks.split_last()?.1) {
            // They were undone while the connection was lost.
            return None;
        }
        // If the game has moved on meanwhile, its events are about to say so.
        let scene = view.scene.filter(|_| view.state_json == self.view.state_json)?;
        let picked = scene.cells.iter().find(|cell| Some(&cell.id) == picks.last());
        let from = picked.map_or((0.0, 0.0), |cell| Area::from(cell).centre());
        let whole = Some(scene.r#move.clone()).filter(|text| !text.is_empty());
        self.scenes.truncate(picks.len());
        self.scenes.push(*scene);
        self.picks = picks;
        self.cursor =
            self.nearest(from, (0.0, 0.0)).filter(|_| whole.is_none()).unwrap_or_default();
        whole.filter(|_| self.next().next().is_none())
    }

    /// Takes back the last pick, and with it any that would be left held.
    pub fn undo(&mut self) {
        while let Some(id) = self.picks.pop() {
            self.scenes.pop();
            self.cursor = id;
            if !self.scene().cells.iter().any(|cell| cell.held) {
                break;
            }
        }
    }

    pub fn undo_all(&mut self) {
        self.picks.clear();
        self.scenes.truncate(1);
        self.cursor.clear();
    }

    /// Moves the cursor to the next pickable cell in a direction.
    pub fn steer(&mut self, direction: (f32, f32)) {
        let scene = self.scene();
        let found = match self.cursor() {
            Some(cell) => self.nearest(Area::from(cell).centre(), direction),
            None if scene.sides.is_empty() => self.nearest((0.0, 0.0), (0.0, 0.0)),
            None => self.nearest((scene.width / 2.0, scene.height / 2.0), (0.0, 0.0)),
        };
        self.cursor = found.unwrap_or_else(|| self.cursor.clone());
    }

    /// Moves the cursor through all pickable cells in turn.
    pub fn cycle(&mut self, by: isize) {
        let ids: Vec<&String> = self.next().map(|cell| &cell.id).collect();
        let place = match ids.iter().position(|id| **id == self.cursor) {
            Some(place) => (place + ids.len()).wrapping_add_signed(by) % ids.len(),
            None => 0,
        };
        self.cursor = ids.get(place).map(|id| (*id).clone()).unwrap_or_default();
    }

    /// With a direction, only cells that lie that way count, and those in line are preferred.
    fn nearest(&self, (x, y): (f32, f32), (right, down): (f32, f32)) -> Option<String> {
        let cost = |cell: &Cell| {
            let centre = Area::from(cell).centre();
            let (across, below) = (centre.0 - x, 2.0 * (centre.1 - y));
            if (right, down) == (0.0, 0.0) {
                return Some(across.hypot(below));
            }
            let (ahead, aside) = (across * right + below * down, across * down + below * right);
            (ahead > 0.5).then_some(ahead + 3.0 * aside.abs())
        };
        let costs = self.next().filter_map(|cell| Some((cost(cell)?, cell)));
        costs.min_by(|one, other| one.0.total_cmp(&other.0)).map(|(_, cell)| cell.id.clone())
    }
}
