import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from viewshift import cache
from viewshift.cache import Cache, identity, key
from viewshift.cli.main import main
from viewshift.geometry.cameras import Intrinsics

BLOCK = 4096


def test_an_entry_is_whole_or_absent():
    store = Cache("notes", 10**6)
    assert store.get(key(1)) is None
    assert store.put(key(1), b"content")
    assert store.get(key(1)) == b"content"
    stored = store.path(key(1)).read_bytes()
    for damaged in (b"", stored[:-1], b"k" + stored[1:]):
        store.path(key(1)).write_bytes(damaged)
        assert store.get(key(1)) is None


def test_keys_tell_inputs_apart():
    long = np.zeros(5000)
    other = long.copy()
    other[2500] = 1  # where an array's repr has dots
    inputs = [
        (1, 2),
        (12,),
        ("1", 2),
        (long,),
        (other,),
        (long.reshape(2, -1),),
        (Intrinsics(),),
        (Intrinsics(300),),
        (b"a",),
    ]
    assert len({key(*one) for one in inputs}) == len(inputs)
    assert key(long, {"a": 1, "b": 2}) == key(long.copy(), {"b": 2, "a": 1})


def test_identity_follows_a_file_and_the_files_of_a_folder(tmp_path):
    path = tmp_path / "frame"
    seen = [(identity(path), identity(tmp_path))]
    for content, time in ((b"a", 1), (b"b", 2), (b"bb", 2)):
        path.write_bytes(content)
        os.utime(path, (time, time))
        seen.append((identity(path), identity(tmp_path)))
    assert [len(set(kind)) for kind in zip(*seen, strict=True)] == [4, 4]
    (tmp_path / ".DS_Store").touch()
    assert identity(tmp_path) == seen[-1][1]


def test_the_longest_unused_go_first_and_entries_are_seldom_listed(monkeypatch):
    store, listings, listed = Cache("notes", 100 * BLOCK), [], cache._entries
    monkeypatch.setattr(cache, "_entries", lambda own: listings.append(own) or listed(own))
    for number in range(300):
        store.put(key(number), b"x")
        os.utime(store.path(key(number)), (number, number))
        assert store.get(key(0))
    assert len(listings) <= 10
    assert 80 * BLOCK <= cache.sizes()["notes"] <= store.limit
    left = [number for number in range(1, 300) if store.path(key(number)).exists()]
    assert left == list(range(left[0], 300))
    assert not store.put(key("large"), bytes(store.limit))


def test_writers_of_one_entry_do_not_mix():
    store = Cache("notes", 10**9)
    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(lambda n: store.put(key(0), bytes([n]) * 100_000) and store.get(key(0)), range(40)))


def test_a_cache_that_cannot_be_written_is_only_empty(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv(cache.VARIABLE, str(tmp_path / "file"))
    assert not Cache("notes", 10**6).put(key(0), b"x")
    assert (Cache("notes", 10**6).get(key(0)), cache.sizes(), cache.clear()) == (None, {}, 0)


def test_clearing_spares_what_is_kept_and_what_is_not_a_cache(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv(cache.VARIABLE, str(tmp_path))
    (own := tmp_path / "thesis" / "01" / "chapter.tex").parent.mkdir(parents=True)
    own.touch()
    stores = Cache("notes", 10**6), Cache("prepared", None)
    for store in stores:
        store.put(key(0), b"x")
    for option, left in (("--json", [b"x", b"x"]), ("--clear", [None, b"x"]), ("--clear-all", [None, None])):
        with pytest.raises(SystemExit, match="0"):
            main(["cache", option])
        assert [store.get(key(0)) for store in stores] == left
    assert '"prepared": 4096' in capsys.readouterr().out
    assert own.exists()
