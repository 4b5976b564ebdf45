//! Checks one header or body, and lowers it to the IR.

mod call;
mod coerce;
mod comparisons;
mod expr;
mod header;
mod initializer;
mod keyword;
mod member;
mod mutation;
mod name;
mod operator;
mod proofs;
mod report;
mod stmt;
mod types;
mod usage;

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use syntax::ast::{self, Code, ExprId, ItemKind, Keyword, Modifiers};
use syntax::{Name, Span, name};

pub(crate) use self::header::{
    argument_from_text, complete_type, constant_value, declared_type, header, header_argument, header_constant,
    header_type, parameter_type, value_parameter_type,
};
use self::usage::Usage;
use crate::codes;
use crate::db::Db;
use crate::def::Def;
use crate::diagnostic::{Diagnostic, Part, Site};
use crate::ir::{CallStyle, Ir, Local, LocalId, LocalKind, Node, NodeId, NodeKind, Reference, Symbol};
use crate::scope::Scope;
use crate::solve::{Candidates, Direction};
use crate::ty::{List, Ty};

/// What becomes of the IR that a successful attempt built.
#[derive(Clone, Copy, PartialEq, Eq)]
enum OnSuccess {
    Keep,
    Undo,
}

/// Whether the source spells a thing out.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Spelling {
    Explicit,
    Implicit,
}

/// What an expression turned out to be.
#[derive(Clone)]
enum Term {
    Value(NodeId),
    /// Also any expression whose fault was reported, as the error type.
    Type(Ty),
    /// Generic types that await their arguments.
    Generic(Candidates, Span),
    Namespace(Def),
    Functions(Functions),
}

impl Term {
    fn error() -> Term {
        Term::Type(Ty::error())
    }
}

/// A name of functions, before a call chooses among them.
#[derive(Clone)]
struct Functions {
    candidates: Candidates,
    base: Base,
    name: Span,
    generic_arguments: Option<List>,
    /// Innermost first.
    derivatives: SmallVec<[Keyword; 2]>,
}

impl Functions {
    fn new(candidates: Candidates, base: Base, name: Span) -> Functions {
        Functions { candidates, base, name, generic_arguments: None, derivatives: SmallVec::new() }
    }
}

/// What a name was reached through.
#[derive(Clone, Copy, PartialEq)]
enum Base {
    Bare,
    Static,
    Value(NodeId),
}

impl Base {
    /// Of a call with no receiver.
    fn static_style(self) -> CallStyle {
        if self == Base::Bare { CallStyle::Free } else { CallStyle::Static }
    }
}

#[derive(Clone, Copy)]
enum Binding {
    Local(LocalId),
    /// A type that the body declares.
    Item(Def),
}

/// A stretch of source, and the token at which the compiler places what stands there.
#[derive(Clone, Copy)]
struct At {
    span: Span,
    anchor: u32,
}

impl From<Span> for At {
    fn from(span: Span) -> At {
        At { span, anchor: span.start }
    }
}

struct Lowerer<'db> {
    scope: Scope<'db>,
    def: Def,
    part: Part,
    code: &'db Code,
    ir: Ir,
    /// Only a type or value is wanted, for a signature. Constraints are not checked, which keeps
    /// signatures from depending on each other more than they must.
    is_resolving: bool,
    /// Whether the IR gets its member accesses and call sites, which serve only to edit code.
    is_for_editing: bool,
    /// Each name's binding, with the depth of the block that made it.
    bindings: FxHashMap<Name, (Binding, usize)>,
    /// What each binding of the open blocks hid.
    hidden: Vec<(Name, Option<(Binding, usize)>)>,
    /// The variables of loops that outlive them.
    leaked: Vec<LocalId>,
    /// The end of each open block.
    blocks: Vec<u32>,
    /// What `return` must give; in a lambda, none until its first `return`.
    result: Option<Ty>,
    /// The type of the innermost `switch`'s value.
    switched: Ty,
    /// What is done with the expression that ends at this token.
    usage: Option<(u32, Usage)>,
    /// Overloaded names that were used as values, until a conversion chooses.
    undecided: FxHashMap<NodeId, Functions>,
    /// Whether a list or an overloaded name can have a type. To ask again at each level of nested lists would take
    /// exponential time.
    fitting: BTreeMap<NodeId, FxHashMap<Ty, bool>>,
    /// Inside `sizeof` and the like, where an instance member needs no instance.
    is_unevaluated: bool,
    expand_depth: u32,
    each_count: u32,
    /// Inside a `__packBranch`, whose arms know whether its pack is empty.
    is_in_pack_branch: bool,
    /// Inside a lambda, the first local that is its own: earlier ones are captured as constants.
    first_own_local: LocalId,
    /// The namespaces that `using` statements of the open blocks name.
    used_namespaces: Vec<Name>,
}

