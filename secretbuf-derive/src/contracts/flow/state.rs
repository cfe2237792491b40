//! What each variable holds at one point of the function, and reading and writing through places.

use super::value::{Aim, Fact, Key, MAX_DEPTH, OTHER, Pointer, Root, Value, Via};
use crate::contracts::guard::Guard;
use crate::contracts::questions::Site;
use std::rc::Rc;

#[derive(Clone, Default, PartialEq, Eq)]
pub struct State {
    /// By root. `None` is out of scope.
    roots: Vec<Option<Rc<Value>>>,
    pub is_reachable: bool,
}

/// One of the places that an expression may name.
#[derive(Clone)]
pub struct Target {
    pub root: Root,
    pub path: Vec<Key>,
    pub aim: Aim,
    pub guard: Guard,
    pub mutable: bool,
    /// It is reached through a reference, so nothing can be moved out of it.
    pub is_behind: bool,
    /// A pattern has passed through a reference, so that it binds by reference.
    pub binds_by_reference: bool,
}

impl Target {
    pub const fn of(root: Root) -> Self {
        Self {
            root,
            path: Vec::new(),
            aim: Aim::Surely,
            guard: Guard::ALWAYS,
            mutable: true,
            is_behind: false,
            binds_by_reference: false,
        }
    }

    pub fn behind(pointer: &Pointer, guard: Guard) -> Self {
        Self {
            root: pointer.root,
            path: pointer.path.clone(),
            aim: pointer.aim,
            guard,
            mutable: pointer.mutable,
            is_behind: true,
            binds_by_reference: true,
        }
    }

    /// Steps into a field or, with `None`, into some part.
    pub fn step(&mut self, key: Option<&Key>) {
        match key {
            Some(key) if self.aim != Aim::Within && self.path.len() < MAX_DEPTH => {
                self.path.push(key.clone());
            }
            _ => self.aim = Aim::Within,
        }
    }

    pub fn is_whole_variable(&self) -> bool {
        self.path.is_empty() && self.aim == Aim::Surely && !self.is_behind
    }

    pub fn pointer(&self, mutable: bool, site: Site) -> Fact {
        Fact::Points(Pointer {
            root: self.root,
            path: self.path.clone(),
            aim: self.aim,
            mutable: mutable && self.mutable,
            site,
        })
    }
}

impl State {
    pub fn get(&self, root: Root) -> Option<&Value> {
        self.roots.get(root.0)?.as_deref()
    }

    pub fn set(&mut self, root: Root, value: Value) {
        if self.roots.len() <= root.0 {
            self.roots.resize(root.0 + 1, None);
        }
        self.roots[root.0] = Some(Rc::new(value));
    }

    pub fn remove(&mut self, root: Root) {
        if let Some(slot) = self.roots.get_mut(root.0) {
            *slot = None;
        }
    }

    pub fn roots(&self) -> impl Iterator<Item = (Root, &Value)> {
        let roots = self.roots.iter().enumerate();
        roots.filter_map(|(index, value)| Some((Root(index), value.as_deref()?)))
    }

    /// Makes this the state after either this path or `other`.
    pub fn join(&mut self, other: &Self) {
        if !self.is_reachable || !other.is_reachable {
            if other.is_reachable {
                *self = other.clone();
            }
            return;
        }
        self.roots
            .resize(self.roots.len().max(other.roots.len()), None);
        for (mine, theirs) in self.roots.iter_mut().zip(&other.roots) {
            match (&*mine, theirs) {
                (Some(a), Some(b)) if !Rc::ptr_eq(a, b) => *mine = Some(Rc::new(a.join(b))),
                (None, _) => mine.clone_from(theirs),
                _ => {}
            }
        }
    }

    /// Keeps only the roots that `outer` has, as leaving a loop or a closure does.
    pub fn leave_to(&mut self, outer: &Self) {
        self.roots.resize(outer.roots.len(), None);
        for (mine, theirs) in self.roots.iter_mut().zip(&outer.roots) {
            match (mine.as_mut(), theirs) {
                (Some(a), Some(b)) if !Rc::ptr_eq(a, b) => Rc::make_mut(a).trim(MAX_DEPTH),
                (_, None) => *mine = None,
                _ => {}
            }
        }
    }

    /// What is at the place, whatever the target's guard.
    pub fn read(&self, target: &Target) -> Value {
        let Some(whole) = self.get(target.root) else {
            return Value::default();
        };
        let value = match &target.path[..] {
            [] => whole.clone(),
            [first, rest @ ..] => rest
                .iter()
                .fold(whole.field(first), |value, key| value.field(key)),
        };
        match target.aim {
            Aim::Within => value.flattened(),
            Aim::Surely | Aim::Maybe => value,
        }
    }

