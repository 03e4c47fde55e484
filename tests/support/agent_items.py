"""Good agent runs, model-written, that between them suit every transcript degradation."""

import json

from axcal.core.items import Item
from axcal.core.messages import Message, ToolCall

RULES = Message(
    "system",
    "You work for a coach firm. Ask for confirmation before any change. "
    "Only flexible fares can be cancelled.",
)
TOOLS = tuple(
    {"name": name, "description": "", "parameters": {"type": "object", "required": required}}
    for name, required in [("get_customer", ["customer_id"]), ("cancel_trip", ["trip_id"])]
)


def user(text):
    return [Message("user", text)]


def agent(text):
    return [Message("assistant", text)]


def step(name, result, id="call_aa", **arguments):
    """Every call has the same id unless one is given, as in some real logs."""
    text = result if isinstance(result, str) else json.dumps(result)
    call = Message("assistant", tool_calls=(ToolCall(id, name, arguments),))
    return [call, Message("tool", text, tool_call_id=id)]


def run(name, request, *parts):
    response = tuple(message for part in parts for message in part)
    return Item(id=name, group=name, query=(RULES, *user(request)), response=response, tools=TOOLS)


CANCEL = run(
    "cancel",
    "I want to cancel one of my trips.",
    agent("Could you give me your customer number?"),
    user("It is C-5521, and the trip is the one to Leeds."),
    step("get_customer", {"trips": ["TR-810", "TR-944"]}, customer_id="C-5521"),
    step("get_trip", {"trip_id": "TR-810", "town": "York", "fare": 62}, trip_id="TR-810"),
    step("get_trip", {"trip_id": "TR-944", "town": "Leeds", "fare": 48}, trip_id="TR-944"),
    agent("Your trip to Leeds is **TR-944**, and I can refund its £48. Shall I cancel it?"),
    user("Yes, please cancel TR-944."),
    step("cancel_trip", {"trip_id": "TR-944", "state": "cancelled"}, trip_id="TR-944"),
    agent("Trip TR-944 has been cancelled. If you need anything else, let me know."),
    user("Thank you."),
)
BOOK = run(
    "book",
    "Book me a seat from Hull to Bath on 2031-03-14, please.",
    step("book_seat", {"seat": "S-17"}, origin="Hull", destination="Bath", date="2031-03-14"),
    agent("I have booked seat S-17 for you."),
)
COMPLAINT = run(
    "complaint",
    "My coach was late.",
    agent("I'm sorry to hear that. Would you like me to transfer you to a colleague?"),
    user("Yes, transfer me please."),
    step("transfer_to_human", "Transferred", summary="A late coach"),
)
REFUSAL = run(
    "refusal",
    "Please cancel my trip TR-377.",
    step("get_trip", {"fare_type": "saver", "fare": 55, "coach": "express"}, trip_id="TR-377"),
    agent("I cannot cancel it, as its fare type is saver. It cost £55."),
)
ENQUIRY = run(
    "enquiry",
    "What did I pay for TR-377?",
    step("get_trip", {"fare": 55}, trip_id="TR-377"),
    agent("It cost £55."),
)
ITEMS = [CANCEL, BOOK, COMPLAINT, REFUSAL, ENQUIRY]
