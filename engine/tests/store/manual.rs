//! The commands in `docs/operators/storage.md` and `damage.md`, run as they are written.

use std::process::Command;

use crate::fixtures::*;

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn the_commands_about_storage_and_damage_run() {
    let mut engine =
        TestStore::memory().launch().args(["--store", "sqlite:data/parlor.db"]).start();
    let table = engine.client().start(NOUGHTS).await;
    assert!(engine.terminate().success());

    let read = |name| std::fs::read_to_string(format!("../docs/operators/{name}.md")).unwrap();
    let page = read("storage") + &read("damage");
    let script: String = page.split("```").filter_map(|block| block.strip_prefix("sh\n")).collect();
    let script = script.replace("parlor-engine", env!("CARGO_BIN_EXE_parlor-engine"));
    let target = TestStore::postgres();
    let mut shell = Command::new("sh");
    shell.args(["-euc", &script]).current_dir(engine.launch.path(""));
    assert!(shell.env("DATABASE_URL", &target.setting).status().unwrap().success());

    assert!(engine.launch.path("backups/monday.db").is_file());
    assert_eq!(target.serve().await.get(&table, &table.owner).await.id, table.id);
}
