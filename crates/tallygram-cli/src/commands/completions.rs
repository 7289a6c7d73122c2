use clap::Args;
use clap_complete::Shell;
use tallygram::Result;

use crate::terminal::console::print;

/// Print a shell's completion script
#[derive(Args)]
pub struct Completions {
    shell: Shell,
}

impl Completions {
    pub fn run(self, mut whole: clap::Command) -> Result<()> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut whole, "tallygram", &mut script);
        print(|out| out.write_all(&script))
    }
}
