"""Keeps the names in C++ files from clashing, by what the files declare.

names.py units SOURCE...  prints the unit that each source is compiled in, as a CMake list.
names.py check FILE...    refuses a type or inline name that two files define, since the linker
                          would silently keep one of them.

Run it in the project's root. It relies on clang-format, which starts a line with each declaration
in a namespace.
"""
import functools
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

NOT_CODE = re.compile(r'''//[^\n]*|/\*.*?\*/|R"(\w*)\(.*?\)\1"|"(?:\\.|[^"\\\n])*"|'\\?.'|'''
                      r'^#(?:\\\n|[^\n])*|\[\[[\w:, ]+\]\]\s*', re.DOTALL | re.MULTILINE)
# A namespace's start or end, or a declaration up to the end of its name.
STATEMENT = re.compile(
    r'^namespace ([\w:]*) ?\{|^(\})namespace|^(?:template <(?:[^<>]|<[^<>]*>)*>\s+)?'
    r'(?=[\w:])(?![A-Z_]+\()((?:[\w\s:*&,]|<(?:[^<>;]|<[^;]*?>)*>)+?)\s*([(={;\[]|: )',
    re.MULTILINE)
# Reading the headers again is most of what a small unit costs, to the compiler and to clang-tidy.
# Larger units than this would leave cores idle.
LINES_IN_UNIT = 5000


@dataclass(frozen=True)
class Declaration:
    namespace: str
    name: str
    # In an unnamed namespace, or static.
    private: bool
    # A definition that the linker merges with any other of its name.
    merged: bool


def text(file: Path) -> str:
    # What protoc writes does not exist yet, and has names of its own.
    return "" if file.name.endswith(".pb.cc") else file.read_text(encoding="utf-8")


@functools.cache
def code(file: Path) -> str:
    """Without comments, literals and directives. A namespace ends with "}namespace"."""
    marked = re.sub(r"^(namespace .*\{\n.*\n\})$", r"\1  // namespace", text(file), flags=re.M)
    return NOT_CODE.sub("", marked.replace("\n}  // namespace", "\n}namespace //"))


def declarations(file: Path) -> Iterator[Declaration]:
    scopes: list[str] = []
    for match in STATEMENT.finditer(code(file)):
        opened, closed, head, after = match.groups()
        if opened is not None:
            scopes.append(opened)
        elif closed:
            scopes.pop()
        elif not (name := re.findall(r"[\w:]+", head.removesuffix(" final"))[-1]).count("::"):
            words = head.split()
            private = "" in scopes or "static" in words
            is_type = words[0] in ("class", "struct", "union", "enum") and after in ("{", ": ")
            is_inline = "inline" in words or ("constexpr" in words and after == "(")
            yield Declaration("::".join(filter(None, scopes)), name, private,
                              not private and (is_type or is_inline))
            if words[0] == "enum" and is_type and "class" not in words:
                body = match.string[match.start():].partition("}")[0]
                for value in re.findall(r"[{,]\s*(\w+)", body):
                    yield Declaration("::".join(filter(None, scopes)), value, private, False)


@functools.cache
def headers(file: Path) -> frozenset[Path]:
    """The project's headers that a file includes, directly or not."""
    named = map(Path, re.findall(r'^#include "(.+\.h)"', text(file), re.MULTILINE))
    direct = frozenset(filter(Path.exists, named))
    return direct.union(*map(headers, direct))


@functools.cache
def private_names(source: Path) -> set[str]:
    macros = re.findall(r"^#define (\w+)", text(source), re.MULTILINE)
    return {found.name for found in declarations(source) if found.private}.union(macros)


@functools.cache
def declared_names(file: Path) -> set[str]:
    return {found.name for found in declarations(file)}


@functools.cache
def names_at_risk(source: Path) -> set[str]:
    """What another file's private name could hide, overload or redefine."""
    spelled = set(re.findall(r"(?<![\w.])(?<!::)(?<!->)[A-Za-z_]\w*", code(source)))
    return spelled.union(private_names(source), *map(declared_names, headers(source)))


def clash(a: Path, b: Path) -> bool:
    return bool(private_names(a) & names_at_risk(b) or private_names(b) & names_at_risk(a))


def units(sources: list[Path]) -> Iterator[str]:
    """Each source joins the first unit that has room, and in which it clashes with no other."""
    lines = {source: text(source).count("\n") for source in sources}
    groups: list[list[Path]] = []

    def fits(source: Path, group: list[Path]) -> bool:
        # A Highway file includes itself once for each instruction set.
        return (not any(each.name.endswith("_simd.cc") for each in (source, *group))
                and sum(lines[each] for each in group) < LINES_IN_UNIT
                and not any(clash(source, other) for other in group))

    for source in sources:
        index = next((i for i, group in enumerate(groups) if fits(source, group)), len(groups))
        if index == len(groups):
            groups.append([])
        groups[index].append(source)
        yield re.sub(r"\W", "_", str(groups[index][0].with_suffix("")))


def faults(files: list[Path]) -> Iterator[str]:
    defined: dict[str, Path] = {}
    for file in files:
        for found in declarations(file):
            name = f"{found.namespace}::{found.name}"
            if found.merged and defined.setdefault(name, file) != file:
                yield f"{file}: {name} is also defined in {defined[name]}"


if __name__ == "__main__":
    if sys.argv[1] == "units":
        print(";".join(units([Path(name) for name in sys.argv[2:]])), end="")
    else:
        sys.exit("\n".join(faults([Path(name) for name in sys.argv[2:]])) or None)
