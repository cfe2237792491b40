//! Collects the facts of a derived type's fields, and refuses the fields that cannot be kept safe.

#![forbid(unsafe_code)]

use crate::bearing::foreign::Zeroizer;
use core::marker::PhantomData;
use ownership_lints::classifier::Classified;
use ownership_lints::kind::{Collection, Kind, Plain, Secret, Unproven, View};
use ownership_lints::proof::{ByCopy, Vouched, WipedBy};
use ownership_lints::{Facts, Field, Ownership};
use zeroize::{Zeroize, ZeroizeOnDrop};

/// A trait that holds for some kinds, with the message for the others. `T` is the field's type.
macro_rules! rule {
    ($name:ident for $($kind:ty),+: $message:literal, $label:literal, $($note:literal),+) => {
        #[doc = $message]
        #[diagnostic::on_unimplemented(message = $message, label = $label, $(note = $note),+)]
        pub trait $name<T: ?Sized> {}

        $(
            #[diagnostic::do_not_recommend]
            impl<T: ?Sized> $name<T> for $kind {}
        )+
    };
}

rule! {
    IsProven for Plain, View, Secret, Collection:
    "SB0920: cannot tell whether `{T}` holds a secret",
    "neither secret-bearing nor provably plain",
    "if it holds a secret, put `#[derive(SecretBearing)]` on it; if it holds none, mark this field `#[secret(plain)]`",
    "a type parameter is judged by its bounds: `SecretBearing` makes it secret, and `Send` or `Copy` makes it plain"
}
rule! {
    IsBounded for Plain, View, Secret, Unproven:
    "SB0917: `{T}` holds a variable number of secrets",
    "nothing limits how many secrets pile up here, or for how long",
    "for a fixed number use an array, of `Slot`s if they come and go; for a key ring, mark this field `#[secret(collection)]`"
}
rule! {
    MayBePlain for Plain, View, Unproven:
    "SB0930: `#[secret(plain)]` on `{T}`, which holds a secret",
    "this type is known to be secret",
    "remove the attribute"
}
rule! {
    IsCollection for Collection:
    "SB0930: `#[secret(collection)]` on `{T}`, which is not a collection of secrets",
    "expected a `Vec`, a `VecDeque` or a map of secret-bearing values",
    "remove the attribute; for secret bytes use `SecretBuf`, and for elements of your own derive `SecretBearing`"
}
rule! {
    IsForeign for Plain, View, Unproven:
    "SB0930: `#[secret(zeroize)]` on `{T}`, which is already secret-bearing",
    "this type is wiped in order with no attribute",
    "remove the attribute: it is for other crates' `Zeroize` types"
}
rule! {
    HoldsSecret for Secret, Collection, Unproven:
    "SB0921: `{T}` has no secret field",
    "every field is plain or borrowed",
    "keep the secret in a `SecretBuf`, `SecretString` or `SecretArray`, or mark a `Zeroize` field `#[secret(zeroize)]`",
    "a type parameter counts as secret only with the bound `SecretBearing`"
}

/// `Zeroize`, with a message.
#[diagnostic::on_unimplemented(
    message = "SB0930: `#[secret(zeroize)]` on `{Self}`, which does not implement `Zeroize`",
    label = "there is no way to wipe this",
    note = "implement `zeroize::Zeroize` for it, or turn on the `zeroize` feature of its crate"
)]
pub trait CanZeroize: Zeroize {}

#[diagnostic::do_not_recommend]
impl<T: Zeroize + ?Sized> CanZeroize for T {}

/// `ZeroizeOnDrop`, with a message.
#[diagnostic::on_unimplemented(
    message = "SB0930: nothing would wipe this `{Self}`",
    label = "does not wipe itself, and an `unordered` type has no `Drop`",
    note = "wrap it in `zeroize::Zeroizing`, or remove `#[secret(unordered)]`"
)]
pub trait WipesItself {}

#[diagnostic::do_not_recommend]
impl<T: ZeroizeOnDrop + ?Sized> WipesItself for T {}

/// Refuses a field that its holder could not wipe at its turn.
#[track_caller]
pub const fn require_in_order(facts: &Facts) {
    assert!(
        facts.releases_in_place(),
        "SB0932: this field must be dropped whole, because it has an `on_drop` hook or is a `Parts` type; hold it directly in a `Slot` or an `Option`"
    );
}

