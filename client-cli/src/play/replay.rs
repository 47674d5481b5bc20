//! `replay` in the line mode: steps through a session's history.

use std::io::{self, IsTerminal};

use parlor_proto::v1::event::Kind;
use parlor_proto::v1::{Decision, Game, Result as GameResult, Severity};
use serde_json::Value;

use super::ROLL;
use super::input::Input;
use crate::failure::Result;
use crate::output::text::{inline, paragraph, signed};
use crate::output::{Narrator, Output, PhaseNews, describe_decision, json};
use crate::remote::Step;
use crate::review::{MoveNumber, Review, mark, move_numbers};

const HELP: &str = "Enter or n: next. b: back. A number: go there. first, last. position. q: quit.";
const REVIEW_HELP: &str = "m: next mistake. pm: previous mistake. better: show the better move.";

/// One step of the replay: an event, and the board and clocks after it.
#[derive(Clone, Default)]
struct Page<'a> {
    version: u64,
    event_text: String,
    board: String,
    clocks: String,
    position: String,
    /// The judgement of this step's move, if it has a mark.
    mistake: Option<&'a Decision>,
}

/// Replays the steps from version `start`, with marks if there is a review.
pub async fn run(
    game: &Game,
    steps: &[Step],
    review: Option<&Review>,
    start: Option<u64>,
    output: &Output,
) -> Result<()> {
    let start = start.unwrap_or(0);
    let Some(last) = steps.last() else { return Ok(()) };
    let narrator = Narrator::new(game, &last.session);
    output.say(&narrator.heading())?;
    let pages = pages(game, steps, review, narrator.status());
    let first = pages.iter().position(|page| page.version >= start).unwrap_or(0);
    // Choosing to roll has the number of the play that follows, two pages on.
    let is_bad_roll = |&index: &usize| pages[index].mistake.is_some_and(|it| it.r#move == ROLL);
    let first = first.checked_sub(2).filter(is_bad_roll).unwrap_or(first);
    if io::stdin().is_terminal() && io::stdout().is_terminal() {
        let help = if review.is_some() { format!("{HELP}\n{REVIEW_HELP}") } else { HELP.into() };
        return browse(&pages, first + 1, &help, output).await;
    }
    let mut shown = "";
    for page in &pages[first..] {
        output.say(&page.event_text)?;
        if page.board != shown {
            output.say(&format!("{}{}", page.board, page.clocks))?;
            shown = &page.board;
        }
    }
    Ok(())
}

/// Prints the steps from version `start` as JSON. Each gets its share of the session's `results`,
/// which a history leaves out.
pub fn print_json(
    steps: Vec<Step>,
    results: &[GameResult],
    review: Option<&Review>,
    start: Option<u64>,
    output: &Output,
) -> Result<()> {
    let mut games = 0;
    for mut step in steps {
        let kind = step.event.as_ref().and_then(|event| event.kind.as_ref());
        games += usize::from(matches!(kind, Some(Kind::GameEnded(_))));
        if step.session.version >= start.unwrap_or(0) {
            step.session.results = results.iter().take(games).cloned().collect();
            output.print("", || step_json(&step, review))?;
        }
    }
    Ok(())
}

fn step_json(step: &Step, review: Option<&Review>) -> Value {
    let mut value = json::step(step);
    if let Some(decision) = review.and_then(|review| review.decision(step.session.version)) {
        value["decision"] = json::decision(decision);
    }
    value
}

/// Builds the pages. The last one shows `ending`, so the result is never empty.
fn pages<'a>(
    game: &Game,
    steps: &[Step],
    review: Option<&'a Review>,
    ending: String,
) -> Vec<Page<'a>> {
    let mut pages: Vec<Page> = Vec::new();
    let (mut phases, numbers) = (PhaseNews::default(), move_numbers(game, steps));
    for Step { event, session } in steps {
        let (narrator, version) = (Narrator::new(game, session), session.version);
        let (event, board) = (event.as_ref(), narrator.board());
        let decision = review.and_then(|review| review.decision(version));
        let mistake = decision.filter(|decision| decision.severity() != Severity::Unspecified);
        let kind = event.and_then(|event| event.kind.as_ref());
        if mistake.is_none() && matches!(kind, Some(Kind::Moved(moved)) if moved.r#move == ROLL) {
            continue;
        }
        let mut text = narrator.event(event);
        if let Some(MoveNumber { number, .. }) = numbers.get(&version).filter(|_| review.is_some())
        {
            text = format!("{number}. {text}");
        }
        if let Some(mistake) = mistake {
            text = format!("{text} {}\n{}", mark(mistake.severity()), describe_decision(mistake));
        }
        if let Some(luck) = review.and_then(|review| review.luck(version)) {
            text =
                format!("{text} Luck for {}: {}", narrator.player(luck.seat), signed(luck.value));
        }
        let event_text = paragraph([text, phases.tell(event, session)]);
        if !event_text.is_empty() || board != pages.last().map_or("", |page| &page.board) {
            let (clocks, position) = (narrator.clocks_at_version(), narrator.position());
            pages.push(Page { version, event_text, board, clocks, position, mistake });
        }
    }
    let last = pages.last().cloned().unwrap_or_default();
    pages.push(Page { event_text: ending, clocks: String::new(), mistake: None, ..last });
    pages
}

