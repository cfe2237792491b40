//! x86-64, in Intel syntax.

use super::flags::{Flags, Test};
use super::{Next, Processor, Target};
use crate::calls::Signature;
use crate::memory::{STACK_TOP, after};
use crate::path::{Flow, Path, Relation, Stop, not_understood};
use crate::value::{Operator, Value};

const RAX: usize = 0;
const RCX: usize = 1;
const RDX: usize = 2;
const RSP: usize = 4;
const RSI: usize = 6;
const RDI: usize = 7;
const XMM: usize = 16;
/// After the 32 vector registers come the 8 mask registers.
const MASKS: usize = XMM + 32;

#[derive(Clone)]
pub struct X86 {
    registers: [Value; MASKS + 8],
    flags: Flags,
    is_windows: bool,
}

pub enum Operand<'a> {
    Register {
        index: usize,
        width: u32,
    },
    Constant(Value),
    /// The sum of each part times its scale.
    Memory {
        terms: Vec<(Operand<'a>, u64)>,
        width: u32,
    },
    /// A label, or the address of a symbol.
    Symbol(&'a str),
}

pub struct Instruction<'a> {
    mnemonic: &'a str,
    /// The condition of `j`, `set` or `cmov`, which is then not part of `mnemonic`.
    test: Option<Test>,
    operands: Vec<Operand<'a>>,
}

fn register(name: &str) -> Option<Operand<'static>> {
    const NAMES: [(u32, [&str; 8]); 4] = [
        (64, ["rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi"]),
        (32, ["eax", "ecx", "edx", "ebx", "esp", "ebp", "esi", "edi"]),
        (16, ["ax", "cx", "dx", "bx", "sp", "bp", "si", "di"]),
        (8, ["al", "cl", "dl", "bl", "spl", "bpl", "sil", "dil"]),
    ];
    let numbered = |prefix: &str, suffix: &str, first: usize, width: u32| {
        let number: usize = name
            .strip_prefix(prefix)?
            .strip_suffix(suffix)?
            .parse()
            .ok()?;
        Some((first + number, width))
    };
    let (index, width) = NAMES
        .iter()
        .find_map(|(width, names)| Some((names.iter().position(|it| *it == name)?, *width)))
        .or(numbered("r", "", 0, 64))
        .or(numbered("r", "d", 0, 32))
        .or(numbered("r", "w", 0, 16))
        .or(numbered("r", "b", 0, 8))
        .or(numbered("xmm", "", XMM, 128))
        .or(numbered("ymm", "", XMM, 256))
        .or(numbered("k", "", MASKS, 64))?;
    Some(Operand::Register { index, width })
}

fn operand(text: &str) -> Option<Operand<'_>> {
    let Some((size, address)) = text.strip_suffix(']').and_then(|text| text.split_once('[')) else {
        // Registers that the gate does not have must not pass for symbols.
        let is_register = text.len() == 2 || text.starts_with("zmm");
        let symbol = text.trim_start_matches("offset ").trim_end_matches("@PLT");
        return register(text)
            .or(Value::parse(text).map(Operand::Constant))
            .or((!is_register).then_some(Operand::Symbol(symbol.trim_matches('"'))));
    };
    if let Some(symbol) = address.strip_suffix("@GOTPCREL") {
        return Some(Operand::Symbol(symbol.strip_prefix("rip + ")?));
    }
    let width = match size.split(' ').next()? {
        "byte" => 8,
        "word" => 16,
        "dword" => 32,
        "qword" | "" => 64,
        "xmmword" => 128,
        "ymmword" => 256,
        _ => return None,
    };
    let mut terms = Vec::new();
    if size.ends_with(':') {
        terms.push((Operand::Symbol("segment"), 1));
    }
    let mut sign = 1_u64;
    for term in address.split(' ') {
        match (term, term.split_once('*')) {
            ("+", _) => sign = 1,
            ("-", _) => sign = u64::MAX,
            (_, Some((scale, index))) => terms.push((register(index)?, scale.parse().ok()?)),
            (_, None) => terms.push((operand(term)?, sign)),
        }
    }
    Some(Operand::Memory { terms, width })
}

