//! Modifiers, attributes, layout qualifiers and semantics.

use super::Parser;
use super::scope::Meaning;
use crate::ast::{Access, Attribute, AttributeStyle, Decorations, ExprId, ExprKind, Keyword, Literal, Modifiers};
use crate::literal::Sign;
use crate::source::Fault;
use crate::token::Flags;
use crate::word::{Word, modifier_flag};
use crate::{Code, codes};
use crate::{Name, TokenKind, name};

/// The compiler objects to any other flag that is given twice.
const REPEATABLE: Modifiers = Modifiers::NO_DIFF
    .union(Modifiers::EXTERN)
    .union(Modifiers::EXPORTED)
    .union(Modifiers::CONSTEXPR)
    .union(Modifiers::OVERRIDE)
    .union(Modifiers::DYN);

const MAX_ANNOTATION_TOKENS: usize = 1024;

/// Where decorations stand, which decides whether `sample` or `indices` is a modifier or a name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Site {
    Item,
    Param,
    Statement,
    Type,
}

impl Parser<'_> {
    pub(super) fn is_modifier(&self, position: u32, site: Site) -> bool {
        let next = position + 1;
        match self.word_at(position) {
            Word::ModifierWithArguments => return true,
            Word::Layout => {
                let is_shadowed = site == Site::Statement && self.kind_at(self.after(next)) != TokenKind::Identifier;
                return self.kind_at(next) == TokenKind::OpenParen && !is_shadowed;
            }
            Word::Flat if self.allow_glsl => {}
            Word::Modifier | Word::Form(Keyword::NoDiff) => {}
            _ => return false,
        }
        let meaning = self.scopes.meaning(self.text_at(position));
        match (self.kind_at(next), site) {
            (_, Site::Item | Site::Statement | Site::Type) if meaning == Some(Meaning::Type) => false,
            (_, Site::Item) => true,
            (TokenKind::Identifier, _) => meaning.is_none() || !matches!(self.word_at(next), Word::Is | Word::As),
            (TokenKind::ColonColon, _) => self.has_flag(next, Flags::AFTER_SPACE),
            (TokenKind::OpenBracket, Site::Param) => true,
            (TokenKind::OpenBracket, Site::Statement) => {
                self.kind_at(self.after(next)) == TokenKind::Identifier && meaning.is_none()
            }
            _ => false,
        }
    }

    pub(super) fn decorations(&mut self, site: Site) -> Decorations {
        let mut decorations = Decorations::default();
        self.add_decorations(site, &mut decorations);
        decorations
    }

    pub(super) fn add_decorations(&mut self, site: Site, decorations: &mut Decorations) {
        loop {
            if self.at(TokenKind::OpenBracket) {
                self.bracket_attributes(&mut decorations.attributes);
            } else if !self.is_modifier(self.position, site) {
                return;
            } else if self.word() == Word::Layout {
                self.layout(&mut decorations.attributes);
            } else {
                self.modifier(decorations);
            }
        }
    }

    fn modifier(&mut self, decorations: &mut Decorations) {
        let text = self.text();
        if let Some(flag) = modifier_flag(&text) {
            if flag.intersects(Modifiers::PUBLIC | Modifiers::INTERNAL | Modifiers::PRIVATE) {
                self.leave_legacy_version();
            }
            if decorations.modifiers.contains(flag) && !REPEATABLE.contains(flag) {
                self.error(self.position, codes::CONFLICTING_MODIFIERS, format!("'{text}' is given twice"));
            }
            decorations.modifiers |= flag;
            self.bump();
            return;
        }
        if text == "shared" && self.allow_glsl {
            decorations.modifiers |= Modifiers::GROUPSHARED;
            self.bump();
            return;
        }
        if text == "volatile" && !self.allow_glsl {
            self.retired(
                self.position,
                (codes::VOLATILE_DEPRECATED, codes::VOLATILE_REMOVED),
                "'volatile'",
                "use Atomic<T>",
            );
        }
        let takes_arguments = self.word() == Word::ModifierWithArguments;
        decorations.attributes.push(self.attribute(AttributeStyle::Keyword, |parser| {
            let has_arguments = takes_arguments && parser.at(TokenKind::OpenParen);
            if has_arguments { parser.list(TokenKind::OpenParen, Self::modifier_argument) } else { Vec::new() }
        }));
    }

    pub(super) fn leave_legacy_version(&mut self) {
        self.version = self.version.max(2025);
    }

    /// Reports a form that Slang 2025 warns of and Slang 2026 rejects, under those two codes.
    pub(super) fn retired(&mut self, token: u32, codes: (Code, Code), what: &str, advice: &str) {
        match self.version {
            2026.. => self.error(token, codes.1, format!("Slang 2026 does not allow {what}; {advice}")),
            2025 => self.report(token, Fault::warning(codes.0, format!("Slang 2026 will not allow {what}; {advice}"))),
            _ => {}
        }
    }

    /// An attribute that the current token names.
    pub(super) fn attribute(
        &mut self,
        style: AttributeStyle,
        args: impl FnOnce(&mut Self) -> Vec<ExprId>,
    ) -> Attribute {
        let start = self.position;
        let name = self.expect_name("a name").name;
        let name_span = self.span_from(start);
        Attribute { style, name, args: args(self), name_span, span: self.span_from(start) }
    }

    /// A lone word is a name even if it is a keyword. `constraint+`, a conversion's cost, becomes a string.
    fn modifier_argument(&mut self) -> ExprId {
        let start = self.position;
        let kind = match (self.kind(), self.next_kind()) {
            (TokenKind::Identifier, TokenKind::Comma | TokenKind::CloseParen) => ExprKind::Name(self.bump().name),
            (_, TokenKind::Plus) if self.eat_text("constraint") => {
                self.bump();
                ExprKind::Literal(Literal::String(name!("constraint+")))
            }
            _ => return self.argument(),
        };
        self.expr_from(start, kind)
    }

    pub(super) fn bracket_attributes(&mut self, attributes: &mut Vec<Attribute>) {
        let (start, first) = (self.position, attributes.len());
        let mut content = |parser: &mut Self| loop {
            attributes.push(parser.bracket_attribute());
            let has_comma = parser.eat(TokenKind::Comma);
            // The comma is optional, but a name after an unclosed bracket starts the declaration.
            let continues = parser.at(TokenKind::Identifier) && parser.brackets.closer(start).is_some();
            if !has_comma && !continues {
                break;
            }
        };
        self.enclosed(TokenKind::OpenBracket, |parser| match parser.kind() {
            TokenKind::OpenBracket => parser.enclosed(TokenKind::OpenBracket, &mut content),
            _ => content(parser),
        });
        if let [only] = &mut attributes[first..] {
            only.span = self.span_from(start);
        }
    }

    fn bracket_attribute(&mut self) -> Attribute {
        let start = self.position;
        let mut name =
            if self.at(TokenKind::ColonColon) { Name::default() } else { self.expect_name("an attribute").name };
        if self.at(TokenKind::ColonColon) {
            let mut text = name.to_string();
            while self.eat(TokenKind::ColonColon) {
                text.push('_');
                text += &self.expect_name("an attribute").name;
            }
            name = Name::new(&text);
        }
        let name_span = self.span_from(start);
        let args = self.optional_arguments();
        Attribute { style: AttributeStyle::Bracket, name, args, name_span, span: self.span_from(start) }
    }

    fn optional_arguments(&mut self) -> Vec<ExprId> {
        if self.at(TokenKind::OpenParen) { self.list(TokenKind::OpenParen, Self::argument) } else { Vec::new() }
    }

    fn layout(&mut self, attributes: &mut Vec<Attribute>) {
        self.bump();
        attributes.extend(self.list(TokenKind::OpenParen, |parser| {
            let start = parser.position;
            let entry = parser.attribute(AttributeStyle::Layout, |parser| parser.initializer().into_iter().collect());
            if entry.args.is_empty() && !is_layout_flag(&entry.name) {
                let message = format!("the layout qualifier '{}' is unknown, or needs a value", entry.name);
                parser.error(start, codes::MALFORMED_LAYOUT_QUALIFIER, message);
            }
            entry
        }));
        if let "rayPayloadEXT"
        | "rayPayloadNV"
        | "rayPayloadInEXT"
        | "rayPayloadInNV"
        | "hitObjectAttributeNV"
        | "callableDataEXT"
        | "callableDataInEXT" = &*self.text()
        {
            attributes.push(self.attribute(AttributeStyle::Keyword, |_| Vec::new()));
        }
    }

    pub(super) fn semantics(&mut self, decorations: &mut Decorations) {
        while self.eat(TokenKind::Colon) {
            let start = self.position;
            let attribute = if self.at(TokenKind::Integer) {
                let (args, span) = (vec![self.literal_expr(Sign::Positive)], self.span_from(start));
                Attribute { style: AttributeStyle::BitWidth, name: Name::default(), args, name_span: span, span }
            } else if self.at(TokenKind::Identifier) {
                let name = self.text();
                self.attribute(AttributeStyle::Semantic, |parser| match name.as_str() {
                    "register" | "packoffset" => parser.register_arguments(name),
                    "read" | "write" => parser.optional_arguments(),
                    _ => Vec::new(),
                })
            } else {
                return self.expected(codes::EXPECTED_TOKEN, "a semantic");
            };
            decorations.attributes.push(attribute);
            if self.at(TokenKind::Less) {
                self.jump(self.annotation_end() + 1);
            }
        }
    }

    /// `(t3, space1)` or `(c1.y)`.
    fn register_arguments(&mut self, semantic: Name) -> Vec<ExprId> {
        self.enclosed(TokenKind::OpenParen, |parser| {
            let start = parser.position;
            let name = parser.expect_name("a register, such as `t0` or `c0`");
            let mut register = parser.name_expr(name);
            if parser.eat(TokenKind::Dot) {
                let member = parser.expect_name("a component");
                let kind = ExprKind::Member { base: register, member, access: Access::Dot };
                register = parser.push_expr(kind, parser.span_from(start));
            }
            let mut arguments = vec![register];
            if semantic == "register" && parser.eat(TokenKind::Comma) {
                let space = parser.expect_name("a space, such as `space1`");
                arguments.push(parser.name_expr(space));
            }
            arguments
        })
    }

    /// The position of the `>` of the effect annotations that open here, if it is near.
    pub(super) fn annotation_end(&self) -> u32 {
        let ends = |&position: &u32| matches!(self.kind_at(position), TokenKind::Greater | TokenKind::End);
        (self.position..).take(MAX_ANNOTATION_TOKENS).find(ends).unwrap_or(self.position)
    }
}

/// Whether a layout qualifier stands without a value, as image formats such as `rgba16f` do.
fn is_layout_flag(name: &str) -> bool {
    let after_channels = name.trim_start_matches(['r', 'g', 'b', 'a']);
    after_channels.starts_with(|c: char| c.is_ascii_digit())
        || name.starts_with("local_size_")
        || matches!(name, "unknown" | "push_constant" | "shaderRecordNV" | "shaderRecordEXT" | "std140" | "std430")
        || matches!(name, "scalar" | "derivative_group_quadsNV" | "derivative_group_linearNV")
}
