//! Help, completions, the man page and the command reference.

use crate::support::Sandbox;

fn commands(project: &Sandbox) -> Vec<String> {
    let help = project.run(&["--help"]).succeeds().stdout.clone();
    assert!(help.starts_with("Examples:"), "{help}");
    let listed = help.split_once("Commands:\n").unwrap().1.lines().take_while(|line| !line.is_empty());
    let names = listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    names.filter(|name| !["", "help"].contains(name)).map(String::from).collect()
}

#[test]
fn every_command_is_in_the_man_page_and_the_reference() {
    let project = Sandbox::new();
    let page = project.run(&["man"]);
    page.succeeds().prints(".TH goal-state 1").prints("EXIT CODES").prints("\\-\\-max\\-turns");
    let reference = project.read(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/commands.md"));
    let commands = commands(&project);
    assert!(commands.len() > 15, "{commands:?}");
    for command in commands {
        page.prints(&format!(".SS \"goal-state {command}\""));
        assert!(reference.contains(&format!("`{command}")), "docs/commands.md lacks {command}");
    }
}

#[test]
fn each_shell_gets_completions() {
    let project = Sandbox::new();
    for shell in ["bash", "zsh", "fish", "elvish", "powershell"] {
        project.run(&["completions", shell]).succeeds().prints("restore").prints("max-turns");
    }
}

#[test]
fn bash_completes_commands_options_and_values() {
    let project = Sandbox::new();
    project.write("script", &project.run(&["completions", "bash"]).stdout);
    for (typed, offered) in [("res", "resume restore"), ("set --max-tu", "--max-turns"), ("ls --status st", "stalled")]
    {
        let script = format!(
            r#". ./script; COMP_WORDS=(goal-state {typed}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
            complete=$(complete -p goal-state | sed 's/.*-F \([^ ]*\).*/\1/')
            $complete goal-state "${{COMP_WORDS[COMP_CWORD]}}" "${{COMP_WORDS[COMP_CWORD-1]}}"; echo "${{COMPREPLY[*]}}""#
        );
        let completed = project.feed(&mut project.command("bash"), script.as_bytes());
        assert_eq!(completed.succeeds().stdout.trim(), offered);
    }
}
