//! The tokens of shell text, and where words and commands stand in it.

use std::collections::HashMap;
use std::ops::Range;

use brush_parser::{ParserOptions, SourceSpan, Token, ast};

use super::{Unreadable, bounds, is_in};

/// A backslash at the end of a line, which the shell drops.
const CONTINUATION: &str = "\\\n";

pub(super) struct Tokens<'a> {
    text: &'a str,
    all: Vec<Token>,
    /// The byte at which each character starts, since the parser counts characters.
    offsets: Vec<usize>,
    /// The token that starts at a character, and the one that ends before it.
    starting: HashMap<usize, usize>,
    ending: HashMap<usize, usize>,
}

impl<'a> Tokens<'a> {
    pub fn of(text: &'a str) -> Result<Self, Unreadable> {
        let all =
            brush_parser::uncached_tokenize_str(&bounds::padded(text), &ParserOptions::default().tokenizer_options())
                .map_err(|error| Unreadable::Syntax(error.to_string()))?;
        if !bounds::is_shallow(&all) || bounds::has_huge_descriptor(&all) {
            return Err(Unreadable::TooLarge);
        }
        let spans = || all.iter().map(Token::location).zip(0..).filter(|(span, _)| span.start.index < span.end.index);
        Ok(Self {
            text,
            offsets: text.char_indices().map(|(offset, _)| offset).chain([text.len()]).collect(),
            starting: spans().map(|(span, at)| (span.start.index, at)).collect(),
            ending: spans().map(|(span, at)| (span.end.index, at)).collect(),
            all,
        })
    }

    pub fn parse(&self) -> Result<ast::Program, Unreadable> {
        let mut tokens: Vec<Token> = Vec::new();
        for token in &self.all {
            // The parser takes `esac )` for a pattern and `( (` for arithmetic, unless a new line parts them.
            let is_misread = tokens.last().is_some_and(|last| match (last.to_str(), token.to_str()) {
                ("esac", ")") => true,
                ("(", "(") => last.location().end.index < token.location().start.index,
                _ => false,
            });
            if is_misread {
                tokens.push(Token::Operator("\n".into(), token.location().clone()));
            }
            tokens.push(token.clone());
        }
        brush_parser::parse_tokens(&tokens, &ParserOptions::default())
            .map_err(|error| Unreadable::Syntax(error.to_string()))
    }

    /// Where a word stands, in bytes. Only its end, if the parser's copy isn't what is written there.
    pub fn place_of(&self, word: &ast::Word) -> Option<Range<usize>> {
        let span = word.loc.as_ref()?;
        let place = self.bytes(span.start.index, span.end.index);
        let is_verbatim =
            self.text.get(place.clone())?.replace(CONTINUATION, "") == word.value.replace(CONTINUATION, "");
        Some(if is_verbatim { place } else { place.end..place.end })
    }

    /// The whole command that `inner` is part of, in bytes. The tree doesn't say where redirections stand.
    pub fn command_around(&self, inner: &SourceSpan) -> Option<Range<usize>> {
        let is_boundary = |token: &Token| matches!(token, Token::Operator(text, _) if !text.contains(['<', '>']));
        let is_keyword = |token: &Token| is_in("{ if then elif else while until do time -p", token.to_str());
        let mut first = *self.starting.get(&inner.start.index)?;
        while first > 0 && !is_boundary(&self.all[first - 1]) && !is_keyword(&self.all[first - 1]) {
            first -= 1;
        }
        let mut next = self.ending.get(&inner.end.index)? + 1;
        let mut end = inner.end.index;
        let mut depth = 0;
        while let Some(token) = self.all.get(next) {
            match token.to_str() {
                "(" => depth += 1,
                ")" if depth > 0 => depth -= 1,
                // The tag is followed by the document's text and its closing tag, which stand on later lines.
                "<<" | "<<-" => {
                    end = self.all.get(next + 1)?.location().end.index;
                    next += 4;
                    continue;
                }
                _ if depth == 0 && is_boundary(token) => break,
                _ => {}
            }
            end = token.location().end.index;
            next += 1;
        }
        Some(self.bytes(self.all[first].location().start.index, end))
    }

    /// After a continued line, the parser puts a token's start too early.
    fn bytes(&self, start: usize, end: usize) -> Range<usize> {
        let offset = |index: usize| self.offsets[index.min(self.offsets.len() - 1)];
        let mut rest = &self.text[offset(start)..];
        while let Some(later) = rest.strip_prefix([' ', '\t', '\n']).or_else(|| rest.strip_prefix(CONTINUATION)) {
            rest = later;
        }
        offset(end).min(self.text.len() - rest.len())..offset(end)
    }
}
