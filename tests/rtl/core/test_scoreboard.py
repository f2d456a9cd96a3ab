from random import Random

from tests.rtl.support import drive, mask_of, simulate
from vortex_hdl.rtl.core.scoreboard import Scoreboard


def register(number):
    return {"index": number % 32, "is_float": number // 32}


def test_a_register_is_a_hazard_from_its_issue_to_its_release():
    scoreboard, random = Scoreboard(), Random(1)

    async def bench(context):
        pending, seen = set(), set()
        for _ in range(400):
            numbers = random.choices([0, 1, 17, 31, 32, 33, 49, 63], k=4)
            issues, marks = random.random() < 0.7, random.random() < 0.8
            released = {number for number in sorted(pending) if random.random() < 0.15}
            needs = {"sources": [*map(register, numbers[:3])], "target": register(numbers[3]), "marks": marks}
            drive(context, scoreboard, needs=needs, issue=issues, released=mask_of(released))
            hazards = mask_of(place for place, number in enumerate(numbers) if number in pending)
            assert context.get(scoreboard.hazards) == hazards
            assert context.get(scoreboard.empty) == (not pending)
            seen.add(hazards)
            await context.tick()
            pending -= released
            if issues and marks:
                pending.add(numbers[3])
        assert len(seen) == 16

    simulate(scoreboard, bench)
