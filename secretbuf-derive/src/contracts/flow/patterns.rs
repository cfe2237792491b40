//! Patterns, and the variables that they bind.

use super::*;
use crate::contracts::paths::is_capitalized;
use crate::contracts::syntax::is_plain;
use syn::punctuated::Punctuated;
use syn::{Local, Pat, PatIdent, Token};

/// What a new variable is.
pub enum Binding {
    Value(Value),
    /// A reference that will always point to this place.
    Alias(Place),
}

type Bound<'a> = Vec<(&'a PatIdent, Binding)>;

/// Whether the name is a variable, and no constant or unit variant.
fn is_binding(name: &PatIdent) -> bool {
    name.by_ref.is_some() || name.mutability.is_some() || !is_capitalized(&name.ident)
}

/// Whether matching `pat` by value leaves no secret behind.
fn takes_all(pat: &Pat) -> bool {
    match pat {
        Pat::Ident(name) => name.by_ref.is_none(),
        Pat::Lit(_) | Pat::Path(_) | Pat::Range(_) | Pat::Const(_) | Pat::Reference(_) => true,
        Pat::Paren(inner) => takes_all(&inner.pat),
        Pat::Slice(slice) => slice.elems.iter().all(takes_all),
        Pat::Tuple(tuple) => tuple.elems.iter().all(takes_all),
        Pat::TupleStruct(tuple) => tuple.elems.iter().all(takes_all),
        Pat::Struct(it) => it.rest.is_none() && it.fields.iter().all(|field| takes_all(&field.pat)),
        _ => false,
    }
}

impl<'a> Flow<'a> {
    pub(super) fn let_statement(&mut self, local: &'a Local) {
        let (variables, temporaries) = (self.variables.len(), self.temporaries.len());
        let (pat, is_annotated) = match &local.pat {
            Pat::Type(typed) => (&*typed.pat, true),
            pat => (pat, false),
        };
        match (&local.init, pat) {
            (None, _) => {
                let unset = self.temporary(Value::default(), Site::PLAIN);
                self.bind(pat, &unset);
                for &root in &self.variables[variables..] {
                    self.roots[root].is_mutable = true;
                    self.state.get_mut(root).facts = self.needs.owns(Vacancy, || ALWAYS);
                }
            }
            (
                Some(init),
                Pat::Ident(
                    name @ PatIdent {
                        by_ref: None,
                        subpat: None,
                        ..
                    },
                ),
            ) if is_binding(name) && init.diverge.is_none() => {
                self.let_name(name, &init.expr, is_annotated);
            }
            (Some(init), _) => {
                let place = self.place(&init.expr);
                if let Some((_, otherwise)) = &init.diverge {
                    let matched = self.state.clone();
                    self.operand(otherwise);
                    self.state = matched;
                }
                self.bind(pat, &place);
            }
        }
        for root in self.temporaries.split_off(temporaries) {
            match self.roots[root].is_borrowed {
                true => self.variables.push(root),
                false => _ = self.state.roots.remove(&root),
            }
        }
    }

    fn let_name(&mut self, name: &'a PatIdent, init: &'a Expr, is_annotated: bool) {
        let (own, is_mutable) = (self.type_of(name), name.mutability.is_some());

        let (mut binding, from) =
            match is_place(init) || matches!(ungrouped(init), Expr::Reference(_)) {
                true => {
                    let place = self.place(init);
                    (self.binding(&place, is_mutable), place.site)
                }
                false => {
                    let (value, site) = self.unrestricted(init);
                    (Binding::Value(value), site)
                }
            };
        let site = match &mut binding {
            Binding::Value(value) if value.closure.is_some() && !is_annotated => from,
            Binding::Value(value) => {
                // A variable of a written type may come to hold another function.
                value.closure = None;
                let is_reference = matches!(ungrouped(init), Expr::Reference(_));
                if is_annotated || is_reference || from == Site::CARRIER {
                    own
                } else {
                    from
                }
            }
            Binding::Alias(_) => own,
        };
        if is_annotated {
            self.check_coerced(init, from);
        }
        if !is_place(init) && !is_plain(init) && !matches!(ungrouped(init), Expr::Binary(_)) {
            self.check_collection(&name.ident, &name.ident, site);
        }
        self.declare(&name.ident, binding, is_mutable, site, own);
    }

    /// SB0917.
    pub(super) fn check_collection(&mut self, name: &Ident, at: At<'a>, site: Site) {
        let is_named = |word| self.attribute.names(word, name, &[]);
        if !is_named(Word::Collection) && !is_named(Word::Plain) {
            self.report_if("Collection", at, site.is(IsCollection));
        }
    }

    /// What a variable is that is bound to `place`, and that may be assigned to if it `is_mutable`.
    pub(super) fn binding(&mut self, place: &Place, is_mutable: bool) -> Binding {
        let root = &mut self.roots[place.root];
        root.is_borrowed |= place.is_reference;
        // A `mut` variable may be a reference, and be made to point elsewhere while this one lives.
        let may_move_on = root.is_mutable && root.name.is_some() && place.way.len() > 1;
        match place.is_reference && !is_mutable && !may_move_on {
            true => Binding::Alias(place.clone()),
            false => Binding::Value(self.take(place)),
        }
    }

