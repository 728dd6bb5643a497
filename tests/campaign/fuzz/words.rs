//! Reports, `/goal` input, messages, verdicts and the config file.

use fastrand::Rng;
use goal_state::goal::command::Command;
use goal_state::goal::fault::RetryPolicy;
use goal_state::goal::limits::Limit;
use goal_state::goal::report::{Claim, Report};
use goal_state::goal::verdict::Verdict;
use goal_state::goal::{message, text};
use goal_state::host::api_error;
use goal_state::host::prompt::{self, Source};
use serde_json::json;

use super::{fuzz, mangle};
use crate::plan::{self, Pick};
use crate::support::Sandbox;

pub fn prose(rng: &mut Rng) -> String {
    let words = ["parser", "tests", "naïve", "迁移", "a<b", "x&y", "user's", "v2", "src/lib.rs", "🦀s"];
    (0..rng.usize(2..7)).map(|_| rng.pick(&words)).collect::<Vec<_>>().join(" ")
}

/// A message, its claim, and whether each item is ticked and has evidence.
fn report(rng: &mut Rng) -> (String, Claim, Vec<(bool, bool)>) {
    let (word, claim) = rng.pick(&[
        ("done", Claim::Done),
        ("Complete", Claim::Done),
        ("完成", Claim::Done),
        ("working", Claim::Working),
        ("BLOCKED", Claim::Blocked),
        ("waiting 10m", Claim::Waiting { seconds: Some(600) }),
        ("impossible", Claim::Impossible),
    ]);
    let form = rng.pick(&["GOAL @: %", "**GOAL @:** %", "## Goal @: %", "- GOAL @：%", "**Goal: @** — %"]);
    let headline = form.replace('@', word).replace('%', &prose(rng));
    let items: Vec<_> = (0..rng.usize(..5)).map(|_| (!rng.one_in(4), !rng.one_in(4))).collect();
    let (bullet, label) =
        (rng.pick(&["- ", "* ", "1. "]), rng.pick(&[". Evidence: ", " — ", " 证据：", "\n  Evidence: "]));
    let item = |(ticked, proven): &(bool, bool)| {
        let evidence = if *proven { format!("{label}{}", prose(rng)) } else { String::new() };
        format!("{bullet}[{}] {}{evidence}\n", if *ticked { 'x' } else { ' ' }, prose(rng))
    };
    let list: String = items.iter().map(item).collect();
    let decoys = ["", "```\nGOAL done: a sample\n```\n", "> GOAL done: a quote\n", "I will write GOAL done later.\n"];
    let (lead, tail) = (format!("{}\n{}", prose(rng), rng.pick(&decoys)), rng.pick(&decoys));
    let body = if rng.one_in(4) { format!("{list}{headline}\n") } else { format!("{headline}\n{list}") };
    let gap = if tail.starts_with(['`', '>']) { "\nBy the way:\n" } else { "\n" };
    (format!("{lead}{body}{gap}{tail}").replace('\n', rng.pick(&["\n", "\r\n"])), claim, items)
}

#[test]
fn a_report_reads_the_same_however_a_model_dresses_it() {
    fuzz(1000, report, |(message, claim, items)| {
        let read = Report::read(message);
        assert_eq!(read.claim, Some(*claim));
        assert_eq!(read.items.iter().map(|item| (item.ticked, item.evidence.is_some())).collect::<Vec<_>>(), *items);
    });
}

#[test]
fn a_mangled_report_stays_bounded_and_claims_nothing_once_quoted() {
    let make = |rng: &mut Rng| {
        let (message, ..) = report(rng);
        mangle::text(rng, &message)
    };
    fuzz(2000, make, |message| {
        let read = Report::read(message);
        assert!(!read.outcome.contains('\n') && read.items.len() <= message.split(['\n', '\r']).count());
        assert_eq!(Report::read(&format!("> {}", message.replace(['\n', '\r'], "\n> "))).claim, None);
    });
}

/// What follows `/goal`, with its objective, turn limit and check.
fn statement(rng: &mut Rng) -> (String, String, u64, String) {
    let (objective, turns, check) = (prose(rng), rng.u64(1..5000), format!("sh {}", prose(rng).replace('\'', "")));
    let (open, close) = rng.pick(&[('"', '"'), ('\'', '\''), ('“', '”')]);
    let join = rng.pick(&[" ", "="]);
    let (limit, quoted) = (format!("--max-turns{join}{turns}"), format!("--check{join}{open}{check}{close}"));
    let parts =
        rng.pick(&[[&limit, &quoted, &objective], [&quoted, &objective, &limit], [&objective, &limit, &quoted]]);
    (parts.map(String::as_str).join(rng.pick(&[" ", "  ", "\n"])), objective, turns, check)
}

