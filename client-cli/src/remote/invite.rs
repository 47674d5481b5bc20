//! An invite: one string, `parlor://SERVER/SESSION/CODE`, with which a friend can take a seat.
//! A link for watching has the same form, with the spectators' token as its code.

use std::fmt;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::Address;
use crate::failure::{Failure, Result};

const SCHEME: &str = "parlor://";
const TLS_SCHEME: &str = "parlor+https://";

/// The characters to escape: any that a shell or a chat program might treat as special.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b':').remove(b'-');

#[derive(Debug, PartialEq)]
pub struct Invite {
    pub server: Address,
    pub session_id: String,
    pub code: String,
}

impl Invite {
    /// Finds the invite in pasted text, which may have quotes or a sentence around it.
    pub fn find(text: &str) -> Result<Option<Self>> {
        let lowered = text.to_ascii_lowercase();
        let after = |scheme: &str| Some(lowered.find(scheme)? + scheme.len());
        let tls = after(TLS_SCHEME).map(|start| (start, "https://"));
        let Some((start, protocol)) = tls.or(after(SCHEME).map(|start| (start, ""))) else {
            return Ok(None);
        };
        let belongs = |letter: char| letter.is_ascii_alphanumeric() || ".:-_%/[]".contains(letter);
        let body = text[start..].split(|letter| !belongs(letter)).next();
        let body = body.unwrap_or_default().trim_end_matches(['.', ':', '/', ']']);
        let parts: Vec<_> =
            body.split('/').map(|part| percent_decode_str(part).decode_utf8_lossy()).collect();
        let damaged = |why| Failure::usage(format!("the invite is damaged: {why}"));
        let [server, session_id, code] = &parts[..] else {
            return Err(damaged("it should look like parlor://HOST:PORT/SESSION/CODE"));
        };
        Ok(Some(Self {
            server: format!("{protocol}{server}").parse().map_err(damaged)?,
            session_id: session_id.to_ascii_lowercase(),
            code: code.to_string(),
        }))
    }
}

impl fmt::Display for Invite {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let parts = [&self.server.authority(), &self.session_id, &self.code]
            .map(|part| utf8_percent_encode(part, ESCAPED).to_string());
        let scheme = if self.server.is_tls() { TLS_SCHEME } else { SCHEME };
        write!(formatter, "{scheme}{}", parts.join("/"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn survives_a_shell_and_a_chat() {
        let server = "[::1]:7".parse().unwrap();
        let invite = Invite { server, session_id: "abc".into(), code: "x_Y$z-".into() };
        assert_eq!(invite.to_string(), "parlor://%5B::1%5D:7/abc/x%5FY%24z-");
        for pasted in ["{}", " <{}>\r\n", "parlor join {}", "“{}”", "Try {}. See you!"] {
            let text = pasted.replace("{}", &invite.to_string());
            assert_eq!(Invite::find(&text).unwrap().as_ref(), Some(&invite), "{text}");
        }
    }

    #[test]
    fn a_cut_invite_is_refused() {
        assert!(Invite::find("parlor://host:7/abc/").is_err());
        assert_eq!(Invite::find("abc").unwrap(), None);
    }
}
