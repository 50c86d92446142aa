"""Joins Java's packages to Maven artifacts. A jar may hold any package, so all but the known matches are guesses."""

import re
from collections import defaultdict
from collections.abc import Collection, Set
from itertools import dropwhile, takewhile

from pipeline.packages.ecosystem import Basis, Match, Package, names_by_package, prefixes

_JDK = """java jdk sun com.sun.net com.sun.management com.sun.source com.sun.tools org.w3c.dom org.xml.sax
    org.ietf.jgss javax.accessibility javax.annotation.processing javax.crypto javax.imageio javax.lang.model
    javax.management javax.naming javax.net javax.print javax.rmi javax.script javax.security.auth
    javax.security.cert javax.security.sasl javax.sound javax.sql javax.swing javax.tools javax.transaction.xa
    javax.xml.catalog javax.xml.crypto javax.xml.datatype javax.xml.namespace javax.xml.parsers javax.xml.stream
    javax.xml.transform javax.xml.validation javax.xml.xpath android"""
_BUILT_IN = frozenset(_JDK.split())

# `group:artifact:package,package`, where the rules below find nothing or the wrong thing.
_PACKAGES_OF = names_by_package("""
    com.google.guava:guava:com.google.common com.google.code.gson:gson:com.google.gson
    com.google.code.findbugs:jsr305:javax.annotation com.google.inject:guice:com.google.inject
    com.google.errorprone:error_prone_annotations:com.google.errorprone.annotations com.h2database:h2:org.h2
    com.fasterxml.jackson.core:jackson-annotations:com.fasterxml.jackson.annotation com.squareup.okhttp3:okhttp:okhttp3
    com.squareup.okhttp3:mockwebserver:okhttp3.mockwebserver com.squareup.okhttp3:logging-interceptor:okhttp3.logging
    com.squareup.retrofit2:retrofit:retrofit2 com.zaxxer:HikariCP:com.zaxxer.hikari
    com.github.ben-manes.caffeine:caffeine:com.github.benmanes.caffeine
    org.apache.httpcomponents:httpcore:org.apache.http
    org.apache.httpcomponents:httpclient:org.apache.http.client,org.apache.http.conn,org.apache.http.impl.client
    org.apache.httpcomponents:httpclient:org.apache.http
    org.apache.poi:poi-ooxml:org.apache.poi.xssf,org.apache.poi.xwpf,org.apache.poi.xslf
    org.apache.tomcat.embed:tomcat-embed-core:org.apache.catalina,org.apache.coyote,org.apache.tomcat
    org.apache.httpcomponents.client5:httpclient5:org.apache.hc.client5
    org.apache.httpcomponents.core5:httpcore5:org.apache.hc.core5 org.apache.kafka:kafka-clients:org.apache.kafka
    io.jsonwebtoken:jjwt:io.jsonwebtoken io.jsonwebtoken:jjwt-api:io.jsonwebtoken io.github.openfeign:feign-core:feign
    io.projectreactor:reactor-core:reactor.core,reactor.util io.projectreactor:reactor-test:reactor.test
    io.rest-assured:rest-assured:io.restassured io.netty:netty-transport:io.netty.channel,io.netty.bootstrap
    io.netty:netty-codec:io.netty.handler.codec io.netty:netty-codec-http:io.netty.handler.codec.http
    io.netty:netty-common:io.netty.util org.ow2.asm:asm:org.objectweb.asm org.mybatis:mybatis:org.apache.ibatis
    mysql:mysql-connector-java:com.mysql com.mysql:mysql-connector-j:com.mysql org.xerial:sqlite-jdbc:org.sqlite
    org.bouncycastle:bcprov-jdk18on:org.bouncycastle org.bouncycastle:bcprov-jdk15on:org.bouncycastle
    org.jetbrains.kotlin:kotlin-stdlib:kotlin org.reactivestreams:reactive-streams:org.reactivestreams
    org.springframework:spring-core:org.springframework.core,org.springframework.util,org.springframework.lang
    org.springframework:spring-context:org.springframework.stereotype,org.springframework.ui
    org.springframework:spring-context:org.springframework.validation,org.springframework.scheduling
    org.springframework:spring-context:org.springframework.cache,org.springframework.format
    org.springframework:spring-web:org.springframework.http org.springframework:spring-test:org.springframework.mock
    org.springframework:spring-webmvc:org.springframework.web.servlet
    org.springframework:spring-webflux:org.springframework.web.reactive
    org.springframework:spring-tx:org.springframework.transaction,org.springframework.dao
    org.springframework.data:spring-data-commons:org.springframework.data.domain,org.springframework.data.repository
    junit:junit:junit,org.junit org.junit.jupiter:junit-jupiter-api:org.junit.jupiter.api
    javax.xml.bind:jaxb-api:javax.xml.bind javax.ws.rs:jsr311-api:javax.ws.rs
""")
_NOT_JUNIT_4 = ("org.junit.jupiter", "org.junit.platform")

