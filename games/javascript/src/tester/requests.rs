//! Answers what `table.js` asks of the game.

use parlor_abi::MAX_SHUFFLE;
use rquickjs::{Ctx, IntoJs, Object, Value};

use crate::error::{Result, bug};
use crate::field::Field;
use crate::game::{Game, MATCH_FORMATS, Match, Parsed, Setup, Turn, Viewer, seats_in};
use crate::manifest::Manifest;
use crate::script::Script;

/// A request names an `action`, and has the `state` and whichever arguments that needs.
pub fn answer<'js>(
    script: &Script,
    ctx: &Ctx<'js>,
    request: &Field<'_, 'js>,
) -> Result<Value<'js>> {
    let action = request.text_of("action")?;
    if action == "start" {
        let setup = read_setup(&script.manifest, &request.get("setup")?)?;
        let state = script.call(|game| game.start(&setup).map(text))?;
        return Ok(rquickjs::convert::List((state, setup.seats)).into_js(ctx)?);
    }
    let asker = Asker { script, state: request.text_of("state")? };
    let seats = asker.ask(|_, state| Ok(state.seats()))?;
    let seat = || request.get("seat")?.seat(seats);
    let viewer = || -> Result<_> {
        let seat = request.get("viewer")?.optional(|it| it.seat(seats))?;
        Ok(seat.map_or(Viewer::Spectator, Viewer::Seat))
    };
    let set = |set| Vec::from_iter(seats_in(set));
    Ok(match &action[..] {
        "turn" => turn_object(ctx, asker.ask(|game, state| game.turn(state).cloned())?, seats)?,
        "phase" => {
            let phase = asker.ask(|game, state| game.phase(state).cloned())?;
            let object = Object::new(ctx.clone())?;
            object.set("name", phase.name)?;
            object.set("number", phase.number as f64)?;
            object.set("seconds", f64::from(phase.milliseconds) / 1000.0)?;
            object.set("optional", set(phase.optional))?;
            object.set("midTurn", set(phase.mid_turn))?;
            object.into_value()
        }
        "moves" => {
            asker.with(seat()?, |game, state, seat| game.list(state, seat))?.0.into_js(ctx)?
        }
        "propose" => {
            let noise = request.get("noise")?.number()? as u64;
            asker
                .with(seat()?, |game, state, seat| game.propose(state, seat, noise))?
                .into_js(ctx)?
        }
        "play" | "chance" | "shuffle" => {
            let step = Step::read(&action, request, seats)?;
            asker.ask(|game, state| step.take(game, state))?.into_js(ctx)?
        }
        "roles" | "teams" => {
            let viewer = if action == "teams" { Viewer::Referee } else { viewer()? };
            let roles = asker.ask(|game, state| game.roles(state, viewer))?;
            Vec::from_iter(roles.into_iter().map(Vec::from)).into_js(ctx)?
        }
        "lowestWins" => script.manifest.lowest_wins.into_js(ctx)?,
        _ => match &action[..] {
            "expire" => asker.ask(|game, state| game.expire(state).map(text)),
            "forfeit" => asker.with(seat()?, |game, state, it| game.forfeit(state, it).map(text)),
            "timeOut" => asker.with(seat()?, |game, state, it| game.time_out(state, it).map(text)),
            "defaultMove" => asker.with(seat()?, |game, state, it| game.default_move(state, it)),
            "view" => asker.with(viewer()?, |game, state, it| game.json(state, it).map(text)),
            "board" => asker.with(viewer()?, |game, state, it| game.board(state, it)),
            "position" => asker.ask(|game, state| game.position(state, Viewer::Referee)),
            _ => bug(format!("there is no action {action}")),
        }?
        .into_js(ctx)?,
    })
}

fn text(bytes: Vec<u8>) -> String {
    String::from_utf8_lossy(&bytes).into_owned()
}

struct Asker<'a> {
    script: &'a Script,
    state: String,
}

impl Asker<'_> {
    fn ask<T: PartialEq + Send>(&self, ask: impl Fn(&Game, &Parsed) -> Result<T>) -> Result<T> {
        self.script.call(|game| ask(game, &*game.parse(self.state.as_bytes())?))
    }

    fn with<A: Copy, T: PartialEq + Send>(
        &self,
        argument: A,
        ask: impl Fn(&Game, &Parsed, A) -> Result<T>,
    ) -> Result<T> {
        self.ask(|game, state| ask(game, state, argument))
    }
}

enum Step {
    Move(usize, String),
    Chance(u64),
    Shuffle(Vec<u16>),
}

