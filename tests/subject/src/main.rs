//! Scenarios that need a process of their own: `subject NAME [ARGUMENT]...`.

#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod linux;

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    linux::run(&arguments);
    #[cfg(not(all(target_os = "linux", target_env = "gnu")))]
    panic!("{arguments:?} needs Linux with glibc");
}
