//! Evaluates optimized LLVM IR. Only here can a volatile store or a barrier be told from a fill
//! that merely happened to survive.

mod intrinsics;
mod module;
mod parse;
mod tokens;
mod types;

use crate::calls::{self, Signature};
use crate::memory::STACK_TOP;
use crate::path::{Flow, Path, Relation, Stop, not_understood};
use crate::value::{Operator, Value};
use module::Module;
use parse::{Callee, Function, Local, Operand, Operation, Source};

/// The IR of each crate in a build, the fixture first.
pub struct Program<'a> {
    modules: Vec<Module<'a>>,
}

struct Frame {
    module: usize,
    registers: Vec<Value>,
    stack_pointer: u64,
}

enum Outcome {
    Yield(Value),
    Jump(Local),
    Return(Value),
}

impl Frame {
    fn get(&self, operand: &Operand) -> Value {
        match operand.source {
            Source::Local(local) => self.registers[local].low(operand.width),
            Source::Constant(value) => value.low(operand.width),
        }
    }
}

impl<'a> Program<'a> {
    pub fn new(texts: impl Iterator<Item = &'a str>, pointer_width: u32) -> Self {
        let modules = texts.map(|text| Module::new(text, pointer_width)).collect();
        Self { modules }
    }

    pub fn run(&self, path: &mut Path, case: &str) -> Flow<()> {
        match self.modules[0].body(case) {
            Some(function) => self.enter(path, 0, function, &[], STACK_TOP).map(drop),
            None => not_understood(format!("{case} is not in the IR")),
        }
    }

    pub fn resolve<'n>(&'n self, module: usize, name: &'n str) -> &'n str {
        self.modules[module].resolve(name)
    }

    pub fn signature(&self, from: usize, name: &str) -> Option<&Signature> {
        self.modules[from].signature(name)
    }

    fn enter(
        &self,
        path: &mut Path,
        module: usize,
        function: &Function,
        arguments: &[Value],
        stack_pointer: u64,
    ) -> Flow<Value> {
        let mut frame = Frame {
            module,
            registers: vec![Value::UNKNOWN; function.blocks.len()],
            stack_pointer,
        };
        for (&parameter, &argument) in function.parameters.iter().zip(arguments) {
            frame.registers[parameter] = argument;
        }
        let (mut previous, mut block) = (function.entry, function.entry);
        'blocks: loop {
            // The phis of a block all read the values from before it.
            let mut phis = Vec::new();
            for instruction in &function.blocks[block] {
                path.place = instruction.text.clone();
                path.step()?;
                let outcome = match &instruction.operation {
                    Some(Operation::Phi(arms)) => {
                        let arm = arms.iter().find(|(from, _)| *from == previous);
                        let (_, value) = arm.expect("a phi has an arm for each way in");
                        phis.push((
                            instruction.result.expect("a phi has a name"),
                            frame.get(value),
                        ));
                        continue;
                    }
                    Some(operation) => {
                        while let Some((local, value)) = phis.pop() {
                            frame.registers[local] = value;
                        }
                        self.evaluate(path, &mut frame, operation)
                    }
                    None => return not_understood("this instruction"),
                };
                let targets = match instruction.operation {
                    Some(Operation::Call { targets, .. }) => targets,
                    _ => None,
                };
                let next = match (outcome, targets) {
                    (Err(Stop::Unwind), Some((_, landing_pad))) => landing_pad,
                    (Err(stop), _) => return Err(stop),
                    (Ok(Outcome::Return(value)), _) => return Ok(value),
                    (Ok(Outcome::Jump(target)), _) => target,
                    (Ok(Outcome::Yield(value)), _) => {
                        if let Some(result) = instruction.result {
                            frame.registers[result] = value;
                        }
                        match targets {
                            Some((normal, _)) => normal,
                            None => continue,
                        }
                    }
                };
                (previous, block) = (block, next);
                continue 'blocks;
            }
            return not_understood("a block with no end");
        }
    }

    fn evaluate(&self, path: &mut Path, frame: &mut Frame, operation: &Operation) -> Flow<Outcome> {
        use Operation::*;

        Ok(Outcome::Yield(match operation {
            Compute(a, operator, b) => {
                path.compute(frame.get(a), *operator, frame.get(b), a.width)?
            }
            Compare(a, condition, b) => Value::of(
                path.holds(frame.get(a), *condition, frame.get(b), a.width)?
                    .into(),
            ),
            Cast(value, width) => frame.get(value).low(*width),
            SignExtend(value) => frame.get(value).signed(value.width),
            Select([choice, yes, no]) => frame.get(if path.is_zero(frame.get(choice), 1)? {
                no
            } else {
                yes
            }),
            Extract(whole, offset, width) => frame.get(whole).field(*offset, *width),
            Insert(whole, offset, part) => {
                frame
                    .get(whole)
                    .with_field(*offset, part.width, frame.get(part))
            }
            Alloca(len) => {
                frame.stack_pointer -= len.next_multiple_of(16);
                Value::of(frame.stack_pointer)
            }
            Address(base, terms) => {
                let mut address = frame.get(base);
                for (index, stride) in terms {
                    let index = frame.get(index).signed(index.width);
                    let offset = index.apply(Operator::Multiply, Value::of(*stride), base.width);
                    address = path.compute(address, Operator::Add, offset, base.width)?;
                }
                address
            }
            Load { address, len } => path.memory.load(frame.get(address), *len)?,
            Store {
                address,
                value,
                volatile,
            } => {
                let len = value.width.div_ceil(8).into();
                path.memory
                    .store(frame.get(address), len, frame.get(value), *volatile)?;
                Value::UNKNOWN
            }
            Call {
                callee, arguments, ..
            } => self.call(path, frame, callee, arguments)?,
            Switch(choice, cases, default) => {
                for (case, target) in cases {
                    let equal = (Relation::Equal, true);
                    if path.holds(frame.get(choice), equal, frame.get(case), choice.width)? {
                        return Ok(Outcome::Jump(*target));
                    }
                }
                return Ok(Outcome::Jump(*default));
            }
            Return(value) => return Ok(Outcome::Return(frame.get(value))),
            Resume => return Err(Stop::Unwind),
            Unreachable => return Err(Stop::Unreachable),
            Phi(_) => unreachable!("`enter` evaluates phis"),
        }))
    }

    fn call(
        &self,
        path: &mut Path,
        frame: &Frame,
        callee: &Callee,
        operands: &[Operand],
    ) -> Flow<Value> {
        let arguments: Vec<_> = operands.iter().map(|operand| frame.get(operand)).collect();
        let name = match callee {
            Callee::Function(name) => name,
            Callee::Barrier => return intrinsics::barrier(path, &arguments),
            Callee::Assembly => return intrinsics::assembly(path, &arguments),
        };
        if let Some(intrinsic) = name.strip_prefix("llvm.") {
            let width = operands.first().map_or(0, |operand| operand.width);
            return intrinsics::call(path, intrinsic, &arguments, width);
        }
        let signature = self.signature(frame.module, name);
        let mut search = [frame.module].into_iter().chain(0..self.modules.len());
        let definition = search.find(|&module| self.modules[module].has_body(name));
        if let Some(role) = calls::role(name, signature, definition.is_some()) {
            return calls::play(path, (name, role), signature, &arguments, false);
        }
        let module = definition.expect("a function with no body has a role");
        let function = self.modules[module]
            .body(name)
            .expect("a definition has a body");
        self.enter(path, module, function, &arguments, frame.stack_pointer)
    }
}
