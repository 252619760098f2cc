"""JSONC and frontmatter as editable trees. Knows nothing of OpenCode's fields."""
