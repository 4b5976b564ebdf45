//! The IR of a function and of all the user's functions that it calls, as an indented tree.

use std::fmt::Write;

use itertools::Itertools;
use portability::EntryPoint;
use semantics::ir::{Ir, LocalId, NodeId, NodeKind};
use semantics::{Db, Def, DefRef, Part, Scope, Site, Ty};
use syntax::TextSize;
use syntax::ast::Literal;

use crate::Document;
use crate::render::{Header, used_container};

/// Deeper nodes are indented no further, or a long chain of operators would take quadratic room.
const DEEPEST: usize = 40;

pub(crate) fn function_at(document: Document<'_>, offset: TextSize) -> Option<Def> {
    let view = document.view()?;
    let holds = |whole| document.own(view.source.location(whole)).is_some_and(|it| it.contains_inclusive(offset));
    let functions = view.defs().filter(|(def, _)| def.item(document.db).has_body);
    functions.filter(|(_, place)| holds(place.whole)).last().map(|(def, _)| def)
}

pub(crate) fn entry_point_at(document: Document<'_>, offset: TextSize) -> Option<EntryPoint> {
    let function = function_at(document, offset)?;
    portability::entry_points(document.db, document.module, document.build).into_iter().find(|it| it.def == function)
}

pub(crate) fn ir_text(db: &dyn Db, function: Def) -> String {
    let (mut text, mut functions, mut done) = (String::new(), vec![function], 0);
    while let Some(&def) = functions.get(done) {
        done += 1;
        let ir = def.body_ir(db);
        let file = def.name_location(db).and_then(|name| db.path(name.file).file_name()).unwrap_or_default();
        _ = writeln!(text, "{}  // {file}", Header::used(Scope::of(db, def), Scope::of(db, def).identity(def)).text);
        let mut pending = Vec::from_iter(ir.root.map(|root| (root, 0)));
        let mut last_line = None;
        while let Some((id, depth)) = pending.pop() {
            let line = line_of(db, Site::new(def, Part::Body, ir[id].span));
            let margin = match line {
                Some(number) if line != last_line => number.to_string(),
                _ => String::new(),
            };
            last_line = line;
            _ = writeln!(
                text,
                "{margin:>5} {}{}",
                "  ".repeat(depth.min(DEEPEST)),
                node_text(Scope::of(db, def), ir, id)
            );
            pending.extend(ir.operands(id).iter().rev().map(|&operand| (operand, depth + 1)));

            let called = callee(ir[id].kind).filter(|def| !def.is_builtin());
            let bodies = called.map(|def| Scope::of(db, def).definition(def)).into_iter();
            // A property's or a subscript's code is in its accessors.
            let bodies =
                bodies.flat_map(|def| if def.body(db).is_some() { vec![def] } else { def.children(db).collect() });
            let new = bodies.filter(|def| def.body(db).is_some() && !functions.contains(def)).collect_vec();
            functions.extend(new);
        }
        text.push('\n');
    }
    text.pop();
    text
}

fn line_of(db: &dyn Db, site: Site) -> Option<usize> {
    let location = Some(site).filter(|site| site.span.start < site.span.end)?.location(db)?;
    Some(1 + db.text(location.file)[..location.range.start().into()].matches('\n').count())
}

fn callee(kind: NodeKind) -> Option<Def> {
    match kind {
        NodeKind::Call(it) | NodeKind::DerivativeCall(_, it) | NodeKind::Function(it) => Some(it.target.def),
        NodeKind::Property(it) | NodeKind::Convert { via: Some(it), .. } => Some(it.def),
        _ => None,
    }
}

fn node_text(scope: Scope<'_>, ir: &Ir, id: NodeId) -> String {
    let (db, node) = (scope.db, ir[id]);
    let named = |it: DefRef| {
        let path = [&used_container(scope, it), it.def.name(db).as_str()].iter().filter(|it| !it.is_empty()).join(".");
        let args = it.args.as_slice();
        match &args[args.len().saturating_sub(it.def.item(db).generics.len())..] {
            [] => path,
            args => format!("{path}<{}>", args.iter().map(|arg| arg.display(db)).join(", ")),
        }
    };
    let local = |id: LocalId| format!("{} : {}", ir[id].name, ir[id].ty.display(db));
    let detail = match node.kind {
        NodeKind::Literal(Literal::Int(value, _)) => value.to_string(),
        NodeKind::Literal(Literal::Float(value, _)) => format!("{value:?}"),
        NodeKind::Literal(Literal::Bool(value)) => value.to_string(),
        NodeKind::Literal(Literal::String(text)) | NodeKind::IntrinsicAsm(text) => format!("{text:?}"),
        NodeKind::Local(id) => ir[id].name.to_string(),
        NodeKind::Declare(id) | NodeKind::IfLet(id) | NodeKind::ForEach(id) | NodeKind::Catch(Some(id)) => local(id),
        NodeKind::Variable(it) | NodeKind::Field(it) | NodeKind::Property(it) => named(it),
        NodeKind::Call(callee) | NodeKind::Function(callee) => named(callee.target),
        NodeKind::DerivativeCall(keyword, callee) => format!("{} {}", keyword.text(), named(callee.target)),
        NodeKind::Convert { is_explicit, .. } => if is_explicit { "explicitly" } else { "implicitly" }.to_owned(),
        NodeKind::GenericValue(ty) | NodeKind::Is(ty) | NodeKind::As(ty) => ty.display(db).to_string(),
        NodeKind::Measure(keyword, ty) => format!("{} {}", keyword.text(), ty.display(db)),
        NodeKind::Keyword(keyword) => keyword.text().to_owned(),
        NodeKind::TargetSwitch { by_stage: true } => "by stage".to_owned(),
        NodeKind::Swizzle(name)
        | NodeKind::Operator(name)
        | NodeKind::AsmInstruction(name)
        | NodeKind::AsmWord(name)
        | NodeKind::AsmId(name)
        | NodeKind::AsmBuiltin(name)
        | NodeKind::AsmFunction(name)
        | NodeKind::Capability(name)
        | NodeKind::Labelled(name)
        | NodeKind::Break(Some(name)) => name.to_string(),
        _ => String::new(),
    };
    let variant: String = format!("{:?}", node.kind).chars().take_while(char::is_ascii_alphabetic).collect();
    let ty = (node.ty != Ty::void()).then(|| format!(": {}", node.ty.display(db)));
    [variant, detail].into_iter().chain(ty).filter(|part| !part.is_empty()).join(" ")
}
