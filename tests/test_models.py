"""The three model APIs, their faults, and the local model."""

import hashlib
import itertools
import json
import signal
import threading
from pathlib import Path

import pytest

from support.scripted_model import PROVIDERS, Raw, Reply, ScriptedModel, events, sql
from support.servers import free_port, wait_for

pytest_plugins = ["support.scripted_model"]

DRAFT = "SELECT count(*) FROM customers"
KEY = {"QUERENT_MODEL_KEY": "sk-very-secret"}


@pytest.fixture
def shop(make_database):
    return make_database("sqlite", "CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT, city TEXT)")


@pytest.fixture
def ask(querent, shop, model):
    return lambda provider="openai", **options: querent.json(
        "ask", "--db", shop.url, *model.options(provider), "How many customers?", **options
    )


@pytest.mark.parametrize("provider", PROVIDERS)
def test_a_streamed_reply_becomes_a_draft(ask, model, provider):
    model.say(sql(DRAFT))
    answer = ask(provider)
    assert (answer["statement"], answer["tokens"]) == (DRAFT, {"input": 11, "output": 7})
    assert "tools" not in model.requests[0]


@pytest.mark.parametrize("provider", PROVIDERS)
@pytest.mark.parametrize("ending", ["cut", "dropped"])
def test_a_reply_that_is_cut_off_is_no_statement(ask, model, provider, ending):
    model.say(Reply("```sql\nDELETE FROM customers", ending=ending))
    answer = ask(provider, status=1)
    assert (answer["status"], answer["statement"]) == ("no-statement", None)
    assert "cut off" in answer["explanation"]


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_a_refusal_is_no_statement(ask, model, provider):
    model.say(Reply(ending="refused"))
    assert "refused" in ask(provider, status=1)["explanation"]


def test_an_endless_reply_is_cut_off(ask, model):
    model.say(Raw(itertools.repeat(events({"choices": [{"delta": {"content": "SELECT 1 " * 1000}}]}))))
    assert "cut off" in ask(status=1)["explanation"]


@pytest.mark.parametrize("line_end", ["\r", "\r\n"])
def test_comments_and_any_line_end_are_read(ask, model, line_end):
    stream = ": waiting\n\n" + events({"choices": [{"delta": {"content": DRAFT}, "finish_reason": "stop"}]})
    model.say(Raw(list(stream.replace("\n", line_end))))
    assert ask()["statement"] == DRAFT


def test_a_reply_that_is_not_streamed_is_read(ask, model):
    model.say(Raw(json.dumps({"choices": [{"message": {"content": DRAFT}}]}, indent=2)))
    assert ask()["statement"] == DRAFT


def test_passing_faults_are_retried_and_a_refused_preference_is_dropped(ask, model):
    model.say(
        Raw(status=429, headers={"retry-after-ms": "1"}),
        Raw(events({"error": {"type": "overloaded_error"}}), headers={"Retry-After": "0"}),
        Raw('{"error": {"param": "temperature"}}', 400),
        sql(DRAFT),
    )
    assert ask()["modelTurns"] == 1
    assert ["temperature" in request for request in model.requests] == [True, True, True, False]


def test_an_error_in_the_middle_of_a_reply_is_no_statement(ask, model):
    begun = {"choices": [{"delta": {"content": sql(DRAFT)}}]}
    model.say(Raw(events(begun, {"error": {"message": "the worker died"}}), headers={"Retry-After": "0"}))
    assert "the worker died" in ask(status=4)["error"]["message"]


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (Raw('{"error": {"code": "insufficient_quota", "message": "No credit"}}', 429), "No credit"),
        (Raw('[{"error": {"message": "bad sk-very-secret"}}]', 400), "bad ***"),
        (Raw('{"error": "key sk-very***ret"}', 401), "refused the key"),
        (Raw("slow down", 429, {"Retry-After": "600"}), "slow down"),
        (Raw("<html>"), "not that of a chat API"),
    ],
)
def test_a_lasting_fault_is_named_at_once(ask, model, fault, cause):
    model.say(fault)
    message = ask(status=4, env=KEY)["error"]["message"]
    assert cause in message and "sk-very" not in message
    assert len(model.requests) == 1


def test_a_key_goes_only_where_it_was_meant_to(querent, shop, ask, model):
    with ScriptedModel(DRAFT) as elsewhere:
        model.say(Raw(status=307, headers={"Location": f"{elsewhere.url}/messages"}))
        assert "redirects" in ask("anthropic", status=4, env=KEY)["error"]["message"]
        assert model.headers[-1]["x-api-key"] == "sk-very-secret" and not elsewhere.headers
        querent.run("ask", "--db", shop.url, "--model-url", elsewhere.url, "Count", env={"OPENAI_API_KEY": "sk-1"})
        assert "Authorization" not in elsewhere.headers[-1]


