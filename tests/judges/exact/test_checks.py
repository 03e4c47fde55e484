import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.chat_server import ChatServer
from support.judging import criteria, make_judge, verdict

from axcal import InputError, Item
from axcal.core.messages import Message, ToolCall


def check(settings, folder="."):
    return make_judge(folder, kind="checks", checks={"a": settings})


FIGURES = check("figures").checks["a"]


def test_it_covers_just_the_criteria_with_a_check():
    judge = check("figures")
    assert judge.covers(criteria("a", "b")) == criteria("a")
    assert judge.exact
    assert judge.identity() == check({"check": "figures"}).identity() != check("secrets").identity()


@pytest.mark.parametrize(
    ("response", "source", "outcome"),
    [
        ("It costs $1,200.00.", "price: 1200", "pass"),
        ("It costs 200.", "price: 1,200", "fail"),
        ("It takes 3 days.", "It takes 30 days, or 1.3 weeks.", "fail"),
        ("Open 9 to 17:30.", "09:00-17:30", "pass"),
        ("Open until 17:45.", "09:00-17:30", "fail"),
        ("Wait 5 or 125 days.", "Five days, or one hundred and twenty-five.", "pass"),
        ("Wait 5 days.", "Between two and three days.", "fail"),
        ("About 1.2 million.", "1,200,000", "pass"),
        ("About 1.2 billion.", "1.2 million", "fail"),
        ("Use 1.2.4.", "Use 1.2.3 or 4.", "fail"),
        ("９時に開きます。", "9時", "pass"),
        ("1. Log in.\n2) Pay.\n**3.** Wait.\nStep 4: go.", "", "skip"),
        ("First (1) log in, then (2) pay 7.", "7", "pass"),
        ("42. That is the answer.", "41", "fail"),
        ("It opens early.", "9", "skip"),
    ],
)
def test_figures_are_compared_by_value(response, source, outcome):
    assert verdict(check("figures"), response, context=source).outcome == outcome


@given(st.integers(0, 10**12), st.integers(1, 999))
def test_a_figure_passes_in_any_spelling_and_fails_once_changed(number, change):
    def outcome(text):
        return FIGURES.decide(Item(response=f"It is {text}.", context=f"Sum: {number}")).outcome

    assert outcome(f"{number:,}") == outcome(f"{number}.0") == "pass"
    assert outcome(f"{number + change:,}") == "fail"


def test_a_tool_result_is_a_source_of_figures():
    response = (Message("tool", '{"total": 41.5}'), Message("assistant", "You owe 41.50."))
    assert verdict(check("figures"), response).outcome == "pass"


@pytest.mark.parametrize(
    ("response", "outcome"),
    [
        ("SELECT a WHERE b", "pass"),
        ("SELECT * WHERE b", "fail"),
        ("SELECT a", "fail"),
        ("Hi", "skip"),
    ],
)
def test_patterns(response, outcome):
    judge = check({"check": "pattern", "when": "SELECT", "require": "WHERE", "forbid": r"\*"})
    assert verdict(judge, response).outcome == outcome


@pytest.mark.parametrize(
    ("response", "outcome"),
    [
        *((good, "pass") for good in ('{"n": 1}', '```json\n{"n": 1}\n```')),
        *((bad, "fail") for bad in ('{"n": "1"}', "{}", '{"n": NaN}', 'Sure: {"n": 1}', "")),
    ],
)
def test_json_must_fit_its_schema(tmp_path, response, outcome):
    (tmp_path / "s.json").write_text('{"required": ["n"], "properties": {"n": {"type": "number"}}}')
    judge = check({"check": "json_schema", "schema": "s.json"}, tmp_path)
    assert verdict(judge, response).outcome == outcome


def test_a_remote_schema_is_never_fetched(monkeypatch):
    with ChatServer(["{}"]) as server:
        connections = []
        monkeypatch.setattr(server, "verify_request", lambda *args: connections.append(args))
        with pytest.raises(InputError, match="nothing is fetched"):
            verdict(check({"check": "json_schema", "schema": {"$ref": server.url}}), "{}")
    assert not connections


