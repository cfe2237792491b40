//! Partial moves.

use crate::{address, key, order, wiped_by};
use secretbuf::{SecretBearing, SecretBuf};

#[derive(SecretBearing)]
struct Keys {
    first: SecretBuf,
    label: String,
    second: SecretBuf,
    third: SecretBuf,
}

fn keys() -> Keys {
    Keys {
        first: key(1),
        label: "label".into(),
        second: key(2),
        third: key(3),
    }
}

#[test]
fn a_field_moves_out_in_place_and_the_rest_is_wiped_in_reverse() {
    let (keys, mut moved) = (keys(), None);
    let before = address(&keys.second);
    assert_eq!(
        wiped_by(|| {
            let KeysParts { second, .. } = keys.into_parts();
            moved = Some(second);
        }),
        [3, 1]
    );
    assert_eq!(moved.as_ref().map(address), Some(before));
}

#[test]
fn a_conditional_move_is_skipped_only_where_it_happened() {
    for (moves, expected) in [(true, [2, 3, 1]), (false, [3, 2, 1])] {
        let parts = keys().into_parts();
        assert_eq!(
            wiped_by(|| {
                let parts = parts;
                if moves {
                    parts.second.retire();
                }
            }),
            expected
        );
    }
}

#[test]
fn parts_go_together_again() {
    let mut parts = keys().into_parts();
    assert_eq!(order(std::mem::replace(&mut parts.first, key(4))), [1]);
    let whole = Keys::from_parts(parts);
    assert_eq!(whole.label, "label");
    assert_eq!(order(whole), [3, 2, 4]);
}

#[test]
fn a_tuples_parts_are_numbered() {
    #[derive(SecretBearing)]
    struct Pair(SecretBuf, SecretBuf);

    let PairParts {
        _0: first,
        _1: second,
    } = Pair(key(1), key(2)).into_parts();
    assert_eq!((first.len(), second.len()), (16, 32));
}
