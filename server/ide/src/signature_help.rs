//! The parameters of the call, macro or attribute whose arguments are being typed.

use itertools::Itertools;
use semantics::ir::Ir;
use semantics::{DefRef, Scope, Ty};
use syntax::ast::{Code, ExprId, ExprKind, ItemKind};
use syntax::{Name, TextRange, TextSize, TokenKind};

use crate::documentation::documentation;
use crate::kinds::is_callable;
use crate::markup::documentation_markdown;
use crate::raw::{Opener, backwards, openers};
use crate::render::{Header, param_text};
use crate::view::View;
use crate::{Document, SignatureHelp, SignatureInfo};

pub(crate) fn signature_help(document: Document<'_>, offset: TextSize) -> Option<SignatureHelp> {
    let view = document.view()?;
    let is_block = |it: &Opener<'_>| it.token.kind == TokenKind::OpenBrace && !matches!(it.follows(), "(" | "," | "{");
    let around = openers(document.raw_before(offset)?).take_while(|opener| !is_block(opener));
    around.filter(|opener| opener.token.kind == TokenKind::OpenParen).find_map(|opener| {
        of_macro(document, view, opener)
            .or_else(|| of_call(document, view, opener, offset))
            .or_else(|| of_attribute(view, opener))
    })
}

fn of_call(document: Document<'_>, view: View<'_>, opener: Opener<'_>, offset: TextSize) -> Option<SignatureHelp> {
    let db = document.db;
    let token = *view.tokens_where(|token| token.spelling == document.at(opener.token.range)).first()?;
    let region = *view.regions(&[token]).last()?;
    let (scope, open, code) = (Scope::of(db, region.def), token - region.base, region.code(db));
    let (callee, args) = code.exprs.iter().find_map(|expr| match &expr.kind {
        ExprKind::Call { callee, args, open: own } if *own == open => Some((*callee, args)),
        _ => None,
    })?;
    let site = region.ir(db).call_site_at(open);
    let (all, chosen) = match site {
        Some(site) => (site.candidates.clone(), site.chosen),
        // With fewer than two arguments, a construction may be checked as a cast or a zero value.
        None => (scope.constructors(named_type(region.ir(db), code, callee)?), None),
    };
    // The tree knows which commas belong to generic arguments.
    let ends = args.iter().map(|arg| region.base + code[*arg].span.end);
    let is_passed = |end: &u32| view.kind(*end) == TokenKind::Comma && view.source.spelling(*end).range.end() <= offset;
    let active_parameter = ends.filter(is_passed).dedup().count();
    let candidates = distinct(scope, &all, chosen);
    let signatures = candidates.iter().map(|candidate| of_declaration(scope, *candidate)).collect_vec();
    let has_room = |index: &usize| active_parameter < signatures[*index].parameters.len().max(1);
    let chosen = chosen.and_then(|chosen| candidates.iter().position(|candidate| candidate.def == chosen.def));
    let active_signature = chosen.filter(has_room).or_else(|| (0..signatures.len()).find(has_room)).unwrap_or(0);
    (!signatures.is_empty()).then_some(SignatureHelp { signatures, active_signature, active_parameter })
}

fn named_type(ir: &Ir, code: &Code, callee: ExprId) -> Option<Ty> {
    let name = match code[callee].kind {
        ExprKind::Generic { base, .. } => base,
        _ => callee,
    };
    Some(ir.reference_ending(code[name].span)?.ty)
}

/// A prototype and its definition count once.
fn distinct(scope: Scope<'_>, all: &[DefRef], chosen: Option<DefRef>) -> Vec<DefRef> {
    let kept = chosen.iter().chain(all).map(|it| it.def).unique_by(|def| scope.definition(*def)).collect_vec();
    all.iter().filter(|candidate| kept.contains(&candidate.def)).unique_by(|it| it.def).copied().collect()
}

fn of_declaration(scope: Scope<'_>, target: DefRef) -> SignatureInfo {
    let db = scope.db;
    // A struct stands for the constructor that the compiler makes for it.
    if !is_callable(target.def.kind(db)) {
        let signature = scope.signature_of(target);
        let params = signature.params.iter().map(|param| format!("{} {}", param.ty.display(db), param.name));
        return of_names(&target.def.name(db), params);
    }
    let Header { text, params, .. } = Header::used(scope, target);
    let documentation = documentation(db, target.def).map(|comment| documentation_markdown(&comment));
    SignatureInfo { label: text, parameters: params, documentation }
}

fn of_names(name: &str, params: impl Iterator<Item = String>) -> SignatureInfo {
    let (mut label, mut parameters) = (format!("{name}("), Vec::new());
    for param in params {
        label += if parameters.is_empty() { "" } else { ", " };
        parameters.push(TextRange::at(TextSize::of(&label), TextSize::of(&param)));
        label += &param;
    }
    SignatureInfo { label: label + ")", parameters, documentation: None }
}

fn only(signature: SignatureInfo, opener: Opener<'_>) -> SignatureHelp {
    SignatureHelp { signatures: vec![signature], active_signature: 0, active_parameter: opener.commas }
}

fn of_macro(document: Document<'_>, view: View<'_>, opener: Opener<'_>) -> Option<SignatureHelp> {
    let name = document.at(backwards(opener.before).next()?.range);
    let used = view.source.macro_uses.iter().find(|used| used.location == name)?;
    let definition = view.source.macro_definition(used.definition);
    let params = definition.params.as_ref()?.iter().map(|param| param.replace("__VA_ARGS__", "..."));
    Some(only(of_names(&definition.name, params), opener))
}

fn of_attribute(view: View<'_>, opener: Opener<'_>) -> Option<SignatureHelp> {
    openers(opener.before).next().filter(|bracket| bracket.starts_attributes())?;
    let path =
        backwards(opener.before).take_while(|it| matches!(it.kind, TokenKind::Identifier | TokenKind::ColonColon));
    let written: String = path.map(|token| token.text.as_str()).collect_vec().into_iter().rev().collect();
    let (db, scope) = (view.db, view.scope(None));
    let def = scope.builtin_syntax(&written.replace("::", "_"), ItemKind::AttributeSyntax);
    let def = def.or_else(|| Some(scope.lookup(Name::new(&format!("{written}Attribute"))).first()?.def))?;
    let item = def.item(db);
    let params = item.params.iter().map(|param| param_text(item, param, None));
    let fields = def.children(db).map(|field| Header::written(db, field).text);
    Some(only(of_names(&written, params.chain(fields)), opener))
}
