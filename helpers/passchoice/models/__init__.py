"""Models of whether a pass is suboptimal, and how they are scored on matches they never saw."""
