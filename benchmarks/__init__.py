"""Measurements of the course against its targets and its peers. See docs/performance.md."""
