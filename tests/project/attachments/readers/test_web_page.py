import pytest

from moollm_committee import limits
from tests.support.documents import refusal_of, text_in


def page(body):
    head = "<style>p { color: red }</style><script>let a = `${b}`</script>"
    return f"<!DOCTYPE html><html><head>{head}</head><body>{body}</body></html>"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("<h2>Terms</h2><p>Caf&eacute; <b>is</b> <a href=x>open</a>", "## Terms\n\nCafé is open"),
        ("<p>a_b * c<!-- unseen -->", "a_b * c"),
        ("<ol start=7><li>Rent<ol type=a><li>May</ol><li>Roof</ol>", "7. Rent\n  a. May\n8. Roof"),
        ("<table><tr><th colspan=2>A<th>B<tr><td>1<td><td>2</table>", "A |  | B\n1 |  | 2"),
        ("<table><tr><td><p>Hi<table><tr><td>1<td>2</table></table>", "Hi\n\n1 | 2"),
        ('<del>9</del> <span style="text-decoration: line-through">8</span> 7', "~~9~~ ~~8~~ 7"),
        ('<table><tr><td style="text-decoration: line-through">9<td>8</table>', "~~9~~ | 8"),
        ("10<sup>6</sup> on the 1<sup>st</sup>", "10^6 on the 1st"),
        (
            'See<img alt=Map src="data:image/png;base64,AAAA"><img alt="">',
            "See [picture, not read: Map]",
        ),
        ("Write <code>{{ name }}</code>", "Write `{{ name }}`"),
    ],
)
def test_a_page_reads_as_what_it_shows(body, expected):
    assert text_in("a.html", page(body)) == expected


@pytest.mark.parametrize(
    "source",
    [
        page("<p>Hello {{ name }}</p>"),
        page("{% block main %}Hello{% endblock %}"),
        page("<p>Hello <%= name %></p>"),
        page('<noscript>Turn on JavaScript.</noscript><div id="root"></div>'),
        '<button (click)="save()">Save</button>',
    ],
)
def test_source_code_keeps_its_markup(source):
    assert text_in("a.html", source) == source


def test_a_page_too_tangled_to_convert_loses_nothing():
    assert text_in("a.html", page("<font>word<br>" * 2000)).count("word") == 2000


def test_a_page_of_too_many_elements_is_refused():
    assert "250,000 HTML elements" in refusal_of("a.html", page("<br>" * limits.HTML_ELEMENTS))
