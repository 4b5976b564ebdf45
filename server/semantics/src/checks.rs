//! Rules that the program must obey beyond having types, one family to a file.
//!
//! A module's declarations are checked by one query, which reads no body; each body has a query of its own.
//! Where a rule cannot be sure that the compiler would object, it says nothing.

mod addresses;
mod assembly;
mod attributes;
mod carriers;
mod conformance;
mod constant_depth;
mod constexpr;
mod constructors;
mod contents;
mod cycles;
mod derivatives;
mod differentiation;
mod entry_point;
mod existentials;
mod expressions;
mod flow;
mod functions;
mod generics;
mod host_types;
mod imports;
mod inheritance;
mod initialisation;
mod loop_bounds;
mod loops;
mod lost_gradient;
mod modifiers;
mod nesting;
mod no_diff_results;
mod qualifiers;
mod redeclaration;
mod statements;
mod system_values;
mod variables;
mod visibility;

use std::cell::OnceCell;

use capabilities::Stage;
use rustc_hash::{FxHashMap, FxHashSet};
use syntax::ast::{Attribute, Code, Decorations, ExprId, ExprKind, Item, ItemKind, Literal, Modifiers};
use syntax::{Name, Severity, Span};

use self::contents::Contents;
use crate::binding::Bindings;
use crate::cfg::Cfg;
use crate::db::Db;
use crate::def::{Def, DefKey, ModuleId};
use crate::diagnostic::{Diagnostic, Part, Site};
use crate::ir::{Ir, LocalKind, Node, NodeId, NodeKind};
use crate::limits::{check_within_limits, is_about_a_limit};
use crate::module::has_this;
use crate::scope::Scope;
use crate::solve::Parameter;
use crate::ty::Ty;
use crate::unit::Unit;

pub(crate) fn module_diagnostics(db: &dyn Db, module: ModuleId) -> Vec<&Diagnostic> {
    let mut found = Vec::new();
    if let Some(primary) = module.primary_unit() {
        found.extend(imports::check(db, primary));
        found.extend(declarations(db, primary));
    }
    for (def, item) in module.items(db) {
        if item.kind == ItemKind::FunctionExtension && is_switched_off(db, def) {
            continue;
        }
        found.extend(&def.header_ir(db).diagnostics);
        // A type's braces hold members, and no code of its own.
        if item.has_body && !has_this(item.kind) && (def.is_builtin() || def.body(db).is_some()) {
            found.extend(&def.body_ir(db).diagnostics);
            found.extend(def.body_diagnostics(db));
        }
    }
    // The header, the body and their checks may each meet a limit.
    let mut cut_short = FxHashSet::default();
    found.retain(|diagnostic| !is_about_a_limit(diagnostic) || cut_short.insert(diagnostic.site));
    found
}

/// Without `-experimental-feature` the compiler does not look into a `__func_extension`.
fn is_switched_off(db: &dyn Db, def: Def) -> bool {
    def.kind(db) == ItemKind::FunctionExtension
        && def.module.primary_unit().is_some_and(|unit| !unit.options(db).get(db).experimental)
}

impl Def {
    /// What is wrong with this function's body, beyond its types.
    pub fn body_diagnostics(self, db: &dyn Db) -> &[Diagnostic] {
        body(db, DefKey::new(db, self))
    }

    /// What is wrong with this function as an entry point of that stage, on any target.
    pub fn entry_point_diagnostics(self, db: &dyn Db, stage: Stage) -> &[Diagnostic] {
        as_entry_point(db, DefKey::new(db, self), stage)
    }
}

crate::query!(fn declarations(Unit) -> Vec<Diagnostic> = check_declarations);

fn check_declarations(db: &dyn Db, primary: Unit) -> Vec<Diagnostic> {
    let module = ModuleId::of(primary);
    let mut diagnostics = Vec::new();
    redeclaration::check(db, module, &mut diagnostics);
    cycles::check(db, module, &mut diagnostics);
    constant_depth::check(db, module, &mut diagnostics);
    let (scope, mut found) = (Scope::of_module(db, module), Found::default());
    for (def, _) in module.items(db).filter(|(_, item)| !item.has_errors) {
        diagnostics.extend(check_within_limits(db, def, || check_header(scope, def, &mut found)));
    }
    diagnostics
}

