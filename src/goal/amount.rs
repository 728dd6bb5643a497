//! Durations and counts, as people write and read them.

/// A positive duration such as `90s`, `10 minutes` or `1h30m`, rounded up to seconds.
pub fn parse_seconds(text: &str) -> Result<u64, String> {
    let mut english = text.trim().to_lowercase();
    for (chinese, unit) in [("个小时", "h"), ("小时", "h"), ("分钟", "m"), ("分", "m"), ("秒钟", "s"), ("秒", "s")]
    {
        english = english.replace(chinese, unit);
    }
    match humantime::parse_duration(&english) {
        Ok(duration) if duration.is_zero() => Err("it must be more than zero".into()),
        Ok(duration) => Ok(duration.as_secs().saturating_add((duration.subsec_nanos() > 0).into())),
        Err(_) => Err("write a number and a unit, such as 90s, 10m or 8h".into()),
    }
}

/// A positive count such as `40`, `500k` or `1.5M`.
pub fn parse_count(text: &str) -> Result<u64, String> {
    let text = text.trim();
    let scaled = |number: &str, scale: f64| {
        let plain = number.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
        if plain { number.parse::<f64>().ok().map(|number| (number * scale).round() as u64) } else { None }
    };
    let count = match (text.strip_suffix(['k', 'K']), text.strip_suffix(['m', 'M'])) {
        (Some(thousands), _) => scaled(thousands, 1e3),
        (_, Some(millions)) => scaled(millions, 1e6),
        _ => text.parse().ok(),
    };
    match count {
        Some(0) => Err("it must be more than zero".into()),
        Some(count) if count < 1 << 53 => Ok(count),
        _ => Err("write a whole number, such as 40, 500k or 2M".into()),
    }
}

/// The text with an opening number below a hundred, in English or Chinese words, as digits.
pub fn in_digits(text: &str) -> String {
    const SMALL: &str = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen \
        sixteen seventeen eighteen nineteen";
    const TENS: &str = "twenty thirty forty fifty sixty seventy eighty ninety";
    let place = |words: &str, word: &str| words.split(' ').position(|known| known == word);
    let value = |word: &str| match word {
        "a" | "an" => Some(1),
        _ => place(SMALL, word).map(|at| at + 1).or_else(|| place(TENS, word).map(|at| 10 * (at + 2))),
    };
    let english = || {
        let (number, unit) = text.rsplit_once(' ')?;
        Some(format!("{} {unit}", number.split([' ', '-']).map(value).sum::<Option<usize>>()?))
    };
    let chinese = || {
        let unit = text.trim_start_matches(|c| "一二两三四五六七八九十".contains(c));
        let number = text[..text.len() - unit.len()].replace('两', "二");
        let digit = |word: &str| place("一 二 三 四 五 六 七 八 九", word).map(|at| at + 1);
        let or = |word: &str, blank: usize| if word.is_empty() { Some(blank) } else { digit(word) };
        let tens = |(tens, ones)| Some(10 * or(tens, 1)? + or(ones, 0)?);
        Some(format!("{}{unit}", number.split_once('十').map_or_else(|| digit(&number), tens)?))
    };
    english().or_else(chinese).unwrap_or_else(|| text.into())
}

/// The two largest units: `45s`, `1m 30s`, `8h`, `2d 3h`.
pub fn duration(seconds: u64) -> String {
    const UNITS: [(u64, char); 4] = [(86_400, 'd'), (3600, 'h'), (60, 'm'), (1, 's')];
    let largest = UNITS.iter().position(|(size, _)| seconds >= *size).unwrap_or(3);
    let (size, unit) = UNITS[largest];
    match UNITS.get(largest + 1) {
        Some((smaller, part)) if seconds % size >= *smaller => {
            format!("{}{unit} {}{part}", seconds / size, seconds % size / smaller)
        }
        _ => format!("{}{unit}", seconds / size),
    }
}

/// Like [`duration`], without seconds once there are minutes.
pub fn rough_duration(seconds: u64) -> String {
    duration(if seconds < 60 { seconds } else { seconds / 60 * 60 })
}

/// `950`, `12.5k`, `2M`.
pub fn tokens(count: u64) -> String {
    let (tenths, unit) = match count {
        0..1000 => return count.to_string(),
        1000..1_000_000 => (count / 100, 'k'),
        _ => (count / 100_000, 'M'),
    };
    if tenths % 10 == 0 { format!("{}{unit}", tenths / 10) } else { format!("{}.{}{unit}", tenths / 10, tenths % 10) }
}