_WORDS = re.compile(r"[-_.]")
_FILLERS = frozenset({"core", "api", "java", "all", "jdk", "jvm", "lib", "library", "runtime", "impl", "sdk", "module"})


class Maven:
    def __init__(self, packages: Collection[Package], imported: Set[str]) -> None:
        self._matches: dict[str, list[Match]] = defaultdict(list)
        named = {package.name: package for package in packages}
        for coordinates, names in _PACKAGES_OF.items():
            for name in names if coordinates in named else ():
                self._matches[name].append(Match(named[coordinates], "known"))
        guesses = [(*guess, package) for package in packages for guess in enumerate(_guesses(package.name))]
        for _, name, package in sorted(guesses, key=lambda guess: (guess[0], len(guess[2].name))):
            self._matches[name].append(Match(package, "guess"))

    def module(self, symbol: str) -> str | None:
        """The Java package. A bare name, as a wildcard import leaves it, has none."""
        parts = list(takewhile(lambda part: part[:1].islower() and part.isidentifier(), symbol.split(".")))
        name = ".".join(parts)
        is_platform = name == "javax.xml" or not _BUILT_IN.isdisjoint(prefixes(name))
        return name if name and "." in symbol and not is_platform else None

    def providers(self, module: str) -> list[Match]:
        found = [match for name in prefixes(module) for match in self._matches.get(name, ())]
        return [match for match in found if match.package.name != "junit:junit" or not module.startswith(_NOT_JUNIT_4)]

    def missing(self, module: str) -> tuple[str | None, Basis] | None:
        return (None, "guess") if "." in module else None


def _guesses(coordinates: str) -> list[str]:
    """The Java packages that an artifact's classes may be in or below, likeliest first. An empty one stands for none.

    The words of its name that the group lacks usually follow the group: `org.eclipse.jetty:jetty-server` holds
    `org.eclipse.jetty.server`. If only words like `core` are left, it is the group's main artifact.
    """
    group_id, _, artifact = coordinates.lower().partition(":")
    group, words = group_id.replace("-", "").split("."), _WORDS.split(artifact)
    rest = list(dropwhile(lambda word: any(part.startswith(word) for part in group), words))
    own = [word for word in rest if word not in _FILLERS]
    is_main = (not own or "".join(words) in group) and coordinates not in _PACKAGES_OF
    named = [word for word in words if word not in _FILLERS]
    guesses = [
        [*group, *rest] if rest else [],
        [*group, *own] if own else [],
        [*group, "".join(own)] if own else [],
        group if is_main else [],
        [*group[:-1], *own] if own and group[-1] in _FILLERS else [],  # `com.fasterxml.jackson.core:jackson-databind`
        [*group, own[0]] if own else [],
        named,  # as with `lombok`
        *([*top, *named] if len(group) == 1 else [] for top in (["org"], ["org", "apache"])),  # as with `commons-io`
    ]
    return [".".join(guess) for guess in guesses]
