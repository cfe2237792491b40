//! The flow analysis: it follows the secrets through a function's body.
//!
//! It walks the body once, as an interpreter would, with a [`Value`] for each expression. It sees no
//! type and no callee, so each [`Fact`] holds under a [`Condition`] that the compiler evaluates
//! later. Only the facts that the function's own contracts need are followed.

mod bytes;
mod callee;
mod calls;
mod closures;
mod control;
mod effects;
mod exits;
mod expressions;
mod facts;
mod inputs;
mod patterns;
mod places;
mod results;
mod solve;
mod unknown_macros;
mod value;
mod writes;

// The vocabulary that every file of the analysis shares.
use super::attribute::{Attribute, Word};
use super::condition::{ALWAYS, Condition, NEVER};
use super::finding::{Fault, Finding, Problem};
use super::names;
use super::questions::{Aspect, Node, Question, Site, Sites};
use super::questions::{CallFact::*, Effect::*, TypeFact::*};
use super::syntax::{is_place, key_of, numbered, ungrouped};
use callee::{Argument, Call, Callee};
use control::Position;
use facts::{Fact, Facts, Grip, Item, NONE};
use facts::{Grip::*, Item::*, Origin::*};
use places::{Place, hide, viewed};
use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;
use std::collections::BTreeMap;
use std::rc::Rc;
use syn::{Block, Expr, Signature};
use value::{ELSEWHERE, Key, Root, State, Value, change, link, to_both};

/// The tokens that an error points at.
type At<'a> = &'a dyn ToTokens;

/// What the analysis has found in one function.
pub(super) struct Analysis<'a> {
    pub findings: Vec<Finding<'a>>,
    pub sites: Sites,
    /// The variables that each closure or async block captures, with the sites of their types.
    pub captures: BTreeMap<Node, Vec<(Ident, Site)>>,
    /// The same for the variables that each macro may declare again.
    pub redeclared: BTreeMap<Node, Vec<(Ident, Site)>>,
    /// The types before and after each cast to `*const _` or `*mut _`.
    pub casts: Vec<(Site, Site)>,
    /// What a returned closure captures, in words.
    pub returned_captures: Vec<String>,
}

pub(super) fn analyse<'a>(
    attribute: &'a Attribute,
    sig: &'a Signature,
    body: &'a Block,
    defined_macros: &'a [(Ident, TokenStream)],
    has_unsafe: bool,
    has_glob: bool,
) -> Analysis<'a> {
    Condition::start_function();
    Facts::start_function();
    let mut flow = Flow {
        attribute,
        sig,
        needs: Needs::of(attribute, sig, has_unsafe),
        defined_macros,
        found: Analysis {
            findings: Vec::new(),
            sites: Sites::new(),
            captures: BTreeMap::new(),
            redeclared: BTreeMap::new(),
            casts: Vec::new(),
            returned_captures: Vec::new(),
        },
        checks: Vec::new(),
        inputs: Vec::new(),
        result: Site::CARRIER,
        state: State::default(),
        roots: Vec::new(),
        blames: Vec::new(),
        variables: Vec::new(),
        temporaries: Vec::new(),
        operands: Vec::new(),
        frames: vec![Frame {
            is_async: sig.asyncness.is_some(),
            ..Frame::default()
        }],
        closures: Vec::new(),
        wrappers: Vec::new(),
        statement_macros: Vec::new(),
        has_glob,
        is_unsafe: matches!(sig.safety, syn::Safety::Unsafe(_)),
    };
    flow.enter();
    let result = flow.block(body, Position::Result);
    flow.exit(result, &sig.ident);
    flow.judge();
    flow.found
}

/// Which facts the contracts need.
#[derive(Clone, Copy)]
struct Needs {
    fresh: bool,
    /// The result is to be `fresh`, and its type spells a borrow.
    borrows: bool,
    forwards: bool,
    retires: bool,
    /// `keeps` or `forwards`.
    changes: bool,
    no_declassify: bool,
    live: bool,
    handles: bool,
    /// There is any contract, so it matters what callees do.
    effects: bool,
}

impl Needs {
    fn of(attribute: &Attribute, sig: &Signature, has_unsafe: bool) -> Self {
        let output = || sig.output.to_token_stream().to_string();
        let has = |word| attribute.has(word);
        Self {
            fresh: has(Word::Fresh),
            borrows: has(Word::Fresh) && super::signature::spells_borrow(&output()),
            forwards: has(Word::Forwards),
            retires: has(Word::Retires),
            changes: has(Word::Keeps) || has(Word::Forwards),
            no_declassify: has(Word::NoDeclassify),
            live: has(Word::NoSecretAcrossAwait),
            handles: has_unsafe,
            effects: attribute.contracts().next().is_some(),
        }
    }

    /// The fact that a value owns `item`, if a contract needs to know.
    fn owns(self, item: Item, when: impl Fn() -> Condition + 'static) -> Facts {
        let is_needed = match item {
            Owner(New) => self.forwards,
            Owner(_) => self.fresh || self.forwards,
            Live => self.live,
            Access | Lent(_) => self.no_declassify,
            Handle => self.handles,
            Change => self.changes,
            Content(_) | Vacancy => true,
        };
        if is_needed {
            Facts::one(Fact::new(item, Owned), when)
        } else {
            NONE
        }
    }

