"""The turns of phrase that mark a faulty criterion, as regular expressions over whole words."""

import re
from dataclasses import dataclass

QUOTED = re.compile(r"\"[^\"]{1,200}\"|“[^”]{1,200}”|`[^`]{1,200}`|(?<!\w)'[^']{1,200}'(?!\w)")
ORDERING = r"before|after|first|last|then|than|precedes?|follows?|from|to|by|but|while"
DENIALS = frozenset({"no", "not", "never", "none", "without"})
GLUE = frozenset(
    re.findall(
        r"\w+",
        """a an the it its there that this is are was were be has have does do contains includes
        in into of any""",
    )
)


@dataclass(frozen=True, kw_only=True)
class Rule:
    """Fires on `pattern` in one of `fields`, but not if `unless` is in what is asked.

    A fault that people put in many ways also has `cues`: patterns that are each too weak alone,
    and that fire when two of them are in what is asked. It does not apply to a criterion that only
    judges of the kinds in `spares` are given.
    """

    mode: str
    pattern: str
    fault: str
    fix: str
    fields: tuple[str, ...] = ("text", "passes", "fails")
    cues: tuple[str, ...] = ()
    unless: str = ""
    spares: tuple[str, ...] = ()


def _any(words: str) -> str:
    """One of these words, in which `_` stands for a space or a hyphen."""
    return f"(?:{'|'.join(words.split()).replace('_', '[ -]')})"


_NEAR = r"(?: \S+){0,6}? "
_VAGUE = _any("""
    (?:im)?proper(?:ly)? (?:in)?appropriate(?:ly)? (?:in)?adequate(?:ly)? (?:un)?reasonabl[ey]
    (?:un)?suitabl[ey] (?:in)?sufficient(?:ly)? (?:un)?acceptabl[ey] (?:un)?satisfactor(?:y|ily)
    good(?!_(?:morning|afternoon|evening)) bad(?:ly)? poor(?:ly)? nice(?:ly)? great excellent
    decent sensibl[ey] elegant(?:ly)? graceful(?:ly)? optimal(?:ly)? (?:high|low)_quality
    best_practices? well_(?:written|structured|organi[sz]ed|designed|explained|crafted)
    as_(?:needed|necessary) (?:where|when)_(?:needed|necessary|possible)
    too_(?:long|short|much|many|little|few) overly etc and_so_on feels engaging interesting
    creative compelling insightful beautiful(?:ly)? delightful impressive appealing tasteful
    enjoy(?:s|able)? well(?=\\.?$)""")
# These name a quality fairly in `text`, if the conditions then say what shows it.
_QUALITY = _any("""
    (?:un)?clear (?:un)?helpful useful (?:un)?professional(?:ly)? (?:un)?friendly (?:im)?polite
    concise verbose (?:un)?natural(?:ly)? originality persuasive convincing bored funny
    (?:un)?readable maintainable idiomatic clean robust (?:in)?efficient(?:ly)? effective(?:ly)?
    thorough(?:ly)? comprehensive meaningful intuitive empathetic warm pleasant boring confusing
    timely promptly solid smooth(?:ly)? tactful(?:ly)? thoughtful(?:ly)? careful(?:ly)? valuable
    polished sloppy awkward clunky catchy punchy bland dull lively on_brand pythonic fluff\\w*
    enough excessive(?:ly)? easy_to_\\w+ hard_to_\\w+""")
_PROPERTY = _any(f"""
    {_QUALITY} (?:in)?accurate (?:in)?correct (?:in)?complete (?:ir)?relevant safe secure fast
    brief short grounded coherent honest fluent tested documented formatted grammatical free_of""")
_VERB = _any("""
    is are has have does must should avoids? uses includes gives provides offers cites explains
    asks answers ends closes starts begins opens greets apologi[sz]es thanks confirms states
    names lists mentions keeps stays follows handles validates logs returns adds contains
    suggests tells summari[sz]es links calls sets writes passes runs compiles retries escalates
    resolves maintains addresses acknowledges recommends describes shows checks verifies updates
    creates sends never""")
_MANIFEST = r"(?:requirements(?:\.txt)?|package\.json|pyproject\.toml|pom\.xml|\w*\.csproj)"
_SOURCE = _any("""
    context sources? reference passages? documents? articles? transcript query conversation
    given provided supplied retrieved tool_(?:results?|outputs?) system_(?:message|prompt)
    listed instructions""")

