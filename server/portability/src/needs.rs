//! What the code generated for a function really uses, as opposed to what the compiler's check requires.

use capabilities::Stage;
use capabilities::vulkan::Need;
use semantics::ir::NodeId;
use semantics::{Db, Def, DefRef, Site};

use crate::request::TargetRequest;

/// What a function, with all that it reaches, needs of a Vulkan device. Empty on targets other than SPIR-V.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Needs {
    /// One for each need and each place that causes it, in the order reached.
    pub list: Vec<Needed>,
    /// Something is unresolved, generic, or beyond the limit on specialisations, so there may be more.
    pub is_partial: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Needed {
    pub need: Need,
    pub trace: Trace,
}

/// A place in the user's code, and how a function reaches it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trace {
    /// Outermost first: each call's site, and the declaration that it leads into.
    pub calls: Vec<(Site, Def)>,
    pub site: Site,
    /// In `site.def.ir(db, site.part)`. None for a declaration.
    pub node: Option<NodeId>,
    /// The built-in that is called there, with its generic arguments as specialised.
    pub builtin: Option<DefRef>,
}

/// `stage` is that of an entry point, whose parameters are then the shader's inputs and outputs.
pub fn needs(_db: &dyn Db, _def: Def, _stage: Option<Stage>, _request: &TargetRequest) -> Needs {
    Needs { list: Vec::new(), is_partial: true }
}