fn check_header(scope: Scope<'_>, def: Def, found: &mut Found) -> Vec<Diagnostic> {
    let mut checker = Checker::of_header(scope, def, found);
    modifiers::check_header(&mut checker);
    if checker.item.kind == ItemKind::FunctionExtension && is_switched_off(scope.db, def) {
        return std::mem::take(&mut found.diagnostics);
    }
    attributes::check_header(&mut checker);
    generics::check(&mut checker);
    variables::check_header(&mut checker);
    functions::check(&mut checker);
    derivatives::check(&mut checker);
    inheritance::check(&mut checker);
    conformance::check(&mut checker);
    visibility::check(&mut checker);
    expressions::check(&mut checker);
    std::mem::take(&mut found.diagnostics)
}

crate::query!(fn body(DefKey) -> Vec<Diagnostic> = check_body_within_limits);

fn check_body_within_limits(db: &dyn Db, key: DefKey) -> Vec<Diagnostic> {
    check_within_limits(db, key.def(db), || check_body(db, key.def(db)))
}

fn check_body(db: &dyn Db, def: Def) -> Vec<Diagnostic> {
    let (scope, mut found) = (Scope::of(db, def), Found::default());
    let item = scope.item(def);
    if def.is_builtin() || !item.has_body || item.has_errors {
        return Vec::new();
    }
    let Some(body) = def.body(db).filter(|body| !body.has_errors) else { return Vec::new() };
    let ir = def.body_ir(db);
    let Some(root) = ir.root else { return Vec::new() };
    let mut checker = Checker { part: Part::Body, code: &body.code, ..Checker::new(scope, def, ir, &mut found) };
    modifiers::check_body(&mut checker);
    attributes::check_body(&mut checker);
    variables::check_body(&mut checker);
    statements::check(&mut checker, root);
    loops::check(&mut checker);
    expressions::check(&mut checker);
    qualifiers::check(&mut checker);
    assembly::check(&mut checker);
    no_diff_results::check(&mut checker);

    // As in the compiler, values are followed only through code that is otherwise sound.
    let mut earlier = ir.diagnostics.iter().chain(&checker.found.diagnostics);
    let is_unknown = |node: &Node| {
        node.ty.has_errors()
            || matches!(node.kind, NodeKind::Variable(it) if checker.scope.value_of(it).is_some_and(Ty::has_errors))
    };
    if !ir.is_partial
        && !ir.nodes.iter().any(is_unknown)
        && earlier.all(|diagnostic| diagnostic.severity != Severity::Error)
    {
        let cfg = Cfg::new(checker.scope, ir);
        flow::check(&mut checker, &cfg);
        initialisation::check(&mut checker, &cfg);
        constexpr::check(&mut checker, &cfg);
        constructors::check(&mut checker, &cfg);
        differentiation::check(&mut checker, &cfg);
        host_types::check(&mut checker, &cfg);
    }
    found.diagnostics
}

#[salsa::tracked(returns(ref))]
fn as_entry_point(db: &dyn Db, key: DefKey, stage: Stage) -> Vec<Diagnostic> {
    let def = key.def(db);
    let scope = Scope::of(db, def);
    if scope.item(def).has_errors {
        return Vec::new();
    }
    check_within_limits(db, def, || {
        let mut found = Found::default();
        let mut checker = Checker::of_header(scope, def, &mut found);
        entry_point::check(&mut checker, stage);
        system_values::check(&mut checker, stage);
        nesting::check_parameters(&mut checker);
        found.diagnostics
    })
}

/// What one query has found so far.
#[derive(Default)]
struct Found {
    diagnostics: Vec<Diagnostic>,
    contents: FxHashMap<Def, Contents>,
    /// How deep the fields of each struct nest, if that is within the compiler's limit.
    heights: FxHashMap<Ty, usize>,
}

/// One header or body under examination.
struct Checker<'a> {
    scope: Scope<'a>,
    def: Def,
    item: &'a Item,
    part: Part,
    code: &'a Code,
    ir: &'a Ir,
    /// The outermost node of each span.
    nodes: OnceCell<FxHashMap<Span, NodeId>>,
    /// For each node, the one that it is an operand of.
    users: OnceCell<Vec<Option<NodeId>>>,
    found: &'a mut Found,
}

