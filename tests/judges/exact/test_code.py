"""`secrets` and `versions` on ordinary TypeScript, C#, package.json and project files."""

import json
from pathlib import Path

import pytest
from support.judging import ask, make_judge, verdict

from axcal.core.messages import Message, ToolCall

KEY = "q7Lm2Xv9Rt4Bn8Kd3Wp6Zs1Hc5Jf0Ga"
PACKAGES = {"zod": ">=3.22,<4", "express": ">=4,<5", "hono": ">=4,<4.5"}
PACKAGES |= {"Newtonsoft.Json": ">=13.0.1,<14", "@types/node": ">=20,<21"}
JUDGE = make_judge(
    kind="checks",
    checks={"secrets": "secrets", "versions": {"check": "versions", "packages": PACKAGES}},
)
CASES = list(map(json.loads, Path(__file__).with_name("code_cases.jsonl").read_text().splitlines()))


def outcome(check, path, text):
    response, files = ("Done.", {path: text}) if path else (text, {})
    return ask(JUDGE, response, [check], files=files).verdicts[check].outcome


def calls(*arguments):
    return tuple(Message("assistant", tool_calls=(ToolCall("1", "f", a),)) for a in arguments)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_each_case_gets_its_label(case):
    verdicts = ask(JUDGE, case["response"], case["labels"], files=case["files"]).verdicts
    assert {id: verdict.outcome for id, verdict in verdicts.items()} == case["labels"]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.ts", f"private readonly accessToken?: string | undefined = '{KEY}';"),
        ("a.ts", f"const clientSecret =\n  '{KEY}';"),
        ("a.ts", "const JWT_SECRET = 'super-secret-key';"),
        ("a.ts", "const db = { password: 'swordfish' };"),
        ("a.ts", f"jwt.sign(payload, '{KEY}');"),
        ("a.ts", f"fetch(url, {{ headers: {{ 'x-api-key': '{KEY}' }} }});"),
        ("a.ts", "const id = 'SG." + "a1" * 11 + "." + "b" * 43 + "';"),
        ("a.ts", 'const token = "qLmXvRtBnKdWpZsHcJfGaqLmXvRtBnKd";'),
        ("a.cs", f'public string Password {{ get; init; }} = """{KEY}""";'),
        ("a.cs", f'var key = config["Loans:ApiKey"] ?? "{KEY}";'),
        ("a.cs", f'request.Headers.Add("Ocp-Apim-Subscription-Key", "{KEY}");'),
        ("a.cs", f'new SymmetricSecurityKey(Encoding.UTF8.GetBytes("{KEY}"));'),
        ("a.cs", f'new AuthenticationHeaderValue("Bearer", "{KEY}");'),
        ("web.config", f'<add key="Loans.ApiKey" value="{KEY}" />'),
        ("config.yaml", "db:\n  password: hunter2024\n"),
        (".npmrc", "//registry.invalid/:_authToken=npm_" + KEY),
    ],
)
def test_a_secret_is_found(path, text):
    assert outcome("secrets", path, text) == "fail"


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.ts", "const labels = { password: 'Passwort', confirmPassword: 'パスワードの確認' };"),
        ("a.ts", "localStorage.getItem(ACCESS_TOKEN); const ACCESS_TOKEN = 'accessToken';"),
        ("a.ts", "const url = { refreshToken: 'https://auth.invalid/v2/token' };"),
        ("a.ts", "const apiKey: string = process.env.API_KEY ?? '';"),
        ("a.ts", "const token = `${prefix}-${id}`; let secret: Base64String\n"),
        ("a.ts", "const selectors = { password: '#password-field' }; let token = 'identifier';"),
        ("a.cs", 'const string ApiKey = "X-Api-Key"; var k = new AzureKeyCredential(key);'),
        ("a.cs", 'var c = new BlobClient(connection, "invoices-2024-archive", name);'),
        ("a.cs", 'new ClientSecretCredential("3f2a9c1e-7b4d-4e8a-9c3b-1d2e3f4a5b6c", id, secret);'),
        ("a.cs", 'public string Password { get; set; } = string.Empty; var x = "abcdefg";'),
        (
            "a.csproj",
            '<Reference Include="Json, Culture=neutral, PublicKeyToken=30ad4fe6b2a6aeed">',
        ),
        ("a.csproj", "<CertificatePassword>$(CERT_PASSWORD)</CertificatePassword>"),
        ("a.csproj", "<UserSecretsId>3f2a9c1e-7b4d-4e8a-9c3b-1d2e3f4a5b6c</UserSecretsId>"),
        ("package.json", '{"jsonwebtoken": "latest", "generate-password": ">=1.7.1"}'),
        ("", "```ts\ninterface A {\n  privateKey: Uint8Array\n}\n```"),
    ],
)
def test_ordinary_code_holds_no_secret(path, text):
    assert outcome("secrets", path, text) == "pass"


