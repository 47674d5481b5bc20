//! Checks the fields of requests against their limits, which `docs/operators/limits.md` states.

use std::collections::BTreeMap;

use parlor_core::error::{Limit, Quoted, Reason, Refusal, Result};
use parlor_core::limits::{NOTE_CHARS, POSITION_CHARS};
use parlor_core::referee::{
    Entropy, MAX_ENTROPY_BYTES, Millis, OfferKind, OfferRequest, Policy, TimeControl,
    check_match_format,
};
use parlor_core::rules::{Level, MAX_SEATS, MatchFormat, Options, Seats};
use parlor_proto::v1::match_format::Format;
use parlor_proto::v1::{self as pb};
use parlor_sessions::move_text::{is_order, one_line};
use parlor_sessions::record::ImportRequest;
use parlor_sessions::{
    Caller, CreateRequest, Replacement, RequestId, SeatHolder, SeatRequest, SessionId,
};
use tonic::Request;

use crate::admission::LimitedCaller;
use crate::limits::Limits;

const MAX_ID_CHARS: usize = 200;
const MAX_LABELS: usize = 32;
const MAX_OPTIONS: usize = 64;
const MIN_SECRET_ID_CHARS: usize = 16;
const DEFAULT_PAGE_SIZE: usize = 50;
const MAX_PAGE_SIZE: usize = 500;
const MAX_CLOCK_DAYS: i64 = 366;

/// The most that a field may hold, and the setting that says so, if one does.
#[derive(Clone, Copy)]
struct FieldLimit(usize, Option<Limit>);

const fn fixed(limit: usize) -> FieldLimit {
    FieldLimit(limit, None)
}

fn at_most(
    field: &str,
    count: usize,
    FieldLimit(limit, setting): FieldLimit,
    unit: &str,
) -> Result<()> {
    if count > limit {
        let why = format!("{field} has {count} {unit}, and the limit is {limit}");
        let refusal = Reason::LimitExceeded.because(why);
        return Err(setting.into_iter().fold(refusal, Refusal::with_limit));
    }
    Ok(())
}

pub(super) fn invalid<T>(why: impl Into<String>) -> Result<T> {
    Err(Reason::InvalidField.because(why))
}

/// Removes the spaces, line ends and byte-order marks that pasting leaves around a text.
fn trimmed(field: &str, text: &str, limit: FieldLimit) -> Result<String> {
    let text = text.trim_matches(|letter: char| letter.is_whitespace() || letter == '\u{feff}');
    at_most(field, text.chars().count(), limit, "characters")?;
    Ok(text.into())
}

/// Checks one line of text that other people will be shown.
fn line(field: &str, text: &str, limit: FieldLimit) -> Result<String> {
    let text = trimmed(field, text, limit)?;
    match text.chars().find(|letter| letter.is_control()) {
        None => Ok(text),
        Some(it) => invalid(format!("{field} holds the control character {}", it.escape_unicode())),
    }
}

/// Splits a request into who sent it and what it says.
pub fn split<T>(request: Request<T>) -> (Caller, T) {
    let caller = request.extensions().get().map(LimitedCaller::caller);
    (caller.cloned().unwrap_or(Caller::Keyless), request.into_inner())
}

pub fn limited_caller<T>(request: &Request<T>) -> Result<LimitedCaller> {
    let unguarded = || Reason::EngineFault.because("the call was not admitted");
    request.extensions().get().cloned().ok_or_else(unguarded)
}

pub fn session_id(typed: &str) -> Result<SessionId> {
    SessionId::parse(typed).inspect(|id| log_session(id))
}

/// Names the session in the rest of this call's log lines.
pub fn log_session(id: &str) {
    tracing::Span::current().record("session", tracing::field::display(id));
}

/// A game's id in a filter, which need not name a game that is loaded.
pub fn game_id(typed: &str) -> Result<String> {
    Ok(parlor_core::registry::game_id(&line("game_id", typed, fixed(MAX_ID_CHARS))?))
}

pub fn reason(text: &str) -> Result<String> {
    line("reason", text, fixed(NOTE_CHARS))
}

pub fn position(text: &str) -> Result<String> {
    trimmed("position", text, fixed(POSITION_CHARS))
}

pub fn move_text(text: &str) -> Result<String> {
    match trimmed("move", text, fixed(NOTE_CHARS))? {
        text if text.is_empty() => Err(Reason::UnreadableMove.because("the move is empty")),
        text => Ok(text),
    }
}

pub fn entropy(bytes: Vec<u8>) -> Result<Entropy> {
    at_most("entropy", bytes.len(), fixed(MAX_ENTROPY_BYTES), "bytes")?;
    Ok(bytes.into())
}

pub fn request_id(text: String) -> Result<Option<RequestId>> {
    at_most("request_id", text.chars().count(), fixed(MAX_ID_CHARS), "characters")?;
    Ok(RequestId::new(text))
}

