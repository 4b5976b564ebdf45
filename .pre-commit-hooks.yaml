# A change to a module or to the settings can break any shader, so the checking hooks take the whole project.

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

- id: slang-analyzer-format
  name: slang-analyzer format
  description: Format Slang shaders. Builds slang-analyzer, which needs Rust.
  language: python
  entry: slang-analyzer format
  files: &shaders \.(slang|slangh|hlsl|hlsli)$
  require_serial: true

- id: slang-analyzer-format-installed
  name: slang-analyzer format
  description: Format Slang shaders, with the slang-analyzer on the PATH.
  language: system
  entry: slang-analyzer format
  files: *shaders
  require_serial: true
