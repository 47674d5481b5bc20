//! Teams, games that everyone loses, and matches that the lowest score wins.

use parlor_core::referee::{Event, Session, Status};
use parlor_core::rules::{MatchFormat, Seat, Seats};

use crate::scenario::for_every_council;
use crate::sitting::Sitting;

fn team_of(sitting: &Sitting, seat: Seat) -> Seats {
    let teams = sitting.scenario.council.unwrap().teams;
    (0..sitting.scenario.seats).filter(|other| other % teams == seat % teams).collect()
}

/// The seats that left the whole match, and their partners.
fn gone(sitting: &Sitting) -> Seats {
    sitting.events.iter().fold(Seats::NONE, |gone, applied| match applied.event {
        Event::TimedOut { seat, .. } | Event::Resigned { seat, whole_match: true, .. } => {
            gone | team_of(sitting, seat)
        }
        _ => gone,
    })
}

/// Checks the sessions that were played to their end. `check` says whether it applied.
fn for_every_finish(check: impl Fn(&Sitting, &Session) -> bool) {
    for_every_council(|sitting| {
        let session = &sitting.table().session;
        let is_played_out = session.status == Status::Finished && session.end_reason() != "ruled";
        usize::from(is_played_out && check(sitting, session))
    });
}

#[test]
fn partners_win_and_lose_together() {
    for_every_finish(|sitting, session| {
        for winners in session.results.iter().map(|it| it.winners).chain([session.winners]) {
            assert!(winners.iter().all(|seat| (team_of(sitting, seat) - winners).is_empty()));
        }
        assert_eq!(session.winners & gone(sitting), Seats::NONE);
        team_of(sitting, 0) != Seats::NONE.with(0)
    });
}

#[test]
fn a_single_team_never_draws() {
    for_every_finish(|sitting, session| {
        let everyone = Seats::all(sitting.scenario.seats);
        let is_one_team = team_of(sitting, 0) == everyone;
        assert_eq!(session.all_lost(), is_one_team && session.winners != everyone);
        assert!(
            !is_one_team || session.results.iter().all(|it| it.all_lost == it.winners.is_empty())
        );
        is_one_team
    });
}

#[test]
fn the_best_score_wins_whichever_way_it_counts() {
    for_every_finish(|sitting, session| {
        let everyone = Seats::all(sitting.scenario.seats);
        let Some(format) = session.config.format.filter(|_| team_of(sitting, 0) != everyone) else {
            return false;
        };
        let is_lowest = sitting.scenario.council.unwrap().lowest_wins
            && !matches!(format, MatchFormat::BestOf(_));
        let merit = |seat: Seat| session.players[seat].score * if is_lowest { -1 } else { 1 };
        let stayed = everyone - gone(sitting);
        let best = stayed.iter().map(merit).max();
        let leaders: Seats = stayed.iter().filter(|&seat| Some(merit(seat)) == best).collect();
        assert_eq!(session.winners, if leaders == everyone { Seats::NONE } else { leaders });
        assert_eq!(session.lowest_wins(), is_lowest);
        is_lowest
    });
}

#[test]
fn a_match_goes_on_only_while_it_is_open() {
    for_every_council(|sitting| {
        let starts = sitting.changes().filter(|it| matches!(it.event, Event::GameStarted { .. }));
        let checked = starts.map(|it| it.before).filter(|before| {
            let score = |seat: Seat| before.players[seat].score;
            let (seats, played) = (0..sitting.scenario.seats, before.results.count() as i32);
            match before.config.format {
                Some(MatchFormat::Points(points)) => {
                    assert!(seats.clone().all(|seat| score(seat) < points as i32));
                }
                Some(MatchFormat::BestOf(games)) => {
                    for seat in seats.clone() {
                        let rivals =
                            seats.clone().filter(|&it| !team_of(sitting, seat).contains(it));
                        let best_rival = rivals.map(score).max().unwrap_or(played - score(seat));
                        assert!(score(seat) - best_rival <= games as i32 - played);
                    }
                }
                Some(MatchFormat::Games(_)) | None => return false,
            }
            played > 0
        });
        checked.count()
    });
}

#[test]
fn whoever_concedes_gets_the_worse_of_the_points() {
    for_every_council(|sitting| {
        let lowest_wins = sitting.scenario.council.unwrap().lowest_wins;
        let session = &sitting.table().session;
        let conceded = session.results.iter().filter(|it| it.reason == "concession");
        let checked = conceded.inspect(|result| {
            for (seat, &points) in result.points.iter().enumerate() {
                assert_eq!(
                    points,
                    if result.winners.contains(seat) != lowest_wins { 2 } else { 0 }
                );
            }
        });
        checked.count()
    });
}