/// For a call that hands out tokens: whoever guessed its id could repeat it and get them.
pub fn secret_request_id(text: String) -> Result<Option<RequestId>> {
    if (1..MIN_SECRET_ID_CHARS).contains(&text.chars().count()) {
        return invalid(format!(
            "this call's request_id guards its tokens, so it needs at least \
             {MIN_SECRET_ID_CHARS} characters; use a random UUID"
        ));
    }
    request_id(text)
}

pub fn options(options: Options) -> Result<Options> {
    at_most("options", options.len(), fixed(MAX_OPTIONS), "entries")?;
    for (name, value) in &options {
        let field = format!("option {}", Quoted(name));
        at_most(&field, value.chars().count(), fixed(NOTE_CHARS), "characters")?;
    }
    Ok(options)
}

pub fn offer_request(kind: i32, value: &str) -> Result<OfferRequest> {
    let value = line("value", value, fixed(NOTE_CHARS))?;
    match pb::OfferKind::try_from(kind) {
        Ok(pb::OfferKind::Concession) => Ok(OfferRequest::Concession { value }),
        Ok(pb::OfferKind::Unspecified) | Err(_) => {
            invalid("kind must be a draw, a takeback or a concession")
        }
        _ if !value.is_empty() => invalid("only a concession has a value"),
        Ok(pb::OfferKind::Draw) => Ok(OfferRequest::Draw),
        Ok(pb::OfferKind::Takeback) => Ok(OfferRequest::Takeback),
    }
}

pub fn wants_changes(detail: i32) -> Result<bool> {
    match pb::Detail::try_from(detail) {
        Ok(detail) => Ok(detail == pb::Detail::Changes),
        Err(_) => invalid("detail must be DETAIL_FULL or DETAIL_CHANGES"),
    }
}

/// `None` if the field is empty.
pub fn bot(text: &str) -> Result<Option<Level>> {
    let name = trimmed("bot", text, fixed(MAX_ID_CHARS))?;
    if name.is_empty() {
        Ok(None)
    } else {
        name.parse().map(Some).or_else(|why: String| invalid(why))
    }
}

fn holder(spec: &pb::SeatSpec) -> Result<SeatHolder> {
    match (bot(&spec.bot)?, spec.open) {
        (None, false) => Ok(SeatHolder::Caller),
        (None, true) => Ok(SeatHolder::Open),
        (Some(level), false) => Ok(SeatHolder::Bot(level)),
        (Some(_), true) => invalid("a seat cannot both be open and have a bot"),
    }
}

pub fn page_size(asked: i32) -> Result<usize> {
    match usize::try_from(asked) {
        Ok(0) => Ok(DEFAULT_PAGE_SIZE),
        Ok(size) => Ok(size.min(MAX_PAGE_SIZE)),
        Err(_) => invalid(format!("page_size {asked} is negative")),
    }
}

pub(super) fn match_format(asked: pb::MatchFormat) -> Result<MatchFormat> {
    let format = match asked.format {
        Some(Format::BestOf(games)) => MatchFormat::BestOf(games),
        Some(Format::Points(points)) => MatchFormat::Points(points),
        Some(Format::Games(games)) => MatchFormat::Games(games),
        None => return invalid("match needs one of best_of, points and games"),
    };
    check_match_format(format).map(|()| format)
}

pub(super) fn time_control(asked: pb::ClockSettings) -> Result<TimeControl> {
    let control = TimeControl {
        initial: millis("clock.initial", asked.initial)?,
        increment: millis("clock.increment", asked.increment)?.unwrap_or(0),
        delay: millis("clock.delay", asked.delay)?.unwrap_or(0),
        per_move: millis("clock.per_move", asked.per_move)?,
    };
    match control {
        TimeControl { initial: Some(_), .. } => Ok(control),
        TimeControl { per_move: Some(_), increment: 0, delay: 0, .. } => Ok(control),
        TimeControl { increment: 0, delay: 0, .. } => invalid("clock needs initial or per_move"),
        _ => invalid("clock.increment and clock.delay need clock.initial"),
    }
}

pub(super) fn policy(asked: Option<pb::Policy>) -> Result<Policy> {
    let pb::Policy { no_hints, no_offers, invite_only, first_move } = asked.unwrap_or_default();
    let kind = |kind| match pb::OfferKind::try_from(kind) {
        Ok(pb::OfferKind::Draw) => Ok(OfferKind::Draw),
        Ok(pb::OfferKind::Takeback) => Ok(OfferKind::Takeback),
        Ok(pb::OfferKind::Concession) => Ok(OfferKind::Concession),
        _ => invalid("each of policy.no_offers must be a draw, a takeback or a concession"),
    };
    let no_offers = no_offers.into_iter().map(kind).collect::<Result<_>>()?;
    let first_move = millis("policy.first_move", first_move)?;
    Ok(Policy { no_hints, no_offers, invite_only, first_move })
}

pub(super) fn winners(numbers: &[u32]) -> Result<Seats> {
    numbers.iter().try_fold(Seats::NONE, |winners, &seat| match seat as usize {
        MAX_SEATS.. => invalid(format!("the session has no seat {seat}")),
        seat if winners.contains(seat) => invalid(format!("winners has seat {seat} twice")),
        seat => Ok(winners.with(seat)),
    })
}

