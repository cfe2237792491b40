//! The one flow analysis: it follows each value through a function's body.
//!
//! It is an abstract interpretation. A [`Value`] lists all that an expression may be, hold or point
//! to; branches join, and passes repeat until nothing changes. The analysis sees no type and no
//! callee, so each fact holds under a [`Guard`] that the compiler evaluates later.

mod arguments;
mod callee;
mod calls;
mod carried;
mod closures;
mod control;
mod effects;
pub mod events;
mod expressions;
mod inputs;
mod patterns;
mod places;
pub mod state;
pub mod value;

use super::attribute::Attribute;
use super::guard::Guard;
use super::questions::{Node, Sites};
use carried::Carried;
use closures::Closure;
use control::{Breakable, Position};
use events::{Blame, Cause, Events};
use proc_macro2::Ident;
use quote::ToTokens;
use state::State;
use std::collections::BTreeMap;
use syn::{Block, Safety, Signature};
use value::{Fact, Root, Value, Via};

pub(super) use calls::{PathKind, path_kind};
pub(super) use patterns::outcome_key;
pub(super) use places::{is_place, key_of, ungrouped};

/// A pass takes each fact one step round a loop. No real function needs nearly this many.
const MAX_PASSES: usize = 48;

/// `None` if the function is too tangled to follow.
pub(super) fn analyse<'a>(
    attribute: &'a Attribute,
    sig: &'a Signature,
    body: &'a Block,
) -> Option<(Events<'a>, Sites)> {
    Guard::forget_all();
    let mut flow = Flow {
        attribute,
        sites: Sites::default(),
        events: Events::default(),
        state: State::default(),
        variables: Vec::new(),
        temporaries: Vec::new(),
        operands: Vec::new(),
        frames: vec![Frame::default()],
        closures: BTreeMap::new(),
        root_at: BTreeMap::new(),
        via_at: BTreeMap::new(),
        names: Vec::new(),
        in_unsafe: matches!(sig.safety, Safety::Unsafe(_)),
        carried: Carried::default(),
        captures_grew: false,
    };
    flow.via(&sig.ident, Cause::Exit);
    flow.frames[0].is_async = sig.asyncness.is_some();
    flow.state.is_reachable = true;
    flow.enter(sig);

    let (entry, variables) = (flow.state.clone(), flow.variables.len());
    for _ in 0..MAX_PASSES {
        flow.state = entry.clone();
        flow.variables.truncate(variables);
        flow.temporaries.clear();
        flow.events.start_pass();
        let result = flow.block(body, Position::Result);
        let end = flow.via(&sig.output, Cause::Exit);
        flow.exit(
            result,
            if sig.output.to_token_stream().is_empty() {
                Via::NONE
            } else {
                end
            },
        );
        if Guard::overflowed() {
            break;
        }
        if flow.carried.settle() & !std::mem::take(&mut flow.captures_grew) {
            return Some((flow.events, flow.sites));
        }
    }
    None
}

struct Flow<'a> {
    attribute: &'a Attribute,
    sites: Sites,
    events: Events<'a>,
    state: State,
    /// Those in scope, innermost last. A shadowed one is still live.
    variables: Vec<Root>,
    /// Each lives to the end of its statement.
    temporaries: Vec<Root>,
    /// For each operand that waits for a later one, when it owns a live secret.
    operands: Vec<Guard>,
    /// The function, then each closure or async block around the current point.
    frames: Vec<Frame<'a>>,
    closures: BTreeMap<Node, Closure>,
    root_at: BTreeMap<Node, Root>,
    via_at: BTreeMap<(Node, Cause), Via>,
    /// By root.
    names: Vec<Option<Ident>>,
    in_unsafe: bool,
    carried: Carried,
    captures_grew: bool,
}

#[derive(Default)]
struct Frame<'a> {
    is_async: bool,
    /// How many variables, temporaries and operands belong to the frames around this one.
    outside: [usize; 3],
    /// The outer variables that it uses, and whether it names one as a whole.
    captures: BTreeMap<Root, bool>,
    /// When it moves out of each variable, on any path.
    moved: BTreeMap<Root, Guard>,
    breakables: Vec<Breakable<'a>>,
    result: Value,
    at_exit: State,
}

impl<'a> Flow<'a> {
    fn frame(&mut self) -> &mut Frame<'a> {
        self.frames.last_mut().expect("the function's own frame")
    }

    fn via<T: ToTokens>(&mut self, tokens: &'a T, cause: Cause) -> Via {
        let blames = &mut self.events.blames;
        *self
            .via_at
            .entry((Node::of(tokens), cause))
            .or_insert_with(|| {
                blames.push(Blame { tokens, cause });
                Via(blames.len() - 1)
            })
    }

    fn new_root(&mut self, name: Option<&Ident>) -> Root {
        self.names.push(name.cloned());
        Root(self.names.len() - 1)
    }

    /// The same root each time that the analysis comes by `node`.
    fn root(&mut self, node: Node, name: Option<&Ident>) -> Root {
        if let Some(&root) = self.root_at.get(&node) {
            return root;
        }
        let root = self.new_root(name);
        self.root_at.insert(node, root);
        root
    }

    /// Looks a variable up, and has each closure that it comes from outside of capture it.
    fn variable(&mut self, name: &Ident, as_a_whole: bool) -> Option<Root> {
        let is_named = |root: &Root| self.names[root.0].as_ref() == Some(name);
        let index = self.variables.iter().rposition(is_named)?;
        let root = self.variables[index];
        for frame in self
            .frames
            .iter_mut()
            .filter(|frame| index < frame.outside[0])
        {
            *frame.captures.entry(root).or_default() |= as_a_whole;
        }
        Some(root)
    }

    /// Runs `inside`, then drops the variables that it declared.
    fn scoped<R>(&mut self, inside: impl FnOnce(&mut Self) -> R) -> R {
        let count = self.variables.len();
        let result = inside(self);
        for root in self.variables.drain(count..) {
            self.state.remove(root);
        }
        result
    }

    /// Runs `inside`, then drops the temporaries that it made.
    fn as_statement<R>(&mut self, inside: impl FnOnce(&mut Self) -> R) -> R {
        let count = self.temporaries.len();
        let result = inside(self);
        for root in self.temporaries.drain(count..) {
            self.state.remove(root);
        }
        result
    }

    fn escape(&mut self, contents: &Value, via: Via, guard: Guard) {
        if self.state.is_reachable && guard.is_possible() {
            for (fact, _, holds) in contents.facts() {
                if let Fact::Owns(_) = fact {
                    self.events.escaped.add(fact.clone(), via, *holds & guard);
                }
            }
        }
    }

    /// Notes all that owns a live secret while the current future is suspended.
    fn suspend(&mut self, via: Via, awaited: Guard) {
        let frame = self.frames.last().expect("the function's own frame");
        if !frame.is_async || !self.state.is_reachable {
            return;
        }
        let [variables, temporaries, operands] = frame.outside;
        let own = self.variables[variables..]
            .iter()
            .chain(&self.temporaries[temporaries..]);
        let mut holders = Vec::new();
        for &root in frame.captures.keys().chain(own) {
            let contents = self
                .state
                .get(root)
                .map(Value::contents)
                .unwrap_or_default();
            holders.push((self.names[root.0].clone(), contents.guard_of(&Fact::Secret)));
        }
        let waiting = self.operands[operands..].iter();
        holders.push((None, waiting.fold(awaited, |any, &guard| any | guard)));
        self.events.suspensions.insert(via, holders);
    }
}
