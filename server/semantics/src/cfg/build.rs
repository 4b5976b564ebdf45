//! From the IR's tree to the graph, in one walk.

use std::cell::OnceCell;

use smallvec::SmallVec;
use syntax::Name;
use syntax::ast::Keyword;

use super::{Block, BlockId, Cfg, Construct, ConstructKind, Terminator};
use crate::access::Accesses;
use crate::ir::{Ir, NodeId, NodeKind};
use crate::memo::with_stack;
use crate::scope::Scope;
use crate::ty::Ty;

/// Deferred statements are copied until the walk has taken this many steps for each node of the body.
const STEPS_PER_NODE: usize = 16;

/// A block that edges may lead to before it has a number.
#[derive(Clone, Copy)]
struct Label(u32);

#[derive(Clone, Copy)]
struct JumpTarget {
    kind: TargetKind,
    label: Label,
    /// How many deferred statements were pending where its construct began.
    deferred: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum TargetKind {
    Break(Option<Name>),
    Continue,
    /// With the type that it catches; none for all.
    Handler(Option<Ty>),
}

struct Builder<'a> {
    scope: Scope<'a>,
    ir: &'a Ir,
    accesses: OnceCell<Accesses>,
    /// Until the walk ends, successors hold the numbers of labels.
    cfg: Cfg,
    labelled: Vec<BlockId>,
    /// The last block has no terminator yet.
    is_open: bool,
    targets: Vec<JumpTarget>,
    deferred: Vec<NodeId>,
    steps: usize,
}

pub(super) fn build(scope: Scope<'_>, ir: &Ir) -> Cfg {
    let nodes = Vec::with_capacity(ir.nodes.len());
    let mut builder = Builder {
        scope,
        ir,
        accesses: OnceCell::new(),
        cfg: Cfg { blocks: Vec::new(), nodes, stranded: Vec::new(), omits_deferred: false },
        labelled: Vec::new(),
        is_open: false,
        targets: Vec::new(),
        deferred: Vec::new(),
        steps: 0,
    };
    builder.current();
    if let Some(root) = ir.root {
        builder.scoped(root);
    }
    builder.terminate(Terminator::Return(None), &[]);
    builder.finish()
}

