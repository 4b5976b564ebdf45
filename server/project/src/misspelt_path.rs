//! The file that a misspelt import or include was meant to name.

use camino::{Utf8Path, Utf8PathBuf};
use itertools::Itertools;
use portability::{Finding, Fix};
use semantics::Db;
use syntax::Missing;

/// Any more, and the names of unrelated files would pass for each other.
const MOST_EDITS: usize = 2;

/// Suggests the one of the project's files whose path ends most nearly as written.
pub(crate) fn suggest(db: &dyn Db, finding: &mut Finding, files: &[Utf8PathBuf]) {
    let (Some(Missing::File(path)), Some(location)) = (finding.missing, finding.location) else { return };
    let wanted = path.replace('\\', "/");
    let (dots, wanted) = wanted.split_at(wanted.len() - wanted.trim_start_matches(['.', '/']).len());
    let others = files.iter().filter(|file| *file != db.path(location.file));
    let Some(meant) = closest(wanted, others.map(Utf8PathBuf::as_path)) else { return };

    let written = &db.text(location.file)[location.range];
    let stem = meant.strip_suffix(".slang").unwrap_or(&meant);
    let text = match (written.chars().next(), written.chars().next_back()) {
        (Some(open @ ('"' | '<')), Some(close @ ('"' | '>'))) => {
            format!("{open}{dots}{}{close}", if written.contains(".slang") { meant.as_str() } else { stem })
        }
        // Anything else is a macro, or a module's dotted name.
        _ if format!("{}.slang", written.replace('.', "/")) != wanted => return,
        _ => stem.replace('/', ".").replace('-', "_"),
    };
    finding.message += &format!("; did you mean `{}`?", text.trim_matches(['"', '<', '>']));
    finding.offer([Fix::respelling(location, &text)]);
}

fn closest<'a>(wanted: &str, files: impl Iterator<Item = &'a Utf8Path>) -> Option<String> {
    let spelling = |path: &str| path.to_lowercase().replace('_', "-");
    let (own, depth) = (spelling(wanted), wanted.split('/').count());
    let most_edits = (Utf8Path::new(wanted).with_extension("").as_str().len() / 4).min(MOST_EDITS);
    let near = files.filter_map(|file| {
        let ending = file.iter().rev().take(depth).collect_vec().into_iter().rev().join("/");
        // A file of the very name is not misspelt, but out of reach.
        if ending == wanted || ending.len().abs_diff(wanted.len()) > most_edits {
            return None;
        }
        let distance = strsim::osa_distance(&own, &spelling(&ending));
        (distance <= most_edits).then_some((distance, ending))
    });
    near.min().map(|(_, ending)| ending)
}
