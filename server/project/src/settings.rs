//! What the user asks for. Each source of settings gives a [`Layer`], and a file's layers are stacked.

mod device;
mod file;
mod format;
mod format_table;
mod requests;
mod slangd;
mod variants;

use std::sync::Arc;

use camino::Utf8PathBuf;
pub use device::DeviceFolder;
pub use file::SettingsFile;
pub use format::Level;
use itertools::Itertools;
use layout::LayoutOptions;
use portability::{Build, Code, Finding, Fix, NamedEntryPoint, Specialising, TargetRequest, Warnings, codes};
use semantics::{CompileOptions, Db};
pub use slangd::SlangdSettings;
use syntax::{FileId, Location, Severity, TextRange};

use crate::variants::Table;

pub const SETTINGS_FILE: &str = "slang-analyzer.toml";
pub const SLANGD_FILE: &str = "slangdconfig.json";

/// What one source says. `None` and empty lists leave the matter to the layers below.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Layer {
    /// Absolute.
    pub search_paths: Vec<Utf8PathBuf>,
    pub defines: Vec<(String, String)>,
    /// The values of `extern` constants and structs. The last for a name holds, as with `defines`.
    pub externs: Vec<(String, String)>,
    pub specialising: Specialising,
    pub variants: Vec<Arc<Table>>,
    pub variant_limit: Option<usize>,
    /// `--variant`: only the variants that it describes are checked.
    pub variant: Option<String>,
    pub language_version: Option<u32>,
    pub allow_glsl: Option<bool>,
    pub experimental: Option<bool>,
    pub unscoped_enums: Option<bool>,
    pub no_short_circuit: Option<bool>,
    pub unknown_image_formats: Option<bool>,
    pub discover: Option<bool>,
    pub targets: Option<Vec<TargetRequest>>,
    /// The layout flags that are for every target.
    pub layout: LayoutOptions,
    pub extra_entry_points: Vec<NamedEntryPoint>,
    pub restrictive_capability_check: Option<bool>,
    pub ignore_capabilities: Option<bool>,
    pub warnings: Warnings,
    /// The first that names a code holds.
    pub levels: Vec<RuleLevel>,
}

/// One line of a `rules` table.
#[derive(Clone, Debug, PartialEq)]
pub struct RuleLevel {
    /// As written.
    pub code: String,
    /// The name of the only target for which it holds.
    pub target: Option<String>,
    pub level: Level,
}

impl Layer {
    pub fn over(self, below: Layer) -> Layer {
        Layer {
            search_paths: self.search_paths.into_iter().chain(below.search_paths).unique().collect(),
            defines: [below.defines, self.defines].concat(),
            externs: [below.externs, self.externs].concat(),
            specialising: self.specialising.over(below.specialising),
            variants: [below.variants, self.variants].concat(),
            variant_limit: self.variant_limit.or(below.variant_limit),
            variant: self.variant.or(below.variant),
            language_version: self.language_version.or(below.language_version),
            allow_glsl: self.allow_glsl.or(below.allow_glsl),
            experimental: self.experimental.or(below.experimental),
            unscoped_enums: self.unscoped_enums.or(below.unscoped_enums),
            no_short_circuit: self.no_short_circuit.or(below.no_short_circuit),
            unknown_image_formats: self.unknown_image_formats.or(below.unknown_image_formats),
            discover: self.discover.or(below.discover),
            targets: self.targets.or(below.targets),
            layout: self.layout.over(&below.layout),
            extra_entry_points: [self.extra_entry_points, below.extra_entry_points].concat(),
            restrictive_capability_check: self.restrictive_capability_check.or(below.restrictive_capability_check),
            ignore_capabilities: self.ignore_capabilities.or(below.ignore_capabilities),
            warnings: Warnings {
                as_errors: [self.warnings.as_errors, below.warnings.as_errors].concat(),
                disabled: [self.warnings.disabled, below.warnings.disabled].concat(),
                skipped: [self.warnings.skipped, below.warnings.skipped].concat(),
            },
            levels: [self.levels, below.levels].concat(),
        }
    }

    /// The last definition of a name holds.
    fn macros(&self) -> Vec<(String, String)> {
        self.defines.iter().rev().unique_by(|(name, _)| name).sorted().cloned().collect()
    }

    pub fn compile_options(&self) -> CompileOptions {
        CompileOptions {
            search_paths: self.search_paths.clone(),
            defines: self.macros(),
            externs: self.externs.iter().rev().cloned().collect(),
            language_version: self.language_version,
            allow_glsl: self.allow_glsl.unwrap_or_default(),
            experimental: self.experimental.unwrap_or_default(),
            unscoped_enums: self.unscoped_enums.unwrap_or_default(),
            no_short_circuit: self.no_short_circuit.unwrap_or_default(),
            unknown_image_formats: self.unknown_image_formats.unwrap_or_default(),
            discover: self.discover.unwrap_or(true),
        }
    }

