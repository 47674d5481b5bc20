//! The folder that holds the engine's copies of libraries, on machines that get in its way.

use std::fs::{self, File, TryLockError};
use std::path::PathBuf;
use std::process::Command;

use crate::builds::{TALLY, rebuilt, tally};
use crate::host::*;
use crate::support::*;
use crate::workers::workers;

fn temporary_folder(engine: &Process) -> PathBuf {
    let mut paths = fs::read_dir(engine.launch.path("")).unwrap().map(|it| it.unwrap().path());
    paths.find(|path| path.to_string_lossy().contains("parlor-libraries-")).unwrap()
}

/// systemd-tmpfiles skips a folder if it cannot take this lock.
#[test]
fn the_temporary_folder_is_locked_against_cleaning() {
    let engine = TestStore::memory().launch().start();
    let locked = File::open(temporary_folder(&engine)).unwrap().try_lock();
    assert!(matches!(locked, Err(TryLockError::WouldBlock)), "{locked:?}");
}

#[tokio::test]
async fn an_idle_game_starts_again_after_its_copy_or_the_whole_folder_is_removed() {
    let library = tally(&[]);
    let engine = host(&TestStore::memory(), &library).args(["--idle-timeout=1s"]).start();
    let (client, folder) = (engine.client(), temporary_folder(&engine));
    let table = client.start(TALLY).await;

    eventually("no worker is left", async || workers(&engine).is_empty()).await;
    fs::read_dir(&folder).unwrap().for_each(|file| fs::remove_file(file.unwrap().path()).unwrap());
    assert_eq!(position_after(&client, &table, "1").await, "1");

    eventually("no worker is left", async || workers(&engine).is_empty()).await;
    fs::remove_dir_all(&folder).unwrap();
    assert_eq!(position_after(&client, &table, "1").await, "2");
    install(&engine, &rebuilt(&library)).await;
}

#[test]
#[ignore = "needs unshare"]
fn a_noexec_mount_is_named_as_the_cause() {
    for (store, folder) in
        [("sqlite:data/parlor.db", "/data/parlor.db.libraries"), ("memory", "/data/parlor-libr")]
    {
        let launch = TestStore::memory().launch().file("data/mount-point", "");
        let script = r#"mount -t tmpfs -o noexec tmpfs data && exec timeout 60 "$0" --store "$1""#;
        let output = Command::new("unshare")
            .args(["--map-root-user", "--mount", "sh", "-c", script])
            .args([launch.command().get_program(), store.as_ref()])
            .current_dir(launch.path(""))
            .envs([("TMPDIR", launch.path("data")), ("PARLOR_LISTEN", "127.0.0.1:0".into())])
            .output()
            .unwrap();
        let error = String::from_utf8_lossy(&output.stderr);
        assert!(error.contains(folder) && error.contains("mounted noexec"), "{error}");
    }
}
