//! What the holder of a token can ask of a session in which it already has a role.

use parlor_core::digest::FieldHasher;
use parlor_core::error::Result;
use parlor_core::referee::{Command, Entropy, OfferRequest, Ruling};

use crate::Role;

#[derive(Clone)]
pub enum Action {
    Move { text: String, expected_version: Option<u64>, entropy: Entropy },
    Resign { game_number: Option<u32>, whole_match: bool },
    Offer { request: OfferRequest, until_reply: bool, expected_version: Option<u64> },
    Answer { offer: u64, accept: bool },
    Abort { reason: String },
    Rule(Ruling),
}

impl Action {
    pub(crate) fn into_command(self, role: Role) -> Result<Command> {
        let seat = || role.require_seat();
        Ok(match self {
            Self::Move { text, expected_version, entropy } => {
                Command::Move { seat: seat()?, text, expected_version, entropy }
            }
            Self::Resign { game_number, whole_match } => {
                Command::Resign { seat: seat()?, game_number, whole_match }
            }
            Self::Offer { request, until_reply, expected_version } => {
                Command::Offer { seat: seat()?, request, until_reply, expected_version }
            }
            Self::Answer { offer, accept } => Command::Answer { seat: seat()?, offer, accept },
            Self::Abort { reason } => role.require_owner().map(|()| Command::Abort { reason })?,
            Self::Rule(ruling) => role.require_owner().map(|()| Command::Rule(ruling))?,
        })
    }

    /// This is stored to tell a retry from another request, so it must never change.
    pub(crate) fn fingerprint(&self) -> FieldHasher {
        match self {
            Self::Move { text, expected_version, entropy } => {
                FieldHasher::new("move").with(text).with_optional(*expected_version).with(entropy)
            }
            Self::Resign { game_number, whole_match } => FieldHasher::new("resign")
                .with_optional(game_number.map(u64::from))
                .with_fixed([u8::from(*whole_match)]),
            Self::Offer { request, until_reply, expected_version } => match request {
                OfferRequest::Draw => FieldHasher::new("draw"),
                OfferRequest::Takeback => FieldHasher::new("takeback"),
                OfferRequest::Concession { value } => FieldHasher::new("concession").with(value),
            }
            .with_optional(*expected_version)
            .with_fixed(if *until_reply { "until_reply" } else { "" }),
            Self::Answer { offer, accept } => FieldHasher::new("answer")
                .with_optional(Some(*offer))
                .with_fixed([u8::from(*accept)]),
            Self::Abort { reason } => FieldHasher::new("abort").with(reason),
            Self::Rule(Ruling::Adjudicate { winners, reason }) => {
                FieldHasher::new("adjudicate").with_fixed(winners.0.to_be_bytes()).with(reason)
            }
            Self::Rule(Ruling::AdjustClock { seat, add }) => FieldHasher::new("adjust")
                .with_optional(Some(*seat as u64))
                .with_fixed(add.to_be_bytes()),
            Self::Rule(Ruling::Pause) => FieldHasher::new("pause"),
            Self::Rule(Ruling::Resume) => FieldHasher::new("resume"),
        }
    }
}
