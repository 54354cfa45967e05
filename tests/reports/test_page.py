from moollm_committee import deliberate_async
from tests.support.browser import browser_page, needs_chromium
from tests.support.debates import HOSTILE, QUESTION, on, saying, seen_through, split_vote
from tests.support.replies import FORMATTED

pytestmark = needs_chromium

FITS = "document.documentElement.scrollWidth <= innerWidth"
BACKGROUND = "getComputedStyle(document.documentElement).backgroundColor"


async def visit(page, project, result):
    path = project / f"{result.run}.html"
    path.write_text(result.render("html"), "utf-8")
    await page.goto(path.as_uri())


async def test_the_page_folds_follows_the_theme_fits_a_phone_and_prints_in_full(project, server):
    server.respond = split_vote()
    result = await deliberate_async(QUESTION, **on(server))

    async with browser_page() as page:
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        await visit(page, project, result)
        assert requests == [page.url]

        await page.emulate_media(media="print")
        assert "revises 12" in await page.inner_text("main")
        await page.emulate_media(media="screen")
        assert "revises 12" not in await page.inner_text("main")

        await page.locator("summary", has_text="Second thoughts").click()
        await page.get_by_role("link", name="revises 12").click()
        await page.locator("#entry-12").wait_for()

        light = await page.evaluate(BACKGROUND)
        await page.emulate_media(color_scheme="dark")
        assert await page.evaluate(BACKGROUND) != light
        await page.set_viewport_size({"width": 340, "height": 700})
        assert await page.evaluate(FITS)


async def test_hostile_text_stays_text_and_the_figures_are_drawn(project, server):
    name = "<img src=x onerror=alert(3)>.txt"
    (project / name).write_text(HOSTILE)
    server.respond = saying(f"{HOSTILE} {'w' * 200}")
    figures = {
        "adversarial-committee": ".moves .mark",
        "conjecture-criticism": "section:has-text('Scorecard') .mark",
        "adversaria": "svg .node circle",
    }

    async with browser_page() as page:
        await page.set_viewport_size({"width": 340, "height": 700})
        for protocol, figure in figures.items():
            result = seen_through(HOSTILE, **on(server, protocol=protocol, files=[name]))
            await visit(page, project, result)
            await page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")

            assert await page.title() == HOSTILE
            assert HOSTILE.partition("**")[0] in await page.inner_text(".recommendation")
            assert name in await page.inner_text("footer")
            others = "a:not([href^='#'], [href='http://a.invalid'])"
            assert not await page.locator(f"script, img, {others}").count()
            assert await page.locator(figure).count() > 2
            assert await page.evaluate(FITS)
        fills = "all => new Set(all.map(node => getComputedStyle(node).fill)).size"
        assert await page.locator(figure).evaluate_all(fills) > 1


async def test_a_wide_table_and_long_code_scroll_on_a_phone_and_wrap_on_paper(project, server):
    server.respond = saying(FORMATTED)
    result = await deliberate_async(QUESTION, **on(server, protocol="quick"))
    overflows = "it => it.scrollWidth > it.clientWidth"

    async with browser_page() as page:
        await page.set_viewport_size({"width": 390, "height": 720})
        await visit(page, project, result)
        await page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
        table, code = (page.locator(f".recommendation {it}") for it in (".wide", "pre"))

        assert await page.evaluate(FITS)
        assert await table.evaluate(overflows) and await code.evaluate(overflows)
        assert "\n    if lease.ends" in await code.inner_text()
        await page.set_viewport_size({"width": 670, "height": 950})
        await page.emulate_media(media="print")
        assert not await table.evaluate(overflows) and not await code.evaluate(overflows)
