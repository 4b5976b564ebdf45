//! `#define`, and the macros that exist before the first line.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Dialect, Line, MacroDefinition, MacroId, Preprocessor, Token, cover};
use crate::token::Flags;
use crate::{Location, Name, RawToken, TokenKind, codes, lex, name};

pub(super) struct Macro {
    pub(super) pieces: Rc<[Piece]>,
    /// Its replacement is being read, so its name does not expand.
    pub(super) is_busy: bool,
}

/// One step of a replacement. The numbers are those of parameters.
#[derive(Clone, Copy)]
pub(super) enum Piece {
    Token(Token),
    Argument(usize),
    Stringised(usize, Location),
    Paste(Token),
    Line,
    File,
}

impl Preprocessor<'_> {
    pub(super) fn predefine(&mut self, defines: &[(String, String)]) {
        let flag = |dialect| if self.output.dialect == dialect { "1" } else { "0" };
        let standard = [
            ("__HLSL_VERSION", "2018"),
            ("__SLANG_COMPILER__", "1"),
            ("__HLSL__", flag(Dialect::Hlsl)),
            ("__SLANG__", flag(Dialect::Slang)),
        ];
        let unplaced =
            |name| MacroDefinition { name, location: None, params: None, is_variadic: false, replacement: None };
        self.add_macro(unplaced(name!("__LINE__")), [Piece::Line].into());
        self.add_macro(unplaced(name!("__FILE__")), [Piece::File].into());
        let count = standard.len() + defines.len();
        self.defined.reserve(count);
        self.macros.reserve(count);
        self.output.macros.reserve(count);
        // A host may define hundreds of macros for every unit, most of them as 0 or 1.
        let mut replacements = FxHashMap::<&str, Rc<[Piece]>>::default();
        // The compiler keeps the first of two values for one name.
        for (name, value) in standard.into_iter().chain(defines.iter().rev().map(|(name, value)| (&**name, &**value))) {
            let pieces =
                replacements.entry(value).or_insert_with(|| self.pieces(&self.generate(value), &FxHashMap::default()));
            self.add_macro(unplaced(Name::new(name)), pieces.clone());
        }
    }

    /// The tokens of text that is in no file.
    pub(super) fn generate(&self, text: &str) -> Vec<Token> {
        let lexed = lex(text.into());
        let generated = |raw: &RawToken| Token {
            spelling: self.file.here(),
            flags: (raw.flags & (Flags::JOINT | Flags::AFTER_SPACE)) | Flags::GENERATED,
            ..Token::new(raw, self.file.id)
        };
        lexed.tokens().iter().filter(|raw| !raw.kind.is_trivia()).map(generated).collect()
    }

    fn add_macro(&mut self, definition: MacroDefinition, pieces: Rc<[Piece]>) {
        self.defined.insert(definition.name, MacroId(self.macros.len() as u32));
        self.macros.push(Macro { pieces, is_busy: false });
        self.output.macros.push(definition);
    }

    pub(super) fn define(&mut self, name: Token, line: &mut Line) {
        if let Some(earlier) = self.defined.get(&name.text) {
            let is_builtin = matches!(*self.macros[earlier.0 as usize].pieces, [Piece::Line | Piece::File]);
            let code = if is_builtin { codes::BUILTIN_MACRO_REDEFINED } else { codes::MACRO_REDEFINED };
            self.warn(name.spelling, code, format!("the macro '{}' is already defined", name.text));
        }
        let mut definition = MacroDefinition {
            name: name.text,
            location: Some(name.spelling),
            params: None,
            is_variadic: false,
            replacement: None,
        };
        let mut numbers = FxHashMap::default();
        let touches_name = line.rest().first().is_some_and(|token| !token.flags.contains(Flags::AFTER_SPACE));
        if touches_name && line.eat(TokenKind::OpenParen).is_some() {
            self.parameters(line, &mut definition, &mut numbers);
        }
        let body = line.rest();
        definition.replacement =
            body.first().zip(body.last()).map(|(first, last)| cover(first.spelling, last.spelling));
        let pieces = self.pieces(body, &numbers);
        self.add_macro(definition, pieces);
    }

    fn parameters(&mut self, line: &mut Line, definition: &mut MacroDefinition, numbers: &mut FxHashMap<Name, usize>) {
        let params = definition.params.insert(Vec::new());
        if line.eat(TokenKind::CloseParen).is_some() {
            return;
        }
        loop {
            let location = line.here();
            let name = line.eat(TokenKind::Identifier);
            definition.is_variadic = line.eat(TokenKind::Ellipsis).is_some();
            if name.is_none() && !definition.is_variadic {
                let message = "expected the name of a macro parameter";
                return self.error(location, codes::MALFORMED_MACRO_PARAMETERS, message);
            }
            let name = name.map_or(name!("__VA_ARGS__"), |token| token.text);
            if numbers.insert(name, params.len()).is_some() {
                let message = format!("the macro has two parameters named '{name}'");
                self.error(location, codes::REPEATED_MACRO_PARAMETER, message);
            }
            params.push(name);
            if line.eat(TokenKind::CloseParen).is_some() {
                return;
            }
            if line.eat(TokenKind::Comma).is_none() {
                let message = "expected ',' or ')' after the macro parameter";
                return self.error(line.here(), codes::MALFORMED_MACRO_PARAMETERS, message);
            }
            if definition.is_variadic {
                self.error(location, codes::ELLIPSIS_NOT_LAST, "only the last macro parameter can take '...'");
            }
        }
    }

    fn pieces(&mut self, body: &[Token], numbers: &FxHashMap<Name, usize>) -> Rc<[Piece]> {
        let mut pieces = Vec::with_capacity(body.len());
        let mut tokens = body.iter().peekable();
        while let Some(&token) = tokens.next() {
            match token.kind {
                TokenKind::Hash => match tokens.next_if(|next| numbers.contains_key(&next.text)) {
                    Some(param) => pieces.push(Piece::Stringised(numbers[&param.text], token.spelling)),
                    None => self.error(
                        token.spelling,
                        codes::STRINGIZE_WITHOUT_PARAMETER,
                        "'#' must be followed by a parameter of the macro",
                    ),
                },
                TokenKind::HashHash if pieces.is_empty() => {
                    self.error(token.spelling, codes::PASTE_AT_START, "'##' has nothing on its left to paste");
                }
                TokenKind::HashHash if tokens.peek().is_none() => {
                    self.error(token.spelling, codes::PASTE_AT_END, "'##' has nothing on its right to paste");
                }
                TokenKind::HashHash => pieces.push(Piece::Paste(token)),
                _ => {
                    pieces.push(numbers.get(&token.text).map_or(Piece::Token(token), |&number| Piece::Argument(number)))
                }
            }
        }
        pieces.into()
    }
}
