//! Which nodes of a body survive the removal of dead code, and the folding of constants.

use semantics::ir::{Callee, Ir, LocalId, LocalKind, NodeId, NodeKind};
use semantics::{Db, Def, DefKey, Part, Scope};
use smallvec::SmallVec;
use syntax::ast::{ItemKind, Keyword, Modifiers};

use super::primitive::is_pure_operation;

#[derive(Clone, Copy)]
pub(crate) struct Liveness<'db> {
    ir: &'db Ir,
    found: &'db Found,
}

#[derive(PartialEq)]
struct Found {
    nodes: Vec<Life>,
    locals: Vec<Local>,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Life {
    is_visited: bool,
    is_live: bool,
    is_constant: bool,
}

/// What a node's user needs of it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Demand {
    Value,
    Effects,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Local {
    is_read: bool,
    initialiser: Option<NodeId>,
    is_changed: bool,
}

impl Local {
    fn only_value(self) -> Option<NodeId> {
        if self.is_changed { None } else { self.initialiser }
    }
}

impl<'db> Liveness<'db> {
    pub(crate) fn of(db: &'db dyn Db, def: Def, part: Part) -> Self {
        static NOTHING: Found = Found { nodes: Vec::new(), locals: Vec::new() };
        let (ir, key) = (def.ir(db, part), DefKey::new(db, def));
        let found = match part {
            _ if ir.nodes.is_empty() && ir.locals.is_empty() => &NOTHING,
            Part::Header => of_header(db, key),
            Part::Body => of_body(db, key),
        };
        Liveness { ir, found }
    }

    pub(crate) fn ir(&self) -> &'db Ir {
        self.ir
    }

    pub(crate) fn is_live(&self, node: NodeId) -> bool {
        self.found.nodes[node.0 as usize].is_live
    }

    pub(crate) fn is_constant(&self, node: NodeId) -> bool {
        self.found.nodes[node.0 as usize].is_constant
    }

    pub(crate) fn is_read(&self, local: LocalId) -> bool {
        self.found.locals[local.0 as usize].is_read
    }

    /// It is assigned, or given to a parameter that is written.
    pub(crate) fn is_changed(&self, local: LocalId) -> bool {
        self.found.locals[local.0 as usize].is_changed
    }

    /// The value that a node names, through the locals that are given one value only.
    pub(crate) fn source(&self, mut node: NodeId) -> NodeId {
        loop {
            node = self.ir.written(node);
            let NodeKind::Local(local) = self.ir[node].kind else { return node };
            match self.only_value(local).filter(|value| *value < node) {
                Some(value) => node = value,
                None => return node,
            }
        }
    }

    pub(crate) fn only_value(&self, local: LocalId) -> Option<NodeId> {
        self.found.locals[local.0 as usize].only_value()
    }
}

#[salsa::tracked(returns(ref))]
fn of_header(db: &dyn Db, key: DefKey) -> Found {
    Analysis::run(Scope::of(db, key.def(db)), key.def(db).header_ir(db))
}

#[salsa::tracked(returns(ref))]
fn of_body(db: &dyn Db, key: DefKey) -> Found {
    Analysis::run(Scope::of(db, key.def(db)), key.body_ir(db))
}

struct Analysis<'db> {
    scope: Scope<'db>,
    ir: &'db Ir,
    nodes: Vec<Life>,
    locals: Vec<Local>,
    /// By local: its initialiser and the assignments to it, which matter only once it is read.
    stores: Vec<SmallVec<[NodeId; 4]>>,
}

impl<'db> Analysis<'db> {
    fn run(scope: Scope<'db>, ir: &'db Ir) -> Found {
        let (nodes, locals) = (vec![Life::default(); ir.nodes.len()], vec![Local::default(); ir.locals.len()]);
        let mut this = Analysis { scope, ir, nodes, locals, stores: vec![SmallVec::new(); ir.locals.len()] };
        ir.ids().for_each(|node| this.note_stores(node));
        for node in ir.ids() {
            this.nodes[node.0 as usize].is_constant = this.folds(node);
        }
        if let Some(root) = ir.root {
            this.mark(root);
        }
        Found { nodes: this.nodes, locals: this.locals }
    }

