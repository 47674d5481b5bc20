//! The table as JSON, and drawn as a honeycomb.

use std::fmt::Write;

use parlor_sdk::Json;

use crate::colour::Colour;
use crate::pit::Pit;
use crate::table::Table;

pub fn json(table: &Table) -> Json {
    let (shape, name) = (&table.rules.shape, |pit: Pit| pit.to_string());
    let pits = table.stacks.occupied();
    Json::new()
        .with("radius", shape.radius)
        .with("missing", shape.missing().map(name).collect::<Vec<_>>())
        .with("goal", table.goal.map(name))
        .with("pits", pits.fold(Json::new(), |pits, (pit, stack)| pits.with(&name(pit), stack)))
        .with("supply", table.supply)
        .with("lost", table.lost())
        .with("quiet", table.quiet)
        .with("quiet_limit", table.rules.quiet_limit)
}

pub fn board(table: &Table) -> String {
    let mut text = honeycomb(table);
    text.push('\n');
    for ((colour, supply), lost) in Colour::BOTH.iter().zip(table.supply).zip(table.lost()) {
        _ = writeln!(text, "{colour}: {supply} in supply, {lost} lost");
    }
    let goal = table.goal.map_or("removed".into(), |goal| format!("*{goal}*"));
    _ = writeln!(text, "Goal pebble: {goal}");
    _ = writeln!(text, "Quiet moves: {} of {}", table.quiet, table.rules.quiet_limit);
    if table.stacks.occupied().any(|(_, stack)| !stack.contains(&0)) {
        text.push_str("A shared pit shows White/Black.\n");
    }
    text
}

/// Neighbouring cells overlap by their outlines, so each is 6 columns and 3 lines from the next.
fn honeycomb(table: &Table) -> String {
    let radius = usize::from(table.rules.shape.radius);
    let across = 2 * radius - 1;
    let mut canvas = vec![vec![' '; 6 * across + 1]; 3 * across + 1];
    for pit in table.rules.shape.pits() {
        let (row, number) = (usize::from(pit.row()), usize::from(pit.number()));
        let (top, left) = (3 * (across - row), 3 * (2 * number + radius - row - 2));
        for (line, part) in canvas[top..].iter_mut().zip(cell(table, pit)) {
            line.splice(left..left + 7, part.chars());
        }
    }
    let lines = canvas.iter().map(|line| String::from_iter(line).trim_end().to_owned());
    lines.filter(|line| !line.is_empty()).map(|line| line + "\n").collect()
}

fn cell(table: &Table, pit: Pit) -> [String; 4] {
    let name = if table.goal == Some(pit) { format!("*{pit}*") } else { pit.to_string() };
    let pebbles = match table.stacks.at(pit) {
        [0, 0] => String::new(),
        [white, 0] => format!("{white}W"),
        [0, black] => format!("{black}B"),
        [white, black] => format!("{white}/{black}"),
    };
    ["_.-'-._".into(), format!("|{name:^5}|"), format!("|{pebbles:^5}|"), "'-._.-'".into()]
}
