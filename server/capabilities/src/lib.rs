//! Slang's capability system, with the compiler's behaviour. No syntax, no database, no I/O.
//!
//! # Names
//!
//! [`Capability`], [`Target`], [`Stage`] and [`Profile`] are `Copy`. Each has `named(&str) -> Option<Self>`,
//! `name()`, `Display` and serde by name, and a `FromStr` whose [`UnknownName`] error carries a suggestion.
//!
//! # Inference
//!
//! A [`CapabilitySet`] is an interned handle: copy, compare and join it freely. [`CapabilitySet::EMPTY`] is
//! unconstrained, and [`CapabilitySet::INVALID`] has no cell left.
//!
//! | In the source | Here |
//! |---|---|
//! | `[require(a, b)]` | `CapabilitySet::all_of([a, b])`; E36111 if invalid, E36113 if `a.is_internal()` |
//! | Stacked attributes | `first.union(second)` |
//! | An enclosing declaration's attributes | `own.soft_join(enclosing)` |
//! | `[shader("x")]` | [`Capability::entry_point_stage`]; a non-empty declared set joins `stage.set()` |
//! | A use of something | `set.join(used)`; E36100 or E36101 if two valid sets give an invalid one |
//! | `discard` | `set.join(Stage::Fragment.set())` |
//! | `case x:` | [`Capability::is_target_label`] (E36109), [`Capability::stage_label`] (E31100) |
//! | A switch | [`Switch::new`], `add_case(label, body)` and `add_default(body)` giving [`CaseFaults`], `finish()` |
//! | A public function | `declared.check_declared(inferred)` giving a [`Mismatch`], whose page lists the codes |
//! | An implementation or subtype | `required.check_conformance(actual)` |
//!
//! To read a set, use `cell(target, stage)`, `stages(target)`, `is_available_on(target)`, `targets()` and
//! `groups_on(target)`. To store one, use `to_string()` and `parse()`: the text is canonical, and holds names only.
//!
//! # Configured targets
//!
//! `TargetCapabilities::new(target, profile, &requested)` is what a command line provides. It answers
//! `check_entry_point(stage, inferred, declared)` (E36107, E41012), `check_late_requirement(stage, set)` and
//! `choose_case(labels)` (E41011). [`Capability::request_fit`] and [`Capability::requestable_on`] judge a
//! `-capability` flag, and [`Profile::is_exceeded_by`] its agreement with the profile.
//!
//! # Presentation
//!
//! - `set.describe(target)`: stages, and the fewest names for `[require]`. A [`StageSet`] displays as a phrase.
//! - `atoms.names(target)`: the same for an [`AtomSet`], such as that of E41012 or E36104.
//! - `capability.implications(target)`: what a name brings, and on which stages.
//! - `set.to_attributes()`: `[require(...)]` attributes that declare the set; see also `restricted_to(targets)`.
//! - `set.requires(target)`: the `requires` of a JSON report.
//!
//! # SPIR-V on Vulkan
//!
//! See [`vulkan`].

mod atom;
mod attributes;
mod capability;
mod cells;
mod configured;
mod declared;
mod lookup;
mod naming;
mod profile;
mod set;
mod stage;
mod switch;
mod table;
mod target;
mod text;
pub mod vulkan;

pub use atom::{Atom, AtomSet};
pub use attributes::RequireAttribute;
pub use capability::Capability;
pub use cells::Group;
pub use configured::{CaseChoice, EntryPointFit, RequestFit, TargetCapabilities};
pub use declared::Mismatch;
pub use lookup::UnknownName;
pub use naming::NamedRequirement;
pub use profile::Profile;
pub use set::CapabilitySet;
pub use stage::{Stage, StageSet};
pub use switch::{CaseFaults, Switch, SwitchKind};
pub use table::install;
pub use target::Target;
pub use text::RequiresRecord;
