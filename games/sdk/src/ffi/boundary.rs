//! Turns the host's pointers into Rust values, and results into statuses.

use parlor_abi as abi;

use super::panics;
use crate::{Game, Match, MatchFormat, Refusal, Result, Setup, Viewer, state};

/// Runs `body`, and hands the host its output, refusal or panic.
///
/// # Safety
/// `out` is the valid output of the current call.
pub unsafe fn respond<T: AsRef<[u8]>>(
    out: *const abi::Out,
    body: impl FnOnce() -> Result<T>,
) -> abi::Status {
    // SAFETY: the caller's promise.
    let out = unsafe { &*out };
    let (status, why) = match panics::catch(body) {
        Ok(output) => {
            let output = output.as_ref();
            // SAFETY: the host copies these bytes during the call.
            unsafe { (out.write)(out.host, output.as_ptr(), output.len()) };
            return abi::OK;
        }
        Err(Refusal::Invalid(why)) => (abi::INVALID, why),
        Err(Refusal::Illegal(why)) => (abi::ILLEGAL, why),
        Err(Refusal::Fault(why)) => (abi::FAULT, why),
    };
    // SAFETY: the host copies these bytes during the call.
    unsafe { (out.explain)(out.host, why.as_ptr(), why.len()) };
    status
}

/// Like [`respond`], for a `body` that needs the game in `state`.
///
/// # Safety
/// `state` and `out` are the valid arguments of the current call.
pub unsafe fn with_game<G: Game, T: AsRef<[u8]>>(
    state: abi::State,
    out: *const abi::Out,
    body: impl FnOnce(G) -> Result<T>,
) -> abi::Status {
    // SAFETY: the caller's promise.
    unsafe { respond(out, || body(state::load(slice(state.data, state.size))?)) }
}

/// # Safety
/// `data` points at `count` items that outlive `'a`, or `count` is 0.
pub unsafe fn slice<'a, T>(data: *const T, count: usize) -> &'a [T] {
    // SAFETY: the caller's promise.
    if count == 0 { &[] } else { unsafe { std::slice::from_raw_parts(data, count) } }
}

/// # Safety
/// `text` points at bytes that outlive `'a`.
pub unsafe fn text<'a>(text: abi::Text) -> Result<&'a str> {
    // SAFETY: the caller's promise.
    let bytes = unsafe { slice(text.data, text.size) };
    str::from_utf8(bytes).map_err(|_| Refusal::invalid("the text is not UTF-8"))
}

pub fn viewer(viewer: u32) -> Viewer {
    match viewer {
        abi::REFEREE => Viewer::Referee,
        seat if (seat as usize) < abi::MAX_SEATS => Viewer::Seat(seat as usize),
        _ => Viewer::Spectator,
    }
}

/// # Safety
/// `raw` and all it points to are valid.
pub unsafe fn setup<G: Game>(raw: *const abi::Setup) -> Result<Setup> {
    // SAFETY: the caller's promise covers every pointer that is followed here.
    unsafe {
        let raw = &*raw;
        let seats = raw.seats as usize;
        let values = slice(raw.options, raw.option_count as usize);
        let options = (G::INFO.options.iter().zip(values))
            .map(|(spec, &value)| Ok((spec.name.into(), text(value)?.to_owned())))
            .collect::<Result<_>>()?;
        let series = match raw.r#match.as_ref() {
            None => None,
            Some(series) => Some(Match::new(
                match_format(series)?,
                series.game_number,
                &series.scores[..seats],
                text(series.carry)?,
            )),
        };
        let position = Some(text(raw.position)?.to_owned()).filter(|text| !text.is_empty());
        Ok(Setup { rules_version: raw.rules_version, seats, position, series, options })
    }
}

fn match_format(series: &abi::Match) -> Result<MatchFormat> {
    match series.format {
        abi::MATCH_BEST_OF => Ok(MatchFormat::BestOf(series.target)),
        abi::MATCH_POINTS => Ok(MatchFormat::Points(series.target)),
        abi::MATCH_GAMES => Ok(MatchFormat::Games(series.target)),
        _ => Err(Refusal::invalid("this game does not know that match format")),
    }
}
