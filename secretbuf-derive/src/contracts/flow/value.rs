//! What the analysis knows of one value: all that it may be, hold or point to, field by field.

use crate::contracts::guard::Guard;
use crate::contracts::questions::{Node, Site};
use std::rc::Rc;

/// A parameter, or a field in one that a contract names.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Origin(pub usize);

/// A variable, a temporary, or what a reference parameter refers to.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Root(pub usize);

/// The arm or call that last passed a fact on, for an error to point at.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Via(pub usize);

impl Via {
    pub const NONE: Self = Self(0);

    pub fn or(self, other: Self) -> Self {
        if self == Self::NONE { other } else { self }
    }
}

/// A part of a value. Variants are not told apart, since an alias could rename them.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Key {
    Name(Rc<str>),
    Index(u32),
    Element(u32),
    /// The field of what is spelled `Ok` or `Some`.
    Ok,
    /// The field of what is spelled `Err`.
    Err,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pointer {
    pub root: Root,
    pub path: Vec<Key>,
    pub aim: Aim,
    pub mutable: bool,
    /// The type of what it points to, or of something around that.
    pub site: Site,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Aim {
    /// At this place and no other, so a write replaces what is there.
    Surely,
    Maybe,
    /// Somewhere inside this place.
    Within,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fact {
    /// It may own what came in through this parameter.
    Owns(Origin),
    /// It may point to that, by a reference that is not followed.
    Borrows(Origin),
    /// It may come from code that promised nothing of it.
    Unaccounted,
    /// It may own a live secret, from wherever.
    Secret,
    /// It may show a secret that it does not own.
    View,
    /// A write into it may land outside the function.
    Loose,
    /// It may have been moved out, or never set.
    Vacant,
    /// It may hold this closure.
    Holds(Node),
    Points(Pointer),
    /// One of the things that it may be. Only a reference has none.
    Is(Identity),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Identity {
    /// The same owners as came in.
    Input(Origin),
    Closure(Node),
    Other,
}

pub const OTHER: Fact = Fact::Is(Identity::Other);

/// No type that is worth following is nested deeper, and it makes every loop settle.
pub const MAX_DEPTH: usize = 5;

/// Both lists are sorted. `facts` also describe each field that is not in `fields`.
///
/// A value with nothing in it is that of an expression that never finishes.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Value {
    facts: Vec<(Fact, Via, Guard)>,
    fields: Vec<(Key, Value)>,
}

impl Value {
    /// A value with no secret in it.
    pub fn plain() -> Self {
        Self::of(OTHER, Via::NONE, Guard::ALWAYS)
    }

    pub fn of(fact: Fact, via: Via, guard: Guard) -> Self {
        let mut value = Self::default();
        value.add(fact, via, guard);
        value
    }

    pub fn add(&mut self, fact: Fact, via: Via, guard: Guard) {
        if !guard.is_possible() {
            return;
        }
        match self
            .facts
            .binary_search_by(|it| (&it.0, it.1).cmp(&(&fact, via)))
        {
            Ok(index) => self.facts[index].2 |= guard,
            Err(index) => self.facts.insert(index, (fact, via, guard)),
        }
    }

    /// Adds the top-level facts of `other` where `guard` holds.
    pub fn add_all(&mut self, other: &Self, guard: Guard) {
        if guard.is_possible() {
            for (fact, via, holds) in &other.facts {
                self.add(fact.clone(), *via, *holds & guard);
            }
        }
    }

    pub fn facts(&self) -> &[(Fact, Via, Guard)] {
        &self.facts
    }

    /// When `wanted` holds at the top level.
    pub fn guard_of(&self, wanted: &Fact) -> Guard {
        let matching = self.facts.iter().filter(|(fact, ..)| fact == wanted);
        matching.fold(Guard::NEVER, |any, (.., guard)| any | *guard)
    }

    pub fn pointers(&self) -> impl Iterator<Item = (&Pointer, Guard)> {
        self.facts.iter().filter_map(|(fact, _, guard)| match fact {
            Fact::Points(pointer) => Some((pointer, *guard)),
            _ => None,
        })
    }

    pub fn identities(&self) -> impl Iterator<Item = (Identity, Via, Guard)> {
        self.facts
            .iter()
            .filter_map(|(fact, via, guard)| match fact {
                Fact::Is(identity) => Some((*identity, *via, *guard)),
                _ => None,
            })
    }

    /// The inputs that it may own at the top level.
    pub fn owned(&self) -> impl Iterator<Item = (Origin, Via, Guard)> {
        self.facts
            .iter()
            .filter_map(|(fact, via, guard)| match fact {
                Fact::Owns(origin) => Some((*origin, *via, *guard)),
                _ => None,
            })
    }

    pub fn without_pointers(&self) -> Self {
        self.limited(|fact| Guard::known(!matches!(fact, Fact::Points(_))))
    }

    pub fn drop_own_pointers(&mut self) {
        self.facts
            .retain(|(fact, ..)| !matches!(fact, Fact::Points(_)));
    }

    pub fn without_fields(&self) -> Self {
        Self {
            facts: self.facts.clone(),
            fields: Vec::new(),
        }
    }

    pub fn is_reference(&self) -> bool {
        self.fields.is_empty() && self.identities().next().is_none()
    }

    pub fn has_fields(&self) -> bool {
        !self.fields.is_empty()
    }

    /// The closure that this certainly is.
    pub fn closure(&self) -> Option<Node> {
        let mut identities = self.identities();
        match (identities.next(), identities.next()) {
            (Some((Identity::Closure(node), ..)), None) => Some(node),
            _ => None,
        }
    }

    /// The value and each of its fields, at any depth.
    pub fn nodes(&self) -> Vec<&Self> {
        let below = self.fields.iter().flat_map(|(_, field)| field.nodes());
        [self].into_iter().chain(below).collect()
    }

    pub fn each_node(&mut self, change: &mut impl FnMut(&mut Self)) {
        change(self);
        for (_, field) in &mut self.fields {
            field.each_node(change);
        }
    }

    /// Visits each guard, with the path from `path` to its field.
    pub fn each_guard(
        &mut self,
        path: &mut Vec<Key>,
        visit: &mut impl FnMut(&[Key], &Fact, Via, &mut Guard),
    ) {
        for (fact, via, guard) in &mut self.facts {
            visit(path, fact, *via, guard);
        }
        for (key, field) in &mut self.fields {
            path.push(key.clone());
            field.each_guard(path, visit);
            path.pop();
        }
    }

    /// Rewrites each fact, at any depth.
    pub fn map(&self, change: &impl Fn(&Fact, Via, Guard) -> (Fact, Via, Guard)) -> Self {
        let mut mapped = Self::default();
        for (fact, via, guard) in &self.facts {
            let (fact, via, guard) = change(fact, *via, *guard);
            mapped.add(fact, via, guard);
        }
        let fields = self
            .fields
            .iter()
            .map(|(key, field)| (key.clone(), field.map(change)));
        mapped.fields = fields.collect();
        mapped
    }

    /// Each fact holds only where `limit` says so of it.
    pub fn limited(&self, limit: impl Fn(&Fact) -> Guard) -> Self {
        self.map(&|fact, via, guard| (fact.clone(), via, guard & limit(fact)))
    }

    pub fn under(&self, guard: Guard) -> Self {
        match guard {
            Guard::ALWAYS => self.clone(),
            Guard::NEVER => Self::default(),
            _ => self.limited(|_| guard),
        }
    }

    /// What it holds counts only where `guard` does.
    pub fn filtered(&self, guard: Guard) -> Self {
        self.limited(|fact| {
            if matches!(fact, Fact::Is(_)) {
                Guard::ALWAYS
            } else {
                guard
            }
        })
    }

    pub fn without(&self, unwanted: &Fact, when: Guard) -> Self {
        self.limited(|fact| {
            if fact == unwanted {
                !when
            } else {
                Guard::ALWAYS
            }
        })
    }

    pub fn blamed(&self, via: Via) -> Self {
        self.map(&|fact, before, guard| match fact {
            // The call that made it is the one to change.
            Fact::Unaccounted => (Fact::Unaccounted, before, guard),
            Fact::Owns(_) | Fact::Is(Identity::Other) => (fact.clone(), via, guard),
            _ => (fact.clone(), Via::NONE, guard),
        })
    }

    /// All that it holds, with no fields and no identity.
    pub fn contents(&self) -> Self {
        let mut all = Self::default();
        for node in self.nodes() {
            node.add_contents_to(&mut all);
        }
        all
    }

    fn add_contents_to(&self, all: &mut Self) {
        for (fact, via, guard) in &self.facts {
            match fact {
                Fact::Is(_) => {}
                Fact::Points(pointer) => {
                    let pointer = Pointer {
                        aim: Aim::Within,
                        ..pointer.clone()
                    };
                    all.add(Fact::Points(pointer), *via, *guard);
                }
                _ => all.add(fact.clone(), *via, *guard),
            }
        }
    }

    /// Some part of it, or something made from it.
    pub fn flattened(&self) -> Self {
        let mut flat = self.contents();
        flat.add(OTHER, Via::NONE, Guard::ALWAYS);
        flat
    }

    fn stated(&self, key: &Key) -> Option<&Self> {
        let index = self.fields.binary_search_by(|(it, _)| it.cmp(key)).ok()?;
        Some(&self.fields[index].1)
    }

    /// A field that is not in `fields`.
    fn rest(&self) -> Self {
        let mut rest = Self::default();
        self.add_contents_to(&mut rest);
        let exists = self
            .identities()
            .fold(Guard::NEVER, |any, (.., guard)| any | guard);
        rest.add(OTHER, Via::NONE, exists);
        rest
    }

    pub fn field(&self, key: &Key) -> Self {
        let aliases: &[Key] = match key {
            Key::Index(0) => &[Key::Ok, Key::Err],
            Key::Ok | Key::Err => &[Key::Index(0)],
            _ => &[],
        };
        let is_input = self
            .facts
            .iter()
            .any(|(fact, ..)| matches!(fact, Fact::Owns(_)));
        let named = match self.stated(key) {
            Some(field) => field.clone(),
            // A literal has all its fields, so this one is reached through `Deref` or `Index`.
            None if aliases.is_empty() && !is_input && self.has_fields() => self.flattened(),
            None => self.rest(),
        };
        let others = aliases.iter().filter_map(|alias| self.stated(alias));
        others.fold(named, |all, other| all.join(other))
    }

    pub fn field_mut(&mut self, key: &Key) -> &mut Self {
        let index = self.fields.binary_search_by(|(it, _)| it.cmp(key));
        let index = index.unwrap_or_else(|index| {
            self.fields.insert(index, (key.clone(), self.field(key)));
            index
        });
        &mut self.fields[index].1
    }

    pub fn set_field(&mut self, key: Key, value: Self) {
        match self.fields.binary_search_by(|(it, _)| it.cmp(&key)) {
            Ok(index) => self.fields[index].1 = value,
            Err(index) => self.fields.insert(index, (key, value)),
        }
    }

    /// A value that is either one.
    pub fn join(&self, other: &Self) -> Self {
        if *other == Self::default() || self == other {
            return self.clone();
        }
        if *self == Self::default() {
            return other.clone();
        }
        let mut joined = Self::default();
        for (side, opposite) in [(self, other), (other, self)] {
            for (fact, via, guard) in &side.facts {
                let mut fact = fact.clone();
                let is_in_both = opposite.facts.iter().any(|(it, ..)| *it == fact);
                if let (Fact::Points(pointer), false) = (&mut fact, is_in_both) {
                    pointer.aim = pointer.aim.max(Aim::Maybe);
                }
                joined.add(fact, *via, *guard);
            }
            for (key, field) in &side.fields {
                let field = match opposite.stated(key) {
                    _ if joined.stated(key).is_some() => continue,
                    Some(same) => field.join(same),
                    None => field.join(&opposite.rest()),
                };
                joined.set_field(key.clone(), field);
            }
        }
        joined
    }

    /// Flattens the fields that lie deeper than `depth`.
    pub fn trim(&mut self, depth: usize) {
        match depth.checked_sub(1) {
            Some(depth) => self
                .fields
                .iter_mut()
                .for_each(|(_, field)| field.trim(depth)),
            None if self.has_fields() => *self = self.flattened(),
            None => {}
        }
    }
}
