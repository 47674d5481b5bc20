//! Deletes sessions in bulk, or sets damaged ones aside.

use std::collections::BTreeSet;

use anyhow::{Context, Result, bail};
use parlor_core::error::Quoted;
use parlor_core::referee::{Session, Status};
use parlor_core::time::Timestamp;
use parlor_store::maintenance::{Eraser, Inspector, KeyFilter, RawSession, Removal};
use parlor_store::transfer::Progress;
use parlor_store::{Deletion, WriteOutcome};

use super::check::examine_with_tags;
use super::examine::Examined;
use super::{Scan, name_of};
use crate::delete::{Remains, TOMBSTONE_LIFETIME};
use crate::stored::{self, LogId};
use crate::{Summary, Tombstone};

/// A session must meet every condition that is set.
#[derive(Default)]
pub struct Selection {
    /// If there are none, any session.
    pub ids: Vec<String>,
    /// The anonymous tenant's name is empty.
    pub tenant: Option<String>,
    /// In the system's time.
    pub ended_before: Option<Timestamp>,
}

#[derive(Clone, Copy)]
pub enum Action {
    Delete { even_in_play: bool },
    SetAside { even_undamaged: bool },
}

/// What became of a selected session.
pub enum Chosen {
    /// In a dry run, it would have been.
    Removed,
    KeptInPlay,
    KeptUndamaged,
    Failed(String),
}

#[derive(Default)]
pub struct Removed {
    pub sessions: u64,
    pub kept_in_play: u64,
    pub kept_undamaged: u64,
    pub failed: u64,
}

/// Without an eraser this is a dry run. `report` gets each selected session's name.
pub async fn remove(
    (store, eraser): (&dyn Inspector, Option<&dyn Eraser>),
    selection: &Selection,
    action: Action,
    progress: Progress<'_>,
    mut report: impl FnMut(&str, &Chosen) -> Result<()>,
) -> Result<Removed> {
    let set_back = store.overview().await?.set_back;
    let in_store_time = |time: Timestamp| Timestamp(time.0.saturating_add(set_back));
    // This also finds later sessions, if the clock has been set back since they began.
    let ended_before = selection.ended_before.map(in_store_time);
    let filter = KeyFilter { tenant: selection.tenant.clone(), ended_before };
    let mut removed = Removed::default();
    let mut count = |name: &str, chosen: Chosen| {
        removed.sessions += u64::from(matches!(chosen, Chosen::Removed));
        removed.kept_in_play += u64::from(matches!(chosen, Chosen::KeptInPlay));
        removed.kept_undamaged += u64::from(matches!(chosen, Chosen::KeptUndamaged));
        removed.failed += u64::from(matches!(chosen, Chosen::Failed(_)));
        report(name, &chosen)
    };

    let (mut keys, mut set_aside) = (BTreeSet::new(), BTreeSet::new());
    let may_erase_set_aside =
        matches!(action, Action::Delete { .. }) && filter == KeyFilter::default();
    for id in selection.ids.iter().map(|id| id.trim().to_ascii_lowercase()) {
        match store.key_of(&id).await? {
            _ if may_erase_set_aside && store.is_set_aside(&id).await? => set_aside.insert(id),
            Some(key) => keys.insert(key),
            None => bail!("there is no session {}", Quoted(&id)),
        };
    }
    let is_by_id = !selection.ids.is_empty();
    let mut scan = match is_by_id {
        true => Scan::of_keys(store, keys.into_iter().collect(), progress).await?,
        false => Scan::of_all(store, filter.clone(), progress).await?,
    };
    while let Some(sessions) = scan.next().await? {
        let purge_at = in_store_time(Timestamp::now()).after(TOMBSTONE_LIFETIME);
        let (mut names, mut removals) = (Vec::new(), Vec::new());
        for (raw, examined) in examine_with_tags(store, &scan.overview, sessions).await? {
            match choose(&raw, &examined, selection, action, is_by_id) {
                None => {}
                Some(Chosen::Removed) if eraser.is_some() => {
                    removals.push(removal(&raw, &examined, action, purge_at)?);
                    names.push((name_of(&raw), raw.key));
                }
                Some(chosen) => count(&name_of(&raw), chosen)?,
            }
        }
        let Some(eraser) = eraser else { continue };
        for ((name, key), outcome) in names.iter().zip(eraser.remove(removals).await) {
            match outcome {
                Ok(WriteOutcome::Stored) => count(name, Chosen::Removed)?,
                // A player was erased from it meanwhile, and its tombstone would have their id.
                Ok(WriteOutcome::Conflict) if exists(store, *key).await? => {
                    count(name, Chosen::Failed("it has just changed; try again".into()))?;
                }
                // Someone else has deleted it meanwhile.
                Ok(WriteOutcome::Conflict) => {}
                Err(error) => count(name, Chosen::Failed(error.to_string()))?,
            }
        }
    }
    if let Some(eraser) = eraser {
        let unfinished = "the sessions are deleted, but an engine must still erase their commits";
        while eraser.sweep().await.context(unfinished)? {}
    }
    for id in set_aside {
        if let Some(eraser) = eraser {
            eraser.erase_set_aside(&id).await?;
        }
        count(&id, Chosen::Removed)?;
    }
    Ok(removed)
}

