"""What an owner does with a survey's results: accept or reject each pour, order grout, and drill."""

from dataclasses import dataclass

from gpr.acceptance.bodies import Body, Quantity, bodies_of
from gpr.acceptance.drilling import Hole, holes_to_drill
from gpr.acceptance.pours import Pour, pours_of
from gpr.survey.grading.cavities import CAVITIES
from gpr.survey.grading.results import Results


@dataclass(frozen=True)
class Acceptance:
    pours: list[Pour]
    bodies: list[Body]
    holes: list[Hole]

    @property
    def grout(self) -> Quantity | None:
        """Of all cavities together."""
        cavities = [m for body in self.bodies for m in body.members if m.defect.label in CAVITIES]
        return Quantity.of(cavities) if cavities else None


def acceptance_of(results: Results) -> Acceptance:
    """Judge each pour, join defects on neighbouring lines into bodies, and choose where to drill.

    results: a survey's, with its review. Pours and bodies need their keys in the survey's `[tunnel]`.

        for pour in acceptance_of(Review("gpr-demo").results).pours:
            print(pour.number, pour.verdict)
    """
    bodies = bodies_of(results)
    return Acceptance(pours_of(results, bodies), bodies, holes_to_drill(results))
