//! The parts of a view that are only made on request.

use super::{Hub, Role};
use crate::error::Result;
use crate::referee::{Board, Table, rules_refusal};
use crate::rules::{Onlooker, Picture, RulesError, Viewer};

/// A session's game, for one viewer to have drawn.
pub struct Easel<'a> {
    table: &'a Table,
    board: Board,
    role: Role,
}

impl Hub {
    /// `None` before play begins, and without the rules.
    pub async fn easel<'a>(&self, table: &'a Table, role: Role) -> Option<Easel<'a>> {
        let board = match (&table.board, &table.views) {
            // An ended session is read without its game, which must then be played again.
            (None, Some(_)) => {
                let session = &table.session;
                Box::pin(self.replay(&session.charter.id, session.version))
                    .await
                    .ok()?
                    .board
                    .clone()
            }
            (board, _) => board.clone(),
        };
        Some(Easel { table, board: board?, role })
    }
}

impl Easel<'_> {
    /// The board in plain text.
    pub async fn text(&self) -> String {
        self.or_nothing(self.board.rules.draw(self.board.state.clone(), self.viewer()).await)
    }

    pub async fn picture(&self) -> Option<Picture> {
        self.or_nothing(self.ask_picture(&[]).await)
    }

    pub async fn picture_after(&self, picks: &[String]) -> Result<Option<Picture>> {
        let picture = self.ask_picture(picks).await;
        picture.map_err(|error| rules_refusal(self.board.rules.description(), error))
    }

    async fn ask_picture(&self, picks: &[String]) -> Result<Option<Picture>, RulesError> {
        let Board { rules, state, recent } = &self.board;
        let is_to_move = self.role.seat().is_some_and(|it| self.table.session.to_move.contains(it));
        rules.picture(state, recent, Onlooker { viewer: self.viewer(), is_to_move, picks }).await
    }

    fn viewer(&self) -> Viewer {
        self.role.seat().map_or(Viewer::Spectator, Viewer::Seat)
    }

    /// A game that cannot draw must not make a stored move look refused.
    fn or_nothing<T: Default>(&self, drawn: Result<T, RulesError>) -> T {
        drawn.unwrap_or_else(|error| {
            let refusal = rules_refusal(self.board.rules.description(), error);
            tracing::error!(session = %self.table.session.charter.id, "{refusal}");
            T::default()
        })
    }
}
