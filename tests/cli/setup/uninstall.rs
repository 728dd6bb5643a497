use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::json;

use super::{CLAUDE, CODEX, HOSTS, Machine, commands, group};

const PRETTY: &str = "{\n  \"model\": \"opus\",\n  \"env\": {\n    \"A\": \"\\u00e9 1.50\"\n  }\n}\n";

#[test]
fn it_leaves_no_file_or_folder_behind() {
    for scope in ["", "--project"] {
        let machine = Machine::with_hosts(&HOSTS);
        let before = machine.snapshot();
        machine.ok(&format!("install {scope}"));

        machine.ok(&format!("uninstall {scope}"));

        assert_eq!(machine.snapshot(), before);
        assert!(machine.ok(&format!("uninstall {scope}")).contains("Nothing to remove"));
    }
}

#[test]
fn a_settings_file_comes_back_byte_for_byte_however_it_was_saved() {
    let with_hook = json!({ "hooks": { "Stop": [group("say done")] } }).to_string();
    let savings = [
        PRETTY,
        &PRETTY.replace('\n', "\r\n"),
        &PRETTY.replace("  ", "\t"),
        &PRETTY.replace(['\n', ' '], ""),
        &format!("\u{feff}{PRETTY}"),
        PRETTY.trim_end(),
        "// mine\n{\n  \"model\": \"opus\", // why\n  /* end */\n}\n",
        "",
        "\n",
        "{}",
        "{ \"hooks\": { \"Stop\": [] }, \"permissions\": { \"allow\": [], \"deny\": [ ] } }",
        "{\"permissions\":{\"allow\":[\"Bash(goal-state show:*)\"]}}",
        "{\"statusLine\":{\"type\":\"command\",\"command\":\"goal-state statusline\"}}",
        &with_hook,
    ];
    for saved in savings {
        let machine = Machine::with_hosts(&["claude"]);
        machine.write(CLAUDE, saved);
        machine.ok("install");
        assert!(machine.read(CLAUDE).contains("goal-state hook claude"), "{saved:?}");
        machine.ok("install");

        machine.ok("uninstall");

        assert_eq!(machine.read(CLAUDE), saved);
    }
}

#[test]
fn edits_made_in_between_are_kept_even_across_another_install() {
    let original = "{\r\n\t// mine\r\n\t\"model\": \"opus\",\r\n\t\"hooks\": {},\r\n\t\"permissions\": {\r\n\t\t\"allow\": [\r\n\
        \t\t\t\"Bash(goal-state ls:*)\"\r\n\t\t]\r\n\t}\r\n}";
    for installs_again in [false, true] {
        let machine = Machine::with_hosts(&["claude"]);
        machine.write(CLAUDE, original);
        machine.ok("install");
        machine.write(CLAUDE, machine.read(CLAUDE).replace("opus", "sonnet").replace("86400", "5"));
        if installs_again {
            machine.ok("install");
        }

        machine.ok("uninstall");

        assert_eq!(machine.read(CLAUDE), original.replace("opus", "sonnet"));
    }
}

#[test]
fn what_the_user_added_to_a_file_that_we_created_stays() {
    let machine = Machine::with_hosts(&["claude"]);
    machine.ok("install");
    let mut settings = machine.settings(CLAUDE);
    settings["permissions"]["allow"].as_array_mut().unwrap().push("Bash(ls:*)".into());
    settings["hooks"]["Stop"][0]["hooks"].as_array_mut().unwrap().push(group("say done")["hooks"][0].clone());
    settings["statusLine"]["command"] = "mine".into();
    machine.write(CLAUDE, settings.to_string());
    machine.write("~/.claude/skills/goal/notes.md", "mine");

    machine.ok("uninstall");

    let left = machine.settings(CLAUDE);
    assert_eq!(left["hooks"], json!({ "Stop": [group("say done")] }));
    assert_eq!(left["permissions"], json!({ "allow": ["Bash(ls:*)"] }));
    assert_eq!(left["statusLine"]["command"], "mine");
    assert_eq!(fs::read_dir(machine.path("~/.claude/skills/goal")).unwrap().count(), 1);
}

