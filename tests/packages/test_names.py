"""Which package each ecosystem finds for an external name."""

import pytest

from pipeline.packages.ecosystem import Package
from pipeline.packages.table import ECOSYSTEMS

NO_PACKAGE = "needs no package"
# For each language: its packages, what is imported, and the package of each external name.
CASES = {
    "python": (
        "pyyaml flask flask-login django-redis django-taggit google-cloud-storage protobuf psycopg2-binary ruamel-yaml",
        "",
        {
            "yaml.safe_load": "pyyaml",
            "flask.Login().x": "flask",
            "flask.login": "flask",
            "flask_login.current_user": "flask-login",
            "taggit.managers": "django-taggit",
            "django_redis.cache": "django-redis",
            "redis.Redis": None,
            "google.cloud.storage.Client().bucket": "google-cloud-storage",
            "google.protobuf.message": "protobuf",
            "google.cloud": NO_PACKAGE,
            "google.cloud.bigquery": None,
            "psycopg2.extras": "psycopg2-binary",
            "ruamel.yaml.YAML": "ruamel-yaml",
            "os.path.join": NO_PACKAGE,
            "cgi.escape": NO_PACKAGE,
            "requests.get": None,
        },
    ),
    "typescript": (
        "socket.io socket lodash lodash.get @scope/ui @types/estree buffer react=old-react",
        "socket.io lodash/fp lodash.get @scope/ui/button estree buffer fs node:fs $app/forms @/lib left-pad old-react",
        {
            "socket.io.Server().emit": "socket.io",
            "lodash/fp.map": "lodash",
            "lodash.get": "lodash.get",
            "@scope/ui/button.Button": "@scope/ui",
            "estree.Node": "@types/estree",
            "buffer.Buffer": "buffer",
            "old-react.render": "react",
            "left-pad().length": None,
            "fs.readFile": NO_PACKAGE,
            "node:fs.readFile": NO_PACKAGE,
            "$app/forms.enhance": NO_PACKAGE,
            "@/lib": NO_PACKAGE,
            "document.title": NO_PACKAGE,
        },
    ),
    "go": (
        "example.com/jwt example.com/jwt/v4 example.com/yaml.v3 example.com/fork=example.com/mux",
        "example.com/jwt/v4 example.com/jwt/request example.com/yaml.v3 example.com/mux example.com/jwtx net/http",
        {
            "example.com/jwt/v4.Parse": "example.com/jwt/v4",
            "example.com/jwt/request.Parse().Valid": "example.com/jwt",
            "example.com/yaml.v3.Unmarshal": "example.com/yaml.v3",
            "example.com/mux.NewRouter": "example.com/fork",
            "example.com/jwtx.New": None,
            "net/http.Get": NO_PACKAGE,
        },
    ),
    "rust": (
        "serde-json md-5 memmap2=memmap",
        "rand",
        {"serde_json.json!": "serde-json", "md5.Md5": "md-5", "memmap.Mmap": "memmap2", "rand.random": None,
         "std.fs.File": NO_PACKAGE, "Unknown.new": NO_PACKAGE},
    ),
    "java": (
        "org.eclipse.jetty:jetty-server org.eclipse.jetty:jetty-webapp com.google.guava:guava commons-io:commons-io"
        " org.apache.commons:commons-lang3 com.fasterxml.jackson.core:jackson-databind junit:junit"
        " org.projectlombok:lombok org.slf4j:slf4j-api org.slf4j:slf4j-simple com.acme:billing",
        "",
        {
            "org.eclipse.jetty.server.handler.ErrorHandler": "org.eclipse.jetty:jetty-server",
            "org.eclipse.jetty.util.Loader": None,
            "com.google.common.collect.Lists.newArrayList": "com.google.guava:guava",
            "org.apache.commons.io.IOUtils": "commons-io:commons-io",
            "org.apache.commons.lang3.StringUtils": "org.apache.commons:commons-lang3",
            "com.fasterxml.jackson.databind.ObjectMapper": "com.fasterxml.jackson.core:jackson-databind",
            "org.junit.Test": "junit:junit",
            "org.junit.jupiter.api.Test": None,
            "lombok.Data": "org.projectlombok:lombok",
            "org.slf4j.Logger.info": "org.slf4j:slf4j-api",
            "com.acme.billing.Invoice": "com.acme:billing",
            "javax.servlet.Filter": None,
            "javax.xml.parsers.SAXParser": NO_PACKAGE,
            "java.util.List": NO_PACKAGE,
            "Bare.name": NO_PACKAGE,
        },
    ),
    "csharp": (
        "Serilog Serilog.Sinks.File NUnit AWSSDK.S3",
        "Serilog.Events Serilog.Sinks.File NUnit.Framework Amazon.S3.Model Dapper System.Linq",
        {"Serilog.Events": "Serilog", "Serilog.Sinks.File": "Serilog.Sinks.File", "Serilog.Log.Error": "Serilog",
         "NUnit.Framework.Assert.That": "NUnit", "Amazon.S3.Model": "AWSSDK.S3", "Dapper": None,
         "System.Linq.Enumerable.Where": NO_PACKAGE, "IMapper.Map": NO_PACKAGE},
    ),
    "php": (
        "laravel/framework monolog/monolog symfony/http-kernel symfony/security-core doctrine/collections psr/log",
        "",
        {"Illuminate.Support.Str.slug": "laravel/framework", "Monolog.Handler.StreamHandler": "monolog/monolog",
         "Symfony.Component.HttpKernel.Kernel": "symfony/http-kernel", "Psr.Log.LoggerInterface.info": "psr/log",
         "Symfony.Component.Security.Core.User.UserInterface": "symfony/security-core",
         "Doctrine.Common.Collections.Collection": "doctrine/collections", "DateTime.format": NO_PACKAGE},
    ),
    "ruby": (
        "activesupport bcrypt rack rack-attack rubyzip",
        "active_support/time rack/attack json nokogiri",
        {"active_support/time": "activesupport", "BCrypt.Password.create": "bcrypt", "rack/attack": "rack-attack",
         "Rack.Attack.throttle": "rack-attack", "Rack.Request": "rack", "Zip.File.open": "rubyzip", "nokogiri": None,
         "json": NO_PACKAGE, "link_to": NO_PACKAGE},
    ),
}  # fmt: skip


@pytest.mark.parametrize("language", ECOSYSTEMS)
def test_the_package_of_each_name(language):
    packages, imported, expected = CASES[language]
    naming = ECOSYSTEMS[language].naming(
        [Package(*each.split("=")) for each in packages.split()], set(imported.split())
    )

    def package_of(symbol):
        if (module := naming.module(symbol)) and (matches := naming.providers(module)):
            return matches[0].package.name
        return None if module and naming.missing(module) else NO_PACKAGE

    assert {symbol: package_of(symbol) for symbol in expected} == expected
