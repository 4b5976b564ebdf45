//! What a command line or the settings ask for, and the faults in that alone.

use std::sync::Arc;

use capabilities::vulkan::{Need, SpirvCapability, StorageClass};
use capabilities::{Capability, Profile, RequestFit, Stage, Target, TargetCapabilities};
use devices::{Device, Feature};
use layout::{LayoutOptions, LayoutTarget};
use semantics::{CompileOptions, Db, Unit};
use syntax::{Code, Name, Severity};

use crate::codes;
use crate::finding::Finding;
use crate::link::Specialising;
use crate::refusal::ShaderModel;
use crate::wording::{either, quoted};

/// The part of a command line that decides what is reported. `semantics::CompileOptions` is the rest.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Build {
    /// With none, only what is wrong on every target is reported.
    pub targets: Vec<TargetRequest>,
    /// The layout flags that are for no one target. Each of `targets` has them already.
    pub layout: LayoutOptions,
    /// Each of `targets` has this already.
    pub specialising: Specialising,
    /// `-entry`: if there are any, only these are checked, and each must exist.
    pub entry_points: Vec<NamedEntryPoint>,
    /// From the settings: checked beside those with `[shader]`, in the modules that have them.
    pub extra_entry_points: Vec<NamedEntryPoint>,
    /// `-restrictive-capability-check`.
    pub restrictive_capability_check: bool,
    /// `-ignore-capabilities`.
    pub ignore_capabilities: bool,
    pub warnings: Warnings,
    /// The host's macros, with their values. A unit knows only those that it reads, and new text may read the others.
    pub macros: Arc<[(String, String)]>,
}

impl Build {
    /// The options of a unit of this build, with the macros that it does not read.
    pub fn compile_options(&self, db: &dyn Db, unit: Unit) -> CompileOptions {
        let mut options = unit.options(db).get(db).clone();
        options.defines.extend(self.macros.iter().cloned());
        options
    }
}

/// One `-target`, with the flags that apply to it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TargetRequest {
    pub target: Target,
    /// What the settings call it.
    pub name: Option<String>,
    pub profile: Option<Profile>,
    pub capabilities: Vec<Capability>,
    /// What the generated code must run on. It is of the target's API.
    pub device: Option<Arc<Device>>,
    /// What flags for code generation, such as `-g`, make all SPIR-V need.
    pub flag_features: Vec<Feature>,
    pub specialising: Specialising,
    /// `-preserve-params`: the generated code declares every global parameter, used or not.
    pub preserves_parameters: bool,
    pub layout: LayoutOptions,
    /// The codes, as written, for which the settings give it a level of its own.
    pub own_levels: Vec<String>,
}

/// Which of a build's requests is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TargetLabel {
    pub target: Target,
    /// What the settings call it.
    pub name: Option<Name>,
}

impl TargetLabel {
    pub fn as_str(self) -> &'static str {
        self.name.map_or(self.target.name(), Name::as_str)
    }
}

/// A function that the host compiles as an entry point.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct NamedEntryPoint {
    pub name: String,
    /// With none, the stage comes from `[shader]`, `[numthreads]` or a profile.
    pub stage: Option<Stage>,
}

/// Codes as the user wrote them: see [`Code::is_named`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Warnings {
    /// `-warnings-as-errors`; `all` stands for every warning.
    pub as_errors: Vec<String>,
    /// `-warnings-disable`.
    pub disabled: Vec<String>,
    /// What other flags, such as `-zero-initialize`, rule out or leave unchecked. Errors may be among them.
    pub skipped: Vec<Code>,
}

/// A finding with no location, and what the settings need in order to place and mend it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RequestFault {
    pub finding: Finding,
    /// An index into [`Build::targets`].
    pub target: usize,
    /// An index into that request's capabilities.
    pub capability: usize,
    /// The build's other targets that can have the capability, as indices.
    pub move_to: Vec<usize>,
}

impl Build {
    /// Its targets, or all seven if it names none.
    pub fn targets_or_all(&self) -> Vec<TargetRequest> {
        if !self.targets.is_empty() {
            return self.targets.clone();
        }
        let request = |target| TargetRequest {
            layout: self.layout.clone(),
            specialising: self.specialising.clone(),
            ..TargetRequest::new(target)
        };
        Target::ALL.map(request).into()
    }
}

impl TargetRequest {
    pub fn new(target: Target) -> TargetRequest {
        TargetRequest {
            target,
            name: None,
            profile: None,
            capabilities: Vec::new(),
            device: None,
            flag_features: Vec::new(),
            specialising: Specialising::default(),
            preserves_parameters: false,
            layout: LayoutOptions::default(),
            own_levels: Vec::new(),
        }
    }

