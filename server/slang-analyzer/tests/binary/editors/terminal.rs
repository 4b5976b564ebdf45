//! A program in a tmux window, used through its keys and its screen.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use crate::outside::{Home, program, succeed};

/// Only a test that fails waits this long.
const PATIENCE: Duration = Duration::from_secs(120);

pub(super) struct Terminal<'a> {
    home: &'a Home,
}

impl<'a> Terminal<'a> {
    /// The server under test is on the program's `PATH`, and so is the compiler.
    pub(super) fn start(home: &'a Home, editor: &Path, file: &str) -> Terminal<'a> {
        let terminal = Terminal { home };
        succeed(terminal.tmux().args(["new-session", "-d", "-x", "140", "-y", "50"]).arg(editor).arg(file));
        terminal
    }

    fn tmux(&self) -> Command {
        let programs = [crate::BINARY.into(), program("SLANGC")];
        let mut command =
            self.home.command(program("TMUX_PROGRAM"), &programs.each_ref().map(|it| it.parent().unwrap()));
        command.args(["-u", "-f", "/dev/null", "-S"]).arg(self.home.path().join("tmux"));
        command
    }

    /// Each is the name of a key, as tmux spells it, or else text.
    pub(super) fn keys(&self, keys: &[&str]) {
        succeed(self.tmux().arg("send-keys").args(keys));
    }

    /// Returns the screen.
    pub(super) fn await_text(&self, text: &str) -> String {
        let start = Instant::now();
        loop {
            let screen = succeed(self.tmux().args(["capture-pane", "-p"]));
            if screen.contains(text) {
                return screen;
            }
            assert!(start.elapsed() < PATIENCE, "the screen never showed {text:?}:\n{screen}");
            std::thread::sleep(Duration::from_millis(100));
        }
    }
}

impl Drop for Terminal<'_> {
    fn drop(&mut self) {
        _ = self.tmux().arg("kill-server").output();
    }
}
