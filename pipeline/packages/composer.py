"""Joins PHP's namespaces to Composer packages. By convention, `Vendor\\Name` is the package `vendor/name`."""

import re
from collections import defaultdict
from collections.abc import Collection, Set

from pipeline.packages.ecosystem import Basis, Match, Package, names_by_package

_DEPTH = 4
_FRAMEWORKS = ("laravel", "symfony", "doctrine", "twig", "app")  # as in `vendor/laravel`, which only adapts to one
_FILLERS = re.compile(r"^(symfony|doctrine)\.(?:component|bundle|common(?=\.\w))\.")  # in namespaces, not in packages
_NAMESPACES_OF = names_by_package("""
    laravel/framework:illuminate laravel/lumen-framework:laravel.lumen,illuminate nesbot/carbon:carbon
    fakerphp/faker:faker fzaninotto/faker:faker guzzlehttp/guzzle:guzzlehttp guzzlehttp/promises:guzzlehttp.promise
    nikic/php-parser:phpparser nikic/fast-route:fastroute vlucas/phpdotenv:dotenv firebase/php-jwt:firebase.jwt
    pestphp/pest:pest aws/aws-sdk-php:aws php-di/php-di:di php-di/slim-bridge:di.bridge.slim symfony/symfony:symfony
    psr/http-server-middleware:psr.http.server psr/http-server-handler:psr.http.server stripe/stripe-php:stripe
    symfony/twig-bridge:symfony.bridge.twig symfony/doctrine-bridge:symfony.bridge.doctrine sentry/sentry:sentry
    symfony/http-client-contracts:symfony.contracts.httpclient
    symfony/translation-contracts:symfony.contracts.translation
    symfony/event-dispatcher-contracts:symfony.contracts.eventdispatcher symfony/cache-contracts:symfony.contracts.cache
    symfony/service-contracts:symfony.contracts.service doctrine/data-fixtures:doctrine.datafixtures
    doctrine/doctrine-fixtures-bundle:doctrine.fixturesbundle friendsofphp/php-cs-fixer:phpcsfixer
    friendsofsymfony/rest-bundle:fos.restbundle friendsofsymfony/user-bundle:fos.userbundle php-http/httplug:http.client
    inertiajs/inertia-laravel:inertia phpoffice/phpspreadsheet:phpoffice.phpspreadsheet tymon/jwt-auth:tymon.jwtauth
""")


class Composer:
    def __init__(self, packages: Collection[Package], imported: Set[str]) -> None:
        self._matches: dict[str, list[Match]] = defaultdict(list)
        for package in packages:
            for namespace in _NAMESPACES_OF.get(package.name, ()):
                self._matches[_key(namespace)].append(Match(package, "known"))
        for package in packages:
            vendor, _, name = package.name.partition("/")
            short = re.sub(r"^(?:laravel|php)-|-(?:php|laravel)$", "", name)
            # A package such as `monolog/monolog` has a namespace of one word.
            alone = [] if short in _FRAMEWORKS and short != vendor else [short]
            for spelling in dict.fromkeys(map(_key, (vendor + name, vendor + short, *alone))):
                self._matches[spelling].append(Match(package, "guess"))

    def module(self, symbol: str) -> str | None:
        """The leading namespace. What is in the root namespace is taken to be PHP's own."""
        names = re.match(r"[A-Z]\w*(?:\.[A-Z]\w*)+", symbol)
        return ".".join(names[0].split(".")[:-1][:_DEPTH]) if names else None

    def providers(self, module: str) -> list[Match]:
        parts = _FILLERS.sub(r"\1.", module.lower()).split(".")
        names = (_key("".join(parts[:length])) for length in range(len(parts), 0, -1))
        return [match for name in names for match in self._matches.get(name, ())]

    def missing(self, module: str) -> tuple[str | None, Basis] | None:
        """A namespace may be an extension's, or that of a package which another one installs."""
        return None


def _key(name: str) -> str:
    return re.sub(r"[-_./]", "", name.lower())
