//! Connects a session's screen to the terminal, and keeps it responsive during calls to the engine.
//! The full-screen `watch` and `replay` are here too.

use std::collections::VecDeque;
use std::pin::pin;
use std::time::Duration;

use parlor_proto::v1::{self, Game, Session};
use ratatui::crossterm::event::Event;
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::time::sleep;

use super::console::Console;
use super::session::{Mode, SessionScreen, UserRequest};
use crate::failure::{Failure, Result};
use crate::output::Output;
use crate::remote::{Client, ConnectionChange, Feed, Step};

/// How often the screen is redrawn while a clock runs or a call is in progress.
const TICK: Duration = Duration::from_millis(200);
/// How many past events are fetched when a session is opened. `replay` fetches them all.
const PAST_EVENTS: u64 = 200;

/// Why the full-screen mode is ending.
pub enum Exit {
    Left,
    Failed(Failure),
}

impl From<Failure> for Exit {
    fn from(failure: Failure) -> Self {
        Self::Failed(failure)
    }
}

impl Exit {
    pub fn outcome(self) -> Result<()> {
        if let Self::Failed(failure) = self { Err(failure) } else { Ok(()) }
    }
}

/// A session's screen, together with the terminal that shows it.
pub struct Window {
    pub screen: SessionScreen,
    console: Console,
    connection_changes: UnboundedReceiver<ConnectionChange>,
    /// Input that arrived during a call, and is handled after it.
    queued_events: VecDeque<Event>,
}

impl Window {
    pub fn open(screen: SessionScreen, output: &Output) -> Result<Self> {
        let (console, connection_changes) = (Console::open()?, output.subscribe_to_connection());
        Ok(Self { screen, console, connection_changes, queued_events: VecDeque::new() })
    }

    /// Handles input until the player asks for something that needs the engine. It is cancel-safe.
    pub async fn next_request(&mut self) -> Result<UserRequest, Exit> {
        loop {
            let event = match self.queued_events.pop_front() {
                Some(event) => Some(event),
                None => {
                    self.draw()?;
                    self.event(self.screen.has_running_clock()).await?
                }
            };
            match event.and_then(|event| self.screen.handle(&event)) {
                Some(UserRequest::Leave) => return Err(Exit::Left),
                Some(request) => return Ok(request),
                None => {}
            }
        }
    }

    /// Lets the player browse the history until they leave. Any other request is ignored.
    pub async fn browse_until_exit(&mut self) -> Exit {
        loop {
            if let Err(exit) = self.next_request().await {
                return exit;
            }
        }
    }

    /// Waits for a call and keeps redrawing. Input is queued until the call ends, unless the
    /// connection is lost, in which case the player can still browse or leave.
    pub async fn wait_for<T>(&mut self, call: impl Future<Output = T>) -> Result<T, Exit> {
        let mut call = pin!(call);
        loop {
            let event = tokio::select! {
                biased;
                answer = &mut call => return Ok(answer),
                event = self.event(true) => event?,
            };
            match event {
                Some(event) if self.screen.is_connected() => self.queued_events.push_back(event),
                Some(event) if self.screen.handle_offline(&event) => return Err(Exit::Left),
                _ => self.draw()?,
            }
        }
    }

    /// Fetches the recent events up to version `last`, and adds them to the history.
    pub async fn load_history(
        &mut self,
        client: &Client,
        id: &str,
        token: &str,
        last: u64,
    ) -> Result<(), Exit> {
        let mut seen = last.saturating_sub(PAST_EVENTS);
        let mut feed = Feed::open(client.clone(), id, token, Some(seen));
        while seen < last
            && let Some(step) = self.wait_for(feed.next()).await??
        {
            seen = step.session.version;
            self.screen.add_to_history(step);
        }
        Ok(())
    }

    /// Waits for input. Returns `None` if a timer tick or a connection change needs a redraw first.
    async fn event(&mut self, has_running_clock: bool) -> Result<Option<Event>, Exit> {
        tokio::select! {
            event = self.console.next() => return event.map(Some).ok_or(Exit::Left),
            Some(change) = self.connection_changes.recv() => self.screen.set_connection_state(change),
            () = sleep(TICK), if has_running_clock => {}
        }
        Ok(None)
    }

    fn draw(&mut self) -> Result<()> {
        self.console.capture_mouse(!self.screen.shows_invite())?;
        self.console.capture_paste(self.screen.expects_free_text())?;
        self.console.draw(|frame, capabilities| self.screen.draw(frame, capabilities))
    }
}

/// Shows a session live until the user leaves. Returns its latest state and the events that
/// arrived.
pub async fn watch(
    client: &Client,
    token: &str,
    game: Game,
    session: Session,
    output: &Output,
) -> Result<(Session, Vec<v1::Event>)> {
    let (id, version) = (session.id.clone(), session.version);
    let mut window = Window::open(SessionScreen::new(game, session, Mode::Watching), output)?;
    let mut feed = Feed::with_connected(client.clone(), window.screen.session(), token, version);
    let mut shown_events = Vec::new();
    let follow = async {
        window.load_history(client, &id, token, version).await?;
        loop {
            tokio::select! {
                step = feed.next() => match step? {
                    Some(step) => {
                        shown_events.extend(step.event.clone());
                        window.screen.apply_step(step);
                    }
                    None => return Ok(window.browse_until_exit().await),
                },
                request = window.next_request() => drop(request?),
            }
        }
    };
    let (Ok(exit) | Err(exit)): Result<Exit, Exit> = follow.await;
    exit.outcome().map(|()| (window.screen.session().clone(), shown_events))
}

pub async fn replay(game: Game, steps: Vec<Step>, output: &Output) -> Result<()> {
    let Some(last) = steps.last() else { return Ok(()) };
    let mut screen = SessionScreen::new(game, last.session.clone(), Mode::Replaying);
    steps.into_iter().for_each(|step| screen.add_to_history(step));
    screen.rewind();
    Window::open(screen, output)?.browse_until_exit().await.outcome()
}