/// The `N` fields of `Owner` so far. `Seen` is the highest of their kinds.
pub struct Fields<Owner: ?Sized, const N: usize, Seen> {
    fields: [Field; N],
    count: usize,
    variant: Option<&'static str>,
    types: PhantomData<(*const Owner, Seen)>,
}

impl<Owner: ?Sized, const N: usize> Fields<Owner, N, Plain> {
    /// No field yet.
    pub const NONE: Self = Self {
        fields: [Field::new::<(), ByCopy>(None, ""); N],
        count: 0,
        variant: None,
        types: PhantomData,
    };
}

impl<Owner: ?Sized, const N: usize, Seen> Fields<Owner, N, Seen> {
    /// The fields that follow belong to the variant `name`.
    #[must_use]
    pub const fn variant(mut self, name: &'static str) -> Self {
        self.variant = Some(name);
        self
    }

    #[track_caller]
    const fn push<Next>(mut self, field: Field) -> Fields<Owner, N, Next> {
        require_in_order(field.facts());
        self.fields[self.count] = field;
        Fields {
            fields: self.fields,
            count: self.count + 1,
            variant: self.variant,
            types: PhantomData,
        }
    }
}

/// Adds a field that has no attribute.
#[track_caller]
pub const fn add_field<Owner: ?Sized, const N: usize, Seen: Kind, T, Proof>(
    fields: Fields<Owner, N, Seen>,
    name: &'static str,
    _class: Classified<T, Proof>,
) -> Fields<Owner, N, Seen::With<T::Kind>>
where
    T: Ownership<Proof, Kind: IsProven<T> + IsBounded<T>> + ?Sized,
{
    let field = Field::new::<T, Proof>(fields.variant, name);
    fields.push(field)
}

/// Adds a `#[secret(collection)]` field.
#[track_caller]
pub const fn add_collection<Owner: ?Sized, const N: usize, Seen, T, Proof>(
    fields: Fields<Owner, N, Seen>,
    name: &'static str,
    _class: Classified<T, Proof>,
) -> Fields<Owner, N, Secret>
where
    T: Ownership<Proof, Kind: IsCollection<T>> + ?Sized,
{
    let field = Field::new::<T, Proof>(fields.variant, name);
    fields.push(field)
}

/// Adds a `#[secret(plain)]` field.
pub const fn add_plain<Owner: ?Sized, const N: usize, Seen: Kind, T, Proof>(
    fields: Fields<Owner, N, Seen>,
    name: &'static str,
    _class: Classified<T, Proof>,
) -> Fields<Owner, N, Seen::With<<T::Kind as Vouch>::Kind>>
where
    T: Ownership<Proof, Kind: MayBePlain<T> + Vouch> + ?Sized,
{
    let field = Field::new::<T, Vouched>(fields.variant, name);
    fields.push(field)
}

/// Adds a `#[secret(zeroize)]` field.
pub const fn add_zeroize<Owner: ?Sized, const N: usize, Seen, T, Proof>(
    fields: Fields<Owner, N, Seen>,
    name: &'static str,
    _class: Classified<T, Proof>,
) -> Fields<Owner, N, Secret>
where
    T: Ownership<Proof, Kind: IsForeign<T>> + CanZeroize + ?Sized,
{
    let field = Field::new::<T, WipedBy<Zeroizer>>(fields.variant, name);
    fields.push(field)
}

/// Adds a `#[secret(zeroize)]` field to a type that has no `Drop`.
pub const fn add_zeroize_unordered<Owner: ?Sized, const N: usize, Seen, T, Proof>(
    fields: Fields<Owner, N, Seen>,
    name: &'static str,
    class: Classified<T, Proof>,
) -> Fields<Owner, N, Secret>
where
    T: Ownership<Proof, Kind: IsForeign<T>> + CanZeroize + WipesItself + ?Sized,
{
    add_zeroize(fields, name, class)
}

/// All the fields.
#[must_use]
pub const fn finish<Owner: ?Sized, const N: usize, Seen: HoldsSecret<Owner>>(
    fields: Fields<Owner, N, Seen>,
) -> [Field; N] {
    fields.fields
}

/// The kind of a `#[secret(plain)]` field. A secret stays one, so that its error comes alone.
pub trait Vouch {
    /// The kind once it is vouched for.
    type Kind: Kind;
}

macro_rules! vouch {
    ($($before:ty => $after:ty),+) => {$(
        impl Vouch for $before {
            type Kind = $after;
        }
    )+};
}

vouch!(Plain => Plain, View => View, Secret => Secret, Collection => Secret, Unproven => Plain);
