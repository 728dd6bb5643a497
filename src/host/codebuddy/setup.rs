use std::path::PathBuf;

use super::CodeBuddy;
use crate::host::setup::{
    BRIEF_SECONDS, Finding, Hook, JsonSyntax, Layout, OwnFile, STOP_SECONDS, Settings, Setup, Site,
};

impl Setup for CodeBuddy {
    fn layout(&self) -> &'static Layout {
        &Layout {
            project_folder: ".codebuddy",
            settings: Some(Settings {
                project_files: &["settings.json", "settings.local.json"],
                syntax: JsonSyntax::LENIENT,
                ..Settings::PLAIN
            }),
            rivals: &[],
            reads_shared_skills: true,
            reaches_subfolders: false,
            notes: &["/goal is now goal-state's, in place of the built-in one."],
        }
    }

    fn user_folder(&self) -> Option<PathBuf> {
        super::config_folder()
    }

    fn hooks(&self, _: &str, command: &str) -> Vec<Hook> {
        let brief = |event| Hook::new(event, command, BRIEF_SECONDS);
        let stop = Hook::new("Stop", command, STOP_SECONDS);
        vec![
            brief("SessionStart"),
            brief("UserPromptSubmit"),
            brief("PreToolUse"),
            brief("Notification"),
            stop,
            brief("SessionEnd"),
        ]
    }

    /// The built-in `/goal` beats a skill of that name, but not a command file.
    fn files(&self, _: &str) -> Vec<OwnFile> {
        let content = include_str!("command.md").into();
        vec![OwnFile { path: "commands/goal.md", what: "the /goal command", content, mark: "installed-by: goal-state" }]
    }

    fn obstacles(&self, site: &Site) -> Vec<Finding> {
        let untrusted = || site.untrusted("start `codebuddy` here once and trust the folder");
        // The host documents this switch, but version 2.192 runs hooks in spite of it.
        let switch = site.setting("/disableAllHooks", true).map(|layer| {
            let what = format!("`disableAllHooks` in {} may turn our hooks off", layer.path.display());
            Finding::warning("disabled", what, "remove that setting if /goal gets no answer")
        });
        switch.into_iter().chain((!is_trusted(site)).then(untrusted)).collect()
    }
}

fn is_trusted(site: &Site) -> bool {
    let listed = site.layers.iter().filter_map(|layer| layer.value["trustedDirectories"].as_array()).flatten();
    let covers = |rule: &str| rule.strip_suffix("**").map_or(site.folder == rule, |top| site.folder.starts_with(top));
    site.setting("/trustAll", true).is_some() || listed.filter_map(|rule| rule.as_str()).any(covers)
}
