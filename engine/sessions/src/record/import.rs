//! Imports a file as a session that has ended.

use std::collections::BTreeMap;
use std::sync::Arc;

use parlor_core::error::{Quoted, Reason, Result};
use parlor_core::limits::POSITION_CHARS;
use parlor_core::referee::{
    Command, History, Millis, Policy, SeatSpec, SessionConfig, Table, TokenHash,
    check_match_format, check_match_start, rules_refusal,
};
use parlor_core::registry::{Registry, game_id};
use parlor_core::rules::{MatchFormat, MatchStart, Options, Rules, RulesError, Setup, Transcript};
use parlor_core::time::Timestamp;
use parlor_core::{text, text_file};
use serde_bytes::ByteArray;

use super::format::{Record, SeatEntry};
use super::replayer::{NO_TOKEN, Replayer, as_file_error};
use super::{JSON, format_name, game_format, invalid};
use crate::upgrade::respell_position;

/// The largest file that the plugin ABI allows a game to be given.
const MAX_GAME_FORMAT_BYTES: usize = 1024 * 1024;
/// The same, for a format that the game declares to be large.
const MAX_LARGE_FORMAT_BYTES: usize = 4 * 1024 * 1024;

/// A file to import, and the rules that can play it.
pub(crate) struct File {
    pub rules: Arc<dyn Rules>,
    content: Content,
}

enum Content {
    Record(Box<Record>),
    /// Text in one of the game's own formats, which only the game can parse.
    GameFormat {
        format: String,
        text: String,
        /// Why it was not read as the game's first format, if only its size chose this one.
        too_large: Option<String>,
    },
}

#[derive(Clone, Copy)]
pub(crate) struct ImportLimits {
    pub name_chars: usize,
    pub events: u64,
}

/// The parts of an imported session that come from the caller and the engine, not from the file.
#[derive(Default)]
pub(crate) struct ImportParams {
    pub id: String,
    pub tenant: String,
    pub public: bool,
    pub labels: BTreeMap<String, String>,
    pub salt: ByteArray<16>,
    pub owner: TokenHash,
    pub now: Timestamp,
    pub set_back: Millis,
    /// Whether release 1 may still share the store.
    pub is_shared: bool,
}

/// The setup that a file of any format gives before its first move.
pub(super) struct FileHeader {
    pub rules_version: u32,
    pub seats: Vec<SeatEntry>,
    pub options: Options,
    pub position: String,
    pub format: Option<MatchFormat>,
    pub start: Option<MatchStart>,
}

pub(crate) struct Imported {
    pub history: History,
    pub table: Arc<Table>,
    pub warnings: Vec<String>,
}

/// An import in progress.
pub(super) struct Import<'a> {
    pub replayer: Replayer,
    now: Timestamp,
    pub warnings: &'a mut Vec<String>,
}

impl File {
    /// Works out which game a file is for, without calling any. `game` and `format` may be empty.
    pub(crate) fn identify(
        game: &str,
        format: &str,
        data: &[u8],
        games: &Registry,
    ) -> Result<Self> {
        let text = text_file::decode(data);
        if text.trim().is_empty() {
            return Err(invalid("the file is empty"));
        }
        let format = format_name(format);
        if !(format == JSON || format.is_empty() && text.trim_start().starts_with('{')) {
            return in_game_format(game, &format, text, games);
        }
        let record = Record::parse(&text)?;
        let rules = record.rules(games)?;
        if !game.trim().is_empty() && game_id(game) != record.game_id() {
            let (asked, found) = (Quoted(game), Quoted(record.game_id()));
            return Err(invalid(format!("the file is a record of {found}, not of {asked}")));
        }
        Ok(Self { rules, content: Content::Record(record.into()) })
    }

    pub(crate) async fn import(
        self,
        params: ImportParams,
        limits: ImportLimits,
    ) -> Result<Imported> {
        let (Self { rules, content }, mut warnings) = (self, Vec::new());
        let mut import = match content {
            Content::Record(record) => {
                let (header, record) = (record.file_header(), *record);
                let mut import = Import::open(header, params, rules, limits, &mut warnings).await?;
                let Import { replayer, now, .. } = &mut import;
                for (version, entry) in (1..).zip(record.events) {
                    replayer
                        .play_and_compare(&record.header, version, &entry.kind, None, *now)
                        .await?;
                }
                if !replayer.table.session.status.has_ended() {
                    import.warnings.push("the record stops before the session's end".into());
                }
                import
            }
            Content::GameFormat { format, text, too_large } => {
                let game = rules.description();
                let transcript = rules.read_record(&format, text).await.map_err(|error| {
                    let RulesError::Setup(why) = error else { return rules_refusal(game, error) };
                    match too_large {
                        Some(limit) => {
                            Reason::LimitExceeded.because(format!("{limit}; as {format}, {why}"))
                        }
                        None => invalid(why),
                    }
                })?;
                let rules_version = game.newest_version();
                let Transcript { names, format, options, position, start, .. } = transcript;
                warnings = transcript.warnings;
                let seats = names
                    .into_iter()
                    .map(|name| SeatEntry { name, open: false, bot: None })
                    .collect();
                let header = FileHeader { rules_version, seats, options, position, format, start };
                let mut import = Import::open(header, params, rules, limits, &mut warnings).await?;
                import.play_games(transcript.games, transcript.forfeited_by).await?;
                import
            }
        };
        import.abort_if_unfinished().await?;
        let Replayer { history, table, .. } = import.replayer;
        Ok(Imported { history, table, warnings })
    }
}

