//! Faults in the targets that a settings file requests: where they stand, and the fix that moves a capability.

use itertools::Itertools;
use portability::{Build, Edit, Finding, Fix, FixKind, RequestFault, TargetRequest, check_request, codes};
use serde_spanned::Spanned;
use syntax::FileId;
use toml_edit::{Array, DocumentMut};

use super::location;

/// `values` holds the `capabilities` of each target.
pub(super) fn check(
    file: FileId,
    text: &str,
    targets: &[TargetRequest],
    values: &[&[Spanned<String>]],
) -> Vec<Finding> {
    let place = |fault: RequestFault| {
        let can_move = fault.finding.code == codes::INCOMPATIBLE_CAPABILITY;
        let fix = can_move.then(|| move_capability(file, text, targets, &fault)).flatten();
        let span = values[fault.target][fault.capability].span();
        Finding { location: Some(location(file, span)), ..fault.finding }.with_fixes(fix)
    };
    check_request(&Build { targets: targets.to_vec(), ..Build::default() }).into_iter().map(place).collect()
}

fn move_capability(file: FileId, text: &str, targets: &[TargetRequest], fault: &RequestFault) -> Option<Fix> {
    let from = &targets[fault.target];
    let capability = from.capabilities[fault.capability];
    let homes = fault.move_to.iter().map(|&index| &targets[index]);
    let homes = homes.filter(|home| !home.capabilities.contains(&capability)).map(TargetRequest::label).collect_vec();

    let mut document: DocumentMut = text.parse().ok()?;
    let values = capabilities_of(&mut document, from.label())?;
    let removed = values.remove(fault.capability);
    // What stood before the value, a comment or just the bracket, now stands before the next one.
    if let (Some(next), Some(prefix)) = (values.get_mut(fault.capability), removed.decor().prefix())
        && next.decor().prefix().and_then(|prefix| prefix.as_str()).is_none_or(|prefix| !prefix.contains('#'))
    {
        next.decor_mut().set_prefix(prefix.clone());
    }
    for home in &homes {
        capabilities_of(&mut document, home)?.push(capability.name());
    }
    let mended = crate::source::with_line_ends_of(text, &document.to_string());

    let title = match homes.as_slice() {
        [] => format!("Remove `{capability}` from `{}`", from.label()),
        _ => format!("Move `{capability}` to `{}`", homes.join("` and `")),
    };
    // Where it arrives, a capability may choose other cases of a `__target_switch`.
    Some(Fix { title, kind: FixKind::exact_if(homes.is_empty()), edits: vec![difference(file, text, &mended)] })
}

fn capabilities_of<'a>(document: &'a mut DocumentMut, target: &str) -> Option<&'a mut Array> {
    let table = document.get_mut("targets")?.get_mut(target)?.as_table_like_mut()?;
    table.entry("capabilities").or_insert(toml_edit::value(Array::new())).as_array_mut()
}

/// One edit, of the whole lines from the first that differs to the last.
fn difference(file: FileId, old: &str, new: &str) -> Edit {
    fn lines(text: &str) -> impl DoubleEndedIterator<Item = &str> {
        text.split_inclusive('\n')
    }
    fn shared<'a>(pairs: impl Iterator<Item = (&'a str, &'a str)>) -> usize {
        pairs.take_while(|(old, new)| old == new).map(|(line, _)| line.len()).sum()
    }
    let start = shared(lines(old).zip(lines(new)));
    let tail = shared(lines(&old[start..]).rev().zip(lines(&new[start..]).rev()));
    Edit { location: location(file, start..old.len() - tail), text: new[start..new.len() - tail].to_owned() }
}
