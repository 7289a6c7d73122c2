//! The `tallygram` program.

#[global_allocator]
static ALLOCATOR: tallygram_cli::Allocator = tallygram_cli::Allocator;

fn main() -> std::process::ExitCode {
    tallygram_cli::main(std::env::args_os().collect()).into()
}
