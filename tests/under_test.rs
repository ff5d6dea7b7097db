//! The `gmir` command, built where the tests can find it.

fn main() -> std::process::ExitCode {
    gmir_cli::main()
}
