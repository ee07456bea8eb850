//! Facts to resolved modules, symbols and edges; cycles and boundaries.
