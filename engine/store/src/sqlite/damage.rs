//! Tells damage to the file from other failures, so that a statement can go on without what it
//! cannot read.

use rusqlite::types::{FromSql, ValueRef};
use rusqlite::{Connection, Error, ErrorCode, Params, Result, Row};

use crate::StoreError;

/// Whether a page is corrupt, or a stored value is not what was written. Every write checks for
/// conflicts first, so a violated constraint counts too.
pub(super) fn is_damage(error: &Error) -> bool {
    use ErrorCode::{ConstraintViolation, DatabaseCorrupt, NotADatabase, TooBig};
    matches!(
        error.sqlite_error_code(),
        Some(DatabaseCorrupt | NotADatabase | ConstraintViolation | TooBig)
    ) || matches!(
        error,
        Error::FromSqlConversionFailure(..)
            | Error::IntegralValueOutOfRange(..)
            | Error::InvalidColumnType(..)
            | Error::Utf8Error(..)
    )
}

impl From<Error> for StoreError {
    fn from(error: Error) -> Self {
        if is_damage(&error) { Self::damage(error) } else { Self::Unavailable(error.to_string()) }
    }
}

pub(super) trait UnlessDamaged<T> {
    /// Turns damage into `None`, and keeps other errors.
    fn unless_damaged(self) -> Result<Option<T>>;
}

impl<T> UnlessDamaged<T> for Result<T> {
    fn unless_damaged(self) -> Result<Option<T>> {
        match self {
            Err(error) if is_damage(&error) => Ok(None),
            outcome => outcome.map(Some),
        }
    }
}

/// The first value of every row that can be read. A corrupt page ends the list.
pub(super) fn readable<T: FromSql>(
    db: &Connection,
    sql: &str,
    params: impl Params,
) -> Result<Vec<T>> {
    let mut statement = db.prepare_cached(sql)?;
    let values = statement.query_map(params, |row| row.get(0))?;
    values.filter_map(|value| value.unless_damaged().transpose()).collect()
}

/// A record's bytes, whatever type the value has. The record's own checks then decide.
pub(super) fn bytes(row: &Row, index: usize) -> Result<Vec<u8>> {
    Ok(match row.get_ref(index)? {
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => bytes.to_vec(),
        ValueRef::Null | ValueRef::Integer(_) | ValueRef::Real(_) => Vec::new(),
    })
}

pub(super) fn text(row: &Row, index: usize) -> Result<String> {
    Ok(String::from_utf8_lossy(&bytes(row, index)?).into_owned())
}
