//! The places that expressions name, and what a read, a move or a borrow finds there.

use super::*;

#[derive(Clone)]
pub struct Place {
    pub root: Root,
    pub path: Vec<Key>,
    /// If not, it is somewhere inside what the path leads to, and a write only adds to that.
    pub is_exact: bool,
    /// How the expression reaches it. Only from an `Owned` place can a value be moved out.
    pub grip: Grip,
    /// The expression is a reference to the place, and not the place itself.
    pub is_reference: bool,
    /// The type of the expression.
    pub site: Site,
    /// The types from the root's to its own. Any may be a reference that the root's value stands for.
    pub way: Vec<Site>,
}

impl Place {
    pub fn of(root: Root, site: Site) -> Self {
        let (path, way) = (Vec::new(), vec![site]);
        Self {
            root,
            path,
            is_exact: true,
            grip: Owned,
            is_reference: false,
            site,
            way,
        }
    }

    /// Goes into a field or, with no key, into some part.
    pub fn step(&mut self, key: Option<Key>) {
        match key {
            Some(key) if self.is_exact => self.path.push(key),
            _ => self.is_exact = false,
        }
    }

    /// Goes on to a place of another type, through any reference.
    pub fn retype(&mut self, site: Site) {
        self.way.push(site);
        (self.site, self.is_reference) = (site, false);
    }

    /// The facts as they are kept here. The type around a field may pass as plain.
    pub fn hiding(&self, facts: Facts) -> Facts {
        if self.path.is_empty() {
            facts
        } else {
            hide(facts)
        }
    }

    /// A reference to it.
    pub fn borrowed(mut self, is_mutable: bool) -> Self {
        self.grip = self.grip.max(if is_mutable { Unique } else { Shared });
        self.is_reference = true;
        self
    }
}

pub fn hide(facts: Facts) -> Facts {
    facts.map(|fact| (fact.hidden(!fact.is_bytes()), ALWAYS))
}

/// What a reference with this grip has of `facts`.
pub fn viewed(facts: Facts, grip: Grip) -> Facts {
    facts.map(move |fact| match (fact.item, fact.grip.max(grip)) {
        (Live, _) | (Owner(New), Shared) => (fact, NEVER),
        (Access | Handle, _) => (fact, ALWAYS),
        (_, grip) => (fact.with(grip), ALWAYS),
    })
}

impl<'a> Flow<'a> {
    /// The variable that `expr` names.
    pub(super) fn local(&mut self, expr: &Expr, as_a_whole: bool) -> Option<Place> {
        let Expr::Path(path) = ungrouped(expr) else {
            return None;
        };
        let name = path.path.get_ident().filter(|_| path.qself.is_none())?;
        let root = self.variable(&name.to_string(), as_a_whole)?;
        Some(self.place_of_variable(root))
    }

    pub(super) fn place_of_variable(&self, root: Root) -> Place {
        let RootInfo {
            alias, site, name, ..
        } = &self.roots[root];
        // What is vouched to hold no secret may still be a reference.
        let own = || Place::of(root, name.as_ref().map_or(*site, |it| it.2));
        Place {
            site: *site,
            ..alias.clone().unwrap_or_else(own)
        }
    }

    /// The place that `expr` names or refers to. Any other value is put in a temporary.
    pub(super) fn place(&mut self, expr: &'a Expr) -> Place {
        self.place_of(expr, true)
    }

    fn place_of(&mut self, expr: &'a Expr, as_a_whole: bool) -> Place {
        if let Some(variable) = self.local(expr, as_a_whole) {
            return variable;
        }
        let (base, key) = match ungrouped(expr) {
            Expr::Field(field) => (&*field.base, Some(key_of(&field.member))),
            Expr::Index(index) => (&*index.expr, None),
            Expr::Unary(unary) if is_place(expr) => (&*unary.expr, None),
            Expr::Reference(it) => return self.place(&it.expr).borrowed(it.mutability.is_some()),
            // A static or a constant.
            Expr::Path(_) => {
                let site = self.type_of(expr);
                let old = self
                    .needs
                    .owns(Owner(Elsewhere), move || site.is(LeadsToSecret));
                let value = Value::of(old | self.escaped(), self.outward(expr));
                return Place {
                    grip: Unique,
                    is_exact: false,
                    ..self.temporary(value, site)
                };
            }
            _ => {
                let (value, site) = self.unrestricted(expr);
                return self.temporary(value, site);
            }
        };
        let mut place = self.place_of(base, key.is_none());
        let site = match &key {
            Some(key) => self.found.sites.field(expr, place.site, key),
            None => self.type_of(expr),
        };
        match &key {
            None => self.check_coercion(expr, place.site, |_| site),
            Some(key) if self.needs.effects => {
                _ = self
                    .found
                    .sites
                    .fields
                    .insert(site, (place.site, key.to_string()))
            }
            Some(_) => {}
        }
        match ungrouped(expr) {
            Expr::Index(index) => {
                self.as_statement(|flow| flow.unrestricted(&index.index));
                place.step(None);
            }
            // An owner such as a `Box` stands for what it holds.
            Expr::Unary(_) => {}
            _ => place.step(key),
        }
        place.retype(site);
        place
    }

    pub(super) fn temporary(&mut self, value: Value, site: Site) -> Place {
        let root = self.root(value, site);
        self.temporaries.push(root);
        Place::of(root, site)
    }

    pub(super) fn read(&self, place: &Place) -> Value {
        let value = place
            .path
            .iter()
            .fold(self.state.get(place.root), |it, key| it.field(key));
        if place.is_exact {
            value
        } else {
            value.flattened()
        }
    }

