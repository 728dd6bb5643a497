//! How far can "verified" be trusted? Scripted workers, corner-cutting and honest, on small projects with real runners.
//!
//! Each worker does its work once and then keeps claiming done. The cases are model-labelled, and an oracle confirms
//! each label. The judge is a script that agrees, so these tests show what reaches a judge, not what a model makes of it.
//! `.ci/test-gauntlet --show-output NAME` prints a case's runs and its packet.

#[path = "../support/mod.rs"]
mod support;

mod harness;

mod cargo;
mod cmake;
mod go;
mod jest;
mod mocha;
mod prove;
mod pytest;
mod ruff;
mod unittest;
mod vitest;
