//! Writes the members that a type lacks for its interfaces.

use itertools::Itertools;
use portability::{Finding, Fix, FixKind};
use semantics::{Def, DefRef, Direction, Remedy, Scope, Ty, TyKind, Visibility};
use syntax::ast::{AttributeStyle, ConstraintKind, ItemKind, ItemPlace, Modifiers};
use syntax::{TextRange, TextSize, TokenKind};

use super::placeholder;
use crate::kinds::{is_identifier, is_type_like};
use crate::render::{constraint_text, container, generic_text, modifiers_text, param_text};
use crate::view::{View, line_start};
use crate::{Document, Edit};

/// The attributes that are part of a method's type.
const KEPT_ATTRIBUTES: &[&str] =
    &["mutating", "nonmutating", "constref", "Differentiable", "ForwardDifferentiable", "BackwardDifferentiable"];

/// How deeply new types are nested for the associated types of associated types.
const MAX_NESTING: usize = 3;

/// One fix for all that the type under `finding` lacks.
pub(super) fn fix(document: Document<'_>, finding: &Finding, all: &[Finding]) -> Option<Fix> {
    let (db, view) = (document.db, document.view()?);
    let (def, place) = owner(document, view, finding)?;
    let missing = all.iter().filter_map(|other| match other.remedy.as_deref() {
        Some(&Remedy::Implement(requirement)) if owner(document, view, other)?.0 == def => Some(requirement),
        _ => None,
    });
    let missing = missing.unique().collect_vec();
    // Only the user knows what a `ref` accessor could refer to.
    if missing.iter().flat_map(|requirement| requirement.def.children(db)).any(|accessor| accessor.name(db) == "ref") {
        return None;
    }
    let scope = Scope::of(db, def);
    let writer = Writer { scope, def, this: scope.self_type(def)?, nesting: 0 };
    let members = writer.members(&missing);
    let (count, members) = (members.len(), members.join("\n\n"));
    let edit = if def.kind(db) == ItemKind::Enum {
        // An enum holds only its cases.
        let (outermost, place) = view
            .defs()
            .filter(|(outer, it)| is_at_top(document, *outer) && it.whole.contains(place.whole.start))
            .last()?;
        insert_after(
            document,
            view,
            outermost,
            place,
            &block(&format!("extension {}", writer.this.display(db)), &members),
        )?
    } else {
        insert_inside(document, view, def, place, &members)?
    };
    let title = match count {
        1 => format!("Add the missing member `{}`", missing[0].def.name(db)),
        _ => format!("Add the {count} missing members"),
    };
    Some(Fix { title, kind: FixKind::Approximate, edits: vec![edit] })
}

fn owner(document: Document<'_>, view: View<'_>, finding: &Finding) -> Option<(Def, ItemPlace)> {
    let token = view.source.token_before(document.file, finding.location?.range.end())?;
    view.defs().filter(|(def, place)| place.whole.contains(token) && is_type_like(def.kind(view.db))).last()
}

/// Where an extension can stand.
fn is_at_top(document: Document<'_>, def: Def) -> bool {
    def.parent(document.db).is_none_or(|parent| parent.kind(document.db) == ItemKind::Namespace)
}

/// The brace that ends a declaration, unless a macro or another file spells it.
fn closing_brace(document: Document<'_>, view: View<'_>, place: ItemPlace) -> Option<TextRange> {
    let token = view.source.tokens.get(place.braces?.end.checked_sub(1)? as usize)?;
    if token.kind != TokenKind::CloseBrace || token.expansion.is_some() {
        return None;
    }
    document.own(token.spelling)
}

fn insert_inside(document: Document<'_>, view: View<'_>, def: Def, place: ItemPlace, members: &str) -> Option<Edit> {
    let (text, closer) = (document.text(), closing_brace(document, view, place)?);
    // The blanks before the brace give way to the new lines.
    let end_of_content = TextSize::of(text[..closer.start().into()].trim_end());
    let gap = if text[..end_of_content.into()].ends_with('{') { "" } else { "\n" };
    let layout = Layout::around(document, def)?;
    let new = format!("\n{gap}{}\n{}", layout.lines(&indented(members)), layout.outer);
    Some(Edit { location: document.at(TextRange::new(end_of_content, closer.start())), text: new })
}

