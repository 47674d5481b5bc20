//! Why a call gives no answer.

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    /// Settings or a position that the game refuses.
    Invalid(String),
    /// A move that the game refuses.
    Illegal(String),
    /// A bug in the script, as its author is shown it.
    Fault(String),
    /// A bug in the script that has yet to be given its file and line.
    Bug(String),
    /// The script threw, and its context holds the exception.
    Thrown,
}

impl Error {
    pub fn is_refusal(&self) -> bool {
        matches!(self, Self::Invalid(_) | Self::Illegal(_))
    }

    pub fn message(&self) -> &str {
        match self {
            Self::Invalid(why) | Self::Illegal(why) | Self::Fault(why) | Self::Bug(why) => why,
            Self::Thrown => "the script threw an exception",
        }
    }
}

impl From<rquickjs::Error> for Error {
    fn from(error: rquickjs::Error) -> Self {
        if error.is_exception() { Self::Thrown } else { Self::Bug(error.to_string()) }
    }
}

pub fn bug<T>(why: impl Into<String>) -> Result<T> {
    Err(Error::Bug(why.into()))
}

/// The start of a text, on one line, and with at most `max_bytes`.
pub fn single_line(text: &str, max_bytes: usize) -> String {
    text[..text.floor_char_boundary(max_bytes)].replace(char::is_control, " ").trim().into()
}

/// The start of a text, in quotes.
pub fn quoted(text: &str) -> String {
    let start = &text[..text.floor_char_boundary(60)];
    format!("{start:?}{}", if start.len() < text.len() { "..." } else { "" })
}
