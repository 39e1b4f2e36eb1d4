import pytest

from tests.release.stored import RELEASES
from tests.release.surface import surface


@pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
def test_every_released_name_is_still_there(release):
    released = (release / "surface.txt").read_text().splitlines()
    assert len(released) > 400
    assert sorted(set(released) - set(surface())) == []
