import pytest

from pipeline.errors import InputError
from pipeline.lake.config import FILE_NAME, read_config
from pipeline.lake.store import Lake


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[sources.a]\nlocation = "C:\\Users\\me"', "single quotes"),
        ('[sources.a]\nlocation = "D:\\shop"', "single quotes"),
        ("[sources.a]\nlocation = “shop”", "curly quotes"),
        ("[retention]\ndays =\xa01", "no-break space"),
        ("[retention]\n\ufeff[schedule]", "byte order mark"),
        ("[retention]\ndays = " + "9" * 5000, "digits"),
        ("a = " + "[" * 20_000, "too deeply"),
    ],
    ids=range(7),
)
def test_a_file_that_cannot_be_read_names_the_cause(tmp_path, text, cause):
    lake = Lake.open(tmp_path / "lake", create=True)
    (lake.root / FILE_NAME).write_bytes(text.encode())
    with pytest.raises(InputError, match=cause):
        read_config(lake)


def test_a_folder_in_place_of_the_file(tmp_path):
    lake = Lake.open(tmp_path / "lake", create=True)
    (lake.root / FILE_NAME).unlink(missing_ok=True)
    (lake.root / FILE_NAME).mkdir()
    with pytest.raises(InputError, match="Is a directory"):
        read_config(lake)
