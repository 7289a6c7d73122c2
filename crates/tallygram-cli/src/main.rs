//! The `tallygram` program.

fn main() -> std::process::ExitCode {
    tallygram_cli::main(std::env::args_os().collect()).into()
}
