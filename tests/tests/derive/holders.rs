//! Secrets inside std's wrappers, `Slot` and `Shared`.

use crate::{address, key, order, wiped_by};
use secretbuf::sync::{self, Shared};
use secretbuf::{SecretBearing, SecretBuf, Slot, SlotOccupied};
use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{BTreeMap, HashMap, VecDeque};
use std::rc::Rc;
use std::sync::{Arc, Mutex, OnceLock, RwLock};

#[derive(SecretBearing)]
struct Two(SecretBuf, SecretBuf);

/// Checks that a field that holds the keys 2 and 3 is secret, and is wiped at its turn.
macro_rules! between_two_keys {
    ($($(#[$option:meta])? $ty:ty = $value:expr;)+) => {$({
        #[derive(SecretBearing)]
        struct Holder(SecretBuf, $(#[$option])? $ty, SecretBuf);
        let holder = Holder(key(1), $value, key(4));
        assert_eq!(holder.live_fields(), ["0", "1", "2"], stringify!($ty));
        assert_eq!(order(holder), [4, 3, 2, 1], stringify!($ty));
    })+};
}

#[test]
#[allow(clippy::type_complexity, clippy::arc_with_non_send_sync)]
fn each_wrapper_passes_the_order_on() {
    let two = || Two(key(2), key(3));
    between_two_keys! {
        Option<Two> = Some(two());
        Box<Two> = Box::new(two());
        [SecretBuf; 2] = [key(2), key(3)];
        Slot<Two> = Slot::new(two());
        Shared<Two> = Shared::new(two());
        Rc<Two> = Rc::new(two());
        Arc<Two> = Arc::new(two());
        Cell<Two> = Cell::new(two());
        RefCell<Two> = RefCell::new(two());
        OnceCell<Two> = two().into();
        OnceLock<Two> = two().into();
        Mutex<Two> = Mutex::new(two());
        RwLock<Two> = RwLock::new(two());
        (u8, SecretBuf, String, sync::SecretBuf) = (0, key(2), String::new(), key(3).into_sync());
        Result<Two, String> = Ok(two());
        Result<u8, Two> = Err(two());
        Arc<Mutex<Option<Box<(u8, [Slot<Two>; 1])>>>> = Arc::new(Mutex::new(Some(Box::new((0, [Slot::new(two())])))));
        #[secret(collection)] Vec<SecretBuf> = vec![key(2), key(3)];
        #[secret(collection)] VecDeque<SecretBuf> = [key(2), key(3)].into();
        #[secret(collection)] BTreeMap<u8, Two> = [(0, two())].into();
        #[secret(collection)] HashMap<u8, Two> = [(0, two())].into();
    }
}

#[test]
fn a_shared_secret_is_released_and_never_emptied() {
    #[derive(SecretBearing)]
    struct Holder(SecretBuf, Shared<SecretBuf>, Rc<SecretBuf>);

    let (shared, counted) = (Shared::new(key(2)), Rc::new(key(3)));
    assert_eq!(address(&shared.clone()), address(&shared));
    assert_eq!(order(Holder(key(1), shared.clone(), counted.clone())), [1]);
    assert_eq!((shared.len(), counted.len()), (32, 48));
    assert_eq!(order((shared, counted)), [2, 3]);
}

#[test]
fn shared_forwards_what_configs_need() {
    #[derive(Clone, Debug, PartialEq, serde::Deserialize)]
    struct Config {
        token: Shared<sync::SecretString>,
    }

    let config: Config = serde_json::from_str(r#"{"token": "hunter2"}"#).unwrap();
    assert_eq!(
        format!("{:?}", config.clone()),
        "Config { token: [REDACTED] }"
    );
    assert_eq!(
        config,
        Config {
            token: "hunter2".parse().unwrap()
        }
    );
    assert_ne!(
        config,
        Config {
            token: "hunter3".parse().unwrap()
        }
    );
}

#[test]
fn a_slot_holds_the_live_flag() {
    #[derive(SecretBearing)]
    struct Session {
        early: Slot<SecretBuf>,
        traffic: SecretBuf,
    }

    let mut session = Session {
        early: Slot::new(key(1)),
        traffic: key(2),
    };
    let before = address(session.early.get().unwrap());
    assert_eq!(
        wiped_by(|| assert_eq!(session.early.restore(key(3)), Err(SlotOccupied))),
        [3]
    );
    let early = session.early.take().unwrap();
    assert_eq!(
        (address(&early), session.live_fields()),
        (before, vec!["traffic"])
    );
    assert_eq!(session.early.restore(early), Ok(()));
    assert_eq!(order(session.early.replace(key(4))), [1]);
    assert_eq!(wiped_by(|| session.early.retire()), [4]);
    assert!(!session.early.is_live() && session.early.get_mut().is_none());
    assert_eq!(order(session), [2]);
}
