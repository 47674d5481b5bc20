//! Who gets in, the limits, and the view inside, all shown on the real binary.

#[path = "../support/mod.rs"]
mod support;

mod browser;
mod certificates;
mod connections;
mod keys;
mod limits;
mod load;
mod logs;
mod monitoring;
mod operator;
mod secrets;
mod tenants;
mod tls;
mod web;
mod wire;
