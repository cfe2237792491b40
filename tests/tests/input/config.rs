//! The `config` example shows no secret, where the parsers left to themselves do.

#[path = "../../../secretbuf/examples/config/arguments.rs"]
mod arguments;
#[path = "../../../secretbuf/examples/config/settings.rs"]
mod settings;

use crate::{child, refusal, save};
use arguments::Arguments;
use clap::{CommandFactory, Parser};
use secretbuf::testing::assert_secret_eq;
use settings::Settings;

const TOML: &str = include_str!("../../../secretbuf/examples/config/service.toml");
const JSON: &str = include_str!("../../../secretbuf/examples/config/service.json");

#[test]
fn both_formats_load_and_print_redacted() {
    for (name, text) in [("a.toml", TOML), ("a.JSON", JSON)] {
        let from_windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        for text in [text, &from_windows] {
            let settings = Settings::load(&save(name, text).path).unwrap();
            assert_secret_eq!(settings.database_password, "correct horse battery staple");
            assert_secret_eq!(settings.signing_key, Vec::from_iter(0..32));
            assert_eq!(
                format!("{settings:?}"),
                "Settings { listen: \"127.0.0.1:8080\", database_password: [REDACTED], \
                 signing_key: [REDACTED] }"
            );
        }
    }
}

#[test]
fn a_mistake_is_placed_but_not_quoted() {
    let mistakes = [
        ("\"correct horse battery staple\"", "horse", 3),
        ("\"correct horse battery staple\"", "[\"horse\"]", 3),
        ("staple\"", "st\\aple\"", 3),
        ("1e1f", "1e1g", 4),
    ];
    for (right, wrong, line) in mistakes {
        let shows_a_secret = |error: &str| error.contains("horse") || error.contains("0a0b0c");
        let control = refusal(toml::from_str::<Settings>(&TOML.replace(right, wrong)));
        assert!(shows_a_secret(&control.to_string()));

        for (name, text) in [("a.toml", TOML), ("a.json", JSON)] {
            let file = save(name, text.replace(right, wrong));
            let error = refusal(Settings::load(&file.path));
            assert!(error.starts_with(&file.says("")), "{error}");
            assert!(error.contains(&format!("at line {line}")), "{error}");
            assert!(!shows_a_secret(&error), "{error}");
        }
    }
}

#[test]
fn the_token_stays_out_of_help_and_debug() {
    if child::role().is_none() {
        let output = child::command("clap").env("API_TOKEN", "hunter2").output();
        let stdout = output.unwrap().stdout;
        return assert!(String::from_utf8_lossy(&stdout).contains("the child ran"));
    }
    let help = |mut command: clap::Command| command.render_long_help().to_string();
    let control = Arguments::command().mut_arg("token", |token| token.hide_env_values(false));
    assert!(help(control).contains("hunter2"));
    assert!(!help(Arguments::command()).contains("hunter2"));

    let arguments = Arguments::parse_from(["config", "a.toml"]);
    assert_secret_eq!(**arguments.token().unwrap(), "hunter2");
    assert!(!format!("{arguments:?}").contains("hunter2"));

    let file = save("token", "from a file\n");
    let path = file.path.to_str().unwrap();
    let arguments = Arguments::parse_from(["config", "a.toml", "--token-file", path]);
    assert_secret_eq!(**arguments.token().unwrap(), "from a file");
    println!("the child ran");
}