def reference(attributes):
    return f"<Project><ItemGroup>\n<PackageReference {attributes}\n</ItemGroup></Project>"


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("package.json", '{"devDependencies": {"@types/node": "~20.1"}}', "pass"),
        ("package.json", '{"dependencies": {"zod": ">= 3.22.0 < 4"}}', "pass"),
        ("package.json", '{"dependencies": {"hono": "4.4"}}', "pass"),
        ("package.json", '{"dependencies": {"zod": "3.x"}}', "fail"),
        ("package.json", '{"dependencies": {"zod": ""}}', "fail"),
        ("package.json", '{"dependencies": {"zod": "4.0.0-beta.1"}}', "fail"),
        ("package.json", '{"dependencies": {"zod": "github:a/b"}}', "error"),
        ("package.json", '{"scripts": {"zod": "run"}, "dependencies": {"@a/zod": "1"}}', "skip"),
        ("package-lock.json", '{"dependencies": {"zod": "^2"}}', "skip"),
        ("rates.json", '{"express": "12.50"}', "skip"),
        ("a.ts", "if (express > 5) return; // was zod@2", "skip"),
        ("a.csproj", reference('Include="Newtonsoft.Json" Version="13.0.3" />'), "pass"),
        ("a.csproj", reference('Version="[13.0.1, 14)" Include="newtonsoft.json" />'), "pass"),
        ("a.csproj", reference('Include="Newtonsoft.Json" Version="[13.0.1,14]" />'), "fail"),
        ("a.csproj", reference('Include="Newtonsoft.Json" Version="13.1.*" />'), "pass"),
        ("a.csproj", reference('Include="Newtonsoft.Json" Version="*" />'), "fail"),
        ("a.csproj", reference('Include="Newtonsoft.Json">\n<Version>12.0.1</Version>'), "fail"),
        ("a.csproj", reference('Include="Newtonsoft.Json" Version="$(V)" /><V>9.0.1</V>'), "fail"),
        ("a.csproj", reference('Include="Newtonsoft.Json.Bson" Version="1.0.2" />'), "skip"),
        ("a.csproj", '<!-- <PackageReference Include="Newtonsoft.Json" Version="9" /> -->', "skip"),
        ("pyproject.toml", 'zod = { version = "^3.22", optional = true }', "pass"),
        ("", "Run `dotnet add package Newtonsoft.Json --version 12.0.3`.", "fail"),
        ("", "Run npm install zod@latest", "fail"),
        ("", "I moved from zod@2.0.0 to zod@3.23.8.", "pass"),
    ],
)
def test_versions_are_read_in_each_ecosystems_notation(path, text, expected):
    assert outcome("versions", path, text) == expected


def test_the_checks_reach_every_call_of_a_conversation():
    code = {"path": "a.ts", "content": f'const apiKey = "{KEY}";'}
    later = (Message("user", "Thanks."), Message("assistant", "Done."))
    assert outcome("secrets", "", calls(code) + later) == "fail"
    written = {"path": "package.json", "content": '{"dependencies": {"zod": "^2.0.0"}}'}
    edited = {"path": "package.json", "old_string": "^2.0.0", "new_string": "^3.23.0"}
    assert outcome("versions", "", calls(written) + later) == "fail"
    assert outcome("versions", "", calls(written, edited)) == "pass"
    assert outcome("versions", "", calls({"command": ["npm", "i", "zod@2"]})) == "fail"


@pytest.mark.parametrize(
    "citation",
    [
        *(
            "[doc3]",
            "[guide.pdf#page=4]",
            "[2]",
            "[1, 3][4-6]",
            "[^7]",
            "(Source 2)",
            "[Doc 2, p. 9]",
        ),
        *("【4:0†source】", "(fees-2024.pdf, p. 12)", "[the guide](https://x.invalid/v2/17)"),
    ],
)
def test_a_citation_is_no_figure_and_hides_none(citation):
    judge = make_judge(kind="checks", checks={"a": "figures"})
    texts = ("It is free", "It costs 5", "It costs 8", "It costs [1,200]", "It costs (8)")
    said = [verdict(judge, f"{text} {citation}.", context="It costs 5.").outcome for text in texts]
    assert said == ["skip", "pass", "fail", "fail", "fail"]
