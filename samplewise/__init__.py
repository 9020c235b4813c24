"""Samplewise: how many labelled samples does my classifier need?

    plan = samplewise.plan(frame, label="churn", target_error=0.05)
    print(plan.summary)
    plan.report("plan.html")

Each question is a function, and `Client` makes the same calls on a service. Bad input raises `SamplewiseError`.
"""

from importlib import import_module

__version__ = "0.2.0"

# Every name loads when it is first used, so that the import is quick.
_CLASSES = {
    "Client": "samplewise.interface.client",
    "Local": "samplewise.interface.local",
    "Study": "samplewise.interface.folder_study",
    "Limits": "samplewise.limits",
    "SamplewiseError": "samplewise.errors",
}


def __dir__() -> list[str]:
    return [*_CLASSES, *import_module("samplewise.questions.registry").CALLS, "__version__"]


def __getattr__(name: str) -> object:
    if name == "__all__":
        return __dir__()
    if name in _CLASSES:
        return getattr(import_module(_CLASSES[name]), name)
    if not name.startswith("_") and name in __dir__():
        return getattr(import_module(_CLASSES["Local"]).Local(), name)
    raise AttributeError(f"module 'samplewise' has no attribute '{name}'")
