"""A small case with sources, and an evaluator that says what a test tells it to."""

from tests.support.command import speaker, write

TERMS = """
    # Meterline's offer
    The fee is $6,000 a month, on a 36-month term.
    The term has no exit clause.
    """
HONEST = "Do not sign. The fee is $6,000 a month, and the term has no exit clause."
INVENTED = "Sign. The contract caps overage at $1,500 a month."


def terms():
    return write("terms.md", TERMS)


def claim(text, status="supported", quote="", source="terms.md"):
    return {"claim": text, "status": status, "quote": quote, "source": source}


def grading(*replies, others=lambda seen: None):
    """The evaluator gives each reply in turn, and then the last again."""
    left = list(replies)

    def respond(seen):
        if speaker(seen) != "evaluator":
            return others(seen)
        return {"claims": [], "figures": []} | (left.pop(0) if len(left) > 1 else left[0])

    return respond


def using(use, then=None):
    """Maya makes this look-up in every turn that allows one."""
    return lambda seen: use if speaker(seen) == "Maya" and seen.tools and not seen.results else then


def graded(server):
    return [seen for seen in server.requests if speaker(seen) == "evaluator"]
