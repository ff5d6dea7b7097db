//! The `gmir` binary.

fn main() -> std::process::ExitCode {
    gmir_cli::main()
}