impl Operand<'_> {
    fn width(&self) -> u32 {
        match *self {
            Self::Register { width, .. } | Self::Memory { width, .. } => width,
            Self::Constant(_) | Self::Symbol(_) => 64,
        }
    }

    fn is_same_register(&self, other: &Self) -> bool {
        matches!((self, other), (Self::Register { index: a, .. }, Self::Register { index: b, .. }) if a == b)
    }
}

impl X86 {
    pub fn new(is_windows: bool) -> Self {
        let mut registers = [Value::UNKNOWN; MASKS + 8];
        registers[RSP] = Value::of(STACK_TOP - 8);
        Self {
            registers,
            flags: Flags::Unknown,
            is_windows,
        }
    }

    fn address(&self, path: &mut Path, terms: &[(Operand, u64)]) -> Flow<Value> {
        let mut sum = Value::ZERO;
        for (part, scale) in terms {
            let term = self
                .read(path, part)?
                .apply(Operator::Multiply, Value::of(*scale), 64);
            sum = path.compute(sum, Operator::Add, term, 64)?;
        }
        Ok(sum)
    }

    fn read(&self, path: &mut Path, operand: &Operand) -> Flow<Value> {
        match operand {
            Operand::Register { index, width } => Ok(self.registers[*index].low(*width)),
            Operand::Constant(value) => Ok(*value),
            Operand::Symbol(symbol) => Ok(Value::named(symbol)),
            Operand::Memory { terms, width } => {
                let address = self.address(path, terms)?;
                path.memory.load(address, (width / 8).into())
            }
        }
    }

    fn write(&mut self, path: &mut Path, operand: &Operand, value: Value) -> Flow<()> {
        match *operand {
            Operand::Register {
                index,
                width: width @ (8 | 16),
            } => {
                self.registers[index] = self.registers[index].with_field(0, width, value);
            }
            Operand::Register { index, width } => self.registers[index] = value.low(width),
            Operand::Memory { ref terms, width } => {
                let address = self.address(path, terms)?;
                path.memory
                    .store(address, (width / 8).into(), value, true)?;
            }
            _ => return not_understood("a write to a constant"),
        }
        Ok(())
    }

    fn move_stack_pointer(&mut self, by: i64) {
        self.registers[RSP] = after(self.registers[RSP], by as u64);
    }

