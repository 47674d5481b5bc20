//! Cleans the text that people are shown of characters that hide or reorder it.
//!
//! Names and reasons are cleaned before they are stored, and again on the way out, since older
//! engines stored them as they came. Labels and player ids are looked up, so they are stored as
//! they are given.

use std::collections::BTreeMap;

use parlor_core::error::{Reason, Result};
use parlor_core::text::clean;
use parlor_proto::v1 as pb;

/// A request that has names or reasons.
pub trait HasShownText: Clone {
    fn shown_text(&mut self) -> impl Iterator<Item = &mut String>;
}

impl HasShownText for pb::CreateSessionRequest {
    fn shown_text(&mut self) -> impl Iterator<Item = &mut String> {
        self.seats.iter_mut().map(|seat| &mut seat.name)
    }
}

impl HasShownText for pb::JoinSessionRequest {
    fn shown_text(&mut self) -> impl Iterator<Item = &mut String> {
        std::iter::once(&mut self.name)
    }
}

impl HasShownText for pb::AbortSessionRequest {
    fn shown_text(&mut self) -> impl Iterator<Item = &mut String> {
        std::iter::once(&mut self.reason)
    }
}

/// Makes a call with its text cleaned. If an older engine answered the same request, it stored a
/// fingerprint of the text as it came. So the call is then repeated with that text, which can only
/// find the earlier answer, because the request's id is taken.
pub async fn with_cleaned<R: HasShownText, T, F: Future<Output = Result<T>>>(
    mut request: R,
    call: impl Fn(R) -> F,
) -> Result<T> {
    // Text with control characters is left for the checks of the request, which refuse it.
    let needs_cleaning =
        |text: &&mut String| !text.trim().contains(char::is_control) && !is_clean(text);
    if !request.shown_text().any(|text| needs_cleaning(&text)) {
        return call(request).await;
    }
    let mut cleaned = request.clone();
    cleaned.shown_text().filter(needs_cleaning).for_each(|text| *text = clean(text).into());
    match Box::pin(call(cleaned)).await {
        Err(refusal) if refusal.reason == Reason::RequestIdReused => Box::pin(call(request)).await,
        outcome => outcome,
    }
}

/// If two keys become the same, the one that was already clean is kept.
pub fn clean_labels(mut labels: BTreeMap<String, String>) -> BTreeMap<String, String> {
    let unclean = labels.extract_if(.., |key, value| !is_clean(key) || !is_clean(value));
    let (clean_keys, others): (Vec<_>, Vec<_>) = unclean.partition(|(key, _)| is_clean(key));
    for (key, value) in clean_keys.into_iter().chain(others) {
        labels.entry(clean(&key).into()).or_insert_with(|| clean(&value).into());
    }
    labels
}

fn is_clean(text: &str) -> bool {
    matches!(clean(text), std::borrow::Cow::Borrowed(_))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_request_that_an_older_engine_answered_is_found_by_its_text_as_it_came() {
        let name = "\u{202e}ecilA";
        let answered_before = async |request: pb::JoinSessionRequest| match request.name == name {
            true => Ok("the first answer"),
            false => Err(Reason::RequestIdReused.because("other content")),
        };
        let request = pb::JoinSessionRequest { name: name.into(), ..Default::default() };
        assert_eq!(with_cleaned(request, answered_before).await, Ok("the first answer"));
    }
}
