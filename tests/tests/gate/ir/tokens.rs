//! Splits a line of LLVM IR into words and bracketed groups.

#[derive(Debug, PartialEq)]
pub enum Token<'a> {
    Word(&'a str),
    /// The opening bracket, and what lies inside.
    Group(char, Vec<Token<'a>>),
}

impl<'a> Token<'a> {
    pub fn word(&self) -> Option<&'a str> {
        match *self {
            Self::Word(word) => Some(word),
            Self::Group(..) => None,
        }
    }
}

/// Leaves out the comment and the metadata that may end a line.
pub fn tokenize(mut text: &str) -> Vec<Token<'_>> {
    let mut tokens = group(&mut text);
    let is_metadata = |pair: &[Token]| matches!(pair, [Token::Word(","), Token::Word(word)] if word.starts_with('!'));
    if let Some(metadata) = tokens.windows(2).position(is_metadata) {
        tokens.truncate(metadata);
    }
    tokens
}

/// The parts between commas.
pub fn parts<'t, 'a>(tokens: &'t [Token<'a>]) -> Vec<&'t [Token<'a>]> {
    let parts = tokens.split(|token| *token == Token::Word(","));
    parts.filter(|part| !part.is_empty()).collect()
}

fn group<'a>(text: &mut &'a str) -> Vec<Token<'a>> {
    let mut tokens = Vec::new();
    loop {
        *text = text.trim_ascii_start();
        let len = match text.chars().next() {
            None | Some(';') => return tokens,
            Some(')' | ']' | '}' | '>') => {
                *text = &text[1..];
                return tokens;
            }
            Some(bracket @ ('(' | '[' | '{' | '<')) => {
                *text = &text[1..];
                tokens.push(Token::Group(bracket, group(text)));
                continue;
            }
            Some(',') => 1,
            Some(_) => {
                let mut quoted = false;
                let ends_word = |character: char| {
                    quoted ^= character == '"';
                    !quoted && " \n,()[]{}<>".contains(character)
                };
                text.find(ends_word).unwrap_or(text.len())
            }
        };
        tokens.push(Token::Word(&text[..len]));
        *text = &text[len..];
    }
}
