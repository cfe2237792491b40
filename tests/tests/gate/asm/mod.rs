//! Evaluates the assembly. No optimizer comes after it, so every store here counts.

pub mod aarch64;
mod flags;
mod listing;
mod unwind;
pub mod wasm;
pub mod x86_64;

use crate::calls::{self, Signature};
use crate::ir;
use crate::path::{Flow, Path, Stop, not_understood};
use crate::value::Value;
use listing::{Line, Listing};
use std::cell::RefCell;
use unwind::Cleanup;

/// Where an instruction sends the processor.
pub enum Next<'a> {
    Line,
    /// To a label, or to a function as a tail call.
    Jump(Target<'a>),
    Call(Target<'a>),
    Return,
}

#[derive(Clone, Copy)]
pub enum Target<'a> {
    Symbol(&'a str),
    Register(Value),
}

/// A processor with registers and a calling convention.
pub trait Processor: Clone {
    type Instruction<'a>;

    fn parse<'a>(mnemonic: &'a str, operands: &[&'a str]) -> Option<Self::Instruction<'a>>;
    /// The function whose address `instruction` fetches, if any.
    fn fetched_symbol<'a>(instruction: &Self::Instruction<'a>) -> Option<&'a str>;
    fn execute<'a>(
        &mut self,
        path: &mut Path,
        instruction: &Self::Instruction<'a>,
    ) -> Flow<Next<'a>>;

    /// Does to the stack what a call does.
    fn enter(&mut self);
    /// Does to the stack what a return does.
    fn leave(&mut self);
    fn arguments(&self, signature: Option<&Signature>) -> Vec<Value>;
    /// Where the argument with this number lies on the stack, after [`enter`](Self::enter).
    fn stack_argument(&self, _number: usize) -> Option<Value> {
        None
    }
    /// Forgets the registers that a callee need not preserve, and sets the result.
    fn finish_call(&mut self, result: Value);
    /// Prepares for a funclet of the current frame.
    fn enter_funclet(&mut self) {
        unreachable!("only Windows has funclets");
    }
}

/// The assembly of each crate in a build, in the order of `ir`.
pub struct Program<'a, P: Processor> {
    listings: Vec<Listing<'a, P::Instruction<'a>>>,
    ir: &'a ir::Program<'a>,
    at_entry: P,
    /// Apple's assembler puts `_` before each name.
    prefix: &'static str,
    /// The functions whose addresses have been in a register, by the names of those unknowns.
    fetched: RefCell<Vec<(u64, &'a str)>>,
}

impl<'a, P: Processor> Program<'a, P> {
    pub fn new(
        texts: impl Iterator<Item = &'a str>,
        ir: &'a ir::Program<'a>,
        at_entry: P,
        prefix: &'static str,
    ) -> Self {
        Self {
            listings: texts.map(Listing::new).collect(),
            ir,
            at_entry,
            prefix,
            fetched: RefCell::default(),
        }
    }

    pub fn run(&self, path: &mut Path, case: &str) -> Flow<()> {
        match self.find(0, case) {
            Some((module, line)) => self.run_from(path, &mut self.at_entry.clone(), module, line),
            None => not_understood(format!("{case} is not in the assembly")),
        }
    }

    fn find(&self, from: usize, name: &str) -> Option<(usize, usize)> {
        let mut search = [from].into_iter().chain(0..self.listings.len());
        search.find_map(|module| {
            let name = self.ir.resolve(module, name);
            let line = self.listings[module].label(&format!("{}{name}", self.prefix))?;
            Some((module, line))
        })
    }

    /// Runs until the current function returns.
    fn run_from(
        &self,
        path: &mut Path,
        processor: &mut P,
        module: usize,
        mut line: usize,
    ) -> Flow<()> {
        let listing = &self.listings[module];
        loop {
            line += 1;
            let instruction =
                match listing.line(line, |mnemonic, operands| self.parse(mnemonic, operands)) {
                    Line::Blank => continue,
                    Line::EndOfFunction => return Err(Stop::Unreachable),
                    Line::Instruction(text, instruction) => {
                        path.place = text.clone();
                        path.step()?;
                        instruction
                    }
                };
            let Some(instruction) = instruction else {
                return not_understood("this instruction");
            };
            match processor.execute(path, instruction)? {
                Next::Line => {}
                Next::Return => {
                    processor.leave();
                    return Ok(());
                }
                Next::Jump(Target::Symbol(label)) if label.starts_with(['.', 'L']) => {
                    line = listing.label(label).expect("a local label is in its file");
                }
                Next::Jump(target) => return self.transfer(path, processor, module, target),
                Next::Call(target) => {
                    let at_call = processor.clone();
                    processor.enter();
                    match self.transfer(path, processor, module, target) {
                        Err(Stop::Unwind) => {
                            *processor = at_call;
                            line = self.unwind(path, processor, module, line)?;
                        }
                        other => other?,
                    }
                }
            }
        }
    }

    fn parse(&self, mnemonic: &'a str, operands: &[&'a str]) -> Option<P::Instruction<'a>> {
        let instruction = P::parse(mnemonic, operands)?;
        let symbol = P::fetched_symbol(&instruction);
        let entry = symbol.map(|symbol| (Value::named(symbol).name, symbol));
        self.fetched.borrow_mut().extend(entry);
        Some(instruction)
    }

    fn transfer(
        &self,
        path: &mut Path,
        processor: &mut P,
        from: usize,
        target: Target,
    ) -> Flow<()> {
        let symbol = match target {
            Target::Symbol(symbol) => symbol,
            Target::Register(value) => {
                match self
                    .fetched
                    .borrow()
                    .iter()
                    .find(|(name, _)| *name == value.name)
                {
                    Some(&(_, symbol)) => symbol,
                    None => return not_understood("a jump to an unknown address"),
                }
            }
        };
        let name = symbol.strip_prefix(self.prefix).unwrap_or(symbol);
        let (signature, body) = (self.ir.signature(from, name), self.find(from, name));
        let Some(role) = calls::role(name, signature, body.is_some()) else {
            let (module, line) = body.expect("a function with no body has a role");
            return self.run_from(path, processor, module, line);
        };
        let mut arguments = processor.arguments(signature);
        for number in arguments.len()..signature.map_or(0, |it| it.pointee_lens.len()) {
            if let Some(address) = processor.stack_argument(number) {
                arguments.push(path.memory.load(address, 8)?);
            }
        }
        processor.finish_call(calls::play(
            path,
            (name, role),
            signature,
            &arguments,
            true,
        )?);
        processor.leave();
        Ok(())
    }

    /// Returns the line of the landing pad, or else leaves the frame.
    fn unwind(
        &self,
        path: &mut Path,
        processor: &mut P,
        module: usize,
        call: usize,
    ) -> Flow<usize> {
        processor.finish_call(Value::UNKNOWN);
        match unwind::cleanup(&self.listings[module], call) {
            Some(Cleanup::LandingPad(line)) => Ok(line),
            Some(Cleanup::Funclets(funclets)) => {
                for line in funclets {
                    let mut processor = processor.clone();
                    processor.enter_funclet();
                    self.run_from(path, &mut processor, module, line)?;
                }
                Err(Stop::Unwind)
            }
            Some(Cleanup::Abort) => Err(Stop::Abort),
            None => not_understood("the unwind table"),
        }
    }
}
