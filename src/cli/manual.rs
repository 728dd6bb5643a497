//! Completions and the manual page, from the same definitions as `--help`.

use clap::CommandFactory;
use clap_mangen::Man;

use super::args::Cli;
use super::{Context, Exit};

pub fn completions(context: &Context, shell: clap_complete::Shell) -> Exit {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "goal-state", &mut script);
    // The bash generator spells a name with a hyphen in two ways, and then finds no subcommand.
    print(context, String::from_utf8_lossy(&script).replace("goal__subcmd__state", "goal__state").as_bytes())
}

/// One page, with each command's options under its own heading.
pub fn man(context: &Context) -> Exit {
    let render = || -> std::io::Result<Vec<u8>> {
        let mut root = Cli::command().disable_help_subcommand(true);
        let mut page = Vec::new();
        root.build();
        let man = Man::new(root.clone());
        [Man::render_title, Man::render_name_section, Man::render_synopsis_section, Man::render_options_section]
            .iter()
            .try_for_each(|section| section(&man, &mut page))?;
        page.extend(b".SH COMMANDS\n");
        let own_only = |argument: clap::Arg| {
            let shared = argument.is_global_set() || argument.get_id() == "help";
            argument.hide(shared)
        };
        for command in root.get_subcommands() {
            let man = Man::new(command.clone().mut_args(own_only));
            let mut body = Vec::new();
            man.render_description_section(&mut body)?;
            man.render_options_section(&mut body)?;
            let body = String::from_utf8_lossy(&body);
            let lines = body.lines().filter(|line| !line.starts_with(".SH") && !line.contains(".ds Aq"));
            page.extend(
                format!(".SS \"goal-state {}\"\n{}\n", command.get_name(), lines.collect::<Vec<_>>().join("\n"))
                    .bytes(),
            );
        }
        for text in [root.get_before_help(), root.get_after_help()].into_iter().flatten().map(ToString::to_string) {
            let (title, body) = text.split_once(":\n").unwrap_or_default();
            page.extend(format!(".SH \"{}\"\n.nf\n{}\n.fi\n", title.to_uppercase(), body.replace('-', "\\-")).bytes());
        }
        Ok(page)
    };
    print(context, &render().expect("writing to memory cannot fail"))
}

fn print(context: &Context, text: &[u8]) -> Exit {
    if context.out.json {
        context.out.value(&String::from_utf8_lossy(text))
    } else {
        context.out.raw(text)
    }
    Exit::Done
}
