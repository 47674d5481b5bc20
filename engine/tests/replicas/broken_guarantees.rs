//! Breaks a guarantee on purpose with real engines, and checks that the checker reports the right
//! rule.

use std::process::Command;
use std::sync::atomic::Ordering;

use rand::SeedableRng;
use rand::rngs::StdRng;

use crate::checker::Rule;
use crate::clients::{Route, SessionDriver, SharedState};
use crate::harness::{Cluster, Fault, REPLICAS, Round};
use crate::support::*;

fn has_violation(shared: &SharedState, rule: Rule) -> bool {
    shared.violations.lock().iter().any(|violation| violation.rule == rule)
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
#[ignore = "needs PostgreSQL"]
async fn moves_that_are_repeated_without_a_request_id_are_refused_yet_stored() {
    let (mut cluster, mut rng) = (Cluster::start(), StdRng::seed_from_u64(1));
    let round = Round::begin(&cluster, 8, &mut rng).await;
    round.shared.moves_lack_ids.store(true, Ordering::Relaxed);
    eventually("the checker notices", async || {
        Fault::CutCommits.inject(&mut cluster, &round.shared, &mut rng).await;
        has_violation(&round.shared, Rule::RefusedIsNotStored)
    })
    .await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
#[ignore = "needs PostgreSQL"]
async fn a_database_that_confirms_commits_and_drops_some_is_caught() {
    let cluster = Cluster::start();
    let sql = "CREATE FUNCTION lose() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
               CREATE TRIGGER lose BEFORE UPDATE ON heads FOR EACH ROW
               WHEN (NEW.to_move <> 0 AND random() < 0.05) EXECUTE FUNCTION lose()";
    cluster.store.connect().await.batch_execute(sql).await.unwrap();
    let round = Round::begin(&cluster, 8, &mut StdRng::seed_from_u64(1)).await;
    let is_caught = async || has_violation(&round.shared, Rule::AnsweredIsStored);
    eventually("the checker notices", is_caught).await;
}

/// The backup and the restore are the manual's commands.
#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
#[ignore = "needs PostgreSQL"]
async fn a_restored_backup_plays_on_but_has_lost_moves_and_undone_deletes() {
    let mut cluster = Cluster::start();
    let mut round = Round::begin(&cluster, 4, &mut StdRng::seed_from_u64(1)).await;
    let mut to_delete =
        SessionDriver::open(&round.shared, new_session(NOUGHTS), Route::unary(0)).await;
    let table = to_delete.table.clone();
    round.shared.wait_for_moves(20).await;
    run_from_the_manual("pg_dump", &cluster);
    to_delete.abort().await;
    to_delete.read_log().await;
    to_delete.delete().await;
    to_delete.check_history().await;
    round.shared.wait_for_moves(100).await;
    round.end_play().await;
    assert!(round.shared.violations.lock().is_empty());

    cluster.engines.iter_mut().for_each(Process::kill);
    run_from_the_manual("pg_restore", &cluster);
    (0..REPLICAS).for_each(|index| cluster.restart(index));
    let rules: Vec<Rule> =
        round.violations().await.iter().map(|violation| violation.rule).collect();
    assert!(rules.contains(&Rule::AnsweredIsStored), "{rules:?}");
    assert!(rules.contains(&Rule::DeletedStaysDeleted), "{rules:?}");
    assert_eq!(cluster.client(1).play(&table, &QUICK_WIN).await.winners, [0]);
}

fn run_from_the_manual(program: &str, cluster: &Cluster) {
    let manual = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/operators/operations.md");
    let manual = std::fs::read_to_string(manual).unwrap();
    let line = manual.lines().find(|line| line.starts_with(program)).unwrap();
    let schema = cluster.store.setting.rsplit_once('=').unwrap().1;
    let mut shell = Command::new("sh");
    shell.args(["-c", &line.replace("--schema=parlor", &format!("--schema={schema}"))]);
    shell.env("DATABASE_URL", cluster.postgres.url());
    let done = shell.current_dir(cluster.engines[0].launch.path(".")).output().unwrap();
    assert!(done.status.success(), "{line}: {}", String::from_utf8_lossy(&done.stderr));
}
