"""Next.js's routes, pages and links."""

from extractors.facts import Role
from pipeline.frameworks.machinery.framework import Framework, Scan
from pipeline.frameworks.machinery.links import Links
from pipeline.frameworks.nextjs.applications import find_applications
from pipeline.frameworks.nextjs.pages import add_pages
from pipeline.frameworks.nextjs.routes import add_routes


def _find(scan: Scan) -> None:
    for application in find_applications(scan.flow):
        add_routes(scan, application)
        add_pages(scan, application)


# An application is known by its files, and need not import `next`.
FRAMEWORK = Framework(
    declarations=[
        Links("next/link", Role.RENDERS, keys="href"),
        Links(r"next/(?:router|navigation)(?:\.useRouter|\.NextRouter)?\.(?:push|replace)"),
        Links(r"next/navigation\.(?:redirect|permanentRedirect)", redirects=True),
    ],
    find=_find,
)