    /// The value at a place, which is about to change. Each value around it is shown to `around`.
    pub(super) fn at(&mut self, place: &Place, mut around: impl FnMut(&mut Value)) -> &mut Value {
        place
            .path
            .iter()
            .fold(self.state.get_mut(place.root), |value, key| {
                around(value);
                value.field_mut(key)
            })
    }

    /// Changes the facts at a place, if it is known exactly.
    pub(super) fn edit(&mut self, place: &Place, edit: impl Fn(Facts) -> Facts) {
        if place.is_exact {
            self.at(place, |_| {})
                .each_part(&mut |part| part.facts = edit(part.facts));
        }
    }

    /// The value of an expression that names a place: a move, a copy or a new borrow.
    pub(super) fn take(&mut self, place: &Place) -> Value {
        if place.grip == Owned {
            let value = self.read(place);
            self.move_out(place, || ALWAYS, || ALWAYS);
            return value;
        }
        let (borrow, site) = (self.borrow(place), place.site);
        if place.is_reference {
            return borrow;
        }
        // Only a copy can come through a reference, and it leads on only if it is one too.
        let leads_on = move || site.is(IsView);
        let copy = borrow.facts.limit(|fact| !fact.is_bytes(), leads_on);
        Value::of(copy, link(borrow.writes, leads_on))
    }

    /// Notes that a value leaves its place, certainly if `moves` holds and maybe if `may_move` does.
    pub(super) fn move_out(
        &mut self,
        place: &Place,
        moves: impl Fn() -> Condition + Copy + 'static,
        may_move: impl Fn() -> Condition + Copy + 'static,
    ) {
        let (site, root) = (place.site, &self.roots[place.root]);
        if root.is_mutable && root.name.is_some() && place.is_exact {
            let vacancy = self.needs.owns(Vacancy, may_move);
            self.at(place, |_| {}).add(&Value::of(vacancy, NONE));
        }
        if !self.needs.effects {
            return;
        }
        for index in 0..self.frames.len() {
            if self.frames[index].captures.contains_key(&place.root) {
                let taken = self.restricted(self.read(place), site).all().when(may_move);
                self.frames[index].taken |= taken;
                self.frames[index].is_consumed |= moves() & site.is(IsSecret) & site.is(Owns);
            }
        }
        let is_moved = move || moves() & site.is(Owns);
        self.doubt(place, self.needs.owns(Change, is_moved));
        self.vacate(place, moves);
    }

    /// Takes the secrets out of a place, if `when` holds.
    pub(super) fn vacate(&mut self, place: &Place, when: impl Fn() -> Condition + Copy + 'static) {
        self.edit(place, |facts| facts.limit(Fact::is_owner, move || !when()));
    }

    /// If `doubt` has a fact, nothing at or around the place is still all of a forwarded input.
    pub(super) fn doubt(&mut self, place: &Place, doubt: Facts) {
        if self.needs.forwards {
            self.at(place, |it| it.doubt(doubt))
                .each_part(&mut |it| it.doubt(doubt));
        }
    }

    /// Keeps what a value of this type can hold, and adds what the type alone shows.
    pub(super) fn restricted(&self, value: Value, site: Site) -> Value {
        if site == Site::CARRIER {
            return value;
        }
        let (borrows, is_wrapper) = (self.needs.borrows, self.wrappers.contains(&site));
        let fits = move |fact: Fact| match (fact.item, fact.grip) {
            (Vacancy, _) => NEVER,
            _ if fact.is_hidden || fact.is_bytes() => ALWAYS,
            (Access | Handle, _) => site.is(if is_wrapper { Reaches } else { IsCarrier }),
            (_, Owned) => site.is(Owns),
            // The bytes of a secret are borrowed from it too.
            (Owner(_), _) if borrows => site.may_borrow(),
            _ => site.is(Reaches),
        };
        let mut value = value.edited(|facts| facts.each_if(fits));
        value.facts |= self.shown_by(site);
        value
    }

    /// What a type alone shows of its values.
    fn shown_by(&self, site: Site) -> Facts {
        let is_wrapper = self.wrappers.contains(&site);
        let access = move || match is_wrapper {
            true => site.is(IsSecret),
            false => site.is(Reaches) & !site.is(IsCarrier),
        };
        let handle = move || site.is(IsSecret) | site.is(LeadsToSecret);
        self.needs.owns(Access, access) | self.needs.owns(Handle, handle)
    }

    /// What lies at a place, as far as its type allows. A reference's type allows what it reaches.
    pub(super) fn contents(&self, place: &Place) -> Value {
        let site = place.site;
        if place.grip == Owned {
            return self.restricted(self.read(place), site);
        }
        let is_kept = move |fact: Fact| match fact.item {
            _ if fact.is_hidden || fact.is_bytes() => ALWAYS,
            Vacancy => NEVER,
            Access | Handle => site.is(IsCarrier),
            _ => site.is(Reaches),
        };
        let mut value = self.read(place).edited(|facts| facts.each_if(is_kept));
        value.facts |= self.shown_by(site);
        value
    }

    /// A reference to a place, as a value that may go anywhere.
    pub(super) fn borrow(&mut self, place: &Place) -> Value {
        let (writes, site) = (self.inward(place), place.site);
        let facts = self.contents(place).all();
        // Whatever a `&` can change is not followed through this reference.
        let is_loose = move || site.is_loose() & site.is(IsSecret);
        self.pry(facts, is_loose);
        self.alter(place, self.needs.owns(Change, is_loose), None);
        Value::of(viewed(facts, place.grip), writes)
    }
}
