//! `parlor-engine store delete` and `store set-aside`.

use std::io::{IsTerminal, Write, stdin, stdout};
use std::time::UNIX_EPOCH;

use anyhow::{Result, bail, ensure};
use clap::{ArgGroup, Args};
use parlor_core::time::Timestamp;
use parlor_sessions::maintenance::{Action, Chosen, Removed, Selection, remove};
use parlor_store::Location;
use parlor_store::maintenance::{self, Eraser};

use super::{SESSIONS_DONE, StoreArgument, progress_bar, sessions, show_on};

#[derive(Args)]
#[command(group = ArgGroup::new("selection").required(true).multiple(true))]
pub struct Delete {
    #[command(flatten)]
    store: StoreArgument,
    /// Only these sessions. For one that was set aside, its kept rows are erased
    #[arg(value_name = "ID", group = "selection")]
    ids: Vec<String>,
    /// Only this tenant's sessions
    #[arg(long, value_name = "NAME", group = "selection")]
    #[arg(value_parser = clap::builder::NonEmptyStringValueParser::new())]
    tenant: Option<String>,
    /// Only sessions that were created without an API key
    #[arg(long, group = "selection", conflicts_with = "tenant")]
    anonymous: bool,
    /// Only sessions that ended before this: a time in UTC, such as 2027-01-31, or an age, such as 30d
    #[arg(long, value_name = "TIME", group = "selection", value_parser = past_time)]
    ended_before: Option<Timestamp>,
    /// Also delete sessions that have not ended
    #[arg(long, conflicts_with = "ended_before")]
    in_play: bool,
    /// List the sessions, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Do not ask for confirmation
    #[arg(long, short)]
    yes: bool,
}

#[derive(Args)]
#[command(group = ArgGroup::new("selection").required(true))]
pub struct SetAside {
    #[command(flatten)]
    store: StoreArgument,
    /// The sessions, as `store check` names them
    #[arg(value_name = "ID", group = "selection")]
    ids: Vec<String>,
    /// Every session in which `store check` finds damage
    #[arg(long, group = "selection")]
    all_damaged: bool,
    /// Set these sessions aside even if no damage is found in them
    #[arg(long, conflicts_with = "all_damaged")]
    force: bool,
    /// List the sessions, and change nothing
    #[arg(long)]
    dry_run: bool,
}

fn past_time(text: &str) -> Result<Timestamp, &'static str> {
    let time = humantime::parse_rfc3339_weak(text)
        .or_else(|_| humantime::parse_rfc3339_weak(&format!("{text} 00:00:00")));
    // The parser would read a capital M as months, and settings read it as minutes.
    match (time, humantime::parse_duration(&text.to_lowercase())) {
        (Ok(time), _) => {
            Ok(Timestamp(0).after(time.duration_since(UNIX_EPOCH).unwrap_or_default()))
        }
        (_, Ok(age)) => Ok(Timestamp::now().before(age)),
        _ => Err("expected a time in UTC, such as 2027-01-31 or 2027-01-31T12:00:00Z, or an age"),
    }
}

pub(super) async fn delete(arguments: Delete) -> Result<()> {
    let Delete { store, ids, tenant, anonymous, ended_before, in_play, dry_run, yes } = arguments;
    let (store, tenant) = (store.location()?, tenant.or(anonymous.then(String::new)));
    let job = Job {
        store,
        selection: Selection { ids, tenant, ended_before },
        action: Action::Delete { even_in_play: in_play },
    };
    if !dry_run && !yes {
        let count = job.run(None, false).await?.sessions;
        if count > 0 {
            confirm(&format!("delete {} from {}", sessions(count), job.store))?;
        }
    }
    let removed = if dry_run { job.run(None, true).await? } else { job.carry_out(false).await? };
    let verb = if dry_run { "Would delete" } else { "Deleted" };
    writeln!(stdout(), "{verb} {}", sessions(removed.sessions))?;
    if removed.kept_in_play > 0 {
        let kept =
            format!("kept {} in play; --in-play deletes those too", sessions(removed.kept_in_play));
        ensure!(job.selection.ids.is_empty(), kept);
        eprintln!("note: {kept}");
    }
    ensure!(removed.failed == 0, "could not delete {}", sessions(removed.failed));
    Ok(())
}

pub(super) async fn set_aside(arguments: SetAside) -> Result<()> {
    let SetAside { store, ids, force, dry_run, all_damaged: _ } = arguments;
    let job = Job {
        store: store.location()?,
        selection: Selection { ids, ..Selection::default() },
        action: Action::SetAside { even_undamaged: force },
    };
    let removed = if dry_run { job.run(None, true).await? } else { job.carry_out(true).await? };
    let (verb, count) = (if dry_run { "Would move" } else { "Moved" }, sessions(removed.sessions));
    writeln!(stdout(), "{verb} {count} to the table set_aside")?;
    let left = removed.failed + removed.kept_undamaged;
    ensure!(left == 0, "did not set {} aside", sessions(left));
    Ok(())
}

fn confirm(what: &str) -> Result<()> {
    if !stdin().is_terminal() {
        bail!("this would {what}; add --yes to do that, or --dry-run to list them");
    }
    eprint!("This will {what}, and cannot be undone. Go on? [y/N] ");
    let mut answer = String::new();
    stdin().read_line(&mut answer)?;
    ensure!(matches!(&*answer.trim().to_lowercase(), "y" | "yes"), "nothing was deleted");
    Ok(())
}

struct Job {
    store: Location,
    selection: Selection,
    action: Action,
}

impl Job {
    async fn carry_out(&self, list: bool) -> Result<Removed> {
        // This refuses a place that holds no store, where the eraser would make one.
        drop(maintenance::inspector(&self.store).await?);
        let eraser = maintenance::eraser(&self.store).await?;
        let outcome = self.run(Some(&*eraser), list).await;
        eraser.close().await;
        outcome
    }

    /// `list` says whether to print each session that is removed.
    async fn run(&self, eraser: Option<&dyn Eraser>, list: bool) -> Result<Removed> {
        let (store, bar) =
            (maintenance::inspector(&self.store).await?, progress_bar(SESSIONS_DONE)?);
        let report = |name: &str, chosen: &Chosen| {
            match chosen {
                Chosen::Removed if list => bar.suspend(|| writeln!(stdout(), "{name}"))?,
                Chosen::Removed | Chosen::KeptInPlay => {}
                Chosen::KeptUndamaged => {
                    bar.suspend(|| {
                        eprintln!("{name}: no damage found; --force sets it aside anyway")
                    });
                }
                Chosen::Failed(why) => bar.suspend(|| eprintln!("{name}: {why}")),
            }
            Ok(())
        };
        remove((&*store, eraser), &self.selection, self.action, &show_on(&bar), report).await
    }
}
