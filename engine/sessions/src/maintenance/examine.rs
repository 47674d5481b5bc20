//! Checks one session's log, and compares all its other rows with that.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use parlor_core::error::{Reason, Result};
use parlor_core::referee::{Segment, Session};
use parlor_core::time::Timestamp;
use parlor_store::maintenance::{Overview, RawHead, RawRow, RawSession};
use parlor_store::{Hash, Head};

use crate::stored::{self, LogId, damaged, decode_commit, has_checksum, snapshot};
use crate::{Summary, Tombstone, rematch};

/// No setting allows a longer timeout, so the check need not know the engines' settings.
const LONGEST_TIMEOUT: Duration = Duration::from_secs(20 * 366 * 24 * 60 * 60);
/// How many events are decoded at a time.
const EVENTS_IN_MEMORY: usize = 1024;

#[derive(Default)]
pub(super) struct Examined {
    /// As its log has it. `None` if that is damaged, or if the session is deleted.
    pub session: Option<Session>,
    pub is_deleted: bool,
    pub is_too_new: bool,
    pub faults: Vec<String>,
}

/// A request, and the version of the commit that carried it out.
type Request = (Hash, u64);

pub(super) fn examine(raw: &RawSession, overview: &Overview) -> Examined {
    let mut found = Examined { faults: raw.faults.clone(), ..Examined::default() };
    let outcome = match (&raw.row, &raw.head) {
        (Some(row), Some(head)) if head.version.is_none() && row.purge_at.is_some() => {
            found.is_deleted = true;
            found.check_tombstone(raw, row, head)
        }
        (Some(row), Some(head)) => found.check_session(raw, row, head, overview),
        _ if !raw.faults.is_empty() => return found,
        (None, _) => Err(Reason::DataLoss.because("its row in the table sessions is missing")),
        (_, None) => Err(Reason::DataLoss.because("its head is missing")),
    };
    found.note(outcome);
    found
}

impl Examined {
    fn note(&mut self, outcome: Result<()>) {
        match outcome {
            Ok(()) => {}
            Err(refusal) if refusal.reason == Reason::StoreUnavailable => self.is_too_new = true,
            Err(it) => self.faults.push(it.message.replace("the session's stored", "its")),
        }
    }

    fn expect(&mut self, is_right: bool, column: &str) {
        if !is_right {
            self.faults.push(format!("the column {column} is wrong"));
        }
    }

    fn check_tombstone(&mut self, raw: &RawSession, row: &RawRow, head: &RawHead) -> Result<()> {
        let tombstone = Tombstone::decode(&raw.id, &row.summary)?;
        self.expect(tombstone.tenant == row.tenant, "sessions.tenant");
        self.expect(row.ended_at.is_none(), "sessions.ended_at");
        self.expect(head.due.is_none(), "heads.due");
        self.expect(matches!(&raw.commits[..], [it] if it.version == 0), "heads.last_commit");
        Ok(())
    }

    fn check_session(
        &mut self,
        raw: &RawSession,
        row: &RawRow,
        head: &RawHead,
        overview: &Overview,
    ) -> Result<()> {
        let log = LogId::of_raw(raw);
        let (session, requests) = read_log(&log, raw)?;
        // Whoever wrote the last commit also wrote the head, and release 1 leaves a stale checksum.
        let is_head_checked = raw.commits.last().is_some_and(|last| has_checksum(&last.data));
        let expected = stored::head(&session);
        self.expect(head.to_move == i64::from(expected.to_move.0), "heads.to_move");
        self.expect(head.time == expected.time.0, "heads.time");
        if head.version != Some(expected.version as i64)
            || is_head_checked && head.checksum != expected.checksum.map(i64::from)
        {
            return Err(damaged("head"));
        }
        if !row.is_outdated {
            self.check_list_columns(row, head, &session);
        }
        self.expect(is_due_in_time(&session, head.due, overview), "heads.due");
        // An import's request is in its last commit, and nothing follows that.
        let created_at =
            if session.config.is_imported() { raw.commits.last() } else { raw.commits.first() };
        let creation = requests.iter().find(|it| created_at.is_some_and(|at| at.version == it.1));
        let rematch = session.config.rematch_of().map(rematch::request_of);
        self.check_columns(
            row,
            &session,
            rematch.as_ref().or(creation.map(|(request, _)| request)),
        );
        self.note(check_summary(row, &session));
        self.note(check_snapshots(&log, raw));
        self.note(check_requests(raw, &requests));
        self.session = Some(session);
        Ok(())
    }

