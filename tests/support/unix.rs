//! The part of the sandbox that needs a Unix shell and git.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use super::sandbox::binary;
use super::{Outcome, Sandbox};

impl Sandbox {
    /// A repository with one commit on `main`.
    pub fn new() -> Self {
        let sandbox = Self::without_git();
        sandbox.write("README.md", "# project\n");
        sandbox.sh("git init -q -b main && git add . && git commit -qm 'Start'").succeeds();
        sandbox
    }

    pub fn without_git() -> Self {
        let sandbox = Self::empty("tmp-");
        let bin = sandbox.top.join("bin");
        fs::create_dir(&bin).unwrap();
        symlink(binary(), bin.join("goal-state")).unwrap();
        // No test asks the machine's own power manager for anything.
        symlink("/bin/true", bin.join("systemd-inhibit")).unwrap();
        sandbox.write(sandbox.home.join(".gitconfig"), "[user]\nname = Test\nemail = test@example.com\n");
        sandbox
            .with_env("HOME", &sandbox.home)
            .with_env("TMPDIR", sandbox.top.join("tmp"))
            .with_env("PATH", format!("{}:/usr/bin:/bin", bin.display()))
            .with_env("LANG", "C.UTF-8")
            .with_env("GIT_CONFIG_NOSYSTEM", "1")
    }

    /// Puts a shell script on PATH.
    pub fn program(&self, name: &str, body: &str) {
        // A file that another thread's fork still holds open for writing cannot be run, so a child writes it.
        let path = self.top.join("bin").join(name);
        self.feed(
            self.command("sh").args(["-c", "cat > \"$0\""]).arg(&path),
            format!("#!/bin/sh\n{body}\n").as_bytes(),
        )
        .succeeds();
        fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
    }

    pub fn configure(&self, toml: &str) {
        self.write(self.home.join(".config/goal-state/config.toml"), toml);
    }

    pub fn sh(&self, script: &str) -> Outcome {
        self.command("sh").args(["-c", script]).output().unwrap().into()
    }
}
