//! The links between the README and the pages of the manual.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

fn in_repository(path: &str) -> PathBuf {
    Path::new("..").join(path).canonicalize().unwrap()
}

fn is_page(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "md")
}

fn pages_under(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let nested = paths.flat_map(|path| if path.is_dir() { pages_under(&path) } else { vec![path] });
    nested.filter(|path| is_page(path)).collect()
}

/// A page's text without its fenced blocks.
fn prose(page: &Path) -> String {
    fs::read_to_string(page).unwrap().split("```").step_by(2).collect()
}

/// The targets of a page's Markdown links and HTML images, except those on the web.
fn links(page: &Path) -> Vec<String> {
    let text = prose(page);
    let targets = [("](", ')'), ("src=\"", '"')].into_iter().flat_map(|(open, close)| {
        text.split(open).skip(1).map(move |rest| rest.split(close).next().unwrap())
    });
    targets.filter(|target| !target.contains("://")).map(String::from).collect()
}

/// The anchors that GitHub gives a page's headings.
fn anchors(page: &Path) -> Vec<String> {
    let text = prose(page);
    let headings = text.lines().filter(|line| line.starts_with('#'));
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.replace(|letter: char| !letter.is_alphanumeric() && !"-_".contains(letter), "")
    };
    headings.map(anchor).collect()
}

/// The file that a link leads to, or `None` if the file or its anchor does not exist.
fn follow(page: &Path, link: &str) -> Option<PathBuf> {
    let (path, anchor) = link.split_once('#').unwrap_or((link, ""));
    let file = match path {
        "" => page.to_owned(),
        _ => page.parent()?.join(path).canonicalize().ok()?,
    };
    (anchor.is_empty() || anchors(&file).iter().any(|it| it == anchor)).then_some(file)
}

#[test]
fn every_link_and_anchor_resolves() {
    let mut broken = Vec::new();
    for page in pages_under(&in_repository("docs")).iter().chain([&in_repository("README.md")]) {
        let links = links(page).into_iter().filter(|link| follow(page, link).is_none());
        broken.extend(links.map(|link| format!("{}: {link}", page.display())));
    }
    assert!(broken.is_empty(), "broken links: {broken:#?}");
}

#[test]
fn every_page_can_be_reached_from_the_readme() {
    let mut unreached = BTreeSet::from_iter(pages_under(&in_repository("docs")));
    assert!(!unreached.is_empty());
    let mut to_read = vec![in_repository("README.md")];
    while let Some(page) = to_read.pop() {
        let files = links(&page).into_iter().filter_map(|link| follow(&page, &link));
        to_read.extend(files.filter(|file| unreached.remove(file)));
    }
    assert!(unreached.is_empty(), "no link leads to {unreached:#?}");
}