impl Step {
    fn read(action: &str, request: &Field, seats: usize) -> Result<Self> {
        let outcome = request.get("outcome")?;
        Ok(match action {
            "play" => Self::Move(request.get("seat")?.seat(seats)?, request.get("move")?.text()?),
            "chance" => Self::Chance(outcome.integer(0..=1 << 53)? as u64),
            _ => Self::Shuffle(outcome.items(|it| Ok(it.integer(0..=MAX_SHUFFLE as i64)? as u16))?),
        })
    }

    /// The next state, and then what each seat is told, and last a spectator.
    fn take(&self, game: &Game, state: &Parsed) -> Result<Vec<String>> {
        let next = match self {
            Self::Move(seat, text) => game.play(state, *seat, text),
            Self::Chance(outcome) => game.play_chance(state, *outcome),
            Self::Shuffle(order) => game.play_shuffle(state, order),
        }?;
        let viewers = (0..state.seats()).map(Viewer::Seat).chain([Viewer::Spectator]);
        let told = viewers.map(|viewer| match self {
            Self::Move(seat, text) => game.tell_move(state, *seat, text, viewer),
            Self::Chance(outcome) => game.tell_chance(state, *outcome, viewer),
            Self::Shuffle(order) => game.tell_shuffle(state, order, viewer),
        });
        [Ok(text(next))].into_iter().chain(told).collect()
    }
}

fn turn_object<'js>(ctx: &Ctx<'js>, turn: Turn, seats: usize) -> Result<Value<'js>> {
    let object = Object::new(ctx.clone())?;
    match turn {
        Turn::Seats(set) => object.set("seats", Vec::from_iter(seats_in(set)))?,
        Turn::Chance(count) => object.set("chance", count as f64)?,
        Turn::Shuffle(count) => object.set("shuffle", count)?,
        Turn::Over { winners, points, reason } => {
            match winners {
                Some(set) => object.set("winners", Vec::from_iter(seats_in(set)))?,
                None => object.set("allLost", true)?,
            }
            object.set("reason", reason)?;
            object.set("points", points[..seats].to_vec())?;
        }
    }
    Ok(object.into_value())
}

fn read_setup(game: &Manifest, setup: &Field) -> Result<Setup> {
    setup.only(&["seats", "options", "rulesVersion", "position", "match"])?;
    let range = game.min_seats as i64..=game.max_seats as i64;
    let seats = setup.get("seats")?.optional(|it| it.integer(range))?;
    let seats = seats.map_or(game.min_seats, |seats| seats as usize);
    let mut options = Vec::from_iter(game.options.iter().map(|spec| spec.default.clone()));
    if let Some(given) = setup.get("options")?.given() {
        given.only(&Vec::from_iter(game.options.iter().map(|spec| &spec.name[..])))?;
        for (spec, text) in game.options.iter().zip(&mut options) {
            if let Some(value) = given.get(&spec.name)?.given() {
                *text = spec.kind.spell(&value)?;
            }
        }
    }
    let version = setup.get("rulesVersion")?.optional(|field| {
        let mut versions = game.rules_versions.iter().copied();
        let found = versions.find(|&it| field.value.as_number() == Some(it.into()));
        found.ok_or_else(|| field.wrong("one of the game's rulesVersions"))
    })?;
    Ok(Setup {
        rules_version: version.or(game.rules_versions.iter().copied().max()).unwrap_or(1),
        seats,
        options,
        position: setup.text_of("position")?,
        series: setup.get("match")?.optional(|series| read_match(&series, seats))?,
    })
}

fn read_match(series: &Field, seats: usize) -> Result<Match> {
    series.only(&["format", "target", "gameNumber", "scores", "carry"])?;
    let count = |name| -> Result<u32> {
        Ok(series.get(name)?.optional(|it| it.integer(1..=u32::MAX.into()))?.unwrap_or(1) as u32)
    };
    let format = series.get("format")?.optional(|it| it.one_of(&MATCH_FORMATS))?;
    let scores = series.get("scores")?.optional(|it| it.by_seat(seats, |score| score.int32()))?;
    let carry = series.value.ctx().json_stringify(series.get("carry")?.value)?;
    Ok(Match {
        format: format.unwrap_or(parlor_abi::MATCH_POINTS),
        target: count("target")?,
        game_number: count("gameNumber")?,
        scores: scores.unwrap_or_else(|| vec![0; seats]),
        carry: carry.map(|json| json.to_string()).transpose()?.unwrap_or_default(),
    })
}
