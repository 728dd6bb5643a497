//! Each command that saves, in a state where it has something to lose, and what must hold if it is cut off.

use std::fs;

use crate::drivers::{Call, Driver, WORKING};
use crate::standing::{Snapshot, Standing, Summary};
use crate::support::{DONE, Outcome, Sandbox};

/// Prepares the sandbox and returns the call to disturb.
type Setting = fn(&Sandbox) -> Call;

const SCENES: [(&str, Setting); 17] = [
    ("the first set", |_| Call::of(&["set", "first", "--check", "true", "--protect", "README.md"])),
    ("set --replace", |at| after(Driver::Ticks, at, &[], &["set", "second", "--check", "exit 0", "--replace"])),
    ("set --queue", |at| after(Driver::Ticks, at, &[], QUEUE)),
    ("edit", |at| after(Driver::Hooks, at, &[], &["edit", "--check", "exit 0"])),
    ("pause", |at| after(Driver::Hooks, at, &[], &["pause"])),
    ("resume", |at| after(Driver::Hooks, at, &[&["pause"]], &["resume"])),
    ("accept", |at| after(Driver::Ticks, at, &[], &["accept"])),
    ("clear", |at| after(Driver::Ticks, at, &[QUEUE], &["clear"])),
    ("restore after clear", |at| after(Driver::Ticks, at, &[&["accept"], &["clear"]], &["restore"])),
    ("restore as a swap", |at| after(Driver::Ticks, at, &[&["set", "second", "--replace"]], &["restore"])),
    ("record", |at| turn(Driver::Ticks, at, &[], WORKING)),
    ("record that starts the queue's next", |at| turn(Driver::Ticks, at, &[QUEUE], DONE)),
    ("the prompt hook", |at| Call::prompt(at, "/goal --check true first")),
    ("the stop hook", |at| turn(Driver::Hooks, at, &[], WORKING)),
    ("the stop hook that finishes", |at| turn(Driver::Hooks, at, &[], DONE)),
    ("run --once", |at| turn(Driver::Runner, at, &[], WORKING)),
    ("run that finishes", |at| turn(Driver::Runner, at, &[], DONE)),
];

const QUEUE: &[&str] = &["set", "queued", "--check", "true", "--queue"];

fn prepare(driver: Driver, sandbox: &Sandbox, commands: &[&[&str]]) {
    driver.start(sandbox);
    for command in commands {
        sandbox.run(command).succeeds();
    }
}

fn after(driver: Driver, sandbox: &Sandbox, commands: &[&[&str]], call: &[&str]) -> Call {
    prepare(driver, sandbox, commands);
    Call::of(call)
}

fn turn(driver: Driver, sandbox: &Sandbox, commands: &[&[&str]], message: &str) -> Call {
    prepare(driver, sandbox, commands);
    driver.turn(sandbox, message)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Version {
    Old,
    New,
}

pub struct Scene {
    pub name: &'static str,
    pub sandbox: Sandbox,
    pub call: Call,
    /// The exit code of the call when nothing disturbs it.
    pub code: Option<i32>,
    pub old: Standing,
    pub new: Standing,
    start: Snapshot,
}

impl Scene {
    pub const COUNT: usize = SCENES.len();

    /// Runs `test` on every scene, a few at a time.
    pub fn each<T: Send>(test: impl Fn(&Self) -> T + Sync) -> Vec<T> {
        let play = |scenes: &[(&'static str, Setting)]| scenes.iter().map(|scene| test(&Self::new(*scene))).collect();
        std::thread::scope(|scope| {
            let groups: Vec<_> = SCENES.chunks(5).map(|scenes| scope.spawn(|| -> Vec<T> { play(scenes) })).collect();
            groups.into_iter().flat_map(|group| group.join().unwrap()).collect()
        })
    }

    fn new((name, setting): (&'static str, Setting)) -> Self {
        let sandbox = Sandbox::new();
        let call = setting(&sandbox);
        let (start, old) = (Snapshot::take(&sandbox), Standing::of(&sandbox));
        let outcome = call.make(&sandbox);
        let new = Standing::of(&sandbox);
        assert_ne!(old.current, new.current, "{name} changes nothing: {outcome:#?}");
        Self { name, sandbox, call, code: outcome.code, old, new, start }
    }

    pub fn rewind(&self) {
        self.start.put_back(&self.sandbox);
    }

    /// Which version the disturbed call left. Anything else, a pause for tampering too, fails the test.
    pub fn version(&self, fault: &str) -> Version {
        let found = Standing::of(&self.sandbox);
        match found {
            _ if found == self.new => Version::New,
            _ if found == self.old => Version::Old,
            _ => panic!("{}, {fault}: found {found:#?}\nold: {:#?}\nnew: {:#?}", self.name, self.old, self.new),
        }
    }

    /// Goes on from `version` in one of [`Self::SEQUELS`] ways that a user might.
    pub fn go_on(&self, version: Version, sequel: usize, fault: &str) {
        let (sandbox, context) = (&self.sandbox, format!("{}, {fault}, sequel {sequel}", self.name));
        let left = if version == Version::New { &self.new } else { &self.old };
        let run = |arguments: &[&str]| {
            let outcome: Outcome = sandbox.run(arguments);
            assert_eq!(outcome.code, Some(0), "{context}: {outcome:#?}");
            outcome
        };
        let restored = || Some(Summary::of(&run(&["restore", "--json"]).json()));
        match (sequel % Self::SEQUELS, &left.current) {
            (0, Some(_)) => {
                run(&["clear"]).prints("cleared");
                assert_eq!(restored(), left.current, "{context}");
                assert_eq!(Standing::of(sandbox), *left, "{context}");
            }
            // The ledger has what was acknowledged, and may have what was not.
            (1, Some(_)) if self.old.current.is_some() => {
                fs::remove_dir_all(sandbox.dir.join(".claude")).unwrap();
                assert!([&left.current, &self.old.current].contains(&&restored()), "{context}");
            }
            _ if version == Version::Old => {
                let again = self.call.make(sandbox);
                assert_eq!(again.code, self.code, "{context}: {again:#?}");
                assert_eq!(Standing::of(sandbox), self.new, "{context}: {again:#?}");
            }
            _ => {
                run(&["set", "another", "--check", "true", "--replace"]).prints("another");
                let kept: Vec<_> = left.earlier.iter().chain(&left.current).cloned().collect();
                assert_eq!(Standing::of(sandbox).earlier, kept, "{context}");
            }
        }
    }

    pub const SEQUELS: usize = 3;
}
