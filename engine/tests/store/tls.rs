//! TLS and passwords on connections to PostgreSQL.

use std::fs;

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, IsCa, KeyPair};

use crate::fixtures::*;

fn authority() -> CertifiedIssuer<'static, KeyPair> {
    let mut params = CertificateParams::default();
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap()
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn each_sslmode_checks_what_it_promises() {
    let (trusted, key) = (authority(), KeyPair::generate().unwrap());
    let names = CertificateParams::new(["localhost".to_owned()]).unwrap();
    let (certificate, key) = (names.signed_by(&key, &trusted).unwrap().pem(), key.serialize_pem());
    let only_tls = "hostssl all all 127.0.0.1/32 scram-sha-256\n";
    let files = [("server.crt", &*certificate), ("server.key", &key), ("pg_hba.conf", only_tls)];
    let server = Postgres::start_with(&["ssl=on"], &files);

    let folder = tempfile::tempdir().unwrap();
    let as_saved_on_windows = format!("\u{feff}{}", trusted.pem().replace('\n', "\r\n"));
    for (name, text) in
        [("ours", as_saved_on_windows), ("theirs", authority().pem()), ("junk", key.clone())]
    {
        fs::write(folder.path().join(name), text).unwrap();
    }
    for (host, query, refused) in [
        ("127.0.0.1", "", None),
        ("127.0.0.1", "sslmode=disable", Some("no pg_hba.conf entry")),
        ("127.0.0.1", "sslmode=require", None),
        ("127.0.0.1", "sslmode=require&sslrootcert=DIR/theirs", Some("invalid peer certificate")),
        ("127.0.0.1", "sslmode=verify-ca&sslrootcert=DIR/ours", None),
        ("127.0.0.1", "sslmode=verify-ca&sslrootcert=DIR/theirs", Some("invalid peer certificate")),
        ("127.0.0.1", "sslmode=verify-full&sslrootcert=DIR/ours", Some("not valid for name")),
        ("localhost", "sslmode=verify-full&sslrootcert=DIR/ours", None),
        ("localhost", "sslmode=verify-full", Some("invalid peer certificate")),
        ("localhost", "sslmode=verify-full&sslrootcert=DIR/junk", Some("no PEM certificate")),
    ] {
        let query = query.replace("DIR", folder.path().to_str().unwrap());
        let url = format!("{}?{query}", server.url().replace("127.0.0.1", host));
        match refused {
            Some(why) => assert_says(&open_error(&url).await, why),
            None => {
                url.parse::<Location>().unwrap().open(Clock::system()).await.unwrap().close().await
            }
        }
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn the_password_comes_from_the_url_a_file_or_the_environment_and_is_never_shown() {
    let (server, password) = (Postgres::start(), Postgres::PASSWORD);
    let in_url = server.store().launch();
    let bare =
        in_url.clone().env("PARLOR_STORE", server.url().replace(&format!(":{password}"), ""));
    let from_file = |launch: &Launch, text: &str| {
        launch.clone().file("password", text).args(["--store-password-file", "password"])
    };
    for launch in [
        in_url.clone().env("PGPASSWORD", "overridden"),
        bare.clone().env("PGPASSWORD", password),
        from_file(&bare, &format!("\u{feff}{password}\r\n\r\n")).env("PGPASSWORD", "overridden"),
    ] {
        let mut engine = launch.args(["--log", "debug"]).start();
        engine.client().start(NOUGHTS).await;
        assert!(engine.terminate().success());
        assert!(!engine.log.whole().contains(password));
    }

    let wrong =
        bare.clone().env("PARLOR_STORE", server.url().replace(password, "hunter2")).startup_error();
    assert_says(&wrong, "password authentication failed");
    assert!(!wrong.contains("hunter2"));
    assert_says(&bare.startup_error(), "password missing");
    assert_says(&from_file(&bare, "\n").startup_error(), "it is empty");
    assert_says(&from_file(&bare, "one\ntwo").startup_error(), "several lines");
    assert_says(&from_file(&in_url, password).startup_error(), "give only one");
    let encrypted = format!("{}?sslmode=require", server.url());
    assert_says(&open_error(&encrypted).await, "does not support TLS");
}
