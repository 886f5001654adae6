"""The default method. docs/context-method.md states its model."""
