//! `parlor-engine store check`.

use std::io::{Write, stdout};

use anyhow::{Result, bail};
use parlor_sessions::maintenance::{Checked, Damage, check};
use parlor_store::{Location, maintenance};

use super::{SESSIONS_DONE, progress_bar, sessions, show_on};

pub(super) async fn run(store: &Location) -> Result<()> {
    let (inspector, bar) = (maintenance::inspector(store).await?, progress_bar(SESSIONS_DONE)?);
    let report = |Damage { session, what }| {
        let subject = session.as_deref().unwrap_or("store");
        Ok(bar.suspend(|| writeln!(stdout(), "{subject}: {what}"))?)
    };
    let Checked { sessions: all, damaged_sessions, store_faults, too_new } =
        check(&*inspector, &show_on(&bar), report).await?;
    bar.finish_and_clear();
    if too_new > 0 {
        eprintln!("warning: it takes a newer engine to check {}", sessions(too_new));
    }
    match (damaged_sessions, store_faults) {
        (0, 0) => Ok(writeln!(stdout(), "Checked {}, and found no damage", sessions(all))?),
        (0, _) => bail!("the store is damaged, although its {} can be read", sessions(all)),
        (damaged, _) => bail!("found damage in {damaged} of {}", sessions(all.max(damaged))),
    }
}
