"""`python -m mitodix_core` is the `mitodix` command."""

from .cli import program

raise SystemExit(program())
