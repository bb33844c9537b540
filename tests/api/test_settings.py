from pathlib import Path

import pytest

from service.api.settings import PREFIX, VARIABLES, Settings, SettingsError
from service.cli import main
from service.processes import usable_cores


def read(options=None, **values):
    return Settings.read({PREFIX + name: text for name, text in values.items()}, **(options or {}))


def test_defaults_are_private():
    found = Settings.read({"PORT": "1", PREFIX + "WORKERS": ""})
    assert (found.host, found.port, found.workers, found.cors_origins) == ("127.0.0.1", 8000, usable_cores(), ())


def test_options_win_over_the_environment():
    found = read({"host": None, "port": 9001}, HOST="::1", PORT="9000", LOG_REQUESTS="False")
    assert (found.host, found.port, found.log_requests) == ("::1", 9001, False)


def test_origins_are_written_as_browsers_send_them():
    found = read(CORS_ORIGINS="https://Lab.example.org:443, http://[::1]:8080")
    assert found.cors_origins == ("https://lab.example.org", "http://[::1]:8080")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("HOST", "localhost:8000"),
        ("PORT", "65536"),
        ("PORT", "8_0"),
        ("WORKERS", "0"),
        ("API_KEYS", ""),
        ("API_KEYS", "a" * 16 + ","),
        ("CORS_ORIGINS", "*"),
        ("CORS_ORIGINS", "https://lab.example.org/"),
        ("HEAVY_REQUESTS", "9"),
        ("LOG_REQUESTS", "maybe"),
    ],
)
def test_a_bad_value_is_named_with_its_cure(name, text):
    with pytest.raises(SettingsError, match=f"^{PREFIX}{name}: Give"):
        read(**{name: text})


def test_every_fault_is_listed_and_no_key_is_shown():
    with pytest.raises(SettingsError) as caught:
        read({"workers": -1}, API_KEY="secret", API_KEYS="secret", PORT="x")
    message = str(caught.value)
    assert len(message.splitlines()) == 4
    assert f"did you mean {PREFIX}API_KEYS?" in message
    assert "--workers" in message
    assert "secret" not in message + repr(read(API_KEYS="secret" * 3))


def test_the_command_stops_at_a_bad_setting(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["serve", "--port", "0"])
    assert "--port: Give" in capsys.readouterr().err


def test_every_setting_is_documented():
    page = (Path(__file__).parents[2] / "docs" / "deployment.md").read_text(encoding="utf-8")
    assert [variable for variable in VARIABLES if f"`{variable}`" not in page] == []
