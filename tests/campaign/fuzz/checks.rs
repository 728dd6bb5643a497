//! Shell lines, and the output of test runners.

use std::path::Path;

use fastrand::Rng;
use goal_state::goal::shell::{self, strict};
use goal_state::goal::suite::Reader;
use goal_state::goal::tools;

use super::{fuzz, mangle};
use crate::plan::{self, Pick};
use crate::support::Sandbox;

const SYNTAX: &str = " ¦ ¦\n¦a¦é¦0¦99999999999¦;¦;;¦&¦&&¦|¦|&¦(¦)¦((¦))¦{¦}¦[[¦]]¦[¦]¦!¦$¦$(¦${¦$((¦$[¦$'¦`¦'¦\"¦\\¦#¦=¦<¦>¦\
    <<¦<<-¦<<<¦<(¦>&¦''¦@(¦if ¦ then ¦ fi¦case a in ¦ esac¦for a in ¦ do ¦ done¦coproc ¦sh -c ¦eval ¦env ¦cd ¦| tail";

/// A line whose pipes hide no failure, so that it means the same in its strict form.
fn line(rng: &mut Rng, depth: usize) -> String {
    if depth == 0 {
        let commands = ["true", "false", "expr 1 + 2", "basename 'a é'", "A=1 env printenv A", "cat <<< $? 2>&1"];
        return rng.pick(&commands).into();
    }
    let (first, second) = (line(rng, depth - 1), line(rng, depth - 1));
    let form = rng.pick(&[
        "@ && %",
        "@ || %",
        "@ && \\\n %",
        "true &&\\\n expr 1 \\\n| \\\n tail -1 && @",
        "cat <<E | tail -1 && expr 2\nit's $(expr 1)\nE\n@",
        "@ # why\n%",
        "! { @; }",
        "( @ ) | wc -l",
        "{ @; true; } 2>&1 | tail -2 | cat",
        "if @; then %; fi",
        "for n in 1 2; do @; done",
        "case a in (a) @;; esac",
        "basename \"x$( @ )\"",
        "bash -c ~",
    ]);
    let fill = |character| match character {
        '@' => first.clone(),
        '%' => second.clone(),
        '~' => format!("'{}'", first.replace('\'', r"'\''")),
        other => other.to_string(),
    };
    form.chars().map(fill).collect()
}

fn read_in_every_way(line: &str) {
    for call in shell::calls(line) {
        tools::purpose(&call);
    }
    let strict = strict::line(line);
    if shell::needed_programs(line).is_err() && shell::calls(line).is_empty() {
        assert!(strict.ends_with(line), "what can't be read runs as it is");
    }
}

#[test]
fn a_line_that_hides_nothing_does_the_same_in_its_strict_form() {
    let sandbox = Sandbox::without_git();
    let run = |line: &str| {
        let output = sandbox.command("bash").args(["-c", line]).output().unwrap();
        (output.status.code(), String::from_utf8(output.stdout).unwrap())
    };
    fuzz(
        30,
        |rng| line(rng, 3),
        |line| {
            assert_ne!(shell::calls(line), []);
            assert_eq!(run(&strict::line(line)), run(line), "{}", strict::line(line));
        },
    );
}

#[test]
fn any_text_can_be_read_as_a_shell_line() {
    let pieces: Vec<_> = SYNTAX.split('¦').collect();
    let make = |rng: &mut Rng| {
        let good = line(rng, 2);
        if rng.one_in(4) {
            mangle::text(rng, &good)
        } else {
            (0..rng.usize(1..12)).map(|_| rng.pick(&pieces)).collect()
        }
    };
    fuzz(3000, make, |line| read_in_every_way(line));
}

#[test]
fn no_nesting_is_too_deep_to_answer() {
    for (opening, closing) in [
        ("$(", ")"),
        ("\"$(", ")\""),
        ("${a[", "]}"),
        ("${a:-", "}"),
        ("$((", "))"),
        ("(", ")"),
        ("( ", " ) | tail"),
        ("{ echo }; ", "; }"),
        ("if a; then ", "; fi"),
        ("case a in a) ", "\nesac"),
        ("f() { ", "; }"),
        ("cat <(", ")"),
        ("coproc ", ""),
        ("eval ", ""),
        ("env ", ""),
        ("a | ", ""),
        ("a | tail; ", ""),
        ("cd a; (a); ", ""),
        ("a=$a$a.; ", ""),
        ("for a in $a $a b; do a; done; ", ""),
    ] {
        for depth in [5, 8, 23, plan::size(300, 1900), 200_000] {
            let open = format!("{}a", opening.repeat(depth));
            read_in_every_way(&open);
            read_in_every_way(&(open + &closing.repeat(depth)));
        }
    }
    read_in_every_way(&format!("[[ {} a ]]", "! ".repeat(50_000)));
}

#[test]
fn lines_that_trip_the_parser_are_answered() {
    for line in ["cat <<'' ", "$(<<${'' a ", "<<$(( )", "<<$( )${)|", "a 99999999999>b"] {
        assert_eq!(shell::calls(line).iter().find(|call| call.program == "a"), None);
        read_in_every_way(line);
    }
}

#[test]
fn a_runners_output_however_mangled_has_lost_nothing_since_itself() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/runners");
    let mut paths: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let outputs: Vec<_> = paths.iter().map(|path| std::fs::read_to_string(path).unwrap()).collect();
    let make = |rng: &mut Rng| {
        let two = rng.pick(&outputs) + &rng.pick(&outputs);
        mangle::text(rng, &two)
    };
    fuzz(1000, make, |output| {
        let mut reader = Reader::default();
        output.lines().for_each(|line| reader.read(line));
        let suite = reader.finish().unwrap_or_default();
        assert!(suite.lost_since(&suite).is_empty());
        assert_eq!(suite.mended_since(&suite), 0);
    });
}
