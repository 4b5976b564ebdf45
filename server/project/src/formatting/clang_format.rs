//! The keys of a `.clang-format` that our formatter has too.

use camino::Utf8Path;
use formatter::{Braces, IndentStyle};
use yaml_rust2::{Yaml, YamlLoader};

use super::StyleLayer;
use crate::ProjectFiles;

/// As what clang-format takes Slang.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClangLanguage {
    /// It has Slang's attributes, generics and properties.
    CSharp,
    /// For a file with sections for other languages only, which clang-format would refuse for C#.
    Cpp,
}

pub struct ClangFormatFile {
    pub language: ClangLanguage,
    pub(super) style: StyleLayer,
    pub(super) disables_formatting: bool,
}

impl ClangFormatFile {
    /// The nearest one above a file.
    pub fn above(files: &dyn ProjectFiles, path: &Utf8Path) -> Result<Option<ClangFormatFile>, String> {
        for folder in path.ancestors().skip(1) {
            for name in [".clang-format", "_clang-format"] {
                if let Some(file) = ClangFormatFile::at(files, &folder.join(name))? {
                    return Ok(Some(file));
                }
            }
        }
        Ok(None)
    }

    /// None if there is no such file.
    pub fn at(files: &dyn ProjectFiles, path: &Utf8Path) -> Result<Option<ClangFormatFile>, String> {
        let Some(text) = files.peek(path) else { return Ok(None) };
        let sections = YamlLoader::load_from_str(&text).map_err(|error| format!("cannot read `{path}`: {error}"))?;
        let section = |language| sections.iter().find(|section| section["Language"].as_str() == language);
        let (language, own) = match (section(Some("CSharp")), section(Some("Cpp"))) {
            (None, Some(cpp)) => (ClangLanguage::Cpp, Some(cpp)),
            (csharp, _) => (ClangLanguage::CSharp, csharp),
        };
        let mut file = ClangFormatFile { language, style: StyleLayer::default(), disables_formatting: false };
        for section in section(None).into_iter().chain(own) {
            let base = section["BasedOnStyle"].as_str().unwrap_or_default();
            if base.eq_ignore_ascii_case("InheritParentConfig")
                && let Some(parent) = ClangFormatFile::above(files, path.parent().unwrap_or(path))?
            {
                (file.style, file.disables_formatting) = (parent.style, parent.disables_formatting);
            }
            file.style = written_style(section).over(predefined_style(base)).over(file.style);
            file.disables_formatting = section["DisableFormat"].as_bool().unwrap_or(file.disables_formatting);
        }
        Ok(Some(file))
    }
}

fn written_style(section: &Yaml) -> StyleLayer {
    let width = |key: &str| usize::try_from(section[key].as_i64()?).ok();
    let indent_style = match &section["UseTab"] {
        Yaml::BadValue => None,
        value if is_on(value) => Some(IndentStyle::Tabs),
        _ => Some(IndentStyle::Spaces),
    };
    let braces = match section["BreakBeforeBraces"].as_str() {
        Some("Allman") => Some(Braces::Allman),
        Some("Attach") => Some(Braces::Attach),
        Some("Custom") => Some(custom_braces(&section["BraceWrapping"])),
        // The other styles place some braces one way and some another.
        Some(_) => Some(Braces::Keep),
        None => None,
    };
    StyleLayer { indent_style, indent_width: width("IndentWidth"), tab_width: width("TabWidth"), braces }
}

fn custom_braces(wrapping: &Yaml) -> Braces {
    match ["AfterFunction", "AfterStruct", "AfterControlStatement", "BeforeElse"].map(|key| is_on(&wrapping[key])) {
        [true, true, true, true] => Braces::Allman,
        [false, false, false, false] => Braces::Attach,
        _ => Braces::Keep,
    }
}

/// Several keys were booleans before they had more values.
fn is_on(value: &Yaml) -> bool {
    match value {
        Yaml::Boolean(is_on) => *is_on,
        Yaml::String(word) => !matches!(word.as_str(), "Never" | "MultiLine"),
        _ => false,
    }
}

fn predefined_style(name: &str) -> StyleLayer {
    let (indent_width, braces) = match name.to_ascii_lowercase().as_str() {
        "llvm" | "google" | "chromium" => (2, Braces::Attach),
        "mozilla" | "gnu" => (2, Braces::Keep),
        "webkit" => (4, Braces::Keep),
        "microsoft" => (4, Braces::Allman),
        _ => return StyleLayer::default(),
    };
    let indent_style = Some(IndentStyle::Spaces);
    StyleLayer { indent_style, indent_width: Some(indent_width), tab_width: None, braces: Some(braces) }
}
