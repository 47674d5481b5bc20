//! Explains why a call did not reach the engine, and suggests a remedy.

use std::error::Error;
use std::iter;

use tonic::{Code, Status};

use super::Address;
use crate::failure::Failure;

pub fn explain(address: &Address, status: &Status, has_answered: bool) -> String {
    let cause = status.source().map_or(status.message().to_owned(), root_cause);
    if has_answered {
        format!("the connection to the engine at {address} is lost: {cause}")
    } else if could_not_connect(status) {
        format!(
            "no engine answers at {address}: {cause}\n\
             Start one with `parlor-engine serve`, or name another with --server."
        )
    } else {
        let advice = match status.source() {
            None => "",
            Some(_) if address.is_tls() => "\nIf it wants a client certificate, give --cert.",
            Some(_) => "\nIf it speaks TLS, begin its address with https://.",
        };
        format!("the engine at {address} is unavailable: {cause}{advice}")
    }
}

pub fn could_not_connect(status: &Status) -> bool {
    status.source().into_iter().flat_map(chain).any(|cause| cause.is::<tonic::ConnectError>())
}

/// Recognises a TLS failure that retrying would not fix. tonic passes on only the error's text, so
/// that is what is matched.
pub fn tls_failure(address: &Address, status: &Status) -> Option<Failure> {
    let cause = root_cause(status.source().filter(|_| address.is_tls())?);
    let (_, advice) = [
        ("UnknownIssuer", "Name the authority that signed its certificate with --ca."),
        ("invalid peer certificate", "Check the address, and the authority in --ca."),
        ("fatal alert", "If it wants a client certificate, give --cert and --cert-key."),
        ("corrupt message", "If it does not speak TLS, leave out https://."),
    ]
    .into_iter()
    .find(|(sign, _)| cause.contains(sign))?;
    let message = format!("TLS with {address} failed: {cause}");
    Some(Failure::new(Code::Unauthenticated, "TLS_FAILED", message).with_advice(advice))
}

pub fn root_cause(error: &(dyn Error + 'static)) -> String {
    chain(error).last().unwrap_or(error).to_string()
}

fn chain<'a>(error: &'a (dyn Error + 'static)) -> impl Iterator<Item = &'a (dyn Error + 'static)> {
    iter::successors(Some(error), |&cause| cause.source())
}
