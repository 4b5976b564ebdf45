//! The inputs of an entry point that WGSL does not count as uniform.

use capabilities::Stage;
use semantics::{Db, Part, Scope, Site, Ty};
use syntax::Name;
use syntax::ast::Modifiers;

use crate::uniformity::graph::{Function, Graph, Kind, Selector, VertexId, graph};
use crate::uniformity::{Origin, OriginKind};

/// A struct that contains itself is looked into this far.
const DEEPEST_FIELD: usize = 8;

struct Inputs<'a> {
    scope: Scope<'a>,
    graph: &'a Graph,
    stage: Stage,
    found: Vec<(VertexId, Origin)>,
}

pub(super) fn varying(db: &dyn Db, entry_point: Function, stage: Stage) -> Vec<(VertexId, Origin)> {
    let def = entry_point.def(db);
    let (scope, graph) = (Scope::of(db, def), graph(db, entry_point));
    let mut inputs = Inputs { scope, graph, stage, found: Vec::new() };
    for (index, (param, written)) in scope.signature(def).params.iter().zip(&def.item(db).params).enumerate() {
        let modifiers = written.decorations.modifiers;
        let is_output = modifiers.contains(Modifiers::OUT) && !modifiers.contains(Modifiers::IN);
        if let Some(vertex) = graph.find(Kind::Parameter(index + 1))
            && !modifiers.contains(Modifiers::UNIFORM)
            && !is_output
        {
            let site = Site::new(def, Part::Header, written.name.span());
            let origin = Origin { kind: OriginKind::Input, name: param.name, site };
            inputs.add(vertex, param.ty, scope.parameter_bindings(def, index).system_value(), origin);
        }
    }
    inputs.found
}

impl Inputs<'_> {
    /// The compiler makes a parameter of each field of a struct, so only its use as a whole mixes them.
    fn add(&mut self, vertex: VertexId, ty: Ty, system_value: Option<Name>, origin: Origin) {
        let (scope, db) = (self.scope, self.scope.db);
        if !self.varies(ty, system_value, 0) {
            return;
        }
        let fields = fields(scope, ty, system_value);
        let is_mixed = fields.iter().any(|&(field, ty)| !self.varies(ty, scope.bindings(field).system_value(), 0));
        for &user in &self.graph.users[vertex.index()] {
            if let Kind::Part(Selector::Field(field)) = self.graph[user].kind
                && let Some(&(_, ty)) = fields.iter().find(|(it, _)| *it == field)
            {
                let origin = Origin { name: field.name(db), site: field.name_site(db), ..origin };
                self.add(user, ty, scope.bindings(field).system_value(), origin);
            }
        }
        if !is_mixed {
            self.found.push((vertex, origin));
        }
    }

    /// Whether any part of it does.
    fn varies(&self, ty: Ty, system_value: Option<Name>, depth: usize) -> bool {
        let fields = fields(self.scope, ty, system_value);
        if !fields.is_empty() {
            let varies = |&(field, ty)| self.varies(ty, self.scope.bindings(field).system_value(), depth + 1);
            return depth < DEEPEST_FIELD && fields.iter().any(varies);
        }
        match (self.stage, system_value) {
            _ if ty.without_arrays().is_resource() => false,
            (Stage::Compute, Some(name)) => !matches!(name.as_str(), "sv_groupid" | "sv_wavelanecount"),
            // A compute shader's other parameters are uniforms.
            (Stage::Compute, None) => false,
            _ => true,
        }
    }
}

fn fields(scope: Scope<'_>, ty: Ty, system_value: Option<Name>) -> Vec<(semantics::Def, Ty)> {
    if system_value.is_some() || ty.as_named().is_none_or(|named| named.def.is_builtin()) {
        return Vec::new();
    }
    scope.fields(ty).iter().copied().map(|(field, ty)| (field.def, ty)).collect()
}
