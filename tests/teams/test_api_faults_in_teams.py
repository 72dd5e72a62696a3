import pytest


@pytest.mark.parametrize("command", [("ask", "Am I free at 3pm?"), ("reply", "m1")])
@pytest.mark.parametrize(
    ("fault", "code", "says"), [("refusal", 1, "declined"), ("credit", 1, "credit"), ("overload*1", 0, "")]
)
def test_a_team_meets_the_apis_faults_as_the_loop_does(cli, command, fault, code, says):
    result = cli(*command, "--fault", fault)
    assert result.exit_code == code and says in result.stderr
