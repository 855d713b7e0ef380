"""The lessons, and the lattice that a teacher types."""
