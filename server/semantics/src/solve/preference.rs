//! Which of several declarations wins, where all suit a use equally well.

use std::cmp::Ordering;

use smallvec::SmallVec;
use syntax::ast::{ExprKind, ItemKind, Literal, Modifiers};

use super::{Candidates, Match};
use crate::def::{Def, DefRef};
use crate::scope::Scope;

impl Scope<'_> {
    /// Those of the equally cheap matches that no other is preferred to. More than one is an ambiguity.
    pub(crate) fn break_ties(self, matches: &[Match]) -> SmallVec<[&Match; 1]> {
        let beats = |a: &Match, b: &Match| self.prefer(a.target.def, b.target.def) == Ordering::Less;
        let best: SmallVec<[&Match; 1]> = match matches {
            [only] => smallvec::smallvec![only],
            _ => matches.iter().filter(|it| !matches.iter().any(|other| beats(other, it))).collect(),
        };
        if best.is_empty() { matches.iter().take(1).collect() } else { best }
    }

    /// Those of a type's members of one name, none of them a function, that no other is preferred to.
    pub(crate) fn best_members(self, members: &[DefRef]) -> Candidates {
        let is_beaten = |it: &DefRef| members.iter().any(|other| self.prefer_owner(other.def, it.def).is_lt());
        let best: Candidates = members.iter().copied().filter(|it| !is_beaten(it)).collect();
        if best.is_empty() { members[..1].into() } else { best }
    }

    /// `Less` if `left` is the better by where it is declared.
    fn prefer_owner(self, left: Def, right: Def) -> Ordering {
        let by = |key: &dyn Fn(Def) -> i64| key(left).cmp(&key(right));
        let extension = |def: Def| self.parent(def).filter(|parent| self.kind(*parent) == ItemKind::Extension);
        let is_blanket = |def: Def| extension(def).is_some_and(|it| self.extends_every_type(it));
        let is_extern = |def: Def| self.item(def).decorations.modifiers.contains(Modifiers::EXTERN);
        let neither_blanket = !is_blanket(left) && !is_blanket(right);
        by(&|def| i64::from(neither_blanket && self.is_requirement(def)))
            .then_with(|| by(&|def| i64::from(is_extern(def))))
            .then_with(|| by(&|def| i64::from(is_blanket(def))))
            .then_with(|| by(&|def| i64::from(self.stands_for_constructor(def))))
            .then_with(|| by(&|def| extension(def).map_or(0, |it| 1 + i64::from(!self.item(it).generics.is_empty()))))
            .then_with(|| self.inherits(right, left).cmp(&self.inherits(left, right)))
    }

    /// Among overloads, a struct stands for its synthesised constructor.
    fn stands_for_constructor(self, def: Def) -> bool {
        crate::module::is_type(self.kind(def))
    }

    /// `Less` if `left` is the better overload.
    fn prefer(self, left: Def, right: Def) -> Ordering {
        let by = |key: &dyn Fn(Def) -> i64| key(left).cmp(&key(right));
        let required_generics =
            |def: Def| self.item(def).generics.iter().filter(|it| it.default.is_none() && !it.is_pack).count();
        self.prefer_owner(left, right)
            .then_with(|| if self.later_wins(left, right) { right.index.cmp(&left.index) } else { Ordering::Equal })
            .then_with(|| {
                by(&|def| {
                    if self.kind(def) == ItemKind::Subscript { -(self.item(def).children.len() as i64) } else { 0 }
                })
            })
            .then_with(|| by(&|def| i64::from(self.item(def).decorations.attribute("__implicit_conversion").is_none())))
            .then_with(|| by(&|def| if self.stands_for_constructor(def) { 0 } else { required_generics(def) as i64 }))
            .then_with(|| by(&|def| self.scope_distance(def)))
            .then_with(|| by(&|def| -self.overload_rank(def)))
    }

    /// Between two members of one declaration, of which one is generic, the compiler takes the later.
    fn later_wins(self, left: Def, right: Def) -> bool {
        let parent = self.parent(left).filter(|parent| crate::module::has_this(self.kind(*parent)));
        parent.is_some()
            && parent == self.parent(right)
            && [left, right].iter().any(|def| !self.item(*def).generics.is_empty())
    }

    /// Whether the type that declares `member` derives from the one that declares `other`.
    fn inherits(self, member: Def, other: Def) -> bool {
        let (Some(parent), Some(other)) = (self.parent(member), self.parent(other)) else { return false };
        if parent == other {
            return false;
        }
        let Some(ty) = self.self_type(parent) else { return false };
        self.inside(parent).facets(ty).iter().any(|facet| facet.depth > 0 && facet.owner.def == other)
    }

    /// How far the declaration is from here, in the tree of declarations. Other modules are furthest.
    fn scope_distance(self, def: Def) -> i64 {
        if def.module != self.module.id {
            return i64::MAX;
        }
        let is_same = |a: Def, b: Def| {
            a == b
                || self.kind(a) == ItemKind::Namespace
                    && self.kind(b) == ItemKind::Namespace
                    && self.namespace_path(a) == self.namespace_path(b)
        };
        let outer: Vec<Def> = self.inside(def).enclosing().skip(1).collect();
        let shared = outer
            .iter()
            .enumerate()
            .find_map(|(down, it)| Some(down + self.enclosing().position(|here| is_same(here, *it))?));
        shared.unwrap_or(outer.len() + self.enclosing().count()) as i64
    }

    fn overload_rank(self, def: Def) -> i64 {
        let item = self.item(def);
        let Some(&rank) = item.decorations.attribute("OverloadRank").and_then(|it| it.args.first()) else { return 0 };
        let (sign, magnitude) = match item.code[rank].kind {
            ExprKind::Prefix { op, operand } if op.name == "-" => (-1, operand),
            _ => (1, rank),
        };
        match item.code[magnitude].kind {
            ExprKind::Literal(Literal::Int(value, _)) => sign * i64::from(value as i32),
            _ => 0,
        }
    }
}
