//! The score in a command's output.

use std::sync::LazyLock;

use regex::{Captures, Regex};

/// Units that a tool changes between as its number grows, each with its size.
const TIMES: &[(&str, f64)] =
    &[("ns", 1e-9), ("us", 1e-6), ("µs", 1e-6), ("μs", 1e-6), ("ms", 1e-3), ("s", 1.0), ("sec", 1.0), ("min", 60.0)];
const SIZES: &[(&str, f64)] = &[
    ("B", 1.0),
    ("kB", 1e3),
    ("KB", 1e3),
    ("MB", 1e6),
    ("GB", 1e9),
    ("K", 1024.0),
    ("KiB", 1024.0),
    ("M", 1_048_576.0),
    ("MiB", 1_048_576.0),
    ("G", 1_073_741_824.0),
    ("GiB", 1_073_741_824.0),
];

/// A number, or else a name or path, so that the digits in `p95` and `dist/app-2.js` are passed over.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let digits = r"(?:[0-9]{1,3}(?:,[0-9]{3})+|[0-9]+)(?:\.[0-9]+)?|\.[0-9]+";
    let number = format!(r"(?:(?<minutes>[0-9]+)m)?(?<number>[-+]?(?:{digits})(?:[eE][-+]?[0-9]+)?)");
    let name = r"(?<name>[A-Za-z_](?:[A-Za-z0-9_]|[-./][A-Za-z0-9_])*)";
    Regex::new(&format!(r"{number}(?: ?(?<unit>[A-Za-zµμ]+)\b)?|{name}")).expect("a valid pattern")
});

/// A number as a command printed it.
#[derive(Clone, Debug, PartialEq)]
pub struct Reading {
    pub value: f64,
    /// The unit of time or size after it, if there is one.
    pub unit: Option<String>,
}

impl Reading {
    /// `None` if there is no number, or the last one is not finite.
    pub fn last_in(output: &str) -> Option<Self> {
        TOKEN.captures_iter(output).filter_map(|token| Self::of(&token)).last().filter(|last| last.value.is_finite())
    }

    fn of(token: &Captures) -> Option<Self> {
        let part = |name| token.name(name).map(|found| found.as_str());
        if let Some(name) = part("name") {
            // Only `NaN`, `inf` and the like parse.
            return Some(Self { value: name.parse().ok()?, unit: None });
        }
        let minutes: f64 = part("minutes").unwrap_or("0").parse().ok()?;
        let value: f64 = part("number")?.replace(',', "").parse().ok()?;
        let unit = part("unit").filter(|unit| size(TIMES, unit).or(size(SIZES, unit)).is_some());
        Some(Self { value: minutes * 60.0 + value, unit: unit.map(String::from) })
    }

    /// So that `1.2 s` is no gain over `900 ms`.
    pub fn in_unit(&self, unit: Option<&str>) -> f64 {
        let ratio = |table| Some(size(table, self.unit.as_deref()?)? / size(table, unit?)?);
        self.value * ratio(TIMES).or(ratio(SIZES)).unwrap_or(1.0)
    }
}

fn size(table: &[(&str, f64)], unit: &str) -> Option<f64> {
    table.iter().find(|(name, _)| *name == unit).map(|(_, size)| *size)
}

/// A text that is one number, or one percentage.
pub(super) fn whole(text: &str) -> Option<f64> {
    let text = text.trim().trim_end_matches('%');
    let token = TOKEN.captures(text)?;
    if token.name("number")?.as_str() == text { Some(Reading::last_in(text)?.value) } else { None }
}

/// With all of its whole digits, and otherwise at most six.
pub fn show(score: f64) -> String {
    let rounded = if score.abs() >= 1e5 { score.round() } else { format!("{score:.5e}").parse().unwrap_or(score) };
    if rounded != 0.0 && !(1e-6..1e18).contains(&rounded.abs()) { format!("{rounded:e}") } else { rounded.to_string() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_score_is_the_last_number_that_is_no_part_of_a_name() {
        for (output, score) in [
            ("12.5", 12.5),
            ("1,234", 1234.0),
            ("1,234,567.5 calls", 1_234_567.5),
            ("1e-3", 0.001),
            ("TOTAL 200 26 87%", 87.0),
            ("run 1 of 3\ntook 41 ms\n", 41.0),
            ("took 41ms.", 41.0),
            ("loss=-0.25", -0.25),
            (".5", 0.5),
            ("3,14", 14.0),
            ("48.2 at p95", 48.2),
            ("2048 dist/app-2.min.js", 2048.0),
            ("2048 v2/app.js", 2048.0),
            ("real\t1m2.500s", 62.5),
            ("耗时41毫秒", 41.0),
        ] {
            assert_eq!(Reading::last_in(output).map(|reading| reading.value), Some(score), "{output}");
        }
    }

    #[test]
    fn no_number_or_one_that_is_not_finite_is_no_score() {
        for output in ["", "done", "p95", "run 1: NaN", "epoch 3 loss: -inf", "1e999"] {
            assert_eq!(Reading::last_in(output), None, "{output}");
        }
    }

    #[test]
    fn a_change_of_unit_is_no_change_of_score() {
        let read = |output, unit| show(Reading::last_in(output).unwrap().in_unit(unit));
        assert_eq!(read("1.2 s", Some("ms")), "1200");
        assert_eq!(read("1.5M\tdist", Some("K")), "1536");
        assert_eq!(read("7 errors", Some("ms")), "7");
    }

    #[test]
    fn a_target_is_a_number_and_nothing_else() {
        assert_eq!(["90%", "1,000", "-2.5"].map(whole), [Some(90.0), Some(1000.0), Some(-2.5)]);
        assert_eq!(["fast", "50k", "1 2", "nan", ""].map(whole), [None; 5]);
    }
}
