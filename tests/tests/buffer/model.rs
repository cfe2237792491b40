//! Seeded random operations, with `Vec<u8>` as the model.

use crate::{released_by, storage};
use fastrand::Rng;
use secretbuf::generic::{AnyThread, Local, SecretBuf, Threading};
use std::io::Write;
use zeroize::Zeroize;

/// Mostly keys, sometimes up to a mapping of its own.
fn length(random: &mut Rng) -> usize {
    let limit = [4, 70, 70, 300, 5000, 70_000][random.usize(..6)];
    random.usize(..limit)
}

/// No byte is zero, so one that is left behind shows.
fn bytes(random: &mut Rng) -> Vec<u8> {
    let (len, first) = (length(random), random.u8(1..));
    (first..=255).chain(1..first).cycle().take(len).collect()
}

/// Applies one operation to both. Returns the storage of any second buffer that it dropped.
fn step<T: Threading>(
    random: &mut Rng,
    buffer: &mut SecretBuf<T>,
    model: &mut Vec<u8>,
) -> Option<(usize, usize)> {
    macro_rules! on_both {
        ($($call:tt)+) => {{
            buffer.$($call)+;
            model.$($call)+;
        }};
    }
    let (len, index) = (length(random), random.usize(..=model.len()));
    let (byte, input) = (random.u8(1..), bytes(random));
    match random.u8(..17) {
        0 => on_both!(push(byte)),
        1 => on_both!(extend_from_slice(&input)),
        2 => on_both!(extend(&input)),
        3 => on_both!(write_all(&input).unwrap()),
        4 => on_both!(insert(index, byte)),
        5 => on_both!(resize(len, byte)),
        6 => on_both!(resize(len, 0)),
        7 => on_both!(truncate(len)),
        8 => on_both!(clear()),
        9 => on_both!(zeroize()),
        10 => {
            on_both!(reserve(len));
            assert!(buffer.capacity() >= model.len() + len);
        }
        11 => {
            on_both!(reserve_exact(len));
            assert!(buffer.capacity() >= model.len() + len);
        }
        12 => {
            on_both!(shrink_to_fit());
            assert!(buffer.capacity() < model.len() + 16);
        }
        13 => {
            let fresh = vec![byte; model.len()];
            on_both!(copy_from_slice(&fresh));
        }
        14 => {
            let tail = buffer.split_off(index);
            assert_eq!(tail.expose_secret(), model.split_off(index));
            return Some(storage(&tail));
        }
        15 => {
            let mut other = SecretBuf::from(input.as_slice());
            buffer.append(&mut other);
            model.extend(input);
            assert!(other.is_empty());
            return Some(storage(&other));
        }
        _ => {
            let twin = buffer.duplicate_secret();
            let place = storage(&twin);
            assert!(twin == *buffer);
            assert_eq!(twin.declassify_copy(), *model);
            return Some(place);
        }
    }
    None
}

fn follow_the_model<T: Threading>(seed: u64) {
    let mut random = Rng::with_seed(seed);
    let (mut buffer, mut model) = (SecretBuf::<T>::new(), Vec::new());
    for _ in 0..150 {
        let (before, mut second) = (storage(&buffer), None);
        // Recording checks that the whole capacity of each release is zero.
        let released = released_by(|| second = step(&mut random, &mut buffer, &mut model));
        let moved_from = (storage(&buffer) != before).then_some(before);
        let mut expected: Vec<_> = moved_from.into_iter().chain(second).collect();
        expected.retain(|&(_, capacity)| capacity != 0);
        assert_eq!(released, expected, "seed {seed}");
        assert!(buffer.expose_secret() == model, "seed {seed}");
    }
}

#[test]
fn behaves_as_vec_and_wipes_each_storage_that_it_leaves() {
    for seed in 0..10 {
        follow_the_model::<Local>(seed);
        follow_the_model::<AnyThread>(seed + 100);
    }
}

/// Without a recorder, so that storage passes through the thread's spares.
#[test]
fn reused_storage_is_zero_and_overlaps_no_live_secret() {
    let mut random = Rng::with_seed(7);
    let mut live: Vec<(SecretBuf<Local>, Vec<u8>)> = Vec::new();
    for _ in 0..3000 {
        let model = bytes(&mut random);
        let mut buffer = SecretBuf::zeroed(model.len());
        assert!(buffer.expose_secret() == vec![0; model.len()]);
        buffer.copy_from_slice(&model);
        live.push((buffer, model));
        while random.usize(..400) < live.len() {
            let (buffer, model) = live.swap_remove(random.usize(..live.len()));
            assert!(buffer.expose_secret() == model);
        }
    }
}

#[test]
fn removed_bytes_are_wiped_at_once() {
    for len in [1, 17, 64, 200, 5000] {
        let mut buffer: SecretBuf<Local> = vec![0xaa; len].into();
        let place = storage(&buffer);
        buffer.truncate(len / 2);
        // Growing with zeros writes nothing, so it shows the spare capacity as it lies.
        buffer.resize(len, 0);
        assert_eq!(storage(&buffer), place);
        assert_eq!(buffer.expose_secret()[len / 2..], vec![0; len - len / 2]);
    }
}

#[test]
fn a_secret_above_every_class_grows_and_is_wiped_whole() {
    let model = vec![0x5a; (4 << 20) + 1];
    let mut buffer = SecretBuf::<Local>::from(model.as_slice());
    let before = storage(&buffer);
    assert_eq!(released_by(|| buffer.reserve_exact(100)), [before]);
    assert!(buffer.expose_secret() == model);
    let after = storage(&buffer);
    assert_eq!(released_by(|| buffer.retire()), [after]);
}
