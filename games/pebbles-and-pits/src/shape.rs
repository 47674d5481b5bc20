//! Which pits the field has.

use parlor_sdk::{Field, Reader, Refusal, Result, Writer};

use crate::pit::{Pit, PitSet};

/// Every field holds the whole hexagon of this radius.
const CORE_RADIUS: u8 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub radius: u8,
    pits: PitSet,
}

impl Shape {
    pub fn new(radius: u8, missing: PitSet) -> Result<Self> {
        let (centre, mut pits) = (Pit::centre(radius), hexagon(radius).collect::<PitSet>());
        for pit in missing.iter() {
            let why = if !pits.contains(pit) {
                format!("a field of radius {radius} has no pit {pit}")
            } else if pit.steps_to(centre) < CORE_RADIUS {
                format!("{pit} must stay, as it is under {CORE_RADIUS} steps from the centre")
            } else {
                pits.set(pit, false);
                continue;
            };
            return Err(Refusal::invalid(why));
        }
        let shape = Self { radius, pits };
        match shape.unreachable_pits().iter().next() {
            Some(pit) => Err(Refusal::invalid(format!("{pit} would be cut off from the centre"))),
            None => Ok(shape),
        }
    }

    pub fn has(&self, pit: Pit) -> bool {
        self.pits.contains(pit)
    }

    pub fn pits(&self) -> impl Iterator<Item = Pit> {
        self.pits.iter()
    }

    pub fn field(&self) -> PitSet {
        self.pits
    }

    pub fn edge(&self) -> PitSet {
        (!self.pits).around() & self.pits
    }

    pub fn missing(&self) -> impl Iterator<Item = Pit> {
        hexagon(self.radius).filter(|&pit| !self.has(pit))
    }

    pub fn neighbours(&self, pit: Pit) -> impl Iterator<Item = Pit> {
        pit.around().into_iter().filter(|&next| self.has(next))
    }

    pub fn is_edge(&self, pit: Pit) -> bool {
        pit.around().iter().any(|&next| !self.has(next))
    }

    fn unreachable_pits(&self) -> PitSet {
        let (mut unreached, mut frontier) = (self.pits, vec![Pit::centre(self.radius)]);
        while let Some(pit) = frontier.pop() {
            if unreached.contains(pit) {
                unreached.set(pit, false);
                frontier.extend(pit.around());
            }
        }
        unreached
    }
}

fn hexagon(radius: u8) -> impl Iterator<Item = Pit> {
    let grid = (0..=u8::MAX).filter_map(Pit::from_code);
    grid.filter(move |pit| pit.steps_to(Pit::centre(radius)) < radius)
}

impl Field for Shape {
    fn save(&self, state: &mut Writer) {
        state.put(&self.radius).put(&self.pits);
    }

    fn load(state: &mut Reader) -> Result<Self> {
        Ok(Self { radius: state.get()?, pits: state.get()? })
    }
}
