"""The one plan model, for Plans.md and superpowers plans, and which plan a branch has."""

TYPE_CHECKING = False
if TYPE_CHECKING:  # OLD: import from the modules
    from harness.plans.active import active_plan
    from harness.plans.branch import plans_file
    from harness.plans.model import Plan, Task
    from harness.plans.parser import read_plan

__all__ = ["Plan", "Task", "active_plan", "plans_file", "read_plan"]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(name)
    from harness.plans import active, model

    return getattr(model if name == "Task" else active, name)
