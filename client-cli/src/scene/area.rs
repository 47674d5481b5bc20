//! A rectangle in scene units. A unit is twice as high as it is wide, like a character.

use parlor_proto::v1::{Cell, Label};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Area {
    pub x: f32,
    pub y: f32,
    pub width: f32,
    pub height: f32,
}

impl From<&Cell> for Area {
    fn from(cell: &Cell) -> Self {
        Self { x: cell.x, y: cell.y, width: cell.width, height: cell.height }
    }
}

impl From<&Label> for Area {
    fn from(label: &Label) -> Self {
        Self { x: label.x, y: label.y, width: label.width, height: 1.0 }
    }
}

impl Area {
    pub fn of_character(x: u16, y: u16) -> Self {
        Self { x: x.into(), y: y.into(), width: 1.0, height: 1.0 }
    }

    pub fn right(self) -> f32 {
        self.x + self.width
    }

    pub fn bottom(self) -> f32 {
        self.y + self.height
    }

    pub fn centre(self) -> (f32, f32) {
        (self.x + self.width / 2.0, self.y + self.height / 2.0)
    }

    /// The row of characters that a text goes in.
    pub fn middle_row(self) -> f32 {
        (self.y + (self.height - 1.0) / 2.0 + 0.01).floor()
    }

    pub fn contains(self, x: f32, y: f32) -> bool {
        (self.x..self.right()).contains(&x) && (self.y..self.bottom()).contains(&y)
    }

    pub fn inset(self, across: f32, down: f32) -> Self {
        let (width, height) = (self.width - 2.0 * across, self.height - 2.0 * down);
        Self { x: self.x + across, y: self.y + down, width, height }
    }

    /// Shrinks the area around its centre until it is no larger than this.
    pub fn at_most(self, width: f32, height: f32) -> Self {
        self.inset((self.width - width).max(0.0) / 2.0, (self.height - height).max(0.0) / 2.0)
    }

    /// Rounds the edges to whole characters. Areas that touched still touch.
    pub fn snapped(self) -> Self {
        let snap = |edge: f32| (edge + 0.51).floor();
        let (x, y) = (snap(self.x), snap(self.y));
        let (width, height) = (snap(self.right()) - x, snap(self.bottom()) - y);
        Self { x, y, width: width.max(1.0), height: height.max(1.0) }
    }
}
