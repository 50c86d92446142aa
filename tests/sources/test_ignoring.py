import subprocess
from contextlib import closing
from random import Random

from pipeline.sources.ignoring import Patterns
from pipeline.sources.tree import Folder
from pipeline.sources.walk import Rules, Walk

PIECES = ["*", "*", "*", "/**/", "**/", "/**", "a", "a", "b", "/", "?", "[ab]", "[!a]", "(", "\\*", " ", "\\ "]


def ignores(pattern, path):
    return Patterns.of("it", [pattern]).match(path) is not None


def test_a_plain_folder_is_read_as_git_reads_it(space):
    random, counts = Random(0), set()
    names = ["a", "b", "ab", "aab(", "a "]
    files = {f"{top}/{middle}{name}x": "" for top in names for middle in ("", "a/", "b/ab/") for name in names}
    root = space.write(files | {"b/b/a": "", "ba": ""})
    space.git("init", "-q")
    for _ in range(400):
        for folder in (root, root / "a"):
            lines = [
                "!" * (random.random() < 0.4) + "".join(random.choices(PIECES, k=random.randint(1, 6)))
                for _ in range(4)
            ]
            # Git reads `a**/b` as `a/**/b` or as `a*/b`, by its version; and `a//b` matches nothing.
            plain = [line for line in lines if "//" not in line and "**" not in f"/{line}/".replace("/**/", "//")]
            (folder / ".gitignore").write_text("\n".join(plain))
        listing = subprocess.check_output(["git", "-C", root, "ls-files", "-zo", "--exclude-standard"], text=True)
        with closing(Walk(Folder(root, space.lake), Rules(root))) as walk:
            kept = {found.path for found in walk.start() if not found.reason}
        assert kept == set(listing.split("\0")[:-1]), [file.read_text() for file in root.rglob(".gitignore")]
        counts.add(len(kept))
    assert len(counts) > 25


def test_many_stars_are_not_tried_in_every_combination():
    assert not ignores("*a" * 30 + "*b", "a" * 200)
    assert ignores("*a" * 30 + "*b", "a" * 200 + "b")
    assert not ignores("**/a/" * 30 + "b", "a/" * 90 + "c")
    assert ignores("**/a/" * 30 + "b", "a/" * 90 + "b")
