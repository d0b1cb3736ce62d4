"""What the demo would have in its settings."""

from brandpulse.dashboards.settings import Campaign
from brandpulse.stream.demo import cast
from brandpulse.stream.demo.story import CAMPAIGN_DAYS, HASHTAG, Story


def demo_campaigns(story: Story) -> dict[str, Campaign]:
    nights = Campaign(
        name="Nomvio Nights",
        brand=cast.NOMVIO.brand.id,
        start=story.date_of(CAMPAIGN_DAYS[0]),
        end=story.date_of(CAMPAIGN_DAYS[-1]),
        hashtags=(HASHTAG,),
        creators=tuple(creator.handle for creator in cast.CREATORS),
        cost=4200,
        currency="USD",
    )
    return {"nomvio-nights": nights}
