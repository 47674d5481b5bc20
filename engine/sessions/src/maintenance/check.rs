//! Checks a whole store.

use anyhow::Result;
use parlor_store::maintenance::{Inspector, KeyFilter, Overview, RawSession, StoreFault};
use parlor_store::transfer::Progress;

use super::examine::{Examined, examine};
use super::{Scan, name_of};
use crate::stored;

pub struct Damage {
    /// `None` for damage to the store as a whole.
    pub session: Option<String>,
    pub what: String,
}

#[derive(Default)]
pub struct Checked {
    /// Deleted ones that still have a tombstone count too.
    pub sessions: u64,
    pub damaged_sessions: u64,
    pub store_faults: u64,
    /// Sessions that could not be checked, because a newer engine has written to them.
    pub too_new: u64,
}

/// Calls `report` once for each damaged session, and for each fault of the store as a whole.
pub async fn check(
    store: &dyn Inspector,
    progress: Progress<'_>,
    mut report: impl FnMut(Damage) -> Result<()>,
) -> Result<Checked> {
    let mut checked = Checked::default();
    let mut scan = Scan::of_all(store, KeyFilter::default(), progress).await?;
    while let Some(sessions) = scan.next().await? {
        for (raw, examined) in examine_with_tags(store, &scan.overview, sessions).await? {
            checked.sessions += 1;
            checked.too_new += u64::from(examined.is_too_new);
            if !examined.faults.is_empty() {
                checked.damaged_sessions += 1;
                report(Damage { session: Some(name_of(&raw)), what: examined.faults.join("; ") })?;
            }
        }
    }
    for StoreFault { session, what } in store.store_faults().await? {
        checked.damaged_sessions += u64::from(session.is_some());
        checked.store_faults += u64::from(session.is_none());
        report(Damage { session, what })?;
    }
    Ok(checked)
}

pub(super) async fn examine_with_tags(
    store: &dyn Inspector,
    overview: &Overview,
    sessions: Vec<RawSession>,
) -> Result<Vec<(RawSession, Examined)>> {
    let mut all = Vec::new();
    for (raw, examined) in examine_once(store, overview, sessions).await? {
        if examined.faults.is_empty() {
            all.push((raw, examined));
        } else {
            // The tags and the outages are read at other moments than the session, which may have been
            // deleted or been given time meanwhile. Damage is still there at a second look.
            let again = store.read(&[raw.key]).await?.into_iter().filter(|raw| !raw.is_gone());
            all.extend(examine_once(store, &store.overview().await?, again.collect()).await?);
        }
    }
    Ok(all)
}

async fn examine_once(
    store: &dyn Inspector,
    overview: &Overview,
    sessions: Vec<RawSession>,
) -> Result<Vec<(RawSession, Examined)>> {
    let (mut all, mut tags) = (Vec::new(), Vec::new());
    for raw in sessions {
        let examined = examine(&raw, overview);
        let wanted = examined.session.iter().flat_map(stored::tags);
        tags.extend(wanted.map(|tag| (raw.key, tag)));
        all.push((raw, examined));
    }
    let lacking = store.lacking_tags(&tags).await?;
    for (_, examined) in all.iter_mut().filter(|(raw, _)| lacking.contains(&raw.key)) {
        examined.faults.push("the index of tags lacks one of its labels or players".into());
    }
    Ok(all)
}
