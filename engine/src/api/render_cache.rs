//! Renders the text and scene of a view, on request, and only once for all spectators.

use std::collections::VecDeque;
use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, LazyLock, OnceLock, Weak};

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared};
use parking_lot::Mutex;
use parlor_core::error::Result;
use parlor_core::referee::Table;
use parlor_core::rules::{DrawnScene, Views};
use parlor_proto::v1 as pb;
use parlor_sessions::{Role, SessionView, Sessions};
use prost::Message;

use super::scene::scene;

/// The spectators of a move are all shown it at about the same time, so few entries are needed.
const CAPACITY: usize = 64;

/// Which optional parts of a view a request asks for.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Include {
    pub text: bool,
    pub scene: bool,
}

macro_rules! include_of {
    ($request:ident) => {
        Include { text: $request.include_text, scene: $request.include_scene }
    };
}
pub(super) use include_of;

#[derive(Default)]
pub struct Rendered {
    pub text: String,
    pub scene: Option<Box<pb::Scene>>,
    digests: OnceLock<Arc<Digests>>,
}

/// Enough to tell what has changed. A watcher keeps these, since a scene can be large.
#[derive(PartialEq)]
pub struct Digests {
    /// Of the text and the scene.
    whole: u64,
    pub cells: Box<[u64]>,
}

impl Rendered {
    pub fn new(text: String, drawn: Option<DrawnScene>) -> Self {
        Self { text, scene: drawn.map(scene).map(Box::new), digests: OnceLock::new() }
    }

    pub fn digests(&self) -> &Arc<Digests> {
        /// Its keys are random, so that no player can choose two cells with the same digest.
        static HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::new);
        self.digests.get_or_init(|| {
            let scene = self.scene.as_deref();
            let cells = scene.iter().flat_map(|scene| &scene.cells);
            Arc::new(Digests {
                whole: HASHER.hash_one((&self.text, scene.map(Message::encode_to_vec))),
                cells: cells.map(|cell| HASHER.hash_one(cell.encode_to_vec())).collect(),
            })
        })
    }

    /// A part may be missing because a worker failed, and the next attempt may succeed.
    fn is_incomplete(&self, include: Include) -> bool {
        include.text && self.text.is_empty() || include.scene && self.scene.is_none()
    }
}

pub struct RenderCache {
    sessions: Arc<Sessions>,
    for_spectators: Mutex<VecDeque<CacheEntry>>,
}

struct CacheEntry {
    /// Each state of a game has views of its own, so their address identifies the state.
    views: Weak<Views>,
    include: Include,
    /// This runs as a task of its own, so that a spectator who stalls or leaves delays nobody.
    rendering: Shared<BoxFuture<'static, Arc<Rendered>>>,
}

impl RenderCache {
    pub fn new(sessions: Arc<Sessions>) -> Self {
        Self { sessions, for_spectators: Mutex::default() }
    }

    /// Returns `None` if nothing is asked for, or play has not begun.
    pub async fn render(
        &self,
        table: &Table,
        role: Role,
        include: Include,
    ) -> Option<Arc<Rendered>> {
        let views = table.views.as_ref().filter(|_| include != Include::default())?;
        // Boxed, or every idle watcher's future would have room for these.
        Some(match role.seat() {
            Some(_) => Arc::new(Box::pin(render(&self.sessions, table, role, include)).await),
            None => Box::pin(self.render_for_spectators(table, views, include)).await,
        })
    }

    /// Unlike [`Self::render`], this may refuse. It serves only reads, so the caller cannot mistake
    /// a stored change for a refused one.
    pub async fn render_with_picks(
        &self,
        SessionView { table, role }: &SessionView,
        include: Include,
        picks: &[String],
    ) -> Result<Option<Rendered>> {
        let Some(board) = self.sessions.renderer.board(table, *role).await else { return Ok(None) };
        let text = if include.text { board.text().await } else { String::new() };
        Ok(Some(Rendered::new(text, board.scene_after(picks).await?)))
    }

    async fn render_for_spectators(
        &self,
        table: &Table,
        views: &Arc<Views>,
        include: Include,
    ) -> Arc<Rendered> {
        let is_match =
            |it: &CacheEntry| it.views.as_ptr() == Arc::as_ptr(views) && it.include == include;
        let rendering = {
            let mut entries = self.for_spectators.lock();
            let found = entries.iter().find(|it| is_match(it)).map(|it| it.rendering.clone());
            found.unwrap_or_else(|| {
                let rendering = self.spawn_rendering(table.clone(), include);
                let views = Arc::downgrade(views);
                entries.truncate(CAPACITY - 1);
                entries.push_front(CacheEntry { views, include, rendering: rendering.clone() });
                rendering
            })
        };
        let rendered = rendering.await;
        if rendered.is_incomplete(include) {
            self.for_spectators.lock().retain(|it| !is_match(it));
        }
        rendered
    }

    fn spawn_rendering(
        &self,
        table: Table,
        include: Include,
    ) -> Shared<BoxFuture<'static, Arc<Rendered>>> {
        let sessions = self.sessions.clone();
        let task =
            tokio::spawn(async move { render(&sessions, &table, Role::Spectator, include).await });
        task.map(|rendered| Arc::new(rendered.unwrap_or_default())).boxed().shared()
    }
}

async fn render(sessions: &Sessions, table: &Table, role: Role, include: Include) -> Rendered {
    let Some(board) = sessions.renderer.board(table, role).await else {
        return Rendered::default();
    };
    let text = if include.text { board.text().await } else { String::new() };
    Rendered::new(text, if include.scene { board.scene().await } else { None })
}