    /// An open set, if any contract could care what it is fed.
    fn open(self) -> Facts {
        if self.effects { Facts::open() } else { NONE }
    }

    /// A secret that was just made.
    fn made(self) -> Facts {
        self.owns(Owner(New), || ALWAYS) | self.owns(Live, || ALWAYS)
    }
}

struct Flow<'a> {
    attribute: &'a Attribute,
    sig: &'a Signature,
    needs: Needs,
    defined_macros: &'a [(Ident, TokenStream)],
    found: Analysis<'a>,
    /// Each is a finding if its set turns out to have a fact.
    checks: Vec<(Problem, At<'a>, Facts)>,
    inputs: Vec<inputs::Input>,
    /// The type of the function's result.
    result: Site,
    state: State,
    roots: Vec<RootInfo>,
    blames: Vec<At<'a>>,
    /// Those in scope, innermost last. A shadowed one is still live.
    variables: Vec<Root>,
    /// Each lives to the end of its statement.
    temporaries: Vec<Root>,
    /// The facts of each operand that waits for a later one.
    operands: Vec<Facts>,
    /// The function, then each closure or async block around the current point.
    frames: Vec<Frame<'a>>,
    closures: Vec<closures::Closure>,
    /// The types of the results of `names::is_wrapper`.
    wrappers: Vec<Site>,
    /// The text of each unknown macro so far that is a statement, and so may declare anything.
    statement_macros: Vec<String>,
    /// The body imports all the names of something.
    has_glob: bool,
    is_unsafe: bool,
}

struct RootInfo {
    /// A variable's name, as a token and as text, and the type that a closure captures it with.
    name: Option<(Ident, String, Site)>,
    /// The type that tells what it can hold.
    site: Site,
    is_mutable: bool,
    /// It outlives the call.
    is_outside: bool,
    /// It is a temporary that a `let` may keep alive.
    is_borrowed: bool,
    /// It is a reference that always points to this place, and so has no value of its own.
    alias: Option<Place>,
}

#[derive(Default)]
struct Frame<'a> {
    is_async: bool,
    /// It is an async block that is awaited where it is written.
    is_inline: bool,
    /// How many variables, temporaries and operands belong to the frames around this one.
    outside: [usize; 3],
    /// The outer variables that it uses, and whether it names one as a whole.
    captures: BTreeMap<Root, bool>,
    /// What it may move out of them.
    taken: Facts,
    /// When it certainly moves a secret out of them, so that it cannot run twice.
    is_consumed: Condition,
    /// The state at each `.await`.
    suspensions: Vec<(State, At<'a>)>,
    breakables: Vec<control::Breakable<'a>>,
    result: Option<Value>,
    at_exit: State,
}

impl<'a> Flow<'a> {
    fn frame(&mut self) -> &mut Frame<'a> {
        self.frames.last_mut().expect("the function's own frame")
    }

    fn type_of<T>(&mut self, node: &T) -> Site {
        self.found.sites.at(node, Aspect::Type)
    }

    /// `site`, or the type of `node` if the compiler cannot be asked about `site`.
    fn asked(&mut self, site: Site, node: &Expr) -> Site {
        if site.is_asked() {
            site
        } else {
            self.type_of(node)
        }
    }

    /// Reports `problem` if `facts` has any.
    fn report(&mut self, problem: Problem, at: At<'a>, facts: Facts) {
        if self.state.is_reachable && facts != NONE {
            self.checks.push((problem, at, facts));
        }
    }

    /// Reports one of the fixed messages if `when` holds.
    fn report_if(&mut self, message: &'static str, at: At<'a>, when: Condition) {
        if self.state.is_reachable && when.is_possible() {
            self.found.findings.push(Finding {
                problem: Problem::Fixed(message),
                at,
                when,
            });
        }
    }

    /// The facts, with `at` to blame for each that a contract forbids and that has no culprit yet.
    fn blamed(&mut self, facts: Facts, at: At<'a>) -> Facts {
        self.blames.push(at);
        let blame = Some(self.blames.len() - 1);
        facts.map(move |fact| match fact.item {
            Content(_) | Lent(_) | Change => (fact.blaming(fact.blame.or(blame)), ALWAYS),
            _ => (fact, ALWAYS),
        })
    }

    /// A new temporary, which the caller may turn into another kind of root.
    fn root(&mut self, value: Value, site: Site) -> Root {
        self.state.roots.insert(self.roots.len(), Rc::new(value));
        self.roots.push(RootInfo {
            name: None,
            site,
            is_mutable: true,
            is_outside: false,
            is_borrowed: false,
            alias: None,
        });
        self.roots.len() - 1
    }

    /// Looks a variable up, and has each closure that it comes from outside of capture it.
    fn variable(&mut self, name: &str, as_a_whole: bool) -> Option<Root> {
        let is_named = |&root: &Root| matches!(&self.roots[root].name, Some(it) if it.1 == name);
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
        self.variables
            .drain(count..)
            .for_each(|root| _ = self.state.roots.remove(&root));
        result
    }

    /// Runs `inside`, then drops the temporaries that it made.
    fn as_statement<R>(&mut self, inside: impl FnOnce(&mut Self) -> R) -> R {
        let count = self.temporaries.len();
        let result = inside(self);
        self.temporaries
            .drain(count..)
            .for_each(|root| _ = self.state.roots.remove(&root));
        result
    }
}
