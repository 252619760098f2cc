# Both hooks look at the whole repository, because the files of a project only make sense together.
- id: ocmigrate-check
  name: OpenCode configuration is native V2
  description: Fails if V1 syntax remains, or if a restriction or an agent is dead on V2.
  entry: ocmigrate --check
  language: python
  files: &files (^|/)(opencode\.jsonc?$|\.?opencode/|\.(claude|agents)/skills/)
  types: []
  pass_filenames: false

- id: ocmigrate
  name: Migrate OpenCode configuration to native V2
  description: Rewrites V1 syntax in place, with a backup that `ocmigrate undo` restores.
  entry: ocmigrate --write --no-global
  language: python
  files: *files
  types: []
  pass_filenames: false
