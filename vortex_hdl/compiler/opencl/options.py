"""OpenCL's build options. Only these reach clang, so that no option can load a plug-in or write a file."""

import os
import re
import shlex

from ...errors import InputError
from ..lowering.binary import BuildError
from ..lowering.pipeline import UNOPTIMISED

LANGUAGE_VERSIONS = ("CL1.0", "CL1.1", "CL1.2", "CL3.0")

_MATH = (
    "-cl-denorms-are-zero", "-cl-no-signed-zeros", "-cl-unsafe-math-optimizations", "-cl-finite-math-only",
    "-cl-fast-relaxed-math",
)  # fmt: skip
_FOR_CLANG = (*_MATH[1:], "-cl-mad-enable", "-cl-single-precision-constant", "-w")
# These allow or ask for something that is so anyway, or that changes no result.
_NO_EFFECT = (
    "-cl-denorms-are-zero", "-cl-fp32-correctly-rounded-divide-sqrt", "-cl-kernel-arg-info",
    "-cl-strict-aliasing", "-cl-uniform-work-group-size", "-cl-no-subgroup-ifp",
)  # fmt: skip
_TRANSLATED = {"-g": ["-g"], "-cl-opt-disable": ["-Xclang", "-default-function-attr", "-Xclang", UNOPTIMISED]}
_FOR_LINKING = (*_MATH, "-cl-no-subgroup-ifp", "-create-library", "-enable-link-options")


def compiler_flags(options: str) -> list[str]:
    """Clang's flags for a string of compiler options. Directories become absolute."""
    flags = []
    words = iter(_split(options))
    for word in words:
        if word[:2] in ("-D", "-U", "-I"):
            value = word[2:] or next(words, "")
            if not value:
                raise InputError(f"The build option {word} needs a value")
            flags.append(word[:2] + (os.path.abspath(value) if word[:2] == "-I" else value))
        elif word.startswith("-cl-std="):
            flags.append(_language(word))
        elif word in _FOR_CLANG or re.fullmatch(r"-W[a-z][-\w=+#]*", word):
            flags.append(word)
        elif word in _TRANSLATED:
            flags += _TRANSLATED[word]
        elif word not in _NO_EFFECT:
            raise InputError(f"Unknown build option {word!r}")
    return flags


def creates_library(options: str) -> bool:
    """Checks a string of linker options."""
    words = _split(options)
    for word in words:
        if word not in _FOR_LINKING:
            raise InputError(f"Unknown link option {word!r}")
    if "-enable-link-options" in words and "-create-library" not in words:
        raise InputError("The link option -enable-link-options needs -create-library")
    return "-create-library" in words


def _language(word: str) -> str:
    version = word.partition("=")[2].upper()
    problem = f"{word} is not supported; the versions are {', '.join(LANGUAGE_VERSIONS)}"
    if version == "CL2.0":
        raise BuildError(f"error: {problem}\n")
    if version not in LANGUAGE_VERSIONS:
        raise InputError(problem)
    return f"-cl-std={version}"


def _split(options: str) -> list[str]:
    if not isinstance(options, str) or "\0" in options:
        raise InputError(f"Build options must be text, such as '-D N=4', not {options!r}")
    # This is no shell: only double quotes group, so -DV='1' and a path with backslashes stay as they are.
    words = shlex.shlex(options, posix=True)
    words.whitespace_split, words.commenters, words.quotes, words.escape = True, "", '"', ""
    try:
        return list(words)
    except ValueError as error:
        raise InputError(f"Cannot read the build options {options!r}: {str(error).lower()}") from None
