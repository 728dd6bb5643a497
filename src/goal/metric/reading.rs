//! The score in a command's output.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::units;

/// So many characters of a line are kept, before the score and after it.
const KEPT_BEFORE: usize = 120;
const KEPT_AFTER: usize = 40;

/// A number, or else a name or path, so that the digits in `p95` and `dist/app-2.js` are passed over.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let clock = r"(?<clock>[0-9]+(?::[0-5][0-9]){1,2}(?:\.[0-9]+|\b))";
    let digits = r"(?<digits>[0-9]+(?:[.,_'’\u{a0}\u{202f}][0-9]+)*|\.[0-9]+)";
    let name = r"(?<name>[A-Za-z_](?:[A-Za-z0-9_]|[-./][A-Za-z0-9_])*)";
    pattern(&format!(r"{clock}|(?<sign>[-+])?{digits}(?<exponent>[eE][-+]?[0-9]+)?|{name}"))
});
static DECIMAL_POINT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?:[1-9][0-9]{0,2}(?:(?:,[0-9]{2})*,[0-9]{3})+|[0-9]*)(?:\.[0-9]+)?$"));
static DECIMAL_COMMA: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?:[1-9][0-9]{0,2}(?:\.[0-9]{3})+|[0-9]+)(?:,[0-9]+)?$"));

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}

/// A number as a command printed it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reading {
    pub value: f64,
    /// The unit of time or size after it, if there is one.
    pub unit: Option<String>,
    /// What its line says before it, the number with its unit, and the rest of the line.
    pub(super) before: String,
    pub(super) text: String,
    pub(super) after: String,
}

struct Number<'a> {
    value: f64,
    unit: Option<&'a str>,
    place: Range<usize>,
}

impl Reading {
    /// `None` if there is no number, or the last one is not finite.
    pub fn last_in(output: &str) -> Option<Self> {
        let (line, last) = output.rsplit(['\n', '\r']).find_map(|line| Some((line, numbers(line).pop()?)))?;
        let before = &line[..last.place.start];
        let skipped = before.chars().count().saturating_sub(KEPT_BEFORE);
        last.value.is_finite().then(|| Self {
            value: last.value,
            unit: last.unit.map(String::from),
            before: before.chars().skip(skipped).collect(),
            after: line[last.place.end..].chars().take(KEPT_AFTER).collect(),
            text: line[last.place].into(),
        })
    }

    pub fn line(&self) -> String {
        format!("{}{}{}", self.before, self.text, self.after).trim().into()
    }

    /// So that `1.2 s` is no gain over `900 ms`. `None` if the two units are not of one kind.
    pub fn in_unit(&self, unit: Option<&str>) -> Option<f64> {
        Some(self.value * units::ratio(self.unit.as_deref(), unit)?)
    }
}

fn numbers(line: &str) -> Vec<Number<'_>> {
    let mut found: Vec<Number> = Vec::new();
    let mut from = 0;
    while let Some(token) = TOKEN.captures_at(line, from) {
        let place = token.get(0).map_or(from..line.len(), |whole| whole.range());
        from = place.end;
        let part = |name| token.name(name).map(|found| found.as_str());
        if let Some(name) = part("name") {
            // Only `NaN`, `inf` and the like parse.
            found.extend(name.parse().ok().map(|value| Number { value, unit: None, place }));
        } else if let Some(clock) = part("clock") {
            let value = clock.split(':').flat_map(str::parse).fold(0.0, |sum, part: f64| sum * 60.0 + part);
            found.push(Number { value, unit: Some("s"), place });
        } else if let Some(digits) = plain(part("digits").unwrap_or_default(), line[..place.start].ends_with(',')) {
            let [sign, exponent] = ["sign", "exponent"].map(|name| part(name).unwrap_or_default());
            let Ok(value) = format!("{sign}{digits}{exponent}").parse::<f64>() else { continue };
            let suffix = units::suffix(&line[from..]);
            from += suffix.length;
            let mut number = Number { value: value * suffix.factor, unit: suffix.unit, place: place.start..from };
            if let Some(larger) = found.last().and_then(|last| number.larger_part(last, line)) {
                number.value += larger;
                number.place.start = found.pop().map_or(place.start, |last| last.place.start);
            }
            found.push(number);
        }
    }
    found
}

impl Number<'_> {
    /// What the `1 min` of `1 min 5 s` adds to the `5 s`.
    fn larger_part(&self, earlier: &Self, line: &str) -> Option<f64> {
        let is_joined = matches!(&line[earlier.place.end..self.place.start], "" | " " | ", " | " and ");
        let ratio = units::ratio(earlier.unit, self.unit)?;
        (is_joined && ratio > 1.0 && units::ratio(earlier.unit, Some("min"))? >= 1.0).then_some(earlier.value * ratio)
    }
}

/// With no separators but a decimal point. Of a list with commas it is the last, and a version is no number.
fn plain(digits: &str, is_in_list: bool) -> Option<String> {
    let digits: String = digits.chars().filter(|it| it.is_ascii_digit() || ".,".contains(*it)).collect();
    if !is_in_list && DECIMAL_POINT.is_match(&digits) {
        return Some(digits.replace(',', ""));
    }
    if !is_in_list && DECIMAL_COMMA.is_match(&digits) {
        return Some(digits.replace('.', "").replace(',', "."));
    }
    digits.rsplit(',').next().filter(|last| DECIMAL_POINT.is_match(last)).map(String::from)
}

/// A text that is one number, or one percentage.
pub(super) fn whole(text: &str) -> Option<f64> {
    let text = text.trim().trim_end_matches('%');
    let reading = Reading::last_in(text)?;
    let is_bare = reading.unit.is_none() && text.ends_with(|last: char| last.is_ascii_digit());
    (is_bare && reading.text == text).then_some(reading.value)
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
            ("12,5 ms", 12.5),
            ("0,125", 0.125),
            ("1.234,5", 1234.5),
            ("1_000", 1000.0),
            ("1,2,14", 14.0),
            ("parse,3,14", 14.0),
            ("0:58.00", 58.0),
            ("1:02.50", 62.5),
            ("1:00:05", 3605.0),
            ("took 1 min 5 s", 65.0),
            ("1h2m3s", 3723.0),
            ("1.2k ops/s", 1200.0),
            ("1.5M ops/s", 1_500_000.0),
            ("2 million rows", 2_000_000.0),
            ("7 with 1.2.3", 7.0),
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
        let read = |output, unit| Reading::last_in(output).unwrap().in_unit(unit).map_or("none".into(), show);
        assert_eq!(read("1.2 s", Some("ms")), "1200");
        assert_eq!(read("1.5M\tdist", Some("K")), "1536");
        assert_eq!(read("7 errors", Some("ms")), "none");
        assert_eq!(read("2 Minutes", Some("seconds")), "120");
        assert_eq!(read("1.2M", None), "1200000");
    }

    #[test]
    fn a_target_is_a_number_and_nothing_else() {
        assert_eq!(["90%", "1,000", "-2.5"].map(whole), [Some(90.0), Some(1000.0), Some(-2.5)]);
        assert_eq!(["fast", "50k", "1 2", "nan", ""].map(whole), [None; 5]);
    }
}
