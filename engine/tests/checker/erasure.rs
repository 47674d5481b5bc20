//! Erases a player while other replicas play their game and make their rematch.
//!
//! An erasure changes what the log shows, so these sessions are checked here and have no `History`.

use parlor_proto::v1 as pb;

use super::{Backend, Ending, Operation, Outcome, Rule, Violation};

const OPPONENT: &str = "their opponent";

/// A backend's way to the replicas. It repeats each call, from this replica on, until it knows the
/// outcome.
pub trait Replicas {
    async fn send(&self, replica: usize, operation: Operation) -> Outcome;
    async fn erase(&self, replica: usize, request: pb::ErasePlayerRequest);
    fn unique_id(&self) -> String;
}

/// Returns how each of its sessions ended.
pub async fn erase_amid_play(
    replicas: &impl Replicas,
    first: usize,
) -> Result<Vec<(String, Ending)>, Violation> {
    let send = async |offset: usize, operation| match replicas.send(first + offset, operation).await
    {
        Outcome::Answered(reply) => Ok(reply.session.clone()),
        refused => Err(Rule::RefusedForCause.violation(format!("an erasure led to {refused:?}"))),
    };
    let backend =
        |it: &pb::Session| Backend { session_id: it.id.clone(), request_id: replicas.unique_id() };
    let player_id = replicas.unique_id();
    let seats = [&player_id, OPPONENT].map(|id| pb::SeatSpec {
        name: id.into(),
        player_id: id.into(),
        ..Default::default()
    });
    let [create, create_other] = [(); 2].map(|()| {
        Operation::Create(Box::new(pb::CreateSessionRequest {
            game_id: "noughts-and-crosses".into(),
            seats: seats.to_vec(),
            request_id: replicas.unique_id(),
            ..Default::default()
        }))
    });
    let (in_play, ended) = (send(0, create.clone()).await?, send(1, create_other).await?);
    send(1, backend(&ended).adjudicate(vec![0])).await?;

    let play = async {
        for (seat, text) in [(0, "a1"), (1, "b1")] {
            let Backend { session_id, request_id } = backend(&in_play);
            let (as_seat, r#move) = (Some(seat), text.into());
            let request = pb::SubmitMoveRequest {
                session_id,
                request_id,
                as_seat,
                r#move,
                ..Default::default()
            };
            send(0, Operation::Move { seat, request }).await?;
        }
        Ok(())
    };
    let request = pb::ErasePlayerRequest { player_id: player_id.clone(), ..Default::default() };
    let ((), played, rematch) = futures_util::future::join3(
        replicas.erase(first + 2, request),
        play,
        send(1, backend(&ended).rematch(1)),
    )
    .await;
    let rematch = played.and(rematch)?;

    let check = |session: pb::Session| {
        let texts = session.seats.iter().flat_map(|seat| [&seat.name, &seat.player_id]);
        if texts.filter(|text| !text.is_empty()).eq([OPPONENT; 2]) {
            return Ok(session);
        }
        let evidence = format!("{} has the seats {:?}", session.id, session.seats);
        Err(Rule::ErasedStaysErased.violation(evidence))
    };
    check(send(0, backend(&in_play).adjudicate(vec![1])).await?)?;
    check(send(0, create).await?)?;
    let Backend { session_id, request_id } = backend(&rematch);
    let abort = pb::AbortSessionRequest { session_id, request_id, ..Default::default() };
    check(send(1, Operation::Abort(abort)).await?)?;
    let mut endings = Vec::new();
    for session in [in_play, ended, rematch] {
        let get = pb::GetSessionRequest { session_id: session.id, ..Default::default() };
        let last = check(send(1, Operation::Get(get)).await?)?;
        endings.push((last.id.clone(), Ending::of(&last)));
    }
    Ok(endings)
}
