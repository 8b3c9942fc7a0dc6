"""Find, fetch and read SkillCorner's files. No other code knows their columns or layouts."""
