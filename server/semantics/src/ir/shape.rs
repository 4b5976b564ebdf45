//! What the IR says of how its code was written. Only this file works that out from tokens.

use syntax::Span;

use super::{CallSite, CallStyle, Callee, Ir, LocalId, LocalKind, MemberAccess, Node, NodeId, NodeKind, Reference};
use crate::def::{Def, DefRef};
use crate::diagnostic::{Part, Site};

impl Node {
    /// No text stands for it, as for the construction that a bare declaration implies.
    pub fn is_implied(&self) -> bool {
        self.span.is_empty()
    }

    /// For a variable, a field, a swizzle or `this`, that is its name. For a block it is the closing brace.
    pub fn last_token(&self) -> Option<u32> {
        (!self.is_implied()).then(|| self.span.end - 1)
    }

    /// Where a fault of it is reported, in the header or body that it belongs to.
    pub fn site(&self, def: Def, part: Part) -> Site {
        Site { def, part, span: self.span, anchor: self.anchor }
    }
}

impl Callee {
    pub fn new(target: DefRef, style: CallStyle, name: Span) -> Callee {
        let name_length = u16::try_from(name.end.saturating_sub(name.start)).unwrap_or(u16::MAX);
        Callee { target, style, name_start: name.start, name_length, is_singled_out: false }
    }

    /// The name in the source; empty if there is none, as for a subscript.
    pub fn name(&self) -> Span {
        Span { start: self.name_start, end: self.name_start + u32::from(self.name_length) }
    }

    /// None for a subscript, a conversion and the like.
    pub fn written_name(&self) -> Option<Span> {
        (self.name_length > 0).then(|| self.name())
    }
}

impl Ir {
    /// The outermost node of an expression of the tree, which has the same span.
    pub fn node_at(&self, span: Span) -> Option<NodeId> {
        self.nodes.iter().rposition(|node| node.span == span).map(|index| NodeId(index as u32))
    }

    /// Of a call, or of a call of a derivative.
    pub fn callee(&self, call: NodeId) -> Option<Callee> {
        match self[call].kind {
            NodeKind::Call(callee) | NodeKind::DerivativeCall(_, callee) => Some(callee),
            _ => None,
        }
    }

    /// It may be an implicit `this`.
    pub fn receiver(&self, call: NodeId) -> Option<NodeId> {
        match self.callee(call)?.style {
            CallStyle::Method => self.operands(call).first().copied(),
            CallStyle::Free | CallStyle::Static => None,
        }
    }

    /// The operands of a call without its receiver, and so in the order of the parameters.
    pub fn arguments(&self, call: NodeId) -> &[NodeId] {
        &self.operands(call)[usize::from(self.receiver(call).is_some())..]
    }

    /// Nothing stands before the callee's name: no receiver, type or namespace.
    pub fn is_unqualified_call(&self, call: NodeId) -> bool {
        self.callee(call).is_some_and(|callee| callee.name().start == self[call].span.start)
    }

    /// `(T)0`, as opposed to `{}` and `T()`. It starts at its anchor as `{}` does, but is longer.
    pub fn is_cast_of_zero(&self, list: NodeId) -> bool {
        const EMPTY_BRACES: u32 = 2;
        let node = &self[list];
        self.operands(list).is_empty()
            && node.anchor == node.span.start
            && node.span.end > node.span.start + EMPTY_BRACES
    }

    /// A conversion or a constructor that is written `(T)value`.
    pub fn is_prefix_cast(&self, node: NodeId) -> bool {
        let span = self[node].span;
        matches!(*self.operands(node), [value] if span.start < self[value].span.start && span.end == self[value].span.end)
    }

    /// An initialiser list that leaves out the braces of a part. The part then has the whole list's span.
    pub fn has_elided_braces(&self, list: NodeId) -> bool {
        self.operands(list).iter().any(|element| self[*element].span == self[list].span)
    }

    /// Whether the local's declaration is inside the node. A parameter's token counts from the header, so it never is.
    pub fn declares(&self, node: NodeId, local: LocalId) -> bool {
        !matches!(self[local].kind, LocalKind::Param(..)) && self[node].span.contains(self[local].token)
    }

    /// The places in a lambda that name `this`, or a local from outside it.
    pub fn captures(&self, lambda: NodeId) -> impl Iterator<Item = NodeId> {
        self.descendants(lambda).filter(move |&part| match self[part].kind {
            NodeKind::Local(local) => !self.declares(lambda, local),
            kind => kind == NodeKind::This,
        })
    }

    pub fn references_in(&self, span: Span) -> impl DoubleEndedIterator<Item = &Reference> {
        self.references.iter().filter(move |reference| span.contains(reference.token))
    }

    /// What the name that ends a span refers to. For `T(…)` that is the type, not the constructor.
    pub fn reference_ending(&self, span: Span) -> Option<&Reference> {
        self.references_in(Span::token(span.end.checked_sub(1)?)).next()
    }

    /// What the name that starts a node refers to, unless a member of that follows.
    pub fn leading_reference(&self, node: NodeId) -> Option<&Reference> {
        let token = self[node].span.start;
        if self.member_access_at(token + 1).is_some() {
            return None;
        }
        self.references_in(Span::token(token)).next()
    }

    /// By the token of its `.`, `->` or `::`.
    pub fn member_access_at(&self, operator: u32) -> Option<&MemberAccess> {
        self.member_accesses.iter().rfind(|access| access.operator == operator)
    }

    /// By the token of its opening parenthesis.
    pub fn call_site_at(&self, parenthesis: u32) -> Option<&CallSite> {
        self.call_sites.iter().find(|site| site.parenthesis() == parenthesis)
    }
}

impl CallSite {
    pub fn parenthesis(&self) -> u32 {
        self.span.start
    }
}
