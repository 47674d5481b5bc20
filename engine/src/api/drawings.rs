//! The parts of a view that are only made on request, and once for all spectators.

use std::collections::VecDeque;
use std::sync::{Arc, Weak};

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared};
use parking_lot::Mutex;
use parlor_proto::v1 as pb;

use super::scene::scene;
use super::wire::Encoded;
use crate::error::Result;
use crate::hub::{Hub, Role};
use crate::referee::Table;
use crate::rules::{Picture, Views};

/// The spectators of a move are all shown it at about the same time, so few need be kept.
const KEPT: usize = 64;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Drawings {
    pub text: bool,
    pub scene: bool,
}

macro_rules! drawings_of {
    ($request:ident) => {
        $crate::api::drawings::Drawings {
            text: $request.include_text,
            scene: $request.include_scene,
        }
    };
}
pub(super) use drawings_of;

#[derive(Default)]
pub struct Drawn {
    pub text: String,
    pub scene: Option<Encoded<pb::Scene>>,
}

impl Drawn {
    pub fn new(text: String, picture: Option<Picture>) -> Self {
        Self { text, scene: picture.map(|picture| Encoded::of(&scene(picture))) }
    }

    /// As it may be after a worker's passing failure.
    fn lacks(&self, wanted: Drawings) -> bool {
        wanted.text && self.text.is_empty() || wanted.scene && self.scene.is_none()
    }
}

pub struct Studio {
    hub: Arc<Hub>,
    for_spectators: Mutex<VecDeque<Commission>>,
}

struct Commission {
    /// Each state of a game has views of its own, so their address stands for it.
    subject: Weak<Views>,
    wanted: Drawings,
    /// A task of its own, so that a spectator who stalls or leaves holds up nobody.
    work: Shared<BoxFuture<'static, Arc<Drawn>>>,
}

impl Studio {
    pub fn new(hub: Arc<Hub>) -> Self {
        Self { hub, for_spectators: Mutex::default() }
    }

    pub async fn draw(&self, table: &Table, role: Role, wanted: Drawings) -> Option<Arc<Drawn>> {
        let views = table.views.as_ref().filter(|_| wanted != Drawings::default())?;
        // Boxed, since every idle watcher would otherwise carry their size.
        Some(match role {
            Role::Seat(_) => Arc::new(Box::pin(draw(&self.hub, table, role, wanted)).await),
            _ => Box::pin(self.draw_once(table, views, wanted)).await,
        })
    }

    /// Unlike [`Self::draw`] this can refuse, since it follows no change.
    pub async fn draw_picks(
        &self,
        table: &Table,
        role: Role,
        wanted: Drawings,
        picks: &[String],
    ) -> Result<Option<Arc<Drawn>>> {
        let Some(easel) = self.hub.easel(table, role).await else { return Ok(None) };
        let text = if wanted.text { easel.text().await } else { String::new() };
        Ok(Some(Arc::new(Drawn::new(text, easel.picture_after(picks).await?))))
    }

    async fn draw_once(&self, table: &Table, views: &Arc<Views>, wanted: Drawings) -> Arc<Drawn> {
        let is_ours =
            |it: &Commission| it.subject.as_ptr() == Arc::as_ptr(views) && it.wanted == wanted;
        let work = {
            let mut kept = self.for_spectators.lock();
            kept.iter().find(|it| is_ours(it)).map(|it| it.work.clone()).unwrap_or_else(|| {
                let (hub, table) = (self.hub.clone(), table.clone());
                let work = async move { draw(&hub, &table, Role::Spectator, wanted).await };
                let work = tokio::spawn(work).map(|drawn| Arc::new(drawn.unwrap_or_default()));
                let work = work.boxed().shared();
                kept.truncate(KEPT - 1);
                let subject = Arc::downgrade(views);
                kept.push_front(Commission { subject, wanted, work: work.clone() });
                work
            })
        };
        let drawn = work.await;
        if drawn.lacks(wanted) {
            self.for_spectators.lock().retain(|it| !is_ours(it));
        }
        drawn
    }
}

async fn draw(hub: &Hub, table: &Table, role: Role, wanted: Drawings) -> Drawn {
    let Some(easel) = hub.easel(table, role).await else { return Drawn::default() };
    let text = if wanted.text { easel.text().await } else { String::new() };
    Drawn::new(text, if wanted.scene { easel.picture().await } else { None })
}
