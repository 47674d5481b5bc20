//! The list of past steps, and which of them the player is viewing.

use parlor_proto::v1::event::Kind;
use parlor_proto::v1::{Game, Session};

use crate::output::{Narrator, PhaseNews};
use crate::remote::Step;

pub struct Entry {
    /// Who moved, if this is a move.
    pub seat: Option<u32>,
    pub text: String,
    /// The same as a sentence, which names the player.
    pub sentence: String,
    pub session: Session,
}

#[derive(Default)]
pub struct History {
    entries: Vec<Entry>,
    /// The entry that is being viewed, or `None` for the present.
    viewed: Option<usize>,
    phase_news: PhaseNews,
}

impl History {
    pub fn push(&mut self, game: &Game, Step { event, session }: Step) {
        let sentence = Narrator::new(game, &session).event(event.as_ref());
        let (seat, text) = match event.as_ref().and_then(|event| event.kind.as_ref()) {
            Some(Kind::Moved(moved)) if moved.timed_out => {
                (Some(moved.seat), format!("{} (out of time)", moved.r#move))
            }
            Some(Kind::Moved(moved)) => (Some(moved.seat), moved.r#move.clone()),
            Some(Kind::Chance(chance)) => (None, format!("({})", chance.outcome)),
            Some(Kind::GameStarted(_)) if session.r#match.is_none() => {
                (None, "Play begins.".into())
            }
            _ => (None, sentence.clone()),
        };
        let news = self.phase_news.tell(event.as_ref(), &session);
        let news = (!news.is_empty()).then(|| Entry {
            seat: None,
            text: news.clone(),
            sentence: news,
            session: session.clone(),
        });
        if !text.is_empty() && session.view.is_some() {
            self.entries.push(Entry { seat, text, sentence, session });
        }
        self.entries.extend(news);
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub fn viewed(&self) -> Option<&Session> {
        Some(&self.entries[self.viewed?].session)
    }

    /// The index of the entry that is shown. The present counts as the last entry.
    pub fn viewed_index(&self) -> usize {
        self.viewed.unwrap_or(self.entries.len().saturating_sub(1))
    }

    pub fn go_to(&mut self, position: usize) {
        self.viewed =
            Some(position).filter(|&position| position < self.entries.len().saturating_sub(1));
    }

    pub fn step(&mut self, by: isize) {
        self.go_to(self.viewed_index().saturating_add_signed(by));
    }

    pub fn return_to_present(&mut self) {
        self.viewed = None;
    }
}
