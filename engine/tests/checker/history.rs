//! The record of every call about one session, with every reply.

use std::sync::Arc;
use std::time::Instant;

use parlor_proto::changes::merge;
use parlor_proto::v1 as pb;
use tonic::{Code, Status};
use tonic_types::StatusExt;

pub type WatchMessage = pb::WatchSessionResponse;

#[derive(Clone, Default)]
pub struct History {
    pub requests: Vec<Request>,
    pub watchers: Vec<Watcher>,
    /// The session's log, as read from the store after the session ended.
    pub log: Vec<WatchMessage>,
    /// Whether the players waited for a clock to end it.
    pub waited_for_timeout: bool,
}

/// One request, with every attempt to send it. All attempts send the same message.
#[derive(Clone)]
pub struct Request {
    pub operation: Operation,
    pub attempts: Vec<Attempt>,
}

#[derive(Clone, Debug)]
pub enum Operation {
    Create(Box<pb::CreateSessionRequest>),
    Join(pb::JoinSessionRequest),
    Move {
        seat: u32,
        request: pb::SubmitMoveRequest,
    },
    Offer {
        seat: u32,
        request: pb::MakeOfferRequest,
    },
    Answer {
        seat: u32,
        request: pb::AnswerOfferRequest,
    },
    Resign {
        seat: u32,
        request: pb::ResignRequest,
    },
    Get(pb::GetSessionRequest),
    Abort(pb::AbortSessionRequest),
    Delete(pb::DeleteSessionRequest),
    Leave(pb::LeaveSessionRequest),
    Rule(Ruling),
    /// Its answer is about the new session.
    Rematch(pb::RematchRequest),
}

/// A call of the owner that adds an event.
#[derive(Clone, Debug)]
pub enum Ruling {
    Adjudicate(pb::AdjudicateSessionRequest),
    AdjustClock(pb::AdjustClockRequest),
    Pause(pb::PauseSessionRequest),
    Resume(pb::ResumeSessionRequest),
    Replace(pb::ReplaceSeatRequest),
}

#[derive(Clone)]
pub struct Attempt {
    pub began: Instant,
    pub ended: Instant,
    pub outcome: Outcome,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Answered(Arc<Reply>),
    /// The call was refused with this reason.
    Refused(String),
    /// The call failed in such a way that it may or may not have taken effect.
    Unknown,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Reply {
    pub session: pb::Session,
    /// The tokens in the reply. For a create these are the seats', the owner's, and the invite
    /// code.
    pub tokens: Vec<String>,
}

/// What one watcher got, over all the streams that it resumed.
#[derive(Clone, Default)]
pub struct Watcher {
    pub after: u64,
    pub steps: Vec<(Instant, WatchMessage)>,
    pub refusal: Option<String>,
}

impl Watcher {
    /// Keeps the message with its whole session, even if it came with only the changes.
    pub fn add(&mut self, time: Instant, message: WatchMessage) {
        let WatchMessage { event, session } = message;
        let last = self.steps.last().and_then(|(_, step)| step.session.clone());
        let mut whole = last.unwrap_or_default();
        merge(&mut whole, session.unwrap(), event.as_ref()).unwrap();
        self.steps.push((time, WatchMessage { event, session: Some(whole) }));
    }
}

impl Outcome {
    pub fn answered(session: Option<pb::Session>, tokens: Vec<String>) -> Self {
        Self::Answered(Arc::new(Reply { session: session.expect("a reply has a session"), tokens }))
    }

    pub fn created(reply: pb::CreateSessionResponse) -> Self {
        let tokens = [reply.seat_tokens, vec![reply.owner_token, reply.invite_code]].concat();
        Self::answered(reply.session, tokens)
    }

    pub fn failed(status: Status) -> Self {
        let reason = status.get_details_error_info().map(|info| info.reason);
        Self::refused(status.code(), reason.unwrap_or_default())
    }

    /// `UNAVAILABLE` leaves a call's outcome unknown, and so does an error without a reason, which
    /// means that the connection failed.
    pub fn refused(code: Code, reason: String) -> Self {
        let is_unknown = code == Code::Unavailable || reason.is_empty();
        if is_unknown { Self::Unknown } else { Self::Refused(reason) }
    }

    pub fn session(&self) -> Option<&pb::Session> {
        match self {
            Self::Answered(reply) => Some(&reply.session),
            _ => None,
        }
    }

    pub fn is_not_found(&self) -> bool {
        matches!(self, Self::Refused(reason) if reason == "SESSION_NOT_FOUND")
    }
}

impl Request {
    pub fn answer(&self) -> Option<&pb::Session> {
        self.attempts.iter().find_map(|attempt| attempt.outcome.session())
    }
}

impl History {
    pub fn attempts(&self) -> impl Iterator<Item = (&Operation, &Attempt)> {
        self.requests
            .iter()
            .flat_map(|it| it.attempts.iter().map(|attempt| (&it.operation, attempt)))
    }

    /// The attempts whose answers show the session itself.
    pub fn attempts_on_log(&self) -> impl Iterator<Item = (&Operation, &Attempt)> {
        self.attempts()
            .filter(|(it, _)| !matches!(it, Operation::Delete(_) | Operation::Rematch(_)))
    }

    pub fn deletes(&self) -> impl Iterator<Item = &Attempt> {
        self.attempts()
            .filter_map(|(operation, it)| matches!(operation, Operation::Delete(_)).then_some(it))
    }
}
