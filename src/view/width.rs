//! Fitting text to a terminal's columns, where a wide character takes two.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::goal::text;

/// The text on one line of at most `columns`.
pub fn fit(text: &str, columns: usize) -> String {
    let line = text::inert(&text::excerpt(text, columns)).into_owned();
    if line.width() <= columns {
        return line;
    }
    let mut used = 0;
    let fits = |character: &char| {
        used += character.width().unwrap_or(0);
        used < columns
    };
    line.chars().take_while(fits).chain(['…']).collect()
}

/// Like [`fit`], but it is the start that is cut off.
pub fn fit_end(name: &str, columns: usize) -> String {
    let name = text::inert(text::tail(name, 256)).into_owned();
    if name.width() <= columns {
        return name;
    }
    let mut ends = name.char_indices().map(|(index, _)| &name[index..]);
    format!("…{}", ends.find(|end| end.width() < columns).unwrap_or_default())
}

pub fn pad(text: &str, columns: usize) -> String {
    format!("{text}{}", " ".repeat(columns.saturating_sub(text.width())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wide_characters_count_twice() {
        assert_eq!(fit("修复登录页面", 7), "修复登…");
        assert_eq!(fit_end("修复登录页面", 7), "…录页面");
        assert_eq!(pad("修复", 6), "修复  ");
    }
}
