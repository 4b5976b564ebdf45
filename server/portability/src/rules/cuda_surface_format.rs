//! A texture's `[format]`, lost on the way to a CUDA surface access.

use capabilities::Target;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use semantics::binding::Bindings;
use semantics::ir::{LocalKind, NodeId, NodeKind};
use semantics::resource::ImageFormat;
use semantics::{Db, Def, Part, Scope, Site};
use syntax::ast::ItemKind;
use syntax::{Severity, Span};

use super::Checker;
use crate::codes;
use crate::finding::{Fix, FixKind};
use crate::fixes::source::Written;
use crate::needs::liveness::{Liveness, root};
use crate::needs::step::{Effect, Place, ResourceDeclaration};
use crate::needs::summary::is_inlined;
use crate::wording::{all, name_of, quoted};

#[derive(Clone, Copy, PartialEq)]
enum Loss {
    Parameter(Def),
    Result(Def),
    Element,
    Selection,
    Struct,
}

/// A declaration whose format does not reach an access.
struct Origin {
    site: Site,
    format: ImageFormat,
    /// From the access outwards.
    losses: Vec<Loss>,
}

/// The size of a texel as it is stored and as it is read, if those differ.
fn sizes(resource: ResourceDeclaration) -> Option<(ImageFormat, u32, u32)> {
    let texture = resource.texture()?;
    if !texture.is_storage() || resource.format.is_none() {
        return None;
    }
    let (format, (scalar, count)) = (texture.format?, texture.channels()?);
    Some((format, format.size()?, scalar.bits() / 8 * count)).filter(|(_, stored, read)| stored != read)
}

pub(super) fn check(checker: &mut Checker<'_>) {
    let (db, reach) = (checker.db, checker.reach);
    let is_at_risk = |effect| matches!(effect, Effect::Resource(resource) if sizes(resource).is_some());
    if checker.target != Target::Cuda || !reach.uses.iter().any(|reached| is_at_risk(reached.found.effect)) {
        return;
    }
    let visits = (0..reach.visits.len()).unique_by(|&visit| reach.function(visit).def).collect_vec();
    let mut callers: FxHashMap<Def, Vec<Place>> = FxHashMap::default();
    for (callee, place) in visits.iter().flat_map(|&visit| reach.calls(visit)) {
        callers.entry(callee).or_default().push(place);
    }
    for visit in visits {
        let def = reach.function(visit).def;
        let (ir, mut reported) = (def.body_ir(db), FxHashSet::default());
        for node in ir.ids() {
            let (NodeKind::Call(callee), &[receiver, ..]) = (ir[node].kind, ir.operands(node)) else { continue };
            let function = callee.target.def;
            let is_access =
                function.kind(db) == ItemKind::Subscript || matches!(function.name(db).as_str(), "Load" | "Store");
            if !function.is_builtin() || !is_access || !ir[receiver].ty.is(semantics::Known::Texture) {
                continue;
            }
            for origin in origins(db, &callers, reach.root, def, receiver)
                .into_iter()
                .filter(|origin| reported.insert(origin.site))
            {
                let site = ir[node].site(def, Part::Body);
                let how = match origin.losses[0] {
                    Loss::Parameter(function) => format!("a parameter of {}", quoted(name_of(db, function))),
                    Loss::Result(function) => format!("the result of {}", quoted(name_of(db, function))),
                    Loss::Element => "an array element".to_owned(),
                    Loss::Struct => "a struct outside any `ParameterBlock` or `ConstantBuffer`".to_owned(),
                    Loss::Selection => "`?:`".to_owned(),
                };
                let format = origin.format.name();
                let reason =
                    format!("the format `{format}` is lost through {how}, so this access has the wrong stride");
                let trace = reach.trace_to(visit, Place { site, node: Some(node) });
                let fault = checker.fault(codes::CUDA_SURFACE_FORMAT, Severity::Error, trace, reason);
                fault.notes.push((origin.site, format!("this is declared `{format}`")));
                fault.fixes.extend(inline(db, &origin.losses));
            }
        }
    }
}

