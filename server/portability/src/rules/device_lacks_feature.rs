//! What the SPIR-V needs, against what the named device has.

use capabilities::Target;
use capabilities::vulkan::{Device, Need};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use syntax::Severity;

use super::Checker;
use crate::codes;
use crate::needs::reach::Reached;
use crate::needs::spirv;
use crate::needs::step::Effect;
use crate::wording::all;

pub(super) fn check(checker: &mut Checker<'_>) {
    let Some(device) = checker.request.device.as_deref().filter(|_| checker.target == Target::Spirv) else { return };
    let (mut verdicts, mut reported) = (FxHashMap::default(), FxHashSet::default());
    let mut by_place: Vec<(Option<Reached>, Vec<Need>)> = Vec::new();
    let mut positions = FxHashMap::default();
    let is_certain = |cause: &Option<Reached>| cause.is_none_or(|it| it.found.is_certain);
    // A certain cause is preferred to one that may be removed.
    for (need, cause) in spirv::needs(checker.reach).into_iter().sorted_by_key(|(_, cause)| !is_certain(cause)) {
        if !*verdicts.entry(need.clone()).or_insert_with(|| lacks(device, &need)) {
            continue;
        }
        let place = cause.map(|cause| cause.found.place);
        let is_call = cause.is_some_and(|it| {
            it.found.builtin.is_some() && !matches!(it.found.effect, Effect::Type(_) | Effect::Stored(..))
        });
        if !reported.insert((need.clone(), place.filter(|_| is_call))) {
            continue;
        }
        let position = *positions.entry(place).or_insert(by_place.len());
        match by_place.get_mut(position) {
            Some((_, needs)) => needs.push(need),
            None => by_place.push((cause, vec![need])),
        }
    }
    for (cause, mut needs) in by_place {
        // A capability's feature comes with its extension, so naming both would say it twice.
        if needs.iter().any(|need| matches!(need, Need::Capability(..))) {
            needs.retain(|need| !matches!(need, Need::Extension(_)));
        }
        let lacks = all(needs.iter().filter_map(|need| device.check(need).err()).unique());
        let culprit = cause.map_or_else(|| "it".to_owned(), |cause| checker.culprit(cause));
        let reason = format!("{culprit} needs {}, and the device `{}` lacks {lacks}", all(&needs), device.name());
        match cause {
            Some(cause) => {
                let severity = if cause.found.is_certain { Severity::Error } else { Severity::Warning };
                checker.fault(codes::DEVICE_LACKS_FEATURE, severity, checker.reach.trace(cause), reason);
            }
            None => {
                checker.error_at(codes::DEVICE_LACKS_FEATURE, checker.entry_point.def.name_site(checker.db), reason)
            }
        }
    }
}

/// An extension that the registry does not list proves nothing: it may be newer than our tables.
fn lacks(device: &Device, need: &Need) -> bool {
    device.check(need).is_err_and(|lack| !lack.enablers.is_empty() || !matches!(need, Need::Extension(_)))
}
