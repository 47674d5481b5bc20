//! Finds a player's names and id in a session's events, and empties them.

use std::sync::Arc;

use parlor_core::referee::{Entry, Event};
use parlor_core::rules::Seat;

/// A place in an event where a seat gets a name.
struct Mention<'a> {
    /// The event's index in the log.
    index: usize,
    seat: Seat,
    name: &'a mut String,
    player_id: &'a mut String,
    /// The id of the seat's holder after the event, which a join need not repeat.
    holder: String,
}

pub(super) fn has_names(event: &Event) -> bool {
    matches!(event, Event::Created(_) | Event::Joined { .. } | Event::SeatReplaced { .. })
}

/// Returns the indexes of the events that it changed. A name that has no id goes too, if the player
/// had the same name in the same seat.
pub(super) fn erase(entries: &mut [Entry], player_id: &str) -> Vec<usize> {
    let mentions = mentions(entries);
    let own = mentions.iter().filter(|it| it.holder == player_id && !it.name.is_empty());
    let names: Vec<(Seat, String)> = own.map(|it| (it.seat, it.name.clone())).collect();
    let is_theirs = |it: &Mention| match it.holder.is_empty() {
        true => names.iter().any(|(seat, name)| *seat == it.seat && name == it.name),
        false => it.holder == player_id,
    };
    let erase = |mention: Mention| {
        mention.name.clear();
        mention.player_id.clear();
        mention.index
    };
    mentions.into_iter().filter(is_theirs).map(erase).collect()
}

fn mentions(entries: &mut [Entry]) -> Vec<Mention<'_>> {
    let (mut mentions, mut reserved, mut holders) = (Vec::new(), Vec::new(), Vec::<String>::new());
    for (index, (_, event)) in entries.iter_mut().enumerate() {
        let keeps_id = matches!(event, Event::Joined { player_id, .. } if player_id.is_empty());
        match event {
            Event::Created(config) => {
                for (seat, spec) in Arc::make_mut(config).seats.iter_mut().enumerate() {
                    let (name, player_id) = (&mut spec.name, &mut spec.player_id);
                    reserved.push(player_id.clone());
                    mentions.push(Mention {
                        index,
                        seat,
                        name,
                        holder: player_id.clone(),
                        player_id,
                    });
                }
                holders.clone_from(&reserved);
            }
            Event::Joined { seat, name, player_id, .. }
            | Event::SeatReplaced { seat, name, player_id, .. } => {
                let Some(holder) = holders.get_mut(*seat) else { continue };
                if !keeps_id {
                    holder.clone_from(player_id);
                }
                mentions.push(Mention {
                    index,
                    seat: *seat,
                    name,
                    player_id,
                    holder: holder.clone(),
                });
            }
            Event::Left { seat } if *seat < holders.len() => {
                holders[*seat].clone_from(&reserved[*seat]);
            }
            _ => {}
        }
    }
    mentions
}
