//! Claude Code's rules for single shell commands, which CodeBuddy shares.

use crate::goal::shell;
use crate::goal::tools;

/// `--allowedTools` for each line as it is. A known test or lint command may get more arguments, as to run one test.
pub(super) fn arguments(lines: &[String]) -> Vec<String> {
    let mut rules = Vec::new();
    for line in lines {
        let calls = shell::calls(line);
        let is_one_tool = matches!(&calls[..], [call] if tools::purpose(call).is_some());
        rules.extend(rule(line, if is_one_tool { ":*" } else { "" }));
        // The host asks about each part of a compound line.
        if calls.len() > 1 {
            let written =
                |call: &shell::Call| [std::slice::from_ref(&call.program), &call.arguments].concat().join(" ");
            let parts = calls.iter().map(written).filter(|part| line.contains(part.as_str()));
            rules.extend(parts.filter_map(|part| rule(&part, "")));
        }
    }
    if rules.is_empty() { rules } else { [vec!["--allowedTools".into()], rules].concat() }
}

/// `None` for a command that would end the rule early, or widen it.
fn rule(command: &str, more: &str) -> Option<String> {
    (!command.contains(['(', ')', '*', '\n'])).then(|| format!("Bash({}{more})", command.trim()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_allows_the_check_and_nothing_beside_it() {
        let rules = |line: &str| arguments(&[line.into()]).into_iter().skip(1).collect::<Vec<_>>();
        assert_eq!(rules("cargo test"), ["Bash(cargo test:*)"]);
        assert_eq!(rules("sh check.sh"), ["Bash(sh check.sh)"]);
        assert_eq!(rules("./a && ./b x"), ["Bash(./a && ./b x)", "Bash(./a)", "Bash(./b x)"]);
        assert!(rules("grep 'a) Bash' file").is_empty());
        assert!(rules("rm *").is_empty());
    }
}
