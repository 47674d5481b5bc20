//! Connects a session's screen to the terminal, and keeps it responsive during calls to the engine.

use std::collections::VecDeque;
use std::pin::pin;
use std::time::{Duration, Instant};

use ratatui::crossterm::event::Event;
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::time::sleep_until;

use super::console::Console;
use super::session::{SessionScreen, UserRequest};
use crate::failure::{Failure, Result};
use crate::output::Output;
use crate::remote::{Client, ConnectionChange, Feed};

/// How often the screen is redrawn while a clock runs or a call is in progress.
const TICK: Duration = Duration::from_millis(200);
/// How many past events are fetched when a session is opened. `replay` fetches them all.
const PAST_EVENTS: u64 = 500;

/// Why the full-screen mode is ending.
pub enum Exit {
    Left,
    Menu,
    Failed(Failure),
}

impl From<Failure> for Exit {
    fn from(failure: Failure) -> Self {
        Self::Failed(failure)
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
                Some(UserRequest::Menu) => return Err(Exit::Menu),
                Some(UserRequest::Copy(text)) => self.console.copy(&text)?,
                Some(request) => return Ok(request),
                None => {}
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
            && let Some(step) = self.wait_for(feed.next_brief()).await??
        {
            seen = step.session.version;
            self.screen.add_to_history(step);
        }
        Ok(())
    }

    /// Waits for input. Returns `None` if a timer tick or a connection change needs a redraw first.
    async fn event(&mut self, has_running_clock: bool) -> Result<Option<Event>, Exit> {
        let now = Instant::now();
        let tick = has_running_clock.then(|| now + TICK);
        let redraw = tick.into_iter().chain(self.screen.next_due()).min();
        tokio::select! {
            event = self.console.next() => return event.map(Some).ok_or(Exit::Left),
            Some(change) = self.connection_changes.recv() => self.screen.set_connection_state(change),
            () = sleep_until(redraw.unwrap_or(now).into()), if redraw.is_some() => {}
        }
        Ok(None)
    }

    fn draw(&mut self) -> Result<()> {
        self.screen.catch_up();
        let turn = if self.screen.is_players_turn() { "Your turn - " } else { "" };
        self.console.set_title(&format!("{turn}{} - Parlor", self.screen.game().title))?;
        if self.screen.take_bell() {
            self.console.ring_bell()?;
        }
        self.console.capture_mouse(!self.screen.shows_text_to_copy())?;
        self.console.capture_paste(self.screen.expects_free_text())?;
        self.console.draw(|frame, capabilities| self.screen.draw(frame, capabilities))
    }
}
