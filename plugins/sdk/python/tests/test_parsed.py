from hookpolicy import Loss
from hookpolicy.testing import fake_command, fake_event, fake_file, fake_statement


def test_a_fake_command_is_parsed_by_its_dashes():
    parsed = fake_command("tool", "--force", "--no-force", "--env=prod", "--dry-run=false", "-v", "up").parsed
    assert [parsed.has("--force"), parsed.has("--dry-run"), parsed.has("-v", "--verbose")] == [False, False, True]
    assert parsed.values("--env") == ["prod"]
    assert [operand.word for operand in parsed.operands] == ["up"]


def test_an_event_has_its_commands_statements_and_their_state():
    client = fake_command("psql", sql=[fake_statement("drop table users", "drop", target="users")])
    git = fake_command("git", "reset", "--hard", discards=Loss(files=["a"]), reached_by=["make fresh"])
    event = fake_event(commands=[client, git], files=[fake_file("a", "delete", status="changed", saved=True)])
    [statement] = event.sql
    assert (statement.verb, statement.target, statement.command.program) == ("DROP", "users", "psql")
    assert not event.commands[1].discards.is_empty and event.commands[1].reached_by == ["make fresh"]
    assert (event.files[0].status, event.files[0].saved) == ("changed", True)
