//! Shortcuts for `FindSession` and `Seat.connected`.

use super::{Client, NOUGHTS, Watch, pb, unique_id};

/// A seat that `FindSession` gave.
#[derive(Clone, Debug, PartialEq)]
pub struct Found {
    pub id: String,
    pub seat: u32,
    pub token: String,
    pub session: pb::Session,
}

impl Found {
    pub fn get(&self) -> pb::GetSessionRequest {
        let (session_id, seat_token) = (self.id.clone(), self.token.clone());
        pb::GetSessionRequest { session_id, seat_token, ..Default::default() }
    }

    pub fn watch(&self) -> pb::WatchSessionRequest {
        let (session_id, seat_token) = (self.id.clone(), self.token.clone());
        pb::WatchSessionRequest { session_id, seat_token, ..Default::default() }
    }

    pub fn leave(&self) -> pb::LeaveSessionRequest {
        let (session_id, seat_token) = (self.id.clone(), self.token.clone());
        pb::LeaveSessionRequest { session_id, seat_token, ..Default::default() }
    }

    pub fn is_waiting(&self) -> bool {
        self.session.status() == pb::SessionStatus::Waiting
    }
}

/// A request for a game of noughts and crosses, with a new request id.
pub fn find_in(pool: &str) -> pb::FindSessionRequest {
    let (game_id, request_id) = (NOUGHTS.into(), unique_id());
    pb::FindSessionRequest { game_id, pool: pool.into(), request_id, ..Default::default() }
}

pub fn with_connected(request: pb::WatchSessionRequest) -> pb::WatchSessionRequest {
    pb::WatchSessionRequest { include_connected: true, ..request }
}

/// It panics unless every seat says whether it is connected.
pub fn connected_seats(session: &pb::Session) -> Vec<usize> {
    (0..session.seats.len()).filter(|&seat| session.seats[seat].connected.unwrap()).collect()
}

impl Client {
    pub async fn find(&self, request: pb::FindSessionRequest) -> Found {
        let reply = self.call(request).await.unwrap();
        let session = reply.session.unwrap();
        Found { id: session.id.clone(), seat: reply.seat, token: reply.seat_token, session }
    }

    pub async fn connected(&self, request: pb::GetSessionRequest) -> Vec<usize> {
        let request = pb::GetSessionRequest { include_connected: true, ..request };
        connected_seats(&self.call(request).await.unwrap().session.unwrap())
    }
}

impl Watch {
    /// Reads up to the message that says that exactly these seats are connected.
    pub async fn until_connected(&mut self, seats: &[usize]) -> pb::Session {
        loop {
            let session = self.next().await.session.unwrap();
            if session.seats[0].connected.is_some() && connected_seats(&session) == seats {
                return session;
            }
        }
    }
}
