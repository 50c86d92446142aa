"""A worker reads thousands of files, so none may stay in its memory."""

import gc

from extractors import registry
from extractors.extract import extract
from extractors.source import Source
from tests.damage import sample_repositories


def sources_alive():
    gc.collect()
    return sum(type(found) is Source for found in gc.get_objects())


def test_a_file_is_forgotten_once_it_is_read():
    before, statuses = sources_alive(), []
    for files in sample_repositories().values():
        for path, text in files.items():
            statuses.append(extract(path.rpartition("/")[2], text.encode(), registry.matching(path)).status)
    assert statuses.count("indexed") > 100
    assert sources_alive() == before
