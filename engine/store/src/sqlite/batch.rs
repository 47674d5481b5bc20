//! Commits a batch of writes, so that neither damage nor a full disk fails more of them than it must.

use rusqlite::{Connection, Error, ErrorCode, TransactionBehavior};
use tokio::sync::oneshot;

use super::Statements;
use super::checkpoints::empty_log;
use super::damage::is_damage;
use super::disk::Disk;
use crate::{Result, StoreError};

/// A `PendingJob` with its types erased, so that different ones can share a batch.
pub(super) trait Job: Send {
    /// This is called again if its transaction is rolled back.
    fn run(&mut self, db: &Connection) -> rusqlite::Result<()>;
    fn fail(&mut self, error: StoreError);
    fn is_erasure(&self) -> bool;
    fn answer(self: Box<Self>);
}

pub(super) struct PendingJob<F, T> {
    pub work: F,
    pub is_erasure: bool,
    pub outcome: Option<Result<T>>,
    pub caller: oneshot::Sender<Result<T>>,
}

impl<F: Statements<T>, T: Send> Job for PendingJob<F, T> {
    fn run(&mut self, db: &Connection) -> rusqlite::Result<()> {
        self.outcome = Some(Ok((self.work)(db)?));
        Ok(())
    }

    fn fail(&mut self, error: StoreError) {
        self.outcome = Some(Err(error));
    }

    fn is_erasure(&self) -> bool {
        self.is_erasure
    }

    fn answer(self: Box<Self>) {
        _ = self.caller.send(self.outcome.unwrap_or_else(|| Err(StoreError::closed())));
    }
}

struct Failure {
    /// The job that failed, if it was not the transaction.
    job: Option<usize>,
    error: Error,
}

/// Gives every job its outcome.
pub(super) fn write(db: &mut Connection, disk: &Disk, mut jobs: &mut [Box<dyn Job>]) {
    // SQLite takes no more writes in a transaction that has met a corrupt page, so a savepoint would
    // not do.
    while !jobs.is_empty() {
        match commit(db, jobs) {
            Ok(()) => return,
            Err(Failure { job: Some(index), error }) if is_damage(&error) => {
                jobs[index].fail(error.into());
                write(db, disk, &mut jobs[..index]);
                jobs = &mut jobs[index + 1..];
            }
            Err(Failure { error, .. }) => return write_without_room(db, disk, jobs, error),
        }
    }
}

fn write_without_room(db: &mut Connection, disk: &Disk, jobs: &mut [Box<dyn Job>], error: Error) {
    let is_full = error.sqlite_error_code() == Some(ErrorCode::DiskFull);
    // A quota or a limit on file sizes shows as an I/O error.
    let may_be_full = is_full || error.sqlite_error_code() == Some(ErrorCode::SystemIoFailure);
    // The log needs no more room if it can start again from its beginning.
    if is_full && empty_log(db, "RESTART") && commit(db, jobs).is_ok() {
        return;
    }
    let error = StoreError::from(error);
    jobs.iter_mut().for_each(|job| job.fail(error.clone()));
    if may_be_full && jobs.iter().any(|job| job.is_erasure()) {
        disk.release_reserve();
        for job in jobs.chunks_mut(1).filter(|job| job[0].is_erasure()) {
            empty_log(db, "RESTART");
            if let Err(Failure { error, .. }) = commit(db, job) {
                job[0].fail(error.into());
            }
        }
        empty_log(db, "TRUNCATE");
        disk.fill_reserve();
    }
}

fn commit(db: &mut Connection, jobs: &mut [Box<dyn Job>]) -> std::result::Result<(), Failure> {
    let failure = |error| Failure { job: None, error };
    let db = db.transaction_with_behavior(TransactionBehavior::Immediate).map_err(failure)?;
    for (index, job) in jobs.iter_mut().enumerate() {
        job.run(&db).map_err(|error| Failure { job: Some(index), error })?;
    }
    db.commit().map_err(failure)
}
