//! The flags of a pasted slangc command line. Their order matters and they take one dash, so clap never sees them.

mod others;
mod targets;
mod warnings;

use anyhow::{Context, anyhow, bail};
use camino::Utf8Path;
use capabilities::{Profile, Stage};
use portability::{Code, NamedEntryPoint, Specialisation, codes};
use project::settings::{Layer, RULED_OUT_BY_ZEROING, closest, parse_define, parse_language_version};

use self::others::Effect;
use self::targets::TargetFlags;

pub(super) const HELP: &str = "\
slangc's flags, with one dash or two:
  -I <DIR>                       Seek imports and includes there
  -D <NAME[=VALUE]>              Define a macro
  -target <TARGET>               hlsl, glsl, spirv, metal, wgsl, cuda, cpp or a name in the settings; may be repeated
  -profile <PROFILE>             For the -target before it
  -capability <A[+B]>            For the -target before it
  -device <DEVICE>               Ours, for the -target before it: such as vulkan-1.3, android-2022,
                                 FILE[#PROFILE], webgpu, d3d12-12_0 or apple7; then any +FEATURE or +LIMIT=N
  -entry <NAME>                  Check only this entry point; may be repeated
  -stage <STAGE>                 For the -entry before it
  -specialize <TYPE|VALUE>       The next argument of the -entry before it; or write -entry 'main<TYPE>'
  -conformance <TYPE:INTERFACE>  A type that is linked in for dynamic dispatch
  -extern <NAME=VALUE>           Ours: the value of an extern constant, or the type for an extern struct
  -variant <NAME|A=1,B=2>        Ours: check only these of the settings' variants
  -std <VERSION>                 2018, 2025 or 2026
  -warnings-as-errors <all|IDS>  Make warnings errors
  -warnings-disable <IDS>        Drop warnings, by number or name; also -Wno-<ID>
  -matrix-layout-row-major       As Slang's API does by default; slangc's default is column-major
  -fvk-use-scalar-layout         Or -c- or -dx-; for the -target before it
  -fvk-t-shift <N> <SPACE|all>   Or -b-, -u- or -s-
  -fvk-bind-globals <N> <SET>    Bind the buffer of loose globals there
  -allow-glsl, -experimental-feature, -unscoped-enum, -restrictive-capability-check, -ignore-capabilities,
  -zero-initialize, -preserve-params, -disable-short-circuit, -default-image-format-unknown, -emit-spirv-via-glsl
All its other flags are accepted. Nothing is compiled or written.";

/// For suggestions.
const MEANINGFUL: &str = "target profile capability device entry stage std lang warnings-as-errors warnings-disable \
    allow-glsl experimental-feature unscoped-enum restrictive-capability-check ignore-capabilities \
    matrix-layout-row-major matrix-layout-column-major zero-initialize preserve-params disable-short-circuit \
    default-image-format-unknown emit-spirv-via-glsl incomplete-library specialize conformance extern variant";

/// What `-disable-non-essential-validations` takes from the front end, beside the checks of unset variables. The later
/// checks that it skips stay, since what they find does not run.
const NON_ESSENTIAL: [Code; 10] = [
    codes::OUT_PARAMETER_READ_UNSET,
    codes::OUT_PARAMETER_LEFT_UNSET,
    codes::MISSING_RETURN,
    codes::SHIFT_BEYOND_WIDTH,
    codes::CONSTEXPR_OPERATION,
    codes::CONSTEXPR_ARGUMENT,
    codes::DERIVATIVE_LOST_IN_CALL,
    codes::DERIVATIVE_LOST_IN_ARGUMENT,
    codes::DERIVATIVE_LOST_IN_STORE,
    codes::UNBOUNDED_DIFFERENTIABLE_LOOP,
];

#[derive(Debug, Default)]
pub(super) struct SlangcFlags {
    /// Its search paths are as written, and it has no targets yet.
    pub(super) layer: Layer,
    pub(super) targets: TargetFlags,
    pub(super) entry_points: Vec<NamedEntryPoint>,
    /// The other flags that can change what the compiler says, which `--verify` passes on. None names a file.
    pub(super) compiler_flags: Vec<String>,
    /// For the user, about flags that do not do here what they do in slangc.
    pub(super) notes: Vec<String>,
}

#[derive(Default)]
struct Parser {
    flags: SlangcFlags,
    /// What was given before any `-entry`.
    early_stage: Option<Stage>,
    /// From `-W`, which wins over `-Wno-` wherever it stands.
    enabled_warnings: Vec<String>,
}

impl SlangcFlags {
    /// Takes slangc's flags from `words`, and adds the others to `rest`.
    pub(super) fn extract(words: Vec<String>, rest: &mut Vec<String>) -> anyhow::Result<SlangcFlags> {
        let mut parser = Parser::default();
        let mut words = words.into_iter();
        while let Some(word) = words.next() {
            let name = word.strip_prefix("--").or(word.strip_prefix('-'));
            match name {
                Some("") if word == "--" => rest.extend(std::iter::once(word).chain(words.by_ref())),
                None | Some("" | "h") => rest.push(word),
                Some("help") => rest.push("--help".to_owned()),
                Some(name) if parser.take(name, &mut words)? => {}
                Some(name) => match closest(name, MEANINGFUL.split_ascii_whitespace()) {
                    Some(flag) => bail!("unknown flag `{word}`; did you mean `-{flag}`?"),
                    None if word.starts_with("--") => rest.push(word),
                    None => bail!("unknown flag `{word}`; `--help` lists the flags"),
                },
            }
        }
        parser.finish()
    }
}

impl Parser {
    /// False if slangc has no such flag.
    fn take(&mut self, flag: &str, words: &mut impl Iterator<Item = String>) -> anyhow::Result<bool> {
        let (name, mut attached) = match flag.split_at_checked(1) {
            Some((name @ ("I" | "D"), glued)) if !glued.is_empty() => (name, Some(glued)),
            _ => flag.split_once('=').map_or((flag, None), |(name, value)| (name, Some(value))),
        };
        let SlangcFlags { layer, targets, entry_points, compiler_flags, notes } = &mut self.flags;
        if layer.layout.take_flag(name, words).map_err(|fault| anyhow!(fault))? {
            targets.take_packing(&mut layer.layout);
            return Ok(true);
        }
        let mut value = || {
            let value = attached.take().map(str::to_owned).or_else(|| words.next());
            value.with_context(|| format!("`-{name}` needs a value"))
        };
        let mut values = Vec::new();
        // A large project's command line is nearly all macros and search paths.
        let other = if matches!(name, "I" | "D") { None } else { others::lookup(name) };
        let effect = match other {
            Some((count, effect)) => {
                values = (0..count).map(|_| value()).collect::<anyhow::Result<_>>()?;
                Some(effect)
            }
            None => None,
        };
        if matches!(effect, Some(Effect::PassedOn | Effect::NotFollowed)) {
            compiler_flags.push(format!("-{name}"));
            compiler_flags.extend(values.iter().cloned());
        }
        notes.extend(effect.and_then(|effect| effect.note(name)));
        match name {
            "I" => layer.search_paths.push(value()?.into()),
            "r" => layer.search_paths.extend(Utf8Path::new(&value()?).parent().map(Utf8Path::to_owned)),
            "D" => layer.defines.push(parse_define(&value()?)),
            "target" => targets.add(value()?),
            "profile" => self.set_profile(&value()?)?,
            "capability" => targets.add_capabilities(value()?.split('+'))?,
            "device" => targets.set_device(value()?)?,
            "o" => targets.note_output(&value()?),
            "entry" => {
                let name = value()?;
                layer.specialising.entry_points.push(Specialisation::new(&name));
                entry_points.push(NamedEntryPoint { name, stage: None });
            }
            "specialize" => {
                let entry = layer.specialising.entry_points.last_mut();
                entry.context("`-specialize` must follow the `-entry` that it is for")?.arguments.push(value()?);
            }
            "conformance" => {
                layer.specialising.conformances.push(value()?.parse().map_err(anyhow::Error::msg::<String>)?)
            }
            "extern" => match parse_define(&value()?) {
                (name, given) if given.is_empty() => bail!("`-extern {name}` needs a value, as in `{name}=true`"),
                pair => layer.externs.push(pair),
            },
            "variant" => layer.variant = Some(layer.variant.take().map_or(String::new(), |it| it + ",") + &value()?),
            "stage" => self.set_stage(value()?.parse()?),
            "std" => layer.language_version = Some(parse_language_version(&value()?).map_err(|fault| anyhow!(fault))?),
            "lang" => layer.allow_glsl = (value()? == "glsl").then_some(true).or(layer.allow_glsl),
            "allow-glsl" => layer.allow_glsl = Some(true),
            "experimental-feature" => layer.experimental = Some(true),
            "unscoped-enum" => layer.unscoped_enums = Some(true),
            "disable-short-circuit" => layer.no_short_circuit = Some(true),
            "default-image-format-unknown" => layer.unknown_image_formats = Some(true),
            "restrictive-capability-check" => layer.restrictive_capability_check = Some(true),
            "ignore-capabilities" => layer.ignore_capabilities = Some(true),
            "zero-initialize" => layer.warnings.skipped.extend(RULED_OUT_BY_ZEROING),
            "disable-non-essential-validations" => {
                layer.warnings.skipped.extend(RULED_OUT_BY_ZEROING.into_iter().chain(NON_ESSENTIAL));
            }
            "incomplete-library" => layer.warnings.skipped.push(codes::MISSING_BODY),
            "warnings-as-errors" => layer.warnings.as_errors.extend(warnings::list(&value()?)?),
            "warnings-disable" => layer.warnings.disabled.extend(warnings::list(&value()?)?),
            _ if effect.is_some() => targets.take_flag(name, &values),
            _ if name.starts_with("Wno-") => layer.warnings.disabled.extend(warnings::list(&name["Wno-".len()..])?),
            _ if name.starts_with('W') => self.enabled_warnings.extend(warnings::list(&name[1..])?),
            _ if name.starts_with('X') && name.ends_with("...") => drop(words.find(|word| word == "-X.")),
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// A profile, and maybe capabilities after it.
    fn set_profile(&mut self, text: &str) -> anyhow::Result<()> {
        let mut names = text.split('+');
        let profile: Profile = names.next().unwrap_or_default().parse()?;
        self.flags.targets.set_profile(profile);
        if let Some(stage) = profile.stage() {
            self.set_stage(stage);
        }
        self.flags.targets.add_capabilities(names)
    }

    fn set_stage(&mut self, stage: Stage) {
        *self.flags.entry_points.last_mut().map_or(&mut self.early_stage, |entry| &mut entry.stage) = Some(stage);
    }

    fn finish(self) -> anyhow::Result<SlangcFlags> {
        let Parser { mut flags, early_stage, enabled_warnings } = self;
        flags.targets.finish(&mut flags.layer.layout, &mut flags.notes)?;
        flags.layer.warnings.disabled.retain(|code| !enabled_warnings.contains(code));
        match (flags.entry_points.as_mut_slice(), early_stage) {
            (_, None) => {}
            ([], stage) => flags.entry_points.push(NamedEntryPoint { name: "main".to_owned(), stage }),
            ([only], stage) => only.stage = only.stage.or(stage),
            _ => bail!("with several entry points, `-stage` must follow the `-entry` that it is for"),
        }
        Ok(flags)
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;
    use portability::TargetRequest;

    use super::*;

    fn extract(line: &str) -> anyhow::Result<(SlangcFlags, String)> {
        let mut rest = Vec::new();
        let flags = SlangcFlags::extract(line.split(' ').map(str::to_owned).collect(), &mut rest)?;
        Ok((flags, rest.join(" ")))
    }

    fn targets(line: &str) -> String {
        let describe =
            |request: &TargetRequest| format!("{} {:?} {:?}", request.target, request.profile, request.capabilities);
        extract(line).unwrap().0.targets.requests(&[]).unwrap().unwrap_or_default().iter().map(describe).join("; ")
    }

    #[test]
    fn a_profile_and_capabilities_go_to_the_target_before_them() {
        assert_eq!(
            targets("-target dxil -profile sm_6_6+hlsl_nvapi --target=spirv -capability spvRayQueryKHR"),
            "hlsl Some(sm_6_6) [hlsl_nvapi]; spirv None [spvRayQueryKHR]"
        );
        assert_eq!(targets("-profile spirv_1_5 -o out.spv"), "spirv Some(spirv_1_5) []");
        assert!(extract("-profile sm_6_0 -target hlsl -target spirv").is_err());
    }

    #[test]
    fn flags_for_code_generation_are_dropped_with_their_values() {
        let line = "a.slang -O2 -g -fvk-b-shift 1 0 -Xdxc -Vd -Xdxc... -a -b -X. -dxc-path p --format json b.slang";
        assert_eq!(extract(line).unwrap().1, "a.slang --format json b.slang");
    }

    #[test]
    fn macros_may_be_glued() {
        let defines = extract("-DA -D B=x=y -DC=1").unwrap().0.layer.defines;
        assert_eq!(defines.iter().map(|(name, value)| format!("{name}:{value}")).join(" "), "A: B:x=y C:1");
    }

    #[test]
    fn a_stage_alone_is_for_main() {
        let entry_points = extract("-profile cs_6_0").unwrap().0.entry_points;
        assert_eq!(entry_points, [NamedEntryPoint { name: "main".to_owned(), stage: Some(Stage::Compute) }]);
    }
}