/// Finds the game that reads this format.
fn in_game_format(game: &str, format: &str, text: String, games: &Registry) -> Result<File> {
    let mut readers = games.offered();
    readers.retain(|rules| {
        rules.description().record_formats.iter().any(|own| format.is_empty() || own == format)
    });
    let rules = match &readers[..] {
        [only] if game.trim().is_empty() => only.clone(),
        [] if game.trim().is_empty() => {
            return Err(
                Reason::InvalidField.because(format!("no game has the format {}", Quoted(format)))
            );
        }
        _ => games.newest(game)?,
    };
    let game = rules.description();
    let (mut format, larger) = match &game.record_formats[..] {
        [] if format.is_empty() => return Err(invalid(format!("{} reads only json", game.id))),
        [first, ..] if format.is_empty() => (first.as_str(), game.large_record_formats.first()),
        _ => (game_format(game, format)?, None),
    };
    let why_too_large = |format: &str| {
        let is_large = game.large_record_formats.iter().any(|large| large == format);
        let limit = if is_large { MAX_LARGE_FORMAT_BYTES } else { MAX_GAME_FORMAT_BYTES };
        (text.len() > limit)
            .then(|| format!("a file in the format {format} may have at most {limit} bytes"))
    };
    let too_large = why_too_large(format);
    if let Some(larger) = larger.filter(|_| too_large.is_some()) {
        format = larger;
    }
    if let Some(why) = why_too_large(format) {
        return Err(Reason::LimitExceeded.because(why));
    }
    let content = Content::GameFormat { format: format.into(), text, too_large };
    Ok(File { rules, content })
}

impl FileHeader {
    pub(super) fn into_config(
        self,
        params: ImportParams,
        rules: &Arc<dyn Rules>,
    ) -> Result<SessionConfig> {
        let game = rules.description();
        if self.seats.is_empty() || self.position.chars().count() > POSITION_CHARS {
            return Err(invalid("it has no seats, or too long a position"));
        }
        self.format.map_or(Ok(()), check_match_format)?;
        if let Some(start) = &self.start {
            check_match_start(start, self.format, self.seats.len())?;
        }
        let setup = Setup::checked(game, self.seats.len(), &self.options, self.position)?;
        let seat = |SeatEntry { name, open, bot }| SeatSpec {
            name,
            player_id: String::new(),
            token: (!open && bot.is_none()).then_some(NO_TOKEN),
            bot,
        };
        Ok(SessionConfig {
            lowest_wins: false,
            id: params.id,
            tenant: params.tenant,
            game: game.id.clone(),
            setup: Setup { rules_version: self.rules_version, ..setup },
            format: self.format,
            start: self.start.map(Box::new),
            clock: None,
            seats: self.seats.into_iter().map(seat).collect(),
            public: params.public,
            labels: params.labels,
            seed: None,
            salt: params.salt,
            owner: params.owner,
            invite: None,
            spectator: None,
            policy: Policy::default(),
            pairing: None,
            set_back: params.set_back,
        })
    }
}

impl<'a> Import<'a> {
    async fn open(
        mut header: FileHeader,
        params: ImportParams,
        rules: Arc<dyn Rules>,
        limits: ImportLimits,
        warnings: &'a mut Vec<String>,
    ) -> Result<Self> {
        for (seat, SeatEntry { name, .. }) in header.seats.iter_mut().enumerate() {
            let cut: String = text::clean(name.trim()).chars().take(limits.name_chars).collect();
            let cleaned = text::clean(&cut).into_owned();
            if cleaned != name.trim() {
                warnings.push(format!("seat {seat}'s name was cut to {}", Quoted(&cleaned)));
            }
            *name = cleaned;
        }
        let (now, in_header) = (params.now, |refusal| as_file_error("the heading", refusal));
        let is_shared = params.is_shared;
        let mut config = header.into_config(params, &rules).map_err(in_header)?;
        if is_shared {
            respell_position(&mut config, &rules).await;
        }
        let replayer = Replayer::open(config, rules, now, limits.events).await;
        Ok(Self { replayer: replayer.map_err(in_header)?, now, warnings })
    }

    /// Aborts the session if the file stops before its end, since nobody holds a seat to play on.
    async fn abort_if_unfinished(&mut self) -> Result<()> {
        if self.replayer.table.session.status.has_ended() {
            return Ok(());
        }
        let reason = "the file stops before the end".to_owned();
        self.run("the end", Command::Abort { reason }).await
    }

    pub(super) async fn run(&mut self, location: &str, command: Command) -> Result<()> {
        let outcome = self.replayer.run(command, self.now).await;
        outcome.map_err(|refusal| as_file_error(location, refusal))
    }
}
