//! Statements.

use super::{Attribute, Decorations, ExprId, Ident, Param, StmtId};
use crate::Span;

#[derive(Clone, Debug, PartialEq)]
pub struct Stmt {
    pub kind: StmtKind,
    pub attributes: Vec<Attribute>,
    /// Without the attributes, unless it declares variables.
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum StmtKind {
    /// `;`, or what was skipped after an error.
    Empty,
    Block(Vec<StmtId>),
    /// Statements that share the enclosing scope, as in `struct S {} s;`.
    Sequence(Vec<StmtId>),
    Expr(ExprId),
    Variables(Vec<Local>),
    /// `typedef` or `typealias` with no generic parameters.
    Alias {
        name: Ident,
        ty: ExprId,
    },
    /// Any other declaration, by its position among the children of the body's item.
    Item(u32),
    If {
        condition: ExprId,
        then: StmtId,
        otherwise: Option<StmtId>,
    },
    /// `if (let name = value)`.
    IfLet {
        name: Ident,
        value: ExprId,
        then: StmtId,
        otherwise: Option<StmtId>,
    },
    For {
        init: Option<StmtId>,
        condition: Option<ExprId>,
        step: Option<ExprId>,
        body: StmtId,
    },
    /// `$for (name in Range(start, end))`.
    CompileTimeFor {
        name: Ident,
        start: Option<ExprId>,
        end: ExprId,
        body: StmtId,
    },
    /// `__GPU_FOREACH(device, size, LAMBDA(param) { body; })`.
    GpuForeach {
        device: ExprId,
        size: ExprId,
        param: Box<Param>,
        body: StmtId,
    },
    While {
        condition: ExprId,
        body: StmtId,
    },
    DoWhile {
        body: StmtId,
        condition: ExprId,
    },
    Switch {
        value: ExprId,
        body: StmtId,
    },
    Case(ExprId),
    Default,
    /// `__target_switch`, or `__stage_switch`.
    TargetSwitch {
        by_stage: bool,
        cases: Vec<TargetCase>,
    },
    Break(Option<Ident>),
    Continue,
    Return(Option<ExprId>),
    Discard,
    Labelled {
        label: Ident,
        body: StmtId,
    },
    Defer(StmtId),
    Throw(ExprId),
    /// `do body catch (param) handler`. Further clauses wrap this statement as their body.
    Catch {
        body: StmtId,
        param: Option<Box<Param>>,
        handler: StmtId,
    },
    /// `__intrinsic_asm "text", args;`.
    IntrinsicAsm {
        text: crate::Name,
        args: Vec<ExprId>,
    },
    /// `__requireCapability(names);`.
    RequireCapability(Vec<Ident>),
}

/// One declarator of a local variable.
#[derive(Clone, Debug, PartialEq)]
pub struct Local {
    pub name: Ident,
    pub decorations: Decorations,
    /// Absent after `let` or `var` with no colon.
    pub ty: Option<ExprId>,
    pub value: Option<ExprId>,
}

/// Consecutive labels, and the statements that they share.
#[derive(Clone, Debug, PartialEq)]
pub struct TargetCase {
    /// `default` is a label of that name.
    pub labels: Vec<Ident>,
    /// A block, without braces of its own.
    pub body: StmtId,
    pub span: Span,
}
