//! Parsing and displaying the `store` setting.

use crate::fixtures::*;

#[test]
fn a_url_is_shown_without_its_password() {
    for url in [
        "postgres://ann:secret@db/games",
        "POSTGRESQL://ann:secret@db:5432/games?SSLMode=Verify-Full&schema=Parlor&",
        "postgres://ann:my@secret@db/games",
        "postgres://ann:my%2Fsecret@db/games",
        "postgres://db/games?user=ann&password=my@secret",
        "postgres://other:1/other?host=db&port=5432&dbname=games&user=ann&password=secret",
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
        ("postgres://db?ssl=false", "ssl can only be true"),
        ("postgres://db?sslmod=require", "sslmod is unknown"),
        ("postgres://db?sslmode", "sslmode lacks its ="),
        ("postgres://db?password=my&secret=1", "%26"),
        ("postgres://ann:12?secret=1@db/games", "%3F"),
        ("postgres://db?gssencmode=require", "gssencmode must be one of disable, prefer"),
        ("postgres://db?target_session_attrs=standby", "target_session_attrs must be"),
        ("postgres://db?sslpassword=secret", "does not support sslpassword"),
        ("postgres://db?sslcrl=secret", "does not support sslcrl"),
        ("postgres://db?service=secret", "does not support service"),
        ("postgres://db?connect_timeout=secret", "connect_timeout must be a whole number"),
        ("postgres://db?sslnegotiation=direct", "needs sslmode=require"),
        ("postgres://db?ssl_max_protocol_version=TLSv1", "ssl_max_protocol_version must be"),
        ("postgres://db?port=secret", "port must be"),
        ("postgres://a,b,c?port=1,2", "one for each host"),
        ("postgres://a,b?hostaddr=127.0.0.1", "one address for each host"),
        ("postgres://db?schema=a%22b", "letters"),
        ("mysql://db", "it must be"),
    ] {
        let error = url.parse::<Location>().unwrap_err();
        assert_says(&error, cause);
        assert!(!error.contains("secret"), "{error}");
    }
}

#[test]
fn hosts_and_the_schema_can_be_named_as_libpq_allows() {
    for (url, shown) in [
        ("postgres://a:1,[::1],%2Frun/db", "a:1,[::1]:5432,%2Frun:5432/db?schema=parlor"),
        ("postgres:///db?host=a,/run&port=7", "a:7,%2Frun:7/db?schema=parlor"),
        ("postgres:///db?hostaddr=127.0.0.1", "127.0.0.1:5432/db?schema=parlor"),
        ("postgres://a/db?options=-cparlor.schema%3Dgames", "a:5432/db?schema=games"),
        (
            "postgres://a/db?options=-c%20jit=on%20-c%20parlor.schema=games",
            "a:5432/db?schema=games",
        ),
        ("postgres://a/db?options=--parlor.schema%3Dgames&schema=wins", "a:5432/db?schema=wins"),
        // Release 1 took this too, and kept its store in `parlor`.
        ("postgres://a/db?options=-csearch_path%3Dpublic", "a:5432/db?schema=parlor"),
    ] {
        assert_eq!(url.parse::<Location>().unwrap().to_string(), format!("postgres://{shown}"));
    }
}
