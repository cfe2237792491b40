//! What the macros cost: a derived drop, and `cargo check`.
//!
//! `cargo bench -p secretbuf-tests --features bench --bench macros`
//!
//! Compile times are those of one `rustc --emit=metadata`, with the macros built as `cargo check`
//! builds them, unoptimized. Whole crates are timed through `cargo check` itself.

use secretbuf::{SecretBearing, SecretBuf, Slot};
use secretbuf_tests::annotated::AnnotatedCrate;
use secretbuf_tests::bench::{Contender, Table, median};
use secretbuf_tests::compiler::{Compiler, run};
use std::hint::black_box;
use std::mem;
use std::time::Instant;

#[derive(SecretBearing)]
struct Keys(SecretBuf, u64, SecretBuf);

#[derive(SecretBearing)]
struct Session(Slot<SecretBuf>, Keys, Keys);

/// The fastest reverse drop that can be written by hand: the fields are declared in reverse.
#[allow(dead_code, reason = "the fields are only dropped")]
struct ReversedKeys(SecretBuf, u64, SecretBuf);

#[allow(dead_code, reason = "the fields are only dropped")]
struct ReversedSession(ReversedKeys, ReversedKeys, Option<SecretBuf>);

/// The reverse drop that can be written by hand with the fields left in their order.
struct Taken(
    SecretBuf,
    #[allow(dead_code, reason = "it is only dropped")] u64,
    SecretBuf,
);

impl Drop for Taken {
    fn drop(&mut self) {
        mem::take(&mut self.2).retire();
        mem::take(&mut self.0).retire();
    }
}

struct TakenSession(Option<SecretBuf>, Option<Taken>, Option<Taken>);

impl Drop for TakenSession {
    fn drop(&mut self) {
        (self.2, self.1, self.0) = (None, None, None);
    }
}

const _: () = assert!(size_of::<Session>() == size_of::<ReversedSession>());

const STRUCT: &str = "#[derive(DERIVE)] pub struct KeysN { id: u64, name: String, key: KEY, iv: KEY, next: Option<KEY> }";

const FUNCTION: &str = "ATTRIBUTE pub fn stepN(old: SecretBuf, rounds: usize) -> SecretBuf {
    let len = old.len() + rounds;
    let new = if len > 32 { SecretBuf::zeroed(len) } else { SecretBuf::random(old.len()) };
    old.retire();
    new
}";

fn main() {
    drops();
    if std::env::args().any(|filter| filter == "drop") {
        return;
    }
    let compiler = Compiler::new(env!("CARGO_TARGET_TMPDIR"));
    let structs = |derive, key| STRUCT.replace("DERIVE", derive).replace("KEY", key);
    let (ours, theirs) = (
        structs("secretbuf::SecretBearing", "SecretBuf"),
        structs("zeroize::Zeroize, zeroize::ZeroizeOnDrop", "Vec<u8>"),
    );
    let checked = FUNCTION.replace(
        "ATTRIBUTE",
        "#[secretbuf::ownership::ownership(fresh, retires(old))]",
    );
    let unchecked = FUNCTION.replace("ATTRIBUTE", "");
    for (count, rounds) in [(200, 7), (2000, 1)] {
        check_times(
            &compiler,
            &format!("{count} structs"),
            1.5,
            count,
            rounds,
            [("secretbuf", &ours), ("zeroize", &theirs)],
        );
        check_times(
            &compiler,
            &format!("{count} functions"),
            12.0,
            count,
            rounds,
            [("with contracts", &checked), ("without", &unchecked)],
        );
    }
    check_crate("ed25519-dalek", &["alloc", "zeroize"]);
    check_crate("rsa", &["std"]);
    check_crate("rustls", &["std", "tls12"]);
}

