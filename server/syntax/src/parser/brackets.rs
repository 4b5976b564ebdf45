//! Pairs brackets ahead of parsing, and decides by indentation where an unclosed brace should end.

use crate::token::Flags;
use crate::word::Word;
use crate::{Token, TokenKind};

const UNPAIRED: u32 = u32::MAX;

pub(super) struct Brackets {
    /// For each `(`, `[`, `{` and `<`, its closer. For an unclosed `{`, the token after its content.
    partners: Vec<u32>,
    /// The unclosed braces, in order.
    unclosed: Vec<u32>,
}

impl Brackets {
    pub(super) fn pair(tokens: &[Token]) -> Brackets {
        let mut brackets = Brackets { partners: vec![UNPAIRED; tokens.len()], unclosed: Vec::new() };
        let mut open: Vec<(u32, TokenKind)> = Vec::new();
        for (index, token) in (0..).zip(tokens) {
            brackets.step(tokens, &mut open, index, token);
        }
        let missing = open.iter().filter(|(_, kind)| *kind == TokenKind::OpenBrace).count();
        if missing > 0 {
            brackets.repair(tokens, missing);
        }
        brackets
    }

    /// Angle brackets pair only within one statement and one level of other brackets.
    pub(super) fn closer(&self, open: u32) -> Option<u32> {
        self.partners.get(open as usize).copied().filter(|&partner| partner != UNPAIRED)
    }

    pub(super) fn is_unclosed(&self, brace: u32) -> bool {
        self.unclosed.binary_search(&brace).is_ok()
    }

    fn step(&mut self, tokens: &[Token], open: &mut Vec<(u32, TokenKind)>, index: u32, token: &Token) {
        use TokenKind::*;
        let opener = match token.kind {
            OpenParen | OpenBracket | OpenBrace | Less => return open.push((index, token.kind)),
            Greater
                if token.flags.contains(Flags::JOINT)
                    && tokens.get(index as usize + 1).is_some_and(|next| next.kind == Equal) =>
            {
                return;
            }
            Greater => Less,
            CloseParen => OpenParen,
            CloseBracket => OpenBracket,
            CloseBrace => OpenBrace,
            Semicolon => {
                let is_for = |paren: u32| paren > 0 && tokens[paren as usize - 1].word == Word::For;
                while open.pop_if(|(start, kind)| *kind != OpenBrace && !is_for(*start)).is_some() {}
                return;
            }
            _ => return,
        };
        let yields = |kind: TokenKind| match opener {
            Less => false,
            OpenBracket => kind == Less,
            _ => kind != opener && kind != OpenBrace,
        };
        while open.pop_if(|(_, kind)| yields(*kind)).is_some() {}
        if let Some((start, _)) = open.pop_if(|(_, kind)| *kind == opener) {
            self.partners[start as usize] = index;
        }
    }

    /// Pairs the braces again, ending up to `missing` of them where the indentation falls back.
    fn repair(&mut self, tokens: &[Token], mut missing: usize) {
        // The brace, the indentation of its statement, and whether it may be the unclosed one.
        let mut open: Vec<(u32, u8, bool)> = Vec::new();
        let mut statement_indent = u8::MAX;
        for (index, token) in (0..).zip(tokens) {
            let is_label = matches!(token.word, Word::Case | Word::Default);
            let is_flat_statement = token.indent == 0 && token.word.starts_statement();
            let ends = |indent: u8| match token.kind {
                TokenKind::CloseBrace => token.indent < indent,
                _ => token.indent < indent || token.indent == indent && !is_label && !is_flat_statement,
            };
            while missing > 0
                && token.starts_line()
                && let Some((brace, ..)) = open.pop_if(|(_, indent, is_suspect)| *is_suspect && ends(*indent))
            {
                self.partners[brace as usize] = index;
                self.unclosed.push(brace);
                missing -= 1;
            }
            if !token.is_from_replacement() || token.starts_line() {
                statement_indent = statement_indent.min(token.indent);
            }
            match token.kind {
                TokenKind::OpenBrace => {
                    let indent = if token.starts_line() { token.indent } else { statement_indent };
                    open.push((index, indent, self.is_suspect(tokens, index, indent)));
                }
                TokenKind::CloseBrace => {
                    if let Some((brace, ..)) = open.pop() {
                        self.partners[brace as usize] = index;
                    }
                }
                _ => {}
            }
            if matches!(token.kind, TokenKind::OpenBrace | TokenKind::CloseBrace | TokenKind::Semicolon) {
                statement_indent = u8::MAX;
            }
        }
        for (brace, ..) in open {
            self.partners[brace as usize] = tokens.len() as u32;
            self.unclosed.push(brace);
        }
        self.unclosed.sort_unstable();
    }

    /// A brace is trusted if its closer lines up with it, or if it holds a namespace's unindented members.
    fn is_suspect(&self, tokens: &[Token], brace: u32, indent: u8) -> bool {
        let index = brace as usize;
        let is_aligned = self.closer(brace).is_some_and(|closer| tokens[closer as usize].indent >= indent);
        let is_flat = tokens.get(index + 1).is_some_and(|first| first.starts_line() && first.indent <= indent);
        let mut header = tokens[..index]
            .iter()
            .rev()
            .take_while(|token| matches!(token.kind, TokenKind::Identifier | TokenKind::Dot | TokenKind::ColonColon));
        !(is_aligned || is_flat && header.any(|token| token.word == Word::Namespace))
    }
}
