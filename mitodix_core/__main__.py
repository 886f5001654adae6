"""`python -m mitodix_core` is the `mitodix` command."""

from .cli import main

raise SystemExit(main())