    /// What messages call it.
    pub fn label(&self) -> &str {
        self.name.as_deref().unwrap_or(self.target.name())
    }

    pub fn target_label(&self) -> TargetLabel {
        TargetLabel { target: self.target, name: self.name.as_deref().map(Name::new) }
    }

    /// Requests share a finding only if this is equal for them, since a finding has one level.
    pub(crate) fn level_key(&self, code: Code) -> Option<&str> {
        self.own_levels.iter().any(|text| code.is_named(text)).then(|| self.label())
    }

    /// Whether the device has a SPIR-V capability, for atomics in that storage class. None if no device is named.
    pub fn device_has(&self, capability: &str, storage: Option<StorageClass>) -> Option<bool> {
        let device = self.device.as_ref()?;
        Some(SpirvCapability::named(capability).is_some_and(|it| device.has(&Need::Capability(it, storage))))
    }

    pub fn layout_target(&self) -> LayoutTarget {
        LayoutTarget::new(self.target, self.profile, &self.capabilities, self.layout.clone())
    }

    /// Whether the profile names an older shader model, and no capability raises it. With no profile, any will do.
    pub(crate) fn is_before(&self, model: ShaderModel) -> bool {
        let names_model = self.profile.is_some_and(|profile| profile.version().name().starts_with("sm_"));
        let wanted = Capability::named(&format!("sm_6_{}", model.0));
        names_model && wanted.is_some_and(|wanted| !self.provides().set().implies_somewhere(wanted.set()))
    }

    /// Whether the profile names this shader model, or a later one.
    pub(crate) fn is_from(&self, model: ShaderModel) -> bool {
        self.profile.is_some_and(|profile| profile.version().name().starts_with("sm_")) && !self.is_before(model)
    }

    pub fn provides(&self) -> TargetCapabilities {
        TargetCapabilities::new(self.target, self.profile, &self.capabilities)
    }
}

impl Warnings {
    /// The finding as these flags leave it; none if it is disabled.
    pub fn apply(&self, mut finding: Finding) -> Option<Finding> {
        self.keep(&mut finding).then_some(finding)
    }

    /// As [`Warnings::apply`], in place.
    pub fn keep(&self, finding: &mut Finding) -> bool {
        if self.skipped.contains(&finding.code) {
            return false;
        }
        if finding.severity != Severity::Warning {
            return true;
        }
        // As in slangc, a warning that is raised by its own name is never dropped.
        let is_raised = self.as_errors.iter().any(|text| finding.code.is_named(text));
        if !is_raised && self.disabled.iter().any(|text| finding.code.is_named(text)) {
            return false;
        }
        if is_raised || self.as_errors.iter().any(|text| text == "all") {
            finding.severity = Severity::Error;
        }
        true
    }
}

/// The faults in the requested targets themselves, with [`Build::warnings`] applied.
pub fn check_request(build: &Build) -> Vec<RequestFault> {
    let mut faults = Vec::new();
    for (target, request) in build.targets.iter().enumerate() {
        for (index, &capability) in request.capabilities.iter().enumerate() {
            let Some(finding) = check_capability(request, capability) else { continue };
            let finding = Finding { targets: vec![request.target], labels: vec![request.target_label()], ..finding };
            let can_have =
                |other: &usize| *other != target && check_capability(&build.targets[*other], capability).is_none();
            let move_to = (0..build.targets.len()).filter(can_have).collect();
            let fault = |finding| RequestFault { finding, target, capability: index, move_to };
            faults.extend(build.warnings.apply(finding).map(fault));
        }
    }
    faults
}

fn check_capability(request: &TargetRequest, capability: Capability) -> Option<Finding> {
    let target = request.target;
    let incompatible = |severity, fault: String| {
        let homes: Vec<_> = capability.requestable_on().collect();
        let message = if homes.is_empty() { fault } else { format!("{fault}: request it for {}", either(homes)) };
        Some(Finding::new(codes::INCOMPATIBLE_CAPABILITY, severity, message, None))
    };
    let name = quoted(capability);
    match capability.request_fit(target) {
        RequestFit::Incompatible => incompatible(Severity::Error, format!("{name} does not exist on {target}")),
        RequestFit::DroppedOnGlsl => incompatible(Severity::Warning, format!("{name} has no effect on {target}")),
        RequestFit::Applies => {
            let profile = request.profile.filter(|profile| profile.is_exceeded_by(target, capability))?;
            Some(Finding::error(
                codes::CAPABILITY_BEYOND_PROFILE,
                format!("{name} needs a later version of {target} than the profile `{profile}`"),
            ))
        }
    }
}
