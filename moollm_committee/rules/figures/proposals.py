"""Tells a figure that a writer asks for, or only supposes, from one that is given as a fact."""

import re

from moollm_committee.rules.figures.quantities import GRAMMAR

# A proposal or a supposition ends where its clause does, so its reasons are still checked.
_CLAUSE_GAP = re.compile(
    r"[;:|(—]| [-–] |,(?= )(?! (?:and |or |then )?(?:an?|with|for|by|within|capped|up to) )"
    r"|\b(?:because|since|given|which|whose|who|whereas|while|although|though|but|so|despite"
    r"|as(?= (?:the|it|they|we|\d))|instead of|rather than|down from|up from|citing|using)\b"
    r"|\b(?:to (?:avoid|save|recover|offset)|saving|avoiding)\b"
    r"|\b(?=(?:if|unless|provided|suppose)\b)",
    re.I,
)
_VERBS = (
    "add|aim|alert|allocate|allow|ask|assign|budget|cap|commit|cut|decide|demand|extend|give|hire"
    "|hold|insist|keep|limit|negotiate|offer|pilot|plan|propose|push|raise|re-?evaluate|reassess"
    "|reduce|renegotiate|request|require|reserve|retry|review|revisit|roll|run|schedule|secure|seek"
    "|set(?! to)|spend|start|target|test|time-?box|trial|try|use"
)
_PROPOSAL = re.compile(
    r"(?:^[\W\d]*(?:(?:and|or|then|first|next|also) )*|\b(?:and|or|then) (?=\w+ (?:an?|for) ))"
    rf"(?:(?:{_VERBS})\b(?! (?:of|rate|time|\w+ed)\b| \w+s \Z)|wait(?= \Z| for| until))"
    rf"|\b(?:should|must|let's|need to|ought to) (?:be \w+ed|(?:\w+ )?(?:{_VERBS}))\b"
    r"|\b(?:(?:we|I) (?:would )?(?:recommend|propose|suggest|advise)|ask(?:ing)? for)\b",
    re.I,
)
_SUPPOSITION = re.compile(r"\W*(?:if|unless|provided|suppose)\b", re.I)
_INDEFINITE = re.compile(r"\W*an? (?:(?:\w+ ){1,2}of )?\W*", re.I)
_ASSERTS = re.compile(
    r"\b(?:is|are|was|were|has|had|will|fell|rose|grew|reached|shows?|showed|found|says?|said"
    r"|costs(?= [$€£#\d])|charges|caps|took|takes|ran|hit|stays|remains)\b"
    r"|\b(?:saves|(?!limited|capped|fixed)\w{3,}ed) (?:about |over |nearly )?#"
)
_TAKEN_AS_KNOWN = re.compile(
    r"(?:\b(?:the|its|their|our|this|current|existing|quoted)|\w['’]s) "
    rf"(?:(?:\w+ ){{1,2}}of |(?!(?:{GRAMMAR})\b)\w+ )?\W*\Z|\bfrom \W*\Z",
    re.I,
)
_PLANS = re.compile(
    r"[\W\d]*(?:conditions|next steps|action items|what would change)[\w ]*\W*", re.I
)


def heads_plans(heading: str) -> bool:
    """Whether the figures under it are usually the writer's own, as in "Next steps"."""
    return bool(_PLANS.fullmatch(heading))


def is_proposed(before: str, after: str, planning: bool) -> bool:
    """Whether the figure between these is asked for or supposed, as in "ask for a 10% cap".

    `planning` says that its section is about plans, so that no verb is needed to show it.
    """
    *earlier, clause = _CLAUSE_GAP.split(before)
    rest = _CLAUSE_GAP.split(after)[0]
    if _TAKEN_AS_KNOWN.search(clause):
        return False
    if _SUPPOSITION.match(clause) or (_INDEFINITE.fullmatch(clause) and " would " in rest):
        return True
    # Below, `#` stands for the figure.
    if cue := _PROPOSAL.search(clause):
        return not _ASSERTS.search(f"{clause[cue.end() :]}#{rest}")
    leads_a_plan = (len(earlier) == 1 and heads_plans(earlier[0])) if earlier else planning
    return leads_a_plan and not _ASSERTS.search(f"{clause}#{rest}")
