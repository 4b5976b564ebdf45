//! The declarations that a keyword introduces.

use super::declarator::{Declarator, Naming, ParamStyle};
use super::decorations::Site;
use super::{Draft, Parser};
use crate::ast::{Constraint, ConstraintKind, ExprKind, Ident, ItemKind, Literal, Modifiers, Param};
use crate::word::Word;
use crate::{Name, TokenKind, codes, literal, name};

fn item_kind(word: Word) -> ItemKind {
    match word {
        Word::Interface => ItemKind::Interface,
        Word::Typealias => ItemKind::Alias,
        Word::AssociatedType => ItemKind::AssociatedType,
        Word::AssociatedFunction => ItemKind::AssociatedFunction,
        Word::Constraint => ItemKind::InterfaceConstraint,
        Word::TypeParam => ItemKind::GlobalTypeParam,
        Word::Extension => ItemKind::Extension,
        Word::FunctionExtension => ItemKind::FunctionExtension,
        Word::Init => ItemKind::Constructor,
        Word::Subscript => ItemKind::Subscript,
        Word::Property => ItemKind::Property,
        Word::Semantic => ItemKind::Semantic,
        Word::Syntax => ItemKind::Syntax,
        Word::AttributeSyntax => ItemKind::AttributeSyntax,
        Word::Import => ItemKind::Import,
        Word::Include => ItemKind::Include,
        Word::Module => ItemKind::Module,
        Word::Implementing => ItemKind::Implementing,
        Word::Func => ItemKind::Function,
        Word::Namespace => ItemKind::Namespace,
        Word::Using => ItemKind::Using,
        Word::RequireCapabilityItem => ItemKind::RequireCapability,
        Word::Let | Word::Var | Word::ValueParam => ItemKind::Variable,
        _ => ItemKind::Empty,
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum AccessorOwner {
    /// A property or a subscript.
    Storage,
    Semantic,
}

impl Parser<'_> {
    pub(super) fn keyword_item(&mut self, mut draft: Draft, word: Word) {
        if word == Word::Typedef {
            return self.typedef(draft);
        }
        self.set_kind(&mut draft, item_kind(word));
        // Those that have no name of their own stand on their keyword.
        let keyword = self.bump();
        draft.item.name.token = keyword.token;
        match draft.item.kind {
            ItemKind::Interface => {
                draft.item.name = self.declared_name();
                self.type_members(&mut draft);
            }
            ItemKind::Extension => {
                draft.item.name.name = name!("extension");
                self.optional_generic_params(&mut draft);
                draft.item.ty = Some(self.ty());
                self.type_members(&mut draft);
            }
            ItemKind::Function => {
                draft.item.name = self.name_or_operator("the function's name");
                self.function(&mut draft, ParamStyle::Modern);
            }
            ItemKind::Constructor => {
                draft.item.name.name = name!("__init");
                self.optional_generic_params(&mut draft);
                self.signature_and_body(&mut draft, ParamStyle::Traditional);
            }
            ItemKind::FunctionExtension => self.function_extension(&mut draft),
            ItemKind::Subscript => self.subscript(&mut draft),
            ItemKind::Property => self.property(&mut draft),
            ItemKind::Semantic => {
                draft.item.name = self.declared_name();
                self.members(&draft, |parser| parser.until_end(|parser| parser.accessor(AccessorOwner::Semantic)));
            }
            ItemKind::Namespace => self.namespace(&mut draft),
            _ => {
                self.item_before_semicolon(&mut draft, word);
                self.expect_semicolon();
            }
        }
        self.close_item(draft);
    }

    fn item_before_semicolon(&mut self, draft: &mut Draft, word: Word) {
        match draft.item.kind {
            ItemKind::Variable => {
                let item = &mut draft.item;
                item.decorations.modifiers |= match word {
                    Word::Let => Modifiers::LET,
                    Word::Var => Modifiers::VAR,
                    _ => Modifiers::STATIC | Modifiers::CONST | Modifiers::EXTERN,
                };
                (item.name, item.ty) = (self.declared_name(), self.type_after(TokenKind::Colon));
                item.value = self.variable_tail(item.name, item.ty, &mut item.decorations);
            }
            ItemKind::Alias => {
                draft.item.name = self.declared_name();
                self.optional_generic_params(draft);
                self.where_clauses(draft);
                draft.item.ty = Some(if self.expect(TokenKind::Equal) { self.ty() } else { self.missing_expr() });
            }
            ItemKind::AssociatedType | ItemKind::GlobalTypeParam => {
                draft.item.name = self.declared_name();
                if self.eat(TokenKind::Colon) {
                    draft.item.bases = self.types();
                }
                draft.is_generic |= draft.item.kind == ItemKind::AssociatedType;
                self.where_clauses(draft);
            }
            ItemKind::AssociatedFunction => {
                draft.item.ty = Some(self.ty());
                draft.item.name = self.name_or_operator("a name");
            }
            ItemKind::InterfaceConstraint => {
                let subject = self.ty();
                let is_equality = self.eat(TokenKind::EqualEqual) || !self.expect(TokenKind::Colon);
                let kind = if is_equality { ConstraintKind::Equals } else { ConstraintKind::Conforms };
                draft.item.constraints.push(Constraint { kind, subject, bound: Some(self.ty()), is_optional: false });
            }
            ItemKind::Import | ItemKind::Include | ItemKind::Implementing | ItemKind::Module => self.module_name(draft),
            ItemKind::Using => {
                self.eat_word(Word::Namespace);
                draft.item.value = Some(self.expression());
            }
            ItemKind::RequireCapability => {
                while self.at(TokenKind::Identifier) {
                    let capability = self.bump();
                    draft.item.bases.push(self.name_expr(capability));
                    if !self.eat(TokenKind::Plus) && !self.eat(TokenKind::Comma) {
                        break;
                    }
                }
            }
            ItemKind::Syntax => self.syntax(draft),
            ItemKind::AttributeSyntax => self.attribute_syntax(draft),
            _ => self.expected(codes::EXPECTED_TOKEN, "'{'"),
        }
    }

    fn type_members(&mut self, draft: &mut Draft) {
        self.generics_and_bases(draft);
        self.where_clauses(draft);
        self.members(draft, Self::declarations);
    }

    fn function_extension(&mut self, draft: &mut Draft) {
        self.optional_generic_params(draft);
        if !matches!(self.word(), Word::Form(_)) {
            self.expected(codes::EXPECTED_CONSTRUCT, "a form such as 'fwd_diff(function)'");
        }
        draft.item.value = Some(self.primary());
        self.signature_and_body(draft, ParamStyle::Modern);
    }

    fn subscript(&mut self, draft: &mut Draft) {
        let keyword = self.position - 1;
        draft.item.name.name = name!("__subscript");
        self.optional_generic_params(draft);
        draft.item.params = self.params(ParamStyle::Traditional);
        draft.item.ty = self.type_after(TokenKind::Arrow).or_else(|| {
            self.error(keyword, codes::SUBSCRIPT_WITHOUT_RESULT, "a subscript needs a result type, written after '->'");
            Some(self.missing_expr())
        });
        self.where_clauses(draft);
        self.accessors(draft);
    }

    fn property(&mut self, draft: &mut Draft) {
        let Declarator { name, ty } = if self.at_modern_name() {
            let name = self.bump();
            Declarator { name, ty: if self.expect(TokenKind::Colon) { self.ty() } else { self.missing_expr() } }
        } else {
            let ty = self.ty();
            self.declarator(ty, Naming::Required)
        };
        self.reject_operator_name(name);
        (draft.item.name, draft.item.ty) = (name, Some(ty));
        self.accessors(draft);
    }

    fn accessors(&mut self, draft: &Draft) {
        if self.at(TokenKind::Semicolon) {
            return self.expect_semicolon();
        }
        self.members(draft, |parser| parser.until_end(|parser| parser.accessor(AccessorOwner::Storage)));
        self.check_default_accessors(draft);
    }

    fn accessor(&mut self, owner: AccessorOwner) {
        let mut draft = self.open_item(self.position);
        self.set_kind(&mut draft, ItemKind::Accessor);
        draft.item.decorations = self.decorations(Site::Item);
        if !matches!(&*self.text(), "get" | "set" | "ref") {
            self.expected(codes::EXPECTED_CONSTRUCT, "'get', 'set' or 'ref'");
            return self.abandon_item(draft);
        }
        draft.item.name = self.bump();
        if owner == AccessorOwner::Semantic {
            self.expect(TokenKind::Colon);
            draft.item.ty = Some(self.ty());
            self.expect_semicolon();
        } else {
            if self.at(TokenKind::OpenParen) {
                draft.item.params = self.params(ParamStyle::Modern);
            }
            self.body_or_semicolon(&draft);
        }
        self.close_item(draft);
    }

    fn namespace(&mut self, draft: &mut Draft) {
        draft.item.name = self.declared_name();
        if self.eat(TokenKind::Dot) || self.eat(TokenKind::ColonColon) {
            let mut inner = self.open_item(self.position);
            self.set_kind(&mut inner, ItemKind::Namespace);
            self.nested(|parser| parser.namespace(&mut inner));
            self.places[draft.id.0 as usize].braces = self.places[inner.id.0 as usize].braces;
            self.close_item(inner);
        } else {
            self.members(draft, Self::declarations);
        }
    }

    fn module_name(&mut self, draft: &mut Draft) {
        let start = self.position;
        let is_module = draft.item.kind == ItemKind::Module;
        if is_module || draft.item.kind == ItemKind::Include {
            self.leave_legacy_version();
        }
        if is_module && self.at(TokenKind::Semicolon) {
            return;
        }
        let is_quoted = self.at(TokenKind::String);
        let name = if is_quoted {
            Name::new(literal::unquoted(&self.bump().name))
        } else if is_module {
            self.part_of_module_name()
        } else {
            self.dotted_name()
        };
        if !name.is_empty() {
            draft.item.name = self.ident_at(name, start);
            let kind = if is_quoted { ExprKind::Literal(Literal::String(name)) } else { ExprKind::Name(name) };
            draft.item.value = Some(self.expr_from(start, kind));
        }
    }

    fn dotted_name(&mut self) -> Name {
        let mut text = self.part_of_module_name().to_string();
        while self.eat(TokenKind::Dot) {
            text.push('.');
            text += &self.part_of_module_name();
        }
        Name::new(&text)
    }

    fn part_of_module_name(&mut self) -> Name {
        // What follows on a new line is the next declaration, unless it ends like an import.
        let is_part =
            !self.starts_line(self.position) || matches!(self.next_kind(), TokenKind::Dot | TokenKind::Semicolon);
        let what = "the name of a module";
        if is_part { self.expect_name(what).name } else { self.missing_name(what).name }
    }

    /// `syntax name : Class = existing`.
    fn syntax(&mut self, draft: &mut Draft) {
        draft.item.name = self.declared_name();
        let class = self.syntax_class(draft);
        let mut word = if class.name.ends_with("Modifier") { Word::Modifier } else { Word::Plain };
        if self.eat(TokenKind::Equal) {
            word = self.word();
            let existing = self.expect_name("a keyword");
            draft.item.value = Some(self.name_expr(existing));
        }
        if Word::of(&draft.item.name.name) == Word::Plain {
            self.custom_words.insert(draft.item.name.name, word);
        }
    }

    /// The compiler's class for a keyword or attribute, which is kept as the item's base.
    fn syntax_class(&mut self, draft: &mut Draft) -> Ident {
        if !self.eat(TokenKind::Colon) {
            return Ident::default();
        }
        let class = self.expect_name("the name of a class");
        draft.item.bases.push(self.name_expr(class));
        class
    }

    fn attribute_syntax(&mut self, draft: &mut Draft) {
        self.enclosed(TokenKind::OpenBracket, |parser| {
            draft.item.name = parser.expect_name("the attribute's name");
            if parser.at(TokenKind::OpenParen) {
                draft.item.params = parser.list(TokenKind::OpenParen, |parser| {
                    let start = parser.position;
                    let (name, ty) = (parser.expect_name("a name"), parser.type_after(TokenKind::Colon));
                    Param { name, ty, default: parser.initializer(), span: parser.span_from(start), ..Param::default() }
                });
            }
        });
        self.syntax_class(draft);
    }
}
