from importlib.util import find_spec

from agent.engines.table import ENGINES


def test_every_row_is_complete_and_has_a_name_of_its_own():
    assert len({(row.kind, row.choice) for row in ENGINES}) == len(ENGINES)
    for row in ENGINES:
        assert find_spec(row.module)
