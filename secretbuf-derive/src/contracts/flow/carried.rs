//! What reaches a point from later in the text: round a loop, or into a closure from its calls.
//!
//! Each pass over the function leaves these values for the next, with each guard replaced by a
//! carried one. Once a pass finds the same facts as the one before, its guards define those.

use super::value::{Fact, Key, MAX_DEPTH, Value, Via};
use crate::contracts::guard::Guard;
use crate::contracts::questions::Node;
use std::collections::BTreeMap;

/// A loop and a variable, or a closure and a parameter.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Route {
    Loop(Node, usize),
    Call(Node, usize),
}

#[derive(Default)]
pub struct Carried {
    from_last_pass: BTreeMap<Route, Value>,
    from_this_pass: BTreeMap<Route, Value>,
    guards: BTreeMap<(Route, Vec<Key>, Fact, Via), Guard>,
}

impl Carried {
    pub fn get(&self, route: Route) -> Option<&Value> {
        self.from_last_pass.get(&route)
    }

    /// What it owns is blamed on `via` alone, since a cycle costs the square of its length.
    pub fn add(&mut self, route: Route, value: &Value, via: Via) {
        let all = self.from_this_pass.entry(route).or_default();
        *all = all.join(&value.blamed(via));
    }

    /// Ends a pass. Returns whether another would find nothing new.
    pub fn settle(&mut self) -> bool {
        let mut next = std::mem::take(&mut self.from_this_pass);
        for (&route, value) in &mut next {
            value.trim(MAX_DEPTH);
            value.each_guard(&mut Vec::new(), &mut |path, fact, via, guard| {
                if *guard != Guard::ALWAYS {
                    let key = (route, path.to_vec(), fact.clone(), via);
                    let carried = *self.guards.entry(key).or_insert_with(Guard::carried);
                    carried.define(std::mem::replace(guard, carried));
                }
            });
        }
        std::mem::replace(&mut self.from_last_pass, next) == self.from_last_pass
    }
}
