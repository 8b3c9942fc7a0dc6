"""Put the book and the sample in the wheel. An editable install reads them from the checkout."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

BUNDLED = ["_config.yml", "_toc.yml", "assignments", "book", "data_sample", "notebooks"]


class Bundle(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            return
        root = Path(self.root)
        for name in BUNDLED:
            for path in [root / name, *(root / name).rglob("*")]:
                inside = path.relative_to(root)
                if path.is_file() and not any(part.startswith(".") for part in inside.parts):
                    build_data["force_include"][str(path)] = (
                        f"passchoice/_bundle/{inside.as_posix()}"
                    )
