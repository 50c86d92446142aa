"""Decides from its words whether a name, such as `DB_PASSWORD`, `sortKey` or `token_url`, is the name of a secret."""

import re
from enum import IntEnum
from functools import lru_cache


class Secrecy(IntEnum):
    NONE = 0
    POSSIBLE = 1  # only a value that looks generated is a secret
    CERTAIN = 2


def word_set(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


# Every name that is not `Secrecy.NONE` holds one of these.
HINT = re.compile(r"pass|pw|secret|token|key|cred|auth|salt|pin(?![a-z])")

_WORD = re.compile(r"(?i:pass[_-]?(?:word|phrase|code)s?|i18n)|[A-Z]+s?(?![a-z])|[A-Z]?[a-z]+")
# These may be glued to a word before them, as in `PGPASSWORD` and `DBPASS`.
_PASSWORD = re.compile(r"(?:pass[_-]?(?:word|phrase|code)|passwd|pwd|pw)s?$|pass$")
_SECRET = re.compile(r"(?:secret|token|credential)s?$|^(?:creds|salt)$")
_NOT_PASSWORDS = word_set("bypass compass encompass surpass overpass underpass lowpass highpass bandpass multipass")
_AUTHORIZATION = word_set("auth authorization masterauth basicauth")

# These words make a following `key` a secret, as in `api_key`.
SECRET_KEY_WORDS = word_set(
    "api access secret private signing encryption master license account client app auth session ssh jwt subscription"
)
# These make a following `key` or `tokens` harmless, as in `sort_key`. Any other word may be a provider's name.
_HARMLESS_KEY_WORDS = word_set(
    "sort order group primary foreign unique composite partition range shard row column index lookup search query cache"
    " routing idempotency public pub map dict object item entry record node parent child field attribute attr property"
    " prop tag label header metadata context config setting option param data state translation message locale title"
    " name type id event resource topology hot shortcut meta ctrl alt shift arrow modifier on by for of to from the a"
    " contains this input output prompt completion total with body parameter route mutation i18n flag url operation"
    " configuration test"
)
# A name that starts with one of these is a count or a test, such as `max_token`.
_COUNTS_AND_TESTS = word_set("max min num is has")
_FETCHES = word_set("get read load fetch find require delete remove")
# A name that ends in one of these is a setting about a secret, as `secretName` is.
_SETTINGS = word_set(
    "name namespace port file filename path dir ref arn stdin type kind format len length size count limit budget usage"
    " ttl timeout lifetime duration interval expiry expiration expire second minute hour day age header field label"
    " annotation prefix suffix pattern regex policy method mode model class backend scheme strategy driver enabled"
    " required optional external version algorithm issuer audience realm scope region message error title description"
    " summary hint placeholder image hasher validator"
)
# These endings are settings too, as in `TOKEN_URL`. But inside a block of `secrets`, a `db_url` is a secret.
_ADDRESSES = word_set("url uri endpoint address addr domain email username")
# These endings are settings too, as in `AUTH_USER`. But after `password` they only say whose password it is.
_PARTIES = word_set("user server host service provider source target build")
_VALUE_FIELDS = word_set("value default data plaintext")


@lru_cache(maxsize=4096)
def words_of(name: str) -> tuple[str, ...]:
    """Split a name into lower-case words: `DBPassword2` gives `db` and `password`."""
    return tuple(word.lower() for word in _WORD.findall(name))


@lru_cache(maxsize=4096)
def secrecy_of(name: str) -> Secrecy:
    words = words_of(name)
    found = max((_secrecy_of_word(words, at) for at in range(len(words))), default=Secrecy.NONE)
    has_password = any(map(_is_password, words))
    if not found or (is_setting(name) and not (has_password and words[-1] in _PARTIES)):
        return Secrecy.NONE
    return Secrecy.POSSIBLE if words[0] in _COUNTS_AND_TESTS and not has_password else found


def _secrecy_of_word(words: tuple[str, ...], at: int) -> Secrecy:
    word, is_last = words[at], at == len(words) - 1
    if word in ("key", "keys", "tokens"):
        is_certain = (
            at > 0 and words[at - 1] not in _HARMLESS_KEY_WORDS and (is_last or words[at - 1] in SECRET_KEY_WORDS)
        )
    elif word in _AUTHORIZATION:
        is_certain = is_last
    elif word in ("pass", "pin"):
        is_certain = word == "pass" and (is_last or at > 0)  # not `pass_through`
    elif _is_password(word) or _SECRET.search(word) or word.removesuffix("s").rpartition("key")[0] in SECRET_KEY_WORDS:
        is_certain = True
    else:
        return Secrecy.POSSIBLE if word.endswith("key") else Secrecy.NONE
    return Secrecy.CERTAIN if is_certain else Secrecy.POSSIBLE


def _is_password(word: str) -> bool:
    return word not in _NOT_PASSWORDS and bool(_PASSWORD.search(word))


def last_word(name: str) -> str:
    return "".join(words_of(name)[-1:])


def is_setting(name: str) -> bool:
    return is_description(name) or last_word(name) in _ADDRESSES or last_word(name) in _PARTIES


def is_description(name: str) -> bool:
    """Whether the name is a setting, such as `type` or `file`, that is harmless even in a block of secrets."""
    words = [word for word in words_of(name) if word not in ("at", "in")]  # as in `expires_at`
    return bool(words) and not _SETTINGS.isdisjoint((words[-1], words[-1].removesuffix("s")))


def is_value_field(name: str) -> bool:
    """Whether a record keeps its value under this name."""
    return last_word(name) in _VALUE_FIELDS


def takes_secret(function: str) -> bool:
    """Whether a function's argument is a secret. True for `setPassword`, but not for `get_secret` or `pressKey`."""
    words = words_of(function)
    if words[-1] in ("key", "keys") and SECRET_KEY_WORDS.isdisjoint(words):
        return words[0] == "set"
    return words[0] not in _COUNTS_AND_TESTS | _FETCHES and function != "getpass"


def is_login(name: str) -> bool:
    """Whether the name stands for a user name and a password together."""
    return last_word(name) in ("auth", "credential", "credentials", "creds")


def ends_in_secret(name: str) -> bool:
    """Whether the last word is the secret one. False for `token-service` and `--password-prompt`."""
    return bool(secrecy_of(last_word(name)))


def holds_only_secrets(name: str) -> bool:
    """Whether all values below the name are secrets, as below `secrets`. An `auth` or `token` may be a service."""
    word = last_word(name)
    return ends_in_secret(name) and (word.endswith("s") or _is_password(word))