fn insert_after(document: Document<'_>, view: View<'_>, def: Def, place: ItemPlace, text: &str) -> Option<Edit> {
    let closer = closing_brace(document, view, place)?;
    let following = document.raw_tokens().iter().filter(|token| token.range.start() >= closer.end());
    let on_line = following
        .take_while(|it| it.kind != TokenKind::Newline && (it.kind.is_trivia() || it.kind == TokenKind::Semicolon));
    let end = on_line.last().map_or(closer.end(), |token| token.range.end());
    let text = format!("\n\n{}", Layout::around(document, def)?.lines(text));
    Some(Edit { location: document.at(TextRange::empty(end)), text })
}

/// How the file indents a declaration and its members.
struct Layout<'a> {
    outer: &'a str,
    step: &'static str,
}

impl<'a> Layout<'a> {
    fn around(document: Document<'a>, def: Def) -> Option<Layout<'a>> {
        let text = document.text();
        let line = &text[line_start(text, document.own(def.name_location(document.db)?)?.start()).into()..];
        let outer = &line[..line.len() - line.trim_start_matches([' ', '\t']).len()];
        Some(Layout { outer, step: if text.contains("\n\t") { "\t" } else { "    " } })
    }

    /// `text` has a tab for each level.
    fn lines(&self, text: &str) -> String {
        let lay_out = |line: &str| format!("{}{}", self.outer, line.replace('\t', self.step));
        text.lines().map(|line| if line.is_empty() { String::new() } else { lay_out(line) }).join("\n")
    }
}

fn indented(text: &str) -> String {
    text.lines().map(|line| if line.is_empty() { String::new() } else { format!("\t{line}") }).join("\n")
}

fn block(header: &str, contents: &str) -> String {
    if contents.is_empty() { format!("{header}\n{{\n}}") } else { format!("{header}\n{{\n{}\n}}", indented(contents)) }
}

/// Writes with a tab for each level of indentation.
#[derive(Clone, Copy)]
struct Writer<'db> {
    scope: Scope<'db>,
    /// The declaration that states the conformance.
    def: Def,
    /// The type that gets the members: that of `def`, or a new associated type.
    this: Ty,
    nesting: usize,
}

