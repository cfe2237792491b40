//! The settings file. It is read into the pool, and the parsers borrow from it there.

use secretbuf::SecretBearing;
use secretbuf::sync::{SecretArray, SecretString};
use serde::Deserialize;
use std::path::Path;

#[derive(Deserialize, SecretBearing)]
#[secret(redacted_debug)]
pub struct Settings {
    pub listen: String,
    pub database_password: SecretString,
    #[serde(with = "secretbuf::serde::hex")]
    pub signing_key: SecretArray<32>,
}

impl Settings {
    /// Reads JSON if the name ends in `.json`, and otherwise TOML.
    pub fn load(path: &Path) -> Result<Self, String> {
        let file = SecretString::read_file(path).map_err(|error| error.to_string())?;
        let extension = path.extension().unwrap_or_default();
        let parse = if extension.eq_ignore_ascii_case("json") {
            from_json
        } else {
            from_toml
        };
        file.with_secret(|text| parse(text.trim_start_matches('\u{feff}')))
            .map_err(|error| format!("{}: {error}", path.display()))
    }
}

/// Not `from_reader`, which gathers each string in a buffer that nothing wipes.
fn from_json(text: &str) -> Result<Settings, String> {
    serde_json::from_str(text).map_err(|error| error.to_string())
}

/// Not `toml::from_str`, which copies the whole file into every error. In these two steps, only a
/// syntax error does.
fn from_toml(text: &str) -> Result<Settings, String> {
    toml::de::DeTable::parse(text)
        .and_then(|table| Settings::deserialize(toml::Deserializer::from(table)))
        .map_err(|error| {
            // The error's own `Display` quotes the source line, and its `Debug` the whole file.
            let start = error.span().map_or(0, |span| span.start);
            let line = text.bytes().take(start).filter(|byte| *byte == b'\n');
            format!("{} at line {}", error.message(), line.count() + 1)
        })
}
