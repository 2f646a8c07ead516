#!/usr/bin/env python3
"""Packs one system's archive of a release: the program, the workbench, the scenarios, the manual and the notices."""

import argparse
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SHIPPED = ["README.md", "CHANGELOG.md", "LICENSE-*", "crates/report/FONT-LICENSE", "docs", "reports", "scenarios/*.md"]
SHIPPED += ["scenarios/*/*"]
LINK = re.compile(r"""(?:\]\(|src=")([^)"#:]+)[)"#]""")
CODE = re.compile(r"`[^`]*`")


def broken_links(folder: Path) -> list[str]:
    return [
        f"{page.relative_to(folder)}: {link}"
        for page in sorted(folder.rglob("*.md"))
        for link in LINK.findall(CODE.sub("", page.read_text(encoding="utf-8")))
        if not (page.parent / link).exists()
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("system", help="such as linux-x64")
    parser.add_argument("program", type=Path, help="oddsmith or oddsmith.exe, built for that system")
    parser.add_argument("workbench", type=Path, help="a folder with index.html and NOTICES.txt")
    parser.add_argument("out", type=Path, help="the folder for the archive")
    args = parser.parse_args()

    # Only what is under version control, so that no report or draft of the packer's own goes out.
    tracked = subprocess.check_output(["git", "ls-files", "-z", *SHIPPED], cwd=ROOT, text=True).split("\0")[:-1]
    files = {name: ROOT / name for name in tracked}
    files[args.program.name] = args.program
    files["workbench.html"] = args.workbench / "index.html"
    files["NOTICES.txt"] = args.workbench / "NOTICES.txt"
    with tempfile.TemporaryDirectory() as stage:
        folder = Path(stage, f"oddsmith-{args.system}")
        for name, source in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, folder / name)
        (folder / args.program.name).chmod(0o755)
        if broken := broken_links(folder):
            raise SystemExit("\n".join(["The manual links to files that the archive lacks:", *broken]))
        kind = "zip" if args.program.suffix == ".exe" else "gztar"
        print(shutil.make_archive(str(args.out.resolve() / folder.name), kind, stage, folder.name))


if __name__ == "__main__":
    main()
