"""Rails's routes, controllers, views and conventions. Models are in `active_record.py`, and jobs in `sidekiq.py`."""

from pipeline.frameworks.machinery.framework import Framework, Scan
from pipeline.frameworks.rails import conventions
from pipeline.frameworks.rails.requests import link_requests
from pipeline.frameworks.rails.routes import read_routes
from pipeline.frameworks.rails.views import link_views


def _find(scan: Scan) -> None:
    scan.shared(read_routes)
    conventions.link_validators(scan)
    conventions.link_test_records(scan)
    scan.after_routes(link_views)
    scan.after_routes(link_requests)


FRAMEWORK = Framework(
    packages="Rails ActionController ActionDispatch ActionMailer", declarations=conventions.DECLARATIONS, find=_find
)
