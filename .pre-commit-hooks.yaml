# A change to a module or to the settings can break any shader, so both hooks check the whole project.

- id: slang-analyzer
  name: slang-analyzer
  description: Check Slang shaders against the project's targets. Builds slang-analyzer, which needs Rust.
  language: python
  entry: slang-analyzer check
  files: &files (\.(slang|slangh|hlsl|hlsli)|(^|/)(slang-analyzer\.toml|slangdconfig\.json))$
  pass_filenames: false

- id: slang-analyzer-installed
  name: slang-analyzer
  description: Check Slang shaders against the project's targets, with the slang-analyzer on the PATH.
  language: system
  entry: slang-analyzer check
  files: *files
  pass_filenames: false
