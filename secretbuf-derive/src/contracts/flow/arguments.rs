//! All that a callee can reach through an argument.

use super::state::{State, Target};
use super::value::{Fact, Identity, OTHER, Value, Via};
use crate::contracts::guard::Guard;
use crate::contracts::questions::Site;

pub struct Argument {
    pub value: Value,
    /// What the value holds and shows, with no pointer.
    pub own: Value,
    /// The places behind its `&mut` references.
    pub places: Vec<(Target, Site)>,
    /// What they hold and show.
    pub behind: Value,
}

impl State {
    pub fn argument(&self, value: Value) -> Argument {
        let mut places = self.reach(&value);
        let (mut own, mut behind) = (value.contents().without_pointers(), Value::default());
        for (target, _) in &places {
            let there = self.read(target).contents().without_pointers();
            own.add_all(&shown(&there), target.guard);
            behind.add_all(&there, target.guard & Guard::known(target.mutable));
        }
        places.retain(|(target, _)| target.mutable);
        let behind = behind.without(&Fact::Vacant, Guard::ALWAYS);
        Argument {
            value,
            own,
            places,
            behind,
        }
    }

    /// `value` with its fields, where each reference has become a view of what it points to.
    pub fn unpointed(&self, value: &Value) -> Value {
        let mut value = value.clone();
        value.each_node(&mut |node| {
            let pointers = node
                .pointers()
                .fold(Guard::NEVER, |any, (_, guard)| any | guard);
            if pointers.is_possible() {
                let Argument {
                    own,
                    behind,
                    places,
                    ..
                } = self.argument(node.without_fields());
                let mutable = places
                    .iter()
                    .fold(Guard::NEVER, |any, (it, _)| any | it.guard);
                node.drop_own_pointers();
                node.add_all(&own, Guard::ALWAYS);
                node.add(OTHER, Via::NONE, pointers);
                // Through a `&mut` it can give up what is there, and a write goes out of sight.
                node.add_all(&behind.without(&Fact::Secret, Guard::ALWAYS), Guard::ALWAYS);
                node.add(Fact::Loose, Via::NONE, mutable);
            }
        });
        value
    }
}

/// The facts of a reference to `contents`.
pub fn shown(contents: &Value) -> Value {
    let mut view = Value::default();
    for (fact, _, guard) in contents.facts() {
        let fact = match fact {
            Fact::Secret | Fact::View => Fact::View,
            Fact::Owns(origin) | Fact::Borrows(origin) => Fact::Borrows(*origin),
            Fact::Holds(closure) => Fact::Holds(*closure),
            _ => continue,
        };
        view.add(fact, Via::NONE, *guard);
    }
    view
}

/// Outside this function's own text, a closure is no longer known to be that closure.
pub fn anonymous(value: &Value) -> Value {
    value.map(&|fact, via, guard| match fact {
        Fact::Is(Identity::Closure(_)) => (OTHER, via, guard),
        _ => (fact.clone(), via, guard),
    })
}
