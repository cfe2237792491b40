//! Binds the names in a pattern to the parts of a place.

use super::Flow;
use super::events::Cause;
use super::places::key_of;
use super::state::Target;
use super::value::{Aim, Fact, Key, Value};
use crate::contracts::attribute::Word;
use crate::contracts::guard::Guard;
use crate::contracts::questions::{Node, Site};
use syn::punctuated::Punctuated;
use syn::{Pat, PatIdent, Path, Token};

/// By Rust's naming rule, the others are constants and unit variants.
pub fn is_binding(name: &PatIdent) -> bool {
    name.by_ref.is_some() || name.mutability.is_some() || !is_capitalized(&name.ident)
}

pub fn is_capitalized(name: &proc_macro2::Ident) -> bool {
    name.to_string()
        .trim_start_matches('_')
        .starts_with(char::is_uppercase)
}

/// The key of a constructor's field, for those that `?` tells apart.
pub fn outcome_key(constructor: &Path) -> Option<Key> {
    match &*constructor.segments.last()?.ident.to_string() {
        "Ok" | "Some" => Some(Key::Ok),
        "Err" => Some(Key::Err),
        _ => None,
    }
}

/// Whether matching `pat` by value leaves no secret behind.
fn takes_all(pat: &Pat) -> bool {
    match pat {
        Pat::Ident(name) => name.by_ref.is_none(),
        Pat::Lit(_) | Pat::Path(_) | Pat::Range(_) | Pat::Const(_) | Pat::Reference(_) => true,
        Pat::Or(or) => or.cases.iter().all(takes_all),
        Pat::Paren(inner) => takes_all(&inner.pat),
        Pat::Guard(inner) => takes_all(&inner.pat),
        Pat::Type(inner) => takes_all(&inner.pat),
        Pat::Slice(slice) => slice.elems.iter().all(takes_all),
        Pat::Tuple(tuple) => tuple.elems.iter().all(takes_all),
        Pat::TupleStruct(tuple) => tuple.elems.iter().all(takes_all),
        Pat::Struct(it) => it.rest.is_none() && it.fields.iter().all(|field| takes_all(&field.pat)),
        _ => false,
    }
}

type Bound<'a> = Vec<(&'a PatIdent, Value)>;

impl<'a> Flow<'a> {
    /// Leaves any guard in `pat` to the caller.
    pub(super) fn bind(&mut self, pat: &'a Pat, mut targets: Vec<Target>) {
        targets
            .iter_mut()
            .for_each(|target| target.binds_by_reference = false);
        let mut bound = Bound::new();
        self.match_pattern(pat, &targets, &mut bound);
        // Matching a bare name only gives an owner a new name.
        let is_renaming = matches!(pat, Pat::Ident(_))
            && targets
                .iter()
                .all(|it| it.is_whole_variable() && self.names[it.root.0].is_some());
        for (name, value) in bound {
            let site = self.sites.type_of(name);
            self.declare(name, value, (!is_renaming).then_some(site));
        }
    }

    /// Brings a variable into scope. With a `site`, its type is checked.
    pub(super) fn declare(&mut self, name: &'a PatIdent, mut value: Value, site: Option<Site>) {
        if self.attribute.names(Word::Plain, &name.ident, &[]) {
            value = Value::plain();
        }
        let contents = value.contents();
        let holds_closure = contents
            .facts()
            .iter()
            .any(|it| matches!(it.0, Fact::Holds(_)));
        let is_literal = value.closure().is_some() || value.has_fields() && holds_closure;
        if let (Some(site), false) = (site, is_literal) {
            if contents.guard_of(&Fact::Secret).is_possible() {
                let via = self.via(&name.ident, Cause::Binding);
                self.events.owners.insert(via, (name.ident.clone(), site));
            }
        }
        let root = self.root(Node::of(name), Some(&name.ident));
        self.variables.push(root);
        self.state.set(root, value);
    }

