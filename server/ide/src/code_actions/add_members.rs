//! Writes the members that a type lacks for its interfaces.

use itertools::Itertools;
use portability::{Finding, Fix};
use semantics::{Def, DefRef, Remedy, Scope, Ty, Visibility};
use syntax::ast::{AttributeStyle, ItemKind, ItemPlace, Modifiers};
use syntax::{TextRange, TextSize, TokenKind};

use crate::kinds::{is_identifier, is_type_like};
use crate::render::{constraint_text, generic_text, modifiers_text, param_text};
use crate::view::{View, line_start};
use crate::{Document, Edit};

/// The attributes that are part of a method's type.
const KEPT_ATTRIBUTES: &[&str] =
    &["mutating", "nonmutating", "constref", "Differentiable", "ForwardDifferentiable", "BackwardDifferentiable"];

/// One fix for all that the type under `finding` lacks.
pub(super) fn fix(document: Document<'_>, finding: &Finding, all: &[Finding]) -> Option<Fix> {
    let (view, text) = (document.view()?, document.text());
    let (def, place) = owner(document, view, finding)?;
    let missing = all.iter().filter_map(|other| match other.remedy {
        Some(Remedy::Implement(requirement)) if owner(document, view, other)?.0 == def => Some(requirement),
        _ => None,
    });
    let missing = missing.unique_by(|requirement| requirement.def).collect_vec();
    let closer = place.braces?.end.checked_sub(1).filter(|token| view.kind(*token) == TokenKind::CloseBrace)?;
    let closer = document
        .own(view.source.spelling(closer))
        .filter(|_| view.source.tokens[closer as usize].expansion.is_none())?;
    let header = line_start(text, document.own(def.name_location(view.db)?)?.start());
    let outer: String = text[header.into()..].chars().take_while(|letter| matches!(letter, ' ' | '\t')).collect();
    let (step, newline) = (if text.contains("\n\t") { "\t" } else { "    " }, syntax::line_ending(text));
    let writer = Writer { scope: Scope::of(view.db, def), def };
    let indented = |line: &str| format!("{outer}{step}{}{newline}", line.replace('\t', step));
    let members = missing.iter().map(|it| writer.member(*it).lines().map(indented).collect::<String>()).join(newline);
    // The blanks before the brace give way to the new lines.
    let end_of_content = TextSize::of(text[..closer.start().into()].trim_end());
    let gap = if text[..end_of_content.into()].ends_with('{') { "" } else { newline };
    let location = document.at(TextRange::new(end_of_content, closer.start()));
    let title = match missing[..] {
        [only] => format!("Add the missing member `{}`", only.def.name(view.db)),
        _ => format!("Add the {} missing members", missing.len()),
    };
    Some(Fix { title, exact: false, edits: vec![Edit { location, text: format!("{newline}{gap}{members}{outer}") }] })
}

fn owner(document: Document<'_>, view: View<'_>, finding: &Finding) -> Option<(Def, ItemPlace)> {
    let token = view.source.token_before(document.file, finding.location?.range.end())?;
    view.defs().filter(|(def, place)| place.whole.contains(token) && is_type_like(def.kind(view.db))).last()
}

struct Writer<'db> {
    scope: Scope<'db>,
    def: Def,
}

impl Writer<'_> {
    /// With a tab for each level of indentation.
    fn member(&self, requirement: DefRef) -> String {
        let (db, scope) = (self.scope.db, self.scope);
        let item = requirement.def.item(db);
        let attributes = item.decorations.attributes.iter().filter(|it| it.style == AttributeStyle::Bracket);
        let kept = attributes.filter(|attribute| KEPT_ATTRIBUTES.contains(&&*attribute.name));
        let mut text: String = kept.map(|attribute| format!("[{}]\n", attribute.name)).collect();
        let is_public = [self.def, requirement.def].iter().all(|def| def.visibility(db) == Visibility::Public);
        text += if is_public && !self.def.module.is_legacy(db) { "public " } else { "" };
        text +=
            &modifiers_text(item.decorations.modifiers & (Modifiers::STATIC | Modifiers::CONST | Modifiers::NO_DIFF));
        let name = item.name.name;
        let (ty, result) = (|| scope.type_of(requirement), || scope.signature_of(requirement).result);
        text += &match item.kind {
            ItemKind::AssociatedType => format!("typealias {name} = int;"),
            ItemKind::Variable => format!("{} {name} = 0;", ty().display(db)),
            ItemKind::Property => {
                format!("property {name} : {}{}", ty().display(db), self.accessors(requirement, ty()))
            }
            ItemKind::Subscript => {
                let (params, accessors) = (self.params(requirement), self.accessors(requirement, result()));
                format!("__subscript{params} -> {}{accessors}", result().display(db))
            }
            ItemKind::Constructor => format!("__init{}\n{{\n}}", self.params(requirement)),
            _ => {
                let operator = if is_identifier(&name) { "" } else { "operator" };
                let body = if result().is_void() { String::new() } else { format!("\t{}\n", self.returns(result())) };
                format!("{} {operator}{name}{}\n{{\n{body}}}", self.type_text(result()), self.params(requirement))
            }
        };
        text
    }

    /// An associated type is named as the new member that declares it.
    fn type_text(&self, ty: Ty) -> String {
        match ty.kind() {
            semantics::TyKind::Associated(associated)
                if associated.args.last().copied() == self.scope.self_type(self.def) =>
            {
                associated.def.name(self.scope.db).to_string()
            }
            _ => ty.display(self.scope.db).to_string(),
        }
    }

    fn returns(&self, ty: Ty) -> &'static str {
        match ty.element_scalar() {
            Some(syntax::ast::Scalar::Bool) => "return false;",
            Some(_) => "return 0;",
            None => "return {};",
        }
    }

    fn params(&self, requirement: DefRef) -> String {
        let (item, signature) = (requirement.def.item(self.scope.db), self.scope.signature_of(requirement));
        let typed = item.params.iter().zip(signature.params.iter());
        let params = typed.map(|(param, known)| param_text(item, param, Some(self.type_text(known.ty)))).join(", ");
        let generics = item.generics.iter().map(|param| generic_text(item, param)).join(", ");
        let constraints: String = item.constraints.iter().map(|it| format!(" {}", constraint_text(item, it))).collect();
        if generics.is_empty() { format!("({params})") } else { format!("<{generics}>({params}){constraints}") }
    }

    fn accessors(&self, requirement: DefRef, ty: Ty) -> String {
        let db = self.scope.db;
        let sets = requirement.def.children(db).any(|accessor| accessor.name(db) == "set");
        format!("\n{{\n\tget {{ {} }}\n{}}}", self.returns(ty), if sets { "\tset {}\n" } else { "" })
    }
}
