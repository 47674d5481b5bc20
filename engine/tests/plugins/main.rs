//! Games from the plugins folder: how they are loaded, upgraded and contained. These tests run
//! the real binary, since that is what a worker is started from.

#[path = "../support/mod.rs"]
mod support;

mod builds;
mod dev;
mod faults;
#[cfg(target_os = "linux")]
mod folders;
mod host;
mod loading;
#[cfg(target_os = "linux")]
mod memory;
#[cfg(target_os = "linux")]
mod sandbox;
mod scripts;
mod settings;
mod spectators;
#[cfg(target_os = "linux")]
mod tools;
mod upgrades;
#[cfg(target_os = "linux")]
mod workers;
