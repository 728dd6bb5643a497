//! Which of the environment's values are secret.

use super::shapes;

/// A variable is secret if a word of its name ends in one of these,
const ENDINGS: [&str; 8] = ["TOKEN", "SECRET", "SECRETS", "PASSWORD", "PASSWD", "PASSPHRASE", "APIKEY", "CREDENTIALS"];
/// or is one of these,
const WORDS: [&str; 10] =
    ["KEY", "KEYS", "PASS", "PAT", "AUTH", "AUTHORIZATION", "COOKIE", "CREDENTIAL", "DSN", "WEBHOOK"];
/// unless its last word says that it only tells of a secret.
const ABOUT: [&str; 15] = [
    "FILE", "PATH", "DIR", "SOCK", "NAME", "ID", "TYPE", "MODE", "METHOD", "HOST", "DOMAIN", "ENDPOINT", "USER",
    "USERNAME", "PROVIDER",
];
/// A shorter value would be found in ordinary text.
const SHORTEST: usize = 8;
/// This much of a value is masked by itself, since programs shorten, wrap and escape what they print.
const PIECE: usize = 12;

/// Sorted pieces of secret values, each with its variable.
pub(super) struct Values(Vec<(Vec<u8>, String)>);

fn is_secret(name: &str) -> bool {
    let name = name.to_ascii_uppercase();
    let words: Vec<_> = name.split(['_', '-', '.']).collect();
    let tells = |word: &&str| WORDS.contains(word) || ENDINGS.iter().any(|ending| word.ends_with(ending));
    let is_plain_address = name.ends_with("_URL") && !name.contains("WEBHOOK") && !name.contains("SECRET");
    let is_about = words.last().is_some_and(|last| ABOUT.contains(last)) || name.starts_with("GIT_CONFIG_KEY");
    words.iter().any(tells) && !is_about && !is_plain_address
}

/// Not a word such as `postgres`, a small number or a file.
fn is_telling(value: &str) -> bool {
    let is_word =
        value.bytes().all(|byte| byte.is_ascii_lowercase()) || value.bytes().all(|byte| byte.is_ascii_digit());
    let is_file = value.starts_with(['/', '~', '.']) && value.contains('.') && value.contains('/');
    value.len() >= if is_word { PIECE } else { SHORTEST } && !is_file
}

fn secret_part<'a>(name: &str, value: &'a str) -> Option<&'a str> {
    let password = || value.get(shapes::password(value.as_bytes(), value.find("://")?)?);
    password().or_else(|| is_secret(name).then(|| value.trim())).filter(|secret| is_telling(secret))
}

impl Values {
    pub fn of(environment: &[(String, String)]) -> Self {
        let mut pieces = Vec::new();
        for (name, value) in environment {
            let Some(secret) = secret_part(name, value) else { continue };
            let words = secret.split(|c: char| c.is_whitespace() || matches!(c, '"' | '\\'));
            let parts = words.flat_map(|word| word.as_bytes().windows(PIECE));
            pieces.extend(parts.chain([secret.as_bytes()]).map(|piece| (piece.to_vec(), name.clone())));
        }
        pieces.sort_unstable();
        Self(pieces)
    }

    pub fn pieces(&self) -> impl Iterator<Item = &[u8]> {
        self.0.iter().map(|(piece, _)| piece.as_slice())
    }

    /// The length and the variable of the longest piece that `text` starts with.
    pub fn at(&self, text: &[u8]) -> Option<(usize, &str)> {
        let opening = text.get(..SHORTEST)?;
        let first = self.0.partition_point(|(piece, _)| piece.as_slice() < opening);
        let alike = self.0[first..].iter().take_while(|(piece, _)| piece.starts_with(opening));
        let (piece, name) = alike.filter(|(piece, _)| text.starts_with(piece)).last()?;
        Some((piece.len(), name))
    }
}
