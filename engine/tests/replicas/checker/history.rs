//! Every call about one session, with every answer.

use std::time::Instant;

use crate::support::pb;

pub type Step = pb::WatchSessionResponse;

#[derive(Clone, Default)]
pub struct History {
    pub requests: Vec<Request>,
    pub watchers: Vec<Watcher>,
    /// Read from the store once the session had ended.
    pub log: Vec<Step>,
    /// Whether the players waited for a clock to end it.
    pub left_to_flag: bool,
}

/// Each attempt sent the very same message.
#[derive(Clone)]
pub struct Request {
    pub ask: Ask,
    pub attempts: Vec<Attempt>,
}

#[derive(Clone, Debug)]
pub enum Ask {
    Create(Box<pb::CreateSessionRequest>),
    Join(pb::JoinSessionRequest),
    Move { seat: u32, request: pb::SubmitMoveRequest },
    Get(pb::GetSessionRequest),
    Abort(pb::AbortSessionRequest),
    Delete(pb::DeleteSessionRequest),
}

#[derive(Clone)]
pub struct Attempt {
    pub began: Instant,
    pub ended: Instant,
    pub outcome: Outcome,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Given(std::sync::Arc<Reply>),
    /// With its reason.
    Refused(String),
    /// It may or may not have taken effect.
    Unknown,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Reply {
    pub session: pb::Session,
    /// After a create: the seats', the owner's, and the invite code.
    pub tokens: Vec<String>,
}

/// What one watcher got, over all the streams that it resumed.
#[derive(Clone, Default)]
pub struct Watcher {
    pub after: u64,
    pub steps: Vec<(Instant, Step)>,
    pub refusal: Option<String>,
}

impl Outcome {
    pub fn session(&self) -> Option<&pb::Session> {
        match self {
            Self::Given(reply) => Some(&reply.session),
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
    pub fn attempts(&self) -> impl Iterator<Item = (&Ask, &Attempt)> {
        self.requests.iter().flat_map(|it| it.attempts.iter().map(|attempt| (&it.ask, attempt)))
    }

    pub fn deletes(&self) -> impl Iterator<Item = &Attempt> {
        self.attempts().filter_map(|(ask, it)| matches!(ask, Ask::Delete(_)).then_some(it))
    }
}
