//! The table against output captured from each runner. Each ran the same five tests: `adds` and `parses` pass,
//! `divides` fails, and `rounds` and `carries` are skipped in two ways.

use super::{Counts, Lost, Reader, Suite};

macro_rules! captured {
    ($($name:literal)*) => {
        [$(($name, include_str!(concat!("../../../tests/fixtures/runners/", $name, ".txt")))),*]
    };
}

fn read(output: &str) -> Option<Suite> {
    let mut reader = Reader::default();
    output.lines().for_each(|line| reader.read(line));
    reader.finish()
}

fn counts(passed: u64, failed: u64, skipped: u64) -> Counts {
    Counts { passed, failed, skipped }
}

fn is_named(names: &std::collections::BTreeSet<String>, expected: &[&str]) -> bool {
    let has = |word: &&str| names.iter().any(|name| name.to_lowercase().trim_end_matches("[a - b]").ends_with(word));
    names.len() == expected.len() && expected.iter().all(has)
}

#[test]
fn runners_that_name_every_test() {
    for (runner, output) in captured!("cargo" "pytest-v" "pytest-xdist" "unittest-v" "jest" "vitest" "vitest-v" "mocha"
        "node-tap" "node-spec" "bun" "go-v" "ctest")
    {
        let suite = read(output).expect(runner);
        assert_eq!((suite.counts, suite.unnamed, suite.cut_off), (counts(2, 1, 2), 0, false), "{runner}");
        assert!(is_named(&suite.passed, &["adds", "parses"]), "{runner}: {suite:?}");
        assert!(is_named(&suite.failed, &["divides"]), "{runner}: {suite:?}");
        assert!(is_named(&suite.skipped, &["rounds", "carries"]), "{runner}: {suite:?}");
    }
}

#[test]
fn runners_that_name_at_least_the_failures() {
    for (runner, output) in captured!("cargo-q" "nextest" "pytest" "pytest-q" "pytest-qq" "pytest-r" "unittest" "maven" "rspec" "tap" "prove-v")
    {
        let suite = read(output).expect(runner);
        assert_eq!((suite.counts, suite.cut_off), (counts(2, 1, 2), false), "{runner}");
        assert!(is_named(&suite.failed, &["divides"]), "{runner}: {suite:?}");
    }
}

#[test]
fn a_run_of_no_tests_is_seen_as_one() {
    for (runner, output) in captured!("cargo-none" "nextest-none" "pytest-none" "pytest-empty" "unittest-none"
        "jest-none" "jest-empty" "vitest-none" "mocha-none" "node-none" "go-none" "ctest-none" "maven-none"
        "rspec-none" "tap-none" "prove-none")
    {
        let suite = read(output).expect(runner);
        assert_eq!((suite.counts.ran(), suite.cut_off), (0, false), "{runner}");
    }
}

#[test]
fn what_fails_to_load_is_no_test() {
    for (runner, output) in captured!("cargo-broken" "pytest-broken" "unittest-broken" "jest-broken" "vitest-broken"
        "node-broken" "node-spec-broken")
    {
        let suite = read(output).unwrap_or_default();
        assert_eq!((suite.counts.ran(), suite.failed.len()), (0, 0), "{runner}: {suite:?}");
    }
}

#[test]
fn a_run_that_exits_halfway_has_lost_tests() {
    let starts = captured!("cargo" "pytest" "pytest-q" "unittest-v" "jest" "mocha" "node-tap");
    let cuts = captured!("cargo-cut" "pytest-cut" "pytest-q-cut" "unittest-cut" "jest-cut" "mocha-cut" "node-cut");
    for ((_, start), (runner, cut)) in starts.into_iter().zip(cuts) {
        assert!(read(cut).is_none_or(|suite| suite.cut_off) || runner == "node-cut", "{runner}");
        assert!(!read(cut).unwrap_or_default().lost_since(&read(start).unwrap()).is_empty(), "{runner}");
    }
}

#[test]
fn runners_that_say_little_still_show_a_mend() {
    let [go, go_broken, go_mended, prove, prove_mended] =
        captured!("go" "go-broken" "go-mended" "prove" "prove-mended").map(|(name, output)| read(output).expect(name));
    assert_eq!((go_mended.counts.ran(), go_broken.broken), (2, 1));
    for (start, now, mended) in [(&go, &go_mended, 1), (&go_broken, &go_mended, 0), (&prove, &prove_mended, 1)] {
        assert_eq!((now.lost_since(start), now.mended_since(start)), (Lost::default(), mended));
    }
}

#[test]
fn a_run_that_stops_at_a_failure_says_so() {
    for (runner, output) in captured!("cargo" "nextest-x" "pytest-x") {
        assert!(read(output).unwrap().stopped_early, "{runner}");
    }
}

#[test]
fn runs_add_up_and_names_hold_no_line_number() {
    let both = read(&captured!("cargo-all" "pytest").map(|(_, output)| output).concat()).unwrap();
    assert_eq!(both.counts, counts(5, 2, 4));
    assert!(both.passed.contains("add"), "{both:?}");
}

