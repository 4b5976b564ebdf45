//! The typed form of a header or body, which every feature reads.
//!
//! Statements and expressions are nodes of one arena. Spans count as in the tree; ask the methods in `shape.rs` what
//! they mean, rather than comparing them.

mod shape;

use syntax::ast::{Keyword, Literal, Modifiers};
use syntax::{Name, Span};

use crate::def::{Def, DefRef};
use crate::diagnostic::Diagnostic;
use crate::ty::Ty;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NodeId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct LocalId(pub u32);

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Ir {
    /// Operands precede their users. A node that no root reaches was an operand of a fault.
    pub nodes: Vec<Node>,
    pub(crate) operands: Vec<NodeId>,
    /// A body's block, or a header's initialiser.
    pub root: Option<NodeId>,
    /// In a header: the default arguments, by the index of their parameter.
    pub defaults: Vec<(usize, NodeId)>,
    /// The declaration's parameters come first, in order. A setter has its new value last.
    pub locals: Vec<Local>,
    /// Every name that was resolved, types included.
    pub references: Vec<Reference>,
    /// What stands before each `.`, `->` or `::`, resolved or not. Empty in a frozen database.
    pub member_accesses: Vec<MemberAccess>,
    /// The overloads that each call chose from, resolved or not. Empty in a frozen database.
    pub call_sites: Vec<CallSite>,
    pub diagnostics: Vec<Diagnostic>,
    /// Something was left unresolved, so answers drawn from this are lower bounds.
    pub is_partial: bool,
}

impl Ir {
    pub fn operands(&self, node: NodeId) -> &[NodeId] {
        let (start, end) = self[node].operands;
        &self.operands[start as usize..end as usize]
    }

    pub fn ids(&self) -> impl Iterator<Item = NodeId> + use<> {
        (0..self.nodes.len() as u32).map(NodeId)
    }

    /// `node` and all below it, each before its operands, in source order.
    pub fn descendants(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        let (mut first, mut pending) = (Some(node), Vec::new());
        std::iter::from_fn(move || {
            let next = first.take().or_else(|| pending.pop())?;
            pending.extend(self.operands(next).iter().rev());
            Some(next)
        })
    }

    /// The expression as it was written, below its implicit conversions.
    pub fn written(&self, mut node: NodeId) -> NodeId {
        while let NodeKind::Convert { is_explicit: false, .. } = self[node].kind {
            node = self.operands(node)[0];
        }
        node
    }

    /// Whether a block stands for one statement that declares several variables, as in `float s = 0, c = 1;`.
    pub fn is_declaration_list(&self, block: NodeId) -> bool {
        let &[first, _, ..] = self.operands(block) else { return false };
        matches!(self[first].kind, NodeKind::Declare(_)) && self[first].span == self[block].span
    }
}

impl std::ops::Index<NodeId> for Ir {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.0 as usize]
    }
}

impl std::ops::Index<LocalId> for Ir {
    type Output = Local;

