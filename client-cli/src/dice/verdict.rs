//! The result of the dice check, and how it is reported.

use serde_json::{Value, json};

use super::audit::Audit;
use super::local_verify::Replay;
use crate::failure::{Failure, Result};
use crate::output::Output;
use crate::output::text::{inline, paragraph, pluralize};

pub enum Verdict {
    Checked { audit: Audit, replay: Replay },
    Unchecked(String),
    Failed(String),
}

impl Verdict {
    pub fn report(&self, output: &Output) -> Result<()> {
        output.print(&self.text(), || json!({ "dice": self.json() }))?;
        self.outcome()
    }

    pub fn outcome(&self) -> Result<()> {
        match self {
            Self::Failed(why) => Err(Failure::dice_failed(&inline(why))),
            Self::Checked { .. } | Self::Unchecked(_) => Ok(()),
        }
    }

    /// Describes the verdict. It is empty for a failed check, which `outcome` returns as an error.
    pub fn text(&self) -> String {
        match self {
            Self::Checked { audit, replay } => describe(audit, replay),
            Self::Unchecked(why) => format!("The dice were not checked: {}.", inline(why)),
            Self::Failed(_) => String::new(),
        }
    }

    pub fn json(&self) -> Value {
        match self {
            Self::Checked { audit, replay } => {
                let mut value = json!(audit);
                value["verdict"] = json!(if is_fully_checked(audit, replay) {
                    "checked"
                } else {
                    "partly_checked"
                });
                value["replayed"] = json!(matches!(replay, Replay::Passed));
                if let Replay::Skipped(why) = replay {
                    value["why"] = json!(why);
                }
                value
            }
            Self::Unchecked(why) => json!({ "verdict": "unchecked", "why": why }),
            Self::Failed(why) => json!({ "verdict": "failed", "why": why }),
        }
    }
}

/// Whether every draw's value was recomputed, either by the audit or by the replay.
fn is_fully_checked(audit: &Audit, replay: &Replay) -> bool {
    audit.secret_draws == 0 || matches!(replay, Replay::Passed)
}

fn describe(audit: &Audit, replay: &Replay) -> String {
    let draws = match (pluralize(audit.draws, "draw"), audit.shuffles) {
        (draws, 0) => draws,
        (draws, shuffles) => format!("{draws} (with {})", pluralize(shuffles, "shuffle")),
    };
    let (roll, rolls) =
        if audit.shuffles == 0 { ("roll", "rolls") } else { ("shuffle, roll", "deals and rolls") };
    let headline = if is_fully_checked(audit, replay) {
        format!(
            "The dice checked out: the seed fits the commitment saved here, and gives {draws} as logged."
        )
    } else {
        let secret = audit.secret_draws;
        format!(
            "The dice were checked in part: the seed fits the commitment saved here, but the game hides {secret} of the {draws}."
        )
    };
    let entropy = match audit.draws_before_own_entropy {
        0 => "Your entropy is in every draw.".to_owned(),
        all if all == audit.draws => {
            "Your entropy is in no draw, so the engine could have chosen the dice.".to_owned()
        }
        1 => "Your entropy is in every draw but the first.".to_owned(),
        early => format!("Your entropy is in every draw but the first {early}."),
    };
    let replay = match replay {
        Replay::Passed => format!("parlor-engine verify replayed every {roll}, move and result."),
        Replay::Skipped(why) => {
            format!("Not checked is that the draws mean the {rolls} shown: {}.", inline(why))
        }
    };
    paragraph([headline, entropy, replay])
}