async fn exists(store: &dyn Inspector, key: i64) -> Result<bool> {
    let heads = store.read(&[key]).await?.into_iter().filter_map(|raw| raw.head);
    Ok(heads.filter_map(|head| head.version).next().is_some())
}

/// `None` if the session is not selected.
fn choose(
    raw: &RawSession,
    examined: &Examined,
    selection: &Selection,
    action: Action,
    is_by_id: bool,
) -> Option<Chosen> {
    let even_in_play = match action {
        Action::Delete { even_in_play } => even_in_play,
        Action::SetAside { even_undamaged } => {
            let is_chosen = !examined.faults.is_empty() || even_undamaged && !examined.is_deleted;
            return is_chosen
                .then_some(Chosen::Removed)
                .or(is_by_id.then_some(Chosen::KeptUndamaged));
        }
    };
    let row = raw.row.as_ref().filter(|_| !examined.is_deleted)?;
    // The columns have no checksums, so they decide only if nothing else can be read.
    let (tenant, ended_at) = match &examined.session {
        Some(Session { config, status, updated, .. }) => {
            (&config.tenant, status.has_ended().then_some(*updated))
        }
        None => {
            let summary = Summary::decode(&raw.id, &row.tenant, &row.summary).ok();
            let may_have_ended = summary.is_none_or(|summary| summary.status.has_ended());
            let ended_at = row.ended_at.map(|time| Timestamp(time.saturating_sub(row.set_back)));
            (&row.tenant, ended_at.filter(|_| may_have_ended))
        }
    };
    let is_selected = selection.tenant.as_ref().is_none_or(|wanted| wanted == tenant)
        && selection.ended_before.is_none_or(|time| ended_at.is_some_and(|ended| ended < time));
    // A session whose log is damaged cannot be played, so naming it is enough.
    let is_lost = is_by_id && examined.session.is_none() && !examined.is_too_new;
    let may_go = ended_at.is_some() || even_in_play || is_lost;
    is_selected.then_some(if may_go { Chosen::Removed } else { Chosen::KeptInPlay })
}

fn removal(
    raw: &RawSession,
    Examined { session, faults, .. }: &Examined,
    action: Action,
    purge_at: Timestamp,
) -> Result<Removal> {
    let LogId { key, revision, id, .. } = LogId::of_raw(raw);
    let (tombstone, tags) = match session {
        Some(session) => {
            let status =
                Some(session.status).filter(|it| it.has_ended()).unwrap_or(Status::Aborted);
            (Tombstone { status, ..Tombstone::of(session) }, stored::tags(session))
        }
        None => {
            let row = raw.row.as_ref();
            let remains = Remains {
                log: LogId::of_raw(raw),
                tenant: row.map_or("", |row| &row.tenant),
                summary: row.map_or(&[], |row| &row.summary),
                version: raw.head.as_ref().and_then(|head| head.version).unwrap_or(0) as u64,
                first_commit: raw.commits.first(),
            };
            remains.tombstone_and_tags()
        }
    };
    let keep_rows = matches!(action, Action::SetAside { .. });
    // A session in play may have moved on by the time that it is deleted.
    let settled = session.as_ref().filter(|it| it.status.has_ended() && faults.is_empty());
    let expected_version = settled.filter(|_| !keep_rows).map(|session| session.version);
    let deletion = Deletion {
        key,
        expected_version,
        revision,
        tags,
        tombstone: tombstone.encode(&id)?,
        purge_at,
    };
    Ok(Removal { id, tenant: tombstone.tenant, deletion, keep_rows })
}
