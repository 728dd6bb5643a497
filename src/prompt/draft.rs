//! Lines for a brief that must fit a budget, however long the texts in them are.

use super::data;
use crate::goal::text;

/// Which part of a text matters most if it has to be cut.
#[derive(Clone, Copy)]
pub(super) enum Keep {
    Start,
    End,
    BothEnds,
}

#[derive(Default)]
pub(super) struct Draft {
    lines: Vec<Line>,
}

struct Line {
    before: String,
    quoted: String,
    after: String,
    keep: Keep,
}

impl Draft {
    /// Our own words, which are never cut.
    pub fn say(&mut self, words: impl Into<String>) {
        self.quote(words, "", "", Keep::Start);
    }

    /// Someone else's `text` between words of ours.
    pub fn quote(&mut self, before: impl Into<String>, text: &str, after: impl Into<String>, keep: Keep) {
        self.lines.push(Line { before: before.into(), quoted: data(text), after: after.into(), keep });
    }

    /// Short texts stay whole, and long ones share what is left of `budget` bytes.
    pub fn fit(mut self, budget: usize) -> String {
        let ours: usize = self.lines.iter().map(|line| line.before.len() + line.after.len() + 1).sum();
        let mut left = budget.saturating_sub(ours);
        let mut by_length: Vec<_> = self.lines.iter_mut().collect();
        by_length.sort_by_key(|line| line.quoted.len());
        let count = by_length.len();
        for (index, line) in by_length.into_iter().enumerate() {
            line.quoted = cut(&line.quoted, left / (count - index), line.keep);
            left = left.saturating_sub(line.quoted.len());
        }
        let lines: Vec<_> = self.lines.into_iter().map(|line| line.before + &line.quoted + &line.after).collect();
        lines.join("\n")
    }
}

pub(super) fn cut(text: &str, most: usize, keep: Keep) -> String {
    let room = most.saturating_sub('…'.len_utf8());
    match keep {
        _ if text.len() <= most => text.into(),
        Keep::Start => format!("{}…", text::head(text, room)),
        Keep::End => format!("…{}", text::tail(text, room)),
        Keep::BothEnds => text::ends(text, most).into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_texts_share_what_short_ones_leave() {
        let mut draft = Draft::default();
        draft.quote("<a>", &format!("start{}", "&".repeat(900)), "</a>", Keep::Start);
        draft.quote("<b>", "short", "</b>", Keep::Start);
        draft.quote("<c>", &format!("{}end", "界".repeat(900)), "</c>", Keep::End);

        let fitted = draft.fit(200);

        assert!((190..=200).contains(&fitted.len()), "{fitted}");
        assert!(["<a>start&amp;", "<b>short</b>", "界end</c>"].iter().all(|part| fitted.contains(part)), "{fitted}");
    }
}