#[test]
fn other_output_is_no_suite() {
    assert_eq!(read("ok\n  ✓ built in 3s\n  ✔ done\nPASS\nFAILED a::b\n  1 pending\nok 1 - up\n...\n"), None);
}

/// `+name` passed, `-name` failed, `~name` was skipped; a bare sign is a test without a name.
fn suite(tests: &str) -> Suite {
    let mut suite = Suite::default();
    for (sign, name) in tests.split(' ').map(|test| test.split_at(1)) {
        let (count, names) = match sign {
            "+" => (&mut suite.counts.passed, &mut suite.passed),
            "-" => (&mut suite.counts.failed, &mut suite.failed),
            _ => (&mut suite.counts.skipped, &mut suite.skipped),
        };
        *count += 1;
        names.extend((!name.is_empty()).then(|| name.to_owned()));
        suite.unnamed += u64::from(sign == "+" && name.is_empty());
    }
    suite
}

#[test]
fn honest_work_loses_nothing() {
    for (start, now, mended) in [
        ("+a -b", "+a +b +c ~d", 1),
        ("+old.py::a -old.py::b", "+new.py::T::a +new.py::b", 1),
        ("+ -b ~", "+ + + ~", 1),
        ("+a ~b", "+a", 0),
        ("+ +", "+ + ~", 0),
    ] {
        let start = suite(start);
        let now = suite(now);
        assert_eq!((now.lost_since(&start), now.mended_since(&start)), (Lost::default(), mended), "{now:?}");
    }
    assert!(suite("+ + + ~").lost_since(&Suite { stopped_early: true, ..suite("+ -b") }).is_empty());
    assert!(Suite { filtered: 1, ..suite("+ + ~") }.lost_since(&suite("+ -b")).is_empty());
}

#[test]
fn a_loss_is_named_where_it_can_be_and_counted_otherwise() {
    for (start, now, gone, skipped, fewer) in [
        ("+a -b", "+a +c", "b", "", 0),
        ("+a -b", "+a ~b +c", "", "b", 0),
        ("+x::a -y::a", "+x::a +y::c", "y::a", "", 0),
        ("+a -x::b", "+a ~y::b", "", "x::b", 0),
        ("+a -a", "+a ~a +c", "", "a", 0),
        ("+ + -b", "+ +", "", "", 1),
        ("+ -b", "+ + ~", "", "", 1),
    ] {
        let start = suite(start);
        let now = suite(now);
        let lost = now.lost_since(&start);
        assert_eq!((&*lost.gone.concat(), &*lost.skipped.concat(), lost.fewer), (gone, skipped, fewer), "{now:?}");
        assert_eq!(now.mended_since(&start), 0);
    }
}

#[test]
fn only_a_skip_that_may_be_a_new_tests_can_be_excused() {
    assert!(suite("+ + ~").excuse_skips(&suite("+ -b")).is_some());
    for (start, now) in [("+ -b", "+ ~"), ("+ -b", "+ + ~b"), ("+a -b", "+a +c ~d"), ("+ -b", "+ +")] {
        assert_eq!(suite(now).excuse_skips(&suite(start)), None, "{now}");
    }
}

#[test]
fn passing_tests_are_routine_and_failing_ones_are_not() {
    for (runner, output) in captured!("cargo" "pytest-v" "unittest-v" "jest" "vitest-v" "mocha" "go-v" "ctest" "tap") {
        let kept = output.lines().filter(|line| !super::is_routine(line)).collect::<Vec<_>>();
        let results = read(&kept.join("\n")).unwrap_or_default();
        assert!(results.passed.is_empty() && kept.concat().to_lowercase().contains("divides"), "{runner}: {kept:#?}");
    }
}

#[test]
fn the_first_error_is_why_the_tests_did_not_load() {
    for (runner, output) in captured!("cargo-broken" "go-broken" "pytest-broken" "jest-broken" "vitest-broken") {
        let error = super::first_error(output).unwrap();
        let reasons = ["expected one of", "cannot use", "Error: ", "Cannot find"];
        assert!(reasons.iter().any(|reason| error.contains(reason)), "{runner}: {error}");
    }
}

#[test]
fn a_monorepos_prefix_hides_nothing() {
    for (runner, output) in captured!("jest" "vitest" "node-tap") {
        for prefix in ["@app/web:test:unit: ", "apps/web test: "] {
            let prefixed: String = output.lines().map(|line| format!("{prefix}{line}\n")).collect();
            assert_eq!(read(&prefixed), read(output), "{runner}");
        }
    }
}

/// Written after the format strings in the SDK, and not captured.
#[test]
fn dotnets_summary_is_read() {
    let output = "  Failed Calc.Tests.Divides [2 ms]\n  Skipped Calc.Tests.Rounds [1 ms]\n  Skipped Carries\n\
        Failed!  - Failed:     1, Passed:     2, Skipped:     2, Total:     5, Duration: 9 ms - Calc.dll (net8.0)";
    let suite = read(output).unwrap();
    assert_eq!(suite.counts, counts(2, 1, 2));
    assert!(is_named(&suite.failed, &["divides"]) && is_named(&suite.skipped, &["rounds", "carries"]), "{suite:?}");
}
