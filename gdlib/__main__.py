"""`python -m gdlib` is the `gdlib` command."""

from gdlib.cli import main

raise SystemExit(main())
