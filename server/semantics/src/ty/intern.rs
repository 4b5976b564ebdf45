//! The tables that make equal types the same pointer.

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::LazyLock;

use dashmap::DashMap;
use rustc_hash::FxBuildHasher;
use syntax::Recent;
use syntax::ast::Scalar;

use super::TyKind;
use crate::known::Known;
use crate::memo;
use crate::resource::{TypeClass, class_of};

/// Types that nest deeper or grow larger are errors, which bounds every walk over a type.
pub(crate) const MAX_SIZE: u32 = 2_000;

/// A small program and the built-ins that it uses have fewer types, and fewer lists. To grow, a table must hash all again.
const USUAL_COUNT: usize = 3_000;

#[derive(Clone, Copy)]
pub struct Ty(&'static Interned);

struct Interned {
    kind: TyKind,
    size: u32,
    has_params: bool,
    has_errors: bool,
    is_builtin: bool,
    class: Option<TypeClass>,
    form: Form,
}

/// The built-in types that nearly every rule asks about.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    Vector,
    Matrix,
    Array,
    Other,
}

impl Form {
    fn of(kind: TyKind) -> Form {
        let TyKind::Named(named) = kind else { return Form::Other };
        let forms = [(Known::Vector, Form::Vector), (Known::Matrix, Form::Matrix), (Known::Array, Form::Array)];
        forms.into_iter().find(|(known, _)| known.def() == Some(named.def)).map_or(Form::Other, |(_, form)| form)
    }
}

static TYPES: LazyLock<DashMap<TyKind, Ty, FxBuildHasher>> =
    LazyLock::new(|| DashMap::with_capacity_and_hasher(USUAL_COUNT, FxBuildHasher));

thread_local! {
    static RECENT_TYPES: Recent<Ty> = const { Recent::new() };
    static RECENT_LISTS: Recent<List> = const { Recent::new() };
}

impl Ty {
    pub fn new(kind: TyKind) -> Ty {
        RECENT_TYPES
            .with(|recent| recent.get(FxBuildHasher.hash_one(kind), |ty| ty.0.kind == kind, || Ty::intern(kind)))
    }

    fn intern(kind: TyKind) -> Ty {
        if let Some(known) = TYPES.get(&kind) {
            return *known;
        }
        let size = 1 + kind.children().map(|child| child.0.size).sum::<u32>();
        if size > MAX_SIZE {
            // A value that is too large to fold, such as a table of constants, is no fault: it stays unknown.
            let is_value = matches!(kind, TyKind::Operation(..) | TyKind::Query(..));
            if !is_value && !kind.children().any(Ty::has_errors) {
                memo::note_oversized_type();
            }
            return Ty::error();
        }
        let names_builtin = match kind {
            TyKind::Named(it) | TyKind::Associated(it) | TyKind::Constant(it) => it.def.is_builtin(),
            TyKind::Param(param) => param.owner.is_builtin(),
            _ => true,
        };
        let interned = Interned {
            kind,
            size,
            has_params: matches!(kind, TyKind::Param(_)) || kind.children().any(Ty::has_params),
            has_errors: matches!(kind, TyKind::Error) || kind.children().any(Ty::has_errors),
            is_builtin: names_builtin && kind.children().all(Ty::is_builtin),
            class: if let TyKind::Named(named) = kind { class_of(named.def) } else { None },
            form: Form::of(kind),
        };
        *TYPES.entry(kind).or_insert_with(|| Ty(Box::leak(Box::new(interned))))
    }

    pub fn error() -> Ty {
        static ERROR: LazyLock<Ty> = LazyLock::new(|| Ty::new(TyKind::Error));
        *ERROR
    }

    pub fn scalar(scalar: Scalar) -> Ty {
        static SCALARS: LazyLock<[Ty; 15]> = LazyLock::new(|| Scalar::ALL.map(|it| Ty::new(TyKind::Scalar(it))));
        SCALARS[scalar as usize]
    }

    pub fn int(value: i64) -> Ty {
        // Every vector and matrix asks for some of these.
        static SMALL: LazyLock<[Ty; 5]> = LazyLock::new(|| [0, 1, 2, 3, 4].map(|it| Ty::new(TyKind::Int(it))));
        match value {
            0..5 => SMALL[value as usize],
            _ => Ty::new(TyKind::Int(value)),
        }
    }

    /// None for scalars, for the user's types, and for the built-in structs that are ordinary ones.
    pub fn class(self) -> Option<TypeClass> {
        self.0.class
    }

    /// The commonest of the named types, which need no look at their declarations.
    #[inline]
    pub(crate) fn is_vector_matrix_or_array(self) -> bool {
        self.0.form != Form::Other
    }

    /// With its generic arguments.
    #[inline]
    pub(super) fn form(self) -> (Form, &'static [Ty]) {
        match self.0.kind {
            TyKind::Named(named) => (self.0.form, named.args.as_slice()),
            _ => (Form::Other, &[]),
        }
    }

    /// How many types and values [`Ty::walk`] gives.
    pub fn part_count(self) -> usize {
        self.0.size as usize
    }

    pub fn kind(self) -> &'static TyKind {
        &self.0.kind
    }

    pub fn has_params(self) -> bool {
        self.0.has_params
    }

    pub fn has_errors(self) -> bool {
        self.0.has_errors
    }

    /// It mentions no declaration of the user's.
    pub fn is_builtin(self) -> bool {
        self.0.is_builtin
    }
}

/// An interned list of types and values.
#[derive(Clone, Copy)]
pub struct List(&'static &'static [Ty]);

static LISTS: LazyLock<DashMap<&'static [Ty], List, FxBuildHasher>> =
    LazyLock::new(|| DashMap::with_capacity_and_hasher(USUAL_COUNT, FxBuildHasher));
static EMPTY: &[Ty] = &[];

impl List {
    pub fn new(items: &[Ty]) -> List {
        if items.is_empty() {
            return List::default();
        }
        RECENT_LISTS
            .with(|recent| recent.get(FxBuildHasher.hash_one(items), |list| *list == *items, || List::intern(items)))
    }

    fn intern(items: &[Ty]) -> List {
        if let Some(known) = LISTS.get(items) {
            return *known;
        }
        let items: &'static [Ty] = Box::leak(items.into());
        *LISTS.entry(items).or_insert_with(|| List(Box::leak(Box::new(items))))
    }

    pub fn as_slice(self) -> &'static [Ty] {
        self.0
    }
}

impl Default for List {
    fn default() -> List {
        List(&EMPTY)
    }
}

impl std::ops::Deref for List {
    type Target = [Ty];

    fn deref(&self) -> &[Ty] {
        self.0
    }
}

impl FromIterator<Ty> for List {
    fn from_iter<I: IntoIterator<Item = Ty>>(items: I) -> List {
        List::new(&items.into_iter().collect::<smallvec::SmallVec<[Ty; 12]>>())
    }
}

macro_rules! by_address {
    ($($handle:ident => $view:ident),*) => {$(
        impl PartialEq for $handle {
            fn eq(&self, other: &Self) -> bool {
                std::ptr::eq(self.0, other.0)
            }
        }

        impl Eq for $handle {}

        impl Hash for $handle {
            fn hash<H: Hasher>(&self, state: &mut H) {
                std::ptr::hash(self.0, state);
            }
        }

        impl std::fmt::Debug for $handle {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                self.$view().fmt(f)
            }
        }
    )*};
}
by_address!(Ty => kind, List => as_slice);
