//! Structs, classes, enums, `typedef` and buffer blocks: the items that declarators can follow.

use super::declarator::Naming;
use super::decorations::Site;
use super::{Draft, Parser};
use crate::ast::{Attribute, AttributeStyle, Decorations, ExprId, ExprKind, Ident, ItemKind, Modifiers};
use crate::word::Word;
use crate::{Dialect, Name, Span, TokenKind, codes, name};

/// What the names after a type's definition declare.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Declarators {
    Variables,
    /// The definition follows `typedef`.
    Alias,
}

impl Parser<'_> {
    /// A definition, and then its variables or the alias that `typedef` gives it.
    pub(super) fn type_definition(&mut self, mut draft: Draft, declarators: Declarators) {
        let start = self.frame.base;
        match self.word() {
            Word::Enum => self.enum_definition(&mut draft),
            _ => self.struct_definition(&mut draft),
        }
        let (name, has_errors) = (draft.item.name.name, self.frame.has_errors);
        let name_token = start + draft.item.name.token;
        self.close_item(draft);
        // In a body, the variables are locals, which the statement reads.
        if declarators == Declarators::Variables && (self.frame.in_statement || !self.has_declarators(has_errors)) {
            return;
        }
        let (mut draft, ty) = self.open_follower(name);
        draft.item.decorations = self.reread(start, |parser| parser.decorations(Site::Item));
        if declarators == Declarators::Alias {
            self.alias_declarator(&mut draft, ty);
            return self.close_item(draft);
        }
        if self.at(TokenKind::Identifier) && self.next_kind() == TokenKind::OpenParen {
            let message = "a type cannot be defined in a function's result; is a ';' missing?";
            self.error(name_token, codes::MISPLACED_DECLARATION, message);
        }
        self.declarators(draft, ty);
    }

    /// Whether variables follow a type's definition; if not, takes its semicolon. Slang needs none,
    /// so there a new line starts a new declaration.
    pub(super) fn has_declarators(&mut self, has_errors: bool) -> bool {
        // The next token may be the `}` that ends the enclosing braces.
        let ends_line = self.unit.tokens.get(self.position as usize).is_none_or(|next| next.starts_line());
        let needs_no_semicolon = if has_errors {
            ends_line || self.at(TokenKind::End)
        } else {
            ends_line && self.unit.dialect == Dialect::Slang
        };
        !self.eat(TokenKind::Semicolon) && !needs_no_semicolon
    }

    /// Opens an item that starts after a type's braces, and gives it the name of that type.
    fn open_follower(&mut self, type_name: Name) -> (Draft, ExprId) {
        let draft = self.open_item(self.position);
        (draft, self.push_expr(ExprKind::Name(type_name), Span::default()))
    }

    pub(super) fn typedef(&mut self, mut draft: Draft) {
        self.bump();
        let start = self.position;
        self.add_decorations(Site::Type, &mut draft.item.decorations);
        if self.position > start {
            self.reject_storage_qualifiers(start, &draft.item.decorations);
            // They are reported, and must not be again as modifiers of the alias.
            draft.item.decorations.modifiers.remove(Modifiers::CONST);
            draft.item.decorations.attributes.retain(|attribute| attribute.name != "volatile");
        }
        if self.word().starts_type_definition() {
            return self.type_definition(draft, Declarators::Alias);
        }
        let ty = self.ty();
        self.alias_declarator(&mut draft, ty);
        self.close_item(draft);
    }

    fn alias_declarator(&mut self, draft: &mut Draft, ty: ExprId) {
        self.set_kind(draft, ItemKind::Alias);
        let (name, ty) = self.typedef_declarator(ty);
        (draft.item.name, draft.item.ty) = (name, Some(ty));
    }

    pub(super) fn typedef_declarator(&mut self, ty: ExprId) -> (Ident, ExprId) {
        let declarator = self.declarator(ty, Naming::Required);
        self.reject_operator_name(declarator.name);
        // The compiler lets a `typedef` go without its semicolon.
        if self.eat(TokenKind::Semicolon) {
            self.is_recovering = false;
        }
        (declarator.name, declarator.ty)
    }

    /// The name, or a generated one that stands on the keyword.
    fn type_name(&mut self, keyword: u32) -> Ident {
        if self.at(TokenKind::Identifier) {
            return self.declared_name();
        }
        self.anonymous_types += 1;
        self.ident_at(Name::new(&format!("__anonymous_{}", self.anonymous_types)), keyword)
    }

    /// What stands between a type's name and its `where` clauses.
    pub(super) fn generics_and_bases(&mut self, draft: &mut Draft) {
        self.scopes.declare_item(&draft.item);
        self.optional_generic_params(draft);
        if self.eat(TokenKind::Colon) {
            draft.item.bases = self.types();
        }
    }

    fn struct_definition(&mut self, draft: &mut Draft) {
        let (keyword, is_class) = (self.position, self.word() == Word::Class);
        self.set_kind(draft, if is_class { ItemKind::Class } else { ItemKind::Struct });
        self.bump();
        if self.at(TokenKind::OpenBracket) {
            self.retired(
                self.position,
                (codes::ATTRIBUTE_AFTER_STRUCT_DEPRECATED, codes::ATTRIBUTE_AFTER_STRUCT_REMOVED),
                "attributes after 'struct'",
                "put them before it",
            );
            self.bracket_attributes(&mut draft.item.decorations.attributes);
        }
        draft.item.name = if is_class { self.declared_name() } else { self.type_name(keyword) };
        self.generics_and_bases(draft);
        draft.item.value = self.type_after(TokenKind::Equal);
        if draft.item.value.is_some() && !self.at(TokenKind::Semicolon) {
            self.expected_semicolon();
        } else if is_class || !self.at(TokenKind::Semicolon) {
            self.where_clauses(draft);
            self.members(draft, Self::declarations);
        }
    }

    fn enum_definition(&mut self, draft: &mut Draft) {
        let keyword = self.position;
        self.set_kind(draft, ItemKind::Enum);
        self.bump();
        let is_class = self.eat_word(Word::Class);
        draft.item.decorations.modifiers.set(Modifiers::CLASS, is_class);
        match (self.at(TokenKind::Identifier), is_class) {
            (true, _) => {}
            (false, true) => self.error(keyword + 1, codes::UNNAMED_ENUM_CLASS, "an 'enum class' needs a name"),
            (false, false) => {
                let (style, span) = (AttributeStyle::Bracket, Span::token(self.relative(keyword)));
                let unscoped =
                    Attribute { style, name: name!("UnscopedEnum"), args: Vec::new(), name_span: span, span };
                draft.item.decorations.attributes.push(unscoped);
            }
        }
        draft.item.name = self.type_name(keyword);
        self.generics_and_bases(draft);
        self.where_clauses(draft);
        self.members(draft, |parser| parser.until_end(Self::enum_case));
    }

    fn enum_case(&mut self) {
        if !self.at(TokenKind::Identifier) {
            return self.expected(codes::EXPECTED_TOKEN, "the name of a case");
        }
        let mut draft = self.open_item(self.position);
        self.set_kind(&mut draft, ItemKind::EnumCase);
        draft.item.name = self.bump();
        draft.item.value = self.initializer();
        self.close_item(draft);
        if self.eat(TokenKind::Comma) {
            self.is_recovering = false;
        } else if !self.at(TokenKind::End) {
            self.expected(codes::EXPECTED_TOKEN, "',' or '}'");
        }
    }

    pub(super) fn at_block(&self, draft: &Draft) -> bool {
        let is_interface =
            draft.item.decorations.modifiers.intersects(Modifiers::UNIFORM | Modifiers::IN | Modifiers::OUT);
        let is_named_braces = self.at(TokenKind::Identifier) && self.next_kind() == TokenKind::OpenBrace;
        self.word() == Word::Buffer || self.allow_glsl && (self.text() == "buffer" || is_interface && is_named_braces)
    }

    /// The keyword, if any, the name and the semantics of a block.
    fn block_header(&mut self, decorations: &mut Decorations) -> Ident {
        if self.word() == Word::Buffer || self.text() == "buffer" {
            decorations.attributes.push(self.attribute(AttributeStyle::Keyword, |_| Vec::new()));
            self.add_decorations(Site::Type, decorations);
        }
        let name = self.expect_name("the name of the block");
        self.semantics(decorations);
        name
    }

    pub(super) fn buffer_block(&mut self, mut draft: Draft) {
        let start = self.frame.base;
        let name = self.block_header(&mut draft.item.decorations);
        let after = self.after(self.position);
        let has_instance = self.at(TokenKind::OpenBrace)
            && self.kind_at(after) == TokenKind::Identifier
            && (self.kind_at(after + 1) == TokenKind::Semicolon
                || self.allow_glsl && self.kind_at(after + 1) == TokenKind::OpenBracket);
        let is_output = !draft.item.decorations.modifiers.contains(Modifiers::UNIFORM)
            && draft.item.decorations.modifiers.intersects(Modifiers::IN | Modifiers::OUT);
        if is_output && name.name.starts_with("gl_") {
            // The compiler ignores a block that declares built-in variables again.
            self.jump(if has_instance { self.after(after + 1) } else { after });
            return self.abandon_item(draft);
        }
        draft.item.name = name;
        if !has_instance {
            self.set_kind(&mut draft, ItemKind::Buffer);
            self.members(&draft, Self::declarations);
            draft.scope = self.scopes.mark();
            return self.close_item(draft);
        }
        // The block's own name is not a type, and may be that of its instance or of another block.
        let type_name = Name::new(&format!("__block_{}_{}", name.name, self.text_at(after)));
        let visibility =
            draft.item.decorations.modifiers & (Modifiers::PUBLIC | Modifiers::INTERNAL | Modifiers::PRIVATE);
        draft.item.decorations = Decorations { modifiers: visibility, attributes: Vec::new() };
        draft.item.name.name = type_name;
        self.frame.code = Default::default();
        self.set_kind(&mut draft, ItemKind::Struct);
        self.members(&draft, Self::declarations);
        self.close_item(draft);

        let (mut draft, ty) = self.open_follower(type_name);
        draft.item.decorations = self.reread(start, |parser| {
            let mut decorations = parser.decorations(Site::Item);
            parser.block_header(&mut decorations);
            decorations
        });
        self.declarators(draft, ty);
    }
}