/// Shows a page at a time. Pages are numbered from 1.
async fn browse(pages: &[Page<'_>], mut number: usize, help: &str, output: &Output) -> Result<()> {
    let (mut input, count) = (Input::stdin(), pages.len());
    let is_mistake = |number: &usize| pages[number - 1].mistake.is_some();
    output.say(help)?;
    loop {
        let page = &pages[number - 1];
        let Page { event_text, board, clocks, .. } = page;
        output.say(&format!("{board}{}", paragraph([clocks.clone(), event_text.clone()])))?;
        number = loop {
            output.prompt(&format!("{number}/{count}>"), Value::default)?;
            let Some(line) = input.next().await else { return output.close_prompt(Some("")) };
            output.close_prompt(None)?;
            let line = line.unwrap_or_else(|_| "?".into()).to_lowercase();
            // Either the page to go to, or what to say.
            let wanted = match &line[..] {
                "" | "n" | "next" | "f" | "forward" => Ok(number + 1),
                "b" | "back" | "p" | "previous" => Ok(number - 1),
                "first" => Ok(1),
                "last" => Ok(count),
                "m" | "mistake" | "pm" | "better" if help == HELP => {
                    Err("To see the mistakes, replay with --review.".into())
                }
                "m" | "mistake" => {
                    (number + 1..=count).find(is_mistake).ok_or("There is no later mistake.".into())
                }
                "pm" => (1..number).rfind(is_mistake).ok_or("There is no earlier mistake.".into()),
                "better" => Err(better_board(page)),
                "position" | "id" => Err(page.position.clone()),
                "q" | "quit" | "exit" => return Ok(()),
                other => {
                    other.trim_start_matches(['g', 'o', 't', ' ']).parse().map_err(|_| help.into())
                }
            };
            match wanted {
                Ok(wanted) if (1..=count).contains(&wanted) => break wanted,
                Ok(_) => output.say(&format!("The steps go from 1 to {count}."))?,
                Err(answer) => output.say(&answer)?,
            }
        };
    }
}

fn better_board(page: &Page) -> String {
    let Some(mistake) = page.mistake else { return "This step is no mistake.".into() };
    let best = inline(&mistake.best_move);
    match &mistake.best_view {
        Some(view) if !view.text.is_empty() => {
            format!(
                "\n{}\n\nThat is the board after the better move, {best}.",
                view.text.trim_end()
            )
        }
        _ => format!("The better move is {best}. Its board cannot be shown."),
    }
}
