//! Small changes to good input, which reach further into a parser than noise does.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::plan::Pick;

/// What parsers split at, and characters whose length changes with their case.
const PIECES: &str = "\n¦\r¦ ¦\t¦\0¦\u{1b}[31m¦\u{9b}¦\u{202e}¦\u{feff}¦\u{3000}¦İ¦ẞ¦K¦完成¦：¦——¦🦀¦\u{fe0f}¦\"¦'¦`¦```¦“¦\\¦\\ud800¦\
    {¦}¦[¦]¦|¦<¦>¦&¦&#x;¦**¦--¦=¦:¦.¦-1¦0¦1e999¦18446744073709551615¦99999999999999999999999¦GOAL ¦- [x] ¦Evidence:¦y¦null";

pub fn piece(rng: &mut Rng) -> &'static str {
    rng.pick(&PIECES.split('¦').collect::<Vec<_>>())
}

pub fn text(rng: &mut Rng, text: &str) -> String {
    let mut text = text.to_owned();
    for _ in 0..rng.usize(1..5) {
        let start = text.floor_char_boundary(rng.usize(..=text.len()));
        let end = text.ceil_char_boundary(text.len().min(start + rng.usize(..12)));
        match rng.usize(..8) {
            0 => text.truncate(start),
            1 => text.replace_range(start..end, ""),
            2 => text.insert_str(end, &text[start..end].repeat(rng.usize(1..40))),
            3 => text.replace_range(start..end, piece(rng)),
            _ => text.insert_str(start, piece(rng)),
        }
    }
    text
}

/// Keeps the JSON valid, and changes the shape or size of something in it.
pub fn value(rng: &mut Rng, node: &mut Value) {
    match node {
        Value::Object(fields) if !fields.is_empty() && !rng.one_in(12) => {
            let key = fields.keys().nth(rng.usize(..fields.len())).unwrap().clone();
            if rng.one_in(8) { drop(fields.shift_remove(&key)) } else { value(rng, &mut fields[&key]) }
        }
        Value::Array(items) if !items.is_empty() && !rng.one_in(4) => {
            let index = rng.usize(..items.len());
            value(rng, &mut items[index]);
        }
        Value::String(string) if !rng.one_in(3) => *string = text(rng, string),
        Value::Number(_) if !rng.one_in(3) => *node = rng.pick(&[0, u32::MAX.into(), i64::MAX as u64, u64::MAX]).into(),
        _ => {
            let others =
                json!([null, true, -1, 0.5, 1e308, "", "9999-12-31T23:59:59Z", [], [[node]], {}, { "a": node }]);
            *node = rng.pick(others.as_array().unwrap());
        }
    }
}

pub fn json(rng: &mut Rng, good: &Value) -> String {
    let mut changed = good.clone();
    (0..rng.usize(1..4)).for_each(|_| value(rng, &mut changed));
    if rng.one_in(5) { text(rng, &changed.to_string()) } else { changed.to_string() }
}