impl<'db> Lowerer<'db> {
    fn new(scope: Scope<'db>, def: Def, part: Part, code: &'db Code) -> Lowerer<'db> {
        Lowerer {
            scope,
            def,
            part,
            code,
            ir: Ir::default(),
            is_resolving: false,
            is_for_editing: scope.db.files().frozen.is_none(),
            bindings: FxHashMap::default(),
            hidden: Vec::new(),
            leaked: Vec::new(),
            blocks: Vec::new(),
            result: None,
            switched: Ty::error(),
            usage: None,
            undecided: FxHashMap::default(),
            fitting: BTreeMap::new(),
            is_unevaluated: false,
            expand_depth: 0,
            each_count: 0,
            is_in_pack_branch: false,
            first_own_local: LocalId(0),
            used_namespaces: Vec::new(),
        }
    }

    fn db(&self) -> &'db dyn Db {
        self.scope.db
    }

    fn span(&self, expr: ExprId) -> Span {
        self.code[expr].span
    }

    fn at(&self, node: NodeId) -> At {
        At { span: self.ir[node].span, anchor: self.ir[node].anchor }
    }

    fn ty(&self, node: NodeId) -> Ty {
        self.ir[node].ty
    }

    #[cold]
    fn show(&self, ty: Ty) -> String {
        ty.display(self.db()).to_string()
    }

    fn node(&mut self, kind: NodeKind, ty: Ty, at: impl Into<At>, operands: &[NodeId]) -> NodeId {
        let At { span, anchor } = at.into();
        let start = self.ir.operands.len() as u32;
        self.ir.operands.extend(operands);
        self.ir.is_partial |= ty.is_error();
        crate::solve::note_long_path(ty);
        let operands = (start, self.ir.operands.len() as u32);
        self.ir.nodes.push(Node { kind, ty, span, anchor, is_place: ty.is_error(), operands });
        NodeId(self.ir.nodes.len() as u32 - 1)
    }

    /// A node that can be assigned to.
    fn place(&mut self, kind: NodeKind, ty: Ty, at: impl Into<At>, operands: &[NodeId]) -> NodeId {
        let node = self.node(kind, ty, at, operands);
        self.ir.nodes[node.0 as usize].is_place = true;
        node
    }

    fn place_if(&mut self, is_place: bool, kind: NodeKind, ty: Ty, at: impl Into<At>, operands: &[NodeId]) -> NodeId {
        if is_place { self.place(kind, ty, at, operands) } else { self.node(kind, ty, at, operands) }
    }

    #[cold]
    fn error_node(&mut self, at: impl Into<At>, operands: &[NodeId]) -> NodeId {
        self.node(NodeKind::Error, Ty::error(), at, operands)
    }

    fn refer(&mut self, token: u32, symbol: Symbol, ty: Ty) {
        if !self.is_resolving {
            self.ir.references.push(Reference { token, symbol, ty });
        }
    }

    fn site(&self, at: impl Into<At>) -> Site {
        let At { span, anchor } = at.into();
        Site { def: self.def, part: self.part, span, anchor }
    }

    #[cold]
    fn report(&mut self, diagnostic: Diagnostic) {
        self.ir.diagnostics.push(diagnostic);
    }

    #[cold]
    fn error(&mut self, code: syntax::Code, at: impl Into<At>, message: impl Into<String>) {
        self.report(Diagnostic::error(code, self.site(at), message));
    }

    /// Runs `attempt`, and undoes it unless it gives a result without an error.
    fn try_quietly<T>(&mut self, on_success: OnSuccess, attempt: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let ir = &self.ir;
        let (nodes, operands, references) = (ir.nodes.len(), ir.operands.len(), ir.references.len());
        let (call_sites, diagnostics, is_partial) = (ir.call_sites.len(), ir.diagnostics.len(), ir.is_partial);
        let mut result = attempt(self);
        if result.is_some()
            && self.ir.diagnostics[diagnostics..].iter().any(|it| it.severity == syntax::Severity::Error)
        {
            result = None;
        }
        if result.is_none() || on_success == OnSuccess::Undo {
            self.ir.nodes.truncate(nodes);
            self.fitting.split_off(&NodeId(nodes as u32));
            self.ir.operands.truncate(operands);
            self.ir.references.truncate(references);
            self.ir.call_sites.truncate(call_sites);
            self.ir.diagnostics.truncate(diagnostics);
            self.ir.is_partial = is_partial;
        }
        result
    }

    /// Runs `step` for what it resolves, without its complaints.
    fn leniently<T>(&mut self, step: impl FnOnce(&mut Self) -> T) -> T {
        let (diagnostics, is_partial) = (self.ir.diagnostics.len(), self.ir.is_partial);
        let result = step(self);
        self.ir.diagnostics.truncate(diagnostics);
        self.ir.is_partial = is_partial;
        result
    }

    fn in_block<T>(&mut self, span: Span, inside: impl FnOnce(&mut Self) -> T) -> T {
        let (hidden, used) = (self.hidden.len(), self.used_namespaces.len());
        self.blocks.push(span.end);
        let result = inside(self);
        self.used_namespaces.truncate(used);
        self.blocks.pop();
        for (name, outer) in self.hidden.drain(hidden..).rev() {
            match outer {
                Some(outer) => self.bindings.insert(name, outer),
                None => self.bindings.remove(&name),
            };
        }
        result
    }

    fn bind(&mut self, name: Name, binding: Binding) {
        let outer = self.bindings.insert(name, (binding, self.blocks.len()));
        self.hidden.push((name, outer));
    }

    fn declare(&mut self, name: ast::Ident, kind: LocalKind, ty: Ty, modifiers: Modifiers) -> LocalId {
        let is_written_here = matches!(kind, LocalKind::Variable | LocalKind::Alias);
        if let Some(&(Binding::Local(earlier), depth)) = self.bindings.get(&name.name)
            && is_written_here
            && !(kind == LocalKind::Alias && self.ir[earlier].kind == kind)
            && depth == self.blocks.len()
            && !name.name.is_empty()
        {
            let error = Diagnostic::error(
                codes::ALREADY_DECLARED,
                self.site(name.span()),
                format!("`{}` is already declared in this block", name.name),
            );
            self.report(error.with_note(self.site(Span::token(self.ir[earlier].token)), "the earlier declaration"));
        }
        let id = LocalId(self.ir.locals.len() as u32);
        let scope = Span {
            start: if is_written_here { name.token } else { 0 },
            end: self.blocks.last().copied().unwrap_or(u32::MAX),
        };
        let is_constant = modifiers.intersects(Modifiers::CONST | Modifiers::LET | Modifiers::CONSTREF)
            || is_written_here && modifiers.contains(Modifiers::CONSTEXPR);
        let is_mutable = !is_constant;
        self.ir.locals.push(Local {
            is_precise: false,
            name: name.name,
            kind,
            ty,
            modifiers,
            is_mutable,
            value: None,
            token: name.token,
            scope,
        });
        self.bind(name.name, Binding::Local(id));
        id
    }

    fn declare_parameters(&mut self, def: Def) {
        let signature = self.scope.signature(def);
        for ((written, param), index) in self.scope.item(def).params.iter().zip(&signature.params).zip(0..) {
            let mut modifiers = written.decorations.modifiers;
            // A parameter that is written as `name : type` is a constant, unless the caller sees its changes.
            let is_modern = !written.name.name.is_empty()
                && written.ty.is_none_or(|ty| self.scope.item(def).code[ty].span.start > written.name.token);
            modifiers.set(
                Modifiers::LET,
                (is_modern || modifiers.contains(Modifiers::LET)) && !Direction::of(modifiers).writes(),
            );
            self.declare(written.name, LocalKind::Param(def, index), param.ty, modifiers);
        }
    }

    fn finish(mut self) -> Ir {
        syntax::compact(&mut self.ir.nodes);
        syntax::compact(&mut self.ir.operands);
        syntax::compact(&mut self.ir.locals);
        syntax::compact(&mut self.ir.references);
        syntax::compact(&mut self.ir.member_accesses);
        syntax::compact(&mut self.ir.call_sites);
        self.ir
    }
}

