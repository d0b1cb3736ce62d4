from brandpulse.dashboards.metrics.times import DAY, MINUTE
from tests.dashboards.seeding import Feed, chatter, said


def crisis(store, end, brand="Acme", text="sent me a mouldy sandwich", **fields):
    """Four calm days, and then 30 complaints in the five minutes before `end`."""
    complaints = [
        said(
            f"{brand}{end}-{n}",
            "negative",
            end - 5 * MINUTE + n * 10_000,
            f"{brand} {text}, {n}",
            **{"author": f"eater{n}", "followers": n} | fields,
        )
        for n in range(30)
    ]
    Feed(store).send(*chatter(end - 4 * DAY, end, 6, brand), *complaints)
    return complaints
