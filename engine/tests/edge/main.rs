//! Tests of authentication, limits, TLS, logs and metrics, run against the real binary.

#[path = "../support/mod.rs"]
mod support;

mod browser;
mod certificates;
mod connections;
mod curl;
mod deadlines;
mod detail;
mod encodings;
mod fairness;
mod files;
mod json;
mod json_limits;
mod keys;
mod limits;
mod load;
mod logs;
mod monitoring;
mod operator;
mod pages;
mod rejections;
mod reviews;
mod secrets;
mod shown_text;
mod sites;
mod sockets;
mod tenants;
mod tls;
mod unread;
mod web;
mod wire;