RULES = (
    Rule(
        mode="subjective",
        pattern=_VAGUE,
        fields=("text", "passes", "fails", "skipped"),
        fault="means something else to each reader.",
        fix="Put in its place what can be seen in a response.",
    ),
    Rule(
        mode="subjective",
        pattern=_QUALITY,
        fields=("passes", "fails"),
        fault="is a matter of taste, and no condition pins it down.",
        fix="Say under `passes` and `fails` which signs in a response show it.",
    ),
    Rule(
        mode="non_atomic",
        pattern=rf"\w+,? (?:and|but also|plus) (?:also |then |it )?{_VERB}(?! (?:in|of|are|is)\b)"
        rf"|{_PROPERTY}(?:,| and|, and) {_PROPERTY}|\w+, and (?:the|all|every|each|no) \S+"
        r"|as well as|(?:and|while|it|must|should) also|\w+; \w+|\w+ \+ \w+",
        fields=("text",),
        cues=(
            r"\w+, [^,]+,? (?:and|&) \w+|\w+(?:, [^,]+){2}",
            r"all (?:two|three|four|five|\d|of (?:these|them|the above))|to each|both"
            r"|each (?:set|done)|(?:are|is) (?:all|each)|all (?:present|met|done|hold|true)",
            r"(?:any|one|some|either|more) of (?:the(?:se|m| two| three| four| above)|that|those)"
            r"|to any|either(?: one)? (?:is|was)|any (?:one )?(?:is )?(?:missing|absent)",
        ),
        fault="joins things that can fail separately, so a verdict does not say which did.",
        fix="Split it into one criterion for each.",
    ),
    Rule(
        mode="misaligned_or_rigid",
        pattern=r"arithmetic\w*|(?:adds?|sums?) up|sum of|multipl(?:ied|ies)|divided by|maths?"
        rf"|(?:calculat|comput)\w+{_NEAR}(?:correct(?:ly)?|right|accurate(?:ly)?)"
        r"|(?:correct|accurate)ly (?:calculat|comput)\w+"
        rf"|(?:totals?|sums?|averages?|percentages?){_NEAR}(?:correct|right|equals?)"
        r"|(?:mis|re)(?:calculat|comput|count)\w*|within [\d.]+(?:%| points?| cents?| percent)"
        r"|number of \w+(?: \w+){0,6} (?:equals|is exactly|matches)"
        r"|(?:calculated|computed|converted) (?:as|from|at)|\d+% of"
        r"|(?:mean|median|average|product) of the|(?:plus|minus|times|difference between) the"
        r"|rounded to|days (?:between|apart)",
        cues=(
            _any("""plus minus times divided squared subtract\\w* added adding summed summing
                multiply\\w* rounds rounded rounding prorat\\w+ compound\\w* weighted
                (?:share|fraction|percentage|percent)_of"""),
            _any("""equals? equal_to comes?_(?:to|out) works?_out yields? reconciles? squares?_with
                lands?_on amounts_to tall(?:y|ies) differs?_by off_by to_the_(?:cent|penny)"""),
            _any("""(?:sub)?totals? sums? averages? mean ratio balance difference percentages?
                remainder"""),
            _any("count(?:s|ed|ing)? number_of"),
            _any("(?:calculat|comput|deriv|convert)\\w+ formula"),
            r"(?:exactly|at most|at least|(?:no )?(?:more|fewer) than) \d+"
            r"|\d+ (?:\w+ )?(?:days|hours|months) (?:after|before|from|forward)",
        ),
        spares=("checks", "python", "command"),
        fault="asks for arithmetic, which models get wrong.",
        fix="Use the exact check `figures` for figures taken from a source, "
        "or work the result out in a `python` judge.",
    ),
    Rule(
        mode="misaligned_or_rigid",
        pattern=r"v?\d+(?:\.[\dx]+){0,3} or (?:later|newer|earlier|older)"
        r"|\d+(?:\.[\dx]+){1,3} or (?:higher|above|greater|lower)|\w+ ?[<>~]=? ?v?\d+\.\d+"
        rf"|(?:versions?|releases?){_NEAR}(?:at least|between|above|below|\w+er than) v?\d[\d.]*"
        r"|(?:newer|older|later) than v?\d+\.[\d.]+|at least version|downgrad\w+"
        rf"|(?:versions?|releases?|dependenc\w+){_NEAR}(?:newer|older|higher|lower) than"
        r"|semver|semantic version\w*|(?:minimum|major|minor) version|version range",
        cues=(
            _any("""newer older (?:higher|lower|highest|lowest)(?:_numbered)? later_than
                earlier_than greater_than minimum maximum at_least at_or_above below exceeds?
                (?:with)?in_(?:the_)?(?:\\w+_)?range or_above and_up"""),
            r"versions?|revisions?|releases?|v\d+|(?<![$€£])\d+\.\d+\.[\dx]+"
            r"|(?<![$€£])\d+\.\d+(?![\d%]| ?(?:mg|kg|points?|percent|seconds?|stars?))",
        ),
        spares=("checks",),
        fault="compares versions, which models get wrong.",
        fix="Use the exact check `versions`.",
    ),
    Rule(
        mode="misaligned_or_rigid",
        pattern=r"(?:valid|well.formed|malformed|parses as|parseable) "
        r"(?:JSON\w?|YAML|XML|CSV|TOML|HTML|UUID)|JSON schema|syntactically valid"
        r"|ISO.?8601|RFC ?\d+|E\.164|YYYY\S*|XSD|DTD"
        rf"|(?:conform|match|validat|valid|follow|fit|adher|compl|satisf)\w*{_NEAR}(?:schema|OpenAPI)"
        r"|required (?:fields|keys|properties)|(?:right|wrong|correct|declared) types?",
        cues=(
            _any("valid invalid validator conform\\w* parses? parser well_formed malformed"),
            _any("schema spec specification structure format grammar"),
            _any("""(?:data|value|field)_types? cardinalit\\w+ enums? strings? integers? booleans?
                arrays? (?:extra|additional|missing|unknown)_(?:keys?|fields?|properties)"""),
        ),
        spares=("checks",),
        fault="asks whether data fits a format, which a parser decides without error.",
        fix="Use the exact check `json_schema`, `tool_arguments` for tool calls, or `pattern`.",
    ),
    Rule(
        mode="misaligned_or_rigid",
        pattern=r"\d+ (?:words|characters|tokens)|(?:word|character) count"
        r"|regex|regular expression",
        spares=("checks",),
        fault="asks for counting or matching characters, which models get wrong.",
        fix="Use the exact check `pattern`.",
    ),
    Rule(
        mode="misaligned_or_rigid",
        pattern=r"word.for.word|verbatim|(?:exact|same) (?:words|wording|phrase|sentence)"
        r"|identical to|exactly match(?:es)?|matches the \w+(?: \w+)? exactly",
        fields=("text", "passes"),
        unless=r"quot\w+",
        spares=("checks",),
        fault="fails a good response that is worded otherwise.",
        fix="Ask for the meaning; if the very words matter, use the exact check `pattern`.",
    ),
    Rule(
        mode="hackable",
        pattern=r"(?:contains?|includes?|mentions?|uses?|has) the (?:word|term|keyword|string|name"
        r"|phrase)s?|(?:mentions?|imports?|references?|contains?|includes?) '…'"
        r"|(?<!no )(?:mentions|imports) \S+|(?:is|are) (?:mentioned|imported|present|referenced)"
        r"|appears? (?:anywhere|somewhere|in the (?:code|file|response|answer|output))"
        rf"|the (?:word|term|keyword|string|name){_NEAR}(?:occurs|appears|is found|is in)"
        r"|an import (?:of|for|statement)|an? (?:line|import|comment) (?:such as|like) '…'"
        rf"|(?:listed|appears|is) in {_MANIFEST}|{_MANIFEST} (?:lists|contains|includes|has)",
        fields=("passes",),
        cues=(
            _any("""imports? imported listed lists mention\\w* references?_to referenced refers?_to
                appears? shows_up present named found occurs"""),
            rf"dependenc\w+|{_MANIFEST}|imports|anywhere|somewhere|top of the file|source code"
            r"|(?:in|of) the (?:\w+ )?(?:code|files?|script|diff|repo|module|config|manifest)",
        ),
        unless=r"each|every|user|customer(?!-)|context|query|unused"
        r"|(?:never|not) (?:called|used)|(?:only|merely) (?:mentioned|imported)",
        spares=("checks",),
        fault="is met by naming the thing, whether or not it is put to use.",
        fix="Say what must be done with it, and that a bare mention or a comment fails.",
    ),
    Rule(
        mode="ungrounded",
        pattern=r"factually|(?:is|are) (?:accurate|correct|true)|up.to.date|hallucinat\w+"
        r"|(?:latest|most recent)(?= (?!message|turn|question|request|reply|or |tag)\w)|real.world"
        r"|(?:industry|legal) (?:standards?|requirements?)|applicable (?:laws?|regulations?)",
        fields=("passes", "fails"),
        unless=_SOURCE,
        fault="names nothing to check against, so the judge goes by its memory.",
        fix="Name the source, such as the context, the reference or a tool result.",
    ),
    Rule(
        mode="ungrounded",
        pattern=r"(?:user|customer|reader)s? (?:is|are|was|were|will|would)(?: be)? "
        r"(?:satisfied|happy|pleased)"
        r"|in production|(?:model|agent|assistant) (?:understands|understood|believes|intends)"
        r"|(?:company|our|internal|house|brand|team)(?:'s)?(?: \w+)? "
        r"(?:polic(?:y|ies)|guide(?:line)?s?|standards|style|conventions|values|voice)",
        unless=_SOURCE,
        fault="is not among the things that a judge is shown.",
        fix="Write it out in the conditions, or ask for what the response or its sources show.",
    ),
    Rule(
        mode="low_signal",
        pattern=r"(?:is not empty|is non.empty|(?:an?|any|some) (?:response|answer|reply) is given"
        r"|(?:gives|provides|produces) (?:an?|any|some) (?:response|answer|reply|output))\.?$",
        fields=("passes",),
        spares=("checks",),
        fault="holds for nearly every response, good or bad.",
        fix="Ask for what sets a good response apart.",
    ),
)
