//! A session with only what has changed for one viewer. `parlor_proto::changes` merges it.

use std::sync::Arc;

use parlor_core::referee::Table;
use parlor_core::text::clean;
use parlor_proto::v1 as pb;
use parlor_sessions::Role;

use super::{offer, result, seat, seat_numbers, seat_view, seed, status, time};
use crate::api::render_cache::{Digests, Rendered};

/// An edit takes about this many bytes besides its text.
const EDIT_BYTES: usize = 8;

/// What a viewer has, to which the changes apply.
pub struct Baseline {
    pub table: Arc<Table>,
    /// `None` unless this very table was sent. A viewer may otherwise have had it from another build of the
    /// game, whose views differ, so it is sent no part of a view.
    pub sent: Option<Sent>,
}

pub struct Sent {
    /// Whether the seats said who was connected.
    pub had_connected: bool,
    /// `None` if there was no text or scene.
    pub rendered: Option<Arc<Digests>>,
}

/// Like [`super::session`], but without what the viewer already has.
pub fn session_changes(
    baseline: &Baseline,
    table: &Table,
    role: Role,
    rendered: Option<&Rendered>,
    has_connected: bool,
) -> pb::Session {
    let (before, after) = (&baseline.table.session, &table.session);
    let mut changes = pb::Changes { since_version: before.version, ..Default::default() };
    let seats = |session| (0..after.players.len()).map(move |number| seat(session, number, role));
    let had_connected = baseline.sent.as_ref().is_some_and(|sent| sent.had_connected);
    let are_seats_new = has_connected || had_connected || !seats(before).eq(seats(after));
    let mut session = pb::Session {
        version: if_changed(before.version, after.version).unwrap_or_default(),
        status: if_changed(before.status, after.status).map_or(0, |it| status(it).into()),
        seats: if are_seats_new { seats(after).collect() } else { Vec::new() },
        view: changed_view(baseline, table, role, rendered, &mut changes),
        results: after.results.after(before.results.count()).map(result).collect(),
        update_time: if_changed(before.updated, after.updated).and_then(time),
        game_number: if_changed(before.game_number, after.game_number).unwrap_or_default(),
        offer: after.offer().map(offer),
        paused: after.is_paused(),
        changes: Some(changes),
        ..Default::default()
    };
    // Nothing follows the end, so these change only once.
    if after.status.has_ended() {
        session.winners = seat_numbers(after.winners).collect();
        session.all_lost = after.all_lost();
        session.end_reason = clean(after.end_reason()).into();
        session.dice_seed = seed(after).into();
    }
    session
}

fn if_changed<T: PartialEq>(before: T, after: T) -> Option<T> {
    (before != after).then_some(after)
}

fn changed_view(
    baseline: &Baseline,
    table: &Table,
    role: Role,
    rendered: Option<&Rendered>,
    changes: &mut pb::Changes,
) -> Option<pb::View> {
    let views = table.views.as_ref()?;
    let (Some(earlier), Some(sent)) = (&baseline.table.views, &baseline.sent) else {
        return Some(seat_view(&table.session, views, role, rendered));
    };
    let mut view = seat_view(&table.session, views, role, None);
    let digests = rendered.map(Rendered::digests);
    // Each step of a game has views of its own, so there is seldom anything to compare.
    if Arc::ptr_eq(earlier, views)
        && digests == sent.rendered.as_ref()
        && view == seat_view(&baseline.table.session, earlier, role, None)
    {
        return None;
    }
    changes.state_json = text_edit(&earlier.shown.get(role.seat()).json, &view.state_json);
    if changes.state_json.is_some() {
        view.state_json.clear();
    }
    let Some(rendered) = rendered else { return Some(view) };
    view.text = rendered.text.clone();
    view.scene = rendered.scene.clone();
    let earlier_cells = sent.rendered.as_ref().map_or(&[][..], |it| &it.cells);
    if let Some(scene) = view.scene.as_mut().filter(|_| !earlier_cells.is_empty()) {
        changes.cell_count = Some(scene.cells.len() as u32);
        let cells = std::mem::take(&mut scene.cells).into_iter().zip(&rendered.digests().cells);
        (changes.cell_indexes, scene.cells) = (cells.enumerate())
            .filter(|&(index, (_, digest))| earlier_cells.get(index) != Some(digest))
            .map(|(index, (cell, _))| (index as u32, cell))
            .unzip();
    }
    Some(view)
}

/// `None` if it is better to send the new text. Languages count other characters than ASCII in
/// different ways.
fn text_edit(old: &str, new: &str) -> Option<pb::TextEdit> {
    if !old.is_ascii() || !new.is_ascii() {
        return None;
    }
    let is_same = |(old, new): &(u8, u8)| old == new;
    let start = old.bytes().zip(new.bytes()).take_while(is_same).count();
    let (old, new) = (&old[start..], &new[start..]);
    let end = old.bytes().rev().zip(new.bytes().rev()).take_while(is_same).count();
    (start + end > EDIT_BYTES).then(|| pb::TextEdit {
        start: start as u32,
        length: (old.len() - end) as u32,
        text: new[..new.len() - end].into(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_holds_only_the_part_that_differs() {
        let edit = |start, length, text: &str| pb::TextEdit { start, length, text: text.into() };
        let old = r#"{"rows":[null,null,null]}"#;
        assert_eq!(text_edit(old, r#"{"rows":[null,"X",null]}"#), Some(edit(14, 4, r#""X""#)));
        assert_eq!(text_edit(old, r#"{"rows":[null,null]}"#), Some(edit(18, 5, "")));
        assert_eq!(text_edit(old, old), Some(edit(25, 0, "")));
        assert_eq!(text_edit(old, "{}"), None);
        assert_eq!(text_edit(old, r#"{"rows":[null,"♠",null]}"#), None);
    }
}
