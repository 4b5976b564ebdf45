//! The protocol's three names for each kind of symbol.

use ide::SymbolKind as Kind;
use tower_lsp::lsp_types::{
    CompletionItemKind as Item, SemanticTokenModifier, SemanticTokenType as Token, SemanticTokensLegend,
    SymbolKind as Symbol,
};

const TOKEN_TYPES: [Token; 18] = [
    Token::COMMENT,
    Token::NAMESPACE,
    Token::TYPE,
    Token::STRUCT,
    Token::CLASS,
    Token::INTERFACE,
    Token::ENUM,
    Token::ENUM_MEMBER,
    Token::TYPE_PARAMETER,
    Token::FUNCTION,
    Token::METHOD,
    Token::OPERATOR,
    Token::PROPERTY,
    Token::VARIABLE,
    Token::PARAMETER,
    Token::MACRO,
    Token::DECORATOR,
    Token::KEYWORD,
];

const TOKEN_MODIFIERS: [SemanticTokenModifier; 5] = [
    SemanticTokenModifier::DECLARATION,
    SemanticTokenModifier::READONLY,
    SemanticTokenModifier::STATIC,
    SemanticTokenModifier::DEFAULT_LIBRARY,
    SemanticTokenModifier::DEPRECATED,
];

pub(crate) fn token_legend() -> SemanticTokensLegend {
    SemanticTokensLegend { token_types: TOKEN_TYPES.into(), token_modifiers: TOKEN_MODIFIERS.into() }
}

/// Its index in the legend, and its set of modifiers.
pub(super) fn token(token: &ide::SemanticToken) -> (u32, u32) {
    let name = token.kind.map_or(Token::COMMENT, |kind| names(kind).2);
    let index = TOKEN_TYPES.iter().position(|known| *known == name).unwrap_or_default();
    let modifiers = [token.is_declaration, token.is_readonly, token.is_static, token.is_builtin, token.is_deprecated];
    (index as u32, modifiers.iter().rev().fold(0, |set, &has| set << 1 | u32::from(has)))
}

pub(super) fn symbol(kind: Kind) -> Symbol {
    names(kind).0
}

pub(super) fn completion(kind: Kind) -> Item {
    names(kind).1
}

fn names(kind: Kind) -> (Symbol, Item, Token) {
    match kind {
        Kind::Module => (Symbol::MODULE, Item::MODULE, Token::NAMESPACE),
        Kind::Namespace => (Symbol::NAMESPACE, Item::MODULE, Token::NAMESPACE),
        Kind::Struct => (Symbol::STRUCT, Item::STRUCT, Token::STRUCT),
        Kind::Class => (Symbol::CLASS, Item::CLASS, Token::CLASS),
        Kind::Interface => (Symbol::INTERFACE, Item::INTERFACE, Token::INTERFACE),
        Kind::Enum => (Symbol::ENUM, Item::ENUM, Token::ENUM),
        Kind::EnumCase | Kind::Capability => (Symbol::ENUM_MEMBER, Item::ENUM_MEMBER, Token::ENUM_MEMBER),
        Kind::Alias => (Symbol::TYPE_PARAMETER, Item::STRUCT, Token::TYPE),
        Kind::TypeParameter => (Symbol::TYPE_PARAMETER, Item::TYPE_PARAMETER, Token::TYPE_PARAMETER),
        Kind::Extension => (Symbol::OBJECT, Item::STRUCT, Token::TYPE),
        Kind::Function => (Symbol::FUNCTION, Item::FUNCTION, Token::FUNCTION),
        Kind::Method => (Symbol::METHOD, Item::METHOD, Token::METHOD),
        Kind::Constructor => (Symbol::CONSTRUCTOR, Item::CONSTRUCTOR, Token::METHOD),
        Kind::Operator => (Symbol::OPERATOR, Item::OPERATOR, Token::OPERATOR),
        Kind::Property => (Symbol::PROPERTY, Item::PROPERTY, Token::PROPERTY),
        Kind::Field => (Symbol::FIELD, Item::FIELD, Token::PROPERTY),
        Kind::Variable => (Symbol::VARIABLE, Item::VARIABLE, Token::VARIABLE),
        Kind::Constant => (Symbol::CONSTANT, Item::CONSTANT, Token::VARIABLE),
        Kind::Parameter => (Symbol::VARIABLE, Item::VARIABLE, Token::PARAMETER),
        Kind::Macro => (Symbol::CONSTANT, Item::CONSTANT, Token::MACRO),
        Kind::Attribute | Kind::Semantic => (Symbol::KEY, Item::KEYWORD, Token::DECORATOR),
        Kind::Keyword => (Symbol::KEY, Item::KEYWORD, Token::KEYWORD),
        Kind::File => (Symbol::FILE, Item::FILE, Token::NAMESPACE),
        Kind::Folder => (Symbol::PACKAGE, Item::FOLDER, Token::NAMESPACE),
    }
}
