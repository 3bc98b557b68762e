"""The formula language: one parser, one interpreter, and two algebras (symbolic and arrays)."""
