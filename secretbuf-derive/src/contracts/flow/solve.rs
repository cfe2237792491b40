//! Works out what is in each set of facts.
//!
//! A set is evaluated once, after its inputs. Sets that depend on each other, as those of a loop do,
//! are evaluated together a few times, so the work stays in proportion to the graph.

use super::facts::{GRAPH, Rule};
use super::*;

/// How often a cycle's facts may grow. Whether they would grow further is left to the compiler.
const ROUNDS: usize = 5;
const FINISHED: usize = usize::MAX;

type Entries = Vec<(Fact, Condition)>;

pub struct Solver {
    graph: Vec<(Rule, Vec<Facts>)>,
    known: Vec<Entries>,
    /// Tarjan's search for cycles: for each set, the earliest visit that it leads back to.
    earliest: Vec<usize>,
    visits: usize,
    /// Visited and not yet evaluated, each after the inputs that do not close a cycle.
    waiting: Vec<usize>,
    /// Whether the search is among the set's inputs just now, and whether it came back to it then.
    is_active: Vec<bool>,
    closes_cycle: Vec<bool>,
    /// When some cycle has more facts than its rounds have found.
    pub is_unsettled: Condition,
}

fn add(entries: &mut Entries, fact: Fact, when: Condition) {
    // Each culprit is followed apart, so past a few of them the first takes the blame for the rest.
    const CULPRITS: usize = 4;
    let (mut same, mut first, mut culprits) = (None, None, 0);
    for (index, (other, _)) in entries.iter().enumerate() {
        if *other == fact {
            same = Some(index);
        } else if other.blame.is_some() && *other == fact.blaming(other.blame) {
            (first, culprits) = (first.or(Some(index)), culprits + 1);
        }
    }
    match same.or(first.filter(|_| culprits >= CULPRITS && fact.blame.is_some())) {
        Some(index) => entries[index].1 |= when,
        None if when.is_possible() => entries.push((fact, when)),
        None => {}
    }
}

impl Solver {
    /// Takes the graph that has been built.
    pub fn new() -> Self {
        let graph = GRAPH.take();
        let size = graph.len();
        Self {
            graph,
            known: vec![Vec::new(); size],
            earliest: vec![0; size],
            visits: 0,
            waiting: Vec::new(),
            is_active: vec![false; size],
            closes_cycle: vec![false; size],
            is_unsettled: NEVER,
        }
    }

    pub fn entries(&mut self, facts: Facts) -> &[(Fact, Condition)] {
        // A body may be long, so the search keeps its own stack: a set, its next input, its visit,
        // and how many sets were waiting before it.
        let mut path = Vec::new();
        let mut next = Some(facts.0).filter(|&set| self.earliest[set] == 0);
        loop {
            if let Some(set) = next.take() {
                self.visits += 1;
                (self.earliest[set], self.is_active[set]) = (self.visits, true);
                path.push((set, 0, self.visits, self.waiting.len()));
            }
            let Some(&mut (set, ref mut position, visit, before)) = path.last_mut() else {
                return &self.known[facts.0];
            };
            match self.graph[set].1.get(*position) {
                Some(&Facts(input)) if self.earliest[input] == 0 => next = Some(input),
                Some(&Facts(input)) => {
                    *position += 1;
                    self.closes_cycle[input] |= self.is_active[input];
                    self.earliest[set] = self.earliest[set].min(self.earliest[input]);
                }
                None => {
                    path.pop();
                    self.is_active[set] = false;
                    self.waiting.push(set);
                    if self.earliest[set] == visit {
                        self.settle(before);
                    }
                }
            }
        }
    }

