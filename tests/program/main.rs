//! Tests of the real program: its commands, and its workbench in a pseudo-terminal.
#![cfg(test)]

mod analysis;
mod cases;
mod classes;
mod commands;
mod crossing;
mod folder;
mod link;
mod models;
mod outputs;
mod sequences;
mod signals;
mod terminal;
mod workbench;
