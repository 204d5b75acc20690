"""Puts the licences of all the code that a wheel carries inside it.

notices.py CONDA_PREFIX FOLDER WHEEL...

FOLDER gets the wheels, and the notices of the packages that are built with Debian's libraries.
"""

import importlib.metadata
import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

NAME = "THIRD-PARTY-NOTICES"
# Code that is compiled in shows as no file, so it is listed: by conda's name, and by Debian's.
HEADERS = {
    "cli11": "libcli11-dev",
    "eigen": "libeigen3-dev",
    "fast_float": "libfast-float-dev",
    "libboost-headers": "libboost1.81-dev",
    "nlohmann_json": "nlohmann-json3-dev",
    "tomlplusplus": "libtomlplusplus-dev",
}
RUNTIME = ["libstdcxx"]
FROM_DEBIAN = [
    "libcsv-dev",
    "libfmt-dev",
    "libhwy-dev",
    "libjs-chart.js",
    "liblbfgspp-dev",
    "librandom123-dev",
    "libtbb-dev",
]


def section(title: str, paths: Iterable[Path]) -> str:
    texts = [path.read_text(errors="replace") for path in sorted(paths) if path.is_file()]
    if not texts:
        raise SystemExit(f"found no licence for {title}")
    return "\n".join([f"\n== {title} ==\n", *texts])


def of_debian(packages: Iterable[str]) -> str:
    """Debian's notices only point to the common licences, so those are added."""
    notices = "".join(
        section(
            f"{name} (source: https://packages.debian.org/bookworm/{name})",
            [Path("/usr/share/doc", name, "copyright")],
        )
        for name in packages
    )
    named = re.findall(r"/usr/share/common-licenses/[\w.-]*\w", notices)
    common = sorted({*named, "/usr/share/common-licenses/LGPL-2.1"})  # libcsv's does not name it
    return notices + "".join(section(path, [Path(path)]) for path in common)


def of_conda(prefix: Path, libraries: Iterable[Path]) -> str:
    packages = [json.loads(path.read_text()) for path in prefix.glob("conda-meta/*.json")]
    owners = {
        re.sub(r"\.so.*", "", file): p["name"]
        for p in packages
        for file in p["files"]
        if re.match(r"lib/[^/]*\.so", file)
    }
    # auditwheel puts a hash after each name.
    bundled = {re.sub(r"-[0-9a-f]{8}\.so.*", "", path.name) for path in libraries} - {"libcsv"}
    names = {*HEADERS, *RUNTIME, *(owners[f"lib/{library}"] for library in bundled)}
    return "".join(
        section(
            f"{p['name']} {p['version']} (conda-forge's build, whose recipe names its source)",
            [
                *Path(p["extracted_package_dir"], "info/licenses").rglob("*"),
                *(prefix / file for file in p["files"] if file.startswith("share/licenses/")),
            ],
        )
        for p in sorted(packages, key=lambda p: p["name"])
        if p["name"] in names and p["license"] != "blessing"  # SQLite is in the public domain
    )


def of_nanobind() -> str:
    files = importlib.metadata.files("nanobind") or []
    return section("nanobind", (Path(f.locate()) for f in files if f.name == "LICENSE"))


def main(prefix: str, folder: str, *wheels: str) -> None:
    Path(folder, NAME).write_text(of_debian([*HEADERS.values(), *FROM_DEBIAN]))
    tool = [sys.executable, "-m", "wheel"]
    for wheel in wheels:
        with tempfile.TemporaryDirectory() as scratch:
            subprocess.run([*tool, "unpack", "-d", scratch, wheel], check=True, capture_output=True)
            (root,) = Path(scratch).iterdir()
            (licences,) = root.glob("*.dist-info/licenses")
            conda = of_conda(Path(prefix), root.glob("rotund.libs/*"))
            (licences / NAME).write_text(conda + of_debian(FROM_DEBIAN) + of_nanobind())
            subprocess.run([*tool, "pack", "-d", folder, root], check=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