/// Something that a fault can be reported on.
trait Subject {
    fn site(self, checker: &Checker<'_>) -> Site;
}

impl Subject for Span {
    fn site(self, checker: &Checker<'_>) -> Site {
        Site::new(checker.def, checker.part, self)
    }
}

impl Subject for NodeId {
    fn site(self, checker: &Checker<'_>) -> Site {
        checker.ir[self].site(checker.def, checker.part)
    }
}

impl Subject for ExprId {
    fn site(self, checker: &Checker<'_>) -> Site {
        checker.code[self].span.site(checker)
    }
}

impl Subject for &Attribute {
    fn site(self, checker: &Checker<'_>) -> Site {
        self.name_span.site(checker)
    }
}

impl Subject for Def {
    fn site(self, checker: &Checker<'_>) -> Site {
        self.name_site(checker.scope.db)
    }
}

impl Subject for Site {
    fn site(self, _: &Checker<'_>) -> Site {
        self
    }
}

impl<'a> Checker<'a> {
    fn new(scope: Scope<'a>, def: Def, ir: &'a Ir, found: &'a mut Found) -> Checker<'a> {
        let scope = scope.inside(def);
        let item = scope.item(def);
        Checker {
            scope,
            def,
            item,
            part: Part::Header,
            code: &item.code,
            ir,
            nodes: OnceCell::new(),
            users: OnceCell::new(),
            found,
        }
    }

    fn of_header(scope: Scope<'a>, def: Def, found: &'a mut Found) -> Checker<'a> {
        Checker::new(scope, def, def.header_ir(scope.db), found)
    }

    #[cold]
    fn report(&mut self, diagnostic: Diagnostic) {
        self.found.diagnostics.push(diagnostic);
    }

    #[cold]
    fn error(&mut self, code: syntax::Code, subject: impl Subject, message: impl Into<String>) {
        self.report(Diagnostic::error(code, subject.site(self), message));
    }

    #[cold]
    fn warning(&mut self, code: syntax::Code, subject: impl Subject, message: impl Into<String>) {
        self.report(Diagnostic::warning(code, subject.site(self), message));
    }

    fn name(&self) -> Name {
        self.item.name.name
    }

    fn name_of(&self, def: Def) -> Name {
        self.scope.item(def).name.name
    }

    #[cold]
    fn show(&self, ty: Ty) -> String {
        ty.display(self.scope.db).to_string()
    }

    fn has(&self, modifiers: Modifiers) -> bool {
        self.item.decorations.modifiers.intersects(modifiers)
    }

    fn attribute(&self, name: &str) -> Option<&'a Attribute> {
        self.item.decorations.attribute(name)
    }

