//! `#define`, and the macros that exist before the first line.

use std::collections::hash_map::Entry;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Dialect, Line, MacroDefinition, MacroId, Preprocessor, Token, cover};
use crate::token::Flags;
use crate::word::Word;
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

impl MacroDefinition {
    fn unplaced(name: Name) -> MacroDefinition {
        MacroDefinition { name, location: None, params: None, is_variadic: false, replacement: None }
    }
}

impl Preprocessor<'_> {
    pub(super) fn predefine(&mut self) {
        let flag = |dialect| if self.output.dialect == dialect { name!("1") } else { name!("0") };
        let standard = [
            (name!("__HLSL_VERSION"), name!("2018")),
            (name!("__SLANG_COMPILER__"), name!("1")),
            (name!("__HLSL__"), flag(Dialect::Hlsl)),
            (name!("__SLANG__"), flag(Dialect::Slang)),
        ];
        self.add_standard_macro(name!("__LINE__"), [Piece::Line].into());
        self.add_standard_macro(name!("__FILE__"), [Piece::File].into());
        for (name, text) in standard {
            let (kind, spelling) = (TokenKind::Integer, self.file.at(0.into()));
            let flags = Flags::GENERATED | Flags::AFTER_SPACE;
            let number = Token { kind, text, spelling, expansion: None, word: Word::Plain, flags, indent: 0 };
            let pieces = self.pieces(&[number], &FxHashMap::default());
            self.add_standard_macro(name, pieces);
        }
        // The compiler itself reads these of every unit, to reserve a register for NVAPI.
        self.look_up(name!("NV_SHADER_EXTN_SLOT"));
        self.look_up(name!("NV_SHADER_EXTN_REGISTER_SPACE"));
    }

    /// The host's macro of the same name goes first.
    fn add_standard_macro(&mut self, name: Name, pieces: Rc<[Piece]>) {
        if self.look_up(name).is_none() {
            self.add_macro(MacroDefinition::unplaced(name), pieces);
        }
    }

    /// The macro that a name stands for. The name is recorded, as by [`Preprocessor::copy_plain_tokens`].
    pub(super) fn look_up(&mut self, name: Name) -> Option<MacroId> {
        match self.defined.entry(name) {
            Entry::Occupied(known) => return *known.get(),
            Entry::Vacant(unknown) => unknown.insert(None),
        };
        let value = *self.host_macros.get(name.as_str())?;
        let pieces = self.pieces_of_value(value);
        Some(self.add_macro(MacroDefinition::unplaced(name), pieces))
    }

    fn pieces_of_value(&mut self, value: &str) -> Rc<[Piece]> {
        self.pieces(&self.generate(value), &FxHashMap::default())
    }

    /// The tokens of text that is in no file.
    pub(super) fn generate(&self, text: &str) -> Vec<Token> {
        let lexed = lex(text.into());
        let generated = |raw: &RawToken| Token {
            spelling: self.file.at(self.file.offset()),
            flags: (raw.flags & (Flags::JOINT | Flags::AFTER_SPACE)) | Flags::GENERATED,
            ..Token::new(raw, self.file.id)
        };
        lexed.significant().tokens.iter().filter(|raw| !raw.kind.is_trivia()).map(generated).collect()
    }

    fn add_macro(&mut self, definition: MacroDefinition, pieces: Rc<[Piece]>) -> MacroId {
        let id = MacroId(self.macros.len() as u32);
        self.defined.insert(definition.name, Some(id));
        self.macros.push(Macro { pieces, is_busy: false });
        self.output.macros.push(definition);
        id
    }

    pub(super) fn define(&mut self, name: Token, line: &mut Line) {
        if let Some(earlier) = self.look_up(name.text) {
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
