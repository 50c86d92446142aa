from random import Random

from pathspec import GitIgnoreSpec

from pipeline.stages.ignoring import Patterns, ignore_reason


def ignores(pattern, path):
    return ignore_reason(path, [Patterns.of("it", "", [pattern])]) is not None


def test_many_stars_match_as_they_do_in_pathspec():
    random, outcomes = Random(0), []
    pieces = ["*", "*", "*", "*", "/**/", "a", "a", "b", "/", "?", "[ab]", "[b-c]", "[(]", "(", "\\*", "."]
    for _ in range(1500):
        pattern = "".join(random.choices(pieces, k=random.randrange(4, 11)))
        spec, ours = GitIgnoreSpec.from_lines([pattern]), [Patterns.of("it", "", [pattern])]
        for _ in range(10):
            path = "/".join(
                "".join(random.choices("aaab(.", k=random.randint(1, 4))) for _ in range(random.randint(1, 6))
            )
            outcomes.append(spec.match_file(path))
            assert bool(ignore_reason(path, ours)) == outcomes[-1], (pattern, path)
    assert 500 < sum(outcomes) < 14_000


def test_many_stars_are_not_tried_in_every_combination():
    assert not ignores("*a" * 30 + "*b", "a" * 200)
    assert ignores("*a" * 30 + "*b", "a" * 200 + "b")
    assert not ignores("**/a/" * 30 + "b", "a/" * 90 + "c")
    assert ignores("**/a/" * 30 + "b", "a/" * 90 + "b")
