//! Keeps from the parser what it cannot take: it recurses without a limit, and backtracks over `case` and `(`.

use brush_parser::Token;

const MOST_BYTES: usize = 128 << 10;
const MOST_EXPANSIONS: usize = 2000;
const MOST_WEIGHT: usize = 24;
const LONGEST_TEST: usize = 200;

/// The stack that parsing `text` may need, or `None` if it is too large.
pub(super) fn stack_for(text: &str) -> Option<usize> {
    let expansions: usize = ["$(", "${", "$["].iter().map(|opening| text.matches(opening).count()).sum();
    (text.len() <= MOST_BYTES && expansions <= MOST_EXPANSIONS).then_some((4 << 20) + expansions * (32 << 10))
}

/// At the end of its input the tokenizer loops on a here-document with an empty tag, and panics on a tag with a
/// closing bracket, for which it takes one character too many. Blank lines keep it from getting there.
pub(super) fn padded(text: &str) -> String {
    let brackets = if text.contains("<<") { text.matches([')', ']', '}']).count() } else { 0 };
    text.to_owned() + &"\n".repeat(2 + brackets)
}

/// The parser panics on a file descriptor's number that is out of range.
pub(super) fn has_huge_descriptor(tokens: &[Token]) -> bool {
    let is_huge = |word: &str| word.bytes().all(|byte| byte.is_ascii_digit()) && word.parse::<i32>().is_err();
    tokens.array_windows().any(|[number, operator]| {
        let adjoins = number.location().end.index == operator.location().start.index;
        adjoins
            && is_huge(number.to_str())
            && matches!(operator, Token::Operator(text, _) if text.starts_with(['<', '>']))
    })
}

/// Whether compound commands nest no deeper than in scripts that people write.
pub(super) fn is_shallow(tokens: &[Token]) -> bool {
    // The word that closes each open command, what it weighs and where it began.
    let mut open: Vec<(&str, usize, usize)> = Vec::new();
    let mut previous = "\n";
    for (index, token) in tokens.iter().enumerate() {
        let word = token.to_str();
        let follows_command = matches!(previous, "\n" | ";" | "&" | ";;" | ")" | "}" | "fi" | "done" | "esac" | "]]");
        let starts_command = follows_command
            || super::is_in("&& || | |& ( { ! if then elif else while until do time -p coproc", previous);
        match word {
            "(" => open.push((")", 3, index)),
            "{" => open.push(("}", 1, index)),
            "case" if starts_command => open.push(("esac", 4, index)),
            "if" if starts_command => open.push(("fi", 1, index)),
            "for" | "while" | "until" if starts_command => open.push(("done", 1, index)),
            "[[" if starts_command => open.push(("]]", 1, index)),
            "coproc" if starts_command => open.push(("", 4, index)),
            _ if follows_command || matches!(word, ")" | "]]") => drop(open.pop_if(|(closer, ..)| *closer == word)),
            _ => {}
        }
        let is_long_test = open.iter().any(|(closer, _, start)| *closer == "]]" && index - start > LONGEST_TEST);
        if is_long_test || open.iter().map(|(_, weight, _)| weight).sum::<usize>() > MOST_WEIGHT {
            return false;
        }
        previous = word;
    }
    true
}
