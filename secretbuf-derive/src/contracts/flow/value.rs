//! What the analysis knows of one value, and of all variables at one point of the body.

use super::*;

/// A field's name, or its number.
pub type Key = Rc<str>;

#[derive(Clone, Default)]
pub struct Value {
    /// The facts of each part that `fields` does not list.
    pub facts: Facts,
    /// If it may be or hold a `&mut`: the open set that takes whatever is written through that.
    ///
    /// The borrowed place has this set from the moment of the borrow, before anything is written.
    /// Nothing else can read the place until the borrow ends, so no pointer needs to be followed.
    pub writes: Facts,
    pub fields: BTreeMap<Key, Value>,
    /// The forwarded inputs that it owns all of, unless the set beside one has a fact.
    pub whole: Vec<(usize, Facts)>,
    /// It is certainly the closure or the async block with this number.
    pub closure: Option<usize>,
}

/// A set for `Value::writes` that hands what it is fed on to both.
pub fn to_both(first: Facts, second: Facts) -> Facts {
    if first == NONE || second == NONE || first == second {
        return first | second;
    }
    let both = Facts::open();
    first.feed(both);
    second.feed(both);
    both
}

/// A set for `Value::writes` that hands what it is fed on to `to`, if `when` holds.
pub fn link(to: Facts, when: impl Fn() -> Condition + 'static) -> Facts {
    let from = if to == NONE { NONE } else { Facts::open() };
    to.feed(from.when(when));
    from
}

/// A change that happens if `when` holds.
pub fn change(when: impl Fn() -> Condition + 'static) -> Facts {
    Facts::one(Fact::new(Change, Owned), when)
}

impl Value {
    pub fn of(facts: Facts, writes: Facts) -> Self {
        Self {
            facts,
            writes,
            ..Self::default()
        }
    }

    /// A tuple, an array, or the fields of a tuple struct.
    pub fn numbered(parts: Vec<Self>) -> Self {
        Self {
            fields: (0..).map(numbered).zip(parts).collect(),
            ..Self::default()
        }
    }

    /// Calls `visit` on it and on each field, at any depth.
    pub fn each_part(&mut self, visit: &mut impl FnMut(&mut Self)) {
        visit(self);
        self.fields
            .values_mut()
            .for_each(|field| field.each_part(visit));
    }

    /// Changes the facts of each part.
    pub fn edited(mut self, edit: impl Fn(Facts) -> Facts) -> Self {
        self.each_part(&mut |part| part.facts = edit(part.facts));
        self
    }

    /// The facts of all its parts.
    pub fn all(&self) -> Facts {
        self.fields
            .values()
            .fold(self.facts, |all, field| all | field.all())
    }

    fn all_writes(&self) -> Facts {
        self.fields
            .values()
            .fold(self.writes, |all, field| to_both(all, field.all_writes()))
    }

    /// The same, with nothing known of where in the value each fact is.
    pub fn flattened(&self) -> Self {
        Self::of(self.all(), self.all_writes())
    }

    /// Adds the facts of `other` to each part.
    pub fn add(&mut self, other: &Self) {
        let other = other.flattened();
        self.each_part(&mut |part| {
            part.facts |= other.facts;
            part.writes = to_both(part.writes, other.writes);
        });
    }

    /// The field as it is stored.
    pub fn stored(&self, key: &Key) -> Self {
        self.fields
            .get(key)
            .cloned()
            .unwrap_or_else(|| Self::of(self.facts, self.writes))
    }

    /// The field as a value, whose own type now tells what it can hold.
    pub fn field(&self, key: &Key) -> Self {
        let mut field = self.stored(key);
        field.facts = field.facts.map(|fact| (fact.hidden(false), ALWAYS));
        field
    }

    pub fn field_mut(&mut self, key: &Key) -> &mut Self {
        let inherited = Self::of(self.facts, self.writes);
        self.fields.entry(key.clone()).or_insert(inherited)
    }

    /// If `doubt` has a fact, it is not all of any input.
    pub fn doubt(&mut self, doubt: Facts) {
        self.whole.iter_mut().for_each(|whole| whole.1 |= doubt);
    }

    /// The inputs that some part of it may own all of.
    pub fn wholes(&self) -> Vec<(usize, Facts)> {
        let inner = self.fields.values().flat_map(Self::wholes);
        self.whole.iter().copied().chain(inner).collect()
    }

    /// The doubt that it is all of `input`.
    fn doubt_of(&self, input: usize) -> Facts {
        let same = self.whole.iter().find(|it| it.0 == input);
        same.map_or_else(|| change(|| ALWAYS), |it| it.1)
    }

