//! The readers of free text, on seeded jumbles of the words and marks that they look for.

use goal_state::goal::command::Command;
use goal_state::goal::message;
use goal_state::goal::report::{Claim, Report};
use goal_state::goal::sentence::{self, Described};

const PIECES: &str = "GOAL |Goal|目标|done|waiting |blocked|完成|not |no|10m|20|二十|分钟|轮|后停下|在|or stop after |turns|\
    stop the goal|wait|等等|- [x] |- [ ] |[|]|【|】|✅|\u{fe0f}|Evidence:|证据：|```|> |**|_|:|：|—| - |.|(|)|\"|“|\\|--check |\
    --max-turns=|--| | |\n|\n|\r|\u{a0}|\x1b[|İ|é|😀";

fn jumbles() -> impl Iterator<Item = String> {
    let (pieces, mut random) = (PIECES.split('|').chain(["|"]).collect::<Vec<_>>(), fastrand::Rng::with_seed(7));
    (0..10_000).map(move |_| (0..random.usize(1..14)).map(|_| pieces[random.usize(..pieces.len())]).collect())
}

#[test]
fn whatever_comes_before_it_a_closing_report_is_read_or_called_a_near_miss() {
    for jumble in jumbles() {
        let report = Report::read(&format!("{jumble}\nGOAL blocked: which?"));
        assert!(report.claim == Some(Claim::Blocked) || jumble.contains("```"), "{jumble:?}");
        assert!(report.claim.is_some() || report.near_miss.is_some(), "{jumble:?}");
    }
}

#[test]
fn nothing_after_an_open_item_hides_it() {
    for jumble in
        jumbles().filter(|jumble| !jumble.contains("GOAL") && !jumble.contains("Goal") && !jumble.contains("目标"))
    {
        let items = Report::read(&format!("GOAL done: x\n- [ ] open\n{jumble}")).items;
        assert!(items.iter().any(|item| !item.ticked), "{jumble:?}");
    }
}

#[test]
fn each_reader_takes_only_what_is_in_the_text() {
    for jumble in jumbles() {
        if Report::read(&jumble).claim == Some(Claim::Done) {
            assert!(jumble.contains("done") || jumble.contains("完成"), "{jumble:?}");
        }
        if message::topic_change(&jumble).is_some() {
            assert!(["stop", "wait", "等等"].iter().any(|hold| jumble.contains(hold)), "{jumble:?}");
        }
        if let Ok(Command::State(statement)) = Command::parse(&jumble, &|_| true) {
            assert!(jumble.contains(&statement.objective.unwrap_or_default()), "{jumble:?}");
        }
        if sentence::read(&jumble, &Described::new(&[])).is_ok_and(|reading| !reading.limits.is_empty()) {
            assert!(["stop", "后停下", "--max-turns"].iter().any(|cue| jumble.contains(cue)), "{jumble:?}");
        }
    }
}
