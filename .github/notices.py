#!/usr/bin/env python3
"""Prints the licences' notices of all that goes into the program and the workbench. Build the workbench first."""

import json
import re
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PAGE = ROOT / "crates/workbench/page"
NOTICE = re.compile(r"(un)?licen[cs]e|copying|copyright|notice", re.IGNORECASE)
OPENING = """\
oddsmith and its workbench are built with Rust's standard library (MIT OR Apache-2.0) and the packages below.
Each notice stands once, after the packages that it covers."""

# A package's name and version, its folder, and what it declares of its licence.
Package = tuple[str, Path, str]


def cargo(*words: str) -> str:
    return subprocess.run(["cargo", *words, "--locked"], cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True).stdout


def crates() -> Iterator[Package]:
    tree = "tree -p oddsmith -p oddsmith-workbench --edges normal,no-proc-macro --target all --prefix none"
    linked = {" ".join(line.split()[:2]) for line in cargo(*tree.split()).splitlines()}
    for crate in json.loads(cargo("metadata", "--format-version", "1"))["packages"]:
        name = f"{crate['name']} v{crate['version']}"
        if crate["source"] and name in linked:
            authors = "".join(f"\nCopyright {author}" for author in crate["authors"])
            yield name, Path(crate["manifest_path"]).parent, crate["license"] + authors


def scripts() -> Iterator[Package]:
    for path, package in json.loads((PAGE / "package-lock.json").read_text())["packages"].items():
        if path and not package.get("dev"):
            if not (PAGE / path).is_dir():
                raise SystemExit(f"{path} is not installed: run crates/workbench/build first")
            yield f"{path.rpartition('node_modules/')[2]} v{package['version']}", PAGE / path, package["license"]


def notices(folder: Path) -> list[str]:
    """Those of inner folders too, where a crate keeps a C library or a font."""
    files = (file for file in folder.rglob("*") if NOTICE.match(file.name) and file.suffix != ".rs")
    return [file.read_text(encoding="utf-8", errors="replace").strip() for file in sorted(files) if file.is_file()]


def main() -> None:
    covered: dict[str, list[str]] = defaultdict(list)
    for name, folder, declared in [*crates(), *scripts()]:
        for text in dict.fromkeys(notices(folder)) or [f"Published with no notice, under: {declared}"]:
            covered[text].append(name)
    covered[(ROOT / "crates/report/FONT-LICENSE").read_text(encoding="utf-8").strip()].append("The DejaVu fonts")
    print(OPENING)
    for text, names in covered.items():
        print(f"\n{'=' * 79}\n{', '.join(names)}\n{'-' * 79}\n{text}")


if __name__ == "__main__":
    main()
