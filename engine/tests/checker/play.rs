//! The checks on turns, offers and takebacks.

use parlor_proto::v1 as pb;
use pb::event::Kind;

use super::log::{actor, event, is_bot, kind, session, to_move};
use super::{CheckResult, History, Rule, WatchMessage};

impl History {
    pub(super) fn turns_are_kept(&self) -> CheckResult {
        for (before, step) in self.steps() {
            let is_allowed = match kind(step) {
                Kind::Moved(moved) => to_move(before).contains(&moved.seat),
                Kind::OfferAnswered(_) => true,
                other => actor(other).is_none_or(|seat| !is_bot(before, seat)),
            };
            if !is_allowed {
                let evidence = format!("{:?} came in {before:?}", event(step));
                return Err(Rule::TurnsAreKept.violation(evidence));
            }
        }
        Ok(())
    }

    pub(super) fn offers_bind_only_once_accepted(&self) -> CheckResult {
        let mut agreed = None;
        for (before, step) in self.steps() {
            let open = before.offer.as_ref();
            let is_valid = match kind(step) {
                Kind::Offered(_) => open.is_none(),
                Kind::OfferAnswered(it) => {
                    open.is_some_and(|open| open.version == it.offer_version)
                }
                Kind::Moved(it) => {
                    session(step).offer.as_ref()
                        == open.filter(|open| open.until_reply && open.seat == it.seat)
                }
                _ => true,
            };
            if !is_valid || effect_of_offer(step) != agreed {
                let evidence = format!("{:?} came with {open:?} open", event(step));
                return Err(Rule::OfferNeedsConsent.violation(evidence));
            }
            agreed = match kind(step) {
                Kind::Offered(it) => it.offer.as_ref().filter(|_| before.seats.len() == 1),
                Kind::OfferAnswered(it) => {
                    open.filter(|open| it.accepted && open.waiting_for == [it.seat])
                }
                _ => None,
            }
            .map(pb::Offer::kind);
        }
        Ok(())
    }

    pub(super) fn takebacks_restore_the_position(&self) -> CheckResult {
        for (before, step) in self.steps() {
            let (Kind::TookBack(took_back), Some(offer)) = (kind(step), &before.offer) else {
                continue;
            };
            let target = self.takeback_target(offer.seat, before.version);
            if target != Some(took_back.to_version)
                || self.at(took_back.to_version).view != session(step).view
            {
                let evidence = format!("{step:?} should have returned to version {target:?}");
                return Err(Rule::TakebackRestores.violation(evidence));
            }
        }
        Ok(())
    }
}

/// The kind of offer that the event carries out, if any.
fn effect_of_offer(step: &WatchMessage) -> Option<pb::OfferKind> {
    match kind(step) {
        Kind::TookBack(_) => Some(pb::OfferKind::Takeback),
        Kind::GameEnded(ended) => match ended.result.as_ref()?.reason.as_str() {
            "agreement" => Some(pb::OfferKind::Draw),
            "concession" => Some(pb::OfferKind::Concession),
            _ => None,
        },
        _ => None,
    }
}
