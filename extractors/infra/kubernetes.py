"""Reads Kubernetes objects, and links them by label selector and by name within a namespace."""

import re
from collections import Counter
from collections.abc import Iterator

from extractors.facts import Facts, Key, Link
from extractors.infra.containers import host_digest, hosts, set_variable, use_image
from extractors.infra.data import MISSING, Item
from extractors.infra.go_templates import OPEN, template_documents, with_actions
from extractors.infra.outline import Outline
from extractors.registry import Extractor
from extractors.source import Source
from extractors.text import NotSourceError

_YAML_MARK = re.compile(r"""^(?:- |  )?["']?apiVersion["']?:""", re.MULTILINE)
_WORKLOADS = "Deployment StatefulSet DaemonSet ReplicaSet ReplicationController Job CronJob Pod Rollout"
_KINDS = {
    **dict.fromkeys(_WORKLOADS.split(), "k8s_workload"),
    **dict.fromkeys(("Ingress", "HTTPRoute", "GRPCRoute"), "k8s_ingress"),
    "Service": "k8s_service",
    "ConfigMap": "k8s_config_map",
    "Secret": "k8s_secret",
}
# A field of a pod, and the kind of object that it names.
_SETTINGS = {
    **dict.fromkeys(("configMap", "configMapRef", "configMapKeyRef"), "ConfigMap"),
    **dict.fromkeys(("secret", "secretRef", "secretKeyRef", "imagePullSecrets"), "Secret"),
}


def extract(extractor: Extractor, source: Source, facts: Facts) -> None:
    text = source.text
    if "kind" not in text or "metadata" not in text or not ('"apiVersion"' in text or _YAML_MARK.search(text)):
        return
    in_chart = facts.format == "helm"
    try:
        found = list(_objects(template_documents(source, is_template=in_chart)))
    except NotSourceError as reason:
        if not in_chart:
            raise
        Outline(source, facts).partial(str(reason))  # the Helm extractor has still read its actions
        return
    if not found:
        return
    facts.format = facts.format or "kubernetes"
    outline, seen = Outline(source, facts), Counter[str]()
    for item in found:
        _Object(outline, item, seen).link()


def _objects(items: list[Item]) -> Iterator[Item]:
    for item in items:
        if item["kind"].text.endswith("List") and "items" in item:
            yield from _objects(item["items"].items)
        elif item["apiVersion"].text and item["kind"].text and _name(item):
            yield item


def _name(item: Item) -> str:
    return item["metadata"]["name"].text or item["metadata"]["generateName"].text


