"""Personal assignments: set them from a roster, and mark them into a gradebook."""
