"""Compile every .pyx under src/. TERMSPACE_CHECKED=1 makes the build for finding faults."""

import multiprocessing
import os
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

CHECKED = os.environ.get("TERMSPACE_CHECKED") == "1"
BUILD = "build/checked" if CHECKED else "build"  # so that neither reuses the other's objects
SHARED = "termspace._base._cython"  # Cython's own helpers, compiled once instead of in each module
CPUS = os.cpu_count() or 1

DIRECTIVES = {
    "language_level": 3,
    "boundscheck": CHECKED,
    "initializedcheck": CHECKED,
    "wraparound": False,
    "cdivision": True,
    "auto_pickle": False,
    "show_performance_hints": not CHECKED,
}
# Cython's bounds checks do not cover raw pointers.
SANITIZERS = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]


def flags(compiler: str) -> tuple[list[str], list[str]]:
    """For compiling and for linking. Fused multiply-add would round differently on each path."""
    if compiler == "msvc":
        return ["/O2", "/fp:precise"], []
    if CHECKED:
        return ["-O1", "-g1", "-ffp-contract=off", *SANITIZERS], SANITIZERS
    return ["-O3", "-g0", "-ffp-contract=off"], []


class BuildExtensions(build_ext):
    """Runs Cython only when compiling, so that metadata and the sdist cost nothing."""

    def build_extensions(self) -> None:
        # A worker that is not forked would run this file again.
        forks = multiprocessing.get_start_method() == "fork"
        os.makedirs(BUILD, exist_ok=True)
        translated = cythonize(
            self.extensions,
            build_dir=f"{BUILD}/cython",
            include_path=["src"],
            compiler_directives=DIRECTIVES,
            shared_utility_qualified_name=SHARED,
            nthreads=CPUS if forks else 0,
        )
        sources = {extension.name: extension.sources for extension in translated}
        for extension in self.extensions:
            extension.sources = sources[extension.name]
            extension.extra_compile_args, extension.extra_link_args = flags(
                self.compiler.compiler_type
            )
        super().build_extensions()


setup(
    ext_modules=[
        Extension(
            ".".join(path.relative_to("src").with_suffix("").parts),
            [path.as_posix()],
            include_dirs=["src/termspace"],
            depends=[header.as_posix() for header in Path("src").rglob("*.h")],
            define_macros=[("TERMSPACE_PORTABLE", "1")] if CHECKED else [],
        )
        for path in sorted(Path("src").rglob("*.pyx"))
    ]
    + [Extension(SHARED, [f"{BUILD}/_cython.c"])],
    cmdclass={"build_ext": BuildExtensions},
    options={"build": {"build_base": BUILD}, "build_ext": {"parallel": CPUS}},
)