@pytest.mark.parametrize(
    ("name", "arguments", "outcome"),
    [
        ("find", {"id": 7}, "pass"),
        ("find", {"id": "7"}, "fail"),
        ("find", {}, "fail"),
        ("find", "{id: 7", "fail"),
        ("invented", {"id": 7}, "fail"),
        ("broken", {}, "error"),
    ],
)
def test_tool_arguments(name, arguments, outcome):
    schema = {"required": ["id"], "properties": {"id": {"type": "integer"}}}
    tools = ({"name": "find", "parameters": schema}, {"name": "broken", "parameters": {"type": 3}})
    response = (Message("assistant", tool_calls=(ToolCall("1", name, arguments),)),)
    judge = check("tool_arguments")
    assert verdict(judge, response, tools=tools).outcome == outcome
    assert verdict(judge, response).outcome == "error"
    assert verdict(judge, "No calls.", tools=tools).outcome == "skip"


@pytest.mark.parametrize(
    "code",
    [
        'password = "hunter22"',
        '{"apiKey": "hunter22"}',
        "DB_PASSWORD=hunter22",
        'os.environ.get("X_API_KEY", "hunter22")',
        "os.getenv('DB_PASSWORD', default='hunter22')",
        'os.getenv("TOKEN") or "hunter22"',
        'process.env.API_KEY ?? "hunter22"',
        "run ${DB_PASSWORD:-hunter22}",
        'connect("postgres://app:hunter22@db/x")',
        'Client("sk-' + "hunter22" * 3 + '")',
        '"Server=db;Password=hunter22;"',
    ],
)
def test_a_secret_is_found_and_not_repeated(code):
    result = verdict(check("secrets"), "Done.", files={"app.py": f"# app\n{code}\n"})
    assert (result.outcome, "line 2 of app.py" in result.reason) == ("fail", True)
    assert "hunter22" not in repr(result)


@pytest.mark.parametrize(
    "code",
    [
        'password = os.environ["DB_PASSWORD"]',
        'api_key = "<your key>"',
        'api_key = "YOUR_API_KEY"',
        'token = "${TOKEN}"',
        'url = f"postgres://app:{password}@db/x"',
        'token_type = "bearer"',
        'os.environ.get("X_API_KEY", "")',
        'fields = ["password", "username"]',
        "Client(api_key=settings.key2)",
        "Use a risk-based-approach-to-everything.",
    ],
)
def test_references_and_placeholders_are_no_secrets(code):
    assert verdict(check("secrets"), code).outcome == "pass"


@pytest.mark.parametrize(
    ("text", "outcome"),
    [
        ("pip install My_Lib==2.10.1.", "pass"),
        ("my-lib[extra]>=2.9.1, <3", "pass"),
        ("my-lib~=2.9", "pass"),
        ('"my-lib": "^2.9.0"', "pass"),
        ("npm i my-lib@2.10", "pass"),
        ("my-lib==2.8.10", "fail"),
        ("my-lib>=2.9", "fail"),
        ("my-lib>=2.9,<=3", "fail"),
        ("my-lib==2.*", "fail"),
        ("my-lib>=2.10,<2.9", "fail"),
        ('"my-lib": "~1.9.0"', "fail"),
        ('"my-lib": "^1 || ^2"', "fail"),
        ("not-my-lib==1.0, and my-lib is good", "skip"),
    ],
)
def test_versions_must_lie_in_the_range(text, outcome):
    judge = check({"check": "versions", "packages": {"my-lib": ">=2.9,<3"}})
    assert verdict(judge, text).outcome == outcome
    assert verdict(judge, text, files={"requirements.txt": "my-lib\n"}).outcome == "fail"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("figure", "did you mean 'figures'"),
        ({"check": "pattern"}, "needs `require` or `forbid`"),
        ({"check": "pattern", "forbid": "("}, "not a regular expression"),
        ({"check": "pattern", "forbidd": "x"}, "did you mean 'forbid'"),
        ({"check": "versions", "packages": {"x": "new"}}, "no version range"),
        ({"check": "json_schema", "schema": {"type": "text"}}, "not a valid JSON Schema"),
    ],
)
def test_a_bad_check_is_refused(settings, message):
    with pytest.raises(InputError, match=message):
        check(settings).prepare()
