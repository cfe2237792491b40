//! The key schedule: its values, and what is in memory after each step.

use crate::tls13_example::exchange::Ephemeral;
use crate::tls13_example::labels::Transcript;
use crate::tls13_example::schedule::{Application, Early};
use crate::tls13_example::traffic::{HandshakeKeys, Traffic};
use crate::{bytes, live_labels, secret};
use secretbuf::testing::Residue;
use secretbuf::{SecretArray, SecretBuf};
use serde_json::Value;
use sha2::{Digest, Sha256};
use std::collections::BTreeMap;

/// The secrets that a state holds, by their names in the vectors.
type Held<'a> = Vec<(String, &'a [u8])>;

fn one<'a>(name: &str, secret: &'a SecretArray<32>) -> Held<'a> {
    vec![(name.into(), secret.expose_secret())]
}

fn traffic<'a>(name: &str, keys: &'a Traffic) -> Held<'a> {
    let parts: [(&str, &[u8]); 3] = [
        ("traffic", keys.secret.expose_secret()),
        ("key", keys.key.expose_secret()),
        ("iv", keys.iv.expose_secret()),
    ];
    parts
        .map(|(part, bytes)| (format!("{name}_{part}"), bytes))
        .into()
}

fn handshake_keys<'a>(side: &str, keys: &'a HandshakeKeys) -> Held<'a> {
    [
        traffic(&format!("{side}_handshake"), &keys.traffic),
        one(&format!("{side}_finished_key"), &keys.finished_key),
    ]
    .concat()
}

fn application<'a>(client: &str, keys: &'a Application) -> Held<'a> {
    [
        traffic(client, &keys.client),
        traffic("server_application", &keys.server),
        one("exporter_master", &keys.exporter),
    ]
    .concat()
}

/// Runs the whole schedule, and shows `after_step` all that is held. Returns both Finished values.
fn run(
    early: Early,
    shared: SecretArray<32>,
    hashes: &[Transcript; 4],
    mut after_step: impl FnMut(&[Held<'_>]),
) -> [[u8; 32]; 2] {
    after_step(&[one("early", &early.secret), one("shared", &shared)]);
    let state = early.into_handshake(shared, &hashes[0]);
    let server_finished = state.server.finished(&hashes[1]);
    after_step(&[
        one("handshake", &state.secret),
        handshake_keys("client", &state.client),
        handshake_keys("server", &state.server),
    ]);

    let state = state.into_finishing(&hashes[2]);
    let client_finished = state.client.finished(&hashes[2]);
    after_step(&[
        one("master", &state.master),
        handshake_keys("client", &state.client),
        application("client_application", &state.application),
    ]);

    let mut state = state.into_established(&hashes[3]);
    after_step(&[
        one("resumption_master", &state.resumption),
        application("client_application", &state.application),
    ]);
    state.application.client.update();
    let psk = state.ticket_psk(&[0, 0]);
    let psk_held = vec![("ticket_psk".into(), psk.expose_secret())];
    after_step(&[
        one("resumption_master", &state.resumption),
        application("client_updated", &state.application),
        psk_held,
    ]);
    drop(state);
    after_step(&[one("resumed_early", &Early::with_psk(psk).secret)]);
    after_step(&[]);
    [server_finished, client_finished]
}

#[test]
fn matches_rfc_8448() {
    let vectors: Value = serde_json::from_str(include_str!("../../vectors/tls13.json")).unwrap();
    let order = [
        "client_hello",
        "server_hello",
        "encrypted_extensions",
        "certificate",
        "certificate_verify",
        "server_finished",
        "client_finished",
    ];
    let messages = order.map(|name| bytes(&vectors["messages"][name]));
    let hashes = [2, 5, 6, 7].map(|count| Sha256::digest(messages[..count].concat()).into());
    let mut expected: BTreeMap<String, String> =
        serde_json::from_value(vectors["secrets"].clone()).unwrap();
    expected.extend(
        serde_json::from_str::<BTreeMap<_, _>>(include_str!("../../vectors/tls13_later.json"))
            .unwrap(),
    );
    expected.remove("source");

    for (ours, theirs) in [("client", "server"), ("server", "client")] {
        let pair = Ephemeral::new(secret(&vectors[format!("{ours}_private")]));
        assert_eq!(pair.public()[..], bytes(&vectors[format!("{ours}_public")]));
        let shared = pair
            .agree(
                &bytes(&vectors[format!("{theirs}_public")])
                    .try_into()
                    .unwrap(),
            )
            .unwrap();
        let mut found = BTreeMap::new();
        let finished = run(Early::without_psk(), shared, &hashes, |held| {
            found.extend(
                held.concat()
                    .into_iter()
                    .map(|(name, bytes)| (name, hex::encode(bytes))),
            );
        });
        assert_eq!(found, expected);
        assert_eq!(
            finished.map(Vec::from),
            [&messages[5][4..], &messages[6][4..]]
        );
    }
}

/// The IVs are too short to scan for.
#[test]
fn after_each_step_memory_holds_the_state_and_no_predecessor() {
    if !Residue::SUPPORTED {
        return;
    }
    let (psk, shared, hashes) = (SecretBuf::random(48), SecretArray::random(), [[7; 32]; 4]);
    let (mut residue, mut watched) = (Residue::new(), Vec::new());
    residue.watch("psk", psk.expose_secret());
    run(
        Early::with_psk(psk.duplicate_secret()),
        shared.duplicate_secret(),
        &hashes,
        |held| {
            for (name, bytes) in held.concat() {
                if bytes.len() >= 16 && !watched.contains(&name) {
                    residue.watch(&name, bytes);
                    watched.push(name);
                }
            }
        },
    );

    let mut counts = Vec::new();
    run(Early::with_psk(psk), shared, &hashes, |held| {
        let found = live_labels(&residue);
        let mut expected: Vec<String> = held
            .concat()
            .into_iter()
            .filter(|it| it.1.len() >= 16)
            .map(|it| it.0)
            .collect();
        expected.sort();
        assert_eq!(found, expected);
        counts.push(found.len());
    });
    assert_eq!(counts, [2, 7, 9, 6, 7, 1, 0]);
}