#[test]
fn a_link_stays_a_link_and_private_settings_stay_private() {
    let machine = Machine::with_hosts(&["claude"]);
    machine.write("~/dotfiles/claude.json", PRETTY);
    let real = machine.path("~/dotfiles/claude.json");
    fs::set_permissions(&real, Permissions::from_mode(0o600)).unwrap();
    fs::create_dir(machine.path("~/.claude")).unwrap();
    symlink(&real, machine.path(CLAUDE)).unwrap();

    machine.ok("install");
    assert!(machine.read("~/dotfiles/claude.json").contains("goal-state hook"));
    assert_eq!(machine.state_folder().join("installs").metadata().unwrap().permissions().mode() & 0o077, 0);
    machine.ok("uninstall");

    assert!(machine.path(CLAUDE).is_symlink());
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert_eq!(machine.read(CLAUDE), PRETTY);
}

#[test]
fn our_entries_are_known_without_the_state_folder() {
    let machine = Machine::with_hosts(&["claude", "codex"]);
    machine.write(CLAUDE, PRETTY);
    machine.ok("install");
    fs::remove_dir_all(machine.state_folder()).unwrap();

    machine.ok("uninstall");

    assert_eq!(machine.read(CLAUDE), PRETTY);
    assert!(!machine.path(CODEX).exists() && !machine.path("~/.claude/skills/goal").exists());
}

#[test]
fn files_that_never_held_our_hooks_are_left_alone() {
    let machine = Machine::with_hosts(&HOSTS);
    machine.write(CLAUDE, "{\"permissions\":{\"allow\":[\"Bash(goal-state show:*)\"]}}");
    machine.write(CODEX, "{ broken");
    machine.write("~/.claude/skills/goal/SKILL.md", "mine");
    let before = machine.snapshot();

    assert!(machine.ok("uninstall").contains("Nothing to remove"));

    assert_eq!(machine.snapshot(), before);
}

#[test]
fn someone_elses_goal_is_set_aside_and_put_back() {
    let machine = Machine::with_hosts(&HOSTS);
    let theirs = [
        "~/.claude/skills/goal/SKILL.md",
        "~/.claude/skills/goal/references/completion-audit.md",
        "~/.codebuddy/commands/goal.md",
        "~/.gemini/commands/goal.toml",
    ];
    theirs.iter().for_each(|path| machine.write(path, "mine"));
    fs::create_dir_all(machine.path("~/.codex/skills")).unwrap();
    machine.write("~/dotfiles/goal/SKILL.md", "linked");
    symlink("../../dotfiles/goal", machine.path("~/.codex/skills/goal")).unwrap();
    let before = machine.snapshot();

    assert_eq!(machine.ok("install").matches("set aside").count(), 4);
    assert!(theirs.iter().all(|path| fs::read(machine.path(path)).unwrap_or_default() != b"mine"));
    assert_eq!(machine.read("~/dotfiles/goal/SKILL.md"), "linked");
    machine.ok("uninstall");

    assert_eq!(machine.snapshot(), before);
}

#[test]
fn other_codex_hooks_keep_the_positions_that_their_approvals_name() {
    let machine = Machine::with_hosts(&["codex"]);
    machine.write(CODEX, json!({ "hooks": { "Stop": [group("earlier")] } }).to_string());
    machine.ok("install");
    let mut settings = machine.settings(CODEX);
    assert_eq!(commands(&settings, "Stop"), ["earlier", "goal-state hook codex"]);
    settings["hooks"]["Stop"].as_array_mut().unwrap().push(group("later"));
    machine.write(CODEX, settings.to_string());

    machine.ok("uninstall");

    let expected = json!({ "hooks": { "Stop": [group("earlier"), { "hooks": [] }, group("later")] } });
    assert_eq!(machine.settings(CODEX), expected);
}
