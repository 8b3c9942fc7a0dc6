"""Plain tables from any provider, and kloppy's objects, which come in through them."""
