"""Vue: components' hooks, globally registered components, Vue Router, Vuex, and the HTTP clients that plugins add.

What `this` means in a component or a Pinia store is settled earlier, in the extractor's `vue_objects.py`.
"""

from pipeline.frameworks.machinery.framework import Framework, Scan
from pipeline.frameworks.machinery.http_clients import VERB, HttpClient, Request
from pipeline.frameworks.vue.components import link_components
from pipeline.frameworks.vue.router import add_pages, link_pages
from pipeline.frameworks.vue.stores import link_stores

_PLUGIN = r"vue(?:\.prototype)?\.\$?(?:axios|http)|\$axios|\$http"  # vue-axios and vue-resource
CLIENT = HttpClient([Request(rf"(?:{_PLUGIN})\.{VERB}"), Request(_PLUGIN, url="0.url 0", method="0.method 1.method")])


def _find(scan: Scan) -> None:
    # A program may have components and never import `vue`.
    if scan.code.mentions("vue") or any(path.endswith(".vue") for path in scan.code.units):
        CLIENT.apply(scan)
        link_components(scan)
        link_stores(scan)
        add_pages(scan)
        scan.later(link_pages)


FRAMEWORK = Framework(find=_find)
