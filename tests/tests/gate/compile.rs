//! Compiles the fixture as a user's release build would, and collects the IR and the assembly.

use secretbuf_tests::compiler::{run, workspace};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fmt, fs};

#[derive(Clone, Copy)]
pub struct Build<'a> {
    /// The folder that holds `cargo` and `rustc`, or `None` for those that run this test.
    pub toolchain: Option<&'a Path>,
    pub target: &'a str,
    pub opt_level: &'a str,
    pub lto: bool,
    pub pool: bool,
}

/// What the compiler wrote for one crate.
pub struct Output {
    pub ir: String,
    pub assembly: String,
}

impl fmt::Display for Build<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let storage = if self.pool { "pool" } else { "alloc only" };
        let lto = if self.lto { "fat LTO" } else { "no LTO" };
        write!(
            f,
            "{}, {storage}, opt-level {}, {lto}",
            self.target, self.opt_level
        )
    }
}

fn cargo(toolchain: Option<&Path>) -> Command {
    let Some(toolchain) = toolchain else {
        return Command::new(env!("CARGO"));
    };
    let mut command = Command::new(toolchain.join("cargo"));
    command.env("RUSTC", toolchain.join("rustc"));
    command
}

fn stdout(command: &mut Command) -> String {
    run(command).unwrap_or_else(|errors| panic!("{command:?} failed:\n{errors}"))
}

pub fn host_target() -> String {
    let version = stdout(cargo(None).arg("-vV"));
    let host = version.lines().find_map(|line| line.strip_prefix("host: "));
    host.expect("cargo names its host").to_owned()
}

/// A folder to build in. Builds in different folders do not wait for each other.
pub struct Workshop(PathBuf);

impl Workshop {
    /// Puts the fixture's manifest next to the workspace's lock file, so that both use the same
    /// versions and the checkout stays as it is.
    pub fn new(name: &str) -> Self {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR"))
            .join("gate")
            .join(name);
        let fixture = workspace().join("tests/fixtures/gate");
        let absolute = format!("path = \"{}/", fixture.display()).replace('\\', "/");
        let manifest = fs::read_to_string(fixture.join("Cargo.toml")).unwrap();
        fs::create_dir_all(&folder).unwrap();
        fs::write(
            folder.join("Cargo.toml"),
            manifest.replace("path = \"", &absolute),
        )
        .unwrap();
        fs::copy(workspace().join("Cargo.lock"), folder.join("Cargo.lock")).unwrap();
        Self(folder)
    }

    /// The fixture comes first. Under LTO it is the only crate with machine code.
    pub fn compile(&self, build: Build) -> Vec<Output> {
        let mut flags = String::from("--emit=llvm-ir,asm");
        if build.target.starts_with("x86_64") {
            flags += " -Cllvm-args=-x86-asm-syntax=intel";
        }
        let mut command = cargo(build.toolchain);
        command
            .current_dir(&self.0)
            .env_remove("CARGO_ENCODED_RUSTFLAGS")
            .env("RUSTFLAGS", flags)
            .env("CARGO_INCREMENTAL", "0")
            .env("CARGO_PROFILE_RELEASE_OPT_LEVEL", build.opt_level)
            .env(
                "CARGO_PROFILE_RELEASE_LTO",
                if build.lto { "fat" } else { "false" },
            )
            .args([
                "rustc",
                "--release",
                "--message-format=json-render-diagnostics",
            ])
            .args(["--target-dir=target", "--target", build.target]);
        if build.pool {
            command.arg("--features=pool");
        }
        if build.lto {
            // A static library goes through LTO and needs no linker.
            command.args(["--features=lto", "--crate-type=staticlib"]);
        }
        // Cargo does not report the fixture's hashed name, so let it be the only one.
        let folder = self
            .0
            .join("target")
            .join(build.target)
            .join("release/deps");
        let of_fixture = || {
            let files = fs::read_dir(&folder).into_iter().flatten();
            let files = files.map(|entry| entry.unwrap().path());
            files.filter(|file| file.to_string_lossy().contains("gate_fixture-"))
        };
        of_fixture().for_each(|file| fs::remove_file(file).unwrap());

        let messages = stdout(&mut command);
        let fixture = of_fixture().find(|file| file.extension() == Some("ll".as_ref()));
        let libraries = messages
            .lines()
            .filter_map(library_ir)
            .filter(|_| !build.lto);
        let files = [fixture.expect("the fixture's IR")]
            .into_iter()
            .chain(libraries);
        let read = |ir: PathBuf| Output {
            assembly: fs::read_to_string(ir.with_extension("s")).unwrap(),
            ir: fs::read_to_string(ir).unwrap(),
        };
        files.map(read).collect()
    }
}

/// Where the IR is, if a message from cargo reports one of the crates that wipe.
fn library_ir(message: &str) -> Option<PathBuf> {
    let message: serde_json::Value = serde_json::from_str(message).ok()?;
    let name = message["target"]["name"].as_str()?;
    let file = Path::new(message["filenames"][0].as_str()?);
    let stem = file.file_stem()?.to_str()?.strip_prefix("lib")?;
    matches!(name, "secretbuf" | "zeroize").then(|| file.with_file_name(format!("{stem}.ll")))
}