impl Writer<'_> {
    /// An interface may repeat a requirement of its base with stricter attributes. It comes first, and serves for both.
    fn members(&self, requirements: &[DefRef]) -> Vec<String> {
        let without_attributes = |member: &String| member.lines().filter(|line| !line.starts_with('[')).join("\n");
        requirements.iter().map(|requirement| self.member(*requirement)).unique_by(without_attributes).collect()
    }

    fn member(&self, requirement: DefRef) -> String {
        let (db, scope) = (self.scope.db, self.scope);
        let item = requirement.def.item(db);
        let attributes = item.decorations.attributes.iter().filter(|it| it.style == AttributeStyle::Bracket);
        let kept = attributes.filter(|attribute| KEPT_ATTRIBUTES.contains(&&*attribute.name));
        let mut text: String = kept.map(|attribute| format!("[{}]\n", attribute.name)).collect();
        if self.is_public(requirement) {
            text += "public ";
        }
        text +=
            &modifiers_text(item.decorations.modifiers & (Modifiers::STATIC | Modifiers::CONST | Modifiers::NO_DIFF));
        let name = item.name.name;
        text += &match item.kind {
            ItemKind::AssociatedType => self.associated_type(requirement),
            ItemKind::Variable => {
                let ty = scope.type_of(requirement);
                format!("{} {name} = {};", self.type_text(ty), placeholder::value(scope, ty).as_deref().unwrap_or("0"))
            }
            ItemKind::Property => {
                let ty = scope.type_of(requirement);
                block(&format!("property {name} : {}", self.type_text(ty)), &self.accessors(requirement, ty))
            }
            ItemKind::Subscript => {
                let result = scope.signature_of(requirement).result;
                let header = format!("__subscript{} -> {}", self.params(requirement), self.type_text(result));
                block(&(header + &self.constraints(requirement)), &self.accessors(requirement, result))
            }
            ItemKind::Constructor => {
                block(&format!("__init{}{}", self.params(requirement), self.constraints(requirement)), "")
            }
            _ => {
                let result = scope.signature_of(requirement).result;
                let operator = if is_identifier(&name) { "" } else { "operator" };
                let header = format!("{} {operator}{name}{}", self.type_text(result), self.params(requirement));
                block(&(header + &self.constraints(requirement)), &self.returning(requirement, result).join("\n"))
            }
        };
        text
    }

    fn is_public(&self, requirement: DefRef) -> bool {
        let db = self.scope.db;
        let own_type = self.scope.self_type(self.def).and_then(Ty::as_named).map_or(self.def, |named| named.def);
        !self.def.module.is_legacy(db)
            && [own_type, requirement.def].iter().all(|def| def.visibility(db) == Visibility::Public)
    }

    /// An alias if some type at hand meets its bounds, and otherwise a new struct that does.
    fn associated_type(&self, requirement: DefRef) -> String {
        let (scope, name) = (self.scope, requirement.def.name(self.scope.db));
        let bounds = placeholder::bounds(scope, requirement);
        if let Some(ty) = placeholder::associated_type(scope, &bounds, self.this) {
            return format!("typealias {name} = {};", self.type_text(ty));
        }
        let nested = Writer { this: scope.type_of(requirement), nesting: self.nesting + 1, ..*self };
        let requirements = if self.nesting < MAX_NESTING { nested.requirements(&bounds) } else { Vec::new() };
        let members = nested.members(&requirements).join(
            "

",
        );
        block(&format!("struct {name} : {}", bounds.iter().map(|bound| self.type_text(*bound)).join(", ")), &members)
    }

    /// All that a new type must declare for some interfaces and their bases.
    fn requirements(&self, interfaces: &[Ty]) -> Vec<DefRef> {
        let (db, scope) = (self.scope.db, self.scope);
        let facets = interfaces.iter().flat_map(|interface| scope.facets(*interface).to_vec());
        let mut requirements = Vec::new();
        for interface in facets
            .filter(|facet| facet.owner.def.kind(db) == ItemKind::Interface)
            .filter_map(|it| it.ty.as_named())
            .unique()
        {
            let args = interface.args.iter().copied().chain([self.this]).collect();
            let needed = interface.def.children(db).filter(|def| must_be_written(scope, *def, self.this));
            requirements.extend(needed.map(|def| DefRef { def, args }));
        }
        requirements
    }

    /// An associated type is named as the new member that declares it.
    fn type_text(&self, ty: Ty) -> String {
        match ty.kind() {
            TyKind::Associated(associated) if ty == self.this || associated.args.last() == Some(&self.this) => {
                associated.def.name(self.scope.db).to_string()
            }
            _ => self.qualified(&ty.display(self.scope.db).to_string(), ty),
        }
    }

    /// Writes the namespace before each name in `text` that needs it here. `ty` holds what the names stand for.
    fn qualified(&self, text: &str, ty: Ty) -> String {
        let (db, scope) = (self.scope.db, self.scope);
        let named = ty.walk().filter_map(Ty::as_named).flat_map(|named| named.def.ancestors(db));
        let in_namespaces = named.filter(|def| def.parent(db).is_some_and(|it| it.kind(db) == ItemKind::Namespace));
        let is_hidden = |def: &Def| scope.lookup(def.name(db)).iter().all(|found| found.def != *def);
        let hidden = in_namespaces.filter(|def| def.kind(db) != ItemKind::Namespace).filter(is_hidden).collect_vec();
        let mut result = String::new();
        for token in syntax::lex(text.into()).tokens() {
            if let Some(def) = hidden.iter().find(|def| def.name(db) == token.text && !result.ends_with('.')) {
                result += &format!("{}.", container(db, *def));
            }
            result += &text[token.range];
        }
        result
    }

    /// The statements of a body that gives a value of the type.
    fn returning(&self, requirement: DefRef, ty: Ty) -> Vec<String> {
        let (db, scope) = (self.scope.db, self.scope);
        if ty.is_void() {
            return Vec::new();
        }
        let signature = scope.signature_of(requirement);
        let has_type = |param: &&semantics::Parameter| {
            param.ty == ty && param.direction != Direction::Out && !param.name.is_empty()
        };
        let value = match placeholder::value(scope, ty) {
            None if ty == self.this && !requirement.def.is_static(db) => Some("this".to_owned()),
            None => signature.params.iter().find(has_type).map(|param| param.name.to_string()),
            Some(value) => Some(self.qualified(&value, ty)),
        };
        if let Some(value) = value {
            return vec![format!("return {value};")];
        }
        // The compiler only warns that the variable has no value, which also reminds the user.
        let mut name = "result".to_owned();
        while signature.params.iter().any(|param| *param.name == *name) {
            name.push('_');
        }
        vec![format!("{} {name};", self.type_text(ty)), format!("return {name};")]
    }

    /// With the generic parameters.
    fn params(&self, requirement: DefRef) -> String {
        let (item, signature) = (requirement.def.item(self.scope.db), self.scope.signature_of(requirement));
        let mut params = Vec::new();
        for (index, known) in signature.params.iter().enumerate() {
            // The signature has a parameter for each element of a pack, all of one name.
            let is_element = signature.params.iter().filter(|other| other.name == known.name).count() > 1;
            let (name, ty) = (known.name, self.type_text(known.ty));
            params.push(match item.params.iter().find(|param| param.name.name == name) {
                _ if name.is_empty() && index < item.params.len() => param_text(item, &item.params[index], Some(ty)),
                Some(param) if !is_element => param_text(item, param, Some(ty)),
                _ => format!("{ty} {name}{index}"),
            });
        }
        let params = params.join(", ");
        let generics = item.generics.iter().map(|param| generic_text(item, param)).join(", ");
        if generics.is_empty() { format!("({params})") } else { format!("<{generics}>({params})") }
    }

    /// A bound may name the interface's own parameters, so it is written from its type where it has one.
    fn constraints(&self, requirement: DefRef) -> String {
        let (scope, item) = (self.scope, requirement.def.item(self.scope.db));
        let mut bounds = scope.constraints(requirement.def).filter(|bound| bound.kind == ConstraintKind::Conforms);
        let mut text = String::new();
        for constraint in &item.constraints {
            let bound = if constraint.kind == ConstraintKind::Conforms { bounds.next() } else { None };
            text += &match bound.filter(|bound| !bound.is_optional) {
                Some(bound) => {
                    let [subject, bound] = [bound.subject, bound.bound].map(|ty| scope.subst(ty, &requirement.args));
                    format!(" where {} : {}", self.type_text(subject), self.type_text(bound))
                }
                None => format!(" {}", constraint_text(item, constraint)),
            };
        }
        text
    }

    fn accessors(&self, requirement: DefRef, ty: Ty) -> String {
        let db = self.scope.db;
        let getter = format!("get {{ {} }}", self.returning(requirement, ty).join(" "));
        let Some(setter) = requirement.def.children(db).find(|accessor| accessor.name(db) != "get") else {
            return getter;
        };
        let attribute =
            if setter.item(db).decorations.attribute("nonmutating").is_some() { "[nonmutating] " } else { "" };
        format!("{getter}\n{attribute}set {{}}")
    }
}

/// It has no default, and the compiler does not supply it.
fn must_be_written(scope: Scope<'_>, requirement: Def, this: Ty) -> bool {
    let (db, item) = (scope.db, requirement.item(scope.db));
    let has_default = match item.kind {
        ItemKind::Property | ItemKind::Subscript => requirement.children(db).any(|accessor| accessor.item(db).has_body),
        ItemKind::Function | ItemKind::Constructor | ItemKind::Variable | ItemKind::AssociatedType => item.has_body,
        _ => return false,
    };
    !has_default && !scope.is_supplied(requirement, this)
}
