//! The functions in one `.ll` file. Each is parsed when it is first called.

use super::parse::Function;
use super::tokens::{Token, parts, tokenize};
use super::types::Types;
use crate::calls::Signature;
use std::cell::OnceCell;
use std::collections::HashMap;

pub struct Module<'a> {
    lines: Vec<&'a str>,
    types: Types<'a>,
    attributes: HashMap<&'a str, &'a str>,
    aliases: HashMap<&'a str, &'a str>,
    entries: HashMap<&'a str, Entry>,
}

struct Entry {
    line: usize,
    signature: OnceCell<Signature>,
    body: OnceCell<Function>,
}

/// `@"name"` or `@name` as `name`.
pub fn symbol(word: &str) -> Option<&str> {
    Some(word.strip_prefix('@')?.trim_matches('"'))
}

/// The function that a line declares or calls, and its parameters or arguments.
pub fn callee<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<(&'a str, Vec<&'t [Token<'a>]>)> {
    tokens.windows(2).find_map(|pair| match pair {
        [Token::Word(name), Token::Group('(', list)] => Some((symbol(name)?, parts(list))),
        _ => None,
    })
}

impl<'a> Module<'a> {
    pub fn new(text: &'a str, pointer_width: u32) -> Self {
        let (mut attributes, mut aliases) = (HashMap::new(), HashMap::new());
        let (mut definitions, mut entries) = (HashMap::new(), HashMap::new());
        // Only metadata, which is most of the file, comes after the first `!0`.
        let lines: Vec<_> = text
            .lines()
            .take_while(|line| !line.starts_with("!0 "))
            .collect();
        for (index, &line) in lines.iter().enumerate() {
            match line.as_bytes() {
                [b'%', ..] => definitions.extend(line.split_once(" = type ")),
                [b'a', ..] => attributes.extend(
                    line.strip_prefix("attributes ")
                        .and_then(|group| group.split_once(" = ")),
                ),
                [b'@', ..] if line.contains(" alias ") => {
                    let (alias, target) = (line.split(' ').next(), line.rsplit(' ').next());
                    aliases.extend(alias.and_then(symbol).zip(target.and_then(symbol)));
                }
                [b'd', ..] if line.starts_with("define ") || line.starts_with("declare ") => {
                    let name = line
                        .split('@')
                        .nth(1)
                        .and_then(|rest| rest.split('(').next());
                    let entry = Entry {
                        line: index,
                        signature: OnceCell::new(),
                        body: OnceCell::new(),
                    };
                    entries.extend(name.map(|name| (name.trim_matches('"'), entry)));
                }
                _ => {}
            }
        }
        let types = Types {
            pointer_width,
            definitions,
        };
        Self {
            lines,
            types,
            attributes,
            aliases,
            entries,
        }
    }

    pub fn body(&self, name: &str) -> Option<&Function> {
        let entry = self.entry(name)?;
        let lines = &self.lines[entry.line..];
        let parse = || Function::parse(lines, &self.types);
        (lines[0].starts_with("define ")).then(|| entry.body.get_or_init(parse))
    }

    pub fn has_body(&self, name: &str) -> bool {
        self.entry(name)
            .is_some_and(|entry| self.lines[entry.line].starts_with("define "))
    }

    pub fn signature(&self, name: &str) -> Option<&Signature> {
        let entry = self.entry(name)?;
        let parse = || self.parse_signature(self.lines[entry.line]);
        Some(entry.signature.get_or_init(parse))
    }

    /// The function that `name` stands for: the optimizer merges those that are the same.
    pub fn resolve<'n>(&'n self, name: &'n str) -> &'n str {
        self.aliases.get(name).copied().unwrap_or(name)
    }

    fn entry(&self, name: &str) -> Option<&Entry> {
        self.entries.get(self.resolve(name))
    }

    fn parse_signature(&self, header: &str) -> Signature {
        let tokens = tokenize(header);
        let (_, parameters) = callee(&tokens).expect("a function has parameters");
        let group = tokens
            .iter()
            .find_map(|token| self.attributes.get(token.word()?));
        let has = |attribute| group.is_some_and(|group| group.split(' ').any(|it| it == attribute));
        let pointee_len = |parameter: &[Token]| {
            parameter.windows(2).find_map(|pair| match pair {
                [Token::Word("dereferenceable"), Token::Group(_, len)] => {
                    len[0].word()?.parse().ok()
                }
                [Token::Word("sret"), Token::Group(_, kind)] => {
                    Some(self.types.first(kind)?.size())
                }
                _ => None,
            })
        };
        Signature {
            pointee_lens: parameters
                .iter()
                .map(|it| pointee_len(it).unwrap_or(0))
                .collect(),
            has_result_pointer: parameters
                .first()
                .is_some_and(|it| it.contains(&Token::Word("sret"))),
            never_returns: has("noreturn"),
            never_unwinds: has("nounwind"),
        }
    }
}