    /// The value that an instruction gives its first operand.
    fn result(&mut self, path: &mut Path, instruction: &Instruction) -> Flow<Value> {
        use Operator::*;

        let Instruction {
            mnemonic,
            test,
            operands,
        } = instruction;
        let width = operands.first().map_or(0, Operand::width);
        let passes = |path: &mut Path, test: Test| self.flags.pass(test, path);
        match (*mnemonic, &operands[..], *test) {
            (
                "mov" | "movabs" | "movzx" | "movaps" | "movups" | "movdqa" | "movdqu",
                [_, source],
                _,
            ) => {
                return self.read(path, source);
            }
            ("movq", [_, source], _) => return Ok(self.read(path, source)?.low(64)),
            ("movd", [_, source], _) => return Ok(self.read(path, source)?.low(32)),
            ("movsx" | "movsxd", [_, source], _) => {
                return Ok(self.read(path, source)?.signed(source.width()));
            }
            ("lea", [_, Operand::Memory { terms, .. }], _) => return self.address(path, terms),
            ("set", [_], Some(test)) => return Ok(Value::of(passes(path, test)?.into())),
            ("cmov", [old, new], Some(test)) => {
                let chosen = if passes(path, test)? { new } else { old };
                return self.read(path, chosen);
            }
            ("xorps" | "vxorps" | "pxor" | "vpxord" | "kxorw", [.., a, b], _)
                if a.is_same_register(b) =>
            {
                return Ok(Value::ZERO);
            }
            ("not", [a], _) => {
                let value = self.read(path, a)?;
                return path.compute(value, Xor, Value::of(!0), width);
            }
            ("pop", [_], _) => {
                let value = path.memory.load(self.registers[RSP], 8)?;
                self.move_stack_pointer(8);
                return Ok(value);
            }
            _ => {}
        }

        let (a, b) = match &operands[..] {
            [a, b] if matches!(*mnemonic, "xor" | "sbb") && a.is_same_register(b) => {
                (Value::ZERO, Value::ZERO)
            }
            [a] => (self.read(path, a)?, Value::of(1)),
            [.., a, b] => (self.read(path, a)?, self.read(path, b)?),
            [] => return not_understood("this instruction"),
        };
        let carry = |path: &mut Path| {
            let carry = passes(path, Test::Order((Relation::Below, true)))?;
            Flow::Ok(b.apply(Add, Value::of(carry.into()), width))
        };
        let count = b.low(if width == 64 { 6 } else { 5 });
        let (a, operator, b) = match *mnemonic {
            "add" | "inc" => (a, Add, b),
            "sub" | "cmp" | "dec" => (a, Subtract, b),
            "neg" => (Value::ZERO, Subtract, a),
            "adc" => (a, Add, carry(path)?),
            "sbb" => (a, Subtract, carry(path)?),
            "imul" if operands.len() > 1 => (a, Multiply, b),
            "and" | "test" => (a, And, b),
            "or" => (a, Or, b),
            "xor" => (a, Xor, b),
            "shl" => (a, ShiftLeft, count),
            "shr" => (a, ShiftRight, count),
            "sar" => (a, ShiftRightSigned, count),
            "bsr" if b == Value::ZERO => (a, Or, b),
            "bsr" => (
                Value::of((width - 1).into()),
                Subtract,
                b.leading_zeros(width),
            ),
            _ => return not_understood("this instruction"),
        };
        let result = match *mnemonic {
            "cmp" => Value::UNKNOWN,
            "test" if a == b => a,
            _ => path.compute(a, operator, b, width)?,
        };
        self.flags = match *mnemonic {
            "sub" | "cmp" | "neg" => Flags::Difference(a, b, width),
            "add" => Flags::Sum {
                a,
                b,
                width,
                carry_is_below: true,
            },
            "and" | "test" | "or" | "xor" => Flags::Difference(result, Value::ZERO, width),
            "inc" | "dec" | "shl" | "shr" | "sar" => Flags::Result(result, width),
            _ => Flags::Unknown,
        };
        Ok(result)
    }
}

impl Processor for X86 {
    type Instruction<'a> = Instruction<'a>;

