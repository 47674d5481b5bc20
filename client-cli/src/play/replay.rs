//! `replay` in the line mode: steps through a session's history.

use std::io::{self, IsTerminal};

use parlor_proto::v1::Game;
use serde_json::Value;

use super::input::Input;
use crate::failure::Result;
use crate::output::text::paragraph;
use crate::output::{Narrator, Output, PhaseNews, json};
use crate::remote::Step;

const HELP: &str = "Enter or n: next. b: back. A number: go there. first, last. q: quit.";

/// One step of the replay: an event, and the board and clocks after it.
struct Page {
    event_text: String,
    board: String,
    clocks: String,
}

pub async fn run(game: &Game, steps: &[Step], output: &Output) -> Result<()> {
    if output.is_json() {
        return steps.iter().try_for_each(|step| output.print("", || json::step(step)));
    }
    let Some(last) = steps.last() else { return Ok(()) };
    let narrator = Narrator::new(game, &last.session);
    output.say(&narrator.heading())?;
    let pages = pages(game, steps, narrator.status());
    if io::stdin().is_terminal() && io::stdout().is_terminal() {
        return browse(&pages, output).await;
    }
    let mut shown = "";
    for page in &pages {
        output.say(&page.event_text)?;
        if page.board != shown {
            output.say(&format!("{}{}", page.board, page.clocks))?;
            shown = &page.board;
        }
    }
    Ok(())
}

/// Builds the pages. The last one shows `ending`, so the result is never empty.
fn pages(game: &Game, steps: &[Step], ending: String) -> Vec<Page> {
    let mut pages: Vec<Page> = Vec::new();
    let mut phases = PhaseNews::default();
    for Step { event, session } in steps {
        let narrator = Narrator::new(game, session);
        let (event, board) = (event.as_ref(), narrator.board());
        let event_text = paragraph([narrator.event(event), phases.tell(event, session)]);
        if !event_text.is_empty() || board != pages.last().map_or("", |page| &page.board) {
            pages.push(Page { event_text, board, clocks: narrator.clocks_at_version() });
        }
    }
    let board = pages.last().map(|page| page.board.clone()).unwrap_or_default();
    pages.push(Page { event_text: ending, board, clocks: String::new() });
    pages
}

async fn browse(pages: &[Page], output: &Output) -> Result<()> {
    let (mut input, count) = (Input::stdin(), pages.len());
    let mut number = 1;
    output.say(HELP)?;
    loop {
        let Page { event_text, board, clocks } = &pages[number - 1];
        output.say(&format!("{board}{}", paragraph([clocks.clone(), event_text.clone()])))?;
        number = loop {
            output.prompt(&format!("{number}/{count}>"), Value::default)?;
            let Some(line) = input.next().await else { return output.close_prompt(Some("")) };
            output.close_prompt(None)?;
            let line = line.unwrap_or_else(|_| "?".into()).to_lowercase();
            let wanted = match &line[..] {
                "" | "n" | "next" | "f" | "forward" => Some(number + 1),
                "b" | "back" | "p" | "previous" => Some(number - 1),
                "first" => Some(1),
                "last" => Some(count),
                "q" | "quit" | "exit" => return Ok(()),
                other => other.trim_start_matches(['g', 'o', 't', ' ']).parse().ok(),
            };
            match wanted {
                Some(wanted) if (1..=count).contains(&wanted) => break wanted,
                Some(_) => output.say(&format!("The steps go from 1 to {count}."))?,
                None => output.say(HELP)?,
            }
        };
    }
}