    fn bindings(&self) -> Bindings<'a> {
        self.scope.bindings(self.def)
    }

    fn parent_kind(&self) -> Option<ItemKind> {
        self.scope.parent(self.def).map(|parent| self.scope.kind(parent))
    }

    fn is_global(&self) -> bool {
        is_global(self.scope, self.def)
    }

    fn node(&self, mut expr: ExprId) -> Option<NodeId> {
        while let ExprKind::Paren(inner) = self.code[expr].kind {
            expr = inner;
        }
        let nodes = self.nodes.get_or_init(|| self.ir.ids().map(|node| (self.ir[node].span, node)).collect());
        nodes.get(&self.code[expr].span).copied()
    }

    fn user(&self, node: NodeId) -> Option<NodeId> {
        let users = self.users.get_or_init(|| {
            let mut users = vec![None; self.ir.nodes.len()];
            for user in self.ir.ids() {
                for operand in self.ir.operands(user) {
                    users[operand.0 as usize] = Some(user);
                }
            }
            users
        });
        users[node.0 as usize]
    }

    /// The parameter that a node is the argument for.
    fn parameter_for(&self, argument: NodeId) -> Option<Parameter> {
        let call = self.user(argument)?;
        let NodeKind::Call(callee) = self.ir[call].kind else { return None };
        let position = self.ir.arguments(call).iter().position(|it| *it == argument)?;
        self.scope.signature(callee.target.def).params.get(position).copied()
    }

    /// Whether the node itself is certainly assigned, or passed to be written.
    fn is_written(&self, node: NodeId) -> bool {
        let assigns = |user: NodeId| self.ir[user].kind == NodeKind::Assign && self.ir.operands(user)[0] == node;
        self.user(node).is_some_and(assigns) || self.parameter_for(node).is_some_and(|param| param.direction.writes())
    }

    fn integer(&self, expr: ExprId) -> Option<i64> {
        self.scope.fold_at_once(self.ir, self.node(expr)?)?.as_int()
    }

    fn constant(&self, node: NodeId) -> Option<i64> {
        self.scope.fold(self.ir, node)?.as_int()
    }

    /// What adorns the variable or parameter that a node names.
    fn decorations_of(&self, node: NodeId) -> Option<&'a Decorations> {
        match self.ir[node].kind {
            NodeKind::Variable(target) | NodeKind::Field(target) => Some(&self.scope.item(target.def).decorations),
            NodeKind::Local(local) => match self.ir[local].kind {
                LocalKind::Param(owner, position) => {
                    Some(&self.scope.item(owner).params.get(position as usize)?.decorations)
                }
                _ => None,
            },
            _ => None,
        }
    }

    /// The same, for what it says of bindings.
    fn bindings_of(&self, node: NodeId) -> Option<Bindings<'a>> {
        match self.ir[node].kind {
            NodeKind::Variable(target) | NodeKind::Field(target) => Some(self.scope.bindings(target.def)),
            NodeKind::Local(local) => match self.ir[local].kind {
                LocalKind::Param(owner, position) => Some(self.scope.parameter_bindings(owner, position as usize)),
                _ => None,
            },
            _ => None,
        }
    }

    /// Whether the node names a shader parameter, or a parameter that is not `constexpr`.
    fn is_input(&self, node: NodeId) -> bool {
        let Some(decorations) = self.decorations_of(node) else { return false };
        match self.ir[node].kind {
            NodeKind::Local(_) => !decorations.modifiers.contains(Modifiers::CONSTEXPR),
            NodeKind::Variable(target) if !target.def.is_builtin() => {
                let item = self.scope.item(target.def);
                item.kind == ItemKind::Variable
                    && item.value.is_none()
                    && !decorations.modifiers.intersects(Modifiers::STATIC | Modifiers::CONSTANT)
                    && self.scope.bindings(target.def).specialization_constant().is_none()
            }
            _ => false,
        }
    }

    fn string(&self, expr: ExprId) -> Option<Name> {
        match self.code[expr].kind {
            ExprKind::Literal(Literal::String(text)) => Some(text),
            _ => None,
        }
    }

    /// Each argument of a call, with the position of its parameter; the receiver is left out.
    fn arguments(&self, call: NodeId) -> impl Iterator<Item = (usize, NodeId)> + use<'a> {
        self.ir.arguments(call).iter().copied().enumerate()
    }

    fn receiver(&self, call: NodeId) -> Option<NodeId> {
        self.ir.receiver(call)
    }

    /// A place, then the places that it is a part of: `a.b[i]`, `a.b`, `a`.
    fn wholes(&self, place: NodeId) -> impl Iterator<Item = NodeId> + use<'a> {
        let ir = self.ir;
        std::iter::successors(Some(place), move |node| match ir[*node].kind {
            NodeKind::Field(_) | NodeKind::Swizzle(_) | NodeKind::Index | NodeKind::Convert { .. } => {
                ir.operands(*node).first().copied()
            }
            _ => None,
        })
    }

    fn whole(&self, place: NodeId) -> NodeId {
        self.wholes(place).last().unwrap_or(place)
    }
}

fn is_global(scope: Scope<'_>, def: Def) -> bool {
    scope.parent(def).is_none_or(|parent| scope.kind(parent) == ItemKind::Namespace)
}

fn any_attribute<'a>(decorations: &'a Decorations, names: &[&str]) -> Option<&'a Attribute> {
    decorations.attributes.first().and_then(|_| names.iter().find_map(|name| decorations.attribute(name)))
}

/// The word that an expression consists of.
fn word(code: &Code, expr: ExprId) -> Option<Name> {
    match code[expr].kind {
        ExprKind::Name(name) => Some(name),
        _ => None,
    }
}
