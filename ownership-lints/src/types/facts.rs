//! The facts themselves, as constants.

#![forbid(unsafe_code)]

use super::Field;

/// What a value of a type is to its holder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// Plain data that is copied, not moved.
    Copy,
    /// Plain data with one owner.
    Owned,
    /// Owns at least one secret.
    Secret,
    /// Borrows from another owner.
    View,
    /// Cannot be shown to be free of secrets, nor to hold one.
    Unproven,
}

/// How a type with fields drops its secrets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DropStyle {
    /// First field first, by Rust's own rule: a tuple, or `#[secret(unordered)]`.
    Native,
    /// Last field first.
    Reverse,
    /// The `on_drop` hook, and then last field first.
    Hooked,
    /// Last field first, skipping the fields that were moved out: a `Parts` type.
    Parts,
}

/// What is known of a type. Read it from [`Ownership`](crate::Ownership) or with
/// [`facts_of!`](crate::facts_of).
#[derive(Clone, Copy, Debug)]
pub struct Facts {
    class: Class,
    reaches_secret: bool,
    thread_bound: bool,
    collection: bool,
    fields: &'static [Field],
    style: DropStyle,
    /// `release_secrets` does the whole job.
    releases_in_place: bool,
    /// Dropping the value, with no release before it, keeps the reverse order.
    drops_in_order: bool,
}

impl Facts {
    /// The facts of a type that owns no secret and shows none.
    pub(super) const fn plain(class: Class) -> Self {
        Self {
            class,
            reaches_secret: false,
            thread_bound: false,
            collection: false,
            fields: &[],
            style: DropStyle::Native,
            releases_in_place: true,
            drops_in_order: true,
        }
    }

    pub(super) const VIEW_OF_SECRET: Self = Self {
        reaches_secret: true,
        ..Self::plain(Class::View)
    };

    /// A foreign secret, whose own drop may wipe nothing.
    pub(super) const FOREIGN_SECRET: Self = Self {
        drops_in_order: false,
        ..Self::secret(false)
    };

    /// The facts of one secret that wipes itself.
    #[must_use]
    pub const fn secret(thread_bound: bool) -> Self {
        Self {
            reaches_secret: true,
            thread_bound,
            ..Self::plain(Class::Secret)
        }
    }

    /// The facts of a type that is made of `fields`, given in declaration order.
    #[must_use]
    pub const fn of_fields(fields: &'static [Field], style: DropStyle) -> Self {
        let mut whole = Self {
            fields,
            style,
            releases_in_place: matches!(style, DropStyle::Native | DropStyle::Reverse),
            drops_in_order: !matches!(style, DropStyle::Native),
            ..Self::plain(Class::View)
        };
        let mut rest = fields;
        while let [field, tail @ ..] = rest {
            let part = field.facts();
            if part.is_secret() {
                whole.class = Class::Secret;
            }
            whole.reaches_secret |= part.reaches_secret;
            whole.thread_bound |= part.thread_bound;
            whole.collection |= part.collection;
            whole.releases_in_place &= part.releases_in_place;
            rest = tail;
        }
        whole
    }

    /// The facts of a holder that can drop such a value early, as `Option` can.
    #[must_use]
    pub const fn removable(self) -> Self {
        Self {
            releases_in_place: self.releases_in_place || self.drops_in_order,
            ..self
        }
    }

    /// The facts of a counted handle to such a value, which goes when its last handle does.
    #[must_use]
    pub const fn shared(self) -> Self {
        Self {
            releases_in_place: true,
            ..self
        }
    }

    /// The facts of a fixed row of such values.
    pub(super) const fn repeated(self) -> Self {
        Self {
            drops_in_order: !self.is_secret(),
            ..self
        }
    }

    /// The facts of a variable number of such values.
    pub(super) const fn collected(self) -> Self {
        Self {
            collection: self.is_secret(),
            ..self.repeated()
        }
    }

    /// The type's class.
    #[must_use]
    pub const fn class(&self) -> Class {
        self.class
    }

    /// Whether the class is [`Class::Secret`].
    #[must_use]
    pub const fn is_secret(&self) -> bool {
        matches!(self.class, Class::Secret)
    }

    /// Whether the type owns a secret or is a view of one.
    #[must_use]
    pub const fn reaches_secret(&self) -> bool {
        self.reaches_secret
    }

    /// Whether the type owns a secret that must stay on its thread.
    #[must_use]
    pub const fn is_thread_bound(&self) -> bool {
        self.thread_bound
    }

    /// Whether the type owns a variable number of secrets, at any depth.
    #[must_use]
    pub const fn holds_collection(&self) -> bool {
        self.collection
    }

    /// Every field, in declaration order. A wrapper has those of the type that it wraps.
    #[must_use]
    pub const fn fields(&self) -> &'static [Field] {
        self.fields
    }

    /// The fields that own a secret, in declaration order.
    pub fn secret_fields(&self) -> impl DoubleEndedIterator<Item = &'static Field> + use<> {
        self.fields.iter().filter(|field| field.facts().is_secret())
    }

    /// How the fields are dropped.
    #[must_use]
    pub const fn drop_style(&self) -> DropStyle {
        self.style
    }

    /// The secret field that is dropped at `step` of the drop plan, counted from 0.
    ///
    /// An enum's plan covers all its variants, and a drop follows it within one.
    #[must_use]
    pub const fn dropped_at(&self, mut step: usize) -> Option<&'static Field> {
        let mut rest = self.fields;
        while let ([field, others @ ..], DropStyle::Native)
        | (
            [others @ .., field],
            DropStyle::Reverse | DropStyle::Hooked | DropStyle::Parts,
        ) = (rest, self.style)
        {
            if field.facts().is_secret() {
                if step == 0 {
                    return Some(field);
                }
                step -= 1;
            }
            rest = others;
        }
        None
    }

    /// The secret fields in the order in which they are dropped.
    pub fn drop_plan(&self) -> impl Iterator<Item = &'static Field> + use<> {
        let facts = *self;
        (0..).map_while(move |step| facts.dropped_at(step))
    }

    /// The [`Custody`](crate::custody::Custody) of a type with these fields, as a const argument.
    #[doc(hidden)]
    #[must_use]
    pub const fn custody_code(&self) -> u8 {
        // A hook may move a secret elsewhere.
        let mut exclusive = !matches!(self.style, DropStyle::Hooked);
        let mut always_live = false;
        let mut rest = self.fields;
        while let [field, tail @ ..] = rest {
            exclusive &= field.exclusive;
            always_live |= field.always_live && field.variant().is_none();
            rest = tail;
        }
        (exclusive as u8) << 1 | always_live as u8
    }

    /// Whether a holder can wipe the value at its turn, ahead of its drop.
    ///
    /// It cannot if the value must be dropped whole, as one with an `on_drop` hook must.
    #[must_use]
    pub const fn releases_in_place(&self) -> bool {
        self.releases_in_place
    }

    /// Whether the value's own drop wipes its secrets last first.
    #[must_use]
    pub const fn drops_in_order(&self) -> bool {
        self.drops_in_order
    }
}
