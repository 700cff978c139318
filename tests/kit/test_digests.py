import hashlib

from calibrate.kit.stage import _hash_of


def test_a_remembered_hash_is_that_of_the_very_same_bytes():
    for packed in (b"ab", b"ac", b"ab", b"ab", b"", b"ac"):
        digest = _hash_of(packed)
        digest.update(b"ending")
        assert digest.digest() == hashlib.sha256(packed + b"ending").digest()
