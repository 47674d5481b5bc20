//! Checks that changes hold nothing needless, and notes which cases the random sessions have met.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use prost::Message;
use prost_reflect::{DescriptorPool, DynamicMessage, MessageDescriptor};

use crate::support::*;

/// The fields of `Session` that are never in changes. Every other field must turn up in some, so a
/// new one fails the test until it is either listed here, or sent, merged and made to change.
const FIXED_FIELDS: &str = "id game_id viewer_seat rules_version options public labels create_time \
    dice_commitment match clock imported policy pool rematch_of rematch lowest_wins";

/// The first can only begin a watch, and the second needs an outage.
const EVENTS_NOT_MET: [&str; 2] = ["created", "time_given_back"];

const CASES: [&str; 12] = [
    "no view",
    "no seats",
    "an edit of the state",
    "a state that is not ASCII",
    "only some cells",
    "more cells",
    "fewer cells",
    "a phase",
    "an offer that is gone",
    "an erased name",
    "news of who is connected",
    "a whole reply to a player who is behind",
];

static POOL: LazyLock<DescriptorPool> =
    LazyLock::new(|| DescriptorPool::decode(parlor_proto::DESCRIPTORS).unwrap());

#[derive(Default)]
pub struct Coverage(BTreeSet<String>);

impl Coverage {
    pub fn note(&mut self, case: &str, is_met: bool) {
        self.0.extend(is_met.then(|| case.into()));
    }

    pub fn missing(&self) -> Vec<String> {
        let (session, event) = (descriptor("Session"), descriptor("Event"));
        let fields = session.fields().filter(|field| !is_fixed(field.name()));
        let kinds = event.fields().filter(|field| field.containing_oneof().is_some());
        let kinds = kinds.filter(|kind| !EVENTS_NOT_MET.contains(&kind.name()));
        let names = fields.chain(kinds).map(|field| field.full_name().to_owned());
        names.chain(CASES.map(String::from)).filter(|name| !self.0.contains(name)).collect()
    }

    /// Merges `sent` into `held`, and checks that it repeats nothing which it could have left out.
    pub fn merge(
        &mut self,
        held: &pb::Session,
        sent: &pb::Session,
        event: Option<&pb::Event>,
    ) -> pb::Session {
        let changes = sent.changes.as_ref().expect("only the changes are sent");
        let whole = merged(held, sent, event);
        let earlier = session_fields(held);
        for (field, value) in session_fields(sent).fields() {
            assert!(!is_fixed(field.name()), "{} is sent again", field.name());
            let may_repeat = matches!(field.name(), "offer" | "paused" | "results" | "view")
                || field.name() == "seats" && has_connected(sent);
            assert!(may_repeat || *earlier.get_field(&field) != *value, "{field:?} is repeated");
            self.note(field.full_name(), true);
        }
        if let Some(event) = event {
            reflected("Event", event).fields().for_each(|(it, _)| self.note(it.full_name(), true));
        }

        let has_name = |seat: &pb::Seat| !seat.name.is_empty();
        let is_erased = |(old, new): (_, &pb::Seat)| has_name(old) && !has_name(new) && !new.open;
        self.note("an erased name", held.seats.iter().zip(&sent.seats).any(is_erased));
        self.note("news of who is connected", has_connected(sent));
        self.note("an offer that is gone", held.offer.is_some() && sent.offer.is_none());
        self.note("no seats", sent.seats.is_empty());
        self.note("no view", held.view.is_some() && sent.view.is_none());
        if let Some(view) = &sent.view {
            self.note("a phase", view.phase.is_some());
            self.note("a state that is not ASCII", !view.state_json.is_ascii());
        }
        if changes.state_json.is_some() {
            assert!(view(held).state_json.is_ascii() && view(&whole).state_json.is_ascii());
            assert_eq!(view(sent).state_json, "");
            self.note("an edit of the state", true);
        }
        if changes.cell_count.is_some() {
            let [old, new, sent] = [held, &whole, sent].map(cells);
            let differs = |&index: &u32| old.get(index as usize) != new.get(index as usize);
            assert_eq!(changes.cell_indexes, Vec::from_iter((0..new.len() as u32).filter(differs)));
            self.note("only some cells", sent.len() < new.len());
            self.note("more cells", new.len() > old.len());
            self.note("fewer cells", new.len() < old.len());
        }
        whole
    }
}

pub fn has_connected(session: &pb::Session) -> bool {
    session.seats.iter().any(|seat| seat.connected.is_some())
}

fn cells(session: &pb::Session) -> &[pb::Cell] {
    &view(session).scene.as_ref().unwrap().cells
}

fn is_fixed(field: &str) -> bool {
    FIXED_FIELDS.split_whitespace().any(|name| name == field)
}

fn descriptor(name: &str) -> MessageDescriptor {
    POOL.get_message_by_name(&format!("parlor.v1.{name}")).unwrap()
}

/// Empties the view, since reflection is slow on a scene.
fn session_fields(session: &pb::Session) -> DynamicMessage {
    let view = session.view.as_ref().map(|_| pb::View::default());
    reflected("Session", &pb::Session { view, ..session.clone() })
}

fn reflected(name: &str, message: &impl Message) -> DynamicMessage {
    DynamicMessage::decode(descriptor(name), &message.encode_to_vec()[..]).unwrap()
}