    fn check_list_columns(&mut self, row: &RawRow, head: &RawHead, session: &Session) {
        let Head { turn_version, deadline, to_answer, time, .. } = stored::head(session);
        self.expect(head.turn_version == Some(turn_version as i64), "heads.turn_version");
        self.expect(head.deadline == deadline.map(|time| time.0), "heads.deadline");
        self.expect(head.to_answer == Some(to_answer.0.into()), "heads.to_answer");
        self.expect(row.create_time == Some(session.created.0), "sessions.create_time");
        let end_time = session.status.has_ended().then_some(time.0);
        self.expect(row.end_time == end_time, "sessions.end_time");
    }

    fn check_columns(&mut self, row: &RawRow, session: &Session, request: Option<&Hash>) {
        let config = &session.config;
        self.expect(row.tenant == config.tenant, "sessions.tenant");
        self.expect(row.game == config.game, "sessions.game");
        let rules_version = i64::from(config.setup.rules_version);
        self.expect(row.rules_version == rules_version, "sessions.rules_version");
        self.expect(row.public == config.public, "sessions.public");
        self.expect(row.status == session.status as i64, "sessions.status");
        self.expect(row.purge_at.is_none(), "sessions.purge_at");
        // Release 1 stores the session's own time.
        let ends = [config.store_time(session.updated), session.updated];
        let ends = ends.map(|time| session.status.has_ended().then_some(time.0));
        self.expect(ends.contains(&row.ended_at), "sessions.ended_at");
        self.expect(row.request.as_deref() == request.map(|it| &it[..]), "sessions.request");
    }
}

/// The session after its last event, and the requests that it has carried out.
fn read_log(log: &LogId, raw: &RawSession) -> Result<(Session, Vec<Request>)> {
    if raw.commits.is_empty() {
        return Err(Reason::DataLoss.because("its head does not lead to its log"));
    }
    let (mut segment, mut requests) = (Segment::default(), Vec::new());
    for commit in &raw.commits {
        let decoded = decode_commit(log, segment.end(), commit);
        if decoded.is_err() && segment.end() == 0 && stored::receipt_of(log, commit).is_ok() {
            let why = format!("its log is broken before the commit of event {}", commit.version);
            return Err(Reason::DataLoss.because(why));
        }
        let (entries, receipt) = decoded?;
        requests.extend(receipt.map(|receipt| (receipt.id.into_array(), commit.version)));
        segment.entries.extend(entries);
        if segment.entries.len() >= EVENTS_IN_MEMORY {
            segment =
                Segment { base: Some(Arc::new(segment.without_rules()?)), entries: Vec::new() };
        }
    }
    Ok((segment.without_rules()?.session, requests))
}

/// A timer that is early does no harm. Downtime may have made it later than the log says.
fn is_due_in_time(session: &Session, due: Option<i64>, overview: &Overview) -> bool {
    let config = &session.config;
    let latest = session.first_deadline().unwrap_or(session.updated.after(LONGEST_TIMEOUT));
    let downtime = overview.last_outage_end.since(config.store_time(session.updated));
    let latest = config.store_time(latest).after(downtime);
    session.status.has_ended() || due.is_some_and(|due| Timestamp(due) <= latest)
}

fn check_summary(row: &RawRow, session: &Session) -> Result<()> {
    let summary = Summary::decode(&session.config.id, &session.config.tenant, &row.summary)?;
    let encoded = |summary: Summary| {
        let known = if row.is_outdated { summary.without_new_fields() } else { summary };
        rmp_serde::to_vec_named(&known).ok()
    };
    let is_right = encoded(summary) == encoded(Summary::of(session));
    if is_right { Ok(()) } else { Err(damaged("summary")) }
}

fn check_snapshots(log: &LogId, raw: &RawSession) -> Result<()> {
    raw.snapshots.iter().try_for_each(|(stored, link)| {
        snapshot::verify(log, stored)?;
        match raw.commits.binary_search_by_key(&stored.version, |commit| commit.version) {
            Ok(index) if raw.commits[index].link == *link => Ok(()),
            _ => Err(damaged(&format!("snapshot at event {}", stored.version))),
        }
    })
}

/// The index must hold every request up to the last snapshot, and may hold later ones.
fn check_requests(raw: &RawSession, requests: &[Request]) -> Result<()> {
    let in_log: HashSet<_> = requests.iter().map(|(id, version)| (&id[..], *version)).collect();
    let indexed: HashSet<_> = raw.requests.iter().map(|(id, _)| &id[..]).collect();
    let until = raw.snapshots.last().map_or(0, |(snapshot, _)| snapshot.version);
    let is_right = (raw.requests.iter()).all(|(id, at)| in_log.contains(&(&id[..], *at as u64)))
        && in_log.iter().all(|(id, version)| *version > until || indexed.contains(id));
    if is_right { Ok(()) } else { Err(damaged("index of requests")) }
}
