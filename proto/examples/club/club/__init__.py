"""A games club on Parlor. docs/backend/README.md walks through it."""
