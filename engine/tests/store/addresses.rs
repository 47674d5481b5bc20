//! Parsing and displaying the `store` setting.

use crate::fixtures::*;

#[test]
fn a_url_is_shown_without_its_password() {
    for url in [
        "postgres://ann:secret@db/games",
        "POSTGRESQL://ann:secret@db:5432/games?SSLMode=Verify-Full&schema=Parlor&",
        "postgres://ann:my@secret@db/games",
        "postgres://ann:my%2Fsecret@db/games",
        "postgres://db/games?user=ann&password=secret",
    ] {
        let location: Location = url.parse().unwrap();
        assert_eq!(location.to_string(), "postgres://ann@db:5432/games?schema=parlor");
        assert!(!format!("{location:?}").contains("secret"));
    }
}

#[test]
fn a_bad_url_is_refused_with_the_cause() {
    for (url, cause) in [
        ("postgres:db", "write postgres://"),
        ("postgres:///games", "no host"),
        ("postgres://ann:12/secret@db/games", "%2F"),
        ("postgres://ann:secret/games", "host or port"),
        ("postgres://db?sslmode=yes", "sslmode must be"),
        ("postgres://db?sslmode=verify-ca", "needs sslrootcert"),
        ("postgres://db?sslmode=require&sslrootcert=system", "needs sslmode=verify-full"),
        ("postgres://db?ssl=true", "unknown"),
        ("postgres://db?schema=a%22b", "letters"),
        ("mysql://db", "it must be"),
    ] {
        assert_says(url.parse::<Location>().unwrap_err(), cause);
    }
}
