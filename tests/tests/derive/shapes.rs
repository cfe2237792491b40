//! Each shape that a type can have.

#![allow(dead_code, reason = "most fields exist only to be dropped")]

use crate::{key, order};
use secretbuf::{SecretBearing, SecretBuf};
use std::marker::PhantomData;

#[test]
fn the_control_without_the_derive_drops_first_field_first() {
    struct Plain(SecretBuf, SecretBuf);
    assert_eq!(order(Plain(key(1), key(2))), [1, 2]);
}

#[test]
fn structs() {
    #[derive(SecretBearing)]
    #[non_exhaustive]
    struct Named {
        first: SecretBuf,
        label: String,
        r#type: SecretBuf,
    }
    #[derive(SecretBearing)]
    #[repr(C, align(64))]
    struct Tuple(SecretBuf, u8, Named);

    let named = Named {
        first: key(2),
        label: "label".into(),
        r#type: key(3),
    };
    assert_eq!(named.live_fields(), ["first", "type"]);
    assert_eq!(order(Tuple(key(1), 0, named)), [3, 2, 1]);
}

#[test]
fn enums() {
    #[derive(SecretBearing)]
    #[non_exhaustive]
    #[repr(u8)]
    enum Mixed {
        Unit = 3,
        Empty {} = 5,
        AlsoEmpty() = 7,
        Plain(u32),
        Tuple(SecretBuf, SecretBuf) = 20,
        #[non_exhaustive]
        Named {
            r#in: SecretBuf,
            out: SecretBuf,
        },
        #[cfg(any())]
        Absent(Missing),
    }

    for plain in [
        Mixed::Unit,
        Mixed::Empty {},
        Mixed::AlsoEmpty(),
        Mixed::Plain(1),
    ] {
        assert!(plain.live_fields().is_empty());
        assert_eq!(order(Mixed::from_parts(plain.into_parts())), [0; 0]);
    }
    assert_eq!(order(Mixed::Tuple(key(1), key(2))), [2, 1]);
    assert_eq!(
        order(
            Mixed::Named {
                r#in: key(1),
                out: key(2)
            }
            .into_parts()
        ),
        [2, 1]
    );
}

#[test]
fn generics() {
    trait Suite {
        type Key: SecretBearing;
        type Label: Send;
    }
    struct Ours;
    impl Suite for Ours {
        type Key = SecretBuf;
        type Label = String;
    }
    #[derive(SecretBearing)]
    struct Everything<'a, S: Suite, F, Unbounded, K: SecretBearing = SecretBuf, const N: usize = 2>
    where
        F: for<'b> Fn(&'b [u8]) -> &'b [u8] + Send,
    {
        view: &'a SecretBuf,
        suite: S::Key,
        label: <S as Suite>::Label,
        call: F,
        keys: [K; N],
        marker: PhantomData<Unbounded>,
    }
    #[derive(SecretBearing)]
    struct Pair<A, B>(A, B)
    where
        A: SecretBearing,
        B: SecretBearing;

    let lent = key(9);
    let everything = Everything::<Ours, _, SecretBuf> {
        view: &lent,
        suite: key(1),
        label: String::new(),
        call: <[u8]>::trim_ascii,
        keys: [key(2), key(3)],
        marker: PhantomData,
    };
    assert_eq!(everything.live_fields(), ["suite", "keys"]);
    assert_eq!(
        order(Pair(everything, Pair(key(4), Some(key(5))))),
        [5, 4, 3, 2, 1]
    );
}

#[test]
fn unsized_types_and_self() {
    #[derive(SecretBearing)]
    struct Tail<T: ?Sized + Send> {
        first: SecretBuf,
        second: SecretBuf,
        rest: T,
    }
    #[derive(SecretBearing)]
    struct Own {
        first: SecretBuf,
        compare: fn(&Self, &Self) -> bool,
        bytes: [u8; Self::LEN],
        second: SecretBuf,
    }
    impl Own {
        const LEN: usize = 3;
    }

    let boxed: Box<Tail<[u8]>> = Box::new(Tail {
        first: key(1),
        second: key(2),
        rest: [0; 4],
    });
    assert_eq!(order(boxed), [2, 1]);
    assert_eq!(
        order(
            Own {
                first: key(1),
                compare: |_, _| true,
                bytes: [0; 3],
                second: key(2)
            }
            .into_parts()
        ),
        [2, 1]
    );
}

#[test]
fn conditional_fields_and_other_derives() {
    #[derive(Default, PartialEq, SecretBearing, serde::Deserialize)]
    #[serde(rename_all = "UPPERCASE")]
    struct Conditional {
        #[cfg(any())]
        absent: Missing,
        #[cfg(test)]
        #[serde(default)]
        first: SecretBuf,
        #[cfg_attr(test, secret(collection))]
        #[cfg_attr(any(), secret(unknown))]
        rest: Vec<SecretBuf>,
    }
    assert_eq!(
        order(Conditional {
            first: key(1),
            rest: vec![key(2), key(3)]
        }),
        [3, 2, 1]
    );
}

#[test]
fn names_that_look_like_others() {
    mod theirs {
        pub struct SecretBuf(pub u8);
    }
    type Alias = Option<Renamed>;
    use secretbuf::SecretBuf as Renamed;
    #[allow(non_upper_case_globals)]
    const this: u8 = 0;
    #[derive(SecretBearing)]
    struct Wrapper(SecretBuf, SecretBuf);
    impl std::ops::Deref for Wrapper {
        type Target = SecretBuf;

        fn deref(&self) -> &SecretBuf {
            &self.0
        }
    }
    #[derive(SecretBearing)]
    struct Names {
        this: Alias,
        __secretbuf_0: theirs::SecretBuf,
        __secretbuf_this: Wrapper,
        live_fields: Renamed,
    }

    let names = Names {
        this: Some(key(1)),
        __secretbuf_0: theirs::SecretBuf(0),
        __secretbuf_this: Wrapper(key(2), key(3)),
        live_fields: key(4),
    };
    assert_eq!(
        names.live_fields(),
        ["this", "__secretbuf_this", "live_fields"]
    );
    assert_eq!(order(names), [4, 3, 2, 1]);
}

#[test]
fn two_hundred_fields_from_a_macro() {
    macro_rules! wide {
        ($name:ident, $ty:ty, $($row:tt)*) => { wide!(@ $name, $ty, $($row)* $($row)* $($row)* $($row)* $($row)* $($row)* $($row)* $($row)* $($row)* $($row)*) };
        (@ $name:ident, $ty:ty, $($field:tt)*) => {{
            #[derive(SecretBearing)]
            struct $name($(#[doc = stringify!($field)] $ty),*);
            let mut numbers = 1..;
            $name($({ let _ = $field; key(numbers.next().unwrap()) }),*)
        }};
    }
    let wide = wide!(Wide, SecretBuf, 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0);
    let wipes = secretbuf::testing::record_wipes(|| drop(wide));
    assert_eq!(wipes.len(), 200);
    assert!(wipes.is_sorted_by(|a, b| a.capacity() >= b.capacity()));
}

#[test]
fn the_derive_adds_no_byte() {
    #[derive(SecretBearing)]
    struct Derived(SecretBuf, u8, SecretBuf);
    struct Plain(SecretBuf, u8, SecretBuf);

    assert_eq!(size_of::<Option<Derived>>(), size_of::<Option<Plain>>());
    assert_eq!(size_of::<Derived>(), size_of::<Plain>());
}
