//! Descriptions, reports, graphs, generated tests, systems of rules, and what earlier releases stored.

#[path = "../support/mod.rs"]
mod support;

mod descriptions;
mod enumeration;
mod environments;
mod graphs;
mod isomorphic;
mod report;
mod rules;
mod stored;
mod testcases;