    /// Makes it either what it is or, if `when` holds, `other`.
    pub fn join(&mut self, other: &Self, when: Condition) {
        other.fields.keys().for_each(|key| _ = self.field_mut(key));
        self.fields
            .iter_mut()
            .for_each(|(key, field)| field.join(&other.stored(key), when));
        let guarded = |facts: Facts| {
            if when == ALWAYS {
                facts
            } else {
                facts.when(move || when)
            }
        };
        if self.facts != other.facts {
            self.facts |= guarded(other.facts);
        }
        self.writes = to_both(self.writes, other.writes);
        self.whole
            .iter_mut()
            .for_each(|whole| whole.1 |= guarded(other.doubt_of(whole.0)));
        self.closure = self.closure.filter(|_| self.closure == other.closure);
    }

    /// Either of two values, where `None` is that of a path that does not finish.
    pub fn either(first: Option<Self>, second: Option<Self>) -> Option<Self> {
        match (first, second) {
            (Some(mut first), Some(second)) => {
                first.join(&second, ALWAYS);
                Some(first)
            }
            (first, second) => first.or(second),
        }
    }

    /// Makes each of its sets an open one, for `come_round`.
    fn open(&mut self) {
        let opened = |facts| {
            let open = Facts::open();
            open.feed(facts);
            open
        };
        self.each_part(&mut |part| {
            let writes = Facts::open();
            part.writes.feed(writes);
            (part.facts, part.writes) = (opened(part.facts), writes);
            part.whole
                .iter_mut()
                .for_each(|whole| whole.1 = opened(whole.1));
        });
    }

    /// Makes an opened value also what `later` is, if `when` holds.
    fn come_round(&self, later: &Self, when: Condition) {
        let mut rest = Self::of(later.facts, later.writes);
        for (_, field) in later
            .fields
            .iter()
            .filter(|it| !self.fields.contains_key(it.0))
        {
            rest.add(field);
        }
        if rest.facts != self.facts {
            self.facts.feed(rest.facts.when(move || when));
        }
        if rest.writes != self.writes {
            rest.writes.feed(self.writes);
        }
        for &(input, doubt) in &self.whole {
            doubt.feed(later.doubt_of(input).when(move || when));
        }
        self.fields
            .iter()
            .for_each(|(key, field)| field.come_round(&later.stored(key), when));
    }
}

/// A variable, a temporary, or what lies behind a parameter, by its number in `Flow::roots`.
pub type Root = usize;

/// All that outlives the call and is behind no parameter: statics, and whatever callees keep.
pub const ELSEWHERE: Root = 0;

#[derive(Clone, Default)]
pub struct State {
    pub roots: BTreeMap<Root, Rc<Value>>,
    pub is_reachable: bool,
}

impl State {
    pub fn get(&self, root: Root) -> Value {
        self.roots
            .get(&root)
            .map(|value| Value::clone(value))
            .unwrap_or_default()
    }

    pub fn get_mut(&mut self, root: Root) -> &mut Value {
        Rc::make_mut(self.roots.entry(root).or_default())
    }

    /// Makes it the state after either path.
    pub fn join(&mut self, other: &Self) {
        self.join_if(other, ALWAYS);
    }

    /// The same, where the other path is taken only if `when` holds. A root that only one has is
    /// out of scope.
    pub fn join_if(&mut self, other: &Self, when: Condition) {
        if !other.is_reachable || !when.is_possible() {
            return;
        }
        if !self.is_reachable {
            return self.clone_from(other);
        }
        self.roots.retain(|root, value| {
            let theirs = other.roots.get(root);
            if let Some(theirs) = theirs.filter(|theirs| !Rc::ptr_eq(value, theirs)) {
                Rc::make_mut(value).join(theirs, when);
            }
            theirs.is_some()
        });
    }

    /// Starts code that may run again. Returns the part of the state that it may change.
    pub fn open(&mut self, may_change: impl Fn(Root) -> bool) -> Self {
        let mut start = Self::default();
        for (&root, value) in self.roots.iter_mut().filter(|it| may_change(*it.0)) {
            Rc::make_mut(value).open();
            start.roots.insert(root, value.clone());
        }
        start
    }

    /// The code that started from this may start again in `later`, if `when` holds.
    pub fn come_round(&self, later: &Self, when: Condition) {
        for (root, value) in self.roots.iter().filter(|_| later.is_reachable) {
            if let Some(later) = later.roots.get(root).filter(|it| !Rc::ptr_eq(value, it)) {
                value.come_round(later, when);
            }
        }
    }
}