    /// The places after one `*`. A value that is no reference may be a box, so it stays among them.
    pub fn deref(&self, targets: Vec<Target>) -> Vec<Target> {
        let mut next = Vec::new();
        for target in targets {
            let value = self.read(&target);
            for (pointer, guard) in value.pointers() {
                let mut behind = Target::behind(pointer, guard & target.guard);
                behind.mutable &= target.mutable;
                behind.aim = behind.aim.max(target.aim.min(Aim::Maybe));
                add_target(&mut next, behind);
            }
            if !value.is_reference() {
                add_target(&mut next, target);
            }
        }
        next
    }

    /// The places after as many `*` as a field access, a method call or a pattern may add.
    pub fn deref_fully(&self, mut targets: Vec<Target>) -> Vec<Target> {
        for _ in 0..MAX_DEPTH {
            let is_end = |target: &Target| self.read(target).pointers().next().is_none();
            if targets.iter().all(is_end) {
                break;
            }
            targets = self.deref(targets);
        }
        targets
    }

    /// Every place that can be reached from `value` through references.
    pub fn reach(&self, value: &Value) -> Vec<(Target, Site)> {
        let mut found: Vec<(Target, Site)> = Vec::new();
        let mut next: Vec<(Target, Site)> = Vec::new();
        let is_direct = !value.has_fields();
        for node in value.nodes() {
            for (pointer, guard) in node.pointers() {
                let mut target = Target::behind(pointer, guard);
                if !is_direct {
                    target.step(None);
                }
                next.push((target, pointer.site));
            }
        }
        // A longer chain of references comes back to a place that it has passed.
        let mut length = 0;
        while !next.is_empty() && length <= found.len() {
            length += 1;
            for (target, site) in std::mem::take(&mut next) {
                for (pointer, guard) in self.read(&target).contents().pointers() {
                    let mut behind = Target::behind(pointer, guard & target.guard);
                    behind.mutable &= target.mutable;
                    add_reached(&mut next, behind, pointer.site);
                }
                add_reached(&mut found, target, site);
            }
        }
        found
    }

    /// Changes what is at the place.
    pub fn change(&mut self, target: &Target, change: impl FnOnce(&mut Value)) {
        if let Some(Some(whole)) = self.roots.get_mut(target.root.0) {
            let keys = target.path.iter();
            change(keys.fold(Rc::make_mut(whole), Value::field_mut));
        }
    }

    /// Notes that, where `guard` holds, all that lies around the place no longer has the same owners
    /// in it. Returns when the write may land outside the function.
    pub fn disturb(&mut self, target: &Target, via: Via, guard: Guard) -> Guard {
        let mut loose = Guard::NEVER;
        if let Some(Some(whole)) = self.roots.get_mut(target.root.0) {
            let mut node = Rc::make_mut(whole);
            for key in &target.path {
                loose |= node.guard_of(&Fact::Loose);
                node.add(OTHER, via, guard);
                node = node.field_mut(key);
            }
            loose |= node.guard_of(&Fact::Loose);
        }
        loose
    }

    /// Notes a move out of the place, where `guard` holds.
    pub fn vacate(&mut self, target: &Target, guard: Guard) {
        if target.is_behind || !guard.is_possible() {
            return;
        }
        if target.aim == Aim::Surely {
            self.release(target, guard);
        }
        self.change(target, |value| {
            value.each_node(&mut |node| node.add(Fact::Vacant, Via::NONE, guard));
        });
    }

    /// Notes that no live secret is left at the place, where `guard` holds.
    pub fn release(&mut self, target: &Target, guard: Guard) {
        self.change(target, |value| *value = value.without(&Fact::Secret, guard));
    }
}

fn is_same_place(a: &Target, b: &Target) -> bool {
    (a.root, &a.path, a.aim, a.mutable, a.is_behind)
        == (b.root, &b.path, b.aim, b.mutable, b.is_behind)
}

fn add_target(targets: &mut Vec<Target>, target: Target) {
    match targets.iter_mut().find(|it| is_same_place(it, &target)) {
        Some(same) => same.guard |= target.guard,
        None => targets.push(target),
    }
}

fn add_reached(reached: &mut Vec<(Target, Site)>, target: Target, site: Site) {
    match reached
        .iter_mut()
        .find(|(it, _)| is_same_place(it, &target))
    {
        Some((same, _)) => same.guard |= target.guard,
        None if target.guard.is_possible() => reached.push((target, site)),
        None => {}
    }
}
