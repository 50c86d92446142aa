"""Next.js's routes, pages, links and middleware."""

from extractors.facts import Role
from pipeline.frameworks.machinery.framework import Framework, Scan
from pipeline.frameworks.machinery.links import Links
from pipeline.frameworks.nextjs.applications import find_applications
from pipeline.frameworks.nextjs.conventions import add_entry_points, add_middleware
from pipeline.frameworks.nextjs.pages import add_pages
from pipeline.frameworks.nextjs.routes import add_routes


def _find(scan: Scan) -> None:
    applications = list(find_applications(scan.flow))
    for application in applications:
        add_routes(scan, application)
        add_pages(scan, application)
    for application in applications:
        add_entry_points(scan, application)
        add_middleware(scan, application)


# An application is known by its files, and need not import `next`.
FRAMEWORK = Framework(
    declarations=[
        Links("next/link", Role.RENDERS, keys="href"),
        Links(r"next/(?:router|navigation)(?:\.useRouter|\.NextRouter)?\.(?:push|replace)"),
        Links(r"next/navigation\.(?:redirect|permanentRedirect)", redirects=True),
    ],
    find=_find,
)
