//! The parameters of the call, macro or attribute whose arguments are being typed.

use itertools::Itertools;
use semantics::{Db, Def, DefRef, Scope};
use syntax::ast::ItemKind;
use syntax::{Name, TextRange, TextSize, TokenKind};

use crate::calls::Call;
use crate::documentation::documentation;
use crate::kinds::is_callable;
use crate::markup::{documentation_markdown, take_parameter};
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
    let call = Call::at(document, view, opener, offset)?;
    Some(SignatureHelp {
        active_signature: call.best_overload()?,
        active_parameter: call.active_argument,
        signatures: call.overloads.iter().map(|overload| of_declaration(call.scope, *overload)).collect(),
    })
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
    let signature =
        SignatureInfo { label: text, parameters: params, parameter_documentation: Vec::new(), documentation: None };
    documented(db, target.def, signature)
}

fn documented(db: &dyn Db, def: Def, mut signature: SignatureInfo) -> SignatureInfo {
    let Some(mut comment) = documentation(db, def) else { return signature };
    for param in &def.item(db).params {
        let meaning = take_parameter(&mut comment, &param.name.name);
        signature.parameter_documentation.push(meaning.as_deref().map(documentation_markdown));
    }
    signature.documentation = Some(documentation_markdown(&comment));
    signature
}

fn of_names(name: &str, params: impl Iterator<Item = String>) -> SignatureInfo {
    let (mut label, mut parameters) = (format!("{name}("), Vec::new());
    for param in params {
        label += if parameters.is_empty() { "" } else { ", " };
        parameters.push(TextRange::at(TextSize::of(&label), TextSize::of(&param)));
        label += &param;
    }
    SignatureInfo { label: label + ")", parameters, parameter_documentation: Vec::new(), documentation: None }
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
    Some(only(documented(db, def, of_names(&written, params.chain(fields))), opener))
}
