"""One module for each command, imported only when it is needed.

`length_bias.py` is `termspace length-bias`, and holds a click command named `command`. Its
docstring is the help, and ends with an example. A mistake is reported by raising `ValueError` or a
`TermspaceError`. Shared parts are in `options`, `sources` and `output`.
"""