def test_a_silent_model_ends_by_deadline_or_interrupt(querent, shop, ask, model):
    released = threading.Event()
    model.say(lambda: released.wait(30) and DRAFT)
    with querent.start("ask", "--db", shop.url, *model.options(), "Count") as process:
        wait_for(lambda: model.requests)
        process.send_signal(signal.SIGINT)
        assert process.wait(10) == 130
    querent.configure("[model]\ntimeout_seconds = 0.2")
    assert "did not answer within" in ask(status=4)["error"]["message"]
    released.set()


@pytest.mark.parametrize(
    ("provider", "path", "page"),
    [
        ("openai", "/props", {"default_generation_settings": {"n_ctx": 1000}}),
        ("openai", "/v1/models", {"data": [{"id": "scripted", "max_model_len": 1000}]}),
        ("anthropic", "/v1/models/scripted", {"max_input_tokens": 1000}),
        ("ollama", "/api/show", {"model_info": {"llama.context_length": 1000}}),
    ],
)
def test_the_prompt_fits_the_window_that_the_server_states(ask, shop, model, provider, path, page):
    for number in range(80):
        shop.sql(f"CREATE TABLE archive_{number} (id INT, payload TEXT)")
    model.pages[path] = page
    model.say(DRAFT)
    assert ask(provider)["tablesLeftOut"] > 0
    if provider == "ollama":
        assert (model.requests[0]["options"]["num_ctx"], model.requests[0]["truncate"]) == (1000, False)


def test_an_overflow_is_met_with_less_of_the_schema(ask, shop, model):
    for number in range(80):
        shop.sql(f"CREATE TABLE archive_{number} (id INT, payload TEXT)")
    model.say(Raw('{"error": {"type": "exceed_context_size_error"}}', 500), DRAFT)
    assert ask()["tablesLeftOut"] > 0
    assert "CREATE TABLE customers" in model.sent(1)


def test_without_a_hub_tables_are_ranked_by_words(querent, shop, tmp_path):
    for number in range(30):
        shop.sql(f"CREATE TABLE archive_{number} (id INT, payload TEXT)")
    offline = {"HF_ENDPOINT": f"http://127.0.0.1:{free_port()}", "QUERENT_EMBEDDING_MODEL": "nobody/nothing"}
    done = querent.run("context", "--db", shop.url, "--budget", 300, "--json", "customers", env=offline)
    assert json.loads(done.stdout)["tables"][0] == "customers"
    assert "words alone" in done.stderr


def test_a_download_is_resumed_and_verified(querent, shop, model, tmp_path):
    weights = "0123456789" * 100
    digest = hashlib.sha256(weights.encode()).hexdigest()
    model.pages = {
        "/api/models/maker/tiny/revision/main": {"sha": "abc"},
        "/api/models/maker/tiny/tree/main": [{"path": "tiny-Q4_K_M.gguf", "lfs": {"oid": digest, "size": 1000}}],
    }
    runtime = tmp_path / "ollama"
    runtime.write_text("#!/bin/sh\necho not a real runtime")
    runtime.chmod(0o755)
    env = {"HF_ENDPOINT": model.root, "HF_HUB_CACHE": tmp_path, "XDG_CACHE_HOME": tmp_path, "PATH": tmp_path}

    def fetch(content):
        def half(headers):
            rest = headers.get("Range") == "bytes=400-"
            return Raw(content[400:], 206) if rest else Raw(content[:400], headers={"Content-Length": "1000"})

        model.pages["/maker/tiny/resolve/abc/tiny-Q4_K_M.gguf"] = half
        return querent.run("ask", "--db", shop.url, "--model", "maker/tiny", "Count", status=4, env=env).stderr

    assert "checksum" in fetch(weights[::-1])
    assert "did not start: not a real runtime" in fetch(weights)
    assert (tmp_path / "models--maker--tiny/snapshots/abc/tiny-Q4_K_M.gguf").read_text() == weights
    runtime.unlink()
    assert "needs Ollama" in fetch(weights)


def test_a_real_local_model_drafts_and_its_server_dies_with_us(querent, shop):
    querent.configure('[model]\nmodel = "HuggingFaceTB/SmolLM2-360M-Instruct"\nwindow = 1024')
    question = "Write a query that counts the customers."
    answer = querent.json("ask", "--db", shop.url, question)
    assert answer["model"] == "HuggingFaceTB/SmolLM2-360M-Instruct"
    assert answer["checked"] and answer["readOnly"] and answer["tables"] == ["customers"]

    with querent.start("ask", "--db", shop.url, question) as process:
        assert "The model is" in process.stderr.readline()
        tasks = Path(f"/proc/{process.pid}/task").glob("*/children")
        (server,) = [Path(f"/proc/{child}/cmdline") for task in tasks for child in task.read_text().split()]
        process.kill()
    wait_for(lambda: not server.exists() or not server.read_bytes())
