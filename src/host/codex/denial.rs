//! Telling a call that Codex refused from one that failed by itself.
//!
//! A headless run's output leaves refused calls out, so only the rollout tells, and it does so only in words.

use crate::goal::text;
use crate::host::sandbox::Rights;
use crate::host::signal::Signal;

const READ_ONLY: &str = "Read-only file system";
const NOT_PERMITTED: &str = "Operation not permitted";
/// What Codex answers in place of running a call.
const REFUSALS: [&str; 2] = ["patch rejected", "you cannot ask for escalated permissions"];

/// `output` is a call's result as JSON.
pub fn signal(output: &str) -> Option<Signal<'_>> {
    let opening = text::head(output, 2000);
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| opening.contains(phrase));
    if !says(&["exited with code", r#"\"exit_code\":"#]) && says(&REFUSALS) {
        return Some(Signal::Denied);
    }
    let has_failed = !says(&["exited with code 0", r#"\"exit_code\":0"#]);
    (has_failed && says(&[READ_ONLY, NOT_PERMITTED])).then_some(Signal::Hindered(opening))
}

/// Whether a sandbox that grants `rights` explains the error in `output`.
pub fn is_by_sandbox(rights: &Rights, output: &str) -> bool {
    // The workspace can be written, so a write that was refused names a place outside it, or in `.git`.
    let names_a_place = |line: &str| line.contains(READ_ONLY) && (line.contains('/') || line.contains(".git"));
    match rights {
        Rights::Full => false,
        Rights::Sandboxed(_) => output.contains(NOT_PERMITTED) || output.split(r"\n").any(names_a_place),
        _ => true,
    }
}

/// `arguments` with the next wider sandbox in place of the one that they name, since Codex takes only one.
pub fn in_a_wider_sandbox(arguments: &[String]) -> Option<Vec<String>> {
    let steps = [("read-only", "workspace-write"), ("workspace-write", "danger-full-access")];
    let widen = |word: &String| {
        steps.iter().find(|(mode, _)| word.contains(mode)).map(|(mode, wider)| word.replace(mode, wider))
    };
    let (position, wider) = arguments.iter().enumerate().find_map(|(position, word)| Some((position, widen(word)?)))?;
    let mut arguments = arguments.to_vec();
    arguments[position] = wider;
    Some(arguments)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_denied(rights: &Rights, output: &str) -> bool {
        match signal(&serde_json::to_string(output).unwrap()) {
            Some(Signal::Hindered(error)) => is_by_sandbox(rights, error),
            signal => signal.is_some(),
        }
    }

    #[test]
    fn the_advice_is_never_the_sandbox_that_refused() {
        let wider = |line| in_a_wider_sandbox(&crate::host::words(line)).map(|words| words.join(" "));
        assert_eq!(wider("-s read-only -m x").unwrap(), "-s workspace-write -m x");
        assert_eq!(wider("--sandbox=workspace-write").unwrap(), "--sandbox=danger-full-access");
        assert_eq!(wider("-m x"), None);
    }

    #[test]
    fn an_error_is_a_denial_only_where_the_sandbox_explains_it() {
        let failed = |output: &str| format!("Process exited with code 1\nOutput:\n{output}\n");
        let escalation = "approval policy is Never; reject command — you cannot ask for escalated permissions";
        // With full access, with a writable workspace, and with neither.
        for (output, expected) in [
            (failed("File \"/app/t.py\"\nOSError: [Errno 30] Read-only file system"), [false, false, true]),
            (failed("fatal: Unable to create '/app/.git/index.lock': Read-only file system"), [false, true, true]),
            (failed("socket: Operation not permitted"), [false, true, true]),
            (failed("FAILED: patch rejected"), [false; 3]),
            ("Process exited with code 0\n/etc: Read-only file system".into(), [false; 3]),
            (escalation.into(), [true; 3]),
            ("patch rejected: writing is blocked".into(), [true; 3]),
        ] {
            let rights = [Rights::Full, Rights::Sandboxed(Default::default()), Rights::OutOfReach];
            assert_eq!(rights.map(|rights| is_denied(&rights, &output)), expected, "{output}");
        }
    }
}
