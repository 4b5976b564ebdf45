//! What a declaration refers to, in the order in which the compiler joins it.
//!
//! The compiler finds a reference's set by two routes. It *reads* a declaration that is named as a value, and it
//! walks types and generic arguments, where it sees only those declarations that are inside nothing generic. A
//! static member is reached by the second route alone.

use capabilities::{Capability, CapabilitySet, SwitchKind};
use rustc_hash::{FxHashMap, FxHashSet};
use semantics::binding::Storage;
use semantics::ir::{CallStyle, Callee, Ir, LocalId, NodeId, NodeKind};
use semantics::{Db, Def, DefKey, DefRef, Direction, Known, Part, Scope, Site, Ty, TyKind, Visibility};
use syntax::ast::{ItemKind, Keyword};
use syntax::{Name, Span};

use super::declared::{declared_in, enclosing, is_aggregate, require_attributes};
use super::{Cause, deeper, is_function, recorded, schedule, stated};

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Uses {
    pub(crate) list: Vec<Use>,
    pub(crate) is_partial: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Use {
    pub(crate) kind: UseKind,
    pub(crate) site: Site,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum UseKind {
    /// The set of a declaration, as far as the compiler has got with it.
    Read(Def),
    Fixed(Cause, CapabilitySet),
    Switch(Box<SwitchUse>),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct SwitchUse {
    pub(crate) kind: SwitchKind,
    /// With `default` last.
    pub(crate) labels: Vec<Label>,
    pub(crate) bodies: Vec<CaseBody>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Label {
    pub(crate) name: Name,
    /// None for `default`.
    pub(crate) set: Option<CapabilitySet>,
    pub(crate) site: Site,
    pub(crate) body: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct CaseBody {
    pub(crate) uses: Vec<Use>,
    /// Its first statement.
    pub(crate) site: Site,
}

pub(crate) fn uses(db: &dyn Db, def: Def) -> &Uses {
    collect_uses(db, DefKey::new(db, def))
}

semantics::query!(fn collect_uses(DefKey) -> Uses = walk_declaration);

fn walk_declaration(db: &dyn Db, key: DefKey) -> Uses {
    let def = key.def(db);
    let scope = Scope::of(db, def);
    let no_body = Ir::default();
    let ir = if scope.item(def).has_body { def.body_ir(db) } else { &no_body };
    let mut collector = Collector {
        db,
        scope,
        def,
        ir,
        has_syntax_errors: ir.root.is_some() && def.body(db).is_some_and(|body| body.has_errors),
        lambdas: FxHashMap::default(),
        run: Run::for_nodes(ir.nodes.len()),
    };
    if is_function(scope.kind(def)) {
        collector.function();
    } else {
        collector.ty(scope.type_of(scope.identity(def)), def.name_site(db));
    }
    Uses { list: collector.run.uses, is_partial: ir.is_partial || collector.has_syntax_errors }
}

/// The uses of a function, or of one case in it. Within a run the compiler walks each type once.
#[derive(Default)]
struct Run {
    uses: Vec<Use>,
    types: FxHashSet<Ty>,
    walked: FxHashSet<Def>,
    /// A second read can find what the first missed; a third finds nothing new.
    reads: FxHashMap<Def, u8>,
    variable_types: FxHashSet<Ty>,
}

impl Run {
    /// With room for what a body of that size usually has.
    fn for_nodes(nodes: usize) -> Run {
        let room = (nodes / 4).min(56);
        let mut run = Run::default();
        run.types.reserve(room);
        run.walked.reserve(room);
        run
    }
}

struct Collector<'db> {
    db: &'db dyn Db,
    scope: Scope<'db>,
    def: Def,
    ir: &'db Ir,
    has_syntax_errors: bool,
    /// The lambdas that locals hold, until each is first called.
    lambdas: FxHashMap<LocalId, NodeId>,
    run: Run,
}

impl Collector<'_> {
    fn function(&mut self) {
        let (db, def) = (self.db, self.def);
        let signature = self.scope.signature(def);
        for (param, written) in signature.params.iter().zip(&self.scope.item(def).params) {
            self.variable_type(param.ty, Site::new(def, Part::Header, written.name.span()));
        }
        if let Some(root) = self.ir.root {
            self.node(root);
        }
        if !def.is_static(db)
            && self.scope.kind(def) != ItemKind::Constructor
            && let Some(owner) = def.ancestors(db).find(|outer| is_aggregate(self.scope.kind(*outer)))
        {
            self.fixed(Cause::Member(owner), declared_in(self.scope, owner), def.name_site(db));
        }
    }

    fn site(&self, node: NodeId) -> Site {
        self.ir[node].site(self.def, Part::Body)
    }

    fn nodes(&mut self, nodes: &[NodeId]) {
        for &node in nodes {
            if self.ir.operands(node).is_empty() { self.node(node) } else { deeper(|| self.node(node)) }
        }
    }

    fn node(&mut self, node: NodeId) {
        let ir = self.ir;
        let (operands, ty, site) = (ir.operands(node), ir[node].ty, self.site(node));
        match ir[node].kind {
            NodeKind::Local(_) => {
                self.ty(ty, site);
                self.variable_type(ty, site);
            }
            // The compiler does not look into it.
            NodeKind::Block if ir.is_declaration_list(node) => {}
            NodeKind::Declare(local) => {
                self.ty(ir[local].ty, site);
                if let Some(lambda) = operands.first().and_then(|&value| self.lambda_in(value)) {
                    self.lambdas.insert(local, lambda);
                }
                self.nodes(operands);
            }
            NodeKind::Variable(variable) | NodeKind::Field(variable) => {
                self.opened(operands);
                if operands.is_empty()
                    && let Some(layout) = self.glsl_block_layout(variable.def)
                {
                    self.ty(layout, site);
                }
                self.ty(ty, site);
                self.path(variable, site);
                self.variable_type(ty, site);
            }
            NodeKind::Property(property) => {
                self.opened(operands);
                self.ty(ty, site);
                self.path(property, site);
                self.read(property.def, site);
            }
            NodeKind::Call(callee) | NodeKind::Function(callee) => self.call(node, callee),
            NodeKind::DerivativeCall(keyword, callee) => self.derivative_call(node, keyword, callee),
            NodeKind::Convert { via: Some(target), .. } => {
                self.call(node, Callee::new(target, CallStyle::Free, Span::default()));
            }
            NodeKind::Convert { via: None, is_explicit } => {
                if operands.iter().any(|&value| self.is_builtin_cast(ir[value].ty, ty)) {
                    return;
                }
                if is_explicit {
                    self.ty(ty, site);
                }
                self.nodes(operands);
            }
            NodeKind::Construct | NodeKind::Aggregate if self.is_constructor_call(node) => {
                self.synthesised_constructor(ty, site);
                self.opened(operands);
            }
            NodeKind::IndirectCall => {
                if let Some(lambda) = operands.first().and_then(|&function| self.lambda_in(function)) {
                    self.lambdas.retain(|_, held| *held != lambda);
                    self.nodes(ir.operands(lambda));
                }
                self.nodes(operands);
            }
            NodeKind::Is(tested) | NodeKind::As(tested) => {
                self.opened(operands);
                self.ty(tested, site);
            }
            NodeKind::Index => operands.iter().rev().for_each(|&operand| self.nodes(&[operand])),
            NodeKind::Keyword(Keyword::GetAddress) => {
                let set = CapabilitySet::all_of(Capability::named("cpp_cuda_metal_spirv_llvm"));
                self.fixed(Cause::GetAddress, set, site);
                self.nodes(operands);
            }
            NodeKind::Discard => self.fixed(Cause::Discard, CapabilitySet::all_of(Capability::named("fragment")), site),
            NodeKind::TargetSwitch { by_stage: true } => self.switch(node, SwitchKind::Stage),
            NodeKind::TargetSwitch { by_stage: false } => self.switch(node, SwitchKind::Target),
            NodeKind::Lambda
            | NodeKind::Measure(..)
            | NodeKind::SpirvAsm
            | NodeKind::IntrinsicAsm(_)
            | NodeKind::Keyword(Keyword::Each | Keyword::Expand) => {}
            _ => self.nodes(operands),
        }
    }

    /// The lambda that a value is, or that it holds and that has not been called yet.
    fn lambda_in(&self, value: NodeId) -> Option<NodeId> {
        match self.ir[value].kind {
            NodeKind::Lambda => Some(value),
            NodeKind::Local(local) => self.lambdas.get(&local).copied(),
            _ => None,
        }
    }

    /// The data layout of the GLSL block that a variable is the instance of, or a member of.
    fn glsl_block_layout(&self, variable: Def) -> Option<Ty> {
        let block = match self.scope.storage(variable) {
            Storage::BlockMember(block) => block,
            storage if storage.is_parameter() => variable,
            _ => return None,
        };
        self.scope.implicit_buffer(block)?.layout.glsl_type()
    }

    /// The compiler does not look below a cast between an enum and an integer, or between matrix layouts.
    fn is_builtin_cast(&self, from: Ty, to: Ty) -> bool {
        let without_layout = |ty: Ty| ty.args_of(Known::Matrix).map(|args| &args[..3]);
        from != to
            && (self.scope.enum_tag(from) == Some(to)
                || self.scope.enum_tag(to).is_some()
                || without_layout(from).is_some_and(|matrix| Some(matrix) == without_layout(to)))
    }

    /// Operands that are read, tested or asked for a member. The compiler moves one of an interface type into a
    /// temporary to open it, and sees only its type.
    fn opened(&mut self, operands: &[NodeId]) {
        for &operand in operands {
            let written = self.ir.written(operand);
            if self.scope.is_interface(self.ir[written].ty) {
                self.ty(self.ir[written].ty, self.site(written));
            } else {
                self.nodes(&[operand]);
            }
        }
    }

    fn name_site(&self, node: NodeId, callee: Callee) -> Site {
        callee.written_name().map_or_else(|| self.site(node), |name| Site::new(self.def, Part::Body, name))
    }

    fn call(&mut self, node: NodeId, callee: Callee) {
        let (ir, site) = (self.ir, self.name_site(node, callee));
        let (receiver, arguments) = (ir.receiver(node), ir.arguments(node));
        self.opened(receiver.as_slice());
        // A static function that its generic arguments single out is an ordinary name.
        if callee.style == CallStyle::Static && !callee.is_singled_out && self.is_in_type(callee.target.def) {
            self.path(callee.target, site);
        } else {
            for &typed in arguments.iter().chain([&node]) {
                self.ty(ir[typed].ty, site);
            }
            self.path(callee.target, site);
            self.read(callee.target.def, site);
        }
        let params = &self.scope.signature(callee.target.def).params;
        // The compiler does not look into the arguments of a variadic parameter.
        for (&argument, param) in arguments.iter().zip(params).take_while(|(_, param)| !param.ty.is_pack()) {
            match param.direction {
                Direction::In | Direction::ConstRef => self.opened(&[argument]),
                Direction::Out | Direction::InOut | Direction::Ref => self.nodes(&[argument]),
            }
        }
    }

    fn is_in_type(&self, member: Def) -> bool {
        member.kind(self.db) == ItemKind::Function
            && member.parent(self.db).is_some_and(|parent| parent.kind(self.db) != ItemKind::Namespace)
    }

    fn derivative_call(&mut self, node: NodeId, keyword: Keyword, callee: Callee) {
        let site = self.name_site(node, callee);
        let custom = self.scope.derivatives(callee.target.def, keyword);
        let is_forward = keyword == Keyword::FwdDiff;
        // Only a custom forward derivative and a synthesised backward one mention the function in their types.
        if is_forward != custom.is_empty() {
            self.path(callee.target, site);
        }
        for derivative in custom {
            if is_forward || require_attributes(self.scope.item(derivative)).next().is_some() {
                self.read(derivative, site);
                self.read(derivative, site);
            }
        }
        self.nodes(self.ir.operands(node));
    }

    /// A list with too few elements still goes through the synthesised constructor; a flattened one, or `(T)0`, does not.
    fn is_constructor_call(&self, list: NodeId) -> bool {
        let ir = self.ir;
        if ir[list].is_implied() || ir.is_cast_of_zero(list) {
            return false;
        }
        let is_own_struct = self.scope.kind_of(ir[list].ty) == Some(ItemKind::Struct)
            && ir[list].ty.as_named().is_some_and(|named| !named.def.is_builtin());
        ir[list].kind == NodeKind::Construct || is_own_struct && !ir.has_elided_braces(list)
    }

    /// It takes the fields as parameters, and is declared as its type is.
    fn synthesised_constructor(&mut self, ty: Ty, site: Site) {
        self.ty(ty, site);
        let Some(named) = ty.as_named() else { return };
        let own = stated(self.scope, named.def).unwrap_or_default();
        self.fixed(Cause::Type(named.def), own, site);
        if own.is_empty() || named.def.visibility(self.db) != Visibility::Public {
            for (_, field) in self.scope.constructor_fields(ty) {
                self.variable_type(field, site);
            }
        }
    }

    fn switch(&mut self, node: NodeId, kind: SwitchKind) {
        let ir = self.ir;
        let mut switch = SwitchUse { kind, labels: Vec::new(), bodies: Vec::new() };
        let mut is_understood = !self.has_syntax_errors;
        for &case in ir.operands(node) {
            let Some((&body, labels)) = ir.operands(case).split_last() else { continue };
            for &label in labels {
                let NodeKind::Capability(name) = ir[label].kind else { continue };
                let set = Capability::named(&name).and_then(|capability| match kind {
                    SwitchKind::Target => capability.is_target_label().then(|| capability.set()),
                    SwitchKind::Stage => capability.stage_label().map(|stage| stage.set()),
                });
                is_understood &= set.is_some() || name == "default";
                switch.labels.push(Label { name, set, site: self.site(label), body: switch.bodies.len() });
            }
            let outer = std::mem::take(&mut self.run);
            self.nodes(&[body]);
            let uses = std::mem::replace(&mut self.run, outer).uses;
            switch.bodies.push(CaseBody { uses, site: self.site(*ir.operands(body).first().unwrap_or(&body)) });
        }
        // A case that is missing or misspelt has been reported, and proves nothing about its target.
        if !is_understood {
            return;
        }
        if let Some(default) = switch.labels.iter().position(|label| label.set.is_none())
            && default + 1 < switch.labels.len()
        {
            // The compiler moves `default` to the end, and steps over the label that takes its place.
            switch.labels[default..].rotate_left(1);
            switch.labels.remove(default);
        }
        let site = self.site(node);
        let site = Site::new(site.def, site.part, Span::token(site.span.start));
        self.run.uses.push(Use { kind: UseKind::Switch(Box::new(switch)), site });
    }

    /// A variable's set is found by a walk of its own, which sees again what this run has seen.
    fn variable_type(&mut self, ty: Ty, site: Site) {
        if requires_nothing(ty) || !self.run.variable_types.insert(ty) {
            return;
        }
        let outer = (std::mem::take(&mut self.run.types), std::mem::take(&mut self.run.walked));
        self.ty(ty, site);
        (self.run.types, self.run.walked) = outer;
    }

    fn ty(&mut self, ty: Ty, site: Site) {
        if requires_nothing(ty) || !self.run.types.insert(ty) {
            return;
        }
        match *ty.kind() {
            TyKind::Named(named) | TyKind::Associated(named) => deeper(|| self.path(named, site)),
            TyKind::Conjunction(list) | TyKind::Pack(list) => list.iter().for_each(|&ty| self.ty(ty, site)),
            TyKind::Function { params, result } => {
                params.iter().chain([&result]).for_each(|&ty| self.ty(ty, site));
            }
            TyKind::Each(inner) | TyKind::Expand(inner) => self.ty(inner, site),
            _ => {}
        }
    }

    /// Walks the way to a declaration, with its generic arguments.
    fn path(&mut self, target: DefRef, site: Site) {
        let def = target.def;
        if target.args.is_empty() {
            if self.scope.kind(def) != ItemKind::Variable && self.run.walked.insert(def) {
                self.read(def, site);
            }
        } else if self.run.walked.insert(def) {
            self.generic_surroundings(def, site);
        }
        target.args.iter().for_each(|&argument| self.ty(argument, site));
    }

    /// Of something generic the walk sees what encloses it, and the interfaces that its arguments conform to.
    fn generic_surroundings(&mut self, def: Def, site: Site) {
        let (db, scope) = (self.db, self.scope);
        let is_generic = |def: &Def| !scope.item(*def).generics.is_empty();
        if let Some(outermost) = def.ancestors(db).filter(is_generic).last()
            && let Some(outer) = enclosing(self.scope, outermost).next()
        {
            self.fixed(Cause::Call(def), stated(self.scope, outer).unwrap_or_default(), site);
        }
        // No built-in interface requires anything.
        if def.is_builtin() {
            return;
        }
        for owner in def.ancestors(db) {
            if owner != def && owner.kind(db) == ItemKind::Interface && !is_generic(&owner) {
                self.path(DefRef { def: owner, args: Default::default() }, site);
            }
            for constraint in self.scope.constraints(owner) {
                self.ty(constraint.bound, site);
            }
        }
    }

    fn read(&mut self, def: Def, site: Site) {
        let def = if self.scope.kind(def) == ItemKind::Function { first_declaration(self.db, def) } else { def };
        let is_inferred = recorded(def).is_none() && is_function(self.scope.item(def).kind);
        if !is_inferred && stated(self.scope, def).is_none_or(CapabilitySet::is_empty) {
            return;
        }
        let reads = self.run.reads.entry(def).or_default();
        if *reads < if def.module == self.def.module { 2 } else { 1 } {
            *reads += 1;
            self.run.uses.push(Use { kind: UseKind::Read(def), site });
        }
    }

    fn fixed(&mut self, cause: Cause, set: CapabilitySet, site: Site) {
        if !set.is_empty() {
            self.run.uses.push(Use { kind: UseKind::Fixed(cause, set), site });
        }
    }
}

/// Spares the walk of the commonest types: scalars, and their vectors and matrices of a known size.
pub(super) fn requires_nothing(ty: Ty) -> bool {
    ty.as_scalar().is_some() || ty.element_scalar().is_some() && ty.is_builtin()
}

/// The compiler resolves a call to a function's prototype, whose set does not come from the body.
fn first_declaration(db: &dyn Db, def: Def) -> Def {
    if def.is_builtin() {
        return def;
    }
    prototypes(db, schedule::key(db, def.module)).get(&def).copied().unwrap_or(def)
}

semantics::query! {
    /// By definition.
    fn prototypes(DefKey) -> FxHashMap<Def, Def> = find_prototypes
}

fn find_prototypes(db: &dyn Db, module: DefKey) -> FxHashMap<Def, Def> {
    let mut prototypes = FxHashMap::default();
    for (prototype, item) in module.def(db).module.items(db) {
        if item.kind != ItemKind::Function || item.has_body {
            continue;
        }
        let definition = Scope::of(db, prototype).definition(prototype);
        if definition.module == prototype.module && definition.index > prototype.index {
            prototypes.entry(definition).or_insert(prototype);
        }
    }
    prototypes
}
