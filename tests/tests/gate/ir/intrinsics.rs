//! LLVM's built-in functions, and inline assembly.

use crate::ledger::Written;
use crate::path::{Flow, Path, Relation, Stop, not_understood};
use crate::value::{Operator, Value};

/// The optimizer must assume that a barrier reads all of any allocation that it is pointed at.
pub fn barrier(path: &mut Path, arguments: &[Value]) -> Flow<Value> {
    for &argument in arguments {
        if let Some(secret) = path.memory.secret(argument) {
            secret.barrier();
        }
    }
    Ok(Value::UNKNOWN)
}

/// Real instructions are not read here, so they may write anything to a secret that they are given.
pub fn assembly(path: &mut Path, arguments: &[Value]) -> Flow<Value> {
    for &argument in arguments {
        if let Some(secret) = path.memory.secret(argument) {
            secret.write(0, secret.capacity, Written::Anything)?;
        } else if path.memory.follows(argument) {
            return not_understood("a stack address passed to inline assembly");
        }
    }
    Ok(Value::UNKNOWN)
}

/// `name` comes without its `llvm.`, and `width` is that of the first argument.
pub fn call(path: &mut Path, name: &str, arguments: &[Value], width: u32) -> Flow<Value> {
    let mut words = name.split('.');
    let (family, kind) = (words.next().unwrap_or(""), words.next().unwrap_or(""));
    let below = |path: &mut Path, a, b| path.holds(a, (Relation::Below, true), b, width);
    // The flag of a `with.overflow` result is the second field of a pair.
    let with_flag = |value: Value, flag: bool| value.with_field(width, 8, Value::of(flag.into()));
    Ok(match (family, kind, arguments) {
        ("lifetime", ..) | ("dbg", ..) | ("experimental", "noalias", _) => Value::UNKNOWN,
        ("assume", _, &[Value::ZERO]) => return Err(Stop::Unreachable),
        ("assume", ..) => Value::UNKNOWN,
        ("trap", ..) => return Err(Stop::Abort),
        ("threadlocal", _, &[address]) => address,
        ("memset", _, &[target, byte, len, volatile]) => {
            path.memory
                .fill(target, len, byte, volatile == Value::of(1))?;
            Value::UNKNOWN
        }
        ("memcpy" | "memmove", _, &[target, source, len, volatile]) => {
            path.memory
                .copy(target, source, len, volatile == Value::of(1))?;
            Value::UNKNOWN
        }
        _ if kind.starts_with('v') => return not_understood("arithmetic on vectors"),
        ("ctlz", _, &[value, _]) => value.leading_zeros(width),
        ("umin" | "umax", _, &[a, b]) if below(path, a, b)? == (family == "umin") => a,
        ("umin" | "umax", _, &[_, b]) => b,
        ("usub", "sat", &[a, b]) if below(path, a, b)? => Value::ZERO,
        ("usub", "sat", &[a, b]) => path.compute(a, Operator::Subtract, b, width)?,
        ("uadd", "with", &[a, b]) => {
            let sum = path.compute(a, Operator::Add, b, width)?;
            with_flag(sum, below(path, sum, a)?)
        }
        ("umul", "with", &[a, b]) => {
            let product = path.compute(a, Operator::Multiply, b, 2 * width)?;
            let fits = path.is_zero(product.field(width, width), width)?;
            with_flag(product.low(width), !fits)
        }
        _ => return not_understood("this intrinsic"),
    })
}
