//! The dispatch over expressions, and the forms too small for a file of their own.

use syntax::ast::{self, AsmInstruction, AsmOperand, ExprId, ExprKind, Literal, StmtId};
use syntax::{Name, Span, name};

use super::{At, Base, Lowerer, Spelling, Term};
use crate::codes;
use crate::ir::{Callee, LocalKind, NodeId, NodeKind};
use crate::known::Known;
use crate::memo::with_stack;
use crate::solve::{Direction, Fixity, Want};
use crate::ty::{List, Ty, TyKind};

impl Lowerer<'_> {
    pub(super) fn term(&mut self, expr: ExprId, want: Want) -> Term {
        with_stack(|| self.dispatch(expr, want))
    }

    fn dispatch(&mut self, expr: ExprId, want: Want) -> Term {
        let code = self.code;
        let span = code[expr].span;
        let at = |anchor: u32| At { span, anchor };
        Term::Value(match &code[expr].kind {
            ExprKind::Missing => return Term::error(),
            ExprKind::Name(name) => return self.name(*name, span, want),
            ExprKind::GlobalName(name) => return self.in_namespace(Name::default(), *name, span),
            ExprKind::Member { base, member, access } => return self.member(*base, *member, *access, span, want),
            ExprKind::Generic { base, args } => return self.generic(*base, args, span, want),
            ExprKind::Index { base, args, open } => return self.index(*base, args, at(*open), want),
            ExprKind::Binary { op, left, right } => return self.binary(*op, *left, *right, span, want),
            ExprKind::Keyword { keyword, args } => return self.keyword(*keyword, args, span, want),
            ExprKind::Paren(inner) => return self.term(*inner, want),
            ExprKind::Tuple(parts) => return self.tuple(parts, span, want),
            ExprKind::Qualified { modifiers, keywords, ty } => {
                return Term::Type(self.qualified_type(*ty, *modifiers, keywords));
            }
            ExprKind::PointerType(pointee) => return Term::Type(self.pointer_type(*pointee)),
            ExprKind::FunctionType { params, result } => {
                let params = params.iter().map(|param| self.type_at(*param)).collect();
                return Term::Type(Ty::new(TyKind::Function { params, result: self.type_at(*result) }));
            }
            ExprKind::Literal(literal) => self.literal(*literal, span),
            ExprKind::This => self.this(span, Spelling::Explicit),
            ExprKind::Call { callee, args, open } => self.call(*callee, args, at(*open)),
            ExprKind::Prefix { op, operand } => self.unary(*op, *operand, span, Fixity::Prefix),
            ExprKind::Postfix { op, operand } => self.unary(*op, *operand, span, Fixity::Postfix),
            ExprKind::Assign { target, value, op } => self.assign(*target, *value, at(*op)),
            ExprKind::Conditional { condition, then, otherwise, op } => {
                self.conditional([*condition, *then, *otherwise], at(*op))
            }
            ExprKind::Cast { ty, operand } => self.cast(*ty, *operand, span),
            ExprKind::InitList(elements) => {
                let elements = self.arguments(elements);
                self.node(NodeKind::Aggregate, Ty::new(TyKind::Undecided), span, &elements)
            }
            ExprKind::Is { value, ty } => {
                let value = match self.term(*value, Want::Anything) {
                    Term::Value(value) => Some(value),
                    Term::Type(subject) => Some(self.node(NodeKind::Absent, subject, span, &[])),
                    _ => None,
                };
                let ty = self.type_at(*ty);
                self.node(NodeKind::Is(ty), Ty::bool(), span, value.as_slice())
            }
            ExprKind::As { value, ty } => {
                let (value, ty) = (self.value(*value), self.type_at(*ty));
                self.node(NodeKind::As(ty), Known::Optional.of(&[ty]), span, &[value])
            }
            ExprKind::Lambda { params, body } => self.lambda(params, *body, span),
            ExprKind::SpirvAsm(instructions) => self.spirv_asm(instructions, span),
        })
    }

    pub(super) fn value(&mut self, expr: ExprId) -> NodeId {
        let term = self.term(expr, Want::Anything);
        self.expect_value(term, self.span(expr))
    }

    pub(super) fn converted(&mut self, expr: ExprId, ty: Ty) -> NodeId {
        let value = self.value_for(ty, expr);
        self.coerce(value, ty)
    }

    pub(super) fn expect_value(&mut self, term: Term, span: Span) -> NodeId {
        let what = match term {
            Term::Value(node) => return node,
            Term::Type(ty) if ty.has_errors() => return self.error_node(span, &[]),
            Term::Type(ty) => format!("the type `{}`", self.show(ty)),
            Term::Generic(..) => "a generic type".to_owned(),
            Term::Namespace(_) => "a namespace".to_owned(),
            Term::Functions(functions) => {
                let specialised = self.specialised_functions(&functions);
                if let [only] = specialised[..] {
                    return self.function_value(&functions, only, span);
                }
                let node = self.node(NodeKind::Error, Ty::new(TyKind::Undecided), span, &[]);
                self.undecided.insert(node, functions);
                return node;
            }
        };
        self.error(codes::TYPE_MISMATCH, span, format!("expected a value, but this is {what}"));
        self.error_node(span, &[])
    }

    /// The candidates that need no inference.
    pub(super) fn specialised_functions(&self, functions: &super::Functions) -> Vec<crate::DefRef> {
        let scope = self.scope;
        let specialise =
            |candidate: &crate::DefRef| match (functions.generic_arguments, scope.is_unspecialised(*candidate)) {
                (Some(written), true) => scope.specialise(*candidate, &written).ok(),
                (None, false) => Some(*candidate),
                _ => None,
            };
        let is_defining = |it: &crate::DefRef| scope.definition(it.def) == it.def;
        let mut found: Vec<_> = functions.candidates.iter().filter_map(specialise).filter(is_defining).collect();
        if found.iter().any(|it| !scope.is_requirement(it.def)) {
            found.retain(|it| !scope.is_requirement(it.def));
        }
        // An interface may repeat what it inherits.
        found.dedup_by_key(|it| scope.signature_of(*it).function_type());
        found
    }

    pub(super) fn function_value(&mut self, functions: &super::Functions, target: crate::DefRef, span: Span) -> NodeId {
        let signature = self.scope.derivative_signature(target.def, &functions.derivatives);
        let ty = self.scope.subst_signature(&signature, &target.args).function_type();
        self.refer_to_callee(functions.name, target, ty);
        let (style, receiver) = match functions.base {
            Base::Value(receiver) => (crate::ir::CallStyle::Method, Some(receiver)),
            base => (base.static_style(), None),
        };
        let mut callee = Callee::new(target, style, functions.name);
        callee.is_singled_out = functions.generic_arguments.is_some();
        self.node(NodeKind::Function(callee), ty, span, receiver.as_slice())
    }

    pub(super) fn literal(&mut self, literal: Literal, span: Span) -> NodeId {
        let ty = match literal {
            Literal::Int(_, scalar) | Literal::Float(_, scalar) => Ty::scalar(scalar),
            Literal::Bool(_) => Ty::bool(),
            Literal::String(_) => Known::String.of(&[]),
            Literal::NullPtr => Known::NullPtr.of(&[]),
            Literal::None => Known::None.of(&[]),
        };
        self.node(NodeKind::Literal(literal), ty, span, &[])
    }

    fn tuple(&mut self, parts: &[ExprId], span: Span, want: Want) -> Term {
        let terms: Vec<Term> = parts.iter().map(|part| self.term(*part, want)).collect();
        let is_type =
            terms.first().map_or(want == Want::Type, |first| !matches!(first, Term::Value(_) | Term::Functions(_)));
        let spans = parts.iter().map(|part| self.code[*part].span);
        if is_type {
            let types: Vec<Ty> =
                terms.into_iter().zip(spans).map(|(term, span)| self.expect_type(term, span)).collect();
            return Term::Type(Known::Tuple.of(&[Ty::pack(&types)]));
        }
        let values: Vec<NodeId> =
            terms.into_iter().zip(spans).map(|(term, span)| self.expect_value(term, span)).collect();
        let ty = Known::Tuple.of(&[Ty::pack(&values.iter().map(|value| self.ty(*value)).collect::<List>())]);
        Term::Value(self.node(NodeKind::Aggregate, ty, span, &values))
    }

    pub(super) fn declare_inline_parameter(&mut self, param: &ast::Param) -> crate::ir::LocalId {
        let ty = self.parameter_type(param);
        self.declare(param.name, LocalKind::Variable, ty, param.decorations.modifiers)
    }

    fn lambda(&mut self, params: &[ast::Param], body: StmtId, span: Span) -> NodeId {
        self.in_block(span, |this| {
            let outer_local =
                std::mem::replace(&mut this.first_own_local, crate::ir::LocalId(this.ir.locals.len() as u32));
            let mut declare = |param: &ast::Param| {
                let local = this.declare_inline_parameter(param);
                Direction::of(param.decorations.modifiers).wrap(this.ir[local].ty)
            };
            let params = params.iter().map(&mut declare).collect();
            let outer = this.result.take();
            let body = this.statement(body);
            this.first_own_local = outer_local;
            let result = std::mem::replace(&mut this.result, outer).unwrap_or(Ty::void());
            this.node(NodeKind::Lambda, Ty::new(TyKind::Lambda { params, result }), span, &[body])
        })
    }

    /// Its type is that of the instruction that defines `result`.
    fn spirv_asm(&mut self, instructions: &[AsmInstruction], span: Span) -> NodeId {
        let mut ty = Ty::void();
        let mut nodes = Vec::new();
        for instruction in instructions {
            let operands: Vec<NodeId> =
                instruction.operands.iter().map(|operand| self.asm_operand(operand, instruction.span)).collect();
            if let Some(result) = instruction.operands.iter().position(|operand| *operand == AsmOperand::Result) {
                let written = result.checked_sub(1).map(|before| self.ir[operands[before]]);
                ty = written.filter(|node| node.kind == NodeKind::AsmType).map_or(ty, |node| node.ty);
            }
            let at = At { span: instruction.span, anchor: instruction.opcode.token };
            nodes.push(self.node(NodeKind::AsmInstruction(instruction.opcode.name), Ty::void(), at, &operands));
        }
        self.node(NodeKind::SpirvAsm, ty, span, &nodes)
    }

    fn asm_operand(&mut self, operand: &AsmOperand, instruction: Span) -> NodeId {
        let (kind, ty, span, value) = match *operand {
            AsmOperand::Value(value) | AsmOperand::Address(value) | AsmOperand::Immediate(value) => {
                return self.value(value);
            }
            AsmOperand::Literal(literal) => return self.literal(literal, instruction),
            AsmOperand::Id(id) => (NodeKind::AsmId(id.name), Ty::void(), id.span(), None),
            AsmOperand::Word(word) => (NodeKind::AsmWord(word.name), Ty::void(), word.span(), None),
            AsmOperand::Result => (NodeKind::AsmWord(name!("result")), Ty::void(), instruction, None),
            AsmOperand::Or => (NodeKind::AsmWord(name!("|")), Ty::void(), instruction, None),
            AsmOperand::Type(ty) => (NodeKind::AsmType, self.type_at(ty), self.span(ty), None),
            AsmOperand::Builtin { name, ty } => (NodeKind::AsmBuiltin(name.name), self.type_at(ty), name.span(), None),
            AsmOperand::Function { name, arg, takes_type: true } => {
                (NodeKind::AsmFunction(name.name), self.type_at(arg), name.span(), None)
            }
            AsmOperand::Function { name, arg, takes_type: false } => {
                let value = self.value(arg);
                (NodeKind::AsmFunction(name.name), self.ty(value), name.span(), Some(value))
            }
        };
        self.node(kind, ty, span, value.as_slice())
    }
}
