//! The one place where a refusal becomes a gRPC status.

use std::collections::HashMap;
use std::num::NonZero;
use std::sync::LazyLock;

use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use parlor_core::error::{Reason, Refusal};
use parlor_proto::v1 as pb;
use tonic::{Code, Response, Status};
use tonic_types::{ErrorDetails, StatusExt};

fn code(reason: Reason) -> Code {
    use Reason::*;
    match reason {
        InvalidField | InvalidOption | InvalidSetup | UnreadableMove | InvalidPageToken
        | InvalidCursor | InvalidRecord | RequestIdReused => Code::InvalidArgument,
        IllegalMove | NotYourTurn | SessionNotStarted | SessionOver | SessionNotOver
        | TableFull | AlreadyResigned | EntropyTooLate | OfferNotAllowed | NoSuchOffer
        | CannotExport | SeatNotHeld | SeatTaken | SessionStarted | SessionPaused
        | SessionNotPaused | NoClock | ForbiddenByPolicy | UpgradeNotFinished => {
            Code::FailedPrecondition
        }
        StaleVersion => Code::Aborted,
        VersionAhead => Code::OutOfRange,
        GameNotFound | SessionNotFound => Code::NotFound,
        ApiKeyNeeded | BadApiKey => Code::Unauthenticated,
        BadToken | WrongRole => Code::PermissionDenied,
        LimitExceeded | RateLimited | Overloaded => Code::ResourceExhausted,
        StoreUnavailable | RulesUnavailable | ShuttingDown => Code::Unavailable,
        DeadlineExceeded => Code::DeadlineExceeded,
        PluginFault | EngineFault => Code::Internal,
        DataLoss => Code::DataLoss,
    }
}

/// A refusal on its way to a caller. The wrapper lets this crate convert it to a `Status`.
pub struct ApiError(pub Refusal);

pub fn reply<T>(outcome: Result<T, Refusal>) -> Result<Response<T>, Status> {
    Ok(Response::new(outcome.map_err(ApiError)?))
}

impl From<ApiError> for Status {
    fn from(ApiError(refusal): ApiError) -> Self {
        let (domain, reason) = (parlor_proto::ERROR_DOMAIN, refusal.reason);
        let limit = refusal.limit.map(|setting| ("limit".into(), setting.to_string()));
        let metadata: HashMap<String, String> = limit.into_iter().collect();
        let mut details = ErrorDetails::with_error_info(<&str>::from(reason), domain, metadata);
        if let Some(delay) = refusal.retry_delay() {
            details.set_retry_info(Some(delay));
        }
        log(&refusal);
        Self::with_error_details(code(reason), refusal.message, details)
    }
}

/// A refusal within `Play`.
pub fn play_refusal(refusal: Refusal) -> pb::Refusal {
    log(&refusal);
    let retry_delay = refusal.retry_delay().and_then(|delay| delay.try_into().ok());
    let Refusal { reason, message, .. } = refusal;
    let (code, reason) = (code(reason).into(), <&str>::from(reason).into());
    pb::Refusal { code, reason, message, retry_delay }
}

/// The status of a call whose handler panicked.
pub fn handler_failed() -> Status {
    ApiError(Reason::EngineFault.because("the call's handler failed")).into()
}

fn log(refusal @ Refusal { reason, .. }: &Refusal) {
    let name: &str = reason.into();
    match reason {
        Reason::PluginFault | Reason::EngineFault => tracing::error!(reason = %name, "{refusal}"),
        Reason::DataLoss if may_warn() => tracing::error!(reason = %name, "{refusal}"),
        Reason::StoreUnavailable | Reason::RulesUnavailable if may_warn() => {
            tracing::warn!(reason = %name, "{refusal}");
        }
        _ => tracing::debug!(reason = %name, "refused a call"),
    }
}

/// An outage refuses every call, and a line for each would slow the engine and flood the log.
fn may_warn() -> bool {
    static WARNINGS: LazyLock<DefaultDirectRateLimiter> =
        LazyLock::new(|| RateLimiter::direct(Quota::per_second(NonZero::new(10).unwrap())));
    WARNINGS.check().is_ok()
}

#[cfg(test)]
mod tests {
    use strum::VariantArray;

    use super::*;

    #[test]
    fn the_manual_lists_every_reason_with_its_code() {
        let plain = |name: &str| name.trim_matches([' ', '`']).replace('_', "").to_uppercase();
        let rows = include_str!("../../../docs/backend/errors.md")
            .lines()
            .filter(|row| row.starts_with("| `"));
        let listed: Vec<Vec<_>> =
            rows.map(|row| row.split('|').skip(1).take(2).map(plain).collect()).collect();
        let known: Vec<_> = (Reason::VARIANTS.iter())
            .map(|&reason| vec![plain(reason.into()), plain(&format!("{:?}", code(reason)))])
            .collect();
        assert_eq!(listed, known);
    }
}
