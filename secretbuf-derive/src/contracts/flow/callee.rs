//! A call as the analysis sees it: what is known of its callee, and its arguments.

use super::*;
use crate::contracts::publish::promise_hash;
use crate::contracts::questions::{CallFact, Effect};

/// The site at which the compiler finds its summary. `None` if it certainly has none.
#[derive(Clone, Copy)]
pub struct Callee(pub Option<Site>);

impl Callee {
    pub fn is(self, fact: CallFact) -> Condition {
        self.0
            .map_or(NEVER, |site| Condition::ask(Question::Call(site, fact)))
    }

    /// When it may return a secret that existed before, other than those that its roles let through.
    pub fn is_foreign(self) -> Condition {
        !self.is(IsFresh)
    }

    /// When it has this effect on the argument with this number.
    pub fn does(self, index: usize, effect: Effect) -> Condition {
        match (self.0, effect) {
            (Some(site), _) => Condition::ask(Question::Role(site, index, effect)),
            // The role `Unknown`.
            (None, MayMove | Writes | Lends | LendsMut | Copies) => ALWAYS,
            (None, Returns | Escapes | Stores | Changes | Invents | Passes) => ALWAYS,
            (None, _) => NEVER,
        }
    }

    /// When it can move secrets that this argument has with this grip.
    pub fn can_move(self, index: usize, grip: Grip) -> Condition {
        let does = |effect| self.does(index, effect);
        match grip {
            Owned => does(Writes),
            // A callee with a summary leaves alone what a value that it takes only borrows.
            Unique => does(Writes) & (!does(Moves) | does(Escapes)),
            Shared | Bytes => NEVER,
        }
    }

    /// When it may put the bytes of this argument's secrets in another secret.
    pub fn copies(self, index: usize) -> Condition {
        self.does(index, Copies) | self.does(index, CopiesIfNamed) & self.is(NamesCopy)
    }

    /// When it has the contract `word` on this field of an argument.
    pub fn promises(self, word: Word, index: usize, path: &[Key]) -> Condition {
        let hash = promise_hash(word, index, path);
        self.0
            .map_or(NEVER, |site| Condition::ask(Question::Promises(site, hash)))
    }
}

#[derive(Clone, Copy)]
pub struct Call<'a, 'n> {
    pub callee: Callee,
    pub name: &'n str,
    pub at: At<'a>,
    /// The type of its result.
    pub result: Site,
    /// The callee is one of std's, which copy bytes, if this type is.
    pub provider: Option<Site>,
}

impl<'a> Call<'a, '_> {
    pub fn unknown(at: At<'a>, result: Site) -> Self {
        Self {
            callee: Callee(None),
            name: "",
            at,
            result,
            provider: None,
        }
    }

    pub fn is_std(self) -> impl Fn() -> Condition + Copy + 'static {
        let provider = self.provider;
        move || provider.map_or(NEVER, |site| site.is(CopiesBytes))
    }
}

#[derive(Default)]
pub struct Argument<'a> {
    /// What is passed or, with a `place`, what lies there.
    pub value: Value,
    /// The place that it borrows or, as a receiver, may borrow or move.
    pub place: Option<Place>,
    /// The type of the value or the place.
    pub site: Site,
    pub is_receiver: bool,
    /// It is a closure or an async block, which has not been followed yet.
    pub body: Option<&'a Expr>,
    /// It does not count as handing on a secret, whatever it holds.
    pub is_opaque: bool,
    /// The types of its `Ok` and its `Err`, where a closure may get the one and not the other.
    pub outcomes: Option<[Site; 2]>,
}

impl Argument<'_> {
    pub fn of((value, site): (Value, Site)) -> Self {
        Self {
            value,
            site,
            ..Self::default()
        }
    }

    pub fn at(place: Place) -> Self {
        Self {
            site: place.site,
            place: Some(place),
            ..Self::default()
        }
    }

    /// A method may take its receiver or borrow it, through any number of references.
    pub fn receiver(place: Place) -> Self {
        Self {
            is_receiver: true,
            ..Self::at(place)
        }
    }

    /// Whether it is a closure whose body the analysis sees.
    pub const fn is_closure(&self) -> bool {
        self.body.is_some() || self.place.is_none() && self.value.closure.is_some()
    }

    /// How the callee has what `value` owns.
    pub fn grip(&self) -> Grip {
        self.place.as_ref().map_or(Owned, |place| place.grip)
    }

    /// Its facts about this item.
    pub fn hands_on(&self, item: Item) -> Facts {
        if self.is_opaque {
            NONE
        } else {
            self.value.all().only(move |fact| fact.item == item)
        }
    }
}
