"""Joins Ruby's `require` paths and constants to gems. By convention, both are spelled like the gem's name."""

import re
from collections import defaultdict
from collections.abc import Collection, Set

from pipeline.packages.ecosystem import Basis, Match, Package, names_by_package

_DEPTH = 3
_NAMES_OF = names_by_package("""
    actionpack:actioncontroller,actiondispatch,abstractcontroller railties:rails rubyzip:zip ruby-saml:onelogin
    concurrent-ruby:concurrent factory_bot_rails:factorybot rspec-rails:rspec rspec-core:rspec aws-sdk-core:aws
    rails:activerecord,activesupport,activemodel,activejob,activestorage,actioncontroller,actiondispatch,actionview
    rails:actionmailer,actioncable,actiontext,actionmailbox
""")
_STANDARD = """abbrev base64 benchmark bigdecimal bundler cgi coverage csv date delegate did_you_mean digest drb
    English erb etc fcntl fiber fiddle fileutils find forwardable getoptlong io ipaddr irb json logger matrix mkmf
    monitor mutex_m net nkf objspace observer open-uri open3 openssl optparse ostruct pathname pp prettyprint prime
    prism pstore psych pty racc rbconfig rdoc readline reline resolv ripper rubygems securerandom set shellwords
    singleton socket stringio strscan syslog tempfile thread time timeout tmpdir tsort un uri weakref yaml zlib"""
_BUILT_IN = frozenset(_STANDARD.split())


class Gems:
    def __init__(self, packages: Collection[Package], imported: Set[str]) -> None:
        self._imported = imported
        self._matches: dict[str, list[Match]] = defaultdict(list)
        for package in packages:
            self._matches[_key(package.name)].append(Match(package, "guess"))
        for package in packages:
            for name in _NAMES_OF.get(package.name, ()):
                self._matches[name].append(Match(package, "known"))
            if (short := re.sub(r"^ruby-|-(?:ruby|rb|rails)$|(?<=aws)-sdk", "", package.name)) != package.name:
                self._matches[_key(short)].append(Match(package, "guess"))

    def module(self, symbol: str) -> str | None:
        """The path, or the leading constants. A method that is called without a receiver names no gem."""
        if symbol in self._imported:
            return symbol
        constants = re.match(r"[A-Z]\w*(?:\.[A-Z]\w*)*", symbol)
        return ".".join(constants[0].split(".")[:_DEPTH]) if constants else None

    def providers(self, module: str) -> list[Match]:
        parts = re.split(r"[./]", module)[:_DEPTH]
        names = (_key("".join(parts[:length])) for length in range(len(parts), 0, -1))
        return [match for name in names for match in self._matches.get(name, ())]

    def missing(self, module: str) -> tuple[str | None, Basis] | None:
        return (None, "guess") if module in self._imported and module.partition("/")[0] not in _BUILT_IN else None


def _key(name: str) -> str:
    return re.sub(r"[-_.]", "", name.lower())