    /// Evaluates the sets that are waiting, from this one on.
    fn settle(&mut self, first: usize) {
        let sets = self.waiting.split_off(first);
        // The facts of the sets that close cycles. A fact that comes round to one of these a second
        // time adds nothing to it, so as many rounds as there are of its kind find all of them.
        let mut stops: Vec<Item> = Vec::new();
        for round in 0.. {
            let mut has_grown = false;
            for &set in &sets {
                self.earliest[set] = FINISHED;
                let entries = self.evaluate(set);
                if !self.closes_cycle[set] {
                    self.known[set] = entries;
                    continue;
                }
                for (fact, new) in entries {
                    let old = self.known[set].iter().find(|entry| entry.0 == fact);
                    let old = old.map_or(NEVER, |entry| entry.1);
                    if old == NEVER && round < ROUNDS {
                        stops.push(fact.item);
                    }
                    // Only an escape turns one item into another.
                    let is_kin = |it: &&Item| **it == fact.item || fact.item == Owner(Elsewhere);
                    if old | new == old
                        || old != NEVER && stops.iter().filter(is_kin).count() <= round
                    {
                        continue;
                    }
                    if round < ROUNDS {
                        self.known[set].retain(|entry| entry.0 != fact);
                        self.known[set].push((fact, old | new));
                        has_grown = true;
                    } else {
                        self.is_unsettled |= new & !old;
                    }
                }
            }
            if !has_grown {
                return;
            }
        }
    }

    fn evaluate(&self, set: usize) -> Entries {
        let ((rule, inputs), mut entries) = (&self.graph[set], Vec::new());
        let of = |input: usize| &self.known[inputs[input].0];
        match rule {
            Rule::Source(source) => {
                let (fact, when) = source();
                add(&mut entries, fact, when);
            }
            Rule::Union => {
                for &(fact, when) in inputs.iter().flat_map(|input| &self.known[input.0]) {
                    add(&mut entries, fact, when);
                }
            }
            Rule::Map(change) => {
                for &(fact, when) in of(0) {
                    let (fact, also) = change(fact);
                    add(&mut entries, fact, when & also);
                }
            }
            Rule::Given(has_some) => {
                let any = Condition::any(of(1).iter().map(|entry| entry.1));
                for &(fact, when) in of(0) {
                    add(
                        &mut entries,
                        fact,
                        when & if *has_some { any } else { !any },
                    );
                }
            }
        }
        entries
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::contracts::condition::Gate;

    /// The truth of each condition, if the question about `Site(n)` has the answer `answers[n]`.
    fn truths(answers: &[bool]) -> Vec<bool> {
        let mut all: Vec<bool> = Vec::new();
        for index in 0..Condition::count() {
            all.push(match Condition::gate_at(index) {
                Gate::Constant(holds) => holds,
                Gate::Ask(Question::Type(site, _)) => answers[site.0],
                Gate::Ask(_) => unreachable!("the test asks only about types"),
                Gate::Not(a) => !all[a.index()],
                Gate::And(a, b) => all[a.index()] && all[b.index()],
                Gate::Or(a, b) => all[a.index()] || all[b.index()],
            });
        }
        all
    }

    #[test]
    fn a_fact_is_found_wherever_it_reaches_or_the_cycle_is_reported() {
        let (fact, mut missed) = (Fact::new(Live, Owned), 0);
        for seed in 0..300 {
            let mut random = fastrand::Rng::with_seed(seed);
            Condition::start_function();
            Facts::start_function();
            let sets: Vec<Facts> = (0..random.usize(2..40)).map(|_| Facts::open()).collect();
            let mut any_set = || random.usize(..sets.len());
            let edges: Vec<_> = (0..4 * sets.len())
                .map(|_| (any_set(), any_set()))
                .collect();
            sets[0].feed(Facts::one(fact, || ALWAYS));
            for (number, &(from, to)) in edges.iter().enumerate() {
                let is_open = move || Condition::ask(Question::Type(Site(number), Owns));
                sets[to].feed(sets[from].when(is_open));
            }
            let mut solver = Solver::new();
            let found = |&set| Condition::any(solver.entries(set).iter().map(|it| it.1));
            let found: Vec<Condition> = sets.iter().map(found).collect();

            let answers: Vec<bool> = edges.iter().map(|_| random.u8(..3) == 0).collect();
            let mut reached = vec![false; sets.len()];
            reached[0] = true;
            for (&(from, to), is_open) in sets.iter().flat_map(|_| edges.iter().zip(&answers)) {
                reached[to] |= reached[from] && *is_open;
            }
            let truths = truths(&answers);
            let found: Vec<bool> = found.iter().map(|it| truths[it.index()]).collect();
            assert!(
                found == reached || truths[solver.is_unsettled.index()],
                "seed {seed}"
            );
            missed += usize::from(found != reached);
        }
        // The control: some of these graphs are too tangled, and only the report covers them.
        assert!((1..100).contains(&missed), "{missed}");
    }
}
