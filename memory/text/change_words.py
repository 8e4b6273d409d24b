"""The English words by which a change is told from an addition. Patterns match a claim's `plain` text."""

import re

from memory.text.claims import stems_of


def any_of(alternatives: str) -> re.Pattern[str]:
    """A comma and a space separate the alternatives, and a line may break after a bar."""
    parts = " ".join(alternatives.split()).replace("| ", "|").split(", ")
    return re.compile(rf"\b(?:{'|'.join(parts)})\b")


# One thing gave way to another.
SWITCHED = any_of(
    r"""switched, changed, swapped, replac\w+, (?:up|down)graded, migrated, moved, relocated, transferred, traded,
    converted, renamed, rewr(?:ote|itten), promoted, demoted, retrained, (?:gone|went) (?:over|up|down|back) to,
    t(?:ook|aken) over, instead, in place of, rescheduled, postponed, pushed, brought forward, slipped, delayed,
    extended, shortened, raised, lowered, increased, decreased, reduced, (?:cut|dropped|grown|grew|rose|risen|fell|
    fallen|up|down|improved|bumped|climbed|shrunk|jumped|shifted|adjusted) to, doubled, halved, updated, revised,
    renewed, overtaken, elected, corrected, became, become, turned, reached, appointed, reassigned"""
)
# It is so now, and by implication was not before.
NOW = any_of(
    """now, nowadays, these days, from now on, going forward, currently, new, again, since, as of, actually,
    correction, finally, lately, back (?:in|at|to|on)"""
)
# What follows these has ended, or is not so.
ENDED = any_of(
    """no longer, not, never, no more, stopped, quit, g(?:ave|iven) up, left, cancell?ed, ended, closed, dropped, sold,
    finished, completed, c[ao]me off, cut out, (?:got|gotten) rid of, resigned, retired, died, passed away,
    stepped down, graduated, unsubscribed, opted out, ditched, abandoned, discontinued, deleted, removed, lost,
    recovered, paid off, moved out, instead of, in place of, rather than, replaced?, (?:over|away) from,
    from(?= .* to )"""
)
NEGATED = any_of("no, not, never, without, nobody, nothing, neither")
# What denies without a negation: "I quit smoking" says "I no longer smoke".
DENIED = any_of(r"quit, stopped, gave up, opted out, hates?, dislikes?, avoids?, closed, un(?!der|i)\w{4,}")
# It is not, or not yet, or not lastingly so.
UNSETTLED = any_of(
    r"""might, may (?:be|have|move|switch|change|go|get), maybe, perhaps, possibly, probably, could, should, if,
    whether, thinking (?:about|of), consider(?:ing|s)?, hop(?:e|es|ing), wish(?:es)?, dream(?:s|ing)?,
    (?:plans?|planning|wants?|would like|would love|intends?|going|about|tempted) to (?:move|switch|change|go|get|
    buy|leave|quit|try|visit|become|upgrade|start|live|work|sell|stop|cancel), will (?:move|switch|change|leave),
    one day, some ?day, almost, nearly, applied, interview(?:ed)?, visit(?:ing|ed)?, on (?:holiday|vacation),
    temporarily, for (?:a|the) (?:day|weekend|week), used to, previously, formerly, before that, as a (?:child|kid),
    (?:was|were) born, grew up"""
)
# It is so beside what was so before.
ADDED = any_of(r"also, too(?=\W*$), as well, another, other, additional, in addition, extra, a second, still")

