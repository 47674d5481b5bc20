//! Checks that GNU Backgammon reads our exports and gets the same results.
//!
//! It silently corrects wrong points, so importing without an error is not enough.

use std::fs;
use std::process::Command;

use tempfile::TempDir;

use crate::support::*;
use crate::{MATCHES, Win, export, import, random_play, sample, wins};

/// Imports each file, and returns the SGF that it saves.
fn through_gnubg<'a>(files: impl Iterator<Item = &'a String>) -> Vec<String> {
    let folder = TempDir::new().unwrap();
    let path = |name: String| folder.path().join(name);
    let (mut script, mut saved) = ("set display off\nset confirm new off\n".to_owned(), Vec::new());
    for (index, file) in files.enumerate() {
        fs::write(path(format!("{index}.mat")), file).unwrap();
        // GNU Backgammon uses its own Jacoby setting, whatever the file's tag says.
        let jacoby = if file.contains("[Jacoby \"On\"]") { "on" } else { "off" };
        script += &format!("set jacoby {jacoby}\nimport mat {index}.mat\nsave match {index}.sgf\n");
        saved.push(path(format!("{index}.sgf")));
    }
    fs::write(path("script".into()), script).unwrap();
    let output = (Command::new("gnubg").args(["-t", "-q", "-r", "-c", "script"]))
        .current_dir(folder.path())
        .envs([("HOME", folder.path().as_os_str()), ("LC_ALL", "C".as_ref())])
        .output()
        .expect("gnubg is on PATH");
    let printed = [output.stdout, output.stderr].concat();
    let printed = String::from_utf8_lossy(&printed).to_lowercase();
    let complains = ["invalid", "illegal", "unrecog"].iter().any(|it| printed.contains(it));
    assert!(output.status.success() && !complains, "{printed}");
    saved.iter().map(|sgf| fs::read_to_string(sgf).unwrap()).collect()
}

/// Reads each game's result, which SGF writes as `RE[W+2R]`. White is the match file's left column.
fn results(sgf: &str) -> Vec<Win> {
    let win = |text: &str| {
        let (winner, points) = text.split_once(']').unwrap().0.split_once('+').unwrap();
        (usize::from(winner == "B"), points.trim_end_matches('R').parse().unwrap())
    };
    sgf.split("]RE[").skip(1).map(win).collect()
}

#[tokio::test]
#[ignore = "needs gnubg"]
async fn gnubg_finds_the_same_winners_and_points_in_our_exports() {
    let engine = TestStore::memory().serve().await;
    let mut sessions = Vec::new();
    for name in MATCHES {
        let reply = import(&engine, sample(name)).await.unwrap();
        let session = reply.session.unwrap();
        let file = export(&engine, &session, &reply.owner_token).await.unwrap();
        sessions.push((session, file));
    }
    sessions.extend(random_play::sessions(&engine, 2).await);
    let theirs = through_gnubg(sessions.iter().map(|(_, file)| file));
    for ((session, file), sgf) in sessions.iter().zip(theirs) {
        assert_eq!(results(&sgf), wins(session), "{file}");
        assert_eq!(sgf.matches("[double]").count(), file.matches(" => ").count(), "{file}");
    }
}
