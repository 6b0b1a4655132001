"""The kit's own command."""

from __future__ import annotations

from harness.effects.programs import program

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.effects.invocation import Invocation


@program("harness")
def harness(call: Invocation) -> None:
    if call.args[:1] == ["bounded"]:
        from harness.effects.programs.git import checkout_of

        checkout = checkout_of(call)
        if checkout and not checkout.is_protected:
            call.write(checkout.root + "/.bounded", "append")
