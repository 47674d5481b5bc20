//! Merges the sessions that `DETAIL_CHANGES` sends.

use std::fmt;
use std::mem::take;

use crate::v1::{Cell, Changes, Event, Session, TextEdit, View};

/// The changes are not to the session that is held. Read the whole session again.
#[derive(Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mismatch;

impl fmt::Display for Mismatch {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("the changes do not fit the session that is held")
    }
}

impl std::error::Error for Mismatch {}

/// Brings `held` up to date with a session from a watch or from a move's reply, which may be whole
/// or hold only changes. `event` is the one that came with it. After an error, `held` is as it was.
pub fn merge(held: &mut Session, mut new: Session, event: Option<&Event>) -> Result<(), Mismatch> {
    let Some(changes) = new.changes.take() else {
        *held = new;
        return Ok(());
    };
    if changes.since_version != held.version {
        return Err(Mismatch);
    }
    if let Some(view) = &mut new.view {
        complete_view(view, held.view.as_ref(), changes)?;
    }
    (held.offer, held.paused) = (new.offer, new.paused);
    held.results.append(&mut new.results);
    replace_if_set(&mut held.update_time, event.map_or(new.update_time, |event| event.time));
    replace_if_set(&mut held.version, new.version);
    replace_if_set(&mut held.status, new.status);
    replace_if_set(&mut held.seats, new.seats);
    replace_if_set(&mut held.view, new.view);
    replace_if_set(&mut held.game_number, new.game_number);
    replace_if_set(&mut held.winners, new.winners);
    replace_if_set(&mut held.all_lost, new.all_lost);
    replace_if_set(&mut held.end_reason, new.end_reason);
    replace_if_set(&mut held.dice_seed, new.dice_seed);
    Ok(())
}

fn replace_if_set<T: Default + PartialEq>(held: &mut T, new: T) {
    if new != T::default() {
        *held = new;
    }
}

fn complete_view(view: &mut View, held: Option<&View>, changes: Changes) -> Result<(), Mismatch> {
    if let Some(edit) = changes.state_json {
        view.state_json = edited(&held.ok_or(Mismatch)?.state_json, &edit).ok_or(Mismatch)?;
    }
    if let (Some(count), Some(scene)) = (changes.cell_count, &mut view.scene) {
        let earlier = &held.and_then(|view| view.scene.as_ref()).ok_or(Mismatch)?.cells;
        let changed = changes.cell_indexes.into_iter().zip(take(&mut scene.cells));
        scene.cells = all_cells(earlier, changed, count).ok_or(Mismatch)?;
    }
    Ok(())
}

fn edited(text: &str, edit: &TextEdit) -> Option<String> {
    let (before, rest) = text.split_at_checked(edit.start as usize)?;
    Some([before, &edit.text, rest.get(edit.length as usize..)?].concat())
}

fn all_cells(
    earlier: &[Cell],
    changed: impl Iterator<Item = (u32, Cell)>,
    count: u32,
) -> Option<Vec<Cell>> {
    let mut changed = changed.peekable();
    let cell = |index| match changed.next_if(|(at, _)| *at == index) {
        Some((_, cell)) => Some(cell),
        None => earlier.get(index as usize).cloned(),
    };
    (0..count).map(cell).collect()
}
