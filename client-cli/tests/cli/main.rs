//! Drives the real `parlor` against the real `parlor-engine`.

#![cfg(unix)]

mod bench;
mod bots;
mod credentials;
mod dialogue;
mod dice;
mod files;
mod friends;
mod games;
mod installed;
mod manual;
mod matches;
mod offers;
mod outages;
mod process;
mod records;
mod releases;
mod screen;
mod scripts;
mod sibling;
mod world;
