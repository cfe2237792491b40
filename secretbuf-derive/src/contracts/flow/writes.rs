//! Writes to a place: by assignment, by a callee, or through a `&mut` that was taken earlier.

use super::*;

impl<'a> Flow<'a> {
    /// A set for `Value::writes` that leads to `place`.
    pub(super) fn inward(&mut self, place: &Place) -> Facts {
        if place.grip == Shared {
            return NONE;
        }
        let writes = self.needs.open();
        self.add_at(place, &Value::of(writes, NONE));
        writes
    }

    /// Adds `value` to what may be at a place.
    pub(super) fn store(&mut self, place: &Place, value: &Value, at: At<'a>) {
        let mut value = value.flattened();
        value.facts = self.blamed(value.facts, at);
        self.add_at(place, &value);
    }

    fn add_at(&mut self, place: &Place, value: &Value) {
        if value.facts == NONE && value.writes == NONE {
            return;
        }
        let own = self.write_through(place, value.facts, true);
        self.alter(place, value.facts.only(|fact| fact.item == Change), None);
        if self.roots[place.root].is_mutable {
            let own = place.hiding(own.only(|fact| fact.item != Change));
            self.at(place, |_| {}).add(&Value::of(own, value.writes));
        }
    }

    /// Hands a write to each `&mut` that may lead to the place, and returns what may stay in the root.
    pub(super) fn write_through(&mut self, place: &Place, facts: Facts, is_inside: bool) -> Facts {
        let mut writes = NONE;
        let last = self.at(place, |around| writes = to_both(writes, around.writes));
        if is_inside {
            writes = to_both(writes, last.flattened().writes);
        }
        if writes == NONE {
            return facts;
        }
        // Most calls return plain data, so bytes go no further than that. A view keeps none itself.
        let (way, root) = (place.way.clone(), &self.roots[place.root]);
        let leads_on = move || Condition::any(way.iter().map(|it| it.is(IsView) | it.is(Reaches)));
        writes.feed(facts.limit(Fact::is_bytes, leads_on));
        let site = if root.is_outside {
            Site::PLAIN
        } else {
            root.site
        };
        let is_temporary = Condition::known(root.name.is_none());
        facts.limit(Fact::is_bytes, move || {
            !(site.is(IsView) | is_temporary & site.is(IsCarrier))
        })
    }

    /// Notes `changes` at a place. A callee may promise to keep some fields of its argument there.
    pub(super) fn alter(&mut self, place: &Place, changes: Facts, by: Option<(Callee, usize)>) {
        if !self.needs.changes {
            return;
        }
        let site = place.site;
        let of_secrets = changes.when(move || site.is(Reaches));
        self.doubt(place, of_secrets);
        for (input, kept) in self.named_by(Word::Keeps) {
            let changes = match kept.path.strip_prefix(&place.path[..]) {
                _ if kept.root != place.root => continue,
                Some(inside) if !inside.is_empty() => {
                    let by = by.filter(|_| place.is_exact);
                    let is_kept = by.map_or(NEVER, |it| it.0.promises(Word::Keeps, it.1, inside));
                    changes.when(move || !is_kept)
                }
                _ if place.path.starts_with(&kept.path) => of_secrets,
                _ => continue,
            };
            self.report(self.about(Fault::NotKept, input), &self.sig.ident, changes);
        }
    }

    pub(super) fn assign(&mut self, left: &'a Expr, value: Value, may_be_live: bool) {
        let parts: Vec<(Key, &Expr)> = match ungrouped(left) {
            Expr::Tuple(it) => (0..).map(numbered).zip(&it.elems).collect(),
            Expr::Array(it) => (0..).map(numbered).zip(&it.elems).collect(),
            Expr::Call(it) => (0..).map(numbered).zip(&it.args).collect(),
            Expr::Struct(it) => it
                .fields
                .iter()
                .map(|it| (key_of(&it.member), &it.expr))
                .collect(),
            Expr::Infer(_) | Expr::Range(_) => Vec::new(),
            _ => return self.assign_place(left, value, may_be_live),
        };
        let has_rest = parts.iter().any(|(_, part)| matches!(part, Expr::Range(_)));
        for (key, part) in parts {
            let value = if has_rest {
                value.flattened()
            } else {
                value.field(&key)
            };
            self.assign(part, value, may_be_live);
        }
    }

    fn assign_place(&mut self, left: &'a Expr, mut value: Value, may_be_live: bool) {
        let place = self.place(left);
        let (site, is_variable) = (place.site, place.way.len() == 1 && place.grip == Owned);
        let overlaps = |it: &[Key]| it.starts_with(&place.path) || place.path.starts_with(it);
        let is_named = |it: &(usize, Place)| it.1.root == place.root && overlaps(&it.1.path);
        if may_be_live && !self.named_by(Word::Retires).iter().any(is_named) {
            let dropped = self
                .needs
                .owns(Vacancy, move || site.is(IsAlwaysLive) & site.is(Owns));
            let vacancy = self.read(&place).all().only(|fact| fact.item == Vacancy);
            self.report(
                Problem::Fixed("Overwrite"),
                left,
                dropped.given(vacancy, false),
            );
        }
        // A raw pointer may lead anywhere.
        if self.is_unsafe && !is_variable {
            self.escape(value.all(), left);
        }
        let changes = self.needs.owns(Change, move || site.is(Reaches));
        if !place.is_exact || place.grip == Shared {
            value.facts |= changes;
            return self.store(&place, &value, left);
        }
        let is_deref = matches!(ungrouped(left), Expr::Unary(_));
        let changes = self.blamed(changes, left);
        let written = self.blamed(value.all(), left) | changes;
        self.write_through(&place, written, is_deref);
        self.alter(&place, changes, None);
        if is_deref {
            value.add(&Value::of(NONE, self.read(&place).writes));
        }
        if !is_variable {
            value.each_part(&mut |part| part.facts = self.blamed(part.facts, left));
        }
        if self.roots[place.root].is_mutable {
            *self.at(&place, |_| {}) = value.edited(|facts| place.hiding(facts));
        }
    }
}