    pub fn build(&self) -> Build {
        let mut targets = self.targets.clone().unwrap_or_default();
        for request in &mut targets {
            request.layout = self.layout.over(&request.layout);
            request.specialising = self.specialising.clone();
        }
        Build {
            macros: self.macros().into(),
            targets,
            layout: self.layout.clone(),
            specialising: self.specialising.clone(),
            extra_entry_points: self.extra_entry_points.clone(),
            restrictive_capability_check: self.restrictive_capability_check.unwrap_or_default(),
            ignore_capabilities: self.ignore_capabilities.unwrap_or_default(),
            warnings: self.warnings.clone(),
            ..Build::default()
        }
    }
}

/// The one of `named` that has this name, or else a plain target such as `wgsl`.
pub fn choose_target(name: &str, named: &[TargetRequest]) -> Option<TargetRequest> {
    let request = named.iter().find(|request| request.label() == name).cloned();
    request.or_else(|| capabilities::Target::named(name).map(TargetRequest::new))
}

/// A `-target` with its flags, over the settings' target of that name. `named` are all that the settings have, and
/// `active` those that they leave the file. None if it is a name of the settings' own, which the file is not built for.
pub(crate) fn over_named_target(
    flags: &TargetRequest,
    named: &[TargetRequest],
    active: &[TargetRequest],
) -> Option<TargetRequest> {
    let is_meant = |request: &&TargetRequest| request.label() == flags.label() && request.target == flags.target;
    let is_slangcs_name = flags.name.as_deref().is_none_or(|name| capabilities::Target::named(name).is_some());
    let candidates = if is_slangcs_name { named } else { active };
    let Some(below) = candidates.iter().find(is_meant) else {
        return is_slangcs_name.then(|| flags.clone());
    };
    Some(TargetRequest {
        name: below.name.clone(),
        profile: flags.profile.or(below.profile),
        capabilities: below.capabilities.iter().chain(&flags.capabilities).copied().unique().collect(),
        device: flags.device.clone().or_else(|| below.device.clone()),
        flag_features: [below.flag_features.as_slice(), &flags.flag_features].concat(),
        preserves_parameters: flags.preserves_parameters || below.preserves_parameters,
        layout: flags.layout.over(&below.layout),
        ..below.clone()
    })
}

/// The findings that cannot occur where the compiler sets every variable and field to zero.
pub const RULED_OUT_BY_ZEROING: [Code; 3] =
    [codes::VARIABLE_READ_UNSET, codes::VARIABLE_MAY_BE_UNSET, codes::FIELD_LEFT_UNSET];

/// `NAME` or `NAME=VALUE`. As in slangc, a bare name is defined as nothing.
pub fn parse_define(text: &str) -> (String, String) {
    let (name, value) = text.split_once('=').unwrap_or((text, ""));
    (name.trim().to_owned(), value.to_owned())
}

/// A value of `-std`.
pub fn parse_language_version(text: &str) -> Result<u32, String> {
    match text {
        "legacy" | "default" | "2018" => Ok(2018),
        "2025" => Ok(2025),
        "2026" | "latest" => Ok(2026),
        _ => Err(format!("unknown language version `{text}`; it may be 2018, 2025 or 2026")),
    }
}

/// Says that `name` is unknown, and names the closest of `known`, or else all of them.
pub fn unknown<'a>(kind: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known = known.into_iter().collect_vec();
    match closest(name, known.iter().copied()) {
        Some(closest) => format!("unknown {kind} `{name}`; did you mean `{closest}`?"),
        None if known.is_empty() => format!("unknown {kind} `{name}`"),
        None => format!("unknown {kind} `{name}`; it may be `{}`", known.join("`, `")),
    }
}

pub fn closest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let lowercase = name.to_lowercase();
    let distances = known.into_iter().map(|other| (strsim::osa_distance(&lowercase, &other.to_lowercase()), other));
    distances.filter(|&(distance, _)| distance <= name.len().div_ceil(3)).min().map(|(_, other)| other)
}

/// Gives a fault the fix that its message suggests. Serde passes on nothing but the text of an error.
pub(crate) fn with_respelling(db: &dyn Db, mut fault: Box<Finding>) -> Box<Finding> {
    let fix = || {
        let (before, meant) = fault.message.strip_suffix("`?")?.rsplit_once("`; did you mean `")?;
        let (wrong, place) = (before.rsplit_once('`')?.1, fault.location?);
        let start = usize::from(place.range.start()) + db.text(place.file)[place.range].find(wrong)?;
        Some(Fix::respelling(location(place.file, start..start + wrong.len()), meant))
    };
    let fix = fix();
    fault.offer(fix);
    fault
}

fn location(file: FileId, span: std::ops::Range<usize>) -> Location {
    Location { file, range: TextRange::new((span.start as u32).into(), (span.end as u32).into()) }
}

fn invalid(file: FileId, span: std::ops::Range<usize>, message: impl Into<String>) -> Box<Finding> {
    Box::new(Finding::new(codes::INVALID_SETTINGS, Severity::Error, message, Some(location(file, span))))
}
