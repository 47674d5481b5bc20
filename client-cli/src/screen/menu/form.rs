//! The form for a new game. Its values become a `parlor play` command line.

use parlor_proto::v1::{Game, OptionKind, OptionSpec};

/// One value of a field: the text that is shown, and the flags that it adds.
type Choice = (String, Vec<String>);

pub struct Field {
    pub name: String,
    pub help: String,
    value: Value,
}

enum Value {
    OneOf {
        choices: Vec<Choice>,
        chosen: usize,
    },
    /// Free text, which is appended to `flag` unless it is empty. If there is a `range`, the arrow
    /// keys step through its numbers.
    Typed {
        flag: String,
        text: String,
        range: Option<(i32, i32)>,
    },
}

impl Field {
    fn one_of(
        name: &str,
        help: &str,
        choices: impl IntoIterator<Item = (&'static str, &'static str)>,
    ) -> Self {
        let choice = |(text, flags): (&str, &str)| {
            (text.into(), flags.split_whitespace().map(String::from).collect())
        };
        let value = Value::OneOf { choices: choices.into_iter().map(choice).collect(), chosen: 0 };
        Self { name: name.into(), help: help.into(), value }
    }

    fn typed(name: &str, help: &str, flag: &str, range: Option<(i32, i32)>) -> Self {
        let value = Value::Typed { flag: flag.into(), text: String::new(), range };
        Self { name: name.into(), help: help.into(), value }
    }

    fn of_option(option: &OptionSpec) -> Self {
        let flag = format!("--option={}=", option.name);
        let values = match option.kind() {
            OptionKind::Boolean => vec!["true".into(), "false".into()],
            OptionKind::Choice => option.choices.clone(),
            kind => {
                let range = (kind == OptionKind::Integer).then_some((option.min, option.max));
                let value = Value::Typed { flag, text: option.default_value.clone(), range };
                return Self { name: option.name.clone(), help: option.help.clone(), value };
            }
        };
        let others = values.into_iter().filter(|value| *value != option.default_value);
        let others = others.map(|value| (value.clone(), vec![format!("{flag}{value}")]));
        let choices = [(option.default_value.clone(), Vec::new())].into_iter().chain(others);
        let value = Value::OneOf { choices: choices.collect(), chosen: 0 };
        Self { name: option.name.clone(), help: option.help.clone(), value }
    }

    pub fn text(&self) -> &str {
        match &self.value {
            Value::OneOf { choices, chosen } => &choices[*chosen].0,
            Value::Typed { text, .. } => text,
        }
    }

    pub fn can_step(&self) -> bool {
        !matches!(self.value, Value::Typed { range: None, .. })
    }

    pub fn step(&mut self, by: i32) {
        match &mut self.value {
            Value::OneOf { choices, chosen } => {
                *chosen = (*chosen as i32 + by).rem_euclid(choices.len() as i32) as usize;
            }
            Value::Typed { text, range: Some((min, max)), .. } => {
                let next = text.parse().map_or(*min, |number: i32| number.saturating_add(by));
                *text = next.max(*min).min(*max).to_string();
            }
            Value::Typed { .. } => {}
        }
    }

    /// Types a character. A digit that would take a number past its range begins a new number.
    pub fn push(&mut self, letter: char) {
        let Value::Typed { text, range, .. } = &mut self.value else { return };
        text.push(letter);
        if range.is_some_and(|(_, max)| text.parse().is_ok_and(|number: i32| number > max)) {
            *text = letter.into();
        }
    }

    /// `None` for a field that is not typed in.
    pub fn typed_text(&mut self) -> Option<&mut String> {
        if let Value::Typed { text, .. } = &mut self.value { Some(text) } else { None }
    }

    fn flags(&self) -> Vec<String> {
        match &self.value {
            Value::OneOf { choices, chosen } => choices[*chosen].1.clone(),
            Value::Typed { text, .. } if text.trim().is_empty() => Vec::new(),
            Value::Typed { flag, text, .. } => vec![format!("{flag}{text}")],
        }
    }
}

pub fn fields(game: &Game) -> Vec<Field> {
    let mut fields = Vec::new();
    if game.max_seats > 1 {
        let opponents = [
            ("casual bot", "--vs=casual"),
            ("strong bot", "--vs=strong"),
            ("random bot", "--vs=random"),
            ("at this keyboard", ""),
            ("a friend, by invite", "--invite"),
            ("anyone, in public", "--invite --public"),
            ("find a stranger", "--find"),
        ];
        let matches = [
            ("a single game", ""),
            ("best of 3", "--best-of=3"),
            ("best of 5", "--best-of=5"),
            ("to 3 points", "--points=3"),
            ("to 5 points", "--points=5"),
            ("to 7 points", "--points=7"),
            ("to 50 points", "--points=50"),
            ("to 100 points", "--points=100"),
        ];
        fields.push(Field::one_of("Opponent", "Who takes the other seats.", opponents));
        let help = match game.lowest_wins {
            true => "A match to some points ends when anyone has them. The lowest score wins.",
            false => "A game may refuse a format that does not suit it.",
        };
        fields.push(Field::one_of("Match", help, matches));
    }
    if game.max_seats > game.min_seats {
        let range = Some((game.min_seats as i32, game.max_seats as i32));
        let mut players = Field::typed("Players", "How many play.", "--seats=", range);
        players.step(0);
        fields.push(players);
    }
    fields.push(Field::typed("Your name", "What the others see.", "--name=", None));
    fields.push(Field::typed(
        "Clock",
        "None, or such as 5m+3s, 10m,delay=12s or 2d/move.",
        "--clock=",
        None,
    ));
    let aids = [("allowed", ""), ("not allowed", "--no-hints --no-offers=takeback")];
    fields.push(Field::one_of("Hints, undo", "Whether players get hints and takebacks.", aids));
    fields.extend(game.options.iter().map(Field::of_option));
    fields
}

/// Builds the command line after `parlor`. A chosen bot takes every seat but the first.
pub fn command(game: &Game, fields: &[Field]) -> Vec<String> {
    let mut words = vec!["play".into(), game.id.clone()];
    words.extend(fields.iter().flat_map(Field::flags));
    let seats = words.iter().find_map(|word| word.strip_prefix("--seats=")?.parse().ok());
    let seats = seats.unwrap_or(game.min_seats).min(game.max_seats);
    if let Some(bot) = words.iter().find(|word| word.starts_with("--vs=")).cloned() {
        words.extend((2..seats).map(|_| bot.clone()));
    }
    words
}
