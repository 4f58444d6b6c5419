"""The compiler: text, syntax tree, checking, IR, analyses and two back ends. docs/architecture.md follows a rule."""