/// Follows a texture back to the declarations that it may come from.
fn origins(
    db: &dyn Db,
    callers: &FxHashMap<Def, Vec<Place>>,
    entry_point: Def,
    def: Def,
    value: NodeId,
) -> Vec<Origin> {
    let (mut found, mut seen, mut pending) = (Vec::new(), FxHashSet::default(), vec![(def, value, Vec::new())]);
    while let Some((def, value, mut losses)) = pending.pop() {
        if !seen.insert((def, value, losses.is_empty())) {
            continue;
        }
        let ir = def.body_ir(db);
        let scope = Scope::of(db, def);
        let liveness = Liveness::of(db, def, Part::Body);
        let node = liveness.source(value);
        // Such a struct is loaded as a whole, and a format is kept only on the address of a field.
        let is_in_plain_parameter = matches!(ir[node].kind, NodeKind::Field(_))
            && match ir[root(ir, liveness.source(root(ir, node)))].kind {
                NodeKind::Variable(variable) => scope.storage(variable.def).is_parameter(),
                NodeKind::Local(local) => matches!(ir[local].kind, LocalKind::Param(..)) && def == entry_point,
                _ => false,
            };
        losses.extend(is_in_plain_parameter.then_some(Loss::Struct));
        let after = |loss: Option<Loss>| losses.iter().copied().chain(loss).collect_vec();
        let mut declared = |bindings: Bindings<'_>, site: Site| {
            if !losses.is_empty()
                && let Some((format, ..)) = sizes(ResourceDeclaration::new(bindings, ir[node].ty))
            {
                found.push(Origin { site, format, losses: losses.clone() });
            }
        };
        match (ir[node].kind, ir.operands(node)) {
            (NodeKind::Variable(it) | NodeKind::Field(it), _) => declared(scope.bindings(it.def), it.def.name_site(db)),
            (NodeKind::Index, &[array, _]) => pending.push((def, array, after(Some(Loss::Element)))),
            (NodeKind::Select, &[condition, then, otherwise]) if Scope::of(db, def).fold(ir, condition).is_none() => {
                pending.extend([then, otherwise].map(|arm| (def, arm, after(Some(Loss::Selection)))));
            }
            (NodeKind::Call(callee), _) if !callee.target.def.is_builtin() => {
                let function = Scope::of(db, def).definition(callee.target.def);
                let (body, loss) =
                    (function.body_ir(db), (!is_inlined(function.item(db))).then_some(Loss::Result(function)));
                let results =
                    body.ids().filter(|&it| body[it].kind == NodeKind::Return).flat_map(|it| body.operands(it));
                pending.extend(results.map(|&result| (function, result, after(loss))));
            }
            (NodeKind::Local(local), _) => {
                let LocalKind::Param(owner, index) = ir[local].kind else { continue };
                let (item, index) = (owner.item(db), index as usize);
                let Some(param) = item.params.get(index) else { continue };
                let bindings = scope.parameter_bindings(owner, index);
                if bindings.format().is_some() {
                    declared(bindings, Site::new(owner, Part::Header, param.name.span()));
                    continue;
                }
                let loss = (!is_inlined(def.item(db))).then_some(Loss::Parameter(def));
                let arguments = callers
                    .get(&def)
                    .into_iter()
                    .flatten()
                    .filter_map(|call| Some((call.site.def, argument(db, *call, index)?)));
                pending.extend(arguments.map(|(caller, argument)| (caller, argument, after(loss))));
            }
            _ => {}
        }
    }
    found
}

fn argument(db: &dyn Db, call: Place, index: usize) -> Option<NodeId> {
    if call.site.part != Part::Body {
        return None;
    }
    let (ir, node) = (call.site.def.body_ir(db), call.node?);
    let NodeKind::Call(callee) = ir[node].kind else { return None };
    if callee.target.def.is_builtin() {
        return None;
    }
    ir.arguments(node).get(index).copied()
}

fn inline(db: &dyn Db, losses: &[Loss]) -> Option<Fix> {
    let function = |loss: &Loss| if let Loss::Parameter(def) | Loss::Result(def) = *loss { Some(def) } else { None };
    let functions = losses.iter().map(function).unique().collect::<Option<Vec<_>>>()?;
    let edit = |def: &Def| {
        let first = Written::at(db, Site::new(*def, Part::Header, Span::token(0)))?;
        let starts_line = first.before().trim().is_empty();
        let separator =
            if starts_line { format!("{}{}", first.line_end(), first.indentation()) } else { " ".to_owned() };
        Some(first.start().edit(format!("[ForceInline]{separator}")))
    };
    let title = format!(
        "Mark {} `[ForceInline]`, which keeps the format",
        all(functions.iter().map(|it| quoted(name_of(db, *it))))
    );
    Some(Fix { title, kind: FixKind::Exact, edits: functions.iter().map(edit).collect::<Option<_>>()? })
}
