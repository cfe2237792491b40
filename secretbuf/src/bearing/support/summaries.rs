//! The ownership summaries that do not follow from a signature: those of the holders, of trait
//! methods, and of the methods that the derive writes. `#[declare]` gives the others.

#![forbid(unsafe_code)]

use crate::Slot;
use crate::generic::{SecretArray, SecretBuf, SecretString, Threading};
use ownership_lints::Ownership;
use ownership_lints::custody::{Custody, Yes};
use ownership_lints::functions::role::{ByMut, ByRef, ByValue, Changed, Copied, Dropped, Emptied};
use ownership_lints::functions::role::{Filled, Forwarded, Identical, Kept, Moved, Opened, Read};
use ownership_lints::functions::role::{Returned, Role, Stored, Taken, Unlent, Viewed, Wiped};
use ownership_lints::functions::summary::{Immediate, ImmediateAssociated, Kit, Roles, Summary};

type Facts<A, B = Dropped, Fresh = Yes> = Summary<Kit, Fresh, Yes, Roles<A, Roles<B>>>;
type Method<A, B = Dropped> = Immediate<Facts<A, B>>;
type Constructor<A> = ImmediateAssociated<Facts<A>>;
/// An argument whose bytes go into a secret.
type Source<Fate> = Role<ByValue, Fate, Unlent, Copied>;

/// The summary of `duplicate_secret`, which gives a second handle to a shared secret, not a new one.
pub type Duplicating<T> = Immediate<
    Facts<
        Role<ByRef, Kept, Unlent, Copied>,
        Dropped,
        <<T as Ownership>::Custody as Custody>::Exclusive,
    >,
>;

ownership_lints::functions::summaries! {
    Derived for [T: Ownership + ?Sized] T {
        __ownership_into_parts: Method<Moved<Identical>>;
        __ownership_from_parts: Constructor<Moved<Identical>>;
        __ownership_live_fields: Method<Read>;
    }
    Bytes for
        [T: Threading] SecretBuf<T>, [T: Threading] SecretString<T>,
        [T: Threading, const N: usize] SecretArray<N, T>
    {
        __ownership_default __ownership_from __ownership_try_from __ownership_from_str
        __ownership_from_iter: Constructor<Source<Returned>>;
        __ownership_extend __ownership_write __ownership_write_all __ownership_write_str
        __ownership_write_char __ownership_write_fmt: Method<Role<ByMut, Kept>, Source<Kept>>;
        __ownership_zeroize: Method<Role<ByMut, Wiped>>;
        __ownership_ct_eq: Method<Read, Read>;
    }
    Slots for [T] Slot<T> {
        __ownership_new __ownership_from: Constructor<Moved<Forwarded>>;
        __ownership_empty __ownership_default: Constructor<Dropped>;
        __ownership_is_live: Method<Read>;
        __ownership_get: Method<Viewed>;
        __ownership_get_mut: Method<Opened>;
        __ownership_take: Method<Role<ByMut, Taken>>;
        __ownership_retire: Method<Role<ByMut, Emptied>>;
        __ownership_replace: Method<Changed<Taken>, Moved<Stored>>;
        __ownership_restore: Method<Role<ByMut, Filled>, Moved<Stored>>;
    }
    #[cfg(target_has_atomic = "ptr")]
    Handles for [T] crate::sync::Shared<T> {
        __ownership_new __ownership_from: Constructor<Moved<ownership_lints::functions::role::Unpromised>>;
    }
}