/// A `cargo check` of one crate from scratch, with a bare attribute on every function and with none.
fn check_crate(name: &str, features: &[&str]) {
    let annotated = AnnotatedCrate::new(env!("CARGO_TARGET_TMPDIR"), name, features);
    let time = |words| {
        let mut cargo = annotated.checker(words);
        annotated.forget_checks();
        let start = Instant::now();
        run(&mut cargo).unwrap_or_else(|errors| panic!("{errors}"));
        start.elapsed().as_secs_f64()
    };
    // This one builds the crate's dependencies.
    time(None);
    let rounds = (0..5).map(|_| (time(Some("")), time(None)));
    let (with, without) = rounds.unzip();
    report(
        &format!("all of {name}"),
        1.5,
        [("annotated", median(with)), ("plain", median(without))],
    );
}

fn drops() {
    let key = || SecretBuf::from(black_box(&[7; 32][..]));
    let (keys, reversed) = (|| Keys(key(), 0, key()), || ReversedKeys(key(), 0, key()));
    let taken = || Taken(key(), 0, key());
    let mut table = Table::from_args();
    table.compare(
        "drop of 2 secrets",
        Some(1.05),
        [
            Contender::custom("derived", |count| time_drops(count, keys)),
            Contender::custom("declared in reverse", |count| time_drops(count, reversed)),
            Contender::custom("own Drop", |count| time_drops(count, taken)),
        ],
    );
    table.compare(
        "drop of 5 nested secrets",
        Some(1.05),
        [
            Contender::custom("derived", |count| {
                time_drops(count, || Session(Slot::new(key()), keys(), keys()))
            }),
            Contender::custom("own Drop", |count| {
                time_drops(count, || {
                    TakenSession(Some(key()), Some(taken()), Some(taken()))
                })
            }),
            Contender::custom("declared in reverse", |count| {
                time_drops(count, || {
                    ReversedSession(reversed(), reversed(), Some(key()))
                })
            }),
        ],
    );
}

/// Times only the drops, in batches that the thread's free list has room for.
fn time_drops<T>(count: u64, make: impl Fn() -> T) -> std::time::Duration {
    const BATCH: u64 = 12;

    let mut batch = Vec::with_capacity(BATCH as usize);
    let time_batch = |_| {
        batch.extend((0..BATCH).map(|_| make()));
        let start = Instant::now();
        black_box(&mut batch).clear();
        start.elapsed()
    };
    (0..count.div_ceil(BATCH)).map(time_batch).sum()
}

/// Each item is written `count` times, with its number for `N`.
fn check_times(
    compiler: &Compiler,
    work: &str,
    goal: f64,
    count: usize,
    rounds: usize,
    items: [(&str, &String); 2],
) {
    let paths = items.map(|(name, item)| {
        let items: String = (0..count)
            .map(|number| item.replacen('N', &number.to_string(), 1) + "\n")
            .collect();
        let head = "#![crate_type = \"lib\"] #![allow(unused)] use secretbuf::SecretBuf;";
        compiler.save(&name.replace(' ', "_"), &format!("{head}\n{items}"))
    });
    let mut seconds = [Vec::new(), Vec::new()];
    for _ in 0..rounds {
        for (path, seconds) in paths.iter().zip(&mut seconds) {
            let start = Instant::now();
            compiler
                .check("timed", path)
                .unwrap_or_else(|errors| panic!("{errors}"));
            seconds.push(start.elapsed().as_secs_f64());
        }
    }
    let [ours, theirs] = seconds.map(median);
    report(work, goal, [(items[0].0, ours), (items[1].0, theirs)]);
}

fn report(work: &str, goal: f64, [(our_name, ours), (their_name, theirs)]: [(&str, f64); 2]) {
    let ratio = ours / theirs;
    let verdict = if ratio > goal { " MISSED" } else { "" };
    println!(
        "| check of {work} | {ratio:.2} | {goal}{verdict} | {our_name} {ours:.2} s, {their_name} {theirs:.2} s |"
    );
}
