use crate::support::{Outcome, Sandbox, wait_until};

/// A command in a tmux server of its own, 80 columns by 24 lines. Its shell notes how it left the terminal.
pub struct Tmux(Sandbox);

impl Tmux {
    pub fn start(project: &Sandbox, command: &str) -> Self {
        let script = format!(
            "stty -g > ../before; sh -c 'echo $$ > ../pid; exec \"$@\"' - {command}; code=$?; stty -g > ../after; \
             echo \"exit $code\"; exec sleep 600"
        );
        let tmux = Self(project.with_env("SHELL", "/bin/sh"));
        tmux.run(&["new-session", "-d", "-x", "80", "-y", "24", &script]).succeeds();
        tmux
    }

    pub fn run(&self, arguments: &[&str]) -> Outcome {
        let mut tmux = self.0.command("tmux");
        tmux.args(["-u", "-f", "/dev/null", "-S"]).arg(self.0.top.join("tmux")).args(arguments);
        tmux.output().expect("tmux is installed").into()
    }

    /// By their names in tmux, with spaces between.
    pub fn press(&self, keys: &str) -> &Self {
        self.run(&["send-keys"].into_iter().chain(keys.split(' ')).collect::<Vec<_>>()).succeeds();
        self
    }

    pub fn screen(&self) -> String {
        self.run(&["capture-pane", "-p"]).stdout
    }

    #[track_caller]
    pub fn shows(&self, text: &str) -> &Self {
        wait_until(&format!("the screen shows {text:?}"), || self.screen().contains(text));
        self
    }

    #[track_caller]
    pub fn selects(&self, name: &str) -> &Self {
        let is_it = |line: &str| line.starts_with('>') && line.contains(name);
        wait_until(&format!("{name} is selected"), || self.screen().lines().any(is_it));
        self
    }

    #[track_caller]
    pub fn ends_restored(&self, code: i32) {
        self.shows(&format!("exit {code}"));
        assert_eq!(self.0.read("../before"), self.0.read("../after"));
        assert_eq!(self.run(&["display", "-p", "#{alternate_on} #{cursor_flag}"]).stdout, "0 1\n");
    }
}

impl Drop for Tmux {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}", self.screen());
        }
        let _ = self.run(&["kill-server"]);
    }
}
