"""`committee setup`, with a stand-in behind every key, agent and address."""

import sys
from urllib.parse import urlsplit

import pytest

from moollm_committee.backends import AGENTS
from moollm_committee.models.catalog import backend_class
from moollm_committee.models.hosted.litellm_facts import facts, litellm, route
from moollm_committee.setup.sources import PROVIDERS
from moollm_committee.specs.config_file import load_config
from tests.support import claude_code, codex, dialects
from tests.support.command import write
from tests.support.server import Status

KEY = "made-up-key-0123456789"
(SONNET, OPUS), (GPT, _) = PROVIDERS["ANTHROPIC_API_KEY"], PROVIDERS["OPENAI_API_KEY"]
MINE = """\
# My settings.
model: old  # For now.
seats:
  Maya: old  # She is fussy.
  chair: old

# Money.
max_cost: 2
"""


@pytest.fixture
def openai(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    return server


@pytest.fixture
def anthropic(monkeypatch):
    with dialects.Anthropic() as server:
        monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
        monkeypatch.setenv("ANTHROPIC_API_BASE", server.url)
        yield server


@pytest.fixture
def ollama(monkeypatch):
    with dialects.Ollama() as server:
        monkeypatch.setenv("OLLAMA_API_BASE", server.url)
        yield server


def pull(ollama, sizes):
    models = [{"name": name, "details": {"parameter_size": size}} for name, size in sizes.items()]
    ollama.pages["/api/tags"] = {"models": models}


@pytest.fixture
def at_terminal(committee, monkeypatch):
    """Runs setup with these lines typed. Once they run out, the user presses Ctrl-C."""

    def run(*lines):
        typed = iter(lines)

        def read(prompt):
            print(prompt)
            if (line := next(typed, None)) is None:
                raise KeyboardInterrupt
            return line

        with monkeypatch.context() as patch:
            patch.setattr("click.termui.visible_prompt_func", read)
            patch.setattr(sys.stdin, "isatty", lambda: True)
            patch.setattr(sys.stdout, "isatty", lambda: True)
            result = committee("setup")
        assert list(typed) == []
        return result

    return run


def test_every_proposed_model_is_in_litellms_table_and_takes_that_key():
    for variable, names in PROVIDERS.items():
        for name in names:
            assert facts(*route(name)).get("input_cost_per_token"), name
            assert variable in litellm.validate_environment(name)["missing_keys"]
    for agent in map(backend_class, AGENTS):
        for name in map(agent.full_name, agent.proposed_models()):
            assert {name, f"{name}-latest"} & litellm.model_cost.keys(), name


def test_with_nothing_to_use_it_says_what_would_do(committee, home, closed_port):
    result = committee("setup")
    assert result.code == 0 and "no model to propose" in result.out
    assert result.out.count("not installed") == len(AGENTS) and closed_port in result.out
    failed = committee("setup", "--yes", "--json")
    assert (failed.code, failed.json["status"]) == (1, "nothing_found")
    assert not (home / "config.yml").exists()


def test_without_a_terminal_it_only_proposes(committee, home, openai, anthropic):
    text, data = committee("setup"), committee("setup", "--json")
    assert GPT in text.out and "--yes" in text.out and KEY not in text.out + data.out
    seats = data.json["seats"]
    assert (data.json["status"], data.json["model"]) == ("proposed", SONNET)
    assert [seats[it] for it in ("maya", "frankie", "clerk", "evaluator")] == [SONNET, GPT] * 2
    assert openai.requests == anthropic.requests == [] and not (home / "config.yml").exists()


def test_what_it_saves_runs_every_way(committee, at_terminal, home, openai, anthropic):
    assert at_terminal("", "").code == 0
    assert (len(openai.requests), len(anthropic.requests)) == (1, 1)
    assert KEY not in (home / "config.yml").read_text()
    for way in (["--mode", "speed-of-light"], ["--protocol", "adversarial-planning"], []):
        outcome = committee("ask", "Should we?", *way, "--yes", "--json").json
        assert (outcome["status"], outcome["models"]["evaluator"]) == ("accepted", GPT)


def test_comments_and_other_settings_survive_and_a_second_run_changes_nothing(
    committee, home, openai, anthropic
):
    path = write(home / "config.yml", MINE)
    assert committee("setup", "--yes", "--json").json["status"] == "saved"
    saved, config = path.read_text(), load_config()
    assert all(it in saved for it in ("# My settings.", "# For now.", "# She is fussy."))
    assert saved.endswith("\n\n# Money.\nmax_cost: 2\n")
    assert (config.model, config.seats["Maya"], config.seats["chair"]) == (SONNET, SONNET, "old")
    assert committee("setup", "--yes", "--json").json["status"] == "unchanged"
    assert path.read_text() == saved


@pytest.mark.parametrize(
    ("typed", "code"), [([""], 0), (["what", "N"], 0), (["y"], 130), (["c", OPUS], 130)]
)
def test_declining_or_interrupting_calls_and_changes_nothing(
    at_terminal, home, anthropic, typed, code
):
    path = write(home / "config.yml", MINE)
    result = at_terminal(*typed)
    assert (result.code, path.read_text(), anthropic.requests) == (code, MINE, [])
    assert "in place of old" in result.out


def test_the_user_can_change_models_and_skip_the_trial(at_terminal, openai):
    seats = ["opneai/typo", "openai/mine", "", "local", *[""] * 7]
    result = at_terminal("change", *seats, "y", "n")
    config = load_config()
    assert 'Did you mean "openai"' in result.out and openai.requests == []
    assert (config.model, config.seats["frankie"]) == ("openai/mine", "local")
    assert list(config.seats) == ["frankie", "challenger"]


def test_a_failed_trial_says_why_and_saves_nothing(committee, home, openai, anthropic):
    openai.respond = lambda seen: Status(401, f"Incorrect API key provided: {KEY}")
    result = committee("setup", "--yes")
    assert result.code == 1 and not (home / "config.yml").exists()
    assert f"{GPT} answered 401" in result.out and KEY not in result.out


def test_at_a_terminal_it_then_proposes_what_is_left(at_terminal, openai, anthropic):
    openai.respond = lambda seen: Status(401)
    assert at_terminal("y", "y", "y", "y").code == 0
    assert (load_config().model, load_config().seats) == (SONNET, {"challenger": OPUS})
    assert [f"anthropic/{seen.model}" for seen in anthropic.requests] == [SONNET, OPUS]


def test_a_subscription_alone_is_enough(committee, monkeypatch, project):
    claude_code.install(monkeypatch)
    assert "can read the run's folder" in committee("setup", "--yes").out
    assert len(claude_code.calls()) == 2
    assert all(call["cwd"] != str(project) for call in claude_code.calls())
    planned = committee("ask", "Go?", "--protocol", "adversarial-planning", "--dry-run", "--json")
    assert planned.json["seats"]["challenger"]["model"] == "claude-code/opus"


def test_an_agent_counts_as_its_makers_family_unless_it_is_broken(committee, monkeypatch, openai):
    codex.install(monkeypatch)
    claude = claude_code.install(monkeypatch)
    seats = committee("setup", "--json").json["seats"]
    assert set(seats.values()) == {GPT, "claude-code/sonnet"}
    write(claude / "logged-out", "")
    result = committee("setup")
    assert "claude auth login" in result.out and "claude-code/" not in result.out


def test_ollamas_small_models_are_a_last_resort(committee, ollama, openai, monkeypatch):
    pull(ollama, {"llama3.2:latest": "3.2B", "qwen3:32b": "32.8B", "nomic-embed-text": "137M"})
    assert set(committee("setup", "--json").json["seats"].values()) == {
        GPT,
        "ollama_chat/qwen3:32b",
    }
    monkeypatch.delenv("OPENAI_API_KEY")
    assert committee("setup", "--yes").code == 0
    config = load_config()
    assert config.model == "ollama_chat/qwen3:32b"
    assert config.seats == {"challenger": "ollama_chat/llama3.2"}


def test_an_address_in_ollamas_own_variable_is_saved(committee, at_terminal, ollama, monkeypatch):
    pull(ollama, {"gemma3:1b": "999M"})
    monkeypatch.setenv("OLLAMA_HOST", ollama.url.removeprefix("http://"))
    monkeypatch.delenv("OLLAMA_API_BASE")
    monkeypatch.setattr("moollm_committee.setup.sources.OLLAMA_PORT", urlsplit(ollama.url).port)
    proposed = committee("setup", "--json").json
    assert "needs different models" in proposed["notes"][0]
    # The trial is declined, so that a fault here cannot send it to Ollama's usual port.
    assert at_terminal("y", "n").code == 0
    assert load_config().aliases["ollama_chat/gemma3:1b"].api_base == ollama.url


@pytest.mark.parametrize(
    ("page", "said"),
    [
        ({"models": []}, "ollama pull"),
        (["other"], "something else"),
        ({"models": [1]}, "something"),
    ],
)
def test_an_ollama_with_nothing_to_offer_is_explained(committee, ollama, page, said):
    ollama.pages["/api/tags"] = page
    assert said in committee("setup").out


def test_a_password_in_ollamas_address_is_not_shown(committee, ollama, monkeypatch):
    monkeypatch.setenv("OLLAMA_API_BASE", ollama.url.replace("//", "//me:hunter2@"))
    result = committee("setup")
    assert "OLLAMA_API_BASE" in result.out and "hunter2" not in result.out


def test_it_warns_of_a_variable_that_overrides_it(committee, openai, monkeypatch):
    monkeypatch.setenv("COMMITTEE_MODEL", "local")
    assert "COMMITTEE_MODEL is set" in committee("setup").out


def test_a_faulty_config_is_reported_and_left_alone(committee, home, openai):
    path = write(home / "config.yml", "seats: [maya]\n")
    result = committee("setup", "--yes")
    assert (result.code, path.read_text(), openai.requests) == (2, "seats: [maya]\n", [])
    assert "config.yml:1" in result.err
