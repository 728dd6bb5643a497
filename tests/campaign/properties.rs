//! Properties of transitions, thread ids and objectives, shrunk to a small case when one fails.

use fastrand::Rng;
use goal_state::goal::objective::Objective;
use goal_state::goal::thread_id::ThreadId;
use goal_state::goal::timestamp::Timestamp;
use goal_state::goal::{Draft, Goal};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::plan;
use crate::simulation::{Event, World};
use crate::support::Sandbox;

fn config(quick: usize, full: usize) -> Config {
    let cases = plan::size(quick, full) as u32;
    Config { cases, rng_seed: RngSeed::Fixed(plan::seed()), failure_persistence: None, ..Config::default() }
}

fn objective() -> impl Strategy<Value = String> {
    let traps = &["&amp;", "&lt;", "&#60;", "&#x0;", "&", "<", ">", ";", "]]>", "\"", "'", "\\", "\r\n", " ", "目标"];
    let piece = prop_oneof![prop::sample::select(traps).prop_map(String::from), any::<char>().prop_map(String::from)];
    let text = prop::collection::vec(piece, 1..30).prop_map(|pieces| pieces.concat());
    text.prop_filter("blank", |text| !text.trim().is_empty())
}

/// Names that git takes, and that all want the same thread id.
fn colliding_branches() -> impl Strategy<Value = std::collections::BTreeSet<String>> {
    let names =
        |stem: String| prop::collection::btree_set("[._+=功能é]x".prop_map(move |end| format!("{stem}{end}")), 2..4);
    "[a-z]{1,3}|[a-z]{55}".prop_flat_map(names)
}

proptest! {
    #![proptest_config(config(200, 20_000))]

    #[test]
    fn only_the_user_reactivates_and_only_the_gate_or_accept_completes(seed: u64, length in 1..60usize) {
        let mut world = World::new(Rng::with_seed(seed));
        for _ in 0..length {
            let (before, event) = (world.goal.status, world.random_event());
            world.step(event.clone());
            if world.goal.status != before {
                prop_assert!(!world.goal.is_active() || matches!(event, Event::Resume | Event::Replace));
                prop_assert!(!world.goal.is_complete() || world.account.earned);
            }
        }
    }

    #[test]
    fn a_thread_id_is_the_branch_with_other_characters_replaced_and_cut_to_fifty(branch in "[a-zA-Z0-9_./\\-\\PC]{1,80}") {
        prop_assume!(branch != "HEAD");
        let id = ThreadId::preferred(Some(&branch));
        prop_assert_eq!(id.as_str().len(), branch.chars().count().min(50));
        for (given, kept) in branch.chars().zip(id.as_str().chars()) {
            prop_assert_eq!(kept, if given.is_ascii_alphanumeric() || given == '-' { given } else { '_' });
        }
        prop_assert_eq!(id.as_str().parse(), Ok(id.clone()));
    }

    #[test]
    fn branches_with_one_preferred_id_have_different_hashed_ones(branches in colliding_branches()) {
        let ids: std::collections::BTreeSet<_> = branches.iter().map(|branch| ThreadId::hashed(branch)).collect();
        prop_assert_eq!(ids.len(), branches.len());
        for id in ids {
            prop_assert_eq!(id.as_str().parse(), Ok(id.clone()));
        }
    }

    #[test]
    fn no_thread_id_can_name_a_path(before in "[a-z]{0,9}", bad in "[^a-zA-Z0-9_\\-]|[./\\\\]", after in "[a-z]{0,9}") {
        prop_assert!([before, bad, after].concat().parse::<ThreadId>().is_err());
    }

    #[test]
    fn an_objective_is_stored_escaped_and_read_back_byte_for_byte(text in objective()) {
        let draft = Draft { objective: Objective::new(&text).unwrap(), terms: Default::default() };
        let file = Goal::new(draft, "id".into(), &ThreadId::preferred(None), Timestamp::from_unix(0)).to_file_text();
        let stored = serde_json::from_str::<serde_json::Value>(&file).unwrap()["objective"].take();
        prop_assert!(!stored.as_str().unwrap().contains(['<', '>']));
        let read = Goal::parse(&file).unwrap();
        prop_assert_eq!(read.objective.as_str(), text);
    }
}

proptest! {
    #![proptest_config(config(4, 100))]

    #[test]
    fn an_objective_comes_back_from_the_binary_byte_for_byte(text in objective()) {
        let text = format!("a{}", text.replace('\0', ""));
        let sandbox = Sandbox::without_git();
        prop_assert_eq!(&sandbox.set(&[&text]).goal()["objective"], &text);
    }

    #[test]
    fn branches_whose_names_collide_never_see_each_others_goal(branches in colliding_branches()) {
        let sandbox = Sandbox::new();
        let on = |branch: &str| sandbox.sh(&format!("git switch -qC '{branch}'")).succeeds().code.map(|_| &sandbox);
        for branch in &branches {
            on(branch).unwrap().set(&[branch]);
        }
        for branch in &branches {
            prop_assert_eq!(&on(branch).unwrap().goal()["objective"], branch);
        }
    }
}
