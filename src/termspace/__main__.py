"""`python -m termspace` is the `termspace` command."""

from termspace.cli import main

if __name__ == "__main__":
    main()
