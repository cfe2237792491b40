//! WebAssembly, which has a stack of operands in place of registers, and does not unwind.

use super::listing::{Line, Listing};
use crate::memory::STACK_TOP;
use crate::path::{Condition, Flow, Path, Relation, Stop, not_understood};
use crate::value::{Operator, Value};
use crate::{calls, ir};
use std::collections::HashMap;

enum Instruction<'a> {
    Nothing,
    Constant(Value),
    Get(Variable),
    Set(Variable),
    Tee(Variable),
    Drop,
    Select,
    Compute(Operator, u32),
    Compare(Condition, u32),
    IsZero(u32),
    LeadingZeros(u32),
    /// Keeps the low `from` bits, and extends them to `to`.
    Resize {
        from: u32,
        signed: bool,
        to: u32,
    },
    Load {
        offset: Value,
        from: u32,
        signed: bool,
        to: u32,
    },
    Store {
        offset: Value,
        width: u32,
    },
    Fill,
    Copy,
    /// These go to a line.
    Branch(usize),
    BranchIf(usize),
    BranchTable(Vec<usize>),
    Call(&'a str),
    Return,
    Unreachable,
}

#[derive(Clone, Copy)]
enum Variable {
    StackPointer,
    Local(usize),
}

struct Module<'a> {
    listing: Listing<'a, Instruction<'a>>,
    /// For each function, how many parameters and results it has.
    arities: HashMap<&'a str, (usize, usize)>,
}

/// The assembly of each crate in a build, in the order of `ir`.
pub struct Program<'a> {
    modules: Vec<Module<'a>>,
    ir: &'a ir::Program<'a>,
}

struct Machine {
    operands: Vec<Value>,
    stack_pointer: Value,
}

impl Machine {
    fn pop<const N: usize>(&mut self) -> [Value; N] {
        let top = *self
            .operands
            .last_chunk()
            .expect("valid code has its operands");
        self.operands.truncate(self.operands.len() - N);
        top
    }

    fn variable<'v>(&'v mut self, locals: &'v mut Vec<Value>, variable: Variable) -> &'v mut Value {
        match variable {
            Variable::StackPointer => &mut self.stack_pointer,
            Variable::Local(index) => {
                if index >= locals.len() {
                    locals.resize(index + 1, Value::ZERO);
                }
                &mut locals[index]
            }
        }
    }

    /// Any instruction that goes on to the next line, other than a call.
    fn execute(
        &mut self,
        path: &mut Path,
        locals: &mut Vec<Value>,
        instruction: &Instruction,
    ) -> Flow<()> {
        use Instruction::*;

        let resize = |value: Value, from, signed, to| match signed {
            true => value.signed(from).low(to),
            false => value.low(from),
        };
        let result = match *instruction {
            Nothing => None,
            Constant(value) => Some(value),
            Get(variable) => Some(*self.variable(locals, variable)),
            Set(variable) | Tee(variable) => {
                let [value] = self.pop();
                *self.variable(locals, variable) = value;
                matches!(instruction, Tee(_)).then_some(value)
            }
            Drop => {
                let [_] = self.pop();
                None
            }
            Select => {
                let [yes, no, choice] = self.pop();
                Some(if path.is_zero(choice, 32)? { no } else { yes })
            }
            Compute(operator, width) => {
                let [a, mut b] = self.pop();
                if let Operator::ShiftLeft | Operator::ShiftRight | Operator::ShiftRightSigned =
                    operator
                {
                    b = b.low(width.ilog2());
                }
                Some(path.compute(a, operator, b, width)?)
            }
            Compare(condition, width) => {
                let [a, b] = self.pop();
                Some(Value::of(path.holds(a, condition, b, width)?.into()))
            }
            IsZero(width) => Some(Value::of(path.is_zero(self.pop::<1>()[0], width)?.into())),
            LeadingZeros(width) => Some(self.pop::<1>()[0].leading_zeros(width)),
            Resize { from, signed, to } => Some(resize(self.pop::<1>()[0], from, signed, to)),
            Load {
                offset,
                from,
                signed,
                to,
            } => {
                let address = path.compute(self.pop::<1>()[0], Operator::Add, offset, 32)?;
                Some(resize(
                    path.memory.load(address, (from / 8).into())?,
                    from,
                    signed,
                    to,
                ))
            }
            Store { offset, width } => {
                let [base, value] = self.pop();
                let address = path.compute(base, Operator::Add, offset, 32)?;
                path.memory
                    .store(address, (width / 8).into(), value, true)?;
                None
            }
            Fill => {
                let [target, byte, len] = self.pop();
                path.memory.fill(target, len, byte, true)?;
                None
            }
            Copy => {
                let [target, source, len] = self.pop();
                path.memory.copy(target, source, len, true)?;
                None
            }
            _ => unreachable!("`Program::enter` evaluates the flow of control"),
        };
        self.operands.extend(result);
        Ok(())
    }
}