# Of these a person or thing has one at a time, and the ways to speak of each share few words. For each: how a
# present value is told, and what else tells a new one.
_ATTRIBUTES = {
    "home": (
        """(?:lives?|living|resides?|based|located|settled) (?:in|at|on|with|near|alone), (?:home|address) is,
        (?:rents?|renting) an? (?:flat|apartment|house|room|studio)""",
        r"""(?:moved|relocated|emigrated)(?: back| house| away| over)? (?:to|in|into|out|from)""",
    ),
    "employer": (
        r"(?:works?|working|employed|teach(?:es)?|job) (?:at|for|by), employer, unemployed, between jobs",
        r"""(?:new|a) (?:job|role|position), joined \w+(?: \w+)? as, hired, started at, laid off, fired, retired""",
    ),
    "occupation": (
        r"""(?:works?|working) as, job title, (?:am|is)(?: now)? an? (?:\w+ ){0,2}(?:\w+(?:ist|ian|eer|ant|yst)|nurse|
        doctor|teacher|lawyer|developer|designer|manager|intern|student|chef|driver|architect|writer|programmer|
        researcher|editor|director|officer|professor|plumber|carpenter|pilot|waiter|waitress|cashier)""",
        "promoted, retrained, retired, new career, changed careers, (?:job|role|position) as",
    ),
    "workplace": ("works? (?:from home|remotely), (?:in|from) the office", "fully remote"),
    "manager": ("reports? to, (?:manager|boss|supervisor) is", "new (?:manager|boss|supervisor)"),
    "partner": (
        "is single, am single, married, engaged, dating, in a relationship",
        "got (?:engaged|married), divorced?, broke up, split up, separated, widowed",
    ),
    "plan": (
        r"on (?:the|a) (?:\w+ ){1,2}(?:plan|tier)",
        r"(?:up|down)graded, to (?:the|a) (?:\w+ ){1,2}(?:plan|tier)",
    ),
    "car": (
        "drives? an?, car is",
        "new car, (?:traded|swapped|replaced|sold) (?:in )?(?:my|his|her|the) car",
    ),
    "diet": ("vegetarian, vegan, pescatarian", "eat(?:s|ing)? (?:meat|fish)"),
    "age": (r"(?:am|is) \d+(?: years old)?(?: now)?(?=\W*$)", r"turned \d+"),
    "weight": ("weighs?, weight is", r"(?:down|up) to \d+ ?(?:kg|kilos|pounds|lbs)"),
    "pay": ("salary, earns?", "(?:a|my) (?:pay )?(?:raise|rise)"),
    "school": (
        "(?:study|studies|studying|majoring|student), (?:goes to|attends) .*(?:school|college|academy)",
        "graduated, dropped out, major to",
    ),
    "pregnancy": ("pregnant", "gave birth, had (?:her|the|a|my) baby"),
    "name": ("call me, (?:go|goes) by", "changed (?:my|his|her) name"),
    "contact": (r"(?:prefers?|by|via|over) (?:e-?mail|phone|text|sms|post|whatsapp)", "contacted"),
    "phone": (r"(?:has|have|uses?) an? (?:iphone|android|pixel|samsung), phone is", "new phone"),
    "hours": ("(?:part|full)-time", "(?:went|gone) (?:part|full)-time"),
    "leave": (r"on (?:\w+ )?leave, off sick", "back (?:at|to) work"),
    "commute": ("commutes?, to work", "commuting"),
}
ATTRIBUTES = [any_of(f"{state}, {change}") for state, change in _ATTRIBUTES.values()]
NEW_VALUE = any_of(", ".join(change for _, change in _ATTRIBUTES.values()))
# With these verbs a second value is usually an addition: "speaks French", "speaks German".
MANY_AT_A_TIME = stems_of(
    """like love enjoy hate know speak play support sell offer have own use want need learn teach read watch follow
    collect grow eat drink wear include accept cover manage visit subscribe take practice practise volunteer"""
)
# Words that tell nothing of what a claim is about.
LIGHT = stems_of(
    """like love enjoy use take want need get got go going been new old current lot completely entirely altogether
    good time start please longer up out off over down back"""
)
RELATIVES = stems_of(
    """mother father mum mom dad parent sister brother son daughter wife husband partner friend cousin aunt uncle
    grandmother grandfather grandma grandpa niece nephew colleague neighbour neighbor girlfriend boyfriend kid child
    roommate flatmate coworker"""
)