    fn index(&self, id: LocalId) -> &Local {
        &self.locals[id.0 as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Node {
    pub kind: NodeKind,
    /// `void` for a statement.
    pub ty: Ty,
    pub span: Span,
    /// The token at which the compiler places the node: a member's name, a call's parenthesis, an operator.
    pub anchor: u32,
    /// It can be assigned to.
    pub is_place: bool,
    pub(crate) operands: (u32, u32),
}

/// Operands are listed in brackets.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NodeKind {
    /// [whatever could be checked]
    Error,
    /// An optional operand that was not written.
    Absent,
    Literal(Literal),
    /// A generic value parameter.
    GenericValue(Ty),
    Local(LocalId),
    This,
    /// A global, a static member, a member of a `cbuffer` or an enum case.
    Variable(DefRef),
    /// [base]
    Field(DefRef),
    /// [base], or none if it is static. Whether it gets or sets follows from its user.
    Property(DefRef),
    /// [base]; of a scalar, vector, matrix or tuple.
    Swizzle(Name),
    /// [base, index]; of an array, vector or matrix.
    Index,
    /// [base]: the implicit step through a pointer, a `Ref`, a `ConstantBuffer` and the like.
    Deref,
    /// [receiver if any, arguments]: a function, method, constructor, subscript or declared operator.
    /// Arguments are converted; omitted ones are absent.
    Call(Callee),
    /// [receiver if any, arguments]: a call of `fwd_diff(f)`, `bwd_diff(f)` or `__apply(f)`.
    DerivativeCall(Keyword, Callee),
    /// [function, arguments]: a call of a lambda, or of a value of function type.
    IndirectCall,
    /// [receiver if any]: a function that is named, not called.
    Function(Callee),
    /// [operands]: an operator that the compiler applies directly to scalars, vectors or matrices;
    /// also the short-circuit `&&` and `||`, and the comma.
    Operator(Name),
    /// [target, value]. Compound assignment is a call of the declared operator.
    Assign,
    /// [condition, then, otherwise], with a scalar condition.
    Select,
    /// [value], through a constructor if there is one.
    Convert {
        via: Option<DefRef>,
        is_explicit: bool,
    },
    /// [arguments]: a struct's synthesised constructor, which takes its fields.
    Construct,
    /// [elements]: an initialiser list or tuple that fills its type piece by piece; the rest is zero.
    Aggregate,
    /// [body]; the parameters are locals.
    Lambda,
    /// [value]; if a type is tested, an absent value of that type.
    Is(Ty),
    /// [value]
    As(Ty),
    /// [value if one was given]: `sizeof`, `alignof` or `countof` of this type.
    Measure(Keyword, Ty),
    /// [operands]: `try`, `no_diff`, `each`, `expand`, `__getAddress` and the rest.
    Keyword(Keyword),
    /// [instructions]
    SpirvAsm,
    /// [operands], which are `Asm…` nodes, literals and the values of `$x`, `&x` and `!x`.
    AsmInstruction(Name),
    /// An enumerant or marker, `result` or `|`.
    AsmWord(Name),
    AsmId(Name),
    /// `$$T`; the node's type is `T`.
    AsmType,
    /// `builtin(Name : T)`; the node's type is `T`.
    AsmBuiltin(Name),
    /// [value if it takes one]: `__sampledType(T)` and the like; the node's type is the argument's.
    AsmFunction(Name),

    /// [statements]; an expression may stand as a statement.
    Block,
    /// [initialiser if any]
    Declare(LocalId),
    /// [condition, then, otherwise or absent]
    If,
    /// [optional value, then, otherwise or absent]
    IfLet(LocalId),
    /// [start, condition, step, body], absent where not written: `for` and `while`.
    Loop,
    /// [body, condition]
    DoWhile,
    /// [bounds, body]: `$for` and `__GPU_FOREACH`.
    ForEach(LocalId),
    /// [value, body]
    Switch,
    /// [value], or none for `default`.
    Case,
    /// [cases]
    TargetSwitch {
        by_stage: bool,
    },
    /// [labels, body]: labels are `Capability` nodes, `default` among them.
    TargetCase,
    Capability(Name),
    /// [`Capability` nodes]
    RequireCapability,
    /// [arguments]
    IntrinsicAsm(Name),
    Break(Option<Name>),
    Continue,
    /// [value if any]
    Return,
    Discard,
    /// [statement]
    Labelled(Name),
    /// [statement]
    Defer,
    /// [value]
    Throw,
    /// [body, handler]
    Catch(Option<LocalId>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Callee {
    pub target: DefRef,
    pub style: CallStyle,
    /// [`Callee::name`], in less room than a [`Span`] takes: every node is as large as a call.
    name_start: u32,
    name_length: u16,
    /// Its generic arguments are all written, and fit no other overload.
    pub is_singled_out: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CallStyle {
    /// By its bare name, as an operator, or as a constructor.
    Free,
    /// Through a type or namespace, or a static member by its bare name.
    Static,
    /// The first operand is the receiver, written or an implicit `this`.
    Method,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Local {
    pub name: Name,
    pub kind: LocalKind,
    pub ty: Ty,
    pub modifiers: Modifiers,
    pub is_mutable: bool,
    /// A variable that is marked `precise`.
    pub is_precise: bool,
    /// The value of a constant, if it folds.
    pub value: Option<Ty>,
    /// The token of its name: in the header for `LocalKind::Param`.
    pub token: u32,
    /// Where it can be named.
    pub scope: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LocalKind {
    /// The parameter at this index of the declaration: the body's own, or its subscript.
    Param(Def, u32),
    /// A setter's `newValue`, which nothing declares.
    Implicit,
    Variable,
    /// A `typedef`; `ty` is its target.
    Alias,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reference {
    pub token: u32,
    pub symbol: Symbol,
    /// The type of the value, or the type that is named.
    pub ty: Ty,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    /// For `T(…)` there are two references on one token: the type, then the constructor.
    Def(DefRef),
    Local(LocalId),
    /// By its position in the declaration's own list.
    GenericParam(Def, u32),
    /// In `[require]`, a case label or `__requireCapability`; it may be unknown.
    Capability(Name),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MemberAccess {
    /// The token after the base: the `.`, `->` or `::`.
    pub operator: u32,
    pub base: MemberBase,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemberBase {
    Value(Ty),
    Type(Ty),
    /// One of the namespace's declarations.
    Namespace(Def),
}

#[derive(Clone, Debug, PartialEq)]
pub struct CallSite {
    /// From the opening parenthesis to the end of the call.
    pub span: Span,
    /// With the arguments of their parents only.
    pub candidates: crate::Candidates,
    pub chosen: Option<DefRef>,
    /// The type that is being constructed, if any; it may have only a synthesised constructor.
    pub constructs: Option<Ty>,
}
