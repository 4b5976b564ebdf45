//! Questions about declarations and types, answered from a [`Scope`].

mod candidates;
mod constant;
mod convert;
mod differential;
mod facets;
mod given;
mod header;
mod inference;
mod link;
mod many_overloads;
mod members;
mod names;
mod overload;
mod preference;
mod shapes;
mod spelling;
mod subst;
mod witness;

use std::hash::Hash;
use std::sync::{Arc, OnceLock};

use once_cell::race::OnceBox;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use syntax::Name;
use syntax::ast::{Item, ItemKind};

pub use self::candidates::Candidates;
pub use self::constant::fold_integers;
pub(crate) use self::constant::{Moment, divides_by_zero};
pub(crate) use self::convert::{Conversion, cost};
pub use self::facets::Facet;
pub(crate) use self::facets::note_long_path;
pub use self::given::Misfit;
pub use self::header::{Bound, Direction, Parameter, Signature};
pub(crate) use self::inference::Passing;
pub(crate) use self::names::{Found, Want};
pub(crate) use self::overload::{Argument, Call, Failure, Fixity, Match, Outcome};
pub(crate) use self::shapes::shape_fault;
pub(crate) use self::spelling::closest;
use crate::def::{Def, DefRef, ModuleId};
use crate::memo::{self, Cache, Lazy};
use crate::scope::Scope;
use crate::ty::Ty;

/// What is known of one declaration, in terms of the generic parameters in its scope.
#[derive(Default)]
pub(crate) struct Facts {
    ty: Lazy<Ty>,
    signature: Lazy<Arc<Signature>>,
    /// Most declarations are variables and plain functions, which have none of these.
    rare: OnceBox<RareFacts>,
}

#[derive(Default)]
struct RareFacts {
    identity: Lazy<DefRef>,
    value: Lazy<Option<Ty>>,
    is_plain_data: Lazy<bool>,
    required_interface: Lazy<Option<Def>>,
    bases: Box<[Lazy<Ty>]>,
    /// The subject and the bound of each constraint.
    constraints: Box<[[Lazy<Ty>; 2]]>,
    defaults: Box<[Lazy<Ty>]>,
    value_types: Box<[Lazy<Ty>]>,
    /// The instance variables that it declares itself.
    variables: OnceLock<Box<[Def]>>,
    /// These two are of a type that takes no generic arguments.
    fields: Lazy<Arc<[(DefRef, Ty)]>>,
    declared_type: OnceLock<Ty>,
    members: OnceLock<FxHashMap<Name, SmallVec<[Def; 1]>>>,
}

impl RareFacts {
    fn new(item: &Item) -> RareFacts {
        fn cells<T: Default>(count: usize) -> Box<[T]> {
            (0..count).map(|_| T::default()).collect()
        }
        RareFacts {
            bases: cells(item.bases.len()),
            constraints: cells(item.constraints.len()),
            defaults: cells(item.generics.len()),
            value_types: cells(item.generics.len()),
            ..RareFacts::default()
        }
    }
}

/// The declaration whose constraints an answer depends on; none for types without parameters.
type Environment = Option<Def>;

/// Answers that depend on what a module can see.
#[derive(Default)]
pub(crate) struct Caches {
    own_extensions: Lazy<Arc<facets::Extensions>>,
    visible_extensions: Lazy<Arc<facets::Extensions>>,
    declarers: OnceLock<FxHashMap<Name, Vec<ModuleId>>>,
    used_namespaces: Cache<Name, Arc<names::OpenSpaces>>,
    own_differentials: Cache<Def, bool>,
    /// Whether a struct has a constructor that needs no arguments.
    initialised: Cache<(Ty, Environment), bool>,
    /// The size and alignment that `sizeof` counts with.
    natural_layouts: Cache<(Ty, Environment), Option<(i64, i64)>>,
    spellings: Lazy<Arc<spelling::Spellings>>,
    names: Cache<(Name, Name), Candidates>,
    syntax: Cache<(Name, ItemKind), Option<Def>>,
    facets: Cache<(Ty, Environment), Arc<[Facet]>>,
    members: Cache<(Ty, Name, Environment), Candidates>,
    constructors: Cache<(Ty, Environment), Candidates>,
    conversions: Cache<(Ty, Ty, Environment), Option<Conversion>>,
    overload_indices: Cache<many_overloads::ByAddress, Arc<many_overloads::OverloadIndex>>,
    calls: Cache<(overload::CallKey, Environment), Outcome>,
}

impl<'db> Scope<'db> {
    fn facts(self, def: Def) -> &'db Facts {
        self.module_of(def).facts(def)
    }

    fn rare_facts(self, def: Def) -> &'db RareFacts {
        self.facts(def).rare.get_or_init(|| Box::new(RareFacts::new(self.item(def))))
    }

    /// Answers a question about types that has no cache. None if it depends on itself, or exceeds the limit.
    fn guarded<T: Clone + 'static>(self, key: impl Hash, answer: impl FnOnce() -> T) -> Option<T> {
        memo::guarded((key, self.module.id, self.owner), answer)
    }

    /// The built-in module that sees all the built-ins that this one does.
    fn library(self) -> Scope<'db> {
        Scope::of_module(self.db, if self.module.sees_glsl { ModuleId::GLSL } else { ModuleId::CORE })
    }

    /// The widest scope that gives the same answers about these types. Questions about built-ins
    /// alone are so answered once for the process, or else once for the module that extends built-ins.
    fn widened(self, types: impl IntoIterator<Item = Ty>) -> Scope<'db> {
        let (mut has_params, mut is_builtin) = (false, true);
        for ty in types {
            has_params |= ty.has_params();
            is_builtin &= ty.is_builtin();
        }
        if has_params {
            let constrains = |def: &Def| !self.item(*def).constraints.is_empty();
            Scope { owner: self.enclosing().find(constrains), ..self }
        } else if is_builtin {
            let extensions = self.visible_extensions();
            match extensions.shared_with {
                _ if !extensions.reach_builtins => self.library(),
                Some(import) => Scope { module: self.module.other(self.db, import), owner: None, ..self },
                None => Scope { owner: None, ..self },
            }
        } else {
            Scope { owner: None, ..self }
        }
    }
}