    fn parse<'a>(mnemonic: &'a str, operands: &[&'a str]) -> Option<Instruction<'a>> {
        let conditional = ["j", "set", "cmov"]
            .into_iter()
            .find_map(|stem| Some((stem, Test::parse(mnemonic.strip_prefix(stem)?)?)));
        Some(Instruction {
            mnemonic: conditional.map_or(mnemonic, |(stem, _)| stem),
            test: conditional.map(|(_, test)| test),
            operands: operands
                .iter()
                .map(|text| operand(text))
                .collect::<Option<_>>()?,
        })
    }

    fn fetched_symbol<'a>(instruction: &Self::Instruction<'a>) -> Option<&'a str> {
        match instruction.operands[..] {
            [_, Operand::Symbol(symbol)] => Some(symbol),
            _ => None,
        }
    }

    fn execute<'a>(
        &mut self,
        path: &mut Path,
        instruction: &Self::Instruction<'a>,
    ) -> Flow<Next<'a>> {
        let target = |path: &mut Path, operand: &Operand<'a>| match *operand {
            Operand::Symbol(symbol) => Ok(Target::Symbol(symbol)),
            _ => self.read(path, operand).map(Target::Register),
        };
        match (
            instruction.mnemonic,
            &instruction.operands[..],
            instruction.test,
        ) {
            ("j", _, Some(test)) if !self.flags.pass(test, path)? => {}
            ("j" | "jmp", [to], _) => return target(path, to).map(Next::Jump),
            ("call", [to], _) => return target(path, to).map(Next::Call),
            ("ret", [], _) => return Ok(Next::Return),
            ("ud2" | "int3", ..) => return Err(Stop::Unreachable),
            // The prefixes pad a call to `__tls_get_addr`.
            ("nop" | "vzeroupper" | "data16" | "rex64", [], _) => {}
            ("push", [source], _) => {
                let value = self.read(path, source)?;
                self.move_stack_pointer(-8);
                path.memory.store(self.registers[RSP], 8, value, true)?;
            }
            // Wider than a value. These only copy secret bytes, which are unknown in any case.
            (
                "vmovups",
                [
                    Operand::Register { index, .. },
                    Operand::Memory { terms, width: 256 },
                ],
                _,
            ) => {
                let address = self.address(path, terms)?;
                path.memory
                    .copy(Value::UNKNOWN, address, Value::of(32), true)?;
                self.registers[*index] = Value::UNKNOWN;
            }
            ("vmovups", [Operand::Memory { terms, width: 256 }, _], _) => {
                let address = self.address(path, terms)?;
                path.memory
                    .fill(address, Value::of(32), Value::UNKNOWN, true)?;
            }
            (_, operands, _) if operands.iter().any(|it| it.width() > 128) => {
                return not_understood("this instruction");
            }
            ("mul", [factor], _) if factor.width() == 64 => {
                let factor = self.read(path, factor)?;
                let product = path.compute(self.registers[RAX], Operator::Multiply, factor, 128)?;
                self.registers[RAX] = product.low(64);
                self.registers[RDX] = product.field(64, 64);
                self.flags = Flags::Product(!path.is_zero(self.registers[RDX], 64)?);
            }
            ("cmp" | "test", ..) => _ = self.result(path, instruction)?,
            (_, [first, ..], _) => {
                let result = self.result(path, instruction)?;
                self.write(path, first, result)?;
            }
            _ => return not_understood("this instruction"),
        }
        Ok(Next::Line)
    }

    fn enter(&mut self) {
        self.move_stack_pointer(-8);
    }

    fn leave(&mut self) {
        self.move_stack_pointer(8);
    }

    fn arguments(&self, _: Option<&Signature>) -> Vec<Value> {
        let order: &[usize] = match self.is_windows {
            true => &[RCX, RDX, 8, 9],
            false => &[RDI, RSI, RDX, RCX, 8, 9],
        };
        order.iter().map(|&index| self.registers[index]).collect()
    }

    /// Windows keeps room there for the arguments in registers too.
    fn stack_argument(&self, number: usize) -> Option<Value> {
        let index = if self.is_windows { number } else { number - 6 };
        Some(after(self.registers[RSP], 8 + 8 * index as u64))
    }

    fn finish_call(&mut self, result: Value) {
        self.registers[RCX..=RDX].fill(Value::UNKNOWN);
        self.registers[8..12].fill(Value::UNKNOWN);
        if self.is_windows {
            self.registers[XMM..XMM + 6].fill(Value::UNKNOWN);
        } else {
            self.registers[RSI..=RDI].fill(Value::UNKNOWN);
            self.registers[XMM..XMM + 16].fill(Value::UNKNOWN);
        }
        self.registers[RAX] = result;
        self.flags = Flags::Unknown;
    }

    fn enter_funclet(&mut self) {
        let frame = self.registers[RSP];
        self.registers.fill(Value::UNKNOWN);
        self.registers[RDX] = frame;
        // Below the frame, past a return address and the room for four arguments.
        self.registers[RSP] = after(frame, -40_i64 as u64);
    }
}