pub(crate) fn body(db: &dyn Db, def: Def) -> Ir {
    let scope = Scope::of(db, def);
    let Some(body) = def.body(db) else { return Ir::default() };
    let item = scope.item(def);
    let mut lowerer = Lowerer::new(scope, def, Part::Body, &body.code);
    let size = body.code.exprs.len() + body.code.stmts.len();
    lowerer.ir.nodes.reserve(size);
    lowerer.ir.operands.reserve(size);
    lowerer.ir.references.reserve(size / 2);
    if lowerer.is_for_editing {
        lowerer.ir.member_accesses.reserve(size / 4);
        lowerer.ir.call_sites.reserve(size / 8);
    }
    let names = item.params.len() + body.code.stmts.len() / 2;
    lowerer.ir.locals.reserve(names);
    lowerer.hidden.reserve(names);
    lowerer.bindings.reserve(names);
    let storage = if item.kind == ItemKind::Accessor { scope.parent(def) } else { None };
    if let Some(storage) = storage {
        lowerer.declare_parameters(storage);
    }
    lowerer.declare_parameters(def);
    if let Some(storage) = storage
        && item.name.name == "set"
        && item.params.is_empty()
    {
        let ty = scope.type_of(scope.identity(storage));
        lowerer.declare(ast::Ident { name: name!("newValue"), token: 0 }, LocalKind::Implicit, ty, Modifiers::empty());
    }
    lowerer.result = Some(if item.kind == ItemKind::Constructor { Ty::void() } else { scope.signature(def).result });
    lowerer.ir.root = Some(lowerer.statement(body.root));
    // What recovery from a syntax error left is no ground for further complaints.
    if body.has_errors || item.has_errors {
        lowerer.ir.diagnostics.clear();
        lowerer.ir.is_partial = true;
    }
    lowerer.finish()
}
