"""The build backend: maturin's, with one more setting for the hook `robotslint-wheel`.

pre-commit and prek install a Python hook with `pip install .` in a clone, which would compile robotslint. With
`--config-settings=robotslint=published`, the build requires the published wheel of the clone's version instead, and
packs its binary again. An empty package that depends on that wheel would need another name, which prek's uv refuses.
"""

from __future__ import annotations

import re
from importlib.metadata import distribution
from pathlib import Path
from typing import Any, Mapping
from zipfile import ZipFile

import maturin  # type: ignore[import-untyped]

build_editable = maturin.build_editable
build_sdist = maturin.build_sdist
get_requires_for_build_editable = maturin.get_requires_for_build_editable
get_requires_for_build_sdist = maturin.get_requires_for_build_sdist


def wants_published(config_settings: Mapping[str, Any] | None) -> bool:
    return config_settings is not None and config_settings.get("robotslint") == "published"


def crate_version() -> str:
    # Before 3.11, Python reads no TOML. The package's table comes first.
    versions: list[str] = re.findall(r'^version = "(.+)"', Path("Cargo.toml").read_text("utf-8"), re.MULTILINE)
    return versions[0]


def repack_published(folder: Path) -> str:
    published = distribution("robotslint")
    [binary] = [file for file in published.files or [] if file.stem == "robotslint"]
    package = f"robotslint-{published.version}"
    metadata = {
        "METADATA": f"Metadata-Version: 2.1\nName: robotslint\nVersion: {published.version}\n",
        "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: py3-none-any\n",
    }
    name = f"{package}-py3-none-any.whl"
    with ZipFile(folder / name, "w") as wheel:
        wheel.write(binary.locate(), f"{package}.data/scripts/{binary.name}")
        for file, text in metadata.items():
            wheel.writestr(f"{package}.dist-info/{file}", text)
        record = f"{package}.dist-info/RECORD"
        wheel.writestr(record, "".join(f"{path},,\n" for path in [*wheel.namelist(), record]))
    return name


def get_requires_for_build_wheel(config_settings: Mapping[str, Any] | None = None) -> list[str]:
    if wants_published(config_settings):
        return [f"robotslint=={crate_version()}"]
    return list(maturin.get_requires_for_build_wheel(config_settings))


def build_wheel(
    wheel_directory: str,
    config_settings: Mapping[str, Any] | None = None,
    metadata_directory: str | None = None,
) -> str:
    if wants_published(config_settings):
        return repack_published(Path(wheel_directory))
    return str(maturin.build_wheel(wheel_directory, config_settings, metadata_directory))
