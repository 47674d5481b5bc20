//! Keeps the screen alive while the engine is waited for, and follows a session as an onlooker.

use std::collections::VecDeque;
use std::pin::pin;
use std::time::Duration;

use parlor_proto::v1::{self, Game, Session};
use ratatui::crossterm::event::Event;
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::time::sleep;

use super::console::Console;
use super::table::{Part, TableScreen, Wish};
use crate::failure::{Failure, Result};
use crate::output::Output;
use crate::remote::{Client, Feed, Link, Step};

/// How often running clocks are redrawn, and how long a call may take before it shows.
const TICK: Duration = Duration::from_millis(200);
/// How much of a session's past is fetched to sit down at it. `replay` has it all.
const PAST_EVENTS: u64 = 200;

pub enum Halt {
    Left,
    Failed(Failure),
}

impl From<Failure> for Halt {
    fn from(failure: Failure) -> Self {
        Self::Failed(failure)
    }
}

impl Halt {
    pub fn outcome(self) -> Result<()> {
        if let Self::Failed(failure) = self { Err(failure) } else { Ok(()) }
    }
}

pub struct Window {
    pub screen: TableScreen,
    console: Console,
    links: UnboundedReceiver<Link>,
    /// What was typed or clicked during a call.
    held_back: VecDeque<Event>,
}

impl Window {
    pub fn open(screen: TableScreen, output: &Output) -> Result<Self> {
        let (console, links) = (Console::open()?, output.divert_links());
        Ok(Self { screen, console, links, held_back: VecDeque::new() })
    }

    /// Waits until the player wants something of the engine. A cancelled call loses nothing.
    pub async fn wish(&mut self) -> Result<Wish, Halt> {
        loop {
            let event = match self.held_back.pop_front() {
                Some(event) => Some(event),
                None => {
                    self.draw()?;
                    self.event(self.screen.is_ticking()).await?
                }
            };
            match event.and_then(|event| self.screen.handle(&event)) {
                Some(Wish::Leave) => return Err(Halt::Left),
                Some(wish) => return Ok(wish),
                None => {}
            }
        }
    }

    /// Only lets the player look, until they leave.
    pub async fn linger(&mut self) -> Halt {
        loop {
            if let Err(halt) = self.wish().await {
                return halt;
            }
        }
    }

    /// Waits for a call. Keys wait with it, unless the connection is lost and it may take long.
    pub async fn during<T>(&mut self, call: impl Future<Output = T>) -> Result<T, Halt> {
        let mut call = pin!(call);
        loop {
            let event = tokio::select! {
                biased;
                answer = &mut call => return Ok(answer),
                event = self.event(true) => event?,
            };
            match event {
                Some(event) if self.screen.is_connected() => self.held_back.push_back(event),
                Some(event) if self.screen.handle_offline(&event) => return Err(Halt::Left),
                _ => self.draw()?,
            }
        }
    }

    /// Tells the events up to a version.
    pub async fn recall(
        &mut self,
        client: &Client,
        id: &str,
        token: &str,
        last: u64,
    ) -> Result<(), Halt> {
        let mut seen = last.saturating_sub(PAST_EVENTS);
        let mut feed = Feed::open(client.clone(), id, token, Some(seen));
        while seen < last
            && let Some(step) = self.during(feed.next()).await??
        {
            seen = step.session.version;
            self.screen.remember(step);
        }
        Ok(())
    }

    /// `None` if something else calls for a new frame.
    async fn event(&mut self, is_ticking: bool) -> Result<Option<Event>, Halt> {
        tokio::select! {
            event = self.console.next() => return event.map(Some).ok_or(Halt::Left),
            Some(link) = self.links.recv() => self.screen.note_link(link),
            () = sleep(TICK), if is_ticking => {}
        }
        Ok(None)
    }

    fn draw(&mut self) -> Result<()> {
        self.console.take_mouse(!self.screen.shows_invite())?;
        self.console.draw(|frame, look| self.screen.draw(frame, look))
    }
}

/// Follows a session from `session` on until the player leaves, and gives the session as it
/// then stands, with the events that came.
pub async fn watch(
    client: &Client,
    token: &str,
    game: Game,
    session: Session,
    output: &Output,
) -> Result<(Session, Vec<v1::Event>)> {
    let (id, version) = (session.id.clone(), session.version);
    let mut window = Window::open(TableScreen::new(game, session, Part::Watching), output)?;
    let mut feed = Feed::open(client.clone(), &id, token, Some(version));
    let mut witnessed = Vec::new();
    let follow = async {
        window.recall(client, &id, token, version).await?;
        loop {
            tokio::select! {
                step = feed.next() => match step? {
                    Some(step) => {
                        witnessed.extend(step.event.clone());
                        window.screen.tell(step);
                    }
                    None => return Ok(window.linger().await),
                },
                wish = window.wish() => drop(wish?),
            }
        }
    };
    let (Ok(halt) | Err(halt)): Result<Halt, Halt> = follow.await;
    halt.outcome().map(|()| (window.screen.session().clone(), witnessed))
}

pub async fn replay(game: Game, steps: Vec<Step>, output: &Output) -> Result<()> {
    let Some(last) = steps.last() else { return Ok(()) };
    let mut screen = TableScreen::new(game, last.session.clone(), Part::Replaying);
    steps.into_iter().for_each(|step| screen.remember(step));
    screen.rewind();
    Window::open(screen, output)?.linger().await.outcome()
}