impl<'a> Program<'a> {
    pub fn new(texts: impl Iterator<Item = &'a str>, ir: &'a ir::Program<'a>) -> Self {
        let module = |text| {
            let listing = Listing::new(text);
            let arities = listing
                .lines
                .iter()
                .filter_map(|line| arity(line))
                .collect();
            Module { listing, arities }
        };
        let modules = texts.map(module).collect();
        Self { modules, ir }
    }

    pub fn run(&self, path: &mut Path, case: &str) -> Flow<()> {
        let mut machine = Machine {
            operands: Vec::new(),
            stack_pointer: Value::of(STACK_TOP),
        };
        match self.find(0, case) {
            Some(start) => self.enter(path, &mut machine, start, Vec::new()),
            None => not_understood(format!("{case} is not in the assembly")),
        }
    }

    fn find(&self, from: usize, name: &str) -> Option<(usize, usize)> {
        let mut search = [from].into_iter().chain(0..self.modules.len());
        search.find_map(|module| {
            let line = self.modules[module]
                .listing
                .label(self.ir.resolve(module, name))?;
            Some((module, line))
        })
    }

    fn enter(
        &self,
        path: &mut Path,
        machine: &mut Machine,
        (module, mut line): (usize, usize),
        mut locals: Vec<Value>,
    ) -> Flow<()> {
        let listing = &self.modules[module].listing;
        loop {
            line += 1;
            let parse = |mnemonic, operands: &[_]| parse(&listing.lines, line, mnemonic, operands);
            let instruction = match listing.line(line, parse) {
                Line::Blank => continue,
                Line::EndOfFunction => return not_understood("a function with no end"),
                Line::Instruction(text, instruction) => {
                    path.place = text.clone();
                    path.step()?;
                    instruction
                }
            };
            match instruction {
                Some(Instruction::Branch(target)) => line = *target,
                Some(Instruction::BranchIf(target)) => {
                    if !path.is_zero(machine.pop::<1>()[0], 32)? {
                        line = *target;
                    }
                }
                Some(Instruction::BranchTable(targets)) => {
                    let ([choice], mut index) = (machine.pop(), 0);
                    let equal = (Relation::Equal, true);
                    while index + 1 < targets.len()
                        && !path.holds(choice, equal, Value::of(index as u64), 32)?
                    {
                        index += 1;
                    }
                    line = targets[index];
                }
                Some(Instruction::Call(name)) => self.call(path, machine, module, name)?,
                Some(Instruction::Return) => return Ok(()),
                Some(Instruction::Unreachable) => return Err(Stop::Unreachable),
                Some(other) => machine.execute(path, &mut locals, other)?,
                None => return not_understood("this instruction"),
            }
        }
    }

    fn call(&self, path: &mut Path, machine: &mut Machine, from: usize, name: &str) -> Flow<()> {
        let Some(&(parameters, results @ ..=1)) = self.modules[from].arities.get(name) else {
            return not_understood(format!("the type of {name}"));
        };
        let base = machine.operands.len() - parameters;
        let arguments = machine.operands.split_off(base);
        let (signature, body) = (self.ir.signature(from, name), self.find(from, name));
        let result = match calls::role(name, signature, body.is_some()) {
            Some(role) => Some(calls::play(
                path,
                (name, role),
                signature,
                &arguments,
                true,
            )?),
            None => {
                let start = body.expect("a function with no body has a role");
                self.enter(path, machine, start, arguments)?;
                machine.operands.last().copied()
            }
        };
        machine.operands.truncate(base);
        machine.operands.extend(result.filter(|_| results == 1));
        Ok(())
    }
}

/// Reads `.functype name (i32, i32) -> (i32)`.
fn arity(line: &str) -> Option<(&str, (usize, usize))> {
    let (name, types) = line.strip_prefix(".functype\t")?.split_once(' ')?;
    let (parameters, results) = types.split_once(" -> ")?;
    let count = |list: &str| list.split(',').filter(|item| *item != "()").count();
    Some((name, (count(parameters), count(results))))
}

