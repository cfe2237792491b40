//! Signatures, and what signing leaves.

use crate::sign_example::signer::Signer;
use crate::sign_example::{key_file, survey};
use crate::{bytes, live_labels, secret};
use secretbuf::SecretArray;
use secretbuf::testing::Residue;
use serde_json::Value;

#[test]
fn matches_rfc_8032_from_each_format() {
    let vectors: Value = serde_json::from_str(include_str!("../../vectors/ed25519.json")).unwrap();
    let tests = vectors["tests"].as_array().unwrap();
    assert_eq!(tests.len(), 3);
    for test in tests {
        let (seed, hex) = (secret(&test["seed"]), test["seed"].as_str().unwrap());
        let files = [
            survey::to_pem(&seed),
            [survey::PKCS8_PREFIX, seed.expose_secret()].concat().into(),
            format!("{hex}\n").into_bytes().into(),
            format!("{hex}{}", test["public"].as_str().unwrap())
                .into_bytes()
                .into(),
        ];
        let signers = files.iter().map(|file| key_file::parse(file).unwrap());
        for signer in signers.chain([Signer::new(seed)]) {
            assert_eq!(signer.public().as_bytes()[..], bytes(&test["public"]));
            assert_eq!(
                signer.sign_once(&bytes(&test["message"])).to_bytes()[..],
                bytes(&test["signature"])
            );
        }
    }
}

#[test]
fn only_the_seed_rests_between_signatures_and_nothing_afterwards() {
    if !Residue::SUPPORTED {
        return;
    }
    let seed = SecretArray::random();
    let (file, residue) = (survey::to_pem(&seed), survey::watch(&seed));
    seed.retire();
    let signer = key_file::parse(&file).unwrap();
    file.retire();
    signer.sign(survey::MESSAGE);
    assert_eq!(live_labels(&residue), ["key"]);
    signer.sign_once(survey::MESSAGE);
    residue.assert_none();
}

#[test]
fn the_table_shows_copies_for_the_peers_and_none_for_secretbuf() {
    let mut output = Vec::new();
    crate::sign_example::run(&[], &mut output).unwrap();
    let output = String::from_utf8(output).unwrap();
    assert!(
        output.starts_with("92a009a9f0d4cab8720e820b5f642540"),
        "{output}"
    );
    let copies = |row: &str| -> usize {
        let cells = output
            .lines()
            .find_map(|line| line.strip_prefix(row))
            .expect(&output);
        cells
            .split_whitespace()
            .map(|cell| cell.parse::<usize>().unwrap())
            .sum()
    };
    if Residue::SUPPORTED {
        assert!(copies("Vec<u8>") > 0 && copies("Zeroizing") > 0, "{output}");
        assert_eq!(copies("SecretBuf"), 0, "{output}");
    }
}