#[test]
fn options_are_read_on_either_side_of_an_objective_and_never_land_in_it() {
    fuzz(1000, statement, |(input, objective, turns, check)| {
        let Ok(Command::State(read)) = Command::parse(input, &|line| line.starts_with("sh ")) else {
            panic!("refused")
        };
        assert_eq!(read.objective.as_ref(), Some(objective));
        assert_eq!((read.terms.max_turns, read.terms.checks), (Some(Limit::of(*turns)), Some(vec![check.clone()])));
    });
}

#[test]
fn mangled_goal_input_never_invents_words_or_lifts_a_limit() {
    let make = |rng: &mut Rng| {
        let (input, ..) = statement(rng);
        let frame = rng.pick(&["/goal %", "<pasted_content id=\"1\">/goal %</pasted_content id=\"1\">"]);
        mangle::text(rng, &frame.replace('%', &input))
    };
    fuzz(2000, make, |prompt| {
        if let Ok(Command::State(read)) = Command::parse(prompt::command_arguments(prompt).unwrap_or(prompt), &|_| true)
        {
            assert!(read.objective.is_none_or(|objective| prompt.contains(&objective)));
            assert_ne!(read.terms.max_turns, Some(Limit::NONE));
        }
    });
}

#[test]
fn a_change_of_subject_pauses_steering_does_not_and_no_message_breaks_out_of_its_quote() {
    let make = |rng: &mut Rng| {
        let forms =
            [("Stop!", true), ("等等", true), ("wait, unrelated: %", true), ("先帮我看下 %", true), ("use %", false)];
        let (form, pauses) = rng.pick(&forms);
        let good = form.replace('%', &prose(rng));
        (mangle::text(rng, &good), good, pauses)
    };
    fuzz(1000, make, |(mangled, good, pauses)| {
        assert!(prompt::source(good) == Source::User && message::topic_change(good).is_some() == *pauses);
        assert!(message::topic_change(mangled).is_none_or(|halt| halt.detail.chars().count() < 200));
        assert!(!text::escape(mangled).contains(['<', '>']) && !text::inert(mangled).contains(['\u{1b}', '\u{9b}']));
    });
}

#[test]
fn a_verdict_is_found_in_any_wrapping_and_no_mangling_turns_a_refusal_into_a_pass() {
    let make = |rng: &mut Rng| {
        let (ok, reason) = (rng.bool(), prose(rng) + rng.pick(&["", " {", " }", " \"ok\""]));
        let verdict = json!({ "reason": reason, "ok": ok, "impossible": false });
        let verdict = if rng.bool() { verdict.to_string() } else { format!("{verdict:#}") };
        let good = rng.pick(&["%", "```json\n%\n```", "I looked at {a, b}. %\nThat is all }"]).replace('%', &verdict);
        (mangle::text(rng, &good), good, ok, reason)
    };
    fuzz(2000, make, |(mangled, good, ok, reason)| {
        assert_eq!(Verdict::find(good).map(|verdict| (verdict.ok, verdict.reason)), Ok((*ok, reason.clone())));
        assert!(!Verdict::find(mangled).is_ok_and(|verdict| verdict.ok) || *ok);
    });
}

#[test]
fn any_api_error_ends_in_a_pause_after_three_retries() {
    let errors = ["429 rate limit; try again in 2 hours and 5 minutes.", "usage limit reached|1800000000", "500 down"];
    let make = |rng: &mut Rng| {
        let error = rng.pick(&errors);
        mangle::text(rng, error)
    };
    fuzz(1000, make, |error| {
        use goal_state::goal::fault::Remedy;
        let remedy = |wait_for_quota| {
            api_error::classify(None, error).remedy(
                3,
                RetryPolicy { first_delay: 2, wait_for_quota, ..RetryPolicy::default() },
                1_700_000_000,
            )
        };
        assert!(matches!(remedy(false), Remedy::Pause(_)) && !matches!(remedy(true), Remedy::Retry { .. }));
    });
}

#[test]
fn a_mangled_config_is_refused_by_name_or_keeps_a_finite_turn_limit() {
    let good = "max_turns = 40\nmax_time = \"2h\"\nmax_tokens = \"1.5M\"\nreview = false\njudge_model.claude = \"a\"\n";
    let (sandbox, mut rng) = (Sandbox::without_git(), plan::rng());
    for _ in 0..plan::size(25, 2000) {
        let config = mangle::text(&mut rng, good);
        sandbox.configure(&config);
        let outcome = sandbox.run(&["set", "first", "--replace", "--json"]);
        let said = outcome.json();
        let is_refused = outcome.code == Some(1) && outcome.stdout.contains("config.toml");
        assert!(is_refused || said["terms"]["limits"]["turns"].is_u64(), "{config:?}: {outcome:#?}");
    }
}
