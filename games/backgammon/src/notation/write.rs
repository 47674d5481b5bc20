//! Writes each move in its canonical form.

use std::fmt::Write;

use super::PointName;
use crate::action::Action;
use crate::board::Board;
use crate::play::Play;

pub fn write_action(board: &Board, action: Action) -> String {
    let word = match action {
        Action::Play(Play::PASS) => "pass",
        Action::Play(play) => return write_play(board, play),
        Action::Roll => "roll",
        Action::Double => "double",
        Action::Take => "take",
        Action::Drop => "drop",
        Action::Beaver => "beaver",
    };
    word.into()
}

/// Where one checker goes.
#[derive(Clone, Copy, Default)]
struct Route {
    from: u8,
    to: u8,
    /// The points where it hits, as a bit mask.
    hits: u32,
}

impl Route {
    fn hits_on_the_way(self) -> impl Iterator<Item = u8> {
        (self.to + 1..self.from).rev().filter(move |point| self.hits >> point & 1 == 1)
    }

    fn is_like(&self, other: &Self) -> bool {
        let is_direct = |route: &Self| route.hits_on_the_way().next().is_none();
        (self.from, self.to) == (other.from, other.to) && is_direct(self) && is_direct(other)
    }
}

/// Writes a play. One checker's steps are joined, and a point on its way is named only if it hits
/// there.
pub fn write_play(board: &Board, play: Play) -> String {
    let (mut routes, mut count, mut hit) = ([Route::default(); 4], 0, 0);
    for step in play.steps() {
        let index = routes[..count].iter().position(|route| route.to == step.from);
        let index = index.unwrap_or_else(|| {
            routes[count].from = step.from;
            count += 1;
            count - 1
        });
        let hits = u32::from(board.has_blot(step.to())) << step.to() & !hit;
        hit |= hits;
        routes[index].to = step.to();
        routes[index].hits |= hits;
    }
    let routes = &mut routes[..count];
    routes.sort_by_key(|route| std::cmp::Reverse((route.from, route.to)));

    let mut text = String::with_capacity(24);
    for group in routes.chunk_by(Route::is_like) {
        let route = group[0];
        let gap = if text.is_empty() { "" } else { " " };
        text.extend([gap, PointName(route.from).name(), "/"]);
        route.hits_on_the_way().for_each(|point| text.extend([PointName(point).name(), "*/"]));
        text.push_str(PointName(route.to).name());
        if group.iter().any(|route| route.hits >> route.to & 1 == 1) {
            text.push('*');
        }
        if group.len() > 1 {
            _ = write!(text, "({})", group.len());
        }
    }
    text
}
