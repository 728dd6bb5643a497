//! The units that a tool changes between as its number grows.

/// The spellings of each unit, and its size.
type Table = &'static [(&'static str, f64)];

const TIMES: Table = &[
    ("ns nsec nsecs nanosecond nanoseconds", 1e-9),
    ("us µs μs usec usecs microsecond microseconds", 1e-6),
    ("ms msec msecs millisecond milliseconds", 1e-3),
    ("s sec secs second seconds", 1.0),
    ("m min mins minute minutes", 60.0),
    ("h hr hrs hour hours", 3600.0),
    ("d day days", 86400.0),
];
const SIZES: Table = &[
    ("B byte bytes", 1.0),
    ("kB", 1e3),
    ("MB", 1e6),
    ("GB", 1e9),
    ("TB", 1e12),
    ("K KiB", 1024.0),
    ("M MiB", 1_048_576.0),
    ("G GiB", 1_073_741_824.0),
    ("T TiB", 1_099_511_627_776.0),
];
const FACTORS: Table = &[("k K thousand", 1e3), ("M million", 1e6), ("G billion", 1e9), ("T trillion", 1e12)];

/// The case matters only in a single letter: `m` is a minute and `M` is not.
fn size(table: Table, unit: &str) -> Option<f64> {
    let is_it = |name: &str| name == unit || (name.len() > 1 && name.eq_ignore_ascii_case(unit));
    table.iter().find(|(names, _)| names.split(' ').any(is_it)).map(|(_, size)| *size)
}

/// How many of `to` make one of `from`.
pub(super) fn ratio(from: Option<&str>, to: Option<&str>) -> Option<f64> {
    let within = |table| Some(size(table, from?)? / size(table, to?)?);
    let factor = |unit: Option<&str>| unit.map_or(Some(1.0), |unit| size(FACTORS, unit));
    within(TIMES).or(within(SIZES)).or_else(|| Some(factor(from)? / factor(to)?))
}

/// What follows a number's digits and belongs to it.
pub(super) struct Suffix<'a> {
    pub length: usize,
    pub factor: f64,
    pub unit: Option<&'a str>,
}

pub(super) fn suffix(text: &str) -> Suffix<'_> {
    let spaced = text.strip_prefix(' ').unwrap_or(text);
    let rest = spaced.trim_start_matches(|it: char| it.is_ascii_alphabetic() || "µμ".contains(it));
    let word = &spaced[..spaced.len() - rest.len()];
    let length = text.len() - rest.len();
    let goes_on_with = |marks: &[char]| rest.strip_prefix(marks).is_some_and(|it| it.starts_with(char::is_alphabetic));
    let is_name = spaced != text && (rest.starts_with(char::is_numeric) || goes_on_with(&['.', '_', '-']));
    let is_unit = size(TIMES, word).or(size(SIZES, word)).is_some();
    match size(FACTORS, word) {
        // `1.5M` alone is a size, as `du` prints it, and `1.5M rows` is a count.
        Some(factor) if !is_name && (!is_unit || goes_on_with(&[' ', '/'])) => Suffix { length, factor, unit: None },
        _ if is_unit && !is_name => Suffix { length, factor: 1.0, unit: Some(word) },
        _ => Suffix { length: 0, factor: 1.0, unit: None },
    }
}