class _Object:
    def __init__(self, outline: Outline, item: Item, seen: Counter[str]) -> None:
        self.outline, self.item, self.kind = outline, item, item["kind"].text
        namespace, name = item["metadata"]["namespace"].text, _name(item)
        self.namespace = namespace or "default"
        symbol = with_actions("/".join(filter(None, (namespace, self.kind, name))))
        seen[symbol] += 1
        self.role = _KINDS.get(self.kind, "k8s_resource")
        if self.kind == "Service" and "template" in item["spec"]:  # a Knative Service runs pods itself
            self.role = "k8s_workload"
        self.index = outline.define(
            self.role,
            symbol if seen[symbol] == 1 else f"{symbol}#{seen[symbol]}",
            item.line,
            item.end_line,
            name=with_actions(name),
            signature=with_actions(f"{item['apiVersion'].text} {self.kind}"),
            keys=[self._key(self.kind, name)],
        )
        if self.kind == "Service":
            outline.offer(self.index, self._host(name))

    def link(self) -> None:
        spec = self.item["spec"]
        if self.role == "k8s_workload":
            template = spec["jobTemplate"]["spec"]["template"] or spec["template"]
            self._pod(self.item if self.kind == "Pod" else template)
            self._refer("depends_on", "Service", spec["serviceName"])
        elif self.role == "k8s_service":
            self._select("deploys", spec["selector"])
        elif self.role == "k8s_ingress":
            self._backends(spec)
        elif self.role == "k8s_resource":
            self._other(spec)
        else:
            # A key in capitals is probably an environment variable for `envFrom`, which does not list them.
            for field in ("data", "stringData"):
                for name, line, _ in self.item[field].entries():
                    if re.fullmatch(r"[A-Z_][A-Z0-9_]*", name):
                        set_variable(self.outline, self.index, name, line)

    def _key(self, kind: str, name: str, namespace: str = "") -> Key:
        full = f"{namespace or self.namespace}/{name}"
        # The same action gives the same text only within one chart.
        return Key(f"kubernetes {kind}", full, "." if OPEN in full else Key.ANYWHERE)

    def _host(self, host: str) -> Key:
        return Key("kubernetes host", host_digest(host if "." in host else f"{host}.{self.namespace}"))

    def _refer(self, edge_type: str, kind: str, name: Item, namespace: str = "", *, optional: bool = False) -> None:
        if name.text:
            key, written = self._key(kind, name.text, namespace), with_actions(f"{kind}/{name.text}")
            link = Link(self.index, edge_type, name.line, written, (key,), backwards=edge_type == "configures")
            link.optional = optional
            self.outline.link(link)

    def _labels(self, labels: Item) -> dict[str, Key]:
        written = [f"{label}={value.text}" for label, value in labels.fields.items()]
        return {with_actions(label): self._key("label", label) for label in written}

    def _select(self, edge_type: str, selector: Item) -> None:
        if labels := self._labels(selector):
            keys = tuple(labels.values())
            self.outline.link(
                Link(self.index, edge_type, selector.line, ",".join(labels), keys, all_keys=True, many=True)
            )

    def _pod(self, pod: Item) -> None:
        spec = pod["spec"]
        self.outline.offer(self.index, *self._labels(pod["metadata"]["labels"]).values())
        account = spec["serviceAccountName"]
        self._refer("depends_on", "ServiceAccount", account, optional=account.text == "default")
        for container in (*spec["initContainers"].items, *spec["containers"].items):
            use_image(self.outline, self.index, container["image"].text, container["image"].line)
            for variable in container["env"].items:
                self._variable(variable["name"], variable["value"])
        for item in spec.walk():
            self._refer("depends_on", "PersistentVolumeClaim", item["persistentVolumeClaim"]["claimName"])
            for field, value in item.fields.items():
                for named in value.one_or_many() if field in _SETTINGS else ():
                    name, optional = named["name"] or named["secretName"], named["optional"].is_true
                    self._refer("configures", _SETTINGS[field], name, optional=optional)

    def _variable(self, name: Item, value: Item) -> None:
        set_variable(self.outline, self.index, name.text, name.line)
        for host in hosts(name.text, value.text):
            key = self._host(re.sub(r"\.svc(?:\..*)?$", "", host))
            self.outline.link(Link(self.index, "connects_to", value.line, name.text, (key,), optional=True))

    def _backends(self, spec: Item) -> None:
        for item in spec.walk():
            backend = item["backend"] or item["defaultBackend"]
            self._refer("exposes", "Service", backend["service"]["name"] or backend["serviceName"])
            for target in item["backendRefs"].items:
                self._refer("exposes", target["kind"].text or "Service", target["name"], target["namespace"].text)
        for certificate in spec["tls"].items:
            self._refer("configures", "Secret", certificate["secretName"])
        for parent in spec["parentRefs"].items:
            self._refer("depends_on", parent["kind"].text or "Gateway", parent["name"], parent["namespace"].text)

    def _other(self, spec: Item) -> None:
        target = spec["scaleTargetRef"]
        self._refer("references", target["kind"].text or "Deployment", target["name"])
        if self.kind in ("NetworkPolicy", "PodDisruptionBudget"):
            selector = spec["podSelector"] or spec["selector"]
            self._select("references", MISSING if selector["matchExpressions"] else selector["matchLabels"])
        for bound in (self.item["roleRef"], *self.item["subjects"].items):
            kind = bound["kind"].text
            if kind in ("Role", "ClusterRole", "ServiceAccount"):
                namespace = "default" if kind == "ClusterRole" else bound["namespace"].text
                self._refer("references", kind, bound["name"], namespace, optional=kind == "ClusterRole")