    fn match_pattern(&mut self, pat: &'a Pat, targets: &[Target], bound: &mut Bound<'a>) {
        match pat {
            Pat::Ident(name) if is_binding(name) => {
                if let Some((_, inner)) = &name.subpat {
                    self.match_pattern(inner, targets, bound);
                }
                return self.match_name(name, targets, bound);
            }
            Pat::Paren(inner) => self.match_pattern(&inner.pat, targets, bound),
            Pat::Guard(inner) => self.match_pattern(&inner.pat, targets, bound),
            Pat::Type(inner) => self.match_pattern(&inner.pat, targets, bound),
            Pat::Or(or) => {
                let before = self.state.clone();
                let mut after = super::State::default();
                for case in &or.cases {
                    self.state = before.clone();
                    self.match_pattern(case, targets, bound);
                    after.join(&self.state);
                }
                if after.is_reachable {
                    self.state = after;
                }
            }
            Pat::Reference(inner) => {
                let mut targets = self.state.deref(targets.to_vec());
                targets
                    .iter_mut()
                    .for_each(|target| target.binds_by_reference = false);
                self.match_pattern(&inner.pat, &targets, bound);
            }
            Pat::Struct(it) => {
                for field in &it.fields {
                    self.match_part(&field.pat, targets, Some(key_of(&field.member)), bound);
                }
            }
            Pat::Tuple(tuple) => self.match_row(&tuple.elems, targets, &Key::Index, bound),
            Pat::Slice(slice) => self.match_row(&slice.elems, targets, &Key::Element, bound),
            Pat::TupleStruct(tuple) => {
                let key = |index| outcome_key(&tuple.path).unwrap_or(Key::Index(index));
                self.match_row(&tuple.elems, targets, &key, bound);
            }
            _ => {}
        }
        if takes_all(pat) {
            for target in targets
                .iter()
                .filter(|it| !it.is_behind && it.aim == Aim::Surely)
            {
                self.state.release(target, Guard::ALWAYS);
            }
        }
    }

    fn match_name(&mut self, name: &'a PatIdent, targets: &[Target], bound: &mut Bound<'a>) {
        // Each case of an or-pattern binds the same names.
        let earlier = bound.iter().position(|(it, _)| it.ident == name.ident);
        let site = self
            .sites
            .type_of(earlier.map_or(name, |index| bound[index].0));
        let (borrowed, moved): (Vec<Target>, Vec<Target>) = (targets.iter().cloned())
            .partition(|target| name.by_ref.is_some() || target.binds_by_reference);
        let mutable = name.by_ref.is_none() || name.mutability.is_some();
        let mut value = self.borrow(&borrowed, site, Guard::known(mutable));
        if !moved.is_empty() {
            value = value.join(&self.take(&moved, site, Guard::ALWAYS));
        }
        match earlier {
            Some(index) => bound[index].1 = bound[index].1.join(&value),
            None => bound.push((name, value)),
        }
    }

    fn match_part(
        &mut self,
        pat: &'a Pat,
        whole: &[Target],
        key: Option<Key>,
        bound: &mut Bound<'a>,
    ) {
        let mut targets = self.state.deref_fully(whole.to_vec());
        targets
            .iter_mut()
            .for_each(|target| target.step(key.as_ref()));
        self.match_pattern(pat, &targets, bound);
    }

    /// From a `..` on, the positions are not known.
    fn match_row(
        &mut self,
        row: &'a Punctuated<Pat, Token![,]>,
        whole: &[Target],
        key: &dyn Fn(u32) -> Key,
        bound: &mut Bound<'a>,
    ) {
        let mut is_counted = true;
        for (index, pat) in (0..).zip(row) {
            is_counted &= !match pat {
                Pat::Ident(name) => name
                    .subpat
                    .as_ref()
                    .is_some_and(|it| matches!(*it.1, Pat::Rest(_))),
                _ => matches!(pat, Pat::Rest(_)),
            };
            self.match_part(pat, whole, is_counted.then(|| key(index)), bound);
        }
    }
}
