//! What the analysis finds. Contracts read this and nothing else.

use super::state::State;
use super::value::{Root, Value, Via};
use crate::contracts::guard::Guard;
use crate::contracts::questions::Site;
use proc_macro2::Ident;
use quote::ToTokens;
use std::collections::BTreeMap;
use syn::Member;

/// Those of the last pass, which knows the most.
#[derive(Default)]
pub struct Events<'a> {
    /// By `Origin`.
    pub inputs: Vec<Input>,
    /// The type of the result, if it can be named.
    pub result: Option<Site>,
    /// By `Via`.
    pub blames: Vec<Blame<'a>>,
    pub exits: BTreeMap<Via, Exit>,
    /// All that may have gone where the analysis cannot follow.
    pub escaped: Value,
    pub handoffs: BTreeMap<Via, Handoff>,
    /// At each suspension point: what owns a live secret, and when.
    pub suspensions: BTreeMap<Via, Vec<(Option<Ident>, Guard)>>,
    /// When each assignment certainly drops a live secret.
    pub overwrites: BTreeMap<Via, Guard>,
    /// Each variable that may own a secret, with its type.
    pub owners: BTreeMap<Via, (Ident, Site)>,
    /// The variables that a returned closure or future captures.
    pub captured: Vec<String>,
}

impl Events<'_> {
    pub fn start_pass(&mut self) {
        *self = Self {
            inputs: std::mem::take(&mut self.inputs),
            result: self.result,
            blames: std::mem::take(&mut self.blames),
            owners: std::mem::take(&mut self.owners),
            ..Self::default()
        };
    }
}

/// A parameter, or a field in one that a contract names.
pub struct Input {
    pub parameter: usize,
    pub members: Vec<Member>,
    pub label: String,
    pub site: Site,
    pub via: Via,
    /// Where it lies, if the parameter is a reference.
    pub behind: Option<Root>,
}

/// A place in the source, and what happens there.
pub struct Blame<'a> {
    pub tokens: &'a dyn ToTokens,
    pub cause: Cause,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cause {
    Arm,
    Exit,
    Call,
    Macro,
    Write,
    /// A literal of a type with a `Drop` that the analysis cannot see.
    Literal,
    Loop,
    Await,
    Binding,
}

/// One way out of the function.
pub struct Exit {
    pub result: Value,
    pub state: State,
}

/// A call, and whether its arguments reach a secret.
pub struct Handoff {
    pub has_secret: Guard,
    pub is_discreet: Guard,
    /// The callee is foreign or unsafe, and has no summary.
    pub is_foreign: Guard,
}
