//! Writes the code with which the compiler evaluates guards and reports findings.
//!
//! Each answer is a value of type `Yes` or `No`, and each gate a method call. The code is written as
//! text, because the compiler's lexer is many times faster than an unoptimized macro's `quote!`.

use super::checks::{Finding, Message};
use super::guard::{Gate, Guard};
use super::lookups::{Lookups, Slot};
use super::questions::Sites;
use proc_macro2::TokenStream;
use quote::quote_spanned;
use std::collections::{BTreeMap, BTreeSet};

/// A gate that is used once is written in place, unless that nests deeper than this.
const MAX_NESTING: usize = 12;

pub(super) struct Answers {
    /// Those that the shadow must tie.
    pub slots: BTreeSet<Slot>,
    /// Statements, to follow the shadow.
    pub code: TokenStream,
}

pub(super) fn answers(sites: &Sites, findings: &[Finding]) -> Answers {
    let mut writer = Writer {
        lookups: Lookups::new(sites),
        text: String::new(),
        uses: Vec::new(),
        gates: BTreeMap::new(),
        messages: BTreeMap::new(),
    };
    findings
        .iter()
        .for_each(|finding| writer.count_uses(finding.guard));
    let reports: TokenStream = findings
        .iter()
        .map(|finding| writer.report(finding))
        .collect();
    let (slots, lookups) = writer.lookups.finish();
    let code = TokenStream::from_iter([lex(&(lookups + &writer.text)), reports]);
    Answers { slots, code }
}

fn lex(text: &str) -> TokenStream {
    text.parse().expect("generated code has valid tokens")
}

struct Writer<'s> {
    lookups: Lookups<'s>,
    text: String,
    /// By gate.
    uses: Vec<u32>,
    /// The gates that have a variable, and whether it holds their negation.
    gates: BTreeMap<usize, bool>,
    /// Each one's trait, and how many findings have had it.
    messages: BTreeMap<&'s Message, (String, usize)>,
}

impl<'s> Writer<'s> {
    fn count_uses(&mut self, guard: Guard) {
        self.uses.resize(self.uses.len().max(guard.index() + 1), 0);
        self.uses[guard.index()] += 1;
        if let (Gate::Both(left, right), 1) = (guard.gate(), self.uses[guard.index()]) {
            self.count_uses(left);
            self.count_uses(right);
        }
    }

    /// A cast that fails, at the finding's tokens, if its guard holds.
    fn report(&mut self, finding: &'s Finding) -> TokenStream {
        let (answer, is_negated) = self.guard(finding.guard, 0);
        let answer = lex(&(answer
            + if is_negated {
                ".excludes(__own::Yes)"
            } else {
                ""
            }));
        let (message, number) = self.message(&finding.message);
        let (first, last) = finding.ends;
        let method = lex(&format!(".report::<dyn {message}, {number}>"));
        let cast = lex(&format!("as &dyn {message};"));
        TokenStream::from_iter([
            quote_spanned!(first=> (#answer)),
            method,
            quote_spanned!(last=> ()),
            cast,
        ])
    }

    fn message(&mut self, wanted: &'s Message) -> (String, usize) {
        if let Some((name, count)) = self.messages.get_mut(wanted) {
            *count += 1;
            return (name.clone(), *count);
        }
        let name = match wanted {
            Message::Fixed(name) => format!("__own::messages::{name}"),
            Message::Written {
                message,
                label,
                note,
            } => {
                let name = format!("Contract{}", self.messages.len());
                // A pattern in a parameter's label may hold braces.
                let [message, label] =
                    [message, label].map(|text| text.replace('{', "{{").replace('}', "}}"));
                self.text += &format!(
                    "#[diagnostic::on_unimplemented(message = {message:?}, label = {label:?}, note = {note:?})] \
                     trait {name} {{}} #[diagnostic::do_not_recommend] impl {name} for __own::No {{}}"
                );
                name
            }
        };
        self.messages.insert(wanted, (name.clone(), 0));
        (name, 0)
    }

    /// An expression for `guard` or, if the flag is set, for its negation.
    fn guard(&mut self, guard: Guard, nesting: usize) -> (String, bool) {
        let index = guard.index();
        let (answer, is_negated) = match (guard.gate(), self.gates.get(&index)) {
            (_, Some(&is_negated)) => (format!("__gate_{index}"), is_negated),
            (Gate::Ask(question), _) => (self.lookups.ask(question), false),
            (Gate::Both(left, right), _) if self.uses[index] == 1 && nesting < MAX_NESTING => {
                self.both(left, right, nesting + 1)
            }
            (Gate::Both(left, right), _) => {
                let (value, is_negated) = self.both(left, right, 0);
                self.text += &format!("let __gate_{index} = {value};");
                self.gates.insert(index, is_negated);
                return self.guard(guard, nesting);
            }
            (Gate::Never, _) => ("__own::No".into(), false),
            (Gate::Carried(_), _) => unreachable!("findings are unrolled"),
        };
        (answer, is_negated != guard.is_negated())
    }

    fn both(&mut self, left: Guard, right: Guard, nesting: usize) -> (String, bool) {
        match (self.guard(left, nesting), self.guard(right, nesting)) {
            ((a, false), (b, false)) => (format!("{a}.and({b})"), false),
            ((a, true), (b, false)) | ((b, false), (a, true)) => {
                (format!("{a}.excludes({b})"), false)
            }
            ((a, true), (b, true)) => (format!("{a}.or({b})"), true),
        }
    }
}