    fn note_stores(&mut self, node: NodeId) {
        let (ir, operands) = (self.ir, self.ir.operands(node));
        let changed: SmallVec<[NodeId; 2]> = match ir[node].kind {
            NodeKind::Declare(local) => {
                self.locals[local.0 as usize].initialiser = operands.first().copied();
                self.stores[local.0 as usize].push(node);
                return;
            }
            NodeKind::Assign => operands.iter().copied().take(1).collect(),
            NodeKind::Call(callee) | NodeKind::DerivativeCall(_, callee) => {
                let accesses = super::summary::accesses(self.scope, callee);
                operands.iter().zip(accesses).filter(|it| it.1 != super::step::Access::Get).map(|it| *it.0).collect()
            }
            NodeKind::Keyword(Keyword::GetAddress) | NodeKind::AsmInstruction(_) => operands.into(),
            _ => return,
        };
        if !changed.is_empty()
            && let Some(local) = assigned_variable(self.scope, ir, node)
        {
            self.stores[local.0 as usize].push(node);
        }
        for target in changed {
            if let NodeKind::Local(local) = ir[root(ir, target)].kind {
                self.locals[local.0 as usize].is_changed = true;
            }
        }
    }

    /// Operands precede their users, so theirs is known.
    fn folds(&self, node: NodeId) -> bool {
        let is_constant = |node: NodeId| self.nodes[node.0 as usize].is_constant;
        let all = || self.ir.operands(node).iter().copied().all(is_constant);
        match self.ir[node].kind {
            NodeKind::Literal(_) | NodeKind::GenericValue(_) | NodeKind::Measure(..) => true,
            NodeKind::Local(local) => self.locals[local.0 as usize].only_value().is_some_and(is_constant),
            NodeKind::Variable(variable) => {
                let item = self.scope.item(variable.def);
                let modifiers = item.decorations.modifiers;
                let is_constant = modifiers.intersects(Modifiers::CONSTANT) && modifiers.contains(Modifiers::STATIC);
                item.kind == ItemKind::EnumCase || is_constant
            }
            NodeKind::Operator(_) | NodeKind::Select | NodeKind::Aggregate | NodeKind::Convert { via: None, .. } => {
                all()
            }
            NodeKind::Convert { via: Some(target), .. } | NodeKind::Call(Callee { target, .. }) => {
                let (item, is_numeric) = (self.scope.item(target.def), self.ir[node].ty.element_scalar().is_some());
                // A shift is a call where its operands differ in type.
                let is_folded = item.kind == ItemKind::Constructor || matches!(item.name.name.as_str(), "<<" | ">>");
                target.def.is_builtin() && is_numeric && is_folded && all()
            }
            _ => false,
        }
    }

    /// The order of the visits does not matter: each node is visited at most once for each demand.
    fn mark(&mut self, root: NodeId) {
        let ir = self.ir;
        let mut pending = Vec::with_capacity(ir.nodes.len().min(64));
        pending.push((root, Demand::Value));
        while let Some((node, demand)) = pending.pop() {
            let is_live = demand == Demand::Value || !is_removable(self.scope, ir, node);
            let life = &mut self.nodes[node.0 as usize];
            if life.is_live || life.is_visited && !is_live {
                continue;
            }
            (life.is_visited, life.is_live) = (true, is_live);
            if is_live && let NodeKind::Local(local) = ir[node].kind {
                self.locals[local.0 as usize].is_read = true;
                pending.extend(self.stores[local.0 as usize].drain(..).map(|store| (store, Demand::Value)));
            }
            for (position, &operand) in ir.operands(node).iter().enumerate() {
                let is_statement = match ir[node].kind {
                    NodeKind::Block | NodeKind::Labelled(_) | NodeKind::Defer => true,
                    NodeKind::If | NodeKind::IfLet(_) => position > 0,
                    NodeKind::Loop => position != 1,
                    _ => false,
                };
                pending.push((operand, if is_live && !is_statement { Demand::Value } else { Demand::Effects }));
            }
        }
    }
}

