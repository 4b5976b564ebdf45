//! Colours for names, by what they stand for.

use semantics::Db;
use semantics::ir::LocalKind;
use syntax::ast::{ItemKind, Modifiers, Scalar};
use syntax::{TextRange, TextSize, TokenKind};

use crate::kinds::{is_deprecated, symbol_kind};
use crate::names::Meaning;
use crate::{Document, SemanticToken, SymbolKind};

pub(crate) fn semantic_tokens(document: Document<'_>, range: Option<TextRange>) -> Vec<SemanticToken> {
    let Some(view) = document.view() else { return Vec::new() };
    let (db, text) = (document.db, document.text());
    let range = range.unwrap_or(TextRange::up_to(TextSize::of(text)));
    let mut tokens = Vec::new();
    for region in document.inactive_regions() {
        let mut start = region.range.start();
        for line in text[region.range].split(['\n', '\r']) {
            let indent = TextSize::of(line) - TextSize::of(line.trim_start());
            tokens.push(plain(TextRange::at(start + indent, TextSize::of(line.trim())), None));
            start += TextSize::of(line) + TextSize::new(1);
        }
    }
    let macros =
        view.macro_mentions().map(|(location, id, defines)| (location, Meaning::Macro(view.unit, id), defines));
    let mut words = view.tokens_in(document.file, range);
    words.retain(|token| view.kind(*token) == TokenKind::Identifier && !view.is_built(*token));
    let names =
        view.mentions(&words).into_iter().map(|it| (view.source.spelling(it.token), it.meaning, it.is_declaration));
    for (location, meaning, is_declaration) in macros.chain(names) {
        let range = document.own(location).filter(|range| !text[*range].contains(['\n', '\r']));
        tokens.extend(range.and_then(|range| Some(SemanticToken { is_declaration, ..classify(db, range, meaning)? })));
    }
    tokens.retain(|token| !token.range.is_empty() && token.range.intersect(range).is_some());
    // Of those that overlap, the first stays: a dimmed line before a name, and a type before its constructor.
    tokens.sort_by_key(|token| token.range.start());
    tokens.dedup_by(|next, kept| next.range.start() < kept.range.end());
    tokens
}

fn plain(range: TextRange, kind: Option<SymbolKind>) -> SemanticToken {
    let (is_declaration, is_readonly, is_static, is_builtin, is_deprecated) = Default::default();
    SemanticToken { range, kind, is_declaration, is_readonly, is_static, is_builtin, is_deprecated }
}

/// None for a keyword, which is the grammar's to colour.
fn classify(db: &dyn Db, range: TextRange, meaning: Meaning) -> Option<SemanticToken> {
    let mut token = plain(range, Some(kind(db, meaning)?));
    match meaning {
        Meaning::Def(target) => {
            let def = target.def;
            if matches!(
                def.kind(db),
                ItemKind::Extension | ItemKind::Accessor | ItemKind::Constructor | ItemKind::Subscript
            ) {
                return None;
            }
            if def.is_builtin() && Scalar::ALL.iter().any(|scalar| def.name(db) == scalar.name()) {
                return None;
            }
            token.is_readonly = def.has(db, Modifiers::CONST | Modifiers::LET) || def.kind(db) == ItemKind::EnumCase;
            token.is_static = def.has(db, Modifiers::STATIC);
            token.is_builtin = def.is_builtin();
            token.is_deprecated = is_deprecated(db, def);
        }
        Meaning::Local(region, id) => {
            let local = &region.ir(db)[id];
            token.is_readonly = !local.is_mutable && local.kind == LocalKind::Variable;
        }
        _ => {}
    }
    Some(token)
}

pub(crate) fn kind(db: &dyn Db, meaning: Meaning) -> Option<SymbolKind> {
    Some(match meaning {
        Meaning::Def(target) => symbol_kind(db, target.def)?,
        Meaning::Param(..) => SymbolKind::Parameter,
        Meaning::Generic(def, index) if def.item(db).generics.get(index as usize)?.is_value => SymbolKind::Constant,
        Meaning::Generic(..) => SymbolKind::TypeParameter,
        Meaning::Local(region, id) if region.ir(db)[id].kind == LocalKind::Alias => SymbolKind::Alias,
        Meaning::Local(..) => SymbolKind::Variable,
        Meaning::Capability(_) => SymbolKind::Capability,
        Meaning::Value(name) if name == "this" => return None,
        Meaning::Value(name) if name == "newValue" => SymbolKind::Parameter,
        Meaning::Value(_) => SymbolKind::Field,
        Meaning::Macro(..) => SymbolKind::Macro,
        Meaning::File(_) => SymbolKind::Module,
    })
}
