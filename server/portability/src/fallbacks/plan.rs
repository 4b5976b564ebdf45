//! Whether an emulation helps a build, and where the native operation stays.

use capabilities::vulkan::StorageClass;
use capabilities::{Capability, CaseChoice, Target};
use itertools::Itertools;

use super::FixContext;
use crate::request::TargetRequest;

/// What an emulation gets round, and what it takes itself.
#[derive(Clone, Copy, Default)]
pub(super) struct Reach {
    /// Targets on which the native operation fails whatever the device, and the emulation works.
    pub(super) mends: &'static [Target],
    /// The SPIR-V capability that the native operation needs, and the emulation does not.
    pub(super) avoids: Option<&'static str>,
    /// The label of a `__target_switch` by which a build says that its devices have it.
    pub(super) label: Option<&'static str>,
    /// So many devices have it that the emulation is offered only for a named one.
    pub(super) is_common: bool,
    /// The SPIR-V capabilities of the emulation.
    pub(super) needs: &'static [&'static str],
    /// A Vulkan feature that it needs, and for which SPIR-V has no capability.
    pub(super) feature: Option<&'static str>,
    /// Where its atomics are.
    pub(super) storage: Option<StorageClass>,
}

/// What SPIR-V is given.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum OnSpirv {
    Native,
    /// The native operation if the build provides the label, else the emulation.
    NativeWith(&'static str),
    Emulated,
}

pub(super) struct Plan {
    pub(super) on_spirv: OnSpirv,
    /// The build's targets that gain by it. With no target configured, all that could.
    pub(super) helped: Vec<Target>,
}

impl Reach {
    /// None unless it helps one of the build's targets, and harms none. The plan depends on the build alone, so
    /// that all the fixes of a project share their helpers.
    pub(super) fn plan(self, context: FixContext<'_>) -> Option<Plan> {
        let requests = &context.build.targets;
        let is_configured = |target: &Target| requests.is_empty() || requests.iter().any(|it| it.target == *target);
        let spirv = requests.iter().filter(|request| request.target == Target::Spirv).collect_vec();
        let has_native = |request: &TargetRequest| request.device_has(self.avoids?, self.storage);
        let lacking = spirv.iter().copied().filter(|request| has_native(request) == Some(false)).collect_vec();

        let mut helped = self.mends.iter().copied().filter(is_configured).collect_vec();
        // An unnamed device may lack it, which is reason enough to offer it, but not to give up a native path that
        // was not what failed.
        let is_in_doubt = self.avoids.is_some()
            && !self.is_common
            && (requests.is_empty() || helped.is_empty() && spirv.iter().any(|request| request.device.is_none()));
        let on_spirv = if self.mends.contains(&Target::Spirv) {
            OnSpirv::Emulated
        } else if !lacking.is_empty() || is_in_doubt {
            self.shared_path(context, &spirv, &lacking)
        } else {
            OnSpirv::Native
        };
        let can_run = |request: &&TargetRequest| on_spirv.is_native_for(request) || self.runs_on(request);
        let on_spirv = if spirv.iter().all(can_run) { on_spirv } else { OnSpirv::Native };

        let is_taken = spirv.is_empty() || spirv.iter().any(|request| !on_spirv.is_native_for(request));
        let is_guess = is_in_doubt && is_taken && context.failing.is_none();
        if on_spirv == OnSpirv::Native {
            helped.retain(|&target| target != Target::Spirv);
        } else if (is_guess || !lacking.is_empty()) && !helped.contains(&Target::Spirv) {
            helped.push(Target::Spirv);
        }
        let is_wanted = |target: &Target| context.failing.is_none_or(|failing| failing.contains(target));
        helped.iter().any(is_wanted).then_some(Plan { on_spirv, helped })
    }

    fn runs_on(self, request: &TargetRequest) -> bool {
        self.needs.iter().all(|need| request.device_has(need, self.storage) != Some(false))
            && self.feature.zip(request.device.as_ref()).is_none_or(|(feature, device)| device.has_feature(feature))
    }

    /// Keeps the native case for the builds that ask for it, unless that case would itself cause an error.
    fn shared_path(self, context: FixContext<'_>, spirv: &[&TargetRequest], lacking: &[&TargetRequest]) -> OnSpirv {
        let Some(label) = self.label else { return OnSpirv::Emulated };
        // The compiler's check demands a case's label even of builds that do not take the case.
        let is_demanded = context.build.restrictive_capability_check && !spirv.iter().all(|it| provides(it, label));
        if is_demanded || lacking.iter().any(|request| provides(request, label)) {
            return OnSpirv::Emulated;
        }
        OnSpirv::NativeWith(label)
    }
}

impl OnSpirv {
    fn is_native_for(self, request: &TargetRequest) -> bool {
        match self {
            OnSpirv::Native => true,
            OnSpirv::NativeWith(label) => provides(request, label),
            OnSpirv::Emulated => false,
        }
    }
}

impl Plan {
    /// Their compare-exchange may fail spuriously, and the compiler drops the flag that tells.
    pub(super) fn has_weak_exchange(&self) -> bool {
        self.helped.iter().any(|target| matches!(target, Target::Metal | Target::Wgsl))
    }
}

fn provides(request: &TargetRequest, label: &str) -> bool {
    Capability::named(label).is_some_and(|label| request.provides().choose_case([Some(label)]) == CaseChoice::Case(0))
}