/// The variable of the body that an assignment changes, if it changes nothing else.
fn assigned_variable(scope: Scope<'_>, ir: &Ir, assignment: NodeId) -> Option<LocalId> {
    let target = *ir.operands(assignment).first()?;
    let whole = root(ir, target);
    let NodeKind::Local(local) = ir[whole].kind else { return None };
    let is_assignment = match ir[assignment].kind {
        NodeKind::Assign => true,
        // The compiler keeps an array or a struct in memory, where `+=` counts as a read.
        NodeKind::Call(Callee { target, .. }) if target.def.is_builtin() && ir[whole].ty.element_scalar().is_some() => {
            matches!(
                scope.name(target.def).as_str(),
                "+=" | "-=" | "*=" | "/=" | "%=" | "&=" | "|=" | "^=" | "<<=" | ">>="
            )
        }
        _ => false,
    };
    let is_shared = ir[local].modifiers.intersects(Modifiers::STATIC | Modifiers::GROUPSHARED);
    (is_assignment && ir[local].kind == LocalKind::Variable && !is_shared).then_some(local)
}

/// Whether the compiler drops a node whose value nothing needs.
fn is_removable(scope: Scope<'_>, ir: &Ir, node: NodeId) -> bool {
    use NodeKind::*;
    match ir[node].kind {
        Assign => assigned_variable(scope, ir, node).is_some(),
        Call(callee) if !callee.target.def.is_builtin() => {
            has_no_effect(scope.db, DefKey::new(scope.db, callee.target.def))
        }
        Call(_) if assigned_variable(scope, ir, node).is_some() => true,
        Call(callee) => {
            let item = scope.item(callee.target.def);
            let is_marked = ["__readNone", "__NoSideEffect"].iter().any(|it| item.decorations.attribute(it).is_some());
            let only_reads = || {
                item.params.iter().all(|param| {
                    !param.decorations.modifiers.intersects(Modifiers::OUT | Modifiers::INOUT | Modifiers::REF)
                })
            };
            let is_pure = is_marked
                || is_pure_operation(item)
                || matches!(item.kind, ItemKind::Subscript | ItemKind::Constructor);
            is_pure && !ir[node].ty.is_void() && only_reads()
        }
        Convert { via, .. } => via.is_none_or(|via| via.def.is_builtin()),
        Declare(_) | Literal(_) | GenericValue(_) | Local(_) | This | Variable(_) | Field(_) | Swizzle(_) | Index
        | Deref | Operator(_) | Select | Construct | Aggregate | Is(_) | As(_) | Measure(..) => true,
        _ => false,
    }
}

/// Whether a function at most computes its result, as a logging function does when a macro turns it off. The query
/// shields callers from other edits to its body. It does not follow calls, whose chains may be too long for salsa.
#[salsa::tracked(returns(copy))]
fn has_no_effect(db: &dyn Db, key: DefKey) -> bool {
    let (def, ir) = (key.def(db), key.def(db).body_ir(db));
    let scope = Scope::of(db, def);
    let is_requirement = def.parent(db).is_some_and(|parent| parent.kind(db) == ItemKind::Interface);
    let only_computes = |node: NodeId| match ir[node].kind {
        NodeKind::Block | NodeKind::Return | NodeKind::If | NodeKind::Absent => true,
        NodeKind::Call(callee) if !callee.target.def.is_builtin() => false,
        _ => is_removable(scope, ir, node),
    };
    def.kind(db) == ItemKind::Function && !is_requirement && ir.root.is_some() && ir.ids().all(only_computes)
}

/// The value that a node is a field, element or swizzle of.
pub(crate) fn root(ir: &Ir, mut node: NodeId) -> NodeId {
    while let (NodeKind::Field(_) | NodeKind::Index | NodeKind::Swizzle(_), [base, ..]) =
        (ir[node].kind, ir.operands(node))
    {
        node = *base;
    }
    node
}

/// The position that a swizzle's letter names.
pub(crate) fn component(letter: char) -> Option<usize> {
    "xyzw".find(letter).or_else(|| "rgba".find(letter))
}
