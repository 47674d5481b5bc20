//! Games from the plugins folder: how they are loaded, upgraded and contained. These tests run
//! the real binary, since that is what a worker is started from.

#[path = "../support/mod.rs"]
mod support;

mod builds;
mod faults;
#[cfg(target_os = "linux")]
mod folders;
mod host;
mod loading;
#[cfg(target_os = "linux")]
mod memory;
#[cfg(target_os = "linux")]
mod sandbox;
mod settings;
mod spectators;
mod upgrades;
#[cfg(target_os = "linux")]
mod workers;
