from random import Random

from tests.rtl.support import drive, mask_of, simulate
from vortex_hdl.rtl.core.scoreboard import Scoreboard


def register(number):
    return {"index": number % 32, "is_float": number // 32}


def test_a_register_is_a_hazard_from_its_issue_until_it_is_released_or_squashed():
    scoreboard, random = Scoreboard(), Random(1)

    async def bench(context):
        for row in range(16):
            drive(context, scoreboard, wipe={"active": 1, "row": row})
            assert context.get(scoreboard.hazards) == 0b1111
            await context.tick()
        drive(context, scoreboard, wipe={"active": 0})
        # The cycle in which each pending register was marked.
        pending, seen = {}, set()
        for cycle in range(600):
            numbers = random.choices([0, 1, 17, 31, 32, 33, 49, 63], k=4)
            issues, marks = random.random() < 0.7 and numbers[3] not in pending, random.random() < 0.8
            squash = random.random() < 0.2
            due = [number for number, at in pending.items() if at <= cycle - 3 and random.random() < 0.15]
            by_file = {number // 32: number for number in due}
            released = set(by_file.values())
            needs = {"sources": [*map(register, numbers[:3])], "target": register(numbers[3]), "marks": marks}
            drive(context, scoreboard, needs=needs, issue=issues, squash=squash, release=mask_of(by_file))
            drive(context, scoreboard, released=[by_file.get(file, 1) % 32 for file in range(2)])
            hazards = mask_of(place for place, number in enumerate(numbers) if number in pending)
            assert context.get(scoreboard.hazards) == hazards
            assert context.get(scoreboard.empty) == (not pending)
            seen.add(hazards)
            await context.tick()
            released |= {number for number, at in pending.items() if squash and at == cycle - 2}
            pending = {number: at for number, at in pending.items() if number not in released}
            if issues and marks:
                pending[numbers[3]] = cycle
        assert len(seen) == 16

    simulate(scoreboard, bench)
