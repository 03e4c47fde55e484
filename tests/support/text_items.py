"""Model-written good items that, between them, suit every text recipe."""

from dataclasses import replace

from axcal.core.items import Item
from axcal.core.messages import Message, ToolCall

_PLANS = (
    "Birchway is a bakery in Leeds. The Basic plan costs $12 a month and the Family plan costs $30 "
    "a month. Boxes hold bread, pastries and jam. Orders over $40 travel free. Deliveries usually "
    "arrive within 3 days, on Tuesday. The shop has a red door. Cakes are baked to order."
)
_ROWS = [
    Item(
        query="How much is the Basic plan, and when will it arrive?",
        context=_PLANS,
        response="Birchway is a bakery in Leeds. There, the Basic plan costs $12 a month. "
        "Boxes hold bread, pastries and jam. Deliveries usually arrive within 3 days, on Tuesday. "
        "However, only orders over $40 travel free. The shop has a red door.",
    ),
    Item(
        query="How do I reset the router? Use a numbered list.",
        context="Unplug the cable, hold the rear button for 20 seconds, wait for a green light "
        "and then sign in with the default password. A reset is easy and erases guest networks.",
        response="A reset is easy, and it's quick.\n\n1. Unplug the power cable.\n"
        "2. Hold the rear button for 20 seconds.\n3. Wait for the green light.\n"
        "4. Finally, sign in with the default password.",
    ),
    Item(
        query="How do I repot a fern?",
        response="1. Water the fern the night before.\n2. Ease it out of the old pot.\n"
        "3. Set it in fresh compost.\n4. Once it is firm, leave it in the shade.",
    ),
    Item(
        query='Name the colours of the flag in bullet points, and end with "Over and out".',
        response="The flag has these colours:\n- blue\n- white\n- red\n\nOver and out.",
    ),
    Item(
        query="Explain tides in at most 20 words.",
        response="Tides are the rise and fall of the sea, caused mainly by the pull of the moon.",
    ),
    Item(
        query="Answer in three sentences: why is the sky blue?",
        response="Sunlight holds all colours. Air scatters blue most. So the sky looks blue.",
    ),
    Item(
        query="Give the order as JSON, with its id and total.",
        context="Order A17 came to 25 dollars.",
        response='{"id": "A17", "total": 25}',
    ),
    Item(
        query="Where is the museum? Is there parking nearby?",
        context="The museum stands on Quay Street. Parking is behind the station.",
        reference="It is on Quay Street. Parking is behind the station.",
        response="The museum is on Quay Street. Parking is behind the station.",
    ),
    Item(
        query='What should I bring to the exam? Include the phrase "good luck".',
        reference="Bring a pencil and your passport. Calculators are supplied.",
        response="Bring a pencil and your passport. Calculators are supplied. Good luck!",
    ),
    Item(
        query=(Message("user", "Where does my flight go?"),),
        response=(
            Message("assistant", "", (ToolCall("c1", "get_flight", {"id": "K2"}),)),
            Message("tool", '{"from": "Oslo", "to": "Porto", "bags": 2}', tool_call_id="c1"),
            Message("assistant", "Your flight is from Oslo to Porto. It allows 2 bags."),
        ),
    ),
    Item(
        query="Can I bring a dog on the ferry?",
        context="Dogs travel on the ferry's deck. The upstairs cafe is closed for repairs.",
        response="Yes, dogs can travel on the deck of the ferry.",
    ),
    Item(
        query="What is the lake cabin like?",
        context="The cabin is the second largest building on the site, with 4 beds and 6 chairs. "
        "The cabin is older than the lodge. Firewood is free if you book before noon.",
        response="It is the second largest building on the site. It has 4 beds and 6 chairs. "
        "The cabin is older than the lodge. Firewood is free if you book before noon.",
    ),
    Item(
        context="A man has been jailed for two years. His van damaged a bridge used by a bus.",
        response="A man has been jailed for two years after he damaged a bus bridge.",
    ),
    Item(
        context="The mill in Leeds is a large red building from 1890. It is often shut. "
        "Fans sang in Dundee.",
        response="The mill in Leeds is a large red building, opened in 1890. It is often shut.",
    ),
    Item(
        query="How much is a ticket?",
        context="A ticket costs $9. The ferry is painted in the spring of each year.",
        response="A ticket costs $9. The kiosk sells them.",
    ),
    Item(context="A bun is $12 and a pie is $30.", response="The total for both is $42."),
]

ITEMS = [replace(item, id=f"text-{n}", group=f"text-{n}") for n, item in enumerate(_ROWS)]