    /// `site` tells what the variable can hold, and `declared` is its very type.
    pub(super) fn declare(
        &mut self,
        name: &Ident,
        binding: Binding,
        is_mutable: bool,
        site: Site,
        declared: Site,
    ) {
        let is_vouched = self.attribute.names(Word::Plain, name, &[]);
        let (value, alias) = match binding {
            Binding::Value(value) => (value, None),
            Binding::Alias(place) => (Value::default(), Some(place)),
        };
        let is_kept = move |it: Fact| it.item != Vacancy && (!is_vouched || it.is_bytes());
        let site = if is_vouched { Site::PLAIN } else { site };
        let root = self.root(value.edited(|facts| facts.only(is_kept)), site);
        let info = &mut self.roots[root];
        (info.is_mutable, info.alias) = (is_mutable, alias);
        info.name = Some((name.clone(), name.to_string(), declared));
        self.variables.push(root);
    }

    /// Brings the variables of `pat` into scope. Any guard is left to the caller.
    pub(super) fn bind(&mut self, pat: &'a Pat, place: &Place) {
        // What is part of a variable has been checked with that.
        let is_new = self.roots[place.root].name.is_none() && place.grip == Owned;
        for name in self
            .bind_parameter(pat, place)
            .into_iter()
            .filter(|_| is_new)
        {
            let site = self.type_of(name);
            self.check_collection(&name.ident, &name.ident, site);
        }
    }

    /// The same for a closure's parameter, which gathers nothing. Returns the names that own a value.
    pub(super) fn bind_parameter(&mut self, pat: &'a Pat, place: &Place) -> Vec<&'a PatIdent> {
        let (mut bound, mut owners) = (Bound::new(), Vec::new());
        self.match_pattern(pat, place, &mut bound);
        for (name, mut binding) in bound {
            let site = self.type_of(name);
            if let Binding::Value(value) = &mut binding {
                value.facts |= self.needs.owns(Live, move || site.is(IsAlwaysLive));
                owners.push(name);
            }
            let is_mutable = name.mutability.is_some() && name.by_ref.is_none();
            self.declare(&name.ident, binding, is_mutable, site, site);
        }
        owners
    }

    fn match_pattern(&mut self, pat: &'a Pat, place: &Place, bound: &mut Bound<'a>) {
        match pat {
            Pat::Ident(name) if is_binding(name) => {
                if let Some((_, inner)) = &name.subpat {
                    self.match_pattern(inner, place, bound);
                }
                return self.match_name(name, place.clone(), bound);
            }
            Pat::Paren(inner) => self.match_pattern(&inner.pat, place, bound),
            Pat::Guard(inner) => self.match_pattern(&inner.pat, place, bound),
            Pat::Type(inner) => self.match_pattern(&inner.pat, place, bound),
            Pat::Or(or) => {
                let (before, mut after) = (self.state.clone(), State::default());
                for case in &or.cases {
                    self.state = before.clone();
                    self.match_pattern(case, place, bound);
                    after.join(&self.state);
                }
                self.continue_in(after);
            }
            Pat::Reference(inner) => {
                self.match_pattern(
                    &inner.pat,
                    &Place {
                        is_reference: false,
                        ..place.clone()
                    },
                    bound,
                );
            }
            Pat::Struct(it) => {
                for field in &it.fields {
                    self.match_part(&field.pat, place, Some(key_of(&field.member)), bound);
                }
            }
            Pat::Tuple(tuple) => self.match_row(&tuple.elems, place, bound),
            Pat::Slice(slice) => self.match_row(&slice.elems, place, bound),
            Pat::TupleStruct(tuple) => self.match_row(&tuple.elems, place, bound),
            _ => {}
        }
        if self.needs.live && place.grip == Owned && takes_all(pat) {
            self.edit(place, |facts| facts.only(|fact| fact.item != Live));
        }
    }

    fn match_name(&mut self, name: &'a PatIdent, mut place: Place, bound: &mut Bound<'a>) {
        // Each case of an or-pattern binds the same names.
        let earlier = bound.iter().position(|(it, _)| it.ident == name.ident);
        let earlier = earlier.map(|index| bound.remove(index));
        let name = earlier.as_ref().map_or(name, |it| it.0);
        place.site = self.type_of(name);
        let mut binding = match name.by_ref {
            Some(_) => self.binding(&place.borrowed(name.mutability.is_some()), false),
            None => self.binding(&place, name.mutability.is_some()),
        };
        if let Some((_, earlier)) = earlier {
            let [first, second] = [earlier, binding].map(|binding| match binding {
                Binding::Value(value) => Some(value),
                Binding::Alias(place) => Some(self.borrow(&place)),
            });
            binding = Binding::Value(Value::either(first, second).unwrap_or_default());
        }
        bound.push((name, binding));
    }

    fn match_part(&mut self, pat: &'a Pat, whole: &Place, key: Option<Key>, bound: &mut Bound<'a>) {
        let mut part = whole.clone();
        part.step(key);
        self.match_pattern(pat, &part, bound);
    }

    /// From a `..` on, the positions are not known.
    fn match_row(
        &mut self,
        row: &'a Punctuated<Pat, Token![,]>,
        whole: &Place,
        bound: &mut Bound<'a>,
    ) {
        let mut is_counted = true;
        for (index, pat) in row.iter().enumerate() {
            let inner = if let Pat::Ident(PatIdent {
                subpat: Some(it), ..
            }) = pat
            {
                &it.1
            } else {
                pat
            };
            is_counted &= !matches!(inner, Pat::Rest(_));
            self.match_part(pat, whole, is_counted.then(|| numbered(index)), bound);
        }
    }
}
