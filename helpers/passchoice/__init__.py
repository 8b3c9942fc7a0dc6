"""Judge a footballer's passing decisions from event and tracking data.

Data flows one way: files → options and frames → the pass table → models → ratings → plots.
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# A name's module loads on first use, which keeps `import passchoice` and `--help` quick.
_MODULES = {
    "Settings": "settings",
    "PassChoiceError": "errors",
    "DataError": "errors",
    "TooLittleData": "errors",
    "open_dataset": "data.dataset",
    "from_kloppy": "data.tables.from_kloppy",
    "load_passes": "passes",
    "modelled": "columns",
    "fresh": "columns",
    "load_options": "options",
    "load_frames": "scenes",
    "load_scene": "scenes",
    "load_moves": "scenes",
    "fit_glm": "models.glm",
    "fit_gam": "models.gam",
    "fit_gamm": "models.gamm",
    "fit_xgboost": "models.boosting",
    "fit_choice": "models.choice",
    "held_out": "models.validation",
    "cross_validate": "models.validation",
    "rate": "ratings",
    "with_expected": "ratings",
    "pressure_gap": "ratings",
    "sweep": "sweeps",
    "report": "reports",
    "open_chapter": "chapter",
    "agree": "page",
    "say": "page",
    "show": "page",
    "table": "page",
    "check": "course.checking",
    "record": "course.records",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'passchoice' has no attribute {name!r}")
    return getattr(import_module(f"passchoice.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
