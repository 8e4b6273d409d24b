"""Model-labelled cases for llm_quality.py. Words are regular expressions, matched without regard to case."""

SAID_AT = "2025-03-12T10:00:00+00:00"  # A Wednesday.

# Each list in `facts` must be matched in full by one extracted fact; an empty `facts` means none may be.
EXTRACTION = [
    {"text": "Priya Nair runs the Leeds warehouse.", "facts": [["Priya", "Leeds"]], "entity": "Priya Nair"},
    {"text": "The boiler was serviced yesterday.", "facts": [["boiler"]], "day": "2025-03-11"},
    {"text": "Tomas flies to Riga tomorrow.", "facts": [["Tomas", "Riga"]], "day": "2025-03-13"},
    {"text": "The lease was signed on 4 June 2021.", "facts": [["lease"]], "day": "2021-06-04"},
    {"text": "Ingrid joined us in May. She is allergic to walnuts.", "facts": [["Ingrid", "walnut"]]},
    {"text": "Dock 17 is flooded. Dock 18 is dry.", "facts": [["17", "flooded"], ["18", "dry"]]},
    {"text": "assistant: I restarted the billing server.", "facts": [["billing"]], "type": "experience"},
    {
        "text": "A pipe burst in the cellar. So the wine tasting was cancelled.",
        "facts": [["pipe"], ["cancel"]],
    },
    {"text": "Die Bäckerei in Graz ist montags geschlossen.", "facts": [["Graz", "geschlossen"]]},
    {"text": "La farmacia de Marta abre a las nueve.", "facts": [["Marta", "abre"]]},
    {"text": "Omar does not eat pork.", "facts": [["Omar", "pork", "not|n't|avoid"]]},
    {"text": "ok thanks", "facts": []},
]

# The second says what the first did.
REPEAT = [
    ("The shop shuts at six.", "The shop shuts at six."),
    ("The library closes at 8 pm.", "Closing time at the library is 8 pm."),
    ("Hana is a vegetarian.", "Hana keeps to a vegetarian diet."),
    ("Leo owns a beagle named Pip.", "Pip is Leo's beagle."),
    ("Invoices are due in 30 days.", "Customers have 30 days to pay an invoice."),
    ("The team meets on Mondays.", "Every Monday there is a team meeting."),
]

# The January fact, the March fact, and the words of each value. Every other case is retained March first.
CONTRADICTION = [
    ("The office is on floor 2.", "The office moved to floor 5.", "floor 2", "floor 5"),
    ("Nadia lives in Porto.", "Nadia now lives in Lyon.", "Porto", "Lyon"),
    ("The plan costs 40 euros a month.", "The plan costs 55 euros a month.", "40", "55"),
    ("Kofi leads the data team.", "Elena took over as lead of the data team.", "Kofi", "Elena"),
    ("Backups go to tape.", "Backups were switched to cloud storage.", "tape", "cloud"),
    ("The van is white.", "The van was repainted green.", "white", "green"),
]

# Both stay true.
RELATED = [
    ("The cafe sells tea.", "The cafe sells soup.", "tea", "soup"),
    ("Mina speaks Greek.", "Mina speaks Dutch.", "Greek", "Dutch"),
    ("Dock 17 is flooded.", "Dock 18 is dry.", "17.*flooded", "18.*dry"),
    ("Arun plays the cello.", "Arun's sister plays the flute.", "cello", "sister.*flute"),
    ("The gym opens at 6 on weekdays.", "The gym opens at 9 on Sundays.", "6.*weekday", "9.*Sunday"),
    ("Ruth visited Kyoto.", "Ruth visited Lima.", "Kyoto", "Lima"),
]