/// Where a branch on `line` goes: to the end of the enclosing block `depth`, or to a loop's start.
fn branch_target(lines: &[&str], line: usize, depth: &str) -> Option<usize> {
    let nesting = |index: usize| match lines[index].split_whitespace().next() {
        Some("block" | "loop") => 1,
        Some("end_block" | "end_loop") => -1,
        _ => 0,
    };
    let leave = |mut levels: i32, direction: i32, indices: &mut dyn Iterator<Item = usize>| {
        Iterator::find(&mut { indices }, |&index| {
            levels += direction * nesting(index);
            levels == 0
        })
    };
    let levels = depth.trim_matches(['{', '}']).parse::<i32>().ok()? + 1;
    let end = leave(levels, 1, &mut (line..lines.len()))?;
    match lines[end] {
        "end_loop" => leave(levels, -1, &mut (0..line).rev()),
        _ => Some(end),
    }
}

fn parse<'a>(
    lines: &[&str],
    line: usize,
    mnemonic: &str,
    operands: &[&'a str],
) -> Option<Instruction<'a>> {
    use Instruction::*;

    let target = |depth| branch_target(lines, line, depth);
    let local = |index: &str| index.parse().ok().map(Variable::Local);
    Some(match (mnemonic, operands) {
        ("block" | "loop" | "end_block" | "end_loop", _) => Nothing,
        ("local.get", [index]) => Get(local(index)?),
        ("local.set", [index]) => Set(local(index)?),
        ("local.tee", [index]) => Tee(local(index)?),
        ("global.get", ["__stack_pointer"]) => Get(Variable::StackPointer),
        ("global.set", ["__stack_pointer"]) => Set(Variable::StackPointer),
        ("drop", []) => Drop,
        ("memory.fill", _) => Fill,
        ("memory.copy", _) => Copy,
        ("br", [depth]) => Branch(target(depth)?),
        ("br_if", [depth]) => BranchIf(target(depth)?),
        ("br_table", _) => BranchTable(
            operands
                .iter()
                .map(|depth| target(depth))
                .collect::<Option<_>>()?,
        ),
        ("call", [name]) => Call(name),
        ("return" | "end_function", []) => Return,
        ("unreachable", []) => Unreachable,
        _ => {
            let (width, operation) = mnemonic.strip_prefix('i')?.split_once('.')?;
            // A symbol is an unknown number; `:p2align` is a hint.
            let immediate = operands.first().and_then(|text| text.split(':').next());
            let immediate = immediate.and_then(Value::parse).unwrap_or(Value::UNKNOWN);
            numeric(operation, width.parse().ok()?, immediate)?
        }
    })
}

fn numeric(operation: &str, width: u32, immediate: Value) -> Option<Instruction<'static>> {
    use Instruction::*;

    let signed = operation.ends_with("_s");
    let stem = operation.trim_end_matches("_s").trim_end_matches("_u");
    let narrowed = |prefix: &str| match stem.strip_prefix(prefix)? {
        "" => Some(width),
        bits => bits.trim_start_matches("_i").parse().ok(),
    };
    let (below, above) = match signed {
        true => (Relation::Less, Relation::Greater),
        false => (Relation::Below, Relation::Above),
    };
    Some(match stem {
        "const" => Constant(immediate.low(width)),
        "select" => Select,
        "add" => Compute(Operator::Add, width),
        "sub" => Compute(Operator::Subtract, width),
        "mul" => Compute(Operator::Multiply, width),
        "div" if !signed => Compute(Operator::Divide, width),
        "rem" if !signed => Compute(Operator::Remainder, width),
        "and" => Compute(Operator::And, width),
        "or" => Compute(Operator::Or, width),
        "xor" => Compute(Operator::Xor, width),
        "shl" => Compute(Operator::ShiftLeft, width),
        "shr" if signed => Compute(Operator::ShiftRightSigned, width),
        "shr" => Compute(Operator::ShiftRight, width),
        "clz" => LeadingZeros(width),
        "eqz" => IsZero(width),
        "eq" | "ne" => Compare((Relation::Equal, stem == "eq"), width),
        "lt" | "ge" => Compare((below, stem == "lt"), width),
        "gt" | "le" => Compare((above, stem == "gt"), width),
        "wrap_i64" => Resize {
            from: 32,
            signed,
            to: 32,
        },
        _ if stem.starts_with("extend") => Resize {
            from: narrowed("extend")?,
            signed,
            to: width,
        },
        _ if stem.starts_with("load") => Load {
            offset: immediate,
            from: narrowed("load")?,
            signed,
            to: width,
        },
        _ => Store {
            offset: immediate,
            width: narrowed("store")?,
        },
    })
}
