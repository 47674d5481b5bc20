//! Drives the real `parlor` against the real `parlor-engine`.

#![cfg(unix)]

mod dialogue;
mod files;
mod games;
mod manual;
mod outages;
mod process;
mod scripts;
mod world;