/// A time to give, or to take if it is negative.
pub(super) fn added_time(add: Option<prost_types::Duration>) -> Result<Millis> {
    let prost_types::Duration { seconds, nanos } = add.unwrap_or_default();
    let sign = if seconds < 0 || nanos < 0 { -1 } else { 1 };
    let (seconds, nanos) = (seconds.saturating_mul(sign.into()), nanos.saturating_mul(sign));
    match millis("add", Some(prost_types::Duration { seconds, nanos })) {
        Ok(Some(time)) => Ok(time * i64::from(sign)),
        _ => invalid(format!(
            "add must be from 1 ms to {MAX_CLOCK_DAYS} days, or the same but negative"
        )),
    }
}

/// `None` for no time at all.
fn millis(field: &str, time: Option<prost_types::Duration>) -> Result<Option<Millis>> {
    let prost_types::Duration { seconds, nanos } = time.unwrap_or_default();
    let millis = seconds.saturating_mul(1000).saturating_add(i64::from(nanos) / 1_000_000);
    match (seconds, nanos) {
        (0, 0) => Ok(None),
        (0.., 0..) if (1..=MAX_CLOCK_DAYS * 86_400_000).contains(&millis) => Ok(Some(millis)),
        _ => invalid(format!("{field} must be from 1 ms to {MAX_CLOCK_DAYS} days")),
    }
}

/// The fields whose limits are settings.
impl Limits {
    pub(super) fn short_text(&self, field: &str, text: &str) -> Result<String> {
        line(field, text, FieldLimit(self.name_chars, Some(Limit::NameChars)))
    }

    pub(super) fn name(&self, text: &str) -> Result<String> {
        self.short_text("name", text)
    }

    /// For calls that release 1 lacks, which need no `with_cleaned`.
    pub(super) fn clean_name(&self, text: &str) -> Result<String> {
        Ok(parlor_core::text::clean(&self.name(text)?).into())
    }

    pub(super) fn player_id(&self, text: &str) -> Result<String> {
        self.short_text("player_id", text)
    }

    pub(super) fn replacement(&self, request: &pb::ReplaceSeatRequest) -> Result<Replacement> {
        let name = self.clean_name(&request.name)?;
        let player_id = self.player_id(&request.player_id)?;
        match (bot(&request.bot)?, name.is_empty() && player_id.is_empty()) {
            (Some(level), true) => Ok(Replacement::Bot(level)),
            (None, false) => Ok(Replacement::Person { name, player_id }),
            (Some(_), false) => invalid("a seat goes to a bot or to a person, but not to both"),
            (None, true) => invalid("say who gets the seat: a bot, or a name or player_id"),
        }
    }

    pub(super) fn moves(&self, texts: &[String]) -> Result<Vec<String>> {
        let limit = FieldLimit(self.explored_moves, Some(Limit::ExploredMoves));
        at_most("moves", texts.len(), limit, "entries")?;
        let step = |text: &String| match text.trim() {
            order if order.len() > NOTE_CHARS && is_order(order) => Ok(order.to_owned()),
            _ => one_line(move_text(text)?),
        };
        texts.iter().map(step).collect()
    }

    pub(super) fn labels(
        &self,
        given: &BTreeMap<String, String>,
    ) -> Result<BTreeMap<String, String>> {
        at_most("labels", given.len(), fixed(MAX_LABELS), "entries")?;
        let mut labels = BTreeMap::new();
        for (key, value) in given {
            let key = self.short_text("a label's key", key)?;
            if key.is_empty() || labels.contains_key(&key) {
                return invalid(format!("the label key {} is empty or given twice", Quoted(&key)));
            }
            let limit = FieldLimit(self.label_chars, Some(Limit::LabelChars));
            labels.insert(key, line("a label's value", value, limit)?);
        }
        Ok(labels)
    }

    pub(super) fn create_request(
        &self,
        request: pb::CreateSessionRequest,
    ) -> Result<CreateRequest> {
        let seat = |spec: &pb::SeatSpec| {
            Ok(SeatRequest {
                name: self.name(&spec.name)?,
                player_id: self.player_id(&spec.player_id)?,
                holder: holder(spec)?,
            })
        };
        Ok(CreateRequest {
            game: request.game_id,
            options: options(request.options)?,
            position: position(&request.position)?,
            seats: request.seats.iter().map(seat).collect::<Result<_>>()?,
            format: request.r#match.map(match_format).transpose()?,
            clock: request.clock.map(time_control).transpose()?,
            public: request.public,
            labels: self.labels(&request.labels)?,
            policy: policy(request.policy)?,
        })
    }

    pub(super) fn check_file(&self, data: &[u8]) -> Result<()> {
        at_most("data", data.len(), FieldLimit(self.file_bytes, Some(Limit::FileBytes)), "bytes")
    }

    pub(super) fn import_request(
        &self,
        request: pb::ImportSessionRequest,
    ) -> Result<ImportRequest> {
        let pb::ImportSessionRequest { game_id: game, format, data, public, .. } = request;
        Ok(ImportRequest { game, format, data, public, labels: self.labels(&request.labels)? })
    }
}
