//! Macro expansion. A replacement is pushed in front of the input and read again.

use std::num::NonZeroU32;
use std::ops::Range;

use super::define::Piece;
use super::{Expansion, ExpansionId, MacroId, Preprocessor, Token, cover, spell};
use crate::token::Flags;
use crate::{TokenKind, codes, literal};

/// How many tokens all the expansions of a unit may read and write.
const MAX_EXPANDED_TOKENS: usize = 1 << 22;
/// How deep invocations may nest in each other's arguments.
const MAX_ARGUMENT_DEPTH: u32 = 200;

pub(super) enum Pending {
    Token(Token),
    /// The end of a macro's replacement.
    Leave(MacroId),
    /// The end of a list that is expanded in isolation.
    Barrier,
}

/// An invocation's tokens from parenthesis to parenthesis, and the arguments among them.
#[derive(Default)]
struct Arguments {
    tokens: Vec<Token>,
    ranges: Vec<Range<usize>>,
}

impl Arguments {
    fn get(&self, number: usize) -> &[Token] {
        self.ranges.get(number).map_or(&[], |range| &self.tokens[range.clone()])
    }
}

/// Where tokens that are expanded apart stand.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ListKind {
    /// After `#if` or `#elif`.
    Condition,
    Plain,
}

impl Preprocessor<'_> {
    fn leave_finished_macros(&mut self) {
        while let Some(&Pending::Leave(id)) = self.pending.last() {
            self.macros[id.0 as usize].is_busy = false;
            self.pending.pop();
        }
    }

    fn next_unexpanded(&mut self) -> Option<Token> {
        self.leave_finished_macros();
        match self.pending.last() {
            None => self.next_in_file(),
            Some(&Pending::Token(token)) => self.pending.pop().and(Some(token)),
            Some(_) => None,
        }
    }

    fn is_at_open_paren(&mut self) -> bool {
        self.leave_finished_macros();
        match self.pending.last() {
            None => self.file.peek().is_some_and(|token| token.kind == TokenKind::OpenParen),
            Some(pending) => matches!(pending, Pending::Token(token) if token.kind == TokenKind::OpenParen),
        }
    }

    /// Nothing at the end of the file or at a barrier.
    pub(super) fn next_expanded(&mut self) -> Option<Token> {
        loop {
            let mut token = self.next_unexpanded()?;
            if token.kind != TokenKind::Identifier || token.flags.contains(Flags::INERT) {
                return Some(token);
            }
            let Some(id) = self.look_up(token.text) else { return Some(token) };
            if self.macros[id.0 as usize].is_busy || self.expanded_tokens > MAX_EXPANDED_TOKENS {
                token.flags |= Flags::INERT;
                return Some(token);
            }
            if self.output.macro_definition(id).params.is_some() && !self.is_at_open_paren() {
                return Some(token);
            }
            self.invoke(token, id);
        }
    }

    /// Expands tokens apart from what follows them. A condition keeps the operands of `defined`.
    pub(super) fn expand_list(&mut self, tokens: &[Token], kind: ListKind) -> Vec<Token> {
        self.pending.push(Pending::Barrier);
        self.push_front(tokens);
        let mut expanded = Vec::with_capacity(tokens.len());
        while let Some(token) = self.next_expanded() {
            expanded.push(token);
            if kind == ListKind::Condition && matches!(&*token.text, "defined" | "__has_feature") {
                if self.is_at_open_paren() {
                    expanded.extend(self.next_unexpanded());
                }
                expanded.extend(self.next_unexpanded());
            }
        }
        self.pending.pop();
        expanded
    }

    fn push_front(&mut self, tokens: &[Token]) {
        self.pending.extend(tokens.iter().rev().copied().map(Pending::Token));
    }

    fn invoke(&mut self, name: Token, id: MacroId) {
        self.use_macro(&name);
        let mut arguments = Arguments::default();
        if self.output.macro_definition(id).params.is_some() && !self.read_arguments(&name, id, &mut arguments) {
            // Left as a call, the invocation still gives the editor a tree.
            self.push_front(&arguments.tokens);
            self.push_front(&[Token { flags: name.flags | Flags::INERT, ..name }]);
            return self.spend(arguments.tokens.len(), &name);
        }
        // As in the compiler, a replacement that ends with the closing parenthesis is over by now.
        if !arguments.tokens.is_empty() {
            self.leave_finished_macros();
        }
        let expansion = self.record_expansion(&name, arguments.tokens.last(), id);
        let mut replacement = self.substitute(id, &arguments, expansion);
        self.spend(1 + arguments.tokens.len(), &name);
        if self.expanded_tokens > MAX_EXPANDED_TOKENS {
            return;
        }
        if let Some(first) = replacement.first_mut() {
            let position = Flags::STARTS_LINE | Flags::AFTER_SPACE;
            (first.flags, first.indent) = ((first.flags - position) | (name.flags & position), name.indent);
        }
        self.macros[id.0 as usize].is_busy = true;
        self.pending.push(Pending::Leave(id));
        self.push_front(&replacement);
    }

    fn spend(&mut self, tokens: usize, name: &Token) {
        self.expanded_tokens += tokens;
        if self.expanded_tokens > MAX_EXPANDED_TOKENS {
            let location = self.outermost.map_or(name.spelling, |id| self.output.expansion(id).invocation);
            let message = format!("macro expansion exceeds the limit of {MAX_EXPANDED_TOKENS} tokens");
            self.error(location, codes::MACRO_EXPANSION_LIMIT, message);
        }
    }

    fn record_expansion(&mut self, name: &Token, close: Option<&Token>, definition: MacroId) -> ExpansionId {
        let id = ExpansionId(NonZeroU32::MIN.saturating_add(self.output.expansions.len() as u32));
        if name.expansion.is_none() && self.argument_depth == 0 {
            self.outermost = Some(id);
        }
        let invocation = cover(self.output.visible(name), self.output.visible(close.unwrap_or(name)));
        self.output.expansions.push(Expansion { definition, invocation, outermost: self.outermost.unwrap_or(id) });
        id
    }

    /// Whether the arguments are complete and as many as the macro takes.
    fn read_arguments(&mut self, name: &Token, id: MacroId, arguments: &mut Arguments) -> bool {
        let definition = self.output.macro_definition(id);
        let (wanted, is_variadic) = (definition.params.as_ref().map_or(0, Vec::len), definition.is_variadic);
        let (mut depth, mut start) = (0, 1);
        loop {
            let Some(token) = self.next_unexpanded() else {
                let message = format!("the arguments of the macro '{}' have no ')'", name.text);
                self.warn(name.spelling, codes::UNCLOSED_MACRO_ARGUMENTS, message);
                return false;
            };
            let index = arguments.tokens.len();
            arguments.tokens.push(token);
            match token.kind {
                TokenKind::OpenParen => depth += 1,
                TokenKind::CloseParen if depth > 1 => depth -= 1,
                TokenKind::CloseParen => {
                    if index > 1 || wanted == 1 {
                        arguments.ranges.push(start..index);
                    }
                    break;
                }
                TokenKind::Comma if depth == 1 && !(is_variadic && arguments.ranges.len() + 1 == wanted) => {
                    arguments.ranges.push(start..index);
                    start = index + 1;
                }
                _ => {}
            }
        }
        let (given, least) = (arguments.ranges.len(), wanted - usize::from(is_variadic));
        if given < least || given > wanted {
            let (bound, plural) = (if is_variadic { "at least " } else { "" }, if least == 1 { "" } else { "s" });
            let message = format!("the macro '{}' takes {bound}{least} argument{plural}, not {given}", name.text);
            self.error(arguments.tokens[0].spelling, codes::MACRO_ARGUMENT_COUNT, message);
            return false;
        }
        true
    }

    fn substitute(&mut self, id: MacroId, arguments: &Arguments, expansion: ExpansionId) -> Vec<Token> {
        let pieces = self.macros[id.0 as usize].pieces.clone();
        let mut expanded: Vec<Option<Vec<Token>>> = vec![None; arguments.ranges.len()];
        let mut result = Vec::with_capacity(pieces.len());
        // Where the left operand of a paste starts; it is empty if that is the end.
        let mut operand_start = 0;
        for (index, piece) in pieces.iter().enumerate() {
            let paste_at = |index: usize| match pieces.get(index) {
                Some(Piece::Paste(operator)) => Some(operator),
                _ => None,
            };
            let (paste, start) = (paste_at(index.wrapping_sub(1)), result.len());
            match *piece {
                Piece::Paste(_) => continue,
                Piece::Token(token) => result.push(self.as_replacement(token, expansion)),
                Piece::Argument(number) => {
                    let mut tokens = arguments.get(number);
                    if paste.or(paste_at(index + 1)).is_none() && !tokens.is_empty() {
                        tokens = expanded[number].get_or_insert_with(|| self.expand_argument(tokens));
                    }
                    result.extend(
                        tokens.iter().map(|token| Token { expansion: token.expansion.or(Some(expansion)), ..*token }),
                    );
                }
                Piece::Stringised(number, spelling) => {
                    let string = self.generate_in(&literal::quote(&spell(arguments.get(number))), expansion);
                    result.extend(string.into_iter().map(|token| Token { spelling, ..token }));
                }
                Piece::Line => {
                    let line = self.current_line();
                    result.extend(self.generate_in(&line.to_string(), expansion));
                }
                Piece::File => {
                    result.extend(self.generate_in(&literal::quote(&self.includes.path(self.file.id)), expansion))
                }
            }
            self.expanded_tokens += result.len() - start;
            match paste {
                Some(operator) if operand_start < start && start < result.len() => {
                    let text = format!("{}{}", result[start - 1].text, result[start].text);
                    let pasted = self.generate_in(&text, expansion);
                    if pasted.iter().rev().skip(1).any(|token| !token.flags.contains(Flags::JOINT)) {
                        let message = format!("pasting gives '{text}', which is not one token");
                        self.warn(operator.spelling, codes::PASTE_NOT_ONE_TOKEN, message);
                    }
                    result.splice(start - 1..=start, pasted);
                }
                Some(_) => {}
                None => operand_start = start,
            }
            if self.expanded_tokens > MAX_EXPANDED_TOKENS {
                break;
            }
        }
        result
    }

    fn expand_argument(&mut self, tokens: &[Token]) -> Vec<Token> {
        if self.argument_depth == MAX_ARGUMENT_DEPTH {
            let message = format!("macro arguments nest deeper than the limit of {MAX_ARGUMENT_DEPTH}");
            self.error(self.output.visible(&tokens[0]), codes::MACRO_EXPANSION_LIMIT, message);
            return Vec::new();
        }
        self.argument_depth += 1;
        let expanded = self.expand_list(tokens, ListKind::Plain);
        self.argument_depth -= 1;
        expanded
    }

    fn as_replacement(&self, mut token: Token, expansion: ExpansionId) -> Token {
        token.flags |= Flags::REPLACEMENT;
        token.expansion = Some(expansion);
        if token.flags.contains(Flags::GENERATED) {
            token.spelling = self.output.expansion(expansion).invocation;
        }
        token
    }

    /// Each byte counts against the limit, since pasting and quoting can double a token's length.
    fn generate_in(&mut self, text: &str, expansion: ExpansionId) -> Vec<Token> {
        self.expanded_tokens += text.len();
        self.generate(text).into_iter().map(|token| self.as_replacement(token, expansion)).collect()
    }

    /// The line on which the outermost invocation starts.
    fn current_line(&mut self) -> u64 {
        let start = self.outermost.map_or(self.file.offset(), |id| self.output.expansion(id).invocation.range.start());
        let (known, line) = &mut self.file.known_line;
        if let Some(passed) = self.file.lexed.text().get(*known..start.into()) {
            *line = line.saturating_add(passed.matches('\n').count() as u64);
            *known = start.into();
        }
        *line
    }
}
