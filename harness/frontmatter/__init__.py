"""The frontmatter of skills and agents: a strict reader for its YAML, and the checks behind `harness validate`."""
