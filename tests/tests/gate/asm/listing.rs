//! The lines and labels of one `.s` file.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::rc::Rc;

pub struct Listing<'a, I> {
    pub lines: Vec<&'a str>,
    labels: HashMap<&'a str, usize>,
    /// Each line is parsed when a path first reaches it.
    parsed: Vec<OnceCell<Box<Line<I>>>>,
}

pub enum Line<I> {
    /// A label, a comment, or a directive that emits no code.
    Blank,
    EndOfFunction,
    /// With its text. `None` is not understood.
    Instruction(Rc<str>, Option<I>),
}

impl<'a, I> Listing<'a, I> {
    pub fn new(text: &'a str) -> Self {
        let (mut lines, mut labels) = (Vec::new(), HashMap::new());
        for line in text.lines() {
            match line.as_bytes() {
                [b'\t', b'.', b'l', b'o', b'c', b'\t', ..] => continue,
                [b'\t', ..] => {}
                [.., b':'] => {
                    _ = labels.insert(line[..line.len() - 1].trim_matches('"'), lines.len())
                }
                _ => {}
            }
            lines.push(line.trim_ascii());
        }
        let parsed = lines.iter().map(|_| OnceCell::new()).collect();
        Self {
            lines,
            labels,
            parsed,
        }
    }

    pub fn label(&self, name: &str) -> Option<usize> {
        self.labels.get(name.trim_matches('"')).copied()
    }

    /// `parse` is given the mnemonic and the operands.
    pub fn line(
        &self,
        index: usize,
        parse: impl FnOnce(&'a str, &[&'a str]) -> Option<I>,
    ) -> &Line<I> {
        self.parsed[index].get_or_init(|| {
            let text = self.lines[index];
            let (mnemonic, operands) = text.split_once(['\t', ' ']).unwrap_or((text, ""));
            let is_data =
                [".byte", ".short", ".long", ".quad", ".word", ".inst"].contains(&mnemonic);
            Box::new(if text.contains("Lfunc_end") || text == ".cfi_endproc" {
                Line::EndOfFunction
            } else if text.is_empty()
                || text.ends_with(':')
                || text.starts_with(['.', '#', ';', '/']) && !is_data
            {
                Line::Blank
            } else {
                let place = format!("`{text}` in {}", self.function_of(index));
                Line::Instruction(place.into(), parse(mnemonic, &split(operands)))
            })
        })
    }

    fn function_of(&self, index: usize) -> &'a str {
        let mut labels = self.lines[..index]
            .iter()
            .rev()
            .filter_map(|line| line.strip_suffix(':'));
        labels
            .find(|label| !label.starts_with(['.', 'L']))
            .unwrap_or("?")
    }
}

/// Splits at the commas that are outside brackets.
pub fn split(operands: &str) -> Vec<&str> {
    let mut inside = false;
    let parts = operands.split(|character| {
        inside = character == '[' || inside && character != ']';
        character == ',' && !inside
    });
    parts
        .map(str::trim)
        .filter(|part| !part.is_empty())
        .collect()
}
