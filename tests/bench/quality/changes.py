"""Changes of behaviour, and things that only look like one, to write into a real home's record.

A record is a sorted list of (Unix seconds, place), on a clock with no zone. Each function takes
the record from the first changed midnight on, the record before it, and a source of chance, and
returns what the sensors would have sent instead.
"""
from collections.abc import Callable, Iterator
from itertools import groupby
from random import Random
from typing import NamedTuple

Firing = tuple[int, str]
Record = list[Firing]

MINUTE, HOUR, DAY = 60, 3600, 86400
DOORS = ("Front Door", "Back Door")
KITCHEN = ("Kitchen", "Fridge Door")


def hour_of(time: int) -> float:
    return time % DAY / HOUR


def days_of(record: Record) -> Iterator[tuple[int, Record]]:
    for day, firings in groupby(record, lambda firing: firing[0] // DAY):
        yield day * DAY, list(firings)


def visits_to(record: Record, places: tuple[str, ...]) -> list[Record]:
    visits: list[Record] = []
    for firing in record:
        if firing[1] in places:
            if not visits or firing[0] - visits[-1][-1][0] >= 5 * MINUTE:
                visits.append([])
            visits[-1].append(firing)
    return visits


def cut_short(record: Record, places: tuple[str, ...], seconds: int) -> Record:
    kept = [f for visit in visits_to(record, places) for f in visit if f[0] - visit[0][0] < seconds]
    return kept + [f for f in record if f[1] not in places]


def sitting(place: str, start: int, end: int, dice: Random) -> Record:
    return [(time + dice.randrange(5 * MINUTE), place)
            for time in range(start, end - 5 * MINUTE, 12 * MINUTE)]


def snacks(after: Record, before: Record, dice: Random) -> Record:
    """No visit to the kitchen lasts over three minutes."""
    return cut_short(after, KITCHEN, 3 * MINUTE)


def cold_food(after: Record, before: Record, dice: Random) -> Record:
    """The same, but the fridge is opened as often as ever."""
    opened = [(visit[0][0] + (time - visit[0][0]) % (3 * MINUTE), place)
              for visit in visits_to(after, KITCHEN) for time, place in visit if place != "Kitchen"]
    return [f for f in snacks(after, before, dice) if f[1] != "Fridge Door"] + opened


def bathroom_by_day(after: Record, before: Record, dice: Random) -> Record:
    """Six more short visits to the bathroom each day, at times when someone is about. Each is
    clear of the others, or it would only make one of them longer."""
    own = [v for v in visits_to(before, ("Bathroom",)) if v[-1][0] - v[0][0] < 5 * MINUTE]
    added: Record = []
    for _, day in days_of(after):
        taken = [time for time, place in day if place == "Bathroom"]
        for _ in range(6):
            free = [time for time, _ in day if 7 <= hour_of(time) < 22
                    and not any(-6 * MINUTE < other - time < 11 * MINUTE for other in taken)]
            if free:
                start, visit = dice.choice(free), dice.choice(own)
                times = [start + 15 + time - visit[0][0] for time, _ in visit]
                taken += times
                added += [(time, "Bathroom") for time in times]
    return after + added


def stays_in(after: Record, before: Record, dice: Random) -> Record:
    """The outside doors stay shut, and the time that was spent out is spent in the lounge."""
    changed = [f for f in after if f[1] not in DOORS]
    door = 0
    for (time, place), (following, _) in zip(after, after[1:]):
        door = time if place in DOORS else door
        if time - door < 5 * MINUTE and 20 * MINUTE < following - time < 12 * HOUR:
            changed += sitting("Lounge", time, following, dice)
    return changed


def a_little_less(after: Record, before: Record, dice: Random) -> Record:
    """Three visits in ten, to every room, are not made."""
    rooms = [KITCHEN] + [(p,) for p in sorted({p for _, p in after} - set(KITCHEN))]
    return [f for room in rooms for v in visits_to(after, room) if dice.random() > 0.3 for f in v]


def afternoons_in_bed(after: Record, before: Record, dice: Random) -> Record:
    """Three hours of each afternoon are spent lying in the bedroom."""
    first, changed = dice.randrange(12, 16), []
    for midnight, day in days_of(after):
        start = midnight + first * HOUR + dice.randrange(-30 * MINUTE, 30 * MINUTE)
        changed += [f for f in day if not start <= f[0] < start + 3 * HOUR]
        changed += sitting("Bedroom", start, start + 3 * HOUR, dice)
    return changed


def wakes_early(after: Record, before: Record, dice: Random) -> Record:
    """The morning starts two hours sooner, and is drawn out until noon."""
    return [(time - round((12 - hour_of(time)) / 3 * HOUR) * (5 <= hour_of(time) < 12), place)
            for time, place in after]


def paces(after: Record, before: Record, dice: Random) -> Record:
    """On most evenings, three spells of 20 minutes' walking from room to room."""
    rooms = sorted({p for _, p in before} - {*DOORS, "Fridge Door", "Bathroom"})
    added: Record = []
    for midnight, _ in days_of(after):
        for hour in dice.sample(range(16, 21), 3) if dice.random() < 0.85 else []:
            start = midnight + hour * HOUR + dice.randrange(40 * MINUTE)
            added += [(start + 40 * step, rooms[step % len(rooms)]) for step in range(30)]
    return after + added


def irregular_days(after: Record, before: Record, dice: Random) -> Record:
    """Each day runs up to three hours early or late."""
    offsets = {start // DAY: dice.randrange(-3 * HOUR, 3 * HOUR) for start, _ in days_of(after)}
    return [(time + offsets.get((time - 3 * HOUR) // DAY, 0), place) for time, place in after]


def sleeps_in_lounge(after: Record, before: Record, dice: Random) -> Record:
    """The night is spent in a chair."""
    return [(time, "Lounge" if place == "Bedroom" and not 8 <= hour_of(time) < 22 else place)
            for time, place in after]


def stops_washing(after: Record, before: Record, dice: Random) -> Record:
    """No visit to the bathroom lasts over two minutes."""
    return cut_short(after, ("Bathroom",), 2 * MINUTE)


def leaves_fridge_shut(after: Record, before: Record, dice: Random) -> Record:
    """The kitchen is visited as before, and the fridge is opened a fifth as often."""
    unused = {f for v in visits_to(after, ("Fridge Door",)) if dice.random() < 0.8 for f in v}
    return [f for f in after if f not in unused]


def out_every_afternoon(after: Record, before: Record, dice: Random) -> Record:
    """A new outing of three to four hours, each day."""
    changed: Record = []
    for midnight, day in days_of(after):
        left = midnight + 13 * HOUR + dice.randrange(HOUR)
        back = left + 3 * HOUR + dice.randrange(HOUR)
        changed += [f for f in day if not left <= f[0] <= back]
        changed += [(left, DOORS[0]), (back, DOORS[0])]
    return changed


def any_room(dice: Random) -> str:
    return dice.choice(["Kitchen", "Bathroom", "Bedroom", "Lounge"])


def dull_sensor(after: Record, before: Record, dice: Random) -> Record:
    """One sensor misses half to three quarters of what it saw."""
    room, missed = any_room(dice), dice.uniform(0.5, 0.75)
    return [f for f in after if f[1] != room or dice.random() > missed]


def crossed_sensors(after: Record, before: Record, dice: Random) -> Record:
    """Two sensors are put back in each other's rooms."""
    one, other = dice.sample(["Kitchen", "Bathroom", "Bedroom", "Lounge"], 2)
    return [(time, {one: other, other: one}.get(place, place)) for time, place in after]


def slower_model(after: Record, before: Record, dice: Random) -> Record:
    """One sensor is replaced by a model that rests for three or four minutes after it fires."""
    room, rest, ready, changed = any_room(dice), dice.choice([3, 4]) * MINUTE, 0, []
    for time, place in after:
        if place != room or time >= ready:
            changed.append((time, place))
            ready = time + rest if place == room else ready
    return changed


def moved_sensor(after: Record, before: Record, dice: Random) -> Record:
    """One sensor is carried to another room, and sees most of what that room's own sensor does."""
    moved, host = dice.sample(["Kitchen", "Bathroom", "Bedroom", "Lounge"], 2)
    return [f for f in after if f[1] != moved] + [
        (time + dice.randrange(-4, 5), moved)
        for time, place in after if place == host and dice.random() < 0.8]


def house_guest(after: Record, before: Record, dice: Random) -> Record:
    """For four to nine days a second person lives there, each day like some earlier one."""
    earlier, added = list(days_of(before))[1:], []
    for midnight, _ in list(days_of(after))[:dice.randrange(4, 10)]:
        source, day = dice.choice(earlier)
        offset = midnight - source + dice.randrange(-HOUR, HOUR)
        added += [(time + offset, place) for time, place in day]
    return after + added


class Kind(NamedTuple):
    write: Callable[[Record, Record, Random], Record]
    # A place that must have been in daily use, for there to be anything to change.
    needs: str
    # False for what is no change in the resident, and should raise no behaviour alert.
    real: bool = True
    # True for the kinds that no threshold or method was chosen on. Keep it so.
    held_out: bool = False


KINDS = [
    Kind(snacks, "Kitchen"),
    Kind(cold_food, "Fridge Door"),
    Kind(bathroom_by_day, "Bathroom"),
    Kind(stays_in, "Front Door"),
    Kind(a_little_less, "Kitchen"),
    Kind(afternoons_in_bed, "Bedroom", held_out=True),
    Kind(wakes_early, "Bedroom", held_out=True),
    Kind(paces, "Kitchen", held_out=True),
    Kind(irregular_days, "Kitchen", held_out=True),
    Kind(sleeps_in_lounge, "Lounge", held_out=True),
    Kind(stops_washing, "Bathroom", held_out=True),
    Kind(leaves_fridge_shut, "Fridge Door", held_out=True),
    Kind(out_every_afternoon, "Front Door", held_out=True),
    Kind(dull_sensor, "Lounge", real=False),
    Kind(crossed_sensors, "Lounge", real=False),
    Kind(moved_sensor, "Lounge", real=False),
    Kind(slower_model, "Lounge", real=False, held_out=True),
    Kind(house_guest, "Kitchen", real=False, held_out=True),
]


def write_in(record: Record, kind: Kind, days: int, dice: Random) -> tuple[Record, int] | None:
    """The record up to `days` after a change began, and when it did. None if no date suits."""
    heard = {time // DAY for time, _ in record}
    used = {time // DAY for time, place in record if place == kind.needs}
    dates = [day for day in sorted(heard)[28:]
             if all(day + later in heard for later in range(-2, days + 1))
             and sum(day - back in used for back in range(1, 15)) >= 10]
    if not dates:
        return None
    onset = dice.choice(dates) * DAY
    before = [f for f in record if f[0] < onset]
    after = [f for f in record if onset <= f[0] < onset + (days + 1) * DAY]
    return sorted(before + kind.write(after, before, dice)), onset
