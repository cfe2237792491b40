//! The sizes of LLVM's types, and where their fields lie.

use super::tokens::{Token, parts, tokenize};
use std::collections::HashMap;

#[derive(Clone)]
pub enum Type {
    /// An integer, a pointer or a float, by its width in bits.
    Scalar(u32),
    Array(u64, Box<Type>),
    Vector(u64, Box<Type>),
    Struct {
        fields: Vec<Type>,
        packed: bool,
    },
}

pub struct Types<'a> {
    pub pointer_width: u32,
    pub definitions: HashMap<&'a str, &'a str>,
}

impl Types<'_> {
    pub fn parse(&self, token: &Token) -> Option<Type> {
        use Token::{Group, Word};

        let structure = |fields: &[Token], packed| {
            let fields = parts(fields).into_iter().map(|field| self.first(field));
            let fields = fields.collect::<Option<_>>()?;
            Some(Type::Struct { fields, packed })
        };
        match token {
            Word("ptr") => Some(Type::Scalar(self.pointer_width)),
            Word("float") => Some(Type::Scalar(32)),
            Word("double") => Some(Type::Scalar(64)),
            Word(name) if name.starts_with('%') => {
                self.first(&tokenize(self.definitions.get(name)?))
            }
            Word(name) => name.strip_prefix('i')?.parse().ok().map(Type::Scalar),
            Group('{', fields) => structure(fields, false),
            Group(bracket, inside) => match (bracket, &inside[..]) {
                ('<', [Group('{', fields)]) => structure(fields, true),
                ('<' | '[', [Word(count), Word("x"), element]) => {
                    let kind = if *bracket == '<' {
                        Type::Vector
                    } else {
                        Type::Array
                    };
                    Some(kind(count.parse().ok()?, Box::new(self.parse(element)?)))
                }
                _ => None,
            },
        }
    }

    /// The first type among `tokens`, which flags may precede.
    pub fn first(&self, tokens: &[Token]) -> Option<Type> {
        tokens.iter().find_map(|token| self.parse(token))
    }
}

impl Type {
    pub fn width(&self) -> u32 {
        match self {
            Self::Scalar(width) => *width,
            _ => 8 * self.size() as u32,
        }
    }

    /// The distance between two in an array.
    pub fn size(&self) -> u64 {
        let end = match self {
            Self::Scalar(width) => u64::from(width.div_ceil(8)),
            Self::Array(count, element) | Self::Vector(count, element) => count * element.size(),
            Self::Struct { fields, .. } => {
                let last = self.field((fields.len() as u64).wrapping_sub(1));
                last.map_or(0, |(offset, last)| offset + last.size())
            }
        };
        end.next_multiple_of(self.align())
    }

    /// The offset and the type of a field or an element.
    pub fn field(&self, index: u64) -> Option<(u64, &Self)> {
        match self {
            Self::Scalar(_) => None,
            Self::Array(_, element) | Self::Vector(_, element) => {
                Some((index * element.size(), element))
            }
            Self::Struct { fields, packed } => {
                let start = |end: u64, field: &Self| {
                    end.next_multiple_of(if *packed { 1 } else { field.align() })
                };
                let wanted = fields.get(index as usize)?;
                let before = fields[..index as usize].iter();
                let end = before.fold(0, |end, field| start(end, field) + field.size());
                Some((start(end, wanted), wanted))
            }
        }
    }

    fn align(&self) -> u64 {
        match self {
            Self::Scalar(width) => u64::from(width.div_ceil(8)).next_power_of_two(),
            Self::Array(_, element) => element.align(),
            Self::Vector(count, element) => (count * element.size()).next_power_of_two(),
            Self::Struct { packed: true, .. } => 1,
            Self::Struct { fields, .. } => fields.iter().map(Self::align).max().unwrap_or(1),
        }
    }
}