impl Builder<'_> {
    fn finish(self) -> Cfg {
        let mut cfg = self.cfg;
        cfg.blocks[0].is_reachable = true;
        for id in cfg.ids() {
            let block = &mut cfg.blocks[id.index()];
            for successor in &mut block.successors {
                *successor = self.labelled[successor.index()];
            }
            if block.is_reachable {
                for successor in block.successors.clone() {
                    cfg.blocks[successor.index()].is_reachable = true;
                    cfg.blocks[successor.index()].predecessors.push(id);
                }
            }
        }
        cfg.stranded.sort_unstable();
        cfg.stranded.dedup();
        cfg
    }

    fn label(&mut self) -> Label {
        self.labelled.push(BlockId::ENTRY);
        Label(self.labelled.len() as u32 - 1)
    }

    /// The open block. After a jump, that is a new one to which nothing leads.
    fn current(&mut self) -> BlockId {
        if !self.is_open {
            let start = self.cfg.nodes.len() as u32;
            self.cfg.blocks.push(Block {
                nodes: start..start,
                terminator: Terminator::Next,
                successors: SmallVec::new(),
                predecessors: SmallVec::new(),
                is_reachable: false,
                merges: None,
            });
            self.is_open = true;
        }
        BlockId(self.cfg.blocks.len() as u32 - 1)
    }

    #[inline]
    fn push(&mut self, node: NodeId) {
        if !self.is_open {
            self.current();
        }
        self.cfg.nodes.push(node);
    }

    /// Does nothing if the last block has its terminator.
    fn terminate(&mut self, terminator: Terminator, successors: &[Label]) {
        if self.is_open
            && let Some(block) = self.cfg.blocks.last_mut()
        {
            block.nodes.end = self.cfg.nodes.len() as u32;
            block.terminator = terminator;
            successors.iter().for_each(|label| block.successors.push(BlockId(label.0)));
            self.is_open = false;
        }
    }

    fn go_to(&mut self, label: Label) {
        self.terminate(Terminator::Next, &[label]);
    }

    /// Starts the label's block, into which an open block falls.
    fn start(&mut self, label: Label) -> BlockId {
        self.go_to(label);
        let block = self.current();
        self.labelled[label.0 as usize] = block;
        block
    }

    /// Wraps what `inside` builds. That is given the label of the merge block.
    fn construct(&mut self, kind: ConstructKind, node: NodeId, inside: impl FnOnce(&mut Self, Label)) {
        let (header, merge) = (self.current(), self.label());
        let outer_targets = self.targets.len();
        inside(self, merge);
        self.targets.truncate(outer_targets);
        let block = self.start(merge);
        self.cfg.blocks[block.index()].merges = Some(Construct { kind, node, header });
    }

    fn add_target(&mut self, kind: TargetKind, label: Label) {
        self.targets.push(JumpTarget { kind, label, deferred: self.deferred.len() });
    }

    /// A statement at whose end the deferred statements in it run.
    fn scoped(&mut self, statement: NodeId) {
        let outer = self.deferred.len();
        self.statement(statement, None);
        self.close_scope(outer);
    }

    fn close_scope(&mut self, outer: usize) {
        if self.is_open {
            self.run_deferred(outer);
        }
        self.deferred.truncate(outer);
    }

    /// Copies the pending deferred statements, last first, but for the first `outer` of them.
    fn run_deferred(&mut self, outer: usize) {
        let mut done = Vec::new();
        while self.deferred.len() > outer {
            if self.steps > STEPS_PER_NODE * self.ir.nodes.len() {
                self.cfg.omits_deferred = true;
                break;
            }
            let Some(statement) = self.deferred.pop() else { break };
            // No jump may leave a deferred statement.
            let targets = std::mem::take(&mut self.targets);
            self.scoped(statement);
            self.targets = targets;
            done.push(statement);
        }
        self.deferred.extend(done.into_iter().rev());
    }

    fn statement(&mut self, node: NodeId, name: Option<Name>) {
        self.steps += 1;
        let is_transparent =
            matches!(self.ir[node].kind, NodeKind::Block | NodeKind::Labelled(_) | NodeKind::Absent | NodeKind::Case);
        if !self.is_open && !is_transparent {
            self.cfg.stranded.push(node);
            self.current();
        }
        with_stack(|| self.build_statement(node, name));
    }

    /// `name` is the label by which a `break` may name the statement.
    fn build_statement(&mut self, node: NodeId, name: Option<Name>) {
        let ir = self.ir;
        match (ir[node].kind, ir.operands(node)) {
            (NodeKind::Absent | NodeKind::Case | NodeKind::RequireCapability, _) => {}
            (NodeKind::Block, statements) => {
                let outer = self.deferred.len();
                for &statement in statements {
                    self.statement(statement, None);
                }
                self.close_scope(outer);
            }
            (NodeKind::Labelled(label), &[statement]) => self.statement(statement, Some(label)),
            (NodeKind::Defer, &[statement]) => self.deferred.push(statement),
            (NodeKind::If | NodeKind::IfLet(_), &[condition, then, otherwise]) => {
                self.if_statement(node, condition, then, otherwise);
            }
            (NodeKind::Loop, &[start, condition, step, body]) => {
                self.statement(start, None);
                self.for_loop(node, name, condition, step, body);
            }
            (NodeKind::DoWhile, &[body, condition]) => self.do_loop(node, name, body, condition),
            // The compiler unrolls these, or makes a kernel of the body.
            (NodeKind::ForEach(_), [bounds @ .., body]) => {
                self.expressions(bounds);
                self.scoped(*body);
            }
            (NodeKind::Switch, &[value, body]) => self.switch(node, name, value, body),
            (NodeKind::TargetSwitch { .. }, [_, ..]) => self.target_switch(node, name),
            (NodeKind::Catch(error), &[body, handler]) => self.catch(node, error.map(|it| ir[it].ty), body, handler),
            (NodeKind::Break(None), _) => self.jump(node, |kind| matches!(kind, TargetKind::Break(_))),
            (NodeKind::Break(label), _) => self.jump(node, |kind| kind == TargetKind::Break(label)),
            (NodeKind::Continue, _) => self.jump(node, |kind| kind == TargetKind::Continue),
            (NodeKind::Return, value) => {
                self.expressions(value);
                self.run_deferred(0);
                self.terminate(Terminator::Return(Some(node)), &[]);
            }
            (NodeKind::Throw, &[error]) => {
                self.expression(error);
                self.throw(node, ir[error].ty);
            }
            (NodeKind::IntrinsicAsm(_), arguments) => {
                self.expressions(arguments);
                self.terminate(Terminator::Intrinsic, &[]);
            }
            _ => self.expression(node),
        }
    }

    /// A jump with no target is an error of the program, and is passed over.
    fn jump(&mut self, node: NodeId, is_target: impl Fn(TargetKind) -> bool) {
        if let Some(&target) = self.targets.iter().rfind(|target| is_target(target.kind)) {
            self.run_deferred(target.deferred);
            self.terminate(Terminator::Jump(node), &[target.label]);
        }
    }

    fn throw(&mut self, node: NodeId, error: Ty) {
        let scope = self.scope;
        self.jump(node, |kind| match kind {
            TargetKind::Handler(caught) => caught.is_none_or(|caught| scope.same_type(caught, error)),
            _ => false,
        });
        if self.is_open {
            self.run_deferred(0);
            self.terminate(Terminator::Throw(node), &[]);
        }
    }

    fn catch(&mut self, node: NodeId, caught: Option<Ty>, body: NodeId, handler: NodeId) {
        self.construct(ConstructKind::Catch, node, |this, merge| {
            this.construct(ConstructKind::Attempt, node, |this, handler| {
                this.add_target(TargetKind::Handler(caught), handler);
                this.scoped(body);
                this.terminate(Terminator::Jump(node), &[merge]);
            });
            this.scoped(handler);
        });
    }

    fn if_statement(&mut self, node: NodeId, condition: NodeId, then: NodeId, otherwise: NodeId) {
        self.construct(ConstructKind::Selection, node, |this, merge| {
            let (then_label, else_label) = (this.label(), this.label());
            this.condition(node, condition, [then_label, else_label]);
            this.start(then_label);
            if matches!(this.ir[node].kind, NodeKind::IfLet(_)) {
                this.push(node);
            }
            this.scoped(then);
            this.go_to(merge);
            this.start(else_label);
            this.scoped(otherwise);
        });
    }

    fn for_loop(&mut self, node: NodeId, name: Option<Name>, condition: NodeId, step: NodeId, body: NodeId) {
        self.construct(ConstructKind::Loop, node, |this, merge| {
            let (head, turn, exit) = (this.label(), this.label(), this.label());
            this.add_target(TargetKind::Break(name), merge);
            this.start(head);
            this.condition(node, condition, [turn, exit]);
            this.start(turn);
            this.loop_body(node, body);
            this.statement(step, None);
            this.terminate(Terminator::Repeat(node), &[head]);
            this.start(exit);
        });
    }

    fn do_loop(&mut self, node: NodeId, name: Option<Name>, body: NodeId, condition: NodeId) {
        self.construct(ConstructKind::Loop, node, |this, merge| {
            let (head, again, exit) = (this.label(), this.label(), this.label());
            this.add_target(TargetKind::Break(name), merge);
            this.start(head);
            this.loop_body(node, body);
            this.condition(node, condition, [again, exit]);
            this.start(again);
            this.terminate(Terminator::Repeat(node), &[head]);
            this.start(exit);
        });
    }

    fn loop_body(&mut self, node: NodeId, body: NodeId) {
        self.construct(ConstructKind::LoopBody, node, |this, merge| {
            this.add_target(TargetKind::Continue, merge);
            this.scoped(body);
        });
    }

    fn switch(&mut self, node: NodeId, name: Option<Name>, value: NodeId, body: NodeId) {
        let ir = self.ir;
        let is_case = |statement: &NodeId| ir[*statement].kind == NodeKind::Case;
        // As in the compiler, what stands before the first label is dropped.
        let statements = ir.operands(body);
        let statements = &statements[statements.iter().position(is_case).unwrap_or(statements.len())..];
        let cases: Vec<NodeId> = statements.iter().copied().filter(is_case).collect();
        let default = cases.iter().position(|case| ir.operands(*case).is_empty());

        self.expression(value);
        self.construct(ConstructKind::Switch, node, |this, merge| {
            this.add_target(TargetKind::Break(name), merge);
            let count = cases.len() + usize::from(default.is_none());
            let entries: Vec<Label> = (0..count).map(|_| this.label()).collect();
            match this.constant_case(value, &cases, default.unwrap_or(cases.len())) {
                Some(position) => this.go_to(entries[position]),
                None => this.terminate(Terminator::Switch(node), &entries),
            }
            let outer = this.deferred.len();
            let mut entries = entries.into_iter();
            for &statement in statements {
                if is_case(&statement)
                    && let Some(entry) = entries.next()
                {
                    this.close_scope(outer);
                    let shared = this.label();
                    this.go_to(shared);
                    this.start(entry);
                    this.push(statement);
                    this.start(shared);
                }
                this.statement(statement, None);
            }
            this.close_scope(outer);
            if let Some(no_match) = entries.next() {
                this.go_to(merge);
                this.start(no_match);
            }
        });
    }

    /// The position of the case that a constant selects.
    fn constant_case(&self, value: NodeId, cases: &[NodeId], default: usize) -> Option<usize> {
        let value = self.constant(value)?;
        for (position, &case) in cases.iter().enumerate() {
            if let &[label] = self.ir.operands(case)
                && self.constant(label)? == value
            {
                return Some(position);
            }
        }
        Some(default)
    }

    /// A target with no case is an error of its own, but a stage with none goes on. No case falls into the next.
    fn target_switch(&mut self, node: NodeId, name: Option<Name>) {
        let ir = self.ir;
        let cases = ir.operands(node);
        let is_default = |label: &NodeId| matches!(ir[*label].kind, NodeKind::Capability(name) if name == "default");
        let may_skip = ir[node].kind == NodeKind::TargetSwitch { by_stage: true }
            && !cases.iter().any(|case| ir.operands(*case).iter().any(is_default));

        self.construct(ConstructKind::TargetSwitch, node, |this, merge| {
            this.add_target(TargetKind::Break(name), merge);
            let entries: Vec<Label> = (0..cases.len() + usize::from(may_skip)).map(|_| this.label()).collect();
            this.terminate(Terminator::Switch(node), &entries);
            for (position, &entry) in entries.iter().enumerate() {
                this.start(entry);
                if let Some(&case) = cases.get(position)
                    && let Some(&body) = ir.operands(case).last()
                {
                    this.push(case);
                    let label = this.label();
                    this.start(label);
                    this.scoped(body);
                }
                this.go_to(merge);
            }
        });
    }

    /// Ends the open block with branches to the first label if the condition holds, else to the second.
    fn condition(&mut self, construct: NodeId, condition: NodeId, [then, otherwise]: [Label; 2]) {
        let ir = self.ir;
        match (ir[condition].kind, ir.operands(condition)) {
            (NodeKind::Absent, _) => self.go_to(then),
            (NodeKind::Operator(operator), &[operand]) if operator == "!" && ir[operand].ty == Ty::bool() => {
                with_stack(|| self.condition(construct, operand, [otherwise, then]));
            }
            (NodeKind::Operator(operator), &[left, right]) if self.short_circuits(condition) => {
                let rest = self.label();
                let labels = if operator == "&&" { [rest, otherwise] } else { [then, rest] };
                with_stack(|| self.condition(construct, left, labels));
                self.start(rest);
                with_stack(|| self.condition(construct, right, [then, otherwise]));
            }
            _ => {
                // Other operands may lead to the same labels, so each edge gets a block of its own.
                let edges = self.branch(construct, condition);
                for (edge, label) in edges.into_iter().zip([then, otherwise]) {
                    self.start(edge);
                    self.go_to(label);
                }
            }
        }
    }

    /// Evaluates a condition, and ends the block with edges to two new labels.
    fn branch(&mut self, construct: NodeId, condition: NodeId) -> [Label; 2] {
        self.expression(condition);
        let labels = [self.label(), self.label()];
        match self.constant(condition) {
            Some(0) => self.go_to(labels[1]),
            Some(_) => self.go_to(labels[0]),
            None => self.terminate(Terminator::Branch { construct, condition }, &labels),
        }
        labels
    }

    /// The compiler also sees through a variable that keeps its first value.
    fn constant(&self, node: NodeId) -> Option<i64> {
        let (scope, ir) = (self.scope, self.ir);
        let node = match ir[node].kind {
            NodeKind::Local(local) if ir[local].is_mutable => {
                self.accesses.get_or_init(|| Accesses::new(scope, ir)).only_value(local)?
            }
            _ => node,
        };
        scope.fold(ir, node)?.as_int()
    }

    fn short_circuits(&self, node: NodeId) -> bool {
        matches!(self.ir[node].kind, NodeKind::Operator(operator) if operator == "&&" || operator == "||")
            && self.ir[node].ty == Ty::bool()
            && !self.scope.module.no_short_circuit
    }

    fn expressions(&mut self, nodes: &[NodeId]) {
        for &node in nodes {
            self.expression(node);
        }
    }

    #[inline]
    fn expression(&mut self, node: NodeId) {
        self.steps += 1;
        if !self.ir.operands(node).is_empty() {
            with_stack(|| self.operands(node));
        }
        self.push(node);
    }

    fn operands(&mut self, node: NodeId) {
        let ir = self.ir;
        match (ir[node].kind, ir.operands(node)) {
            (NodeKind::Lambda | NodeKind::Measure(..) | NodeKind::Is(_), _) => {}
            (NodeKind::Assign, &[target, value]) => self.expressions(&[value, target]),
            (NodeKind::Select, &[condition, then, otherwise]) => {
                self.construct(ConstructKind::Selection, node, |this, merge| {
                    let labels = this.branch(node, condition);
                    for (label, arm) in labels.into_iter().zip([then, otherwise]) {
                        this.start(label);
                        this.expression(arm);
                        this.go_to(merge);
                    }
                });
            }
            (NodeKind::Operator(operator), &[left, right]) if self.short_circuits(node) => {
                self.construct(ConstructKind::ShortCircuit, node, |this, merge| {
                    let [holds, fails] = this.branch(node, left);
                    let (rest, decided) = if operator == "&&" { (holds, fails) } else { (fails, holds) };
                    this.start(rest);
                    this.expression(right);
                    this.go_to(merge);
                    this.start(decided);
                });
            }
            (NodeKind::Keyword(Keyword::Try), &[call]) => self.attempt(node, call),
            (_, operands) => self.expressions(operands),
        }
    }

    fn attempt(&mut self, node: NodeId, call: NodeId) {
        self.expression(call);
        let NodeKind::Call(callee) = self.ir[call].kind else { return };
        let Some(error) = self.scope.error_type(callee.target) else { return };
        let (returned, thrown) = (self.label(), self.label());
        self.terminate(Terminator::Try(node), &[returned, thrown]);
        self.start(thrown);
        self.throw(node, error);
        self.start(returned);
    }
}

impl Scope<'_> {
    /// What a function throws.
    pub(crate) fn error_type(self, function: crate::DefRef) -> Option<Ty> {
        let written = self.item(function.def).throws?;
        Some(self.subst(crate::lower::header_type(self.inside(function.def), written), &function.args))
    }
}
