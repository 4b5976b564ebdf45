//! Deduced types after `let` and `var`, parameter names before arguments, and bindings and offsets after declarations.

use itertools::Itertools;
use layout::Origin;
use rustc_hash::FxHashMap;
use semantics::{Def, Part, Scope, Ty};
use syntax::ast::{ExprId, ExprKind, Ident, ItemKind, StmtKind};
use syntax::{Name, Span, TextRange, TextSize};

use crate::layouts::Subject;
use crate::view::{Region, View};
use crate::{Document, InlayHint, InlayHintKind, InlayHintOptions};

pub(crate) fn inlay_hints(document: Document<'_>, range: TextRange, options: InlayHintOptions) -> Vec<InlayHint> {
    let Some(view) = document.view() else { return Vec::new() };
    let mut hints = Vec::new();
    for region in view.regions(&view.tokens_in(document.file, range)) {
        let mut hinter = Hinter { document, view, region, hints: &mut hints };
        if options.deduced_types {
            hinter.types();
        }
        if options.parameter_names {
            hinter.parameter_names();
        }
        if (options.bindings || options.offsets) && region.part == Part::Header {
            hinter.layouts(options);
        }
    }
    hints.retain(|hint| range.contains_inclusive(hint.offset));
    hints.sort_by_key(|hint| hint.offset);
    hints.dedup_by_key(|hint| (hint.offset, hint.kind));
    hints
}

struct Hinter<'a, 'db> {
    document: Document<'db>,
    view: View<'db>,
    region: Region,
    hints: &'a mut Vec<InlayHint>,
}

impl Hinter<'_, '_> {
    /// Whether the file itself spells a token, rather than a macro's replacement.
    fn is_spelled(&self, token: u32) -> bool {
        let token = self.view.source.tokens.get((self.region.base + token) as usize);
        token.is_some_and(|token| !token.is_from_replacement())
    }

    fn add(&mut self, span: Span, side: fn(TextRange) -> TextSize, label: String, kind: InlayHintKind) {
        let range = self.document.own(self.view.source.location(span.shifted(self.region.base)));
        self.hints.extend(range.map(|range| InlayHint { offset: side(range), label, kind }));
    }

    fn deduced(&mut self, name: Ident, ty: Ty) {
        if self.is_spelled(name.token) && !name.name.is_empty() && !ty.walk().any(Ty::is_error) {
            self.add(name.span(), TextRange::end, format!(": {}", ty.display(self.view.db)), InlayHintKind::Type);
        }
    }

    fn types(&mut self) {
        let (db, def) = (self.view.db, self.region.def);
        let item = def.item(db);
        if item.kind == ItemKind::Variable && item.ty.is_none() {
            let scope = Scope::of(db, def);
            self.deduced(item.name, scope.type_of(scope.identity(def)));
        }
        let types: FxHashMap<_, _> = self.region.ir(db).locals.iter().map(|it| ((it.token, it.name), it.ty)).collect();
        for statement in &self.region.code(db).stmts {
            let names = match &statement.kind {
                StmtKind::Variables(locals) => locals.iter().filter(|it| it.ty.is_none()).map(|it| it.name).collect(),
                StmtKind::IfLet { name, .. } => vec![*name],
                _ => continue,
            };
            for name in names {
                if let Some(ty) = types.get(&(name.token, name.name)) {
                    self.deduced(name, *ty);
                }
            }
        }
    }

    /// A variable's hint follows its whole declaration, and a parameter's follows its semantic.
    fn layouts(&mut self, options: InlayHintOptions) {
        let (db, def) = (self.view.db, self.region.def);
        let item = def.item(db);
        let declared = match (item.kind, def.place(db)) {
            (ItemKind::Variable, Some(place)) => {
                vec![(Origin::Declaration(def), Span { start: 0, end: place.whole.end - place.whole.start })]
            }
            (ItemKind::Buffer, _) => vec![(Origin::Declaration(def), item.name.span())],
            _ => item.params.iter().enumerate().map(|(index, it)| (Origin::Parameter(def, index), it.span)).collect(),
        };
        for (origin, span) in declared {
            let Some(subject) = Subject::new(self.document, origin) else { continue };
            let binding = if options.bindings { subject.binding_hint() } else { None };
            let offset = if options.offsets { subject.offset_hint() } else { None };
            let label = binding.into_iter().chain(offset).join(" | ");
            if !label.is_empty() {
                self.add(span, TextRange::end, label, InlayHintKind::Layout);
            }
        }
    }

    fn parameter_names(&mut self) {
        let db = self.view.db;
        let (code, ir) = (self.region.code(db), self.region.ir(db));
        let chosen: FxHashMap<_, _> =
            ir.call_sites.iter().filter_map(|it| Some((it.parenthesis(), it.chosen?.def))).collect();
        for expr in &code.exprs {
            let ExprKind::Call { args, open, .. } = &expr.kind else { continue };
            let Some(callee) = chosen.get(open) else { continue };
            if !self.is_spelled(*open) {
                continue;
            }
            let signature = Scope::of(db, *callee).signature(*callee);
            let names = signature.params.iter().map(|param| param.name);
            for (arg, name) in
                args.iter().zip(names).filter(|(arg, name)| self.is_telling(*callee, *name, **arg)).collect_vec()
            {
                self.add(code[*arg].span, TextRange::start, format!("{name}:"), InlayHintKind::Parameter);
            }
        }
    }

    /// A name tells nothing if the argument repeats it, or if it is the `x` of a built-in.
    fn is_telling(&self, callee: Def, name: Name, arg: ExprId) -> bool {
        let db = self.view.db;
        let repeats = match &self.region.code(db)[arg].kind {
            ExprKind::Missing => true,
            ExprKind::Name(written) => written.eq_ignore_ascii_case(&name),
            ExprKind::Member { member, .. } => member.name.eq_ignore_ascii_case(&name),
            _ => false,
        };
        let is_obvious =
            name.len() == 1 || callee.item(db).params.len() == 1 || callee.kind(db) == ItemKind::Constructor;
        !(repeats || name.is_empty() || callee.is_builtin() && is_obvious)
    }
}
